"""The calendar of a task that follows its resources' calendars."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache, reduce

from bot.model.schedule import CalendarSpec, Shifts, SpecialDays
from bot.schedule.calendars import merged, special_days


def crew_calendar(resources: Sequence[CalendarSpec], own: CalendarSpec | None = None) -> CalendarSpec:
    """Works whenever any of the resources does, within the task's own calendar if it has one."""
    crew = reduce(
        lambda one, other: _combined(one, other, _either, "or"),
        sorted(set(resources), key=lambda spec: spec.key),
    )
    if own is None:
        return crew
    shared = _combined(own, crew, _both, "and")
    return shared if any(shared.week) else own


def _either(one: Shifts, other: Shifts) -> Shifts:
    return merged(one + other)


def _both(one: Shifts, other: Shifts) -> Shifts:
    return merged((max(a[0], b[0]), min(a[1], b[1])) for a in one for b in other)


@lru_cache(256)
def _combined(
    one: CalendarSpec, other: CalendarSpec, combine: Callable[[Shifts, Shifts], Shifts], word: str
) -> CalendarSpec:
    if (one.week, one.exceptions) == (other.week, other.exceptions):
        return one
    ones, others = special_days(one), special_days(other)
    exceptions = []
    for number in sorted(ones.keys() | others.keys()):
        day, weekday = date.fromordinal(number + 1), number % 7
        shifts = combine(ones.get(number, one.week[weekday]), others.get(number, other.week[weekday]))
        exceptions.append(SpecialDays(day, day, shifts))
    week = tuple(map(combine, one.week, other.week))
    return replace(
        one, key=f"({one.key} {word} {other.key})", name="", week=week, exceptions=tuple(exceptions)
    )
