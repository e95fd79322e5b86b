"""How soon a member hears of news about a wait: at once, the next morning, or in the digest."""

from collections.abc import Iterable
from datetime import date, timedelta
from enum import Enum, auto

from bot.model.wording import day
from bot.planner.timing import SHORT_FLOAT
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import due_date, float_days_of, needed_by_of, plan_of, today_of

DUE_SOON = timedelta(weeks=2)


class Urgency(Enum):
    AT_ONCE = auto()
    NEXT_MORNING = auto()
    DIGEST = auto()


def urgency_of(tx: Tx, row: ProjectRow, steps: Iterable[str]) -> Urgency:
    plan, today, floats = plan_of(tx, row), today_of(tx, row), float_days_of(tx, row, steps)
    due = min((due_date(plan.steps[step], plan.forecast(today)) for step in floats), default=date.min)
    if floats and min(floats.values()) <= 0:
        return Urgency.AT_ONCE
    is_near = due <= today + DUE_SOON or min(floats.values()) <= SHORT_FLOAT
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
