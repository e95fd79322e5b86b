"""All that outside text may be built from. It has no float, needed-by date, note or other project."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from bot.model.snapshot import Thread


class Rung(StrEnum):
    """Why this person is the one written to."""

    USUAL = "usual"
    STAND_IN = "stand_in"
    SENIOR = "senior"


@dataclass(frozen=True, slots=True)
class Item:
    title: str
    references: tuple[str, ...] = ()
    onward: tuple[str, ...] = ()  # Names of the parties beyond the recipient's, through to the performer.
    promised: tuple[date, date] | None = None  # Confirmed, and already known to the recipient.
    unanswered_since: date | None = None  # The last chase that really went, if nobody has answered.


@dataclass(frozen=True, slots=True)
class Brief:
    project_name: str
    lead_name: str
    recipient: str
    recipient_name: str
    standing: Rung
    items: tuple[Item, ...]
    thread: Thread | None = None  # Mail that the recipient sent or received.
