"""What every call to Claude gives back, and what it cost."""

import threading
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from bot.model.clock import Clock

T = TypeVar("T")

# Dollars for a million tokens in and out, by the start of the model's id.
PRICES = {
    "claude-opus-5-": (4.0, 20.0),
    "claude-sonnet-5-": (2.0, 10.0),
    "claude-haiku-5-": (0.10, 0.50),
}
UNKNOWN_PRICE = (15.0, 75.0)  # High on purpose, so that the cap holds for a model that is not listed.
CACHE_READ = 0.1  # Of the input price.
CACHE_WRITE = 1.25


class Job(StrEnum):
    """The three roles, each with a model setting of its own."""

    READER = "reader"
    PLANNER = "planner"
    CHECKER = "checker"


@dataclass(frozen=True, slots=True)
class Usage:
    role: str
    model: str
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    dollars: float

    @classmethod
    def priced(cls, role: str, model: str, sent: int, got: int, cache_read: int, cache_write: int) -> "Usage":
        price_in, price_out = next((p for name, p in PRICES.items() if model.startswith(name)), UNKNOWN_PRICE)
        billed = sent + cache_read * CACHE_READ + cache_write * CACHE_WRITE
        return cls(
            role, model, sent, got, cache_read, cache_write, (billed * price_in + got * price_out) / 1e6
        )


@dataclass(frozen=True, slots=True)
class Answer(Generic[T]):
    value: T | None  # None exactly when there is a failure.
    failure: str = ""  # Fit for a member to read.
    usages: tuple[Usage, ...] = ()  # A failed call can cost money too.
    notes: tuple[str, ...] = ()  # What a member should look at, such as the words of a scan.
    # Why parts of the output were thrown away. Holds none of the model's words.
    dropped: tuple[str, ...] = ()
    for_operator: str = ""  # A refusal that will not pass by itself, such as a bad key or no credit.


class UnusableError(Exception):
    """Claude gave nothing that can be used. The message is ours, never the model's or the server's."""


class Spending:
    """The dollars spent on the current UTC day."""

    def __init__(self, clock: Clock, so_far: float) -> None:
        self._clock = clock
        self._by_day = {clock().date(): so_far}
        self._lock = threading.Lock()

    def today(self) -> float:
        return self._by_day.get(self._clock().date(), 0.0)

    def add(self, dollars: float) -> None:
        with self._lock:
            today = self._clock().date()
            self._by_day = {today: self._by_day.get(today, 0.0) + dollars}
