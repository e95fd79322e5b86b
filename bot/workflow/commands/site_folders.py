"""A site folder whose log names the parties, as it would if it were mailed with NEW."""

from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from bot.gateway import parse_mandate
from bot.model.project import PartyClass, Project
from bot.model.schedule import Schedule
from bot.model.site import Site
from bot.sites import load_site


def read_site(folder: Path, today: date | None = None, own_address: str = "") -> Site:
    return load_site(folder, parse_mandate, today, partial(_vendors, own_address=own_address))


def _vendors(log: Schedule, project: Project, own_address: str) -> tuple[Schedule, Project]:
    """Nobody says yes to a draft here, so no name makes a party routine."""
    from bot.workflow.commands.attached import adopt  # Slow to import, and few sites need it.

    log, project = adopt(log, project, own_address)
    parties = (
        replace(each, party_class=PartyClass.BINDING) if each.party_class is PartyClass.ROUTINE else each
        for each in project.parties
    )
    return log, replace(project, parties=tuple(parties))
