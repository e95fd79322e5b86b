"""A schedule: steps, their links and their calendars. Times are naive and local to the project."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum


class Status(StrEnum):
    NOT_STARTED = "not_started"
    IN_PROGRESS = "in_progress"
    DONE = "done"
    CANCELLED = "cancelled"


class LinkType(StrEnum):
    FS = "FS"
    SS = "SS"
    FF = "FF"
    SF = "SF"


@dataclass(frozen=True, slots=True)
class Link:
    predecessor: str
    type: LinkType = LinkType.FS
    lag: int = 0  # Working minutes.


@dataclass(frozen=True, slots=True)
class Step:
    key: str
    title: str
    performer: str = ""  # A party's key; empty for our own work.
    status: Status = Status.NOT_STARTED
    duration: int | None = None  # Working minutes; without one, the planned dates give it.
    planned_start: datetime | None = None
    planned_finish: datetime | None = None
    actual_start: datetime | None = None
    actual_finish: datetime | None = None
    links: tuple[Link, ...] = ()
    references: tuple[str, ...] = ()
    expected: tuple[date, date] | None = None  # The confirmed word on its finish: earliest and latest.

    @property
    def is_open(self) -> bool:
        return self.status in (Status.NOT_STARTED, Status.IN_PROGRESS)


@dataclass(frozen=True, slots=True)
class Schedule:
    name: str
    steps: tuple[Step, ...]
    finish_step: str = ""  # Empty: the last to finish.
