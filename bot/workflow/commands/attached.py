"""A schedule that a member attached, and the parties that it names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.model.errors import UserError
from bot.model.layout import NO_CORRECTIONS, Corrections
from bot.model.letter import Attachment, Letter
from bot.model.project import Contact, Project
from bot.model.schedule import Schedule, Step
from bot.model.wording import listed
from bot.workflow.commands.names import home_of
from bot.workflow.commands.owed import Who
from bot.workflow.commands.parties import evident_class, parties_named, with_parties
from bot.workflow.commands.phrases import split_addresses, stems, trimmed

_SHEETS = (".xlsx", ".xlsm", ".csv", ".tsv")
SCHEDULE_FILES = (*_SHEETS, ".xer", ".xml", ".mpp", ".xls")  # The last two get the reader's "save it as".


def files_in(letter: Letter | None, suffixes: tuple[str, ...] = SCHEDULE_FILES) -> list[Attachment]:
    return [each for each in (letter.attachments if letter else ()) if each.name.lower().endswith(suffixes)]


def one_file(letter: Letter | None, suffixes: tuple[str, ...] = SCHEDULE_FILES) -> Attachment | None:
    files = files_in(letter, suffixes)
    if len(files) > 1:
        names = listed(each.name for each in files)
        raise UserError(f"You attached {names}. Send it again with one of them.")
    return next(iter(files), None)


def is_sheet(file: Attachment) -> bool:
    return file.name.lower().endswith(_SHEETS)


@contextmanager
def on_disk(file: Attachment) -> Iterator[Path]:
    """A temporary copy under a safe form of its own name, which the readers quote in their messages."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / re.sub(r"[^\w .()-]", "_", file.name)[-60:]
        path.write_bytes(file.data)
        yield path


def read_attached(
    file: Attachment,
    country: str,
    name: str,
    corrections: Corrections = NO_CORRECTIONS,
    today: date | None = None,
) -> Schedule:
    from bot.sites import read_schedules  # The readers are slow to import.

    with on_disk(file) as path:
        schedules = read_schedules(path, country, corrections, today)
    found = [each for each in schedules if len(schedules) == 1 or stems(each.name) == stems(name)]
    if len(found) != 1:
        names = listed(f"“{each.name}”" for each in schedules)
        raise UserError(f"{file.name} holds several projects: {names}. Use one's name, or export it alone.")
    return found[0]


def adopt(schedule: Schedule, project: Project, own_address: str) -> tuple[Schedule, Project]:
    """Ties performers to parties, adding those that are new.

    A sheet's performers are firms. P6 and MS Project resources are mostly our own crews, so one becomes a
    party only if it has an outside address or a name such as "City of Marl".
    """
    from bot.sites import fit_schedule

    ours = {home_of(member.email) for member in project.team} | {own_address}
    steps, notes, keys = [], list(schedule.notes), dict[tuple[str, tuple[Contact, ...]], str]()
    for step in fit_schedule(schedule, project).steps:
        if (step.performer, step.contacts) not in keys:
            name, contacts = _performer(step)
            outside = [each for each in contacts if ours.isdisjoint((home_of(each.email), each.email))]
            party = project.party(name) or next(iter(parties_named(project, name, exactly=True)), None)
            if contacts and not (outside or party or schedule.is_log):
                name = ""  # A colleague.
            if name and (party or schedule.layout or outside or evident_class(name)):
                name = party.name if party else name
                project = with_parties(project, [Who(name)], own_address, exactly=True)
                for each in outside:
                    try:
                        who = Who(name, (each.email,), person=each.name)
                        project = with_parties(project, [who], own_address, exactly=True)
                    except UserError as error:
                        notes.append(f"I did not take the address beside {name}: {error}")
                name = parties_named(project, name, exactly=True)[0].key
            keys[step.performer, step.contacts] = name
        steps.append(replace(step, performer=keys[step.performer, step.contacts]))
    holidays = project.holidays or schedule.holidays
    return replace(schedule, steps=tuple(steps), holidays=holidays, notes=tuple(notes)), project


def _performer(step: Step) -> tuple[str, list[Contact]]:
    """Its name, and the people in its cell or in a contact column."""
    if not step.performer:
        return "", []
    name, addresses = split_addresses(step.performer)
    contacts = [*step.contacts, *(Contact("", each) for each in addresses)]
    return trimmed(name) or next(iter(addresses), "").partition("@")[2], contacts
