"""Members across projects: where they belong, and what time it is for them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.model.errors import UserError
from bot.model.project import Project
from bot.model.schedule import DAY_START
from bot.schedule import office_calendar
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx


@dataclass(frozen=True, slots=True)
class WorkingHours:
    """Where somebody works."""

    zone: ZoneInfo
    holidays: str

    @classmethod
    def at(cls, project: Project, address: str = "") -> "WorkingHours":
        member = project.member(address)
        return cls(ZoneInfo((member and member.timezone) or project.timezone), project.holidays)

    def morning(self, after: datetime, working_days: int = 1) -> datetime:
        day = office_calendar(self.holidays).add_days(after.astimezone(self.zone).date(), working_days)
        return datetime.combine(day, DAY_START, self.zone)


def active_projects(tx: Tx) -> list[ProjectRow]:
    return [row for row in tx.find(ProjectRow) if not row.archived]


def members_of(rows: Iterable[ProjectRow]) -> list[str]:
    return sorted({member.email for row in rows for member in row.terms.team})


def projects_of(tx: Tx, address: str) -> list[ProjectRow]:
    return [row for row in active_projects(tx) if row.terms.member(address)]


def working_hours_of(rows: Iterable[ProjectRow], address: str) -> WorkingHours:
    """By the first of the member's projects."""
    found = (WorkingHours.at(row.terms, address) for row in rows if row.terms.member(address))
    return next(found, WorkingHours(ZoneInfo("UTC"), ""))


def named_projects(rows: Iterable[ProjectRow], words: str) -> list[ProjectRow]:
    """By key, name or alias; or else every project whose name has all of these words."""
    wanted = words.casefold().strip(" .,!?\"'“”")
    names = [(row, [n.casefold() for n in (row.key, row.terms.name, *row.terms.aliases)]) for row in rows]
    exact = [row for row, each in names if wanted in each]
    loose = [row for row, each in names if wanted and set(wanted.split()) <= set(" ".join(each).split())]
    return exact or loose


def named_project(rows: Iterable[ProjectRow], words: str) -> ProjectRow:
    rows = list(rows)
    found = named_projects(rows, words) if words else rows
    if len(found) == 1:
        return found[0]
    if not rows:
        raise UserError("There is no project yet. Load one with `groundwork add`, or mail NEW.")
    choices = ", ".join(f"{row.key} ({row.terms.name})" for row in found or rows)
    doubt = "Which project?" if found else f"I know no project “{words}”."
    raise UserError(f"{doubt} Name one of: {choices}.")
