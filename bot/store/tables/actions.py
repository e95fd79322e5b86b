"""Mail that goes out: actions to outsiders, notices to members."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index
from sqlmodel import Field

from bot.model.action import Decision, Proposal, State
from bot.model.notice import Notice
from bot.store.columns import Table, as_json, as_revision, as_text, own_id


class Action(Table, table=True):
    __table_args__ = (
        Index("ix_action_project_state", "project", "state"),
        Index("ix_action_project_revision", "project", "revision"),
    )

    id: int = own_id()
    revision: int = as_revision("action")
    project: str
    proposal: Proposal = as_json(Proposal)
    recipient: str = Field(index=True)
    party: str  # The recipient's, or else the first on the route to the performer.
    steps: tuple[str, ...] = as_json(tuple[str, ...], remember=1024)
    version: int  # The project's, when this was planned.
    decision: Decision = as_json(Decision, remember=256)
    state: State = as_text(State, index=True)
    detail: str = ""  # Why it is in that state.
    created_at: datetime
    changed_at: datetime
    not_before: datetime
    expires_at: datetime
    fingerprint: str  # Of what was decided.
    approved_by: str | None = None
    approved_fingerprint: str = ""  # Of what the approver was shown.
    stamp: str = Field(index=True)  # Random; finds it again in a bounce or in Sent.
    message_id: str = ""
    draft_id: str = ""  # Of its latest attempt, where the mail service sends from a draft.
    attempts: int = 0
    claimed_at: datetime | None = Field(default=None, index=True)
    asked_at: datetime | None = None  # When it really went, from the bot or from a member's own hand.
    copy_due: bool = Field(default=False, index=True)
    link_hash: str = Field(default="", index=True)  # Of the token in its link to the answer page.
    copied_to: str = ""  # The member in its Cc.


class EnclosedFile(Table, table=True):
    """The bytes of a proposal's `Enclosure`."""

    __tablename__ = "enclosed_file"

    project: str = Field(primary_key=True)
    sha256: str = Field(primary_key=True)
    data: bytes


class Purpose(StrEnum):
    ASK = "ask"
    ANSWER = "answer"
    QUESTION = "question"  # To a reply that could mean several items.
    HINT = "hint"  # To words that were not understood.
    RECEIPT = "receipt"
    PROOF = "proof"
    CODE = "code"
    DIGEST = "digest"
    ALERT = "alert"
    NEWS = "news"


class NoticeRow(Table, table=True):
    """Holds no token, as those are minted when it is sent, and no text once it has gone."""

    __tablename__ = "notice"

    id: int = own_id()
    recipient: str = Field(index=True)
    purpose: Purpose = as_text(Purpose)
    notice: Notice = as_json(Notice)
    answering: tuple[str, ...] = as_json(tuple[str, ...], default=())  # References, to thread on.
    fingerprint: str = ""  # Of its words, to check a quote of it against. Kept as long as its tokens.
    browser: str = ""  # For a code: the hash of the browser that asked for it.
    created_at: datetime
    due_at: datetime | None = Field(index=True)  # None once it has gone.
    sent_at: datetime | None = Field(default=None, index=True)
    draft_id: str = ""  # As an action's.
    attempts: int = 0
    detail: str = ""
    is_refused: bool = False  # The server rejected its address at the last attempt.
