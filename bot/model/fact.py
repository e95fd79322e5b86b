"""What a message says about a project."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self


class FactKind(StrEnum):
    EXPECTED = "expected"
    DONE = "done"
    STARTED = "started"
    REQUEST = "request"
    AWAY = "away"
    LEFT = "left"
    BLOCKED = "blocked"  # Trouble with no date.
    WAITING = "waiting"  # They wait on us.
    STOP = "stop"  # They want no more mail, or are the wrong person. It has no step.
    ON_TRACK = "on_track"  # Reassurance with no date.
    NOT_BEFORE = "not_before"  # `earliest` is a lower bound on the finish, and `hedge` says why.
    UNCLEAR = "unclear"  # Words that may matter and were not understood.
    REMARK = "remark"  # Harmless words that only the bot was sent. They are kept to be shown.


class Asks(StrEnum):
    SIGN = "sign"
    PAY = "pay"
    PROVIDE = "provide"


@dataclass(frozen=True, slots=True)
class Origin:
    """The mail in which words were first written, which may lie inside a forward."""

    at: datetime.datetime  # When it was written; never after it arrived. Statements are ordered by this.
    dated: datetime.datetime | None = None  # What it claims; naive where a forward gives no zone.
    message_id: str = ""
    numbers: tuple[str, ...] = ()  # Those in its subject.


@dataclass(frozen=True, slots=True)
class Fact:
    kind: FactKind
    quote: str  # Found in the source, white space aside.
    author: str = ""  # Whose words they are; in a forward, the claimed author.
    written: datetime.date | None = None
    source: str = ""  # "notice.pdf, page 2"; empty for the body.
    step: str | None = None  # None where unsure: a member picks one of `candidates`.
    candidates: tuple[str, ...] = ()
    earliest: datetime.date | None = None
    latest: datetime.date | None = None
    hedge: str = ""  # The vague words beside a date: "aim to", "end of Q2".
    date: datetime.date | None = None
    asks: Asks | None = None
    due: datetime.date | None = None
    back: datetime.date | None = None
    stand_in: str | None = None
    origin: Origin | None = None  # None for a member's own word, and in what the first release stored.
    from_stranger: bool = False  # Its mail came from nobody on the project, whoever that names as author.
    is_routine: bool = False  # An invoice on which nothing waits: a to-do, and no word on any step.

    @property
    def about(self) -> str | None:
        """Its step, or the only one that it can be about."""
        return self.step or (self.candidates[0] if len(self.candidates) == 1 else None)

    @property
    def steps(self) -> tuple[str, ...]:
        """Every step that it may be about."""
        return (self.step,) if self.step else self.candidates

    def placed(self, steps: Sequence[str]) -> Self:
        """On the one step, or else with all of them as candidates."""
        return replace(self, step=steps[0]) if len(steps) == 1 else replace(self, candidates=tuple(steps))
