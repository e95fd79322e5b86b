"""A schedule that a member attached, and the parties that it names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.model.errors import UserError
from bot.model.letter import Attachment, Letter
from bot.model.project import Project
from bot.model.schedule import Schedule, Step
from bot.model.wording import listed
from bot.workflow.commands.owed import Who
from bot.workflow.commands.parties import evident_class, parties_named, with_parties
from bot.workflow.commands.phrases import split_addresses, stems, trimmed

_SHEETS = (".xlsx", ".xlsm", ".csv", ".tsv")
SCHEDULE_FILES = (*_SHEETS, ".xer", ".xml", ".mpp", ".xls")  # The last two get the reader's "save it as".
_ADDRESS_HEADING = re.compile(r"mail|contact", re.IGNORECASE)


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


def read_attached(file: Attachment, country: str, name: str) -> Schedule:
    from bot.sites import read_schedules  # The readers are slow to import.

    with on_disk(file) as path:
        schedules = read_schedules(path, country)
    found = [each for each in schedules if len(schedules) == 1 or stems(each.name) == stems(name)]
    if len(found) != 1:
        names = listed(f"“{each.name}”" for each in schedules)
        raise UserError(f"{file.name} holds several projects: {names}. Use one's name, or export it alone.")
    return found[0]


def adopt(
    schedule: Schedule, project: Project, file: Attachment, own_address: str
) -> tuple[Schedule, Project]:
    """Ties performers to parties, adding those that are new.

    A sheet's performers are firms. P6 and MS Project resources are mostly our own crews, so one becomes a
    party only if it has an outside address or a name such as "City of Marl".
    """
    from bot.sites import fit_schedule

    steps = []
    for step in fit_schedule(schedule, project).steps:
        name, addresses = _performer(step)
        outside = tuple(address for address in addresses if not project.member(address))
        is_known = bool(parties_named(project, name, exactly=True))
        if addresses and not outside and not is_known:
            name = ""
        if name and (is_known or is_sheet(file) or outside or evident_class(name)):
            project = with_parties(project, [Who(name, outside)], own_address, exactly=True)
        party = project.party(name) or next(iter(parties_named(project, name, exactly=True)), None)
        steps.append(replace(step, performer=party.key if party else name))
    return replace(schedule, steps=tuple(steps), holidays=project.holidays or schedule.holidays), project


def _performer(step: Step) -> tuple[str, list[str]]:
    """Its name, and the addresses in its cell or in a contact column."""
    if not step.performer:
        return "", []
    name, addresses = split_addresses(step.performer)
    for heading, cell in step.extra:
        if _ADDRESS_HEADING.search(heading):
            addresses += split_addresses(cell)[1]
    return trimmed(name) or next(iter(addresses), "").partition("@")[2], addresses
