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
from bot.schedule.calendars import Calendar, calendars_of, moment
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
_FEWEST_IN_AN_EXPORT = 20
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


def with_workweek(schedule: Schedule, file: str, durations_rule: bool) -> Schedule:
    """`durations_rule`: a duration holds even where the row's dates disagree with it."""
    samples = {sample for step in schedule.steps if (sample := _sample(step))}
    week = _week(samples)
    days_off = _days_off(samples, week) if week and not schedule.holidays else []
    # A typed plan with links is held to its logic. A long export or a mere list knows more than it shows.
    dates_rule = not durations_rule and (
        not week
        or sum(bool(step.duration and step.planned_finish) for step in schedule.steps) >= _FEWEST_IN_AN_EXPORT
        or not any(step.links for step in schedule.steps)
    )
    week = week or _OFFICE_WEEK
    schedule = _with_calendar(schedule, week, days_off)
    calendars = calendars_of(schedule)
    steps, redated = [], []
    for step in schedule.steps:
        if dates_rule and not _works_weekends(step, week) and _disagrees(step, calendars[step.calendar]):
            step = replace(step, duration=None)
            redated.append(f'"{step.title}"')
        steps.append(replace(step, calendar=CALENDAR) if _works_weekends(step, week) else step)
    notes = (
        week != _OFFICE_WEEK and f"its dates show work {_WEEKS[week]}",
        days_off and f"its dates leave out {some([day(off) for off in days_off])}, so I count no work then",
        redated and f"duration and dates disagree for {some(redated)}, so I use the dates",
    )
    return replace(
        schedule, steps=tuple(steps), notes=(*schedule.notes, *(f"{file}: {n}." for n in notes if n))
    )


def _week(samples: set[_Sample]) -> Week | None:
    """None where the durations count something other than the working days between the dates."""
    if len(samples) < _FEWEST_TO_JUDGE:
        return _OFFICE_WEEK
    fits = {week: sum(sample.fits(week) for sample in samples) for week in _WEEKS}
    # A holiday or two can look like a week without Mondays, so such a week needs a clear lead.
    week = max(fits, key=lambda week: fits[week] - (0 if week >= _OFFICE_WEEK else _FEWEST_TO_JUDGE - 1))
    near = sum(sample.nearly_fits(week) for sample in samples)
    return week if 2 * near >= len(samples) and 4 * fits[week] >= len(samples) else None


def _with_calendar(schedule: Schedule, week: Week, days_off: list[date]) -> Schedule:
    shifts = _shifts(schedule.steps)
    if week == _OFFICE_WEEK and not days_off and shifts == OFFICE_SHIFTS:
        return schedule
    calendar = CalendarSpec(
        _SHEET_CALENDAR,
        tuple(shifts if weekday in week else () for weekday in range(7)),
        tuple(SpecialDays(off, off) for off in days_off),
        observes_holidays=week != _EVERY_DAY and not days_off,
        name=_WEEKS[week],
    )
    return replace(schedule, calendars=(calendar,), calendar=calendar.key)


def _disagrees(step: Step, calendar: Calendar) -> bool:
    if step.duration is None or step.three_point or not (step.planned_start and step.planned_finish):
        return False
    if not step.duration:
        return step.planned_start.date() != step.planned_finish.date()
    room = calendar.between(moment(step.planned_start), moment(step.planned_finish))
    return (
        not 0
        <= room - step.duration
        < calendar.minutes_per_day * (2 if step.duration % MINUTES_PER_DAY else 1)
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


def _works_weekends(step: Step, week: Week) -> bool:
    """Whether this one row keeps its dates only if every day counts."""
    if step.calendar or week == _EVERY_DAY:
        return False
    if sample := _sample(step):
        return sample.fits(_EVERY_DAY) and not sample.fits(week)
    dates = (step.planned_start, step.planned_finish)
    return not step.duration and any(when and when.weekday() not in week for when in dates)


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
    minutes = Counter(when.hour * 60 + when.minute for when in moments if when)
    return minutes.most_common(1)[0][0] if minutes else None
