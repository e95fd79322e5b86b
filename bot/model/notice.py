"""What a member reads, as blocks that are drawn as plain text, as HTML mail or on a page."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    minor: bool = False
    type: Literal["heading"] = "heading"


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    tone: Literal["plain", "strong", "muted"] = "plain"
    type: Literal["text"] = "text"


@dataclass(frozen=True, slots=True)
class Bullets:
    lines: tuple[str, ...]
    type: Literal["bullets"] = "bullets"


@dataclass(frozen=True, slots=True)
class Pairs:
    rows: tuple[tuple[str, str], ...]
    type: Literal["pairs"] = "pairs"


@dataclass(frozen=True, slots=True)
class Quote:
    text: str
    source: str = ""
    type: Literal["quote"] = "quote"


@dataclass(frozen=True, slots=True)
class Draft:
    """The exact mail that an action would send."""

    to: str
    subject: str
    body: str
    files: tuple[str, ...] = ()  # The name and size of each.
    footer: str = ""  # What is added below it where there are pages to link to.
    type: Literal["draft"] = "draft"


@dataclass(frozen=True, slots=True)
class Code:
    """Text for a machine to read back, such as a ledger's head."""

    text: str
    type: Literal["code"] = "code"


@dataclass(frozen=True, slots=True)
class Link:
    label: str
    url: str  # Built by the bot, never taken from mail.
    type: Literal["link"] = "link"


@dataclass(frozen=True, slots=True)
class Entries:
    """A list whose entries have a title and details. It stands in for a table, which a phone cannot show."""

    rows: tuple[tuple[str, str], ...]
    urls: tuple[str, ...] = ()  # None, or a page for each row. Built by the bot; plain text leaves them out.
    type: Literal["entries"] = "entries"


@dataclass(frozen=True, slots=True)
class Score:
    name: str
    words: str
    tone: Literal["late", "watch", "calm"]  # The words say it too.
    url: str = ""


@dataclass(frozen=True, slots=True)
class Scores:
    """One line for each project."""

    rows: tuple[Score, ...]
    type: Literal["scores"] = "scores"


Tone = Literal["gap", "work", "critical", "slack", "over"]


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    note: str  # Says in words what the bar shows.
    parts: tuple[tuple[int, Tone], ...]  # Widths in percent, which add up to 100.


@dataclass(frozen=True, slots=True)
class Chart:
    bars: tuple[Bar, ...]
    legend: str
    type: Literal["chart"] = "chart"


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    answer: str  # As it stands in a link.

    @property
    def typed(self) -> str:
        """As a reply would give it."""
        return self.answer.replace("_", " ")


@dataclass(frozen=True, slots=True)
class Card:
    """A numbered item. Its buttons get their addresses when the mail is sent and its tokens are minted."""

    number: int
    title: str
    caption: str
    blocks: "tuple[Block, ...]"
    buttons: tuple[Button, ...] = ()
    brief: bool = False  # The mail says once, below its cards, how to reply to this one.
    type: Literal["card"] = "card"

    @property
    def heading(self) -> str:
        """A card that numbers its own lines has the number 0, which is not shown."""
        return f"{self.number}. {self.title}" if self.number else self.title

    def reply(self, answer: str) -> str:
        return f"{self.number} {answer}" if self.number else answer


Block = Heading | Text | Bullets | Pairs | Quote | Draft | Code | Link | Entries | Scores | Chart | Card


@dataclass(frozen=True, slots=True)
class File:
    name: str
    media_type: str
    base64: str


@dataclass(frozen=True, slots=True)
class Notice:
    subject: str
    blocks: tuple[Block, ...]
    files: tuple[File, ...] = ()
