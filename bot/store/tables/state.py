"""What the bot remembers from one pass to the next: how far it has got, and when it last did what."""

from dataclasses import dataclass
from datetime import date, datetime

from sqlmodel import Field

from bot.model.action import ActionKind
from bot.model.schedule import Status
from bot.store.columns import Table, as_json, as_key, as_text, own_id


class Counter(Table, table=True):
    """The last id that a table was given."""

    name: str = Field(primary_key=True)
    last_id: int


class MailboxCursor(Table, table=True):
    __tablename__ = "mailbox_cursor"

    mailbox: str = as_key(primary_key=True)
    folder: str = as_key(primary_key=True)
    position: str


Breaks = tuple[tuple[datetime, datetime], ...]


class HomeState(Table, table=True):
    """The one row behind `Tx.home`."""

    __tablename__ = "home_state"

    id: int = own_id()
    fetched_at: datetime | None = None  # When the mailbox was last read to its end.
    restored_at: datetime | None = None
    backed_up_at: datetime | None = None  # Set only in a backup.
    examined_at: datetime | None = None  # Written by `doctor`, to see that it can write.
    pruned_at: datetime | None = None
    pruned_to: datetime | None = None  # When the newest pruned message was written.
    outage_since: datetime | None = None  # Nothing could be sent from then on.
    outage: str = ""  # What the server last said in it.
    settled_action: int = 0  # No action up to this id can be approved any more.
    last_pass_at: datetime | None = None
    breaks: Breaks = as_json(Breaks, remember=16, default=())  # The latest long times without a pass.
    clock_behind_since: datetime | None = None


@dataclass(frozen=True, slots=True)
class CodeRequest:
    at: datetime
    browser: str  # The hash of its cookie.
    link: int | None  # The notice whose link asked for the code.


@dataclass(frozen=True, slots=True)
class Run:
    """Mails in a row that were alike and changed nothing."""

    key: str
    length: int
    last_at: datetime


class MemberState(Table, table=True):
    """Behind `Tx.member`. It is shared by all of a member's projects."""

    __tablename__ = "member_state"

    address: str = as_key(primary_key=True)
    welcomed_at: datetime | None = None
    asked_at: datetime | None = None  # When the day's asks were last mailed.
    digest_at: datetime | None = None
    receipts: int = 0  # The messages that the newest receipt counts.
    codes: tuple[CodeRequest, ...] = as_json(tuple[CodeRequest, ...], remember=16, default=())
    signature: tuple[str, ...] = as_json(tuple[str, ...], remember=64, default=())  # A key for each line.
    # Apart, so that a forger cannot silence the member.
    proven_runs: tuple[Run, ...] = as_json(tuple[Run, ...], remember=16, default=())
    unproven_runs: tuple[Run, ...] = as_json(tuple[Run, ...], remember=16, default=())


class Alert(Table, table=True):
    """A kind of fault that the operator has been told of."""

    kind: str = as_key(primary_key=True)
    quiet_until: datetime
    is_open: bool  # They have yet to hear of its end.


class DailyCount(Table, table=True):
    __tablename__ = "daily_count"

    name: str = as_key(primary_key=True)
    day: date | None = None
    used: int = 0


class CancelledStep(Table, table=True):
    __tablename__ = "cancelled_step"

    project: str = Field(primary_key=True)
    step: str = as_key(primary_key=True)
    was: Status = as_text(Status)


class DraftedNotice(Table, table=True):
    """When Claude last drafted a notice about a step."""

    __tablename__ = "drafted_notice"

    project: str = Field(primary_key=True)
    step: str = as_key(primary_key=True)
    at: datetime


class OfferedPermission(Table, table=True):
    __tablename__ = "offered_permission"

    project: str = Field(primary_key=True)
    party: str = as_key(primary_key=True)
    kind: ActionKind = as_text(ActionKind, primary_key=True)
    at: datetime


class LastSummary(Table, table=True):
    """When Claude was last asked to sum up a project's week."""

    __tablename__ = "last_summary"

    project: str = Field(primary_key=True)
    at: datetime
