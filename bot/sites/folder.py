"""A site folder: site.yaml, a schedule, a mandate and perhaps reference projects."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path

from bot.model.errors import UserError
from bot.model.project import Project, Sending
from bot.model.schedule import ReferenceProject, Schedule
from bot.model.shipped import PRESETS, shipped
from bot.model.site import Site
from bot.model.wording import count, listed
from bot.sites.entries import Entry
from bot.sites.files import SUFFIXES, check, named, read_file, read_schedules
from bot.sites.performers import fit_schedule, steps_matching, with_performers
from bot.sites.reading import Reading
from bot.sites.reference_projects import read_references
from bot.sites.site_yaml import Settings, read_settings
from bot.sites.text import read_text, some, suggestion

MandateCheck = Callable[[str, str], object]
FindParties = Callable[[Schedule, Project], tuple[Schedule, Project]]


def load_site(
    folder: Path,
    check_mandate: MandateCheck | None = None,
    today: date | None = None,
    find_parties: FindParties | None = None,
) -> Site:
    """Raises one UserError with every problem. `check_mandate(text, source)` raises those of the mandate.

    `find_parties` takes them from a log, where site.yaml lists none.
    """
    if folder.is_file() and folder.suffix.lower() in (".yaml", ".yml"):
        folder = folder.parent
    if not folder.is_dir():
        raise UserError(f"{folder}: there is no such folder. Name the one that holds site.yaml.")
    found = _files(folder, "site", (".yaml", ".yml"))
    if not found:
        raise UserError(f"{folder}: it has no site.yaml. Add one with the project's key, name and team.")
    problems: list[str] = []
    try:
        settings = read_settings(found[0], problems)
    except UserError as unreadable:
        for path in _files(folder, "schedule", SUFFIXES):
            with _noting(problems):
                read_schedules(path)
        raise UserError(*unreadable.problems, *problems) from None
    warnings = list(settings.warnings)
    mandate, schedule = "", Schedule("", ())
    references: tuple[ReferenceProject, ...] = ()
    with _noting(problems):
        mandate = _mandate(folder, settings.mandate, check_mandate)
    with _noting(problems):
        reading = _reading(folder, settings, today)
        problems += check(reading)
        if (
            find_parties
            and reading.schedule.is_log
            and not (settings.project.parties or reading.names_parties)
        ):
            reading, settings = _with_logs_parties(reading, settings, find_parties, warnings)
        schedule = _with_finish(_with_parties(reading, settings, problems, warnings), settings.finish_step)
    for path in _files(folder, "reference_projects", (".csv",)):
        with _noting(problems):
            references = read_references(path, settings.project.holidays)
    if problems:
        raise UserError(*dict.fromkeys(problems))
    return Site(settings.project, schedule, mandate, references, (*warnings, *schedule.notes))


@contextmanager
def _noting(problems: list[str]) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        problems += error.problems


def _files(folder: Path, stem: str, suffixes: tuple[str, ...]) -> list[Path]:
    names = {stem + suffix for suffix in suffixes}
    return sorted(path for path in folder.iterdir() if path.name.lower() in names)


def _mandate(folder: Path, entry: Entry, check_mandate: MandateCheck | None) -> str:
    name = entry.text() or "standard"
    path = shipped("mandates") / f"{name.lower()}.yaml" if name.lower() in PRESETS else folder / name
    if not path.is_file():
        fix = suggestion(name, PRESETS) or f" Write {listed([*PRESETS, 'a file in the folder'], 'or')}."
        raise UserError(f'{entry.place}: the mandate "{name}" is neither a preset nor a file.{fix}')
    text = read_text(path)
    if check_mandate:
        check_mandate(text, path.name)
    return text


def _reading(folder: Path, settings: Settings, today: date | None) -> Reading:
    path = _schedule_file(folder, settings.schedule_file)
    readings = read_file(path, settings.project.holidays, settings.corrections, today)
    if name := settings.schedule_project.text():
        return named(readings, name)
    if len(readings) > 1:
        names = listed(f'"{reading.schedule.name}"' for reading in readings)
        raise UserError(
            f"{readings[0].file}: it holds several projects: {names}. Choose one in site.yaml, as "
            f'`schedule: {{file: {readings[0].file}, project: "{readings[0].schedule.name}"}}`.'
        )
    return readings[0]


def _schedule_file(folder: Path, entry: Entry) -> Path:
    if name := entry.text():
        if not (folder / name).is_file():
            fix = suggestion(name, (path.name for path in folder.iterdir()))
            raise UserError(f'{entry.place}: the folder has no file "{name}".{fix}')
        return folder / name
    others = [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in (*SUFFIXES, ".mpp", ".xls")
        and path.suffix.lower() != ".txt"
        and not path.name.lower().startswith(("reference_projects", "~$", "."))  # ~$ is Excel's lock.
    ]
    found = _files(folder, "schedule", SUFFIXES) or others
    if not found:
        raise UserError(f"{folder}: it has no schedule. Add schedule.csv, or an .xlsx, .xer or .xml file.")
    if len(found) > 1:
        raise UserError(
            f"{folder}: {listed(path.name for path in found)} could each be the schedule. "
            f"Name it in site.yaml, as `schedule: {found[0].name}`."
        )
    return found[0]


def _with_logs_parties(
    reading: Reading, settings: Settings, find_parties: FindParties, warnings: list[str]
) -> tuple[Reading, Settings]:
    schedule, project = find_parties(reading.schedule, settings.project)
    if not project.parties:
        return reading, settings
    # Nobody has seen these addresses. Every preset asks before a mail to one; another mandate may not.
    if project.sending is Sending.LIVE and (settings.mandate.text() or "standard").lower() not in PRESETS:
        project = replace(project, parties=tuple(replace(each, contacts=()) for each in project.parties))
        how = "I took no address, as the site is live under a mandate of its own. Mail CONTACT to give one."
    else:
        how = "None counts as routine until you mail CONTACT, its name and “routine”."
    names = (f"{p.name} ({listed(c.email for c in p.contacts) or 'no address'})" for p in project.parties)
    warnings.append(
        f"{reading.file}: site.yaml lists no parties, so I took the log's: {listed(names)}. {how}"
    )
    return replace(reading, schedule=schedule), replace(settings, project=project)


def _with_parties(reading: Reading, settings: Settings, problems: list[str], warnings: list[str]) -> Schedule:
    """Every performer ends as a party's key, or empty."""
    project = settings.project
    assigned = _assigned(reading.schedule, settings)
    schedule = fit_schedule(with_performers(reading.schedule, assigned), project)
    keys = [party.key for party in project.parties]
    strangers = {step.key: step.performer for step in schedule.steps if step.performer not in ("", *keys)}
    if reading.names_parties:
        for key, name in strangers.items():
            fix = suggestion(name, keys) or " Add it to site.yaml, or leave the cell empty for our own work."
            problems.append(f'{reading.place(key)}: the performer "{name}" is no party.{fix}')
    elif strangers:
        commonest = some([f'"{name}"' for name, _ in Counter(strangers.values()).most_common()])
        warnings.append(
            f"{reading.file}: I count {count(len(strangers), 'step')} as our own work, as no party is called "
            f"{commonest}. To have one chased, list it under a party's `steps` in site.yaml."
        )
    elif keys and not any(step.performer for step in schedule.steps):
        warnings.append(
            f"{reading.file}: no step is a party's, so nobody will be chased. "
            "List each party's `steps` in site.yaml."
        )
    elif reading.schedule.is_log and not any(step.performer for step in schedule.steps):
        warnings.append(
            f"{reading.file}: it names no vendor and site.yaml lists no parties, so there are no waits. "
            "Name the vendors' column under `columns`, or list `parties` with their `steps`."
        )
    return replace(with_performers(schedule, dict.fromkeys(strangers, "")), name=project.name)


def _assigned(schedule: Schedule, settings: Settings) -> dict[str, str]:
    """The parties that site.yaml gives to steps. A key beats a pattern or a summary that covers it."""
    assigned: dict[str, str] = {}
    by_key: dict[str, str] = {}
    for party, entry in ((party, entry) for party, entries in settings.performs.items() for entry in entries):
        keys = steps_matching(schedule, entry.text())
        if not keys:
            names = (name for step in schedule.steps for name in (step.key, step.title))
            fix = suggestion(entry.text(), names) or " Write a step's key, title or resource."
            entry.complain(f'"{entry.text()}" matches no step in the schedule.{fix}')
        claims = by_key if keys == [entry.text()] else assigned
        for key in keys:
            if claims.setdefault(key, party) != party:
                entry.complain(f'step "{key}" is given to both "{claims[key]}" and "{party}". Keep one.')
    return assigned | by_key


def _with_finish(schedule: Schedule, entry: Entry) -> Schedule:
    name = entry.text()
    if not name:
        return schedule
    steps = [step for step in schedule.steps if step.key == name] or [
        step for step in schedule.steps if name.casefold() in (step.key.casefold(), step.title.casefold())
    ]
    if len(steps) != 1:
        fix = suggestion(name, (step.key for step in schedule.steps)) or " Write a key from the schedule."
        entry.complain(f'the finish "{name}" is {"several steps" if steps else "no step"}.{fix}')
        return schedule
    return replace(schedule, finish_step=steps[0].key)
