"""Takes Claude's jobs by lease, one at a time. A job that cannot be finished is left to the rules."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import case
from sqlmodel import col, or_, select

from bot.store.database import UNAVAILABLE
from bot.store.tables.home import Job
from bot.store.tables.mail import Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.claude import interpreting as words
from bot.workflow.claude import planning, reading, reports, rewording
from bot.workflow.claude.work import LeaseLostError, StaleError, Work, lease_end, note_failure
from bot.workflow.filing.claude_limits import may_interpret
from bot.workflow.home.alerts import isolate_errors
from bot.workflow.home.app import App
from bot.workflow.home.jobs import InterpretJob, JobKind, has_claude, queued

MAX_ATTEMPTS = 3
TOO_OLD = timedelta(days=2)
LOOK_SECONDS = 30  # For jobs that another process queued, or whose worker died.
log = logging.getLogger(__name__)


def _interpret(work: Work) -> None:
    with work.app.store.write() as tx:
        is_allowed = may_interpret(tx, tx.one(Message, InterpretJob.of(work.job).message).sender)
    if is_allowed:
        words.interpret(work)
        return
    with work.finishing() as tx:
        words.not_interpreted(work.app, tx, work.job)


# For each kind: how it is done, and what must still happen if it is given up.
_JOBS: dict[str, tuple[Callable[[Work], None], Callable[[App, Tx, Job], None] | None]] = {
    JobKind.REDRAFT: (words.redraft, words.not_redrafted),
    JobKind.INTERPRET: (_interpret, words.not_interpreted),
    JobKind.REWORD: (rewording.reword, rewording.as_typed),
    JobKind.READ: (reading.read, None),
    JobKind.PLAN: (planning.plan, planning.by_rules),
    JobKind.REPORT: (reports.summarise, None),
}
_RANK = case({kind.value: rank for rank, kind in enumerate(JobKind)}, value=col(Job.kind))


def work_on(app: App, wake: Callable[[], None], stop: threading.Event) -> None:
    """The daemon's worker thread. `wake` tells the main thread that there are results to mail."""
    next_look = 0.0
    while has_claude(app) and not stop.is_set():
        if queued.is_set() or time.monotonic() >= next_look:
            queued.clear()
            next_look = time.monotonic() + LOOK_SECONDS
            try:
                while not stop.is_set() and _do_next(app):
                    wake()
            except Exception:
                log.exception("fault", extra={"part": "the jobs for Claude"})
        stop.wait(0.25)


def drain(app: App) -> bool:
    """Does every job that is waiting. After True, a cycle has something to send."""
    did_any = False
    while has_claude(app) and _do_next(app):
        did_any = True
    return did_any


def _do_next(app: App) -> bool:
    with app.store.write() as tx:
        if app.settings.claude.summary:
            reports.queue_summaries(tx)
        job = _claim(app, tx)
    if job is None:
        return False
    try:
        _attempt(Work(app, job), is_hopeless=job.attempts > MAX_ATTEMPTS or job.created_at < tx.now - TOO_OLD)
    except LeaseLostError:
        log.info("job taken over", extra={"job": job.id})
    return True


def _claim(app: App, tx: Tx) -> Job | None:
    free = or_(col(Job.claimed_until).is_(None), col(Job.claimed_until) <= tx.now)
    for number in tx.run(select(Job.id).where(free).order_by(_RANK, col(Job.id))).scalars().all():
        job = tx.one(Job, number)
        row = tx.get(ProjectRow, job.project)
        if job.project and (row is None or row.archived):
            tx.session.delete(job)
            continue
        job.attempts += 1  # Counted first, so that a job which kills the process is found out.
        job.claimed_until = lease_end(app, tx)
        return job
    return None


def _attempt(work: Work, is_hopeless: bool) -> None:
    if is_hopeless:
        _give_up(work)
        return
    try:
        _JOBS[work.job.kind][0](work)
    except (LeaseLostError, *UNAVAILABLE):
        raise
    except Exception as error:
        if not isinstance(error, StaleError):
            log.exception("fault", extra={"part": f"job {work.job.id} ({work.job.kind})"})
        with work.app.store.write() as tx:
            work.held(tx).claimed_until = None


def _give_up(work: Work) -> None:
    """The job ends in a transaction of its own, so that not even a faulty fallback can keep it alive."""
    with work.finishing() as tx:
        note_failure(tx, work.job, "Claude's work could not be finished, so it was given up")
    if fall_back := _JOBS[work.job.kind][1]:
        with isolate_errors(work.app, f"a {work.job.kind} job"), work.app.store.write() as tx:
            fall_back(work.app, tx, work.job)
