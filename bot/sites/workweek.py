"""A sheet leaves its calendar out. Where its dates and durations show one, this finds it."""

from calendar import day_name
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

from bot.model.schedule import (
    CALENDAR,
    MINUTES_PER_DAY,
    OFFICE_SHIFTS,
    CalendarSpec,
    Schedule,
    Shifts,
    SpecialDays,
    Step,
)
from bot.model.wording import day
from bot.sites.text import some

Week = frozenset[int]  # The days that are worked; Monday is 0.

_OFFICE_WEEK, _EVERY_DAY = frozenset(range(5)), frozenset(range(7))
_WEEKS = {  # The commonest come first, and win a tie.
    _OFFICE_WEEK: "Monday to Friday",
    _EVERY_DAY: "every day",
    **{
        frozenset((first + offset) % 7 for offset in range(length)): (
            f"{day_name[first]} to {day_name[(first + length - 1) % 7]}"
        )
        for first in (0, 6, 5, 1, 2, 3, 4)
        for length in (6, 5, 4)
    },
}
_SHEET_CALENDAR = "sheet"
_FEWEST_TO_JUDGE = 3  # Rows. Fewer show a slip, not a habit.
_MOST_DAYS_OFF = 400


class _Sample(NamedTuple):
    """A row that gives both dates and a duration in whole days."""

    first: date
    last: date
    days: int

    def surplus(self, week: Week) -> int:
        """The working days between its dates that its duration does not account for."""
        weeks, rest = divmod((self.last - self.first).days + 1, 7)
        odd = sum((self.first.weekday() + offset) % 7 in week for offset in range(rest))
        return weeks * len(week) + odd - self.days

    def fits(self, week: Week) -> bool:
        return self.ends_within(week) and self.surplus(week) == 0

    def nearly_fits(self, week: Week) -> bool:
        """As it would with a holiday or two."""
        return self.ends_within(week) and 0 <= self.surplus(week) <= 1 + self.days // 5

    def ends_within(self, week: Week) -> bool:
        return self.first.weekday() in week and self.last.weekday() in week

    def dates(self) -> Iterator[date]:
        return (self.first + timedelta(offset) for offset in range((self.last - self.first).days + 1))


def with_workweek(schedule: Schedule, file: str) -> Schedule:
    samples = {sample for step in schedule.steps if (sample := _sample(step))}
    week = max(_WEEKS, key=lambda week: sum(sample.fits(week) for sample in samples))
    explained = [sample for sample in samples if sample.nearly_fits(week)]
    exact = sum(sample.fits(week) or sample.fits(_EVERY_DAY) for sample in samples)
    notes = []
    if len(samples) >= _FEWEST_TO_JUDGE and (2 * len(explained) < len(samples) or 4 * exact < len(samples)):
        notes.append("its durations fit no working week between its dates, so the dates are used")
        schedule = replace(schedule, steps=tuple(map(_by_its_dates, schedule.steps)))
        samples, week = set(), _OFFICE_WEEK
    elif len(samples) < _FEWEST_TO_JUDGE:
        week = _OFFICE_WEEK
    days_off = [] if schedule.holidays else _days_off(samples, week)
    shifts = _shifts(schedule.steps)
    if week != _OFFICE_WEEK:
        notes.append(f"its dates show work {_WEEKS[week]}")
    if days_off:
        notes.append(f"its dates leave out {some([day(off) for off in days_off])}, so I count no work then")
    if week != _OFFICE_WEEK or days_off or shifts != OFFICE_SHIFTS:
        calendar = CalendarSpec(
            _SHEET_CALENDAR,
            tuple(shifts if weekday in week else () for weekday in range(7)),
            tuple(SpecialDays(off, off) for off in days_off),
            observes_holidays=week != _EVERY_DAY and not days_off,
            name=_WEEKS[week],
        )
        schedule = replace(schedule, calendars=(calendar,), calendar=calendar.key)
    return replace(
        schedule,
        steps=tuple(replace(s, calendar=CALENDAR) if _works_weekends(s, week) else s for s in schedule.steps),
        notes=(*schedule.notes, *(f"{file}: {note}." for note in notes)),
    )


def _sample(step: Step) -> _Sample | None:
    start, finish = step.planned_start, step.planned_finish
    if step.calendar or not (start and finish and step.duration) or step.duration % MINUTES_PER_DAY:
        return None
    if (
        start.hour >= 12 or finish.hour <= 12 or finish < start
    ):  # It takes only part of its first or last day.
        return None
    return _Sample(start.date(), finish.date(), step.duration // MINUTES_PER_DAY)


def _by_its_dates(step: Step) -> Step:
    return replace(step, duration=None) if step.planned_start and step.planned_finish else step


def _works_weekends(step: Step, week: Week) -> bool:
    """Whether this one row keeps its dates only if every day counts."""
    if step.calendar or week == _EVERY_DAY:
        return False
    if sample := _sample(step):
        return sample.fits(_EVERY_DAY) and not sample.fits(week)
    dates = (step.planned_start, step.planned_finish)
    return not step.duration and any(moment and moment.weekday() not in week for moment in dates)


def _days_off(samples: set[_Sample], week: Week) -> list[date]:
    """The fewest days that account for the rows that run longer than their durations."""
    surplus = {s: s.surplus(week) for s in sorted(samples) if s.ends_within(week) and s.surplus(week) > 0}
    fitting = [sample for sample in samples if sample.fits(week)]
    if not surplus or len(fitting) < _FEWEST_TO_JUDGE:
        return []
    worked = {end for sample in samples for end in (sample.first, sample.last)}
    reached = date.min
    for sample in sorted(fitting):
        worked.update(sample._replace(first=max(sample.first, reached)).dates())
        reached = max(reached, sample.last)
    free = {s: {d for d in s.dates() if d.weekday() in week} - worked for s in surplus}
    # A long gap in a short task is slack in a typed plan, unless another row has that gap too.
    votes = Counter(d for sample, days in free.items() if len(days) >= surplus[sample] for d in days)
    off: set[date] = set()
    for sample in sorted(free, key=lambda sample: len(free[sample])):
        wanted = surplus[sample] - len(off & free[sample])
        likeliest = sorted(free[sample] - off - worked, key=lambda d: (not _is_feast(d), -votes[d], d))
        chosen = likeliest[: max(wanted, 0)]
        if len(chosen) == wanted and (
            sample.nearly_fits(week) or all(votes[d] > 1 or _is_feast(d) for d in chosen)
        ):
            off.update(chosen)
        if surplus[sample] <= len(off & free[sample]):
            worked |= free[sample] - off
    return sorted(off) if len(off) <= _MOST_DAYS_OFF else []


def _is_feast(when: date) -> bool:
    return (when.month, when.day) >= (12, 24) or (when.month, when.day) == (1, 1)


def _shifts(steps: tuple[Step, ...]) -> Shifts:
    """Eight hours, between the commonest time to start and the commonest to finish."""
    opens = _commonest([step.planned_start for step in steps if step.duration])
    closes = _commonest([step.planned_finish for step in steps if step.duration])
    if opens is None or closes is None or closes - opens < MINUTES_PER_DAY:
        return OFFICE_SHIFTS
    half = MINUTES_PER_DAY // 2
    return ((opens, opens + half), (closes - half, closes))


def _commonest(moments: list[datetime | None]) -> int | None:
    minutes = Counter(moment.hour * 60 + moment.minute for moment in moments if moment)
    return minutes.most_common(1)[0][0] if minutes else None
