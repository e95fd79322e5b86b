"""What is due in the coming weeks, from whom, and what we owe."""

from dataclasses import dataclass
from datetime import date, timedelta

from bot.model.errors import UserError
from bot.model.schedule import Status as Progress
from bot.model.schedule import StepKind
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import due_date, needed_by_of, plan_of
from bot.workflow.reports.owing import Owed, owed_by_us
from bot.workflow.reports.status import DueWait, Position, Status, status_of

DEFAULT_WEEKS = 3
MAX_WEEKS = 52


@dataclass(frozen=True, slots=True)
class OwnStep:
    step: str
    title: str
    start: date | None  # None once it is under way, and for a milestone.
    due: date


@dataclass(frozen=True, slots=True)
class Lookahead:
    position: Position
    until: date
    due: tuple[DueWait, ...]  # Due, promised or needed by `until`, or overdue. Soonest first.
    owed: tuple[Owed, ...]
    own_work: tuple[OwnStep, ...]  # Under way, or to start by `until`.


def lookahead(tx: Tx, row: ProjectRow, weeks: int = DEFAULT_WEEKS) -> Lookahead:
    if not 1 <= weeks <= MAX_WEEKS:
        raise UserError(f"I look 1 to {MAX_WEEKS} weeks ahead, as in: LOOKAHEAD 6.")
    status = status_of(tx, row)
    until = status.snapshot.today + timedelta(weeks=weeks)
    owed = tuple(owed_by_us(tx, status))
    return Lookahead(status.position, until, status.due_by(until), owed, _own_work(tx, row, status, until))


def _own_work(tx: Tx, row: ProjectRow, status: Status, until: date) -> tuple[OwnStep, ...]:
    plan, found = plan_of(tx, row), []
    waits = {wait.step for wait in status.waits}
    for step in (plan.steps[key] for key in needed_by_of(tx, row) if key not in waits):
        times = status.forecast.times[step.key]
        is_work = not (step.kind is StepKind.SUMMARY or step.external or plan.schedule.is_finish_marker(step))
        if is_work and times.start.date() <= until:
            is_ahead = step.status is Progress.NOT_STARTED and times.start != times.finish
            start = times.start.date() if is_ahead else None
            found.append(OwnStep(step.key, step.title, start, due_date(step, status.forecast)))
    return tuple(sorted(found, key=lambda each: (each.start or each.due, each.due)))
