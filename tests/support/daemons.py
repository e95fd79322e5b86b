"""Real daemons in processes of their own, on a clock that the test can push forward.

Live chases go only in working hours, so the clock starts on a Monday morning whenever the test runs.
"""

import json
import multiprocessing
import os
import signal
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from bot.daemon.logs import set_up_logging
from bot.daemon.service import serve
from bot.gateway import parse_mandate
from bot.sites import load_site
from bot.workflow.home.app import open_app
from bot.workflow.projects.lifecycle import add_site
from tests.support.lab_base import HOST, wait_until
from tests.support.world import MONDAY

# Forked from a process that has done the imports, so that a start takes milliseconds.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "bot.daemon.service",
        "bot.mail.imap",
        "bot.mail.smtp",
        "bot.mail.graph.mailbox",
        "msal",
        "holidays.countries",
        __name__,
    ]
)


class ShiftedClock:
    """It runs, and every process shares its shift."""

    def __init__(self):
        self._shift = _PROCESSES.Value("d", (MONDAY - datetime.now(UTC)).total_seconds(), lock=False)

    def __call__(self):
        return datetime.now(UTC) + timedelta(seconds=self._shift.value)

    def skip(self, **time):
        self._shift.value += timedelta(**time).total_seconds()


def _run(home, clock, log_file):
    os.dup2(os.open(log_file, os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    with open_app(home, clock) as app:
        set_up_logging(app.settings.secrets)
        serve(app)


class Running:
    def __init__(self, home, clock, log_file):
        self.log_file = log_file
        log_file.touch()
        self.process = _PROCESSES.Process(target=_run, args=(home, clock, log_file), daemon=True)
        self.process.start()

    @property
    def log(self):
        return [json.loads(line) for line in self.log_file.read_text().split("\n")[:-1]]

    def said(self, words):
        return [line for line in self.log if words in line["event"]]

    def wait_for(self, words):
        wait_until(lambda: self.said(words) or not self.process.is_alive(), 60)
        assert self.said(words), self.log_file.read_text()
        return self

    def end(self, by=signal.SIGTERM):
        """Returns the exit code."""
        if self.process.is_alive():
            os.kill(self.process.pid, by)
        self.process.join(60)
        return self.process.exitcode


class Installation:
    """A home, the test's own view of it in `app`, and any number of daemons."""

    def __init__(self, stack, folder, toml):
        self._stack, self.folder, self.home = stack, folder, folder / "home"
        self.home.mkdir(parents=True)
        (self.home / "groundwork.toml").write_text(toml)
        self.clock = ShiftedClock()
        self.app = stack.enter_context(open_app(self.home, self.clock))
        self.daemons = []

    def start(self):
        self.daemons.append(Running(self.home, self.clock, self.folder / f"{len(self.daemons)}.log"))
        self._stack.callback(self.daemons[-1].end, signal.SIGKILL)
        return self.daemons[-1]

    def start_and_settle(self):
        """Once the mailbox has been seen, what arrives is no longer history."""
        daemon = self.start().wait_for("holding the mailbox")
        wait_until(lambda: self.read(lambda tx: tx.home.fetched_at))
        return daemon

    def add(self, site_folder):
        site = load_site(site_folder, parse_mandate)
        with self.app.store.write() as tx:
            add_site(tx, site, self.app.settings.address)

    def read(self, query):
        with self.app.store.read() as tx:
            return query(tx)


@contextmanager
def installed(folder, toml):
    with ExitStack() as stack:
        yield Installation(stack, folder, toml)


def get(port, path):
    """The status and the text; status 0 if nothing listens."""
    try:
        with urlopen(f"http://{HOST}:{port}{path}", timeout=20) as answer:
            return answer.status, answer.read().decode()
    except HTTPError as answer:
        with answer:
            return answer.code, answer.read().decode()
    except (URLError, ConnectionError):
        return 0, ""
