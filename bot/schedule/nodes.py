"""A step as the passes see it: the work that is left, and the moments that bound it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from bot.model.schedule import Step
from bot.schedule.calendars import FAR_OFF, LONG_AGO, Calendar

Minutes = Any  # An int; in a simulation, a NumPy array that holds one for each run.


class Shape(Enum):
    WORK = auto()
    POINT = auto()  # Takes no time, and sits exactly where it is pushed.
    OPENING = auto()  # A point that moves on to the start of a working period.
    CLOSING = auto()  # A point that may sit at the end of one.
    FIRST = auto()  # The earliest start among its predecessors: where a summary begins.


class Edge(NamedTuple):
    source: int  # The predecessor's index.
    from_finish: bool
    to_finish: bool
    lag: int
    calendar: Calendar
    fixed: int | None = None  # The moment that it counts from, where that has already happened.


@dataclass(slots=True)
class Limits:
    """Date limits that only some steps have. They are kept apart so that other steps skip the checks."""

    finish_floor: Minutes = LONG_AGO
    held_start: int = FAR_OFF  # It starts no later, whatever its links say.
    held_finish: int = FAR_OFF
    late_start: int = FAR_OFF  # These two bound only the backward pass.
    late_finish: int = FAR_OFF
    mandatory: bool = False  # Its late dates are its early dates.
    target: Minutes = None  # A promised finish: the work is cut to fit, if it can start before then.
    stretches: bool = False  # The work also grows to reach the target.
    delay: int = 0
    slip: Minutes = None  # Added to its finish in a simulation.


@dataclass(slots=True)
class Node:
    step: Step
    calendar: Calendar
    shape: Shape
    duration: Minutes  # What is left to do.
    floor: int  # The remaining work starts no earlier.
    edges: list[Edge]
    limits: Limits | None = None
    began: int | None = None  # The actual start and finish.
    ended: int | None = None
    is_work: bool = True  # False for what only passes dates on: a summary's parts, a cancelled step.

    def limited(self) -> Limits:
        self.limits = self.limits or Limits()
        return self.limits
