"""How soon a member hears of news about a wait: at once, the next morning, or in the digest."""

from collections.abc import Iterable
from datetime import date, timedelta
from enum import Enum, auto

from bot.model.wording import day
from bot.planner.timing import SHORT_FLOAT
from bot.schedule import office_of
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import due_date, needed_by_of, plan_of, today_of

DUE_SOON = timedelta(weeks=2)


class Urgency(Enum):
    AT_ONCE = auto()
    NEXT_MORNING = auto()
    DIGEST = auto()


def urgency_of(tx: Tx, row: ProjectRow, steps: Iterable[str]) -> Urgency:
    plan, today, needed_by = plan_of(tx, row), today_of(tx, row), needed_by_of(tx, row)
    forecast, office = plan.forecast(today), office_of(row.terms)
    steps = [step for step in steps if step in needed_by]
    floats = [office.days_between(forecast.times[step].finish.date(), needed_by[step]) for step in steps]
    due = min((due_date(plan.steps[step], forecast) for step in steps), default=date.min)
    if floats and min(floats) <= 0:
        return Urgency.AT_ONCE
    is_near = due <= today + DUE_SOON or min(floats) <= SHORT_FLOAT
    return Urgency.NEXT_MORNING if is_near else Urgency.DIGEST


def time_card(item: Item, urgency: Urgency) -> None:
    """What is urgent already, because it moves the finish or is due tomorrow, stays so."""
    item.urgent = item.urgent or urgency is Urgency.AT_ONCE
    if urgency is Urgency.DIGEST and not item.urgent:
        item.mail_at = None


def needed_line(tx: Tx, row: ProjectRow, steps: Iterable[str]) -> str:
    plan, needed_by = plan_of(tx, row), needed_by_of(tx, row)
    first = min((step for step in steps if step in needed_by), key=needed_by.__getitem__, default=None)
    if first is None:
        return ""
    verb = "was" if needed_by[first] < today_of(tx, row) else "is"
    return f"{plan.title(first)} {verb} needed by {day(needed_by[first])}. "
