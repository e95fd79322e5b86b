"""Dates for steps that only span others: levels of effort and summaries."""

from collections import defaultdict
from datetime import datetime

from bot.model.forecast import Times
from bot.model.schedule import FloatType, Status, Step, StepKind
from bot.schedule.calendars import clock_time, moment
from bot.schedule.network import ENDS, Network


def spanning_times(network: Network, times: dict[str, Times]) -> None:
    """Fills in `times` for them, from the steps that they span."""
    steps = network.schedule.steps
    if efforts := {step.key: step for step in steps if step.kind is StepKind.LEVEL_OF_EFFORT}:
        _span_efforts(network, efforts, times)
    if not network.children:
        return
    for position in network.order:
        children = (steps[child] for child in network.children.get(position, ()))
        if inside := [times[child.key] for child in children if child.status is not Status.CANCELLED]:
            times[steps[position].key] = _around(network, steps[position], inside)


def _around(network: Network, summary: Step, inside: list[Times]) -> Times:
    start, finish = min(each.start for each in inside), max(each.finish for each in inside)
    late_finish = max(each.late_finish for each in inside)
    slacks = [(each.start, each.float_minutes) for each in inside if each.float_minutes is not None]
    if not slacks:
        return Times(start, finish, finish, None)
    between = network.calendars[summary.calendar].between
    at_start = min(between(moment(start), moment(begins)) + slack for begins, slack in slacks)
    at_finish = between(moment(finish), moment(late_finish))
    choices = {FloatType.START: at_start, FloatType.FINISH: at_finish}
    slack = choices.get(network.schedule.rules.float_type, min(at_start, at_finish))
    return Times(start, finish, late_finish, slack)


def _span_efforts(network: Network, efforts: dict[str, Step], times: dict[str, Times]) -> None:
    """Each runs from the earliest moment that a link ties its start to, to the latest for its finish."""
    calendars = network.calendars
    tied: defaultdict[tuple[str, bool], list[datetime]] = defaultdict(list)
    for step in network.schedule.steps:
        for link in step.links:
            if (step.key in efforts) == (link.predecessor in efforts) or link.predecessor not in times:
                continue
            from_finish, to_finish = ENDS[link.type]
            if step.key in efforts:
                end, other, at_finish, lag = (step.key, to_finish), link.predecessor, from_finish, link.lag
            else:
                end, other, at_finish, lag = (link.predecessor, from_finish), step.key, to_finish, -link.lag
            at = moment(times[other].finish if at_finish else times[other].start)
            tied[end].append(clock_time(calendars[link.calendar or step.calendar].after(at, lag)))
    now = clock_time(network.start)
    for key, step in efforts.items():
        calendar = calendars[step.calendar]
        first = calendar.worked(moment(min(tied[key, False], default=now)))
        start = step.actual_start or clock_time(calendar.start_at(first))
        last = calendar.worked(moment(max(tied[key, True], default=now)))
        finish = step.actual_finish or max(start, now, clock_time(calendar.finish_at(last)))
        times[key] = Times(start, finish, finish, None)
