"""Infers a sheet's calendars from its dates, since a sheet does not state them."""

from dataclasses import replace
from datetime import date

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
    SpecialDays,
    Step,
)
from bot.model.wording import day
from bot.schedule.calendars import Calendar, Calendars, moment
from bot.sites.sheet.working_time import (
    EVERY_DAY,
    OFFICE_WEEK,
    SIX_DAYS,
    WEEKS,
    Sample,
    Week,
    days_off_shown,
    sample_of,
    shifts_shown,
    week_shown,
)
from bot.sites.text import some

_FEWEST_IN_AN_EXPORT = 20  # Rows.


def with_workweek(schedule: Schedule, file: str, durations_rule: bool) -> Schedule:
    """`durations_rule`: a duration holds even where the row's dates disagree with it."""
    midday = _starting_midday(schedule.steps)
    samples = {step.key: sample for step in schedule.steps if (sample := sample_of(step))}
    whole = {sample for key, sample in samples.items() if key not in midday}
    shown = week_shown(whole)
    week = shown or OFFICE_WEEK
    days_off = days_off_shown(whole, week) if shown and not schedule.holidays else []
    # In a typed plan with links, durations win. In a long export or a plain list, dates do.
    dates_rule = not durations_rule and (
        not shown
        or sum(bool(step.duration and step.planned_finish) for step in schedule.steps) >= _FEWEST_IN_AN_EXPORT
        or not any(step.links for step in schedule.steps)
    )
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
    shifts = shifts_shown(schedule.steps)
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
