"""The work is done on one thread. IDLE, the scheduler and the web server only wake it.

Any number of daemons may run. The one that holds the mailbox's lock does the work; the others stand by.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from queue import Empty, SimpleQueue

from apscheduler.schedulers.background import BackgroundScheduler

from bot.daemon.signals import stopping_on_signals
from bot.daemon.vitals import WORK, Vitals, beat
from bot.model.errors import UserError
from bot.workflow.claude.worker import work_on
from bot.workflow.cycle import Cycle, Pass, agenda
from bot.workflow.home.app import App
from bot.workflow.operations.breakdown import Breakdown

POLL_SECONDS = 30.0  # A pass runs at least this often.
GLANCE_SECONDS = 1.0  # How often to try for the lock, and to look for work from another process.
RETRY_SECONDS = 3.0  # After a pass that could not finish.
HEARTBEAT_SECONDS = 60
log = logging.getLogger(__name__)

Worker = Callable[[Callable[[], None], threading.Event], None]  # Is given `wake` and `stop`.


class Daemon:
    def __init__(self, app: App) -> None:
        self._app = app
        self.vitals = Vitals(app.settings)
        self._wakes: SimpleQueue[None] = SimpleQueue()  # Unlike an Event, safe in a signal handler.
        self._stopping = False
        self._cycle = Cycle(app, self._should_stop, self._take_wakes)
        self._breakdown = Breakdown(app)
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        self._holding, self._serving = ExitStack(), ExitStack()
        self._is_holder: bool | None = None
        self._needs_ports = app.settings.web is not None
        self._agenda: object = None
        self._poll_at = 0.0

    def wake(self) -> None:
        self._wakes.put(None)

    def stop(self) -> None:
        """A send that is under way is finished first."""
        self._stopping = True
        self.wake()

    def run(self) -> None:
        log.info("started", extra={"address": self._app.settings.address})
        with ExitStack() as stack:
            self._scheduler.start()
            stack.callback(self._scheduler.shutdown, wait=False)
            stack.enter_context(self._serving)
            stack.enter_context(self._holding)
            self._listen(at_start=True)
            stack.enter_context(self._running(partial(work_on, self._app)))  # Standby or not.
            stack.enter_context(self._running(self._keep_beating))
            is_woken = True
            while not self._should_stop():
                self._turn(is_woken)
                is_woken = self._take_wakes(GLANCE_SECONDS)
                self._listen()
        log.info("stopped")

    def _should_stop(self) -> bool:
        self.vitals.note_progress()  # A pass calls this between steps, so it shows progress.
        return self._stopping

    def _take_wakes(self, seconds: float = 0) -> bool:
        is_woken = False
        with suppress(Empty):
            while True:
                self._wakes.get(timeout=0 if is_woken else seconds)
                is_woken = True
        return is_woken

    def _turn(self, is_woken: bool) -> None:
        is_due = is_woken or time.monotonic() >= self._poll_at
        if not is_due and WORK in self.vitals.stalled:
            return
        try:
            if self._take_role() or is_due or self._has_new_work():
                self._plan_next(self._cycle.run() if self._is_holder else self._cycle.stand_by())
        except Exception as error:
            self.vitals.stalled = (WORK,)
            self._breakdown.note(error)
            self._poll_at = time.monotonic() + RETRY_SECONDS

    def _take_role(self) -> bool:
        """Returns whether the role has changed."""
        is_holder = self._app.store.mailbox_lock.hold()
        if is_holder == self._is_holder:
            return False
        self._holding.close()
        if is_holder:
            self._holding.callback(self._app.mailbox.close)
            self._holding.enter_context(self._running(self._app.mailbox.watch))
            log.info("holding the mailbox")
        else:
            log.warning(
                "standing by: another `groundwork run` holds this mailbox, or its lock is out of "
                "reach; this one takes over when it can"
            )
        self._is_holder, self.vitals.is_standby = is_holder, not is_holder
        return True

    def _has_new_work(self) -> bool:
        with self._app.store.read() as tx:
            return agenda(tx) != self._agenda

    def _plan_next(self, done: Pass) -> None:
        self._breakdown.clear()
        self.vitals.stalled, self._agenda = tuple(done.stalled), done.agenda
        self._poll_at = time.monotonic() + POLL_SECONDS
        if done.next_due:  # The scheduler keeps the system's time, whichever clock the work is on.
            at = datetime.now(UTC) + (done.next_due - self._app.clock())
            self._scheduler.add_job(self.wake, "date", run_date=at, id="due", replace_existing=True)

    def _keep_beating(self, wake: Callable[[], None], stop: threading.Event) -> None:
        """Not on the scheduler, which would fall silent if the system's clock went back."""
        while not stop.is_set():
            stop.wait(HEARTBEAT_SECONDS if self._beat() else GLANCE_SECONDS)

    def _beat(self) -> bool:
        """Returns whether the daemon is healthy."""
        is_healthy = not self.vitals.faults
        if is_healthy and (url := self._app.settings.heartbeat_url):
            beat(url)
        return is_healthy

    def _listen(self, at_start: bool = False) -> None:
        """A standby on the same host finds the ports taken, and gets them when the other daemon stops."""
        if not (self._needs_ports and self._app.settings.web):
            return
        from bot.daemon.listeners import listening  # Slow to import.

        try:
            self._serving.enter_context(listening(self._app, self._app.settings.web, self.vitals, self.wake))
            self._needs_ports = False
        except UserError as error:
            if at_start and self._app.store.mailbox_lock.hold():
                raise
            if at_start:
                log.warning("not serving the web until its port is free", extra={"problem": str(error)})

    @contextmanager
    def _running(self, worker: Worker) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(target=worker, args=(self.wake, stop), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join(timeout=2)


def serve(app: App) -> None:
    daemon = Daemon(app)
    with stopping_on_signals(daemon.stop):
        daemon.run()
