"""What the rest of the bot may ask of a mailbox and of a way out."""

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Protocol


class MailError(Exception):
    """Mail cannot be reached. The text says why and how to fix it, and holds no secret."""


def root_cause(error: BaseException) -> BaseException:
    """Of a fault in an HTTP library, whose outer errors quote the whole address and each other."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error


@dataclass(frozen=True, slots=True)
class Fetched:
    raw: bytes = field(repr=False)  # Only headers, if there is a `problem`: set it aside and report that.
    received: datetime  # Aware; by the mailbox's clock, not the sender's.
    size: int
    problem: str = ""  # Why the body is missing: it is past the size limit, or the mailbox withholds it.


@dataclass(frozen=True, slots=True)
class Batch:
    """Messages of one folder, oldest first. Store them and `position` in one transaction."""

    folder: str
    position: str
    messages: tuple[Fetched, ...]
    history: bool = False  # They were there when the mailbox was first seen.
    rescan: bool = False  # The folder was renumbered, so they may have been read before.
    junk: bool = False
    # A look ahead of large mail, of which it has only headers. All of it comes again in later batches.
    preview: bool = False


class Mailbox(Protocol):
    when_working: str  # What `doctor` says of it.

    def fetch(self, positions: Mapping[str, str]) -> Iterator[Batch]:
        """Yield what lies past each folder's stored position. Raises MailError."""

    def watch(self, wake: Callable[[], None], stop: threading.Event) -> None:
        """Call `wake` whenever there may be news, until `stop` is set. Run it on a thread of its own."""

    def in_sent(self, stamp: str) -> bool:
        """Tell whether Sent holds a message with exactly this stamp. Raises MailError."""

    def received(self, stamp: str) -> bytes | None:
        """The incoming message with this stamp in its header and its subject, if any. Raises MailError."""

    def keep_copy(self, raw: bytes) -> None:
        """Put a sent message in Sent, unless sending did so. Raises MailError."""

    def close(self) -> None: ...


class Result(StrEnum):
    SENT = "sent"
    RETRY = "retry"  # It certainly did not go, and may later.
    FAILED = "failed"  # The recipient or the message was refused for good.
    UNKNOWN = "unknown"  # The body went and no answer came.


@dataclass(frozen=True, slots=True)
class Outcome:
    result: Result
    detail: str = ""
    outage: bool = False  # The way out is at fault, so no other message would go either.
    too_large: bool = False  # It failed for its size, so a smaller one may go.


@dataclass(frozen=True, slots=True)
class Draft:
    """A message that the mail service holds, and has not yet been told to send."""

    id: str
    message_id: str  # As the service has it, which may not be ours.


KeepDraft = Callable[[Draft], None]


class Sender(Protocol):
    when_working: str  # What `doctor` says of it.

    def send(self, raw: bytes, to: str, keep: KeepDraft | None = None) -> Outcome:
        """Hand the message over at most once, for `to` and for anyone in its Cc header.

        If it goes by way of a draft, `keep` is given that first. Only `keep` can raise; nothing is sent then.
        """

    def sent_as(self, draft_id: str) -> str | None:
        """The Message-ID with which a draft left. None does not prove that it stayed. Raises MailError."""
        return None

    def check(self) -> None:
        """Connect and log in. Raises MailError."""

    def close(self) -> None: ...
