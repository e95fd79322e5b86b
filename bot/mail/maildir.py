"""Mail in and out of folders on disk, for a bot with no mail server."""

import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from bot.mail.cursor import INBOX, MAX_HEADER_BYTES, TOO_LARGE, Cursor
from bot.mail.disk import write_durably
from bot.mail.headers import header_block, stamp_of
from bot.mail.maildir_index import MaildirIndex, change_times, create, list_files, settled
from bot.mail.ports import Batch, Fetched, KeepDraft, MailError, Outcome, Result, Sender
from bot.mail.reading import MAX_MESSAGE_BYTES

WATCH_SECONDS = 0.2
POLL_SECONDS = 60


def deliver(maildir: Path, raw: bytes) -> Path:
    """Add a message to a Maildir, which is created if need be. Names sort in order of delivery."""
    if not (maildir / "tmp").is_dir() or not (maildir / "new").is_dir():
        create(maildir)
    seconds, micros = divmod(time.time_ns() // 1000, 1_000_000)
    path = maildir / "new" / f"{seconds}.M{micros:06}R{secrets.token_hex(8)}.groundwork"
    write_durably(path, raw, drafts=maildir / "tmp")
    return path


@contextmanager
def _explained(maildir: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MailError(
            f"Cannot use the mail folder {maildir}: {error.strerror}. Check its owner and the disk space."
        ) from error


class MaildirMailbox:
    def __init__(self, inbox: Path, sent: Path, *, copies: bool = False) -> None:
        self._inbox, self._sent, self._copies = inbox, sent, copies
        self.when_working = f"Not set; {inbox} stands in."
        self._index = MaildirIndex(inbox)
        with _explained(inbox):
            create(inbox)

    def fetch(self, positions: Mapping[str, str]) -> Iterator[Batch]:
        with _explained(self._inbox):
            create(self._inbox)
            self._index.refresh()
            stored = positions.get(INBOX)
            cursor = Cursor.resume(stored, self._index.validity, len(self._index.keys), first_sight=True)
            if cursor.position != stored:
                yield cursor.batch(INBOX, cursor.last)
            unread = range(cursor.last + 1, len(self._index.keys) + 1)
            for group in cursor.groups((number, self._size(number)) for number in unread):
                yield cursor.batch(INBOX, max(group), filter(None, map(self._read, group)))

    def _size(self, number: int) -> int:
        try:
            return os.stat(self._index.paths[self._index.keys[number - 1]]).st_size  # noqa: PTH116
        except (KeyError, FileNotFoundError):
            return 0

    def _read(self, number: int) -> Fetched | None:
        """The message, wherever a mail client has moved it since the listing; None if it was deleted."""
        key = self._index.keys[number - 1]
        while path := self._index.paths.get(key):
            try:
                return _read_file(path)
            except FileNotFoundError:
                self._index.paths = list_files(self._inbox)
            except PermissionError as error:
                raise MailError(
                    f"Cannot read {path}: let the bot's account read it, or remove it."
                ) from error
        return None

    def watch(self, wake: Callable[[], None], stop: threading.Event) -> None:
        seen: tuple[int, ...] | None = None
        woken = time.monotonic()
        while not stop.wait(WATCH_SECONDS):
            times: tuple[int, ...] = ()  # For a missing folder; the fetch recreates or reports that.
            with suppress(OSError):
                times = change_times(self._inbox)
            if times != seen or time.monotonic() - woken > POLL_SECONDS:
                seen = times if not times or settled(times) else None
                woken = time.monotonic()
                wake()

    def in_sent(self, stamp: str) -> bool:
        return _stamped(self._sent, stamp) is not None

    def received(self, stamp: str) -> bytes | None:
        return _stamped(self._inbox, stamp)

    def keep_copy(self, raw: bytes) -> None:
        if self._copies:
            with _explained(self._sent):
                deliver(self._sent, raw)

    def close(self) -> None:
        """Nothing is held open."""


def _stamped(maildir: Path, stamp: str) -> bytes | None:
    with _explained(maildir):
        create(maildir)
        for path in list_files(maildir).values():
            with suppress(FileNotFoundError), Path(path).open("rb") as file:
                if stamp and stamp_of(start := file.read(MAX_HEADER_BYTES)) == stamp:
                    return start + file.read()
    return None


def _read_file(path: str) -> Fetched:
    with open(path, "rb") as file:  # noqa: PTH123
        status = os.fstat(file.fileno())
        received = datetime.fromtimestamp(status.st_mtime, UTC)
        if status.st_size > MAX_MESSAGE_BYTES:
            return Fetched(header_block(file.read(MAX_HEADER_BYTES)), received, status.st_size, TOO_LARGE)
        raw = file.read()
    return Fetched(raw, received, len(raw))


class MaildirSender(Sender):
    def __init__(self, sent: Path) -> None:
        self._sent = sent
        self.when_working = f"Not set; {sent} stands in."

    def send(self, raw: bytes, to: str, keep: KeepDraft | None = None) -> Outcome:
        try:
            with _explained(self._sent):
                return Outcome(Result.SENT, f"Written to {deliver(self._sent, raw).name}")
        except MailError as error:
            return Outcome(Result.RETRY, str(error), outage=True)

    def check(self) -> None:
        with _explained(self._sent):
            create(self._sent)
            probe = self._sent / "tmp" / "check"
            write_durably(probe, b"check")
            probe.unlink()

    def close(self) -> None:
        """Nothing is held open."""
