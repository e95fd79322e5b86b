"""Labels for steps, fields and values, as shown to users."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from bot.model.layout import Layout
from bot.model.schedule import BUILT_IN_CALENDARS, DAY_END, DAY_START, MINUTES_PER_DAY, Link, Schedule, Step
from bot.model.wording import day, listed, span

# The fields that make up a step's plan, and what a conflict calls them.
STEP_LABELS = {
    "title": "title",
    "performer": "party",
    "status": "status",
    "duration": "duration",
    "three_point": "range of durations",
    "planned_start": "start",
    "planned_finish": "due date",
    "actual_start": "date started",
    "actual_finish": "date done",
    "expected": "expected finish",
    "expected_finish": "stated finish",
    "remaining": "remaining duration",
    "percent_complete": "percent complete",
    "resume": "restart",
    "links": "predecessors",
    "references": "references",
    "calendar": "calendar",
    "constraints": "required date",
    "kind": "kind",
    "as_late_as_possible": "as late as possible",
    "estimated": "estimated",
}
SCHEDULE_LABELS = {
    "finish_step": "last step",
    "holidays": "country for holidays",
    "start": "first day",
    "must_finish_by": "date to finish by",
}


def label(step: Step) -> str:
    return step.key if step.title in ("", step.key) else f"{step.title} ({step.key})"


def layout_lines(layout: Layout) -> list[str]:
    """For the command line, where corrections are made in site.yaml."""
    fix = "To correct this, set `columns` or `tab` under `schedule` in site.yaml."
    return [f"Read as {layout.summary}", *(f"  {line}" for line in (*layout.lines(), fix))]


def day_lengths(schedule: Schedule) -> dict[str, int]:
    """Working minutes in a day, by a step's `calendar`."""
    lengths = {spec.key: spec.minutes_per_day for spec in (*BUILT_IN_CALENDARS, *schedule.calendars)}
    return lengths | {"": lengths.get(schedule.calendar, MINUTES_PER_DAY)}


def in_days(minutes: float, minutes_per_day: int) -> str:
    days = round(minutes / minutes_per_day, 2)
    return f"{days:,g} {'day' if abs(days) == 1 else 'days'}"


def step_value(step: Step, name: str, lengths: Mapping[str, int]) -> str:
    value = getattr(step, name)
    length = lengths.get(step.calendar, MINUTES_PER_DAY)
    if value is None or value == ():
        return "none"
    if name in ("duration", "remaining"):
        return in_days(value, length)
    if name == "three_point":
        return f"{in_days(value[0], length)} to {in_days(value[2], length)}"
    if name == "expected":
        return span(*value)
    if name == "links":
        return listed(_link(link, lengths.get(link.calendar or step.calendar, length)) for link in value)
    if name == "constraints":
        return listed(plain(constraint.at) for constraint in value)
    return plain(value)


def plain(value: Any) -> str:
    if isinstance(value, datetime) and value.time() not in (DAY_START, DAY_END):
        return f"{day(value)} {value:%H:%M}"
    if isinstance(value, date):
        return day(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}"
    if isinstance(value, tuple):
        return listed(value)
    return value.value.replace("_", " ") if hasattr(value, "value") else str(value or "none")


def _link(link: Link, minutes_per_day: int) -> str:
    lag = f"{'+' if link.lag > 0 else ''}{in_days(link.lag, minutes_per_day)}" if link.lag else ""
    return f"{link.predecessor} {link.type}{lag}" if lag or link.type != "FS" else link.predecessor
