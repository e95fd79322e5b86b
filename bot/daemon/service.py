"""The work is done on one thread. IDLE, the scheduler and the web server only wake it."""

import logging
import signal
import threading
from datetime import UTC

from apscheduler.schedulers.background import BackgroundScheduler

from bot.model.errors import UserError
from bot.store.database import UNAVAILABLE
from bot.workflow.app import App
from bot.workflow.cycle import run_cycle

POLL_SECONDS = 20  # Also how soon a change made at the command line is acted on.
log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, app: App) -> None:
        self._app = app
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """A send that is under way is finished first."""
        self._stopping.set()
        self.wake()

    def run(self) -> None:
        if not self._app.store.mailbox_lock.hold():
            raise UserError("another `groundwork run` holds this mailbox; stop it, or use another home")
        watcher = threading.Thread(
            target=self._app.mailbox.watch, args=(self.wake, self._stopping), daemon=True
        )
        watcher.start()
        self._scheduler.add_job(self.wake, "interval", seconds=POLL_SECONDS)
        self._scheduler.start()
        try:
            while not self._stopping.is_set():
                self._work()
                self._woken.wait()
                self._woken.clear()
        finally:
            self._stopping.set()
            self._scheduler.shutdown(wait=False)
            watcher.join(timeout=3)

    def _work(self) -> None:
        try:
            done = run_cycle(self._app, self._stopping.is_set)
        except UNAVAILABLE as error:
            log.error("database unavailable", extra={"problem": str(error.orig)})
            return
        if done.next_due:
            self._scheduler.add_job(
                self.wake, "date", run_date=done.next_due, id="due", replace_existing=True
            )


def serve(app: App) -> None:
    daemon = Daemon(app)
    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, lambda *_: daemon.stop())
    daemon.run()
