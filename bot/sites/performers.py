"""Ties a schedule file to a project: its holidays and days off, and who performs what."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fnmatch import translate

from bot.model.project import Project
from bot.model.schedule import Schedule, Step, StepKind
from bot.sites.text import folded

_OURSELVES = {"us", "we", "me", "ours", "self", "own", "internal", "inhouse", "unassigned"}
BANDS, BAND_JOINT = "WBS", " > "  # How `Step.extra` holds the bands that a P6 activity lies in.


def fit_schedule(schedule: Schedule, project: Project) -> Schedule:
    """Performers become parties' keys, or empty for the team. One that is neither stays as written."""
    known = _performers(project)
    written = {step.performer for step in schedule.steps}
    fitted = {name: _fitted(name, known) for name in written}
    by_step = {step.key: _by_address(step, project, fitted[step.performer]) for step in schedule.steps}
    holidays = project.holidays or schedule.holidays
    return replace(with_performers(schedule, by_step), holidays=holidays, days_off=project.days_off)


def _by_address(step: Step, project: Project, performer: str) -> str:
    """A log may spell a party's name in its own way, but an address that the project knows settles it."""
    if not performer or project.party(performer):
        return performer
    return next((party.key for each in step.contacts if (party := project.party_of(each.email))), performer)


def with_performers(schedule: Schedule, by_step: Mapping[str, str]) -> Schedule:
    changed = {step.key for step in schedule.steps if by_step.get(step.key, step.performer) != step.performer}
    steps = (replace(s, performer=by_step[s.key]) if s.key in changed else s for s in schedule.steps)
    return replace(schedule, steps=tuple(steps))


def steps_matching(schedule: Schedule, pattern: str) -> list[str]:
    """By key, title, resource or `column=value`, with * as a wildcard. A summary stands for all under it."""
    matches = re.compile(translate(pattern.replace("[", "[[]")), re.IGNORECASE).match
    under: dict[str, list[Step]] = {}
    for step in schedule.steps:
        under.setdefault(step.parent, []).append(step)
    found = [s for s in schedule.steps if any(map(matches, _labels(s)))]
    if "=" in pattern and not found:
        found = [s for s in schedule.steps if any(matches(f"{name}={value}") for name, value in s.extra)]
    for step in found:  # The list grows, so summaries within summaries are opened too.
        found += under.pop(step.key, [])
    return [step.key for step in found if step.kind is not StepKind.SUMMARY]


def _labels(step: Step) -> Iterator[str]:
    yield from (step.key, step.title, *_names(step.performer))
    yield from dict(step.extra).get(BANDS, "").split(BAND_JOINT)


def _performers(project: Project) -> dict[str, str]:
    """Later names are surer, and replace earlier ones."""
    known = dict.fromkeys(_OURSELVES, "")
    known |= {folded(name): "" for member in project.team for name in (member.name, member.email)}
    for party in project.parties:
        known |= {folded(name): party.key for each in party.contacts for name in (each.name, each.email)}
    known |= {folded(party.name): party.key for party in project.parties}
    known |= {folded(party.key): party.key for party in project.parties}
    return known | {"": ""} | {party.key: party.key for party in project.parties}


def _names(performer: str) -> list[str]:
    """The whole cell, then each resource in a list such as `Electrician[50%],Voltmere`."""
    return [performer, *(part.partition("[")[0].strip() for part in performer.replace(";", ",").split(","))]


def _fitted(performer: str, known: Mapping[str, str]) -> str:
    whole, *parts = (known.get(name, known.get(folded(name))) for name in _names(performer))
    if whole is not None:
        return whole
    return next(filter(None, parts), performer if None in parts else "")
