"""What members are asked, and how they prove who they are."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index
from sqlmodel import Field

from bot.model.notice import Block
from bot.model.project import Role
from bot.store.columns import Table, as_json, as_text, own_id


class ItemKind(StrEnum):
    """In the order in which a mail lists them. Each has a row in `workflow/answers/kinds.py`."""

    ACTION = "action"  # Send this?
    DRAFT = "draft"  # Dry run: here it is, to send yourself.
    RESEND = "resend"  # It may not have gone. Send it again?
    FACT = "fact"
    STANDING = "standing"  # Where does this wait stand, after these words?
    OWN_WORK = "own_work"  # Has our own step started, or finished?
    OWN_WORD = "own_word"  # An approver's DONE or EXPECT, applied and open to Undo.
    FILING = "filing"  # Is this mail about this project?
    CHANGE = "change"  # A command, shown back.
    RESTATED = "restated"  # A command that Claude made of a member's words.
    PROPOSED_READING = "proposed_reading"  # What an assistant says that a mail means.
    PROPOSED_COMMAND = "proposed_command"  # An assistant's command, which by mail would apply at once.
    PERMISSION = "permission"  # Send such mail unasked from now on?
    PROOF = "proof"  # Did you write this?
    TODO = "todo"  # Only a person can do this.
    PRACTICE = "practice"


class ItemState(StrEnum):
    OPEN = "open"
    ANSWERED = "answered"  # Waiting out the undo time.
    DONE = "done"
    CLOSED = "closed"  # Refused, withdrawn or expired: `outcome` says which.


class Item(Table, table=True):
    """One thing that needs a person."""

    __table_args__ = (
        Index("ix_item_project_state", "project", "state"),
        Index("ix_item_project_created_at", "project", "created_at"),
        Index("ix_item_decided_by_effective_at", "decided_by", "effective_at"),
    )

    id: int = own_id()
    kind: ItemKind = as_text(ItemKind)
    project: str | None = None
    title: str
    blocks: tuple[Block, ...] = as_json(tuple[Block, ...], default=())
    payload: str  # Its `Ask`, as JSON.
    step: str = ""
    outsider: str = ""  # Whose daily allowance it counts against.
    action: int | None = Field(default=None, index=True)
    fact: int | None = Field(default=None, index=True)
    message: int | None = None
    choice: str = ""  # Items that share one are alternatives: a yes to one closes the others.
    role: Role = as_text(Role, default=Role.APPROVER)
    addressee: str = ""  # If set, this person is asked in place of the role's holders.
    weighty: bool = False
    urgent: bool = False  # Mailed at once, even if an ask has gone that day.
    state: ItemState = as_text(ItemState, default=ItemState.OPEN, index=True)
    created_at: datetime
    mail_at: datetime | None = Field(index=True)  # None: from now on, only the digest shows it.
    expires_at: datetime | None = None
    answer: str = ""  # The word that `decided_by` gave.
    decided_by: str = ""
    effective_at: datetime | None = None
    outcome: str = ""
    shelved: bool = False  # Closed with its project, and to be asked again if that comes back.


class Offer(Table, table=True):
    """An item as one member's mail numbered it, for good."""

    notice: int = own_id()
    number: int = own_id()
    item: int = Field(index=True)
    member: str
    at: datetime | None  # When it was shown in full; None in a mail that only refers to it.


class Use(StrEnum):
    REPLY = "reply"
    LINK = "link"
    CODE = "code"


class Token(Table, table=True):
    hash: str = Field(primary_key=True)
    use: Use = as_text(Use)
    member: str = Field(index=True)
    notice: int
    expires_at: datetime
    attempts: int = 0


class Browser(Table, table=True):
    """An enrolled browser, known by the hash of its cookie."""

    id: int = own_id()
    hash: str = Field(index=True)
    member: str
    agent: str
    enrolled_at: datetime
    expires_at: datetime


class CommandProject(Table, table=True):
    """A project that a member's command or answer was about. The mail is deleted with the last of them."""

    __tablename__ = "command_project"

    project: str = Field(primary_key=True)
    message: int = own_id()
