"""One claimed job: its lease, its calls to Claude, what they cost and how they failed."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, TypeVar

from bot.ledger.records import HOME_CHAIN, timestamp
from bot.model.letter import Letter
from bot.store.tables.home import Job, RecordRow, Spend
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.alerts import alert
from bot.workflow.home.app import App
from bot.workflow.home.costs import midnight, spent_today

if TYPE_CHECKING:
    from bot.claude import Answer, Claude

T = TypeVar("T")

log = logging.getLogger(__name__)
FAILURES_A_DAY = 3  # Recorded for one project, so that an outage does not fill its ledger.


class StaleError(Exception):
    """What Claude was shown has changed since, so its answer is dropped and the job is done again."""


class LeaseLostError(Exception):
    """The job has gone, or another worker has it now."""


@dataclass(frozen=True, slots=True)
class Work:
    app: App
    job: Job  # As it was claimed. Its count of attempts tells this claim from any later one.

    def ask(self, call: "Callable[[Claude], Answer[T]]") -> "Answer[T]":
        """With no transaction open. The cost is kept whatever becomes of the answer."""
        from bot.claude import Claude  # Only an installation with a key pays for this import.

        app, settings = self.app, self.app.settings
        with app.store.write() as tx:
            self.held(tx).claimed_until = lease_end(app, tx)
            spent = spent_today(tx)
        claude = Claude(settings.claude, own_address=settings.address, spent_today=spent, clock=app.clock)
        answer = call(claude)
        with app.store.write() as tx:
            for usage in answer.usages:
                tx.add(Spend(id=tx.next_id(Spend), at=tx.now, project=self.job.project, **asdict(usage)))
            if answer.failure:
                note_failure(tx, self.job, answer.failure)
            if answer.for_operator:
                words = f"The rules carry on alone, because {answer.for_operator}."
                alert(tx, settings, "claude key", "Claude refuses the key or the request", words)
        return answer

    @contextmanager
    def finishing(self) -> Iterator[Tx]:
        """The result and the end of the job commit together, so a result is applied once."""
        with self.app.store.write() as tx:
            tx.session.delete(self.held(tx))
            yield tx

    def held(self, tx: Tx) -> Job:
        job = tx.get(Job, self.job.id)
        if job is None or job.attempts != self.job.attempts:
            raise LeaseLostError
        return job


def outside_words(row: ProjectRow, letter: Letter) -> Letter:
    """A filed mail without what members wrote in it: a note above a forward may be private."""
    return replace(
        letter,
        new_text="" if row.terms.member(letter.sender) else letter.new_text,
        forwarded=tuple(
            replace(f, new_text="") if row.terms.member(f.sender) else f for f in letter.forwarded
        ),
    )


def lease_end(app: App, tx: Tx) -> datetime:
    return tx.now + timedelta(seconds=app.settings.claude.deadline + 60)


def note_failure(tx: Tx, job: Job, why: str) -> None:
    log.warning("Claude could not help", extra={"job": job.kind, "problem": why})
    chain = job.project if tx.get(ProjectRow, job.project) else HOME_CHAIN
    today = (RecordRow.type == "model.failed", RecordRow.at >= timestamp(midnight(tx)))
    if len(list(tx.records(chain, *today))) < FAILURES_A_DAY:
        tx.record(chain, "model.failed", why=why, job=job.kind)
