"""Asks about our own work when it should have started or finished, so that it does not slide in silence."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from typing import ClassVar

from sqlmodel import col

from bot.approvals.answers import Verb
from bot.approvals.items import UNSETTLED, close
from bot.model.errors import UserError
from bot.model.fact import Fact, FactKind
from bot.model.notice import Button, Text
from bot.model.schedule import MINUTES_PER_DAY, Status, Step, StepKind
from bot.model.wording import day
from bot.planner.timing import SHORT_FLOAT
from bot.schedule import OfficeCalendar, office_of
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.base import Ask
from bot.workflow.asks.turn import Turn
from bot.workflow.home.app import App
from bot.workflow.home.plans import Plan, float_days_of, needed_by_of, plan_of, today_of
from bot.workflow.statements.applying import confirm_told
from bot.workflow.statements.confirm_fact import ConfirmFact

MAX_OPEN = 3
ASK_AGAIN_AFTER = timedelta(weeks=1)


class OwnWork(Ask):
    kind = ItemKind.OWN_WORK
    buttons = (Button("Yes", Verb.YES), Button("Not yet", Verb.NO))
    bare_answers: ClassVar = {Verb.DONE: 1}
    to_correct = ConfirmFact.to_correct

    event: FactKind  # STARTED or DONE.
    on: date
    given: date | None = None  # In answer.

    @classmethod
    def refresh(cls, tx: Tx, row: ProjectRow, items: Sequence[Item]) -> None:
        for item in items:
            step = plan_of(tx, row).steps.get(item.step)
            if step is None or _next_event(step) is not cls.of(item).event:
                close(item, "its step has moved on")

    @classmethod
    def hint(cls, number: int, word: Callable[[str], str]) -> str:
        return f"“{number} is 12 March” for another day"

    def no(self, turn: Turn) -> str:
        super().no(turn)
        return "Noted. The forecast moves with each day, and I will ask again in a week."

    def done(self, turn: Turn) -> str:
        turn.hold(Verb.DONE)
        return "Noted as finished."

    def correct(self, turn: Turn) -> str:
        given = turn.dates()[1]
        if self.event is FactKind.STARTED and given > today_of(turn.tx, turn.row):
            raise UserError(
                f"{day(given)} has not come yet. Reply NO, or mail EXPECT with the day it will finish."
            )
        self.update(turn.item, given=given)
        turn.hold(Verb.IS)
        return f"Noted: {day(given)}."

    def take_effect(self, app: App, tx: Tx, item: Item) -> str:
        row = tx.one(ProjectRow, item.project)
        today, on = today_of(tx, row), (item.answer == Verb.IS and self.given) or self.on
        fact = Fact(self.event, item.title, step=item.step, date=on)
        if item.answer == Verb.DONE and self.event is FactKind.STARTED:
            fact = Fact(FactKind.DONE, item.title, step=item.step, date=today)
        elif on > today:
            fact = Fact(FactKind.EXPECTED, item.title, step=item.step, earliest=on, latest=on)
        confirm_told(tx, row, fact, item.decided_by)
        return ""


def ask_about_own_work(tx: Tx, row: ProjectRow) -> None:
    """Only about steps with little float, and a few at a time."""
    plan, today = plan_of(tx, row), today_of(tx, row)
    office, outside = office_of(row.terms), {party.key for party in row.terms.parties}
    ours = (step for key in needed_by_of(tx, row) if (step := plan.steps[key]).performer not in outside)
    overdue = {
        step.key: due
        for step in ours
        if (due := _due(plan, row, office, step)) and office.add_days(due, 1) <= today
    }
    late = [(days, key, overdue[key]) for key, days in float_days_of(tx, row, overdue).items()]
    if not (late := sorted(each for each in late if each[0] <= SHORT_FLOAT)):
        return
    lately = OwnWork.find(tx, UNSETTLED | (col(Item.created_at) > tx.now - ASK_AGAIN_AFTER), project=row.key)
    asked = {(item.step, OwnWork.of(item).event) for item in lately}
    unasked = [(key, due) for _, key, due in late if (key, _next_event(plan.steps[key])) not in asked]
    room = max(0, MAX_OPEN - sum(item.state is ItemState.OPEN for item in lately))  # An undo can add one.
    for key, due in unasked[:room]:
        step = plan.steps[key]
        ask = OwnWork(event=_next_event(step) or FactKind.DONE, on=due)
        verb = "start" if ask.event is FactKind.STARTED else "finish"
        words = "This is our own work. Until I hear, I count it as a day later with each day that passes."
        ask.open(tx, row.key, f"Did {step.title} {verb} on {day(due)}?", Text(words), step=key)


def _next_event(step: Step) -> FactKind | None:
    if not step.is_open:
        return None
    is_work = step.status is Status.NOT_STARTED and step.duration != 0 and not step.expected
    return FactKind.STARTED if is_work else FactKind.DONE


def _due(plan: Plan, row: ProjectRow, office: OfficeCalendar, step: Step) -> date | None:
    """The day on which one of our own steps should have started or, once started, finished."""
    is_plain = step.kind not in (StepKind.SUMMARY, StepKind.LEVEL_OF_EFFORT) and not step.external
    if not is_plain or plan.schedule.is_finish_marker(step):
        return None
    if step.expected:
        return step.expected[1]
    if step.status is Status.IN_PROGRESS:
        if step.resume and step.remaining:
            return office.add_days(step.resume.date(), max(0, -(-step.remaining // MINUTES_PER_DAY) - 1))
        return step.planned_finish.date() if step.planned_finish else plan.baseline.get(step.key)
    before = [plan.steps[link.predecessor] for link in step.links if link.predecessor in plan.steps]
    if any(each.is_open for each in before):
        return None
    lag = max((link.lag for link in step.links), default=0) // MINUTES_PER_DAY
    days = [office.add_days(each.actual_finish.date(), 1 + lag) for each in before if each.actual_finish]
    planned = step.planned_start or step.planned_finish
    return max([*days, *([planned.date()] if planned else [])], default=row.local(row.created_at).date())
