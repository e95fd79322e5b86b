"""Keeps what was read, and raises what it calls for. No date or status changes here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from sqlmodel import col, exists, or_

from bot.approvals.items import close_all, open_item
from bot.model.fact import Asks, Fact, FactKind
from bot.model.notice import Block, Text
from bot.model.schedule import Status, Step
from bot.model.tokens import redact
from bot.notices.statements import quotation, statement
from bot.planner.requests import refusal
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.mail import Message
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.absences import note_absence
from bot.workflow.actions import submit
from bot.workflow.confirming import blank_items, describe, record_fact
from bot.workflow.plans import plan_of, today_of
from bot.workflow.staleness import make_stale

ABOUT_STEPS = (FactKind.EXPECTED, FactKind.DONE, FactKind.STARTED)
MOST_FROM_ONE_MAIL = 60
_SLACK = timedelta(days=3)  # Between the dates of a fact, of its copy and of the copy's mail, in any zones.


@dataclass(frozen=True, slots=True)
class Source:
    message: int | None
    sender: str
    history: bool = False


def note_facts(tx: Tx, row: ProjectRow, facts: Iterable[Fact], source: Source) -> list[FactRow]:
    """Those of one mail. Returns those that were news."""
    notebook = Notebook(tx, row)
    noted = notebook.note(facts, source)
    notebook.finish()
    return noted


class Notebook:
    """One project's facts from a batch of mail. Only what still stands at `finish` is put to a member."""

    def __init__(self, tx: Tx, row: ProjectRow) -> None:
        self._tx, self._row = tx, row
        self._known: dict[tuple[FactKind, str | None], list[FactRow]] = defaultdict(list)
        self._known_since = date.max
        self._unasked: dict[int, tuple[FactRow, Source]] = {}
        self._superseded: list[int] = []
        self._steps_with_news: set[str] = set()

    def note(self, facts: Iterable[Fact], source: Source) -> list[FactRow]:
        """Returns those that were news."""
        tx, row = self._tx, self._row
        noted: list[FactRow] = []
        for fact in list(facts)[:MOST_FROM_ONE_MAIL]:
            fact = replace(fact, quote=redact(fact.quote), author=fact.author or source.sender)
            earlier = self._like(fact)
            if any(_is_copy(fact, each.fact) and not _was_moved_away(each) for each in earlier):
                continue
            stored = record_fact(tx, row, fact, source.message, _first_state(tx, row, fact, earlier))
            if stored.state is FactState.UNCONFIRMED:
                self._supersede(stored, earlier)
                self._unasked[stored.id] = stored, source
            elif fact.kind is FactKind.REQUEST and not source.history:
                _refer_to_a_person(tx, row, stored, source.sender)
            elif fact.kind in (FactKind.AWAY, FactKind.LEFT) and not row.terms.member(fact.author):
                note_absence(tx, fact, source.message, source.history)
            if stored.step and stored.state is not FactState.SUPERSEDED:
                self._steps_with_news.add(stored.step)
            earlier.append(stored)
            noted.append(stored)
        return noted

    def finish(self) -> None:
        if self._superseded:
            close_all(self._tx, "newer word has come", col(Item.fact).in_(self._superseded))
        items: list[Item] = []
        for stored, source in self._unasked.values():
            items += blank_items(self._tx, self._row, stored, source.sender, quietly=source.history)
        describe(self._tx, self._row, items)
        if self._steps_with_news:
            make_stale(self._tx, self._row, "there is new word on it", steps=self._steps_with_news)

    def _like(self, fact: Fact) -> list[FactRow]:
        """Those of its kind on its step, less the settled ones from mail too old to be a copy or newer."""
        since = max(fact.written or date.min, date.min + 2 * _SLACK) - _SLACK
        if since < self._known_since:
            self._known_since = since - _SLACK  # Mail comes only roughly in the order of its dates.
            too_old = Message.written_at < datetime.combine(self._known_since, time(), UTC)
            is_recent = ~exists().where(col(Message.id) == FactRow.message, too_old)  # type: ignore[arg-type]
            matters = or_(FactRow.state == FactState.UNCONFIRMED, is_recent)
            self._known.clear()
            for each in self._tx.find(FactRow, FactRow.project == self._row.key, matters):
                self._known[each.kind, each.step].append(each)
        return self._known[fact.kind, fact.step]

    def _supersede(self, newer: FactRow, earlier: Sequence[FactRow]) -> None:
        """A party's own earlier word gives way, as does an echo. Other sources stay, shown beside it."""
        for each in earlier if newer.step else ():
            if each.state is not FactState.UNCONFIRMED:
                continue
            agrees = (each.fact.earliest, each.fact.latest) == (newer.fact.earliest, newer.fact.latest)
            if agrees or _same_voice(self._row, newer.fact, each):
                each.state = FactState.SUPERSEDED
                self._tx.record(self._row.key, "fact.superseded", fact=each.id, by_fact=newer.id)
                if not self._unasked.pop(each.id, None):
                    self._superseded.append(each.id)


def _was_moved_away(stored: FactRow) -> bool:
    return stored.state is FactState.REFUSED and stored.message is None


def _is_copy(fact: Fact, other: Fact) -> bool:
    """The same words, come by Cc and by forward. Zones can put their dates a day apart."""
    meaning = (fact.author, fact.earliest, fact.latest, fact.asks, fact.due, fact.back)
    if meaning != (other.author, other.earliest, other.latest, other.asks, other.due, other.back):
        return False
    if (
        fact.kind is FactKind.REQUEST
        and fact.asks is Asks.PROVIDE
        and fact.quote.split() != other.quote.split()
    ):
        return False
    return not (fact.written and other.written) or abs((fact.written - other.written).days) <= 1


def _first_state(tx: Tx, row: ProjectRow, fact: Fact, earlier: Sequence[FactRow]) -> FactState:
    if fact.kind not in ABOUT_STEPS:
        return FactState.NOTED
    if fact.step is None:
        return FactState.UNCONFIRMED if fact.candidates else FactState.NOTED
    for each in earlier:
        is_newer = (each.fact.written or date.min) > (fact.written or date.max)
        if is_newer and (each.state is FactState.CONFIRMED or _same_voice(row, fact, each)):
            return FactState.SUPERSEDED
    step = plan_of(tx, row).steps.get(fact.step)
    if step is None or not step.is_open:
        return FactState.SUPERSEDED
    return FactState.NOTED if _already_holds(fact, step) else FactState.UNCONFIRMED


def _same_voice(row: ProjectRow, fact: Fact, other: FactRow) -> bool:
    party = row.terms.party_of(fact.author)
    is_same = fact.author == other.fact.author or (party and party == row.terms.party_of(other.fact.author))
    return bool(is_same) and other.state is not FactState.REFUSED


def _already_holds(fact: Fact, step: Step) -> bool:
    if fact.kind is FactKind.STARTED:
        return step.status is Status.IN_PROGRESS
    return fact.kind is FactKind.EXPECTED and step.expected == (fact.earliest, fact.latest)


def _refer_to_a_person(tx: Tx, row: ProjectRow, stored: FactRow, forwarder: str) -> None:
    fact = stored.fact
    blocks: list[Block] = [quotation(fact, forwarder)]
    if (proposal := refusal(fact, row.terms)) and (action := submit(tx, row, proposal)):
        blocks.append(Text(f"I have not answered. Denied: {action.decision.clause}", "muted"))
    party = row.terms.party_of(fact.author)
    title = statement(replace(fact, author=party.name if party else fact.author), "")
    due_soon = bool(fact.due and (fact.due - today_of(tx, row)).days <= 1)
    open_item(
        tx, ItemKind.TODO, row.key, title, *blocks, fact=stored.id, message=stored.message, urgent=due_soon
    )
