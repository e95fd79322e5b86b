"""The one source of time."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


@dataclass
class SetClock:
    """A clock that shows what it was set to, for demos, replays and tests."""

    now: datetime

    def __call__(self) -> datetime:
        return self.now.astimezone(UTC)
