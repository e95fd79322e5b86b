"""The flaws in a schedule that affect its date."""

from collections import Counter
from collections.abc import Iterator

from bot.model.errors import UserError
from bot.model.forecast import Fault
from bot.model.schedule import MAX_STEPS, LinkType, Schedule, Status, Step, StepKind
from bot.schedule.calendars import DAY, Calendars
from bot.schedule.network import children_of
from bot.schedule.ordering import cycle_message, cycles

_CENTURY = 36_525 * DAY
_MAX_NAMED = 5


def faults(schedule: Schedule) -> list[Fault]:
    """Fatal ones first. With none of those, `forecast` will not raise."""
    if len(schedule.steps) > MAX_STEPS:
        return [Fault("", f"{schedule.name} has more than {MAX_STEPS:,} steps, the limit. Split it.", True)]
    steps = {step.key: step for step in schedule.steps}
    return [
        *_unknown_names(schedule, steps),
        *_bad_calendars(schedule),
        *_absurd_lengths(schedule),
        *_cycles(schedule),
        *_loose_waits(schedule, steps),
        *_done_too_soon(steps),
    ]


def _named(step: Step) -> str:
    return f"{step.key} ({step.title})" if step.title and step.title != step.key else step.key


def _unknown_names(schedule: Schedule, steps: dict[str, Step]) -> Iterator[Fault]:
    for key, count in Counter(step.key for step in schedule.steps).items():
        if count > 1:
            yield Fault(key, f"{count} steps have the key {key}. Give each its own.", True)
    if schedule.finish_step and schedule.finish_step not in steps:
        message = f"The finish step {schedule.finish_step} is not in the schedule. Use a step's key."
        yield Fault("", message, True)
    for step in schedule.steps:
        for link in step.links:
            if link.predecessor not in steps:
                message = f"{_named(step)} follows {link.predecessor}, which is not in the schedule."
                yield Fault(step.key, f"{message} Correct the key or remove the link.", True)


def _bad_calendars(schedule: Schedule) -> Iterator[Fault]:
    calendars = Calendars(schedule)
    users = {link.calendar: step.key for step in schedule.steps for link in step.links if link.calendar}
    users |= {"": ""} | {step.calendar: step.key for step in schedule.steps}
    for name, key in users.items():
        try:
            calendars[name]
        except UserError as error:
            yield Fault(key, str(error), True)


def _absurd_lengths(schedule: Schedule) -> Iterator[Fault]:
    for step in schedule.steps:
        if not 0 <= (step.duration or 0) < _CENTURY or not 0 <= (step.remaining or 0) < _CENTURY:
            message = f"{_named(step)} has a duration below zero or of centuries. Correct it."
            yield Fault(step.key, message, True)
        for link in step.links:
            if abs(link.lag) >= _CENTURY:
                yield Fault(step.key, f"{_named(step)} has a lag of centuries. Correct it.", True)


def _cycles(schedule: Schedule) -> Iterator[Fault]:
    """Every link counts, even between finished steps. A summary is two nodes: its start and its finish."""
    steps = list(schedule.steps)
    index = {step.key: position for position, step in enumerate(steps)}
    idle = {step.key for step in steps if step.kind is StepKind.LEVEL_OF_EFFORT}
    drivers = {key: position for key, position in index.items() if key not in idle}
    sources = [[drivers[link.predecessor] for link in s.links if link.predecessor in drivers] for s in steps]
    children = children_of(schedule, index)
    entries = {summary: len(steps) + offset for offset, summary in enumerate(children)}
    for summary, inside in children.items():
        steps.append(steps[summary])
        sources.append(sources[summary])
        sources[summary] = [*inside, entries[summary]]
    for summary, inside in children.items():
        for child in inside:
            sources[entries.get(child, child)].append(entries[summary])
    for cycle in cycles(sources):
        yield Fault(steps[cycle[0]].key, cycle_message([steps[at] for at in cycle]), True)


def _loose_waits(schedule: Schedule, steps: dict[str, Step]) -> Iterator[Fault]:
    followed = {link.predecessor for step in schedule.steps for link in step.links}
    if not followed:
        return  # A bare list of waits.
    followed.add(schedule.finish_step)
    ours = (step for step in schedule.steps if step.is_open and not step.external)
    loose = [step for step in ours if not _is_followed(step, steps, followed)]
    if len(loose) == 1 and not schedule.finish_step:
        return  # That is the end of the project.
    waits = [s for s in loose if s.performer and s.kind not in (StepKind.SUMMARY, StepKind.LEVEL_OF_EFFORT)]
    if len(waits) > _MAX_NAMED:
        names = ", ".join(map(_named, waits[:_MAX_NAMED]))
        message = f"{len(waits):,} waits have no successor, so their delay would hold up no other step"
        yield Fault(waits[0].key, f"{message}. The first are {names}. Link each to what needs it.", False)
        return
    for step in waits:
        message = f"{_named(step)} has no successor, so its delay would hold up no other step."
        yield Fault(step.key, f"{message} Name it as a predecessor of the step that needs it.", False)


def _is_followed(step: Step, steps: dict[str, Step], followed: set[str]) -> bool:
    seen = set()
    while step.key not in followed and step.key not in seen and step.parent in steps:
        seen.add(step.key)
        step = steps[step.parent]
    return step.key in followed


def _done_too_soon(steps: dict[str, Step]) -> Iterator[Fault]:
    for step in steps.values():
        for link in step.links if step.status is Status.DONE and not step.external else ():
            before = steps.get(link.predecessor)
            if not before or before.kind in (StepKind.SUMMARY, StepKind.LEVEL_OF_EFFORT) or link.lag < 0:
                continue
            needs_finish = link.type in (LinkType.FS, LinkType.FF)
            if before.status is Status.NOT_STARTED or (needs_finish and before.is_open):
                message = f"{_named(step)} is done before its predecessor {_named(before)}."
                yield Fault(step.key, f"{message} Update the predecessor or remove the link.", False)
