"""A finished schedule knows how things turned out. A replay learns each thing only once it has happened."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

from bot.model.fact import Fact, FactKind
from bot.model.forecast import Forecast
from bot.model.schedule import LinkType, Schedule, Status, Step, StepKind

SOURCE = "the schedule file"


def as_planned(schedule: Schedule) -> Schedule:
    """With no status, actual date or progress."""
    steps = tuple(
        replace(
            step,
            status=Status.NOT_STARTED,
            actual_start=None,
            actual_finish=None,
            expected=None,
            expected_finish=None,
            remaining=None,
            percent_complete=None,
            resume=None,
            stored_start=None,
            stored_finish=None,
        )
        for step in schedule.steps
    )
    return replace(schedule, steps=steps, data_date=None, stored_finish=None)


def actual_days(schedule: Schedule) -> list[date]:
    return [at.date() for step in schedule.steps for at in (step.actual_start, step.actual_finish) if at]


def planned_days(schedule: Schedule) -> list[date]:
    dates = (at for step in schedule.steps for at in (step.planned_start, step.planned_finish))
    return [at.date() for at in (schedule.start, *dates) if at]


def come_to_pass(final: Schedule, known: Schedule, expected: Forecast, today: date) -> Iterator[Fact]:
    """What the file says had happened before today, and is not known yet.

    Where it gives a status but no date, the step is taken to have gone as `expected` yesterday.
    """
    steps = {step.key: step for step in known.steps}
    for step in final.steps:
        so_far = steps[step.key]
        if step.status is Status.NOT_STARTED or not so_far.is_open or step.kind is StepKind.SUMMARY:
            continue
        times = expected.times[step.key]
        if so_far.status is Status.NOT_STARTED:
            start = step.actual_start or (times.start if may_start(step, steps) else None)
            if start and start.date() < today:
                yield _fact(FactKind.STARTED, step, start.date())
        as_expected = times.start if step.status is Status.CANCELLED else times.finish
        finish = step.actual_finish or (as_expected if so_far.status is Status.IN_PROGRESS else None)
        if not step.is_open and finish and finish.date() < today:
            yield _fact(FactKind.DONE, step, finish.date())


def may_start(step: Step, known: Mapping[str, Step]) -> bool:
    """A forecast has late work end today, so its start dates alone would start what follows too soon."""
    before = (known.get(link.predecessor) for link in step.links if link.type is LinkType.FS)
    return not any(each and each.is_open and each.kind is not StepKind.SUMMARY for each in before)


def _fact(kind: FactKind, step: Step, day: date) -> Fact:
    return Fact(kind, f"{kind}: {step.title}", source=SOURCE, step=step.key, date=day)
