"""Keeps what was read, and raises what it calls for. No date or status changes here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta

from sqlalchemy import bindparam, union
from sqlmodel import col, select

from bot.approvals.items import UNSETTLED, close
from bot.model.fact import Fact, FactKind, Origin
from bot.model.schedule import Status, Step
from bot.model.tokens import redact
from bot.notices.statements import quotation
from bot.planner.standing import OWED
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.mail import Message
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.allowances import STRANGERS, Allowances, was_shown
from bot.workflow.asks.staleness import NEWS_LASTS, make_stale
from bot.workflow.chasing.absences import note_absence, note_stop
from bot.workflow.filing.cards import Source, card_for
from bot.workflow.filing.outsiders import outsider_of
from bot.workflow.home.plans import due_date, forecast_of, plan_of
from bot.workflow.statements.applying import record_fact, set_step, supersede
from bot.workflow.statements.confirm_fact import ConfirmFact, blank_items, describe
from bot.workflow.statements.order import (
    agrees,
    is_copy,
    is_same_speaker,
    replaces,
    said_order,
)
from bot.workflow.statements.stories import Story, stories_of
from bot.workflow.statements.trouble import TROUBLE, OpenTrouble
from bot.workflow.statements.urgency import Urgency, time_card, urgency_of

TO_CONFIRM = (FactKind.EXPECTED, FactKind.NOT_BEFORE, FactKind.DONE, FactKind.STARTED)
_ENDS_TROUBLE = (FactKind.EXPECTED, FactKind.NOT_BEFORE, FactKind.DONE, FactKind.WAITING, *TROUBLE)
MAX_FROM_ONE_MAIL = 500
STRANGER_HEEDED_ONCE_IN = timedelta(days=30)
_ZONES_APART = timedelta(days=2)

_OURS = select(FactRow.id).where(FactRow.project == bindparam("project"))
_RECENT_MAIL = select(Message.id).where(Message.written_at >= bindparam("since"))
_MAY_MATTER = union(  # Apart, since each has its own index.
    _OURS.where(FactRow.state == FactState.UNCONFIRMED),
    _OURS.where(col(FactRow.message).in_(_RECENT_MAIL)),
    _OURS.where(col(FactRow.message).is_(None), col(FactRow.step).is_(None)),
    select(FactRow.id).where(FactRow.id > bindparam("last")),  # Their mail may not be kept yet.
)
_LATELY = select(FactRow).where(col(FactRow.id).in_(_MAY_MATTER)).order_by(col(FactRow.id))


class FactBatch:
    """One project's facts from a batch of mail. Only what still stands at `finish` is put to a member."""

    def __init__(self, tx: Tx, row: ProjectRow) -> None:
        self._tx, self._row = tx, row
        self._last_item, self._last_fact = tx.last_id(Item), tx.last_id(FactRow)
        self.allowances = Allowances(tx, row)
        self._trouble = OpenTrouble(tx, row)
        self._known: dict[str | None, list[FactRow]] = defaultdict(list)  # By step.
        self._known_since: datetime | None = None
        self._told: dict[str, Story] = {}  # Steps whose words without a mail are still to be looked up.
        self._unasked: dict[int, tuple[FactRow, Source]] = {}
        self._unshown: list[tuple[FactRow, Source, list[Fact]]] = []  # Each with the trouble that it ended.
        self._superseded: dict[int, FactRow] = {}  # Those asked about earlier, each with what replaced it.
        self._may_wait: set[int] = set()  # Mails from a party that is over its allowance.
        self._steps_with_news: set[str] = set()

    def note(self, facts: Iterable[Fact], source: Source) -> list[FactRow]:
        """Returns those that were news."""
        noted: list[FactRow] = []
        for fact in facts:
            if len(noted) == MAX_FROM_ONE_MAIL:
                break
            fact = self._placed(_as_stored(fact, source), source)
            earlier = self._like(fact)
            fact = self._as_meant(fact, earlier)
            if any(is_copy(fact, each.fact) and not _was_moved_away(each) for each in earlier):
                continue
            state = self._first_state(fact, earlier)
            if not self._is_allowed(fact, state, source, noted):
                self.allowances.hold_back(source.outsider, source.message, quotation(fact, source.sender))
                continue
            stored = record_fact(self._tx, self._row, fact, source.message, state)
            self._take_up(stored, earlier, source)
            earlier.append(stored)
            noted.append(stored)
        return noted

    def finish(self) -> None:
        tx, row = self._tx, self._row
        self._trouble.finish()
        for stored, source, ended in self._unshown:
            if stored.state is not FactState.SUPERSEDED:
                self._show(stored, source, ended)
        items = self._carry_items_over()
        for stored, source in self._unasked.values():
            if stored.fact.from_stranger and self._may_heed(stored):
                set_step(stored, stored.fact.about)
                self._steps_with_news.add(stored.step or "")
            ask = ConfirmFact(forwarder=source.sender, may_wait=source.message in self._may_wait)
            for item in blank_items(tx, row, stored, ask, quietly=source.history):
                item.outsider = source.outsider
                items.append(item)
        describe(tx, row, items)
        for item in items:
            if item.id > self._last_item and not ConfirmFact.of(item).may_wait:
                self._time(item, tx.one(FactRow, item.fact).fact, ConfirmFact.of(item).forwarder)
        self.allowances.finish()
        if self._steps_with_news:
            make_stale(tx, row, "there is new word on it", steps=self._steps_with_news)

    def _show(self, stored: FactRow, source: Source, ended: Sequence[Fact]) -> None:
        tx, fact = self._tx, stored.fact
        if item := card_for(tx, self._row, stored, source, ended):
            item.outsider, item.mail_at = source.outsider, None if source.history else tx.now
            if source.message not in self._may_wait:
                self._time(item, fact, source.sender)

    def _like(self, fact: Fact) -> list[FactRow]:
        """Those on its step, less the settled ones from mail too old to be a copy or newer."""
        origin = fact.origin or Origin(self._tx.now)
        since = origin.at - (timedelta(minutes=1) if origin.at == origin.dated else _ZONES_APART)
        if self._known_since is None or since < self._known_since:
            # Mail comes only roughly in the order of its dates, so a second look goes further back.
            self._known_since = since - _ZONES_APART if self._known_since else since
            self._known.clear()
            self._told = dict(stories_of(self._tx, self._row).by_step)
            which = {"project": self._row.key, "since": self._known_since, "last": self._last_fact}
            for each in self._tx.session.scalars(_LATELY, which):
                if each.project == self._row.key:
                    self._known[each.fact.about].append(each)
        known = self._known[fact.about]
        if story := self._told.pop(fact.about or "", None):
            told = {each.id for each in story.said if each.message is None and each.fact.step}
            if missing := told - {each.id for each in known}:
                known += self._tx.find(FactRow, col(FactRow.id).in_(missing))
        return known

    def _placed(self, fact: Fact, source: Source) -> Fact:
        """A party's words that name no step may be about any wait that goes through them."""
        may_hold_up = fact.kind in (*OWED, *TROUBLE, FactKind.REMARK) and not fact.is_routine
        if fact.steps or fact.from_stranger or not may_hold_up:
            return fact
        terms = self._row.terms
        party = outsider_of(terms, fact.author, source.outsider if fact.author == source.sender else "")
        theirs = {
            each.key for each in terms.parties if any(hop.key == party for hop in terms.route(each.key))
        }
        steps = plan_of(self._tx, self._row).schedule.steps
        return replace(fact, candidates=tuple(s.key for s in steps if s.is_open and s.performer in theirs))

    def _as_meant(self, fact: Fact, earlier: Sequence[FactRow]) -> Fact:
        """What cannot be taken as it stands is put to a member as unclear."""
        if fact.kind is FactKind.ON_TRACK:  # After trouble, it takes a date or a member to clear the air.
            live = [each for each in earlier if each.state is not FactState.REFUSED]
            news = [each for each in live if each.kind in _ENDS_TROUBLE or each.message is None]
            is_in_doubt = bool(news) and max(news, key=said_order).kind in TROUBLE
        elif fact.kind is FactKind.NOT_BEFORE:  # A bound that is no later than the plan settles nothing.
            is_in_doubt = fact.about is None or (fact.earliest or date.min) <= self._due(fact.about)
        else:
            return fact
        return replace(fact, kind=FactKind.UNCLEAR, earliest=None, hedge="") if is_in_doubt else fact

    def _due(self, key: str) -> date:
        step = plan_of(self._tx, self._row).steps.get(key)
        return due_date(step, forecast_of(self._tx, self._row)) if step else date.max

    def _time(self, item: Item, fact: Fact, sender: str) -> None:
        """Good news waits for the digest, but whoever forwards a mail hears by the next morning."""
        urgency = urgency_of(self._tx, self._row, fact.steps)
        is_early = fact.kind is FactKind.EXPECTED and all(
            (fact.latest or date.max) <= self._due(s) for s in fact.steps
        )
        if is_early or fact.kind is FactKind.STARTED:
            urgency = Urgency.DIGEST
        if (
            fact.from_stranger
            or (fact.kind is FactKind.REQUEST and not fact.step)
            or (urgency is Urgency.DIGEST and self._row.terms.member(sender))
        ):
            urgency = Urgency.NEXT_MORNING
        time_card(item, urgency)

    def _first_state(self, fact: Fact, earlier: Sequence[FactRow]) -> FactState:
        at = fact.origin.at if fact.origin else self._tx.now
        if fact.kind in TROUBLE and fact.steps:
            newer = (each for each in earlier if fact.about and said_order(each)[0] > at)
            is_past = any(
                each.kind in _ENDS_TROUBLE and each.state is not FactState.REFUSED for each in newer
            )
            return FactState.SUPERSEDED if is_past else FactState.UNCONFIRMED
        if fact.kind not in TO_CONFIRM:
            return FactState.NOTED
        if fact.about is None:
            return FactState.UNCONFIRMED if fact.candidates else FactState.NOTED
        for each in earlier:
            if said_order(each)[0] > at and each.state is not FactState.REFUSED and replaces(each.fact, fact):
                is_settled = each.state is FactState.CONFIRMED
                if is_settled or self._gives_way(fact, each.fact):
                    return FactState.SUPERSEDED
        step = plan_of(self._tx, self._row).steps.get(fact.about)
        if step is None or not step.is_open:
            return FactState.SUPERSEDED
        return FactState.NOTED if _already_holds(fact, step, self._due(step.key)) else FactState.UNCONFIRMED

    def _gives_way(self, older: Fact, newer: Fact) -> bool:
        """To the speaker's own newer word. Other sources stay, shown beside it."""
        is_trusted = older.from_stranger or not newer.from_stranger
        return is_trusted and is_same_speaker(self._row.terms, older, newer)

    def _is_allowed(self, fact: Fact, state: FactState, source: Source, noted: Sequence[FactRow]) -> bool:
        """A party's date for a step always is: it replaces their last, so such dates cannot pile up."""
        if source.history or not (state is FactState.UNCONFIRMED or fact.kind in OWED):
            return True
        if not fact.step and not (fact.kind in TROUBLE and not fact.from_stranger):
            return self.allowances.take(source.outsider)
        is_counted = any(each.state is state for each in noted)  # The dates in one mail count once.
        if not (is_counted or self.allowances.take(source.outsider)):
            self._may_wait.add(source.message)
        return True

    def _take_up(self, stored: FactRow, earlier: Sequence[FactRow], source: Source) -> None:
        tx, row, fact = self._tx, self._row, stored.fact
        is_live = stored.state is not FactState.SUPERSEDED
        is_news = fact.kind in _ENDS_TROUBLE and is_live and not fact.from_stranger
        ended = self._trouble.end(stored) if is_news else []
        self._trouble.add(stored)
        if fact.kind is FactKind.STOP and (fact.author == source.sender or not fact.from_stranger):
            note_stop(tx, fact.author, source.message, fact.stand_in)
        if fact.kind in OWED or fact.kind in TROUBLE:
            if is_live:
                self._unshown.append((stored, source, ended))
                if not fact.from_stranger and said_order(stored)[0] > tx.now - NEWS_LASTS:
                    self._steps_with_news.update(fact.steps)
        elif fact.kind in (FactKind.REMARK, FactKind.ON_TRACK):
            return
        elif fact.kind in (FactKind.AWAY, FactKind.LEFT):
            if not row.terms.member(fact.author) and not (
                fact.from_stranger and fact.author != source.sender
            ):
                note_absence(tx, fact, source.message, source.history)
        elif stored.state is not FactState.SUPERSEDED:
            if stored.state is FactState.UNCONFIRMED:
                self._unasked[stored.id] = stored, source
            if stored.step and said_order(stored)[0] > tx.now - NEWS_LASTS:
                self._steps_with_news.add(stored.step)
            for each in earlier if fact.about else ():
                if each.state is FactState.UNCONFIRMED and self._is_replaced(each, stored):
                    supersede(each)
                    tx.record(row.key, "fact.superseded", fact=each.id, by_fact=stored.id)
                    if not self._unasked.pop(each.id, None):
                        self._superseded[each.id] = stored

    def _is_replaced(self, older: FactRow, newer: FactRow) -> bool:
        """By the speaker's newer word, or by an echo from someone on the project: one ask does for both."""
        if said_order(older) > said_order(newer) or not replaces(newer.fact, older.fact):
            return False
        is_echo = agrees(newer.fact, older.fact) and not newer.fact.from_stranger
        return is_echo or self._gives_way(older.fact, newer.fact)

    def _carry_items_over(self) -> list[Item]:
        """The ask about a replaced fact serves for the new one, if it says the same or nobody has seen it."""
        if not self._superseded:
            return []
        tx, carried = self._tx, []
        heirs = {_subject(each): each for each, _ in self._unasked.values() if each.step}
        for item in tx.find(Item, UNSETTLED, col(Item.fact).in_(self._superseded)):
            heir = heirs.pop(_subject(self._superseded[item.fact or 0]), None)
            is_unseen = item.state is ItemState.OPEN and not was_shown(tx, item)
            if not (heir and (is_unseen or agrees(heir.fact, tx.one(FactRow, item.fact).fact))):
                close(item, "newer word has come")
                continue
            _, source = self._unasked.pop(heir.id)
            item.fact, item.message = heir.id, heir.message
            ConfirmFact.update(item, forwarder=source.sender)
            if is_unseen and not source.history:  # It may have become urgent.
                item.mail_at = tx.now
            carried.append(item)
        return carried

    def _may_heed(self, stored: FactRow) -> bool:
        """A stranger may be a party's portal, so their word holds chases back, but seldom and briefly."""
        tx, key, step = self._tx, self._row.key, stored.fact.about
        if step is None or any(
            each.step and each.state is FactState.UNCONFIRMED for each in self._known[step]
        ):
            return False
        lately = Item.created_at > tx.now - STRANGER_HEEDED_ONCE_IN
        return not ConfirmFact.find(tx, lately, project=key, outsider=STRANGERS, step=step)


def _as_stored(fact: Fact, source: Source) -> Fact:
    """A stranger's word is tied to no step, and so reaches no report or chase, until it is heeded."""
    fact = replace(fact, quote=redact(fact.quote), author=fact.author or source.sender)
    if source.outsider != STRANGERS:
        return fact
    return replace(fact, step=None, candidates=fact.steps, from_stranger=True)


def _subject(stored: FactRow) -> tuple[object, ...]:
    return stored.step, stored.kind, stored.fact.author


def _was_moved_away(stored: FactRow) -> bool:
    return stored.state is FactState.REFUSED and stored.message is None


def _already_holds(fact: Fact, step: Step, due: date) -> bool:
    """A date that repeats the plan needs no yes."""
    if fact.kind is FactKind.STARTED:
        return step.status is Status.IN_PROGRESS
    return fact.kind is FactKind.EXPECTED and (
        fact.latest == due or step.expected == (fact.earliest, fact.latest)
    )
