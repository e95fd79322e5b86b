"""How far a folder has been read. IMAP and Maildir both number their messages in order of arrival."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Self

from bot.mail.ports import Batch, Fetched

INBOX = "INBOX"
BATCH_MESSAGES = 200
BATCH_BYTES = 16 * 1024 * 1024
MAX_HEADER_BYTES = 256 * 1024
TOO_LARGE = "it is larger than the limit of 50 MB a message"
_AWAITED = re.compile(r":(\d+)@(\d+)")


def awaited_marks(awaited: Iterable[tuple[int, datetime]]) -> str:
    """The end of any transport's position, from which the outbox knows to hold its mail."""
    return "".join(f":{number}@{since.timestamp():.0f}" for number, since in awaited)


def awaited_in(position: str) -> dict[int, datetime]:
    """The messages before this position that must be fetched again, and since when."""
    return {int(number): datetime.fromtimestamp(int(at), UTC) for number, at in _AWAITED.findall(position)}


@dataclass(frozen=True, slots=True)
class Cursor:
    validity: str  # Numbers mean nothing under another validity (RFC 9051, 2.3.1.1).
    last: int = 0
    history_end: int = 0  # The backlog's ends are stored, so a crash half-way through forgets neither.
    rescan_end: int = 0
    awaited: dict[int, datetime] = field(default_factory=dict)  # To fetch again: only a placeholder came.

    @classmethod
    def resume(cls, position: str | None, validity: str, newest: int, *, first_sight: bool) -> Self:
        """Carry on from a stored position in a folder whose highest number is now `newest`."""
        if position is None:
            return cls(validity, history_end=newest if first_sight else 0)
        stored, last, history_end, rescan_end = position.split(":")[:4]
        cursor = cls(stored, int(last), int(history_end), int(rescan_end), awaited_in(position))
        # A lower newest number under the same validity means that the folder was restored from a backup.
        if cursor.validity == validity and cursor.last <= newest:
            return cursor
        # History that is still unread can no longer be told from the rest.
        return cls(validity, history_end=newest if cursor.last < cursor.history_end else 0, rescan_end=newest)

    @property
    def position(self) -> str:
        awaited = awaited_marks(self.awaited.items())
        return f"{self.validity}:{self.last}:{self.history_end}:{self.rescan_end}{awaited}"

    def age_of(self, number: int) -> tuple[bool, bool]:
        """Whether this message is history, and whether it is being read again."""
        return number <= self.history_end, number <= self.rescan_end

    def batch(self, folder: str, last: int, messages: Iterable[Fetched] = ()) -> Batch:
        """The batch that ends with the number `last`. It never moves this cursor back."""
        history, rescan = self.age_of(max(last, 1))
        position = replace(self, last=max(last, self.last)).position
        return Batch(folder, position, tuple(messages), history, rescan, junk=folder != INBOX)

    def groups(self, sizes: Iterable[tuple[int, int]]) -> Iterator[dict[int, int]]:
        """Cut (number, size) pairs into batches of bounded weight, each all of one age."""
        group: dict[int, int] = {}
        weight, age = 0, (False, False)
        for number, size in sizes:
            full = len(group) == BATCH_MESSAGES or weight + size > BATCH_BYTES
            if group and (full or self.age_of(number) != age):
                yield group
                group, weight = {}, 0
            group[number] = size
            weight, age = weight + size, self.age_of(number)
        if group:
            yield group
