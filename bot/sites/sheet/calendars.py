"""Infers a sheet's calendars from its dates, since a sheet does not state them."""

from calendar import day_name
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple

from bot.model.schedule import (
    BUSINESS,
    CALENDAR,
    MINUTES_PER_DAY,
    OFFICE_SHIFTS,
    CalendarSpec,
    Constraint,
    ConstraintType,
    LinkType,
    Schedule,
    Shifts,
    SpecialDays,
    Step,
)
from bot.model.wording import day
from bot.schedule.calendars import Calendar, Calendars, moment
from bot.sites.text import some

_FEWEST_IN_AN_EXPORT = 20  # Rows.
Week = frozenset[int]  # The days that are worked; Monday is 0.

OFFICE_WEEK, SIX_DAYS, EVERY_DAY = (frozenset(range(days)) for days in (5, 6, 7))
WEEKS = {  # The commonest come first, and win a tie.
    OFFICE_WEEK: "Monday to Friday",
    EVERY_DAY: "every day",
    **{
        frozenset((first + offset) % 7 for offset in range(length)): (
            f"{day_name[first]} to {day_name[(first + length - 1) % 7]}"
        )
        for first in (0, 6, 5, 1, 2, 3, 4)
        for length in (6, 5, 4)
    },
}
_FEWEST_TO_JUDGE = 3  # Rows. With fewer, one typo would set the working week.
_MAX_DAYS_OFF = 400


class Sample(NamedTuple):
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
        """Whether it fits, allowing for a holiday or two."""
        return self.ends_within(week) and 0 <= self.surplus(week) <= 1 + self.days // 5

    def ends_within(self, week: Week) -> bool:
        return self.first.weekday() in week and self.last.weekday() in week

    def dates(self) -> Iterator[date]:
        return (self.first + timedelta(offset) for offset in range((self.last - self.first).days + 1))


def _sample_of(step: Step) -> Sample | None:
    start, finish = step.planned_start, step.planned_finish
    if step.calendar or not (start and finish and step.duration) or step.duration % MINUTES_PER_DAY:
        return None
    if start.hour >= 12 or finish.hour <= 12 or finish < start:  # A part day at either end.
        return None
    return Sample(start.date(), finish.date(), step.duration // MINUTES_PER_DAY)


def _week_shown(samples: set[Sample]) -> Week | None:
    """None where the durations count something other than the working days between the dates."""
    if len(samples) < _FEWEST_TO_JUDGE:
        return OFFICE_WEEK
    fits = {week: sum(sample.fits(week) for sample in samples) for week in WEEKS}
    # A holiday or two can look like a week without Mondays, so such a week needs a clear lead.
    week = max(fits, key=lambda week: fits[week] - (_FEWEST_TO_JUDGE - 1 if week < OFFICE_WEEK else 0))
    near = sum(sample.nearly_fits(week) for sample in samples)
    return week if 2 * near >= len(samples) and 4 * fits[week] >= len(samples) else None


def _days_off_shown(samples: set[Sample], week: Week) -> list[date]:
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
        is_shown = sample.nearly_fits(week) or all(votes[d] > 1 or _is_feast(d) for d in chosen)
        if len(chosen) == wanted and is_shown:
            off.update(chosen)
        if surplus[sample] <= len(off & free[sample]):
            worked |= free[sample] - off
    return sorted(off) if len(off) <= _MAX_DAYS_OFF else []


def _is_feast(when: date) -> bool:
    return (when.month, when.day) >= (12, 24) or (when.month, when.day) == (1, 1)


def _shifts_shown(steps: tuple[Step, ...]) -> Shifts:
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


def with_workweek(schedule: Schedule, file: str, durations_rule: bool) -> Schedule:
    """`durations_rule`: a duration holds even where the row's dates disagree with it."""
    midday = _starting_midday(schedule.steps)
    samples = {step.key: sample for step in schedule.steps if (sample := _sample_of(step))}
    whole = {sample for key, sample in samples.items() if key not in midday}
    shown = _week_shown(whole)
    week = shown or OFFICE_WEEK
    days_off = _days_off_shown(whole, week) if shown and not schedule.holidays else []
    # In a typed plan with links, durations win. In a long export or a plain list, dates do.
    timed = sum(bool(step.duration and step.planned_finish) for step in schedule.steps)
    is_linked = any(step.links for step in schedule.steps)
    dates_rule = not durations_rule and (not shown or timed >= _FEWEST_IN_AN_EXPORT or not is_linked)
    schedule, keys = _with_calendars(schedule, week, days_off)
    calendars = Calendars(schedule)
    steps, redated = [], []
    for step in schedule.steps:
        if own := _longer_week(step, samples.get(step.key), week, step.key in midday):
            step = replace(step, calendar=keys[own])
        elif dates_rule and (dated := _by_its_dates(step, calendars[step.calendar], step.key in midday)):
            step = dated
            redated.append(f'"{step.title}"')
            if own := _longer_week(replace(step, duration=None), None, week, False):
                step = replace(step, calendar=keys[own], duration=None)
        steps.append(step)
    notes = (
        week != OFFICE_WEEK and f"its dates show work {WEEKS[week]}",
        days_off and f"its dates leave out {some([day(off) for off in days_off])}, so I count no work then",
        redated and f"duration and dates disagree for {some(redated)}, so I use the dates",
    )
    used = {schedule.calendar, *(step.calendar for step in steps)}
    return replace(
        schedule,
        steps=tuple(steps),
        calendars=tuple(calendar for calendar in schedule.calendars if calendar.key in used),
        notes=(*schedule.notes, *(f"{file}: {note}." for note in notes if note)),
    )


def _starting_midday(steps: tuple[Step, ...]) -> set[str]:
    """Those that a predecessor lets start part-way through a day, at an hour that the sheet omits."""
    ends = {s.key: s.planned_finish for s in steps if s.planned_finish and (s.duration != 0 or s.links)}
    return {
        step.key
        for step in steps
        for link in step.links
        if link.type is LinkType.FS and step.planned_start and (end := ends.get(link.predecessor))
        if link.lag % MINUTES_PER_DAY
        or (end > step.planned_start and end.date() == step.planned_start.date())
    }


def _with_calendars(schedule: Schedule, week: Week, days_off: list[date]) -> tuple[Schedule, dict[Week, str]]:
    """With a calendar for its week and for each longer one that a row may need; and their keys."""
    shifts = _shifts_shown(schedule.steps)
    built_in = {} if days_off or shifts != OFFICE_SHIFTS else {OFFICE_WEEK: BUSINESS, EVERY_DAY: CALENDAR}
    keys = {each: built_in.get(each, WEEKS[each]) for each in (week, SIX_DAYS, EVERY_DAY)}
    calendars = tuple(
        CalendarSpec(
            key,
            tuple(shifts if weekday in each else () for weekday in range(7)),
            tuple(SpecialDays(off, off) for off in days_off if each == week),
            observes_holidays=each != EVERY_DAY and not days_off,
        )
        for each, key in keys.items()
        if each not in built_in
    )
    return replace(schedule, calendars=calendars, calendar=keys[week]), keys


def _by_its_dates(step: Step, calendar: Calendar, starts_midday: bool) -> Step | None:
    """None if its duration agrees with them already."""
    start, finish = step.planned_start, step.planned_finish
    if step.duration is None or step.three_point or not (start and finish):
        return None
    room, one_day = calendar.between(moment(start), moment(finish)), calendar.minutes_per_day
    part_days = 1 + bool(starts_midday or step.duration % one_day)
    if 0 <= room - step.duration < part_days * one_day if step.duration else start.date() == finish.date():
        return None
    if not starts_midday:
        return replace(step, duration=None)
    held = Constraint(ConstraintType.FINISH_NO_EARLIER, finish)
    return replace(step, duration=max(room - one_day, 0), constraints=(*step.constraints, held))


def _longer_week(step: Step, sample: Sample | None, week: Week, starts_midday: bool) -> Week | None:
    """The week that this one row needs to keep its dates, where the sheet's own is too short."""
    if step.calendar or week == EVERY_DAY:
        return None
    if sample:
        sample = sample._replace(days=sample.days + starts_midday)
        return None if sample.fits(week) else next(filter(sample.fits, (SIX_DAYS, EVERY_DAY)), None)
    dates = (step.planned_start, step.planned_finish)
    is_off = not step.duration and any(when and when.weekday() not in week for when in dates)
    return EVERY_DAY if is_off else None
