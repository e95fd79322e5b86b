"""Work for Claude is queued in the transaction that gives rise to it, and done later, off the main thread."""

import threading
from enum import StrEnum
from typing import Any

from sqlalchemy import event

from bot.store.tables.home import Job
from bot.store.transaction import Tx
from bot.workflow.app import App

queued = threading.Event()  # Spares an idle worker from asking the database.


class JobKind(StrEnum):
    """In the order in which they are taken: first those for which a member is waiting."""

    REDRAFT = "redraft"
    INTERPRET = "interpret"
    REWORD = "reword"
    READ = "read"
    PLAN = "plan"
    REPORT = "report"


def has_claude(app: App) -> bool:
    return bool(app.settings.claude.api_key)


def queue_job(tx: Tx, kind: JobKind, project: str | None, **payload: Any) -> Job:
    event.listen(tx.session, "after_commit", lambda _: queued.set())
    job = Job(id=tx.next_id(Job), project=project or "", kind=kind.value, payload=payload, created_at=tx.now)
    return tx.add(job)
