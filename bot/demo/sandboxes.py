"""The bots that are running: how many there may be, and their deletion."""

import secrets
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir

from bot.demo.limits import Limits, Rate
from bot.demo.sandbox import Sandbox
from bot.demo.tour import HOME_PREFIX
from bot.store.sqlite import MailboxLock

GRACE = 120  # Seconds for a request that is under way when its bot ends, and for a new home to be locked.


class Sandboxes:
    def __init__(self, url: str, limits: Limits, clock: Callable[[], float] = time.time) -> None:
        self.url, self.limits, self.clock = url, limits, clock
        self._by_key: dict[str, Sandbox] = {}
        self._starts = Rate(limits.starts_a_minute, clock())
        self._lock = threading.RLock()

    def get(self, key: str) -> Sandbox | None:
        sandbox = self._by_key.get(key)
        return sandbox if sandbox and self.clock() < sandbox.ends else None

    def start(self, replacing: str) -> str:
        """The key of a new bot; empty if there is no room for one just now."""
        with self._lock:
            now, leaving = self.clock(), self.get(replacing)
            running = [each for each in self._by_key.values() if now < each.ends]
            if leaving is None and len(running) >= self.limits.bots:
                leaving = min(running, key=lambda each: each.used)
                if now - leaving.used < self.limits.idle:
                    return ""
            if not self._starts.admit(now):
                return ""
            if leaving:
                leaving.ends = now
            self.sweep()
            key = secrets.token_urlsafe(32)
            self._by_key[key] = Sandbox(self.url, self.limits, now)
            return key

    def sweep(self) -> None:
        """Deletes the bots that have ended. No request begins on one of those."""
        with self._lock:
            for key, sandbox in list(self._by_key.items()):
                if self.clock() >= sandbox.ends + (GRACE if sandbox.turn.locked() else 0):
                    self._by_key.pop(key).close()

    def close(self) -> None:
        with self._lock:
            while self._by_key:
                self._by_key.popitem()[1].close()


def delete_orphans() -> None:
    """The homes that a killed demo left behind. A living bot holds its home's lock."""
    for home in Path(gettempdir()).glob(f"{HOME_PREFIX}*"):
        with suppress(OSError):  # Another user's, or gone meanwhile.
            lock = MailboxLock(home)
            if not home.is_symlink() and time.time() - home.stat().st_mtime > GRACE and lock.hold():
                lock.release()
                shutil.rmtree(home)
