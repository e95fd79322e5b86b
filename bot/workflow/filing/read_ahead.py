"""In a backlog, a worker process reads each mail's facts while this one parses later mail and files earlier.

It guesses where mail will be filed. A reading counts only if filing would ask exactly the same; any other
mail is read in place. So a wrong guess, or a worker that dies or hangs, costs only time.
"""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import NamedTuple

from bot.model.project import Project
from bot.processes.child import Child
from bot.routing import Threads, route
from bot.store.tables.projects import ProjectRow
from bot.workflow.filing.reading import Reading, ToRead, Worker
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming, stored_digests, stored_threads
from bot.workflow.home.plans import plan_of

BACKLOG = 200  # Fewer mails are read before a worker has paid for its start.
PATIENCE = 30.0  # Seconds.
_GOING_ON = "the second process that reads a backlog has failed; going on without it, and nothing is lost"
log = logging.getLogger(__name__)

_Basis = tuple[str, Project]  # A plan's revision, and the project's terms.


class _Guess(NamedTuple):
    mail: ToRead
    basis: _Basis
    part: Future[list[Reading]]
    place: int


class ReadAhead:
    """Does nothing until it expects a backlog. Close it afterwards."""

    def __init__(self) -> None:
        self._expected = 0
        self._child: Child | None = None
        self._sent: dict[str, _Basis] = {}
        self._guesses: dict[int, _Guess] = {}

    def expect(self, mails: int) -> None:
        before, self._expected = self._expected, self._expected + mails
        if before < BACKLOG <= self._expected:
            with self._giving_up_on_errors():
                self._child = Child(f"{Worker.__module__}:{Worker.__name__}")

    def begin(self, app: App, part: Sequence[Incoming]) -> None:
        """Starts on the next part of a batch, and returns at once."""
        if self._child:
            with self._giving_up_on_errors():
                self._hand_over(self._child, app, part)

    def reading(self, number: int, mail: ToRead, row: ProjectRow, threads: Threads) -> Reading | None:
        guess = self._guesses.get(number)
        if guess is None or (guess.mail, guess.basis) != (mail, _basis(row)):
            return None
        reading = self._await(guess)
        return reading if reading and reading.thread_steps == threads.steps(mail.ids, mail.project) else None

    def end_batch(self) -> None:
        """Waits even for readings that filing did not want, or they could pile up."""
        if self._guesses:
            self._await(self._guesses.popitem()[1])
        self._guesses.clear()

    def close(self) -> None:
        self._guesses.clear()
        if self._child:
            self._child.close()
        self._child = None

    def _hand_over(self, child: Child, app: App, part: Sequence[Incoming]) -> None:
        with app.store.read() as tx:
            directory, threads, seen = app.directory(tx), stored_threads(tx, part), stored_digests(tx, part)
            mails = {
                each.id: ToRead(key, each.letter, each.ids, each.written_at)
                for each in part
                if each.digest not in seen
                and (key := route(each.letter, directory, threads.projects(each.ids)).project)
            }
            rows = [tx.one(ProjectRow, key) for key in {mail.project for mail in mails.values()}]
            stale = [row for row in rows if self._sent.get(row.key) != _basis(row)]
            changed = {row.key: (row.terms, plan_of(tx, row).schedule) for row in stale}
            self._sent |= {row.key: _basis(row) for row in stale}
        if not mails:
            return
        request = app.settings.address, changed, threads, not self._guesses, list(mails.values())
        readings = child.submit(*request)
        for place, (number, mail) in enumerate(mails.items()):
            self._guesses[number] = _Guess(mail, self._sent[mail.project], readings, place)

    def _await(self, guess: _Guess) -> Reading | None:
        with self._giving_up_on_errors():
            return guess.part.result(PATIENCE)[guess.place]
        return None

    @contextmanager
    def _giving_up_on_errors(self) -> Iterator[None]:
        """Passed on, an error would be blamed on the mail. If it is the mail's, filing meets it again."""
        try:
            yield
        except Exception as error:
            log.warning(_GOING_ON, extra={"problem": type(error).__name__})
            self.close()


def _basis(row: ProjectRow) -> _Basis:
    return row.revision, row.terms
