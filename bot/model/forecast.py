"""What the logic of a schedule says. Times are naive and local to the project."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


class Times(NamedTuple):
    start: datetime
    finish: datetime
    late_finish: datetime  # "Needed by".
    float_minutes: int | None  # None for a step that is done or cancelled.


@dataclass(frozen=True, slots=True)
class Forecast:
    finish: datetime
    times: Mapping[str, Times]
    critical_path: tuple[str, ...]
    gate: str | None  # The first open step on the critical path.
