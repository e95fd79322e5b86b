"""What the asks about one outside mail have in common."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import ClassVar

from sqlmodel import col

from bot.approvals.answers import Verb
from bot.approvals.items import UNSETTLED, close, close_all, reopen
from bot.model.action import State
from bot.model.fact import Fact, FactKind
from bot.model.notice import Block, Text
from bot.model.wording import count, day
from bot.outbox.actions import mark_sent
from bot.outbox.states import move
from bot.planner.timing import date_due
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.projects import FactRow, FactState, HoldKind, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.base import Ask
from bot.workflow.asks.staleness import plan_again
from bot.workflow.asks.turn import Turn
from bot.workflow.chasing.actions import hold_steps
from bot.workflow.chasing.snapshots import floats_of_waits, snapshot_of
from bot.workflow.home.app import App
from bot.workflow.home.plans import finish_of, forecast_of, needed_by_of, plan_of, today_of
from bot.workflow.statements import confirm_fact
from bot.workflow.statements.applying import record_fact

REFUSED = "I will not send it, nor ask again until something changes."


class ActionAsk(Ask):
    bare_answers: ClassVar = {Verb.SENT: 0}
    to_correct = "To correct a mail that went, write to them yourself. CHASE and the step lifts a no."

    def no(self, turn: Turn) -> str:
        turn.hold(Verb.NO)
        return REFUSED

    def drop(self, tx: Tx, item: Item) -> None:
        refuse(tx, tx.one(Action, item.action), item.decided_by)

    def sent(self, turn: Turn) -> str:
        self.set_aside(turn, Verb.SENT)
        return "Noted as sent. I will leave them five working days to answer."

    def settle(self, app: App, tx: Tx, item: Item) -> str:
        if item.answer != Verb.SENT:
            return super().settle(app, tx, item)
        close(item, why := f"{item.decided_by} has sent it", item.decided_by)
        sent_by_hand(tx, tx.one(Action, item.action), item.decided_by)
        close_all(tx, why, Item.action == item.action)
        return ""

    def takes_late(self, tx: Tx, item: Item, verb: Verb) -> bool:
        still_here = item.state is ItemState.DONE and tx.one(Action, item.action).state is State.QUEUED
        return still_here or super().takes_late(tx, item, verb)


class ChaseAsk(ActionAsk):
    """About a mail that has not gone. Its card says what is at stake today."""

    basis: str = ""  # The schedule, day and target that `stake` rests on.
    stake: str = ""
    is_check_in: bool = False
    raised: tuple[int, ...] = ()  # The items that ask, after ALREADY DONE, whether the work is.

    @classmethod
    def refresh(cls, tx: Tx, row: ProjectRow, items: Sequence[Item]) -> None:
        basis = f"{row.revision} {today_of(tx, row)} {row.terms.target}"
        if not (outdated := [item for item in items if cls.of(item).basis != basis]):
            return
        floats = floats_of_waits(tx, row)
        actions = {each.id: each for each in tx.find(Action, col(Action.id).in_(i.action for i in outdated))}
        for item in outdated:
            action = actions[item.action or 0]
            step = min((key for key in floats if key in action.steps), key=floats.__getitem__, default=None)
            stake = _at_stake(tx, row, step, floats[step]) if step else ""
            why, rest = item.blocks[0], item.blocks[2 if cls.of(item).stake else 1 :]
            item.blocks = (why, Text(stake), *rest) if stake else (why, *rest)
            cls.update(item, basis=basis, stake=stake, is_check_in=action.proposal.is_check_in)

    def in_brief(self, item: Item) -> tuple[tuple[Block, ...], Sequence[str]]:
        """A check-in is routine, so the digest's own finish and dates say enough of what is at stake."""
        terms = item.blocks[-1]
        if item.weighty or not (isinstance(terms, Text) and terms.tone == "muted"):
            return super().in_brief(item)
        return (
            item.blocks[0],
            *item.blocks[2 if self.stake and self.is_check_in else 1 : -1],
        ), terms.text.splitlines()

    def done(self, turn: Turn) -> str:
        """The words could mean the step or the chase, so the step's new status is shown back."""
        tx, by, row, action = turn.tx, turn.member, turn.row, turn.tx.one(Action, turn.item.action)
        self.set_aside(turn, Verb.DONE)
        raised = []
        today = today_of(tx, row)
        for step in action.steps:
            fact = Fact(FactKind.DONE, "Already done", by, today, step=step, date=today)
            stored = record_fact(tx, row, fact, None, FactState.UNCONFIRMED)
            for item in confirm_fact.ask_to_confirm(tx, row, stored, by):
                item.urgent = True
                raised.append(item.id)
        self.update(turn.item, raised=tuple(raised))
        return "I will not send it. If the work itself is finished, please confirm that below."

    def undo(self, turn: Turn) -> str:
        tx, item = turn.tx, turn.item
        for each in tx.find(Item, UNSETTLED, col(Item.id).in_(self.raised)):
            close(each, f"{turn.member} took back their word")
            confirm_fact.refuse(tx, turn.row, tx.one(FactRow, each.fact), turn.member)
        if self.is_as_shown(turn):
            return super().undo(turn)
        was_sent = item.answer == Verb.SENT  # It can follow a mail that has expired, or was only recorded.
        reopen(item)
        close(item, f"{turn.member} took back their answer")
        return f"Undone. {'I do not count it as sent' if was_sent else 'That mail is no longer waiting'}."

    def is_as_shown(self, turn: Turn) -> bool:
        """Whether the mail can be asked about again."""
        return True

    def settle(self, app: App, tx: Tx, item: Item) -> str:
        if item.answer != Verb.DONE:
            return super().settle(app, tx, item)
        by, action = item.decided_by, tx.one(Action, item.action)
        close(item, why := f"{by} says that it is done", by)
        hold_steps(tx, stop(tx, action, why, by), action.steps, HoldKind.REFUSED, by)
        return ""

    def put_off(self, tx: Tx, item: Item, until: datetime) -> None:
        by, action = item.decided_by, tx.one(Action, item.action)
        row = stop(tx, action, f"{by} put it off", by)
        hold_steps(tx, row, action.steps, HoldKind.SNOOZED, by, until.date())

    def takes_late(self, tx: Tx, item: Item, verb: Verb) -> bool:
        if verb is not Verb.SENT or item.answer == Verb.SENT:
            return super().takes_late(tx, item, verb)
        action = tx.one(Action, item.action)
        return action.asked_at is None and action.state in (State.QUEUED, State.RECORDED, State.EXPIRED)


def _at_stake(tx: Tx, row: ProjectRow, step: str, float_days: int) -> str:
    """True only today, so it is no part of a proposal's `why`, which is stored."""
    by, finish = needed_by_of(tx, row)[step], day(finish_of(tx, row))
    needed = f"{plan_of(tx, row).title(step)} {'was' if by < today_of(tx, row) else 'is'} needed by {day(by)}"
    if step == forecast_of(tx, row).gate and float_days <= 0:
        return f"{needed}. Any further delay moves the finish, now {finish}."
    slack = f", so it can slip {count(float_days, 'working day')}" if float_days > 0 else ""
    return f"{needed}{slack}. The project finishes {finish}."


def stop(tx: Tx, action: Action, why: str, by: str) -> ProjectRow:
    if action.state in (State.HELD, State.QUEUED, State.UNKNOWN):
        move(tx, action, State.WITHDRAWN, why, by=by)
    row = tx.one(ProjectRow, action.project)
    plan_again(tx, row)
    return row


def refuse(tx: Tx, action: Action, by: str) -> None:
    if action.state is State.HELD:
        move(tx, action, State.REJECTED, f"{by} said no", by=by)
    row = stop(tx, action, f"{by} said no", by)
    snapshot = snapshot_of(tx, row)
    due = {wait.step: date_due(wait) for wait in snapshot.waits if date_due(wait) >= snapshot.today}
    for step in action.steps:  # A no to asking before the date says nothing about a date that is missed.
        until = due[step] + timedelta(days=1) if step in due else None
        hold_steps(tx, row, [step], HoldKind.REFUSED, by, until)


def sent_by_hand(tx: Tx, action: Action, by: str) -> None:
    if action.state is State.UNKNOWN:
        mark_sent(tx, action, f"{by} says that it went")
    else:
        action.asked_at = tx.now
        tx.record(action.project, "action.sent_by_member", action=action.id, to=action.recipient, by=by)
    stop(tx, action, f"{by} sent it by hand", by)
