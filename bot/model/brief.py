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


class Occasion(StrEnum):
    """What there is to ask about an item, going only by what the recipient knows. The weightiest is last."""

    FIRST = "first_contact"
    CHECK_IN = "check_in"
    LAPSED = "promise_lapsed"
    SUPPLIED = "we_sent_what_they_asked_for"
    HOLD = "they_reported_a_hold"
    DISPUTED = "we_ask_for_an_earlier_date"


@dataclass(frozen=True, slots=True)
class Said:
    """The recipient's own last word on an item."""

    on: date
    quote: str = ""  # Empty unless it may be repeated to them.
    is_understood: bool = True  # If not, it may have been on another matter.


@dataclass(frozen=True, slots=True)
class Item:
    title: str
    occasion: Occasion
    references: tuple[str, ...] = ()
    onward: tuple[str, ...] = ()  # Names of the parties beyond the recipient's, through to the performer.
    promised: tuple[date, date] | None = None  # Confirmed, and already known to the recipient.
    said: Said | None = None
    unanswered_since: date | None = None  # The last chase that really went, if nobody has answered.

    @property
    def label(self) -> str:
        references = [reference for reference in self.references if reference not in self.title]
        return f"{self.title} ({', '.join(references)})" if references else self.title


@dataclass(frozen=True, slots=True)
class Brief:
    project_name: str
    lead_name: str
    recipient: str
    recipient_name: str
    standing: Rung
    items: tuple[Item, ...]
    thread: Thread | None = None  # Mail that the recipient sent or received.
    last_written: date | None = None  # By us to them, on this project.
