"""What other dates for some steps would do. It applies them as EXPECT does, and keeps nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from bot.model.errors import UserError
from bot.model.fact import Fact, FactKind
from bot.model.wording import day
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import needed_by_of, plan_of
from bot.workflow.reports.status import Position, Status, status_of, supposed_facts


@dataclass(frozen=True, slots=True)
class Shift:
    step: str
    title: str
    before: date
    after: date
    needed_by: date  # As things stand.
    supposed: date | None = None  # Earlier than `after` if the steps before it rule that day out.
    unconfirmed: date | None = None  # A day after `before` that the party has given.


@dataclass(frozen=True, slots=True)
class WhatIf:
    position: Position  # As things stand.
    supposed: tuple[Shift, ...]
    moved: tuple[Shift, ...]  # The other steps that move, soonest first.
    finish: date
    finish_if_confirmed: date
    set_by: str  # The title of the first open step on the chain that would set the finish.


def expected_on(dates: Mapping[str, date]) -> list[Fact]:
    return [Fact(FactKind.EXPECTED, "", step=key, earliest=when, latest=when) for key, when in dates.items()]


def expected_day(status: Status, key: str) -> date:
    """The step's forecast or, as that is what a manager has in mind, a later day that its party has given."""
    said = (status.due(wait).on for wait in status.waits if wait.step == key)
    return max([status.forecast.times[key].finish.date(), *said])


def what_if(tx: Tx, row: ProjectRow, dates: Mapping[str, date]) -> WhatIf:
    """`dates` gives the day on which each step, by its key, is supposed to come."""
    plan, status, needed_by = plan_of(tx, row), status_of(tx, row), needed_by_of(tx, row)
    today = status.snapshot.today
    for key, when in dates.items():
        if key not in needed_by:
            raise UserError(f"{plan.title(key)} is no open step of {row.terms.name}.")
        if when < today:
            raise UserError(f"That would put {plan.title(key)} on {day(when)}, which has passed.")
    facts, said = expected_on(dates), supposed_facts(tx, row, status.snapshot)
    then = plan.forecast_with(facts, today)
    if_confirmed = plan.forecast_with([*said, *facts], today) if said else then

    def shift(key: str) -> Shift:
        before, after = (each.times[key].finish.date() for each in (status.forecast, then))
        given = expected_day(status, key) if key in dates else before
        unconfirmed = given if given > before else None
        return Shift(key, plan.title(key), before, after, needed_by[key], dates.get(key), unconfirmed)

    others = (k for k in needed_by if k not in dates and not plan.schedule.is_finish_marker(plan.steps[k]))
    moved = sorted((each for each in map(shift, others) if each.after != each.before), key=lambda s: s.after)
    return WhatIf(
        status.position,
        tuple(map(shift, dates)),
        tuple(moved),
        then.finish.date(),
        if_confirmed.finish.date(),
        plan.title(then.gate),
    )
