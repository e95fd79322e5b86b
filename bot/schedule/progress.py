"""Applies what people have said about steps."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime

from bot.model.fact import Fact, FactKind
from bot.model.schedule import DAY_START, Schedule, Status, Step
from bot.schedule.calendars import Calendar, Calendars, clock_time
from bot.schedule.node_builder import planned_duration


def with_facts(schedule: Schedule, facts: Iterable[Fact]) -> Schedule:
    """Applies dates, bounds, starts and finishes in order. Other facts, and unknown steps, are ignored."""
    about_steps = [fact for fact in facts if fact.step]
    if not about_steps:
        return schedule
    calendars = Calendars(schedule)
    steps = list(schedule.steps)
    index = {step.key: position for position, step in enumerate(steps)}
    for fact in about_steps:
        position = index.get(fact.step or "")
        if position is not None and steps[position].status is not Status.CANCELLED:
            steps[position] = _applied(steps[position], fact, calendars[steps[position].calendar])
    return replace(schedule, steps=tuple(steps))


def _applied(step: Step, fact: Fact, calendar: Calendar) -> Step:
    day = fact.date or fact.written
    if fact.kind is FactKind.DONE:
        finish = clock_time(calendar.end_of(day)) if day else step.actual_finish
        return replace(step, status=Status.DONE, actual_finish=finish, expected=None)
    if fact.kind is FactKind.STARTED and step.status is Status.NOT_STARTED:
        return _started(step, day, calendar)
    days = [each for each in (fact.earliest, fact.latest) if each]
    if fact.kind in (FactKind.EXPECTED, FactKind.NOT_BEFORE) and step.is_open and days:
        return replace(step, expected=(min(days), max(days)))
    return step


def _started(step: Step, day: date | None, calendar: Calendar) -> Step:
    start = datetime.combine(day, DAY_START) if day else None
    started = replace(step, status=Status.IN_PROGRESS, actual_start=start)
    on_time = step.planned_finish and not (start and step.planned_start and start > step.planned_start)
    if on_time or not start:
        return started
    return replace(started, remaining=planned_duration(step, calendar), resume=start)
