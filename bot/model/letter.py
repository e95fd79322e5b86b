"""A message as the bot understands it. Addresses are bare and lower case; ids have no angle brackets."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

STAMP_HEADER = "X-Groundwork"  # On all that the bot sends, so that it knows its own mail and its bounces.
DOUBT_LABEL = "(with the quoted mail) "  # In `own_text`, before a line that may not be the sender's.


class Kind(StrEnum):
    HUMAN = "human"
    AUTO_REPLY = "auto_reply"
    BOUNCE = "bounce"
    RECEIPT = "receipt"  # Of reading or delivery, or an emoji reaction: it says only that mail was seen.
    CALENDAR = "calendar"


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    media_type: str
    data: bytes = field(repr=False)
    pages: tuple[str, ...] | None = None  # Text by page or sheet; None if it was not read.
    unread: str = ""  # Why a document could not be read. Empty for what holds no news, such as a logo.


@dataclass(frozen=True, slots=True)
class Forward:
    """An earlier message inside a forward. Its author is the forwarder's claim, never proven."""

    sender: str
    subject: str
    date: datetime | None  # Naive where the forward gives no zone.
    text: str
    new_text: str  # Its author's own words, without quotes or signature.
    sender_name: str = ""
    recipients: tuple[str, ...] = ()
    message_id: str = ""
    references: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Bounce:
    failed: tuple[str, ...]  # Recipients that were given up on, where the report names them.
    delayed: bool  # Delivery is still being tried, which is no failure.
    message_id: str = ""  # Of the returned message.
    stamp: str = ""  # The returned message's STAMP_HEADER.
    diagnostic: str = ""
    status: str = ""  # The enhanced status code, such as "5.7.708", if the report has one.


@dataclass(frozen=True, slots=True)
class Letter:
    message_id: str  # Empty if it has none.
    sender: str  # Empty if it has none.
    subject: str
    date: datetime | None  # Aware, in the sender's own offset.
    text: str
    new_text: str  # The sender's own words: no quotes, forwards or signature.
    kind: Kind = Kind.HUMAN
    sender_name: str = ""
    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    delivered_to: tuple[str, ...] = ()  # Envelope recipients, from Delivered-To and X-Original-To.
    references: tuple[str, ...] = ()  # References, then In-Reply-To; oldest first.
    forwarded: tuple[Forward, ...] = ()  # Outermost first, with a forwarded thread's quoted history.
    attachments: tuple[Attachment, ...] = ()  # Those of attached forwards too.
    bounce: Bounce | None = None
    automatic: bool = False  # From a program or a list, whatever its kind: it is read, never obeyed.
    stamp: str = ""
    sole_author: bool = True  # One From header, holding one address.
    authentication_results: tuple[str, ...] = ()  # Unfolded, topmost first.
    exchange_auth_as: str = ""  # X-MS-Exchange-Organization-AuthAs.
    own_text: str = ""  # All that the sender typed: `new_text` with the signature and postscripts kept.
    unread: tuple[str, ...] = ()  # Each thing that went unread and why, in plain words.
    claimed_author: str = ""  # Who wrote it, according to a list that rewrote From. Never proven.
    rest: bytes = b""  # The hashes of any text past the limit on size, which `unread` names.

    def __post_init__(self) -> None:
        if not self.own_text:
            object.__setattr__(self, "own_text", self.new_text)

    @property
    def recipients(self) -> tuple[str, ...]:
        return self.to + self.cc

    @property
    def unseen_words(self) -> list[str]:
        """Stands for what was cut off. That may take back an answer or a command, as any remark may."""
        return ["(the end of your mail, which is too long for me to read)"] if self.rest else []

    @property
    def quotable_text(self) -> str:
        """`own_text` without our labels."""
        return self.own_text.replace(DOUBT_LABEL, "")


@dataclass(frozen=True, slots=True)
class Outgoing:
    """A message to write. It has one recipient and inherits no others, so nothing can reply to all."""

    sender: str
    sender_name: str
    to: str
    subject: str
    text: str
    date: datetime
    message_id: str
    stamp: str
    html: str = ""
    cc: str = ""  # The lead, if outside mail is copied to them.
    reply_to: str = ""
    references: tuple[str, ...] = ()  # The last is the message answered.
    attachments: tuple[Attachment, ...] = ()
    is_answer: bool = False  # RFC 3834: auto-replied rather than auto-generated.
