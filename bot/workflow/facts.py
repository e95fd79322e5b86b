"""Keeps what was read, and raises what it calls for. No date or status changes here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from bot.approvals.items import close_all, open_item
from bot.model.fact import Asks, Fact, FactKind
from bot.model.notice import Block, Text
from bot.model.schedule import Status, Step
from bot.model.tokens import redact
from bot.notices.statements import quotation, statement
from bot.planner.requests import refusal
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.absences import note_absence
from bot.workflow.actions import submit
from bot.workflow.confirming import ask_to_confirm, record_fact
from bot.workflow.plans import plan_of
from bot.workflow.staleness import make_stale

ABOUT_STEPS = (FactKind.EXPECTED, FactKind.DONE, FactKind.STARTED)
MOST_FROM_ONE_MAIL = 60


@dataclass(frozen=True, slots=True)
class Source:
    message: int | None
    sender: str
    history: bool = False


def note_facts(tx: Tx, row: ProjectRow, facts: Iterable[Fact], source: Source) -> list[FactRow]:
    """Returns those that were news."""
    noted: list[FactRow] = []
    for fact in list(facts)[:MOST_FROM_ONE_MAIL]:
        fact = replace(fact, quote=redact(fact.quote), author=fact.author or source.sender)
        earlier = tx.find(
            FactRow, FactRow.project == row.key, FactRow.kind == fact.kind, FactRow.step == fact.step
        )
        if any(_is_copy(fact, each.fact) for each in earlier if not _was_moved_away(each)):
            continue
        stored = record_fact(tx, row, fact, source.message, _first_state(tx, row, fact, earlier))
        noted.append(stored)
        if stored.state is FactState.UNCONFIRMED:
            _supersede(tx, stored, earlier)
            ask_to_confirm(tx, row, stored, source.sender, quietly=source.history)
        elif fact.kind is FactKind.REQUEST and not source.history:
            _refer_to_a_person(tx, row, stored, source.sender)
        elif fact.kind in (FactKind.AWAY, FactKind.LEFT) and not row.terms.member(fact.author):
            note_absence(tx, fact, source.message, source.history)
    if steps := {each.step for each in noted if each.step and each.state is not FactState.SUPERSEDED}:
        make_stale(tx, row, "there is new word on it", steps=steps)
    return noted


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


def _supersede(tx: Tx, newer: FactRow, earlier: Sequence[FactRow]) -> None:
    """A party's own earlier word gives way, as does an echo. Other sources stay, to be shown beside it."""
    row = tx.one(ProjectRow, newer.project)
    for each in earlier:
        agrees = (each.fact.earliest, each.fact.latest) == (newer.fact.earliest, newer.fact.latest)
        if (
            newer.step
            and each.state is FactState.UNCONFIRMED
            and (agrees or _same_voice(row, newer.fact, each))
        ):
            each.state = FactState.SUPERSEDED
            tx.record(row.key, "fact.superseded", fact=each.id, by_fact=newer.id)
            close_all(tx, "newer word has come", Item.fact == each.id)


def _refer_to_a_person(tx: Tx, row: ProjectRow, stored: FactRow, forwarder: str) -> None:
    fact = stored.fact
    blocks: list[Block] = [quotation(fact, forwarder)]
    if (proposal := refusal(fact, row.terms)) and (action := submit(tx, row, proposal)):
        blocks.append(Text(f"I have not answered. Denied: {action.decision.clause}", "muted"))
    party = row.terms.party_of(fact.author)
    title = statement(replace(fact, author=party.name if party else fact.author), "")
    due_soon = bool(fact.due and (fact.due - row.local(tx.now).date()).days <= 1)
    open_item(
        tx, ItemKind.TODO, row.key, title, *blocks, fact=stored.id, message=stored.message, urgent=due_soon
    )
