"""Mail that came in."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index
from sqlmodel import Field

from bot.model.letter import Kind
from bot.model.route_reason import RouteReason
from bot.store.columns import Table, as_json, as_key, as_text, own_id


class RawMail(Table, table=True):
    __tablename__ = "raw_mail"

    id: int = own_id()
    data: bytes


class Arrival(Table, table=True):
    """Raw mail that is safely stored and not yet processed."""

    id: int = own_id()
    received_at: datetime  # When it was fetched; for history, when it reached the mailbox.
    arrived_at: datetime | None = None  # By the mailbox's clock.
    last_read: datetime | None = None  # When the mailbox had last been read to its end, before this came.
    problem: str = ""  # Why its body could not be fetched.
    size: int
    history: bool
    obey_after: datetime | None = None  # A command written before this may have been obeyed already.
    rescan: bool = False
    junk: bool = False
    attempts: int = 0


class Filed(StrEnum):
    FILED = "filed"
    UNFILED = "unfiled"
    SET_ASIDE = "set_aside"
    COMMAND = "command"  # A member's words to the bot.
    OWN = "own"  # The bot's own mail, come back.
    RELAYED = "relayed"  # An assistant's copy of a mail. It is unproven, so nothing rests on it.
    DELETED = "deleted"  # Of a deleted project. Only its digest is kept, so that it is never filed again.


class Message(Table, table=True):
    __table_args__ = (
        Index("ix_message_state_author", "state", "author"),
        Index("ix_message_project_received_at", "project", "received_at"),
    )

    id: int = own_id()  # That of its raw mail.
    digest: str = Field(unique=True, index=True)
    message_id: str
    root: str  # The first id of its thread.
    sender: str
    author: str = as_key()  # The sender; of a forward, the claimed author.
    subject: str
    kind: Kind = as_text(Kind)
    written_at: datetime = Field(index=True)
    received_at: datetime
    history: bool
    state: Filed = as_text(Filed)
    project: str | None
    reason: str  # For people to read.
    reason_code: RouteReason = as_text(RouteReason, default=RouteReason.NOT_ROUTED)
    unread: tuple[str, ...] = as_json(tuple[str, ...], remember=16)  # What could not be read, and why.
    stored_at: datetime | None = None
    weight: int = 0  # The bytes that it counts towards the limits on strangers' mail.


class ThreadRef(Table, table=True):
    """A Message-ID that belongs to a project's mail."""

    __tablename__ = "thread_ref"

    ref: str = as_key(primary_key=True)
    project: str = Field(primary_key=True)
    steps: tuple[str, ...] = as_json(tuple[str, ...], remember=1024)
    message: int | None = None
    action: int | None = None


class TouchKind(StrEnum):
    HEARD = "heard"  # A person at the party wrote.
    WRITTEN = "written"  # A member wrote to the party.
    THREAD = "thread"  # The address sent or received this mail about a step.


class Touch(Table, table=True):
    """One contact with an outside party."""

    __table_args__ = (
        Index("ix_touch_latest", "project", "kind", "party", "at"),
        Index("ix_touch_address", "project", "kind", "party", "address", "at"),
        Index("ix_touch_thread", "project", "kind", "step", "address", "message"),
    )

    id: int = own_id()
    project: str
    kind: TouchKind = as_text(TouchKind)
    party: str
    address: str = as_key()
    step: str = ""
    at: datetime
    message: int | None = None
