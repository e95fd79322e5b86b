"""Steps from lines of who owes what, with the links that the lines state or imply. Pure."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.model.errors import UserError
from bot.model.project import Project
from bot.model.schedule import DAY_END, FINISH_MARKER, Link, Schedule, Step
from bot.schedule import faults
from bot.workflow.commands.owed import Owed
from bot.workflow.commands.parties import party_named
from bot.workflow.commands.phrases import slug, stems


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
    )
    if not owed.takes:
        return step
    from bot.sites.durations import read_estimate  # The readers are slow to import.

    if not (spans := read_estimate(owed.takes)):
        raise UserError(f"I cannot read “{owed.takes}” as a length of time. Write it in figures: 3 weeks.")
    return replace(step, duration=spans[-1].minutes(), calendar=spans[-1].calendar)


def following(step: Step, *keys: str) -> Step:
    return replace(step, links=(*step.links, *(Link(key) for key in dict.fromkeys(keys))))


def schedule_for(owed: Sequence[Owed], project: Project) -> tuple[Schedule, list[str]]:
    """The schedule, and in words each link that no line states."""
    steps: list[Step] = []
    for each in owed:
        steps.append(step_for(each, project, steps))
    inferred = []
    for index, each in enumerate(owed):
        keys = [steps[_named(steps, project, words, index)].key for words in each.after]
        if each.takes and not keys and not each.before and (keys := _ends(steps[:index])):
            inferred.append(f"{each.what} starts once all that is listed above it is done.")
        steps[index] = following(steps[index], *keys)
        if each.before:
            later = _named(steps, project, each.before, index)
            steps[later] = following(steps[later], steps[index].key)
    inferred.append("The project finishes when the last of these is done.")
    finish = following(FINISH_MARKER, *_ends(steps))
    return checked(Schedule(project.name, (*steps, finish), finish.key, holidays=project.holidays)), inferred


def checked(schedule: Schedule) -> Schedule:
    if fatal := [fault.message for fault in faults(schedule) if fault.fatal]:
        raise UserError(*fatal)
    return schedule


def _ends(steps: Sequence[Step]) -> list[str]:
    followed = {link.predecessor for step in steps for link in step.links}
    return [step.key for step in steps if step.key not in followed]


def _named(steps: Sequence[Step], project: Project, words: str, by: int) -> int:
    if words.casefold() in ("that", "this", "it") and by:
        return by - 1
    names = {party.key: party.name for party in project.parties}
    wanted, others = stems(words), [(index, step) for index, step in enumerate(steps) if index != by]
    exact = [index for index, step in others if wanted == stems(step.title)]
    loose = [index for index, s in others if wanted <= stems(f"{s.title} {names.get(s.performer, '')}")]
    found = exact or loose
    if len(found) != 1:
        doubt = "names several lines" if found else "names no other line"
        raise UserError(f"{steps[by].title} is linked to “{words}”, which {doubt}. Use that line's words.")
    return found[0]
