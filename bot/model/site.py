"""Everything that a site folder holds, checked."""

from dataclasses import dataclass

from bot.model.project import Project
from bot.model.schedule import ReferenceProject, Schedule


@dataclass(frozen=True, slots=True)
class Site:
    project: Project
    schedule: Schedule
    mandate: str  # YAML text.
    references: tuple[ReferenceProject, ...] = ()
    warnings: tuple[str, ...] = ()
