"""A project's schedule in memory, with what is derived from it. Decoded once for each revision."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, time
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from sqlalchemy.orm import defer

from bot.model.fact import Fact
from bot.model.forecast import Forecast
from bot.model.project import Project
from bot.model.schedule import ReferenceProject, Schedule, Step, Tool
from bot.schedule import Calendars, forecast, needed_by, office_of, with_facts
from bot.schedule.calendars import clock_time, moment
from bot.store.tables.projects import Movement, PlanRow, ProjectRow
from bot.store.transaction import Tx

if TYPE_CHECKING:
    from bot.facts import FactReader


class Plan:
    def __init__(self, revision: str, schedule: Schedule, row: PlanRow) -> None:
        self.revision, self.schedule = revision, schedule
        self.baseline: Mapping[str, date] = dict(row.baseline)
        self.reference_projects: tuple[ReferenceProject, ...] = row.reference_projects
        self.forecast: Callable[[date], Forecast] = lru_cache(1)(partial(forecast_on, self.schedule))
        self._needed_by = lru_cache(1)(partial(needed_by, self.schedule))
        # With the finish for a target, only the required dates can be missed.
        self.required_by = lru_cache(1)(partial(needed_by, self.schedule))
        self._reader: tuple[Project, FactReader] | None = None

    @cached_property
    def steps(self) -> Mapping[str, Step]:
        return {step.key: step for step in self.schedule.steps}

    @cached_property
    def references(self) -> frozenset[str]:
        return frozenset(reference for step in self.schedule.steps for reference in step.references)

    @cached_property
    def _calendars(self) -> Calendars:
        return Calendars(self.schedule)

    def planned(self, step: Step) -> date | None:
        """The finish that the schedule states: as a day or, in a sheet, as a lead time that has begun."""
        if step.planned_finish:
            return step.planned_finish.date()
        is_by_length = self.schedule.rules.tool is Tool.NONE and not (step.remaining or step.percent_complete)
        if not (is_by_length and step.actual_start and step.duration):
            return None
        end = self._calendars[step.calendar].after(moment(step.actual_start), step.duration)
        return clock_time(end).date()

    def title(self, key: str | None) -> str:
        return self.steps[key].title if key and key in self.steps else key or ""

    def needed_by(self, today: date, target: date | None) -> Mapping[str, date]:
        return self._needed_by(self.forecast(today).as_of, target)

    def forecast_with(self, facts: Iterable[Fact], today: date) -> Forecast:
        facts = list(facts)
        return forecast_on(with_facts(self.schedule, facts), today) if facts else self.forecast(today)

    def reader(self, project: Project) -> "FactReader":
        from bot.facts import FactReader  # Slow to import, and most commands read no mail.

        known = self._reader
        if known is None or known[0] != project:
            known = self._reader = project, FactReader(project, self.schedule)
        return known[1]


_plans: dict[str, Plan] = {}
_NOT_LOADED = defer(PlanRow.loaded)  # type: ignore[arg-type]


def plan_of(tx: Tx, row: ProjectRow) -> Plan:
    plan = _plans.get(row.key)
    if plan is None or plan.revision != row.revision:
        stored = tx.one(PlanRow, row.key, _NOT_LOADED)
        plan = _plans[row.key] = Plan(row.revision, stored.schedule, stored)
    return plan


@contextmanager
def keeping_plans() -> Iterator[None]:
    """Around work that is rolled back, whose plans would push out the real ones with all that they know."""
    before = dict(_plans)
    try:
        yield
    finally:
        _plans.update(before)


def forget_plans() -> None:
    _plans.clear()


def forecast_on(schedule: Schedule, today: date) -> Forecast:
    """As of the start of the day, so that the date does not drift between morning and evening."""
    return forecast(schedule, datetime.combine(today, time()))


def today_of(tx: Tx, row: ProjectRow) -> date:
    return row.local(tx.now).date()


def forecast_of(tx: Tx, row: ProjectRow) -> Forecast:
    return plan_of(tx, row).forecast(today_of(tx, row))


def finish_of(tx: Tx, row: ProjectRow) -> date:
    """The finish as of today. `row.finish` is only the last one recorded, and late work moves it daily."""
    return forecast_of(tx, row).finish.date()


def needed_by_of(tx: Tx, row: ProjectRow) -> Mapping[str, date]:
    """For each step that is still to be done."""
    return plan_of(tx, row).needed_by(today_of(tx, row), row.terms.target)


def float_days_of(tx: Tx, row: ProjectRow, steps: Iterable[str]) -> dict[str, int]:
    """Working days from each open step's forecast to its needed-by day; negative if it will come too late."""
    times, needed = forecast_of(tx, row).times, needed_by_of(tx, row)
    office = office_of(row.terms)
    return {key: office.days_between(times[key].finish.date(), needed[key]) for key in steps if key in needed}


def due_date(step: Step, forecast: Forecast) -> date:
    """The step's forecast finish or, if it is overdue, the date that it missed."""
    given = step.expected[1] if step.expected else step.planned_finish and step.planned_finish.date()
    is_overdue = given and step.is_open and forecast.as_of and given < forecast.as_of.date()
    return given if given and is_overdue else forecast.times[step.key].finish.date()


def due_dates(schedule: Schedule, forecast: Forecast) -> dict[str, date]:
    return {step.key: due_date(step, forecast) for step in schedule.steps}


def new_revision() -> str:
    return secrets.token_hex(8)


def change_schedule(
    tx: Tx,
    row: ProjectRow,
    schedule: Schedule,
    cause: str,
    message: int | None = None,
    *,
    step: str | None = None,
    fact: int | None = None,
) -> None:
    """Store the schedule. If the finish moves, record `cause` as the reason, with what it came from."""
    note_drift(tx, row)
    schedule = replace(schedule, days_off=row.terms.days_off)  # They are the project's, whatever a file had.
    stored = tx.one(PlanRow, row.key, _NOT_LOADED, defer(PlanRow.schedule))  # type: ignore[arg-type]
    plan = Plan(new_revision(), schedule, stored)
    expected = plan.forecast(today_of(tx, row))
    plan.baseline = stored.baseline = due_dates(schedule, expected) | stored.baseline
    stored.schedule, row.revision, _plans[row.key] = schedule, plan.revision, plan
    _note_finish(tx, row, expected.finish.date(), cause, message, step=step, fact=fact)


def note_drift(tx: Tx, row: ProjectRow) -> None:
    """Record any movement of the finish that comes only from late work as days pass."""
    plan, gate = plan_of(tx, row), forecast_of(tx, row).gate
    cause = f"{plan.title(gate)} is late, with no new date" if gate else "the work that sets it is done"
    _note_finish(tx, row, finish_of(tx, row), cause, None, step=gate)


def _note_finish(
    tx: Tx, row: ProjectRow, finish: date, cause: str, message: int | None, **about: str | int | None
) -> None:
    if finish == row.finish:
        return
    moved: dict[str, Any] = {"before": row.finish, "after": finish, "cause": cause, "message": message}
    tx.add(Movement(id=tx.next_id(Movement), project=row.key, at=tx.now, **moved))
    tx.record(row.key, "finish.moved", **moved, **about)
    row.finish = finish
