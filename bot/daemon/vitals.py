"""What the daemon knows of its own health, and the heartbeat. Reading it never waits on the database."""

import logging
import time
from urllib.request import urlopen

from bot.workflow.home.settings import Settings

STARTING, WORK = "starting", "work"
HUNG_SECONDS = 600.0
HEARTBEAT_TIMEOUT_SECONDS = 10
log = logging.getLogger(__name__)


class Vitals:
    def __init__(self, settings: Settings) -> None:
        waits = (
            server.timeout_seconds for server in (settings.imap, settings.smtp, settings.graph) if server
        )
        self._hung_after = max(HUNG_SECONDS, 10 * max(waits, default=0))
        self._moved = time.monotonic()
        self.stalled: tuple[str, ...] = (STARTING,)
        self.is_standby = False

    def note_progress(self) -> None:
        self._moved = time.monotonic()

    @property
    def faults(self) -> tuple[str, ...]:
        """Only the names of the stalled parts, so it is safe to show to anyone."""
        return (WORK,) if time.monotonic() - self._moved > self._hung_after else self.stalled


def beat(url: str) -> None:
    try:
        urlopen(url, timeout=HEARTBEAT_TIMEOUT_SECONDS).close()
    except Exception as error:  # Its message may hold the URL, which is a secret.
        problem = getattr(error, "code", type(error).__name__)
        log.warning("heartbeat not delivered", extra={"problem": problem})
