"""What the logic of a schedule says. Times are naive and local to the project."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple


class Times(NamedTuple):
    start: datetime
    finish: datetime
    late_finish: datetime  # As P6 and MS Project count it. Members see `needed_by` instead.
    float_minutes: int | None  # Working minutes on its calendar. None if done, cancelled or level of effort.


@dataclass(frozen=True, slots=True)
class Forecast:
    finish: datetime
    times: Mapping[str, Times]  # Every step, in the schedule's order.
    critical_path: tuple[str, ...]  # The chain of steps that sets the finish, first to last.
    gate: str | None  # The first open step on the critical path.
    as_of: datetime | None = None


@dataclass(frozen=True, slots=True)
class Fault:
    """A flaw in a schedule that affects its date."""

    step: str  # A key; empty for the schedule as a whole.
    message: str  # Names the step and how to fix it.
    fatal: bool  # No date can be computed until it is fixed.


@dataclass(frozen=True, slots=True)
class Explanation:
    gate: str | None
    critical_path: tuple[str, ...]
    runner_up: tuple[str, ...] = ()  # The steps off the critical path that would set the finish next.
    margin_days: float | None = None  # Working days that the runner-up can slip before it does.
    holiday_days: int = 0  # Working days that the rest of the critical path loses to days off.
    agreement: str = ""  # How the file's own finish compares. Empty if it stores none.


@dataclass(frozen=True, slots=True)
class FinishRange:
    p50: date
    p80: date
    chance: float | None  # Of finishing by the target, 0 to 1. None without a target.
    basis: tuple[str, ...]  # What the range rests on, in plain words, with sample sizes.
    runs: int = 0
