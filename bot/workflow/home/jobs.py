"""Work for Claude is queued in the transaction that gives rise to it, and done later, off the main thread."""

import threading
from enum import StrEnum
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict
from sqlalchemy import event

from bot.store.tables.home import Job
from bot.store.transaction import Tx
from bot.workflow.home.app import App

queued = threading.Event()  # Spares an idle worker from asking the database.


class JobKind(StrEnum):
    """In the order in which they are taken: first those for which a member is waiting."""

    REDRAFT = "redraft"
    INTERPRET = "interpret"
    REWORD = "reword"
    READ = "read"
    PLAN = "plan"
    REPORT = "report"


class Payload(BaseModel):
    """What a job is about. Stored jobs outlive a release, so a new field needs a default."""

    model_config = ConfigDict(frozen=True, defer_build=True)
    kind: ClassVar[JobKind]

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls.model_validate_json(job.payload)


class MailJob(Payload):
    message: int


class InterpretJob(MailJob):
    kind = JobKind.INTERPRET


class RewordJob(MailJob):
    kind = JobKind.REWORD


class ReadJob(MailJob):
    kind = JobKind.READ


class RedraftJob(Payload):
    kind = JobKind.REDRAFT
    action: int
    item: int
    member: str
    words: str


class PlanJob(Payload):
    kind = JobKind.PLAN
    news: tuple[int, ...] = ()  # Messages, oldest first.


class ReportJob(Payload):
    kind = JobKind.REPORT


def has_claude(app: App) -> bool:
    return bool(app.settings.claude.api_key)


def queue_job(tx: Tx, project: str | None, payload: Payload) -> Job:
    event.listen(tx.session, "after_commit", lambda _: queued.set())
    number, kind, stored = tx.next_id(Job), payload.kind.value, payload.model_dump_json()
    return tx.add(Job(id=number, project=project or "", kind=kind, payload=stored, created_at=tx.now))
