"""When no pass can finish, as on a full disk, the operator is mailed without the database's help."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from bot.mail.ports import Result
from bot.outbox.notices import send_unqueued
from bot.store.database import UNAVAILABLE
from bot.workflow.home.alerts import REPEAT_AFTER, as_notice, operators, tell
from bot.workflow.home.app import App
from bot.workflow.home.health import when

GRACE = timedelta(minutes=1)  # A large import can hold the database for a while.
TRY_AGAIN = timedelta(minutes=5)
log = logging.getLogger(__name__)


def _problem(error: Exception) -> str:
    if isinstance(error, UNAVAILABLE):
        return f"The database cannot be used: {error.orig}. Check the disk space, and what else has it open."
    return f"A fault in Groundwork ({type(error).__name__}) stops its work. The log has the details."


class Breakdown:
    def __init__(self, app: App) -> None:
        self._app = app
        self._operators: list[str] = []
        self._operators_read: datetime | None = None
        self._since: datetime | None = None
        self._problem = ""
        self._was_told = False
        self._quiet_until: dict[str, datetime] = {}

    def note(self, error: Exception) -> None:
        """Call while handling the error."""
        app, now = self._app, self._app.clock()
        problem = _problem(error)
        if problem != self._problem:
            is_our_fault = not isinstance(error, UNAVAILABLE)
            log.error("no work is possible", extra={"problem": problem}, exc_info=is_our_fault)
        self._since, self._problem = min(self._since or now, now), problem
        if now - self._since < GRACE:
            return
        with suppress(Exception):  # A full disk can still be read.
            self._read_operators()
        meanwhile = "Mail waits in the mailbox, and nothing is lost. I keep trying."
        notice = as_notice("work has stopped", f"Since {when(self._since)}. {problem}\n\n{meanwhile}")
        for to in self._operators:
            if not now < self._quiet_until.get(to, now) <= now + REPEAT_AFTER:  # The clock can go back.
                outcome = send_unqueued(app.sender, app.settings.address, to, notice, now, "alert")
                self._quiet_until[to] = now + (TRY_AGAIN if outcome.result is Result.RETRY else REPEAT_AFTER)
                self._was_told = True

    def clear(self) -> None:
        """Call after each pass that finishes."""
        app = self._app
        if self._since and self._was_told:
            with app.store.write() as tx:
                text = f"It had stopped from {when(self._since)} to {when(tx.now)}. Nothing was lost."
                tell(tx, app.settings, "work is going on again", text)
        if self._since:
            log.info("work is going on again")
        self._since, self._problem, self._was_told = None, "", False
        self._read_operators()

    def _read_operators(self) -> None:
        """Read in advance, since the database may be out of reach when they are needed."""
        with self._app.store.read() as tx:
            is_fresh = self._operators_read and abs(tx.now - self._operators_read) < TRY_AGAIN
            if not (self._operators and is_fresh):
                self._operators, self._operators_read = operators(tx, self._app.settings), tx.now
