"""Numbers a Maildir's files in order of arrival, as an IMAP server would.

Names and file times cannot serve as a cursor: a file that is moved in keeps its old ones. So the numbers
are the lines of a list beside the mail. If the list is lost, a new validity has everything read again.
"""

import os
import re
import secrets
import time
from pathlib import Path
from urllib.parse import quote

from bot.mail.disk import write_durably

INDEX_NAME = "groundwork-index"
FOLDERS = ("new", "cur")  # In this order, so a file that moves during a listing is seen at least once.
_DELIVERED = re.compile(r"\d{10}\.[A-Za-z]?\d[\w.,=-]*\.[\w.,=-]+", re.ASCII)
_ALWAYS_LIST_BELOW = 200
_TRUST_LISTING_SECONDS = 60


def create(maildir: Path) -> None:
    for name in ("tmp", *FOLDERS):
        (maildir / name).mkdir(mode=0o700, parents=True, exist_ok=True)


def change_times(maildir: Path) -> tuple[int, ...]:
    return tuple((maildir / name).stat().st_ctime_ns for name in FOLDERS)


def settled(times: tuple[int, ...]) -> bool:
    """Whether any further change is sure to get a later time, given the file system's coarse clock."""
    latest = max(times)
    return time.time_ns() - latest > (50_000_000 if latest % 1_000_000_000 else 2_000_000_000)


def list_files(maildir: Path) -> dict[str, str]:
    """Each message's path, by a key that survives a move to cur/ and a change of flags."""
    paths = {}
    for folder in FOLDERS:
        with os.scandir(maildir / folder) as entries:
            for entry in entries:
                if not entry.name.startswith(".") and entry.is_file() and (key := _key(entry)):
                    paths[key] = entry.path
    return paths


def _key(entry: os.DirEntry[str]) -> str:
    name = entry.name.partition(":2,")[0]
    if _DELIVERED.fullmatch(name):
        return name  # A delivery agent's file is whole, and its name is never used again.
    try:
        status = entry.stat()
    except FileNotFoundError:
        return ""
    # One that is dropped by hand may be still growing, or saved over an earlier one.
    return f"{quote(os.fsencode(name))}/{status.st_size}/{status.st_mtime_ns}"


def _arrival(path: str) -> tuple[int, int, list[str]] | None:
    """What to sort a new file by; None if it has not been written yet."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each of many files costs more than the call)
    except FileNotFoundError:
        return time.time_ns(), 0, []  # A mail client has just moved it; the read will find it.
    # Files of one clock tick go by name, 9 before 10.
    name = [part.zfill(20) for part in re.split(r"(\d+)", path.rpartition("/")[2])]
    return (status.st_mtime_ns, status.st_ctime_ns, name) if status.st_size else None


class MaildirIndex:
    def __init__(self, maildir: Path) -> None:
        self._maildir = maildir
        self._file = maildir / INDEX_NAME
        self._as_written: tuple[int, int] | None = None
        self._listed: tuple[int, ...] | None = None
        self._listed_at = 0.0
        self.validity = ""
        self.keys: list[str] = []  # Message n is keys[n - 1].
        self.paths: dict[str, str] = {}

    def refresh(self) -> None:
        """Give a number to every file that has none."""
        if self._as_written is None or self._as_written != self._file_state():
            self._load()
        times = change_times(self._maildir)
        recent = time.monotonic() - self._listed_at < _TRUST_LISTING_SECONDS
        if times == self._listed and recent and len(self.paths) >= _ALWAYS_LIST_BELOW:
            return
        self._listed, trusted = None, settled(times)
        self.paths = list_files(self._maildir)
        arrivals = {key: _arrival(self.paths[key]) for key in self.paths.keys() - self.keys}
        if ready := [key for _, key in sorted((when, key) for key, when in arrivals.items() if when)]:
            self._save(self.keys + ready)
        trusted = trusted and len(ready) == len(arrivals)
        self._listed, self._listed_at = times if trusted else None, time.monotonic()

    def _file_state(self) -> tuple[int, int] | None:
        try:
            status = self._file.stat()
        except FileNotFoundError:
            return None
        return status.st_size, status.st_mtime_ns

    def _load(self) -> None:
        create(self._maildir)
        self._listed, self._as_written = None, self._file_state()
        if self._as_written and (lines := self._file.read_text("ascii", "replace").split()):
            self.validity, *self.keys = lines
        else:
            self.validity = secrets.token_hex(4)
            self._save([])

    def _save(self, keys: list[str]) -> None:
        write_durably(self._file, "\n".join([self.validity, *keys]).encode())
        self.keys, self._as_written = keys, self._file_state()
