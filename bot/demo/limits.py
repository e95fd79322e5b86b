"""How much a served demo gives: little to the public, and plenty on one's own machine."""

import math
from dataclasses import dataclass

from bot.mail.reading import MAX_MESSAGE_BYTES

KILOBYTE = 2**10
MEGABYTE = 2**20
HOUR = 3600


@dataclass(frozen=True, slots=True)
class Limits:
    bots: int = 50
    lifetime: float = 12 * HOUR
    idle: float = HOUR / 4  # After this long unused, a bot gives way to a newcomer if all places are taken.
    starts_a_minute: float = 20
    requests_a_minute: float = 120  # For each bot.
    mail_bytes: int = 300 * KILOBYTE  # A schedule takes a hundred times its size in memory.
    home_bytes: float = 12 * MEGABYTE


PUBLIC = Limits()
PRIVATE = Limits(1, math.inf, math.inf, 600, 6000, MAX_MESSAGE_BYTES, math.inf)


class Rate:
    """A token bucket that holds one minute's worth."""

    def __init__(self, a_minute: float, now: float) -> None:
        self._a_minute = self._left = a_minute
        self._at = now

    def admit(self, now: float) -> bool:
        self._left = min(self._a_minute, self._left + (now - self._at) * self._a_minute / 60)
        self._at = now
        if self._left < 1:
            return False
        self._left -= 1
        return True

    def charge(self, tokens: float) -> None:
        self._left -= tokens
