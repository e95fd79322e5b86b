"""Which waits must come by when to meet the target. Each answer is checked by applying its dates."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date

from bot.model.forecast import Forecast
from bot.model.schedule import MINUTES_PER_DAY, Schedule, Step
from bot.schedule import needed_by, office_calendar, with_facts
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import forecast_on, plan_of
from bot.workflow.reports.questions.what_if import expected_on
from bot.workflow.reports.status import DueWait, Position, status_of

MAX_TIGHTEST = 5


@dataclass(frozen=True, slots=True)
class Sooner:
    due: DueWait
    by: date


@dataclass(frozen=True, slots=True)
class Stretch:
    title: str
    start: date
    finish: date


@dataclass(frozen=True, slots=True)
class Recovery:
    position: Position
    goal: date  # The target or, without one, the baseline finish.
    sooner: tuple[Sooner, ...]  # What must come sooner than it is now forecast to. Soonest first.
    finish: date  # If they do. It is after `goal` only if no dates for the waits can meet that.
    own_work: tuple[Stretch, ...]  # Our own steps that then stand in the way.
    tightest: tuple[DueWait, ...]  # The other waits that have the least room to slip.
    too_late: tuple[DueWait, ...]  # Those that do not hold up the goal, but miss a required date.


def recovery(tx: Tx, row: ProjectRow) -> Recovery:
    plan, status = plan_of(tx, row), status_of(tx, row)
    goal, today = row.terms.target or row.baseline_finish, status.snapshot.today
    waits = {wait.step: wait for wait in status.waits}
    dates, then = recovery_dates(plan.schedule, waits, today, goal)
    in_the_way = (plan.steps[key] for key in then.critical_path if then.finish.date() > goal)
    own_work = (
        Stretch(step.title, then.times[step.key].start.date(), then.times[step.key].finish.date())
        for step in in_the_way
        if step.is_open and step.key not in waits and not plan.schedule.is_finish_marker(step)
    )
    sooner = (Sooner(status.due(waits[key]), dates[key]) for key in sorted(dates, key=dates.__getitem__))
    missing = {wait.step: wait for wait in status.too_late if wait.step not in dates}
    tightest = status.waits[: MAX_TIGHTEST + len(missing)]
    if status.snapshot.finish > goal:
        others = (key for key in waits if key not in dates)
        tightest = [waits[key] for key in others if (then.times[key].float_minutes or 0) < MINUTES_PER_DAY]
    return Recovery(
        status.position,
        goal,
        tuple(sooner),
        then.finish.date(),
        tuple(own_work),
        tuple(status.due(wait) for wait in tightest if wait.step not in missing),
        tuple(map(status.due, missing.values())),
    )


def recovery_dates(
    schedule: Schedule, waits: Collection[str], today: date, goal: date
) -> tuple[dict[str, date], Forecast]:
    """The dates that meet the goal, or else come closest, and the forecast that they give."""

    def given(dates: Mapping[str, date]) -> Forecast:
        return forecast_on(with_facts(schedule, expected_on(dates)), today)

    now = forecast_on(schedule, today)
    if now.finish.date() <= goal:
        return {}, now
    soonest = _soonest(schedule, waits, now, today)
    best = given(soonest)
    if best.finish.date() >= now.finish.date():
        return {}, now
    goal = max(goal, best.finish.date())
    needed = needed_by(schedule, now.as_of, goal)
    dates = {k: max(needed[k], soonest[k]) for k in soonest if needed[k] < now.times[k].finish.date()}
    # A wait that cannot come by its needed-by day leaves less time for the waits around it.
    while (then := given(dates)).finish.date() > goal:
        tighter = {k: soonest[k] for k in then.critical_path if k in soonest and dates.get(k) != soonest[k]}
        if not tighter:
            return soonest, best
        dates |= tighter
    # Where a later wait has to be quicker anyway, those before it have more time than they seemed to.
    needed = needed_by(with_facts(schedule, expected_on(dates)), now.as_of, goal)
    eased = {key: max(when, needed[key]) for key, when in dates.items()}
    eased = {key: when for key, when in eased.items() if when < now.times[key].finish.date()}
    if eased != dates and (after := given(eased)).finish.date() <= goal:
        return eased, after
    return dates, then


def _soonest(schedule: Schedule, waits: Collection[str], now: Forecast, today: date) -> dict[str, date]:
    """For each wait that could come sooner: the first working day that the steps before it allow."""
    office = office_calendar(schedule.holidays, schedule.days_off)
    first = today if office.is_working_day(today) else office.add_days(today, 1)

    def rushed(step: Step) -> Step:
        times = now.times[step.key]
        takes_days = times.start.date() < times.finish.date()
        step = replace(step, duration=MINUTES_PER_DAY, remaining=None) if takes_days else step
        return replace(step, expected=(first, first))

    ahead = {key for key in waits if now.times[key].finish.date() > first}
    steps = tuple(rushed(step) if step.key in ahead else step for step in schedule.steps)
    times = forecast_on(replace(schedule, steps=steps), today).times
    return {k: times[k].finish.date() for k in waits if times[k].finish.date() < now.times[k].finish.date()}
