"""The ledger, and what belongs to the installation as a whole."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field

from bot.store.columns import Table, own_id


class RecordRow(Table, table=True):
    """Append-only, by triggers. The key allows one successor to each record, so a chain cannot fork."""

    __tablename__ = "record"
    __table_args__ = (Index("ix_record_project_type_at", "project", "type", "at"),)

    project: str = Field(primary_key=True)
    seq: int = own_id()
    at: str
    type: str
    body: str
    salt: str
    body_hash: str
    prev: str
    hash: str


class Tombstone(Table, table=True):
    """The last head of a deleted project. Only with one may that project's records be deleted."""

    project: str = Field(primary_key=True)
    seq: int
    hash: str


class Spend(Table, table=True):
    """One call to Claude."""

    id: int = own_id()
    at: datetime = Field(index=True)
    project: str
    role: str
    model: str
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    dollars: float


class Job(Table, table=True):
    """Work for Claude, done off the main thread."""

    id: int = own_id()
    project: str
    kind: str
    payload: str  # JSON, which only `Payload.of` reads.
    created_at: datetime
    claimed_until: datetime | None = None
    attempts: int = 0
