"""What a message says about a project."""

import datetime
from dataclasses import dataclass
from enum import StrEnum


class FactKind(StrEnum):
    EXPECTED = "expected"
    DONE = "done"
    STARTED = "started"
    REQUEST = "request"
    AWAY = "away"
    LEFT = "left"


class Asks(StrEnum):
    SIGN = "sign"
    PAY = "pay"
    PROVIDE = "provide"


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
