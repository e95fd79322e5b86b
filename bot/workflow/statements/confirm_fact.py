"""Asks whether a statement was read rightly, and shows what it would do to the finish."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from sqlmodel import col

from bot.approvals.answers import Verb
from bot.approvals.items import close
from bot.facts.dates import find_dates, fold
from bot.model.errors import UserError
from bot.model.fact import Fact, FactKind
from bot.model.notice import Block, Button, Pairs, Text
from bot.model.wording import day, movement, span
from bot.notices.statements import quotation, statement
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.base import Ask
from bot.workflow.asks.staleness import plan_again
from bot.workflow.asks.turn import Turn
from bot.workflow.home.app import App
from bot.workflow.home.plans import due_date, plan_of, today_of
from bot.workflow.statements.applying import confirm, record_fact, set_step
from bot.workflow.statements.order import said_order
from bot.workflow.statements.stories import Story, stories_of

MAX_CANDIDATES = 4
MAX_RIVALS = 3
_PAST = (FactKind.DONE, FactKind.STARTED)
STRANGER_HEEDED_FOR = timedelta(days=7)


class ConfirmFact(Ask):
    kind = ItemKind.FACT
    buttons = (Button("Confirm", Verb.YES), Button("Not right", Verb.NO))
    to_correct = "To correct it, mail EXPECT or DONE with the step and the date; RESTORE reopens a step."
    reminded = survives_restore = True

    forwarder: str = ""
    may_wait: bool = False  # Its author is over their allowance, so it is never urgent.
    basis: str = ""  # The schedule and the finish that its figures rest on.
    corrected: tuple[date, date] | None = None
    is_slip: bool = False  # It puts a party's step later than it was.
    delays_finish: bool = False

    @classmethod
    def refresh(cls, tx: Tx, row: ProjectRow, items: Sequence[Item]) -> None:
        on_steps = col(FactRow.step).is_not(None)
        for stored in tx.find(FactRow, on_steps, project=row.key, state=FactState.UNCONFIRMED):
            if stored.fact.from_stranger and stored.created_at <= tx.now - STRANGER_HEEDED_FOR:
                set_step(stored, None)  # It is still asked about, but holds back no chase.
        outdated = []
        for item in items:
            if item.step not in plan_of(tx, row).steps:
                close(item, "its step has left the schedule")
            elif cls.of(item).basis != _basis(row):
                outdated.append(item)
        describe(tx, row, outdated)

    @classmethod
    def hint(cls, number: int, word: Callable[[str], str]) -> str:
        return f"“{number} is 12 March” to correct a date"

    def no(self, turn: Turn) -> str:
        if find_dates(fold(turn.words)):
            raise UserError(
                "Your reason holds a date. To correct mine, reply with the item's number, “is” and the "
                "date, such as “1 is 23 April”. To drop it, reply NO alone."
            )
        return super().no(turn)

    def correct(self, turn: Turn) -> str:
        earliest, latest = turn.dates()
        is_past = turn.tx.one(FactRow, turn.item.fact).kind in _PAST
        if is_past and earliest > turn.tx.now.astimezone(turn.hours.zone).date():
            raise UserError(
                f"{day(earliest)} has not come yet. Reply NO, and mail EXPECT with the step and the date."
            )
        said = self.yes(turn)
        self.update(turn.item, corrected=(earliest, latest))
        return f"Corrected to {span(earliest, latest)}. {said}"

    def undo(self, turn: Turn) -> str:
        self.update(turn.item, corrected=None)
        return super().undo(turn)

    def take_effect(self, app: App, tx: Tx, item: Item) -> str:
        row, stored, by = tx.one(ProjectRow, item.project), tx.one(FactRow, item.fact), item.decided_by
        if self.corrected:
            earliest, latest = self.corrected
            fact = replace(stored.fact, step=item.step, hedge="", source=f"corrected by {by}")
            promise = replace(fact, kind=FactKind.EXPECTED, earliest=earliest, latest=latest)
            fact = replace(fact, date=latest) if fact.kind in _PAST else promise
            refuse(tx, row, stored, by)
            stored = record_fact(tx, row, fact, stored.message, FactState.UNCONFIRMED)
        if not confirm(tx, row, stored, by, item.step):
            return "Newer word on that step has been confirmed already, so its date stays."
        return f"Confirmed. The finish is now {day(row.finish)}."

    def drop(self, tx: Tx, item: Item) -> None:
        if not (item.choice and tx.first(Item, Item.choice == item.choice, Item.state != ItemState.CLOSED)):
            refuse(tx, tx.one(ProjectRow, item.project), tx.one(FactRow, item.fact), item.decided_by)


def ask_to_confirm(
    tx: Tx, row: ProjectRow, stored: FactRow, forwarder: str, quietly: bool = False
) -> list[Item]:
    items = blank_items(tx, row, stored, ConfirmFact(forwarder=forwarder), quietly)
    describe(tx, row, items)
    return items


def blank_items(tx: Tx, row: ProjectRow, stored: FactRow, ask: ConfirmFact, quietly: bool) -> list[Item]:
    """One item, or one for each step that it may be about. They must be described in this transaction."""
    steps = [stored.step] if stored.step else stored.fact.candidates[:MAX_CANDIDATES]
    fields = {
        "fact": stored.id,
        "message": stored.message,
        "choice": "" if stored.fact.about else f"fact:{stored.id}",
        "mail_at": None if quietly else tx.now,
    }
    return [
        ask.open(tx, row.key, "", step=step, **fields) for step in steps if step in plan_of(tx, row).steps
    ]


def _basis(row: ProjectRow) -> str:
    return f"{row.revision} {row.finish}"


def describe(tx: Tx, row: ProjectRow, items: Sequence[Item]) -> None:
    """Write on each item what was said, what it would do to the finish, and who says otherwise."""
    if not items:
        return
    stories = stories_of(tx, row)
    with tx.session.no_autoflush:  # Or each item would be written before the next is read.
        for item in items:
            _describe(tx, row, item, stories[item.step])


def _describe(tx: Tx, row: ProjectRow, item: Item, story: Story) -> None:
    plan, today = plan_of(tx, row), today_of(tx, row)
    step, ask = item.step, ConfirmFact.of(item)
    fact = replace(tx.one(FactRow, item.fact).fact, step=step)
    before, after = plan.forecast(today), plan.forecast_with([fact], today)
    old, new = before.finish.date(), after.finish.date()
    said = (
        f"not before {day(fact.earliest)}"
        if fact.kind is FactKind.NOT_BEFORE and fact.earliest
        else (
            span(fact.earliest, fact.latest)
            if fact.earliest and fact.latest
            else day(after.times[step].finish)
        )
    )
    finish = day(new) + (f", {movement(old, new)}" if new != old else ", unchanged")
    if fact.kind is FactKind.NOT_BEFORE:
        finish = f"not before {finish}" if new > old else f"{day(old)}, unless it comes later still"
    if row.terms.target and new > row.terms.target and new != old:
        finish += f"; the target is {day(row.terms.target)}"
    was = due_date(plan.steps[step], before)
    dates = (
        ("Old date", day(was)),
        (
            "Done on" if fact.kind is FactKind.DONE else "New date",
            said + (f" (“{fact.hedge}”)" if fact.hedge else ""),
        ),
        ("Finish if confirmed", finish),
    )
    blocks: list[Block] = [Pairs(dates), quotation(fact, ask.forwarder)]
    if item.choice:
        blocks.append(Text("I am not sure which step this is about: confirm one, or none.", "muted"))
    if fact.from_stranger:
        blocks.append(Text("The sender is not on the project, so check before you confirm.", "muted"))
    if rivals := _rivals(fact, story)[-MAX_RIVALS:]:
        blocks += [Text("Another source says otherwise:"), *(quotation(rival) for rival in rivals)]
    item.title = f"Confirm: {statement(fact, plan.title(step))}?"
    item.blocks, item.urgent = tuple(blocks), new > old and not ask.may_wait
    is_slip = (fact.latest or fact.earliest or was) > was and bool(
        row.terms.party(plan.steps[step].performer)
    )
    ConfirmFact.update(item, basis=_basis(row), is_slip=is_slip, delays_finish=new > old)


def _rivals(fact: Fact, story: Story) -> list[Fact]:
    """The standing word of each other source on the same step, where it differs."""
    latest = {each.fact.author: each.fact for each in story.dates(FactState.UNCONFIRMED, FactState.CONFIRMED)}
    others = (each for author, each in latest.items() if author != fact.author)
    return [
        each
        for each in others
        if fact.latest and (each.earliest, each.latest) != (fact.earliest, fact.latest)
    ]


def refuse(tx: Tx, row: ProjectRow, stored: FactRow, by: str) -> None:
    stored.state, stored.decided_by = FactState.REFUSED, by
    tx.record(row.key, "fact.refused", fact=stored.id, by=by)
    if stored.step:
        revive(tx, row, stored.step, stored.kind)
    plan_again(tx, row)


def revive(tx: Tx, row: ProjectRow, step: str, kind: FactKind) -> None:
    """A statement is gone, so the word that it overtook is the latest again."""
    standing = tx.find(FactRow, FactRow.state != FactState.REFUSED, project=row.key, step=step, kind=kind)
    last, known = max(standing, key=said_order, default=None), plan_of(tx, row).steps.get(step)
    if not (last and last.state is FactState.SUPERSEDED and known and known.is_open):
        return
    if kind is not FactKind.EXPECTED or known.expected != (last.fact.earliest, last.fact.latest):
        last.state = FactState.UNCONFIRMED
        ask_to_confirm(tx, row, last, "")
