"""Steps from lines of who owes what. Pure."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from bot.model.errors import UserError
from bot.model.project import Project
from bot.model.schedule import DAY_END, FINISH_MARKER, Constraint, ConstraintType, Link, Schedule, Step
from bot.schedule import faults
from bot.workflow.commands.owed import Owed
from bot.workflow.commands.parties import party_named
from bot.workflow.commands.phrases import slug


def step_for(owed: Owed, project: Project, steps: Sequence[Step]) -> Step:
    """The step for one line, without links. Its party must already be in the project."""
    party = party_named(project, owed.who)
    step = Step(
        slug(owed.what, {FINISH_MARKER.key, *(step.key for step in steps)}, "step"),
        owed.what,
        party.key if party else "",
        planned_finish=datetime.combine(owed.by[1], DAY_END) if owed.by else None,
        references=owed.references,
        expected=owed.by if owed.by and owed.by[0] < owed.by[1] else None,
        constraints=deadline(owed.needed),
    )
    if not owed.takes:
        return step
    from bot.sites.durations import read_estimate  # The readers are slow to import.

    if not (spans := read_estimate(owed.takes)):
        raise UserError(f"I cannot read “{owed.takes}” as a length of time. Write it in figures: 3 weeks.")
    return replace(step, duration=spans[-1].minutes(), calendar=spans[-1].calendar)


def deadline(needed: date | None) -> tuple[Constraint, ...]:
    return (Constraint(ConstraintType.DEADLINE, datetime.combine(needed, DAY_END)),) if needed else ()


def following(step: Step, *keys: str) -> Step:
    return replace(step, links=(*step.links, *(Link(key) for key in dict.fromkeys(keys))))


def checked(schedule: Schedule) -> Schedule:
    if fatal := [fault.message for fault in faults(schedule) if fault.fatal]:
        raise UserError(*fatal)
    return schedule
