"""Reads one IMAP folder, read-only: EXAMINE and BODY.PEEK leave every flag as it was."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from bot.mail.cursor import MAX_HEADER_BYTES, TOO_LARGE
from bot.mail.headers import stamp_of
from bot.mail.imap_session import is_refused
from bot.mail.ports import Fetched
from bot.mail.reading import MAX_MESSAGE_BYTES
from bot.model.letter import STAMP_HEADER

_SEARCH_SPAN = 50_000  # imaplib takes no answer line above 1 MB.
_SIZES_AT_ONCE = 1000
_LATEST_SENT = 100
_PASSING = re.compile(r"UNAVAILABLE|INUSE|LIMIT|THROTTL|try again|temporar|authenticat|not connected", re.I)


class Folder:
    """The folder that a connection has selected."""

    def __init__(self, client: IMAPClient, name: str) -> None:
        status = client.select_folder(name, readonly=True)
        self._client = client
        self._count: int = status[b"EXISTS"]
        self.validity = str(status.get(b"UIDVALIDITY"))
        self.newest: int = status[b"UIDNEXT"] - 1 if b"UIDNEXT" in status else max(self._latest(1), default=0)

    def _latest(self, count: int) -> list[int]:
        return list(self._client.search(f"{max(1, self._count - count + 1)}:*")) if self._count else []

    def sizes_after(self, last: int) -> Iterator[tuple[int, int]]:
        """Each later message's UID and size, in order."""
        span = _SEARCH_SPAN if self._count > _SEARCH_SPAN else self.newest + 1
        for low in range(last + 1, self.newest + 1, span):
            # A closed range, since "n:*" also matches the last message when that is below n.
            uids = sorted(self._client.search(f"UID {low}:{min(low + span - 1, self.newest)}"))
            for start in range(0, len(uids), _SIZES_AT_ONCE):
                yield from sorted(self.sizes(uids[start : start + _SIZES_AT_ONCE]).items())

    def sizes(self, uids: list[int]) -> dict[int, int]:
        answers = self._try_fetch(uids, ["RFC822.SIZE"])
        if answers is None and len(uids) > 1:
            return {uid: size for each in uids for uid, size in self.sizes([each]).items()}
        return {uid: (answers or {}).get(uid, {}).get(b"RFC822.SIZE") or 0 for uid in uids}

    def read(self, sizes: dict[int, int], largest: int | None = None) -> dict[int, Fetched]:
        """These messages by UID, but for any that were deleted meanwhile. Past `largest`, only headers."""
        largest = largest or MAX_MESSAGE_BYTES
        whole = [uid for uid, size in sizes.items() if size <= largest]
        answers = self._try_fetch(whole, ["INTERNALDATE", "BODY.PEEK[]"]) or {}
        found = {
            uid: _whole(answers.get(uid)) or self._read_alone(uid, size, largest)
            for uid, size in sizes.items()
        }
        return {uid: message for uid, message in found.items() if message}

    def _read_alone(self, uid: int, size: int, largest: int) -> Fetched | None:
        """One message that the server cannot give must not hold up the rest, nor vanish unreported."""
        problem = TOO_LARGE
        if size <= largest:
            if message := _whole((self._try_fetch([uid], ["INTERNALDATE", "BODY.PEEK[]"]) or {}).get(uid)):
                return message
            problem = "the mail server would not hand it over; it is still in the mailbox"
        if uid not in self._client.search(f"UID {uid}"):
            return None
        answers = self._try_fetch([uid], ["INTERNALDATE", f"BODY.PEEK[HEADER]<0.{MAX_HEADER_BYTES}>"])
        answer = (answers or {}).get(uid, {})
        unnamed = f"Subject: Message {uid} of folder {self.validity}\r\n\r\n".encode()
        return Fetched(_section(answer) or unnamed, _received(answer), size, problem)

    def _try_fetch(self, uids: list[int], items: list[str]) -> dict[int, dict[bytes, Any]] | None:
        """None if the server refuses these messages; a fault of the moment is raised instead."""
        try:
            return dict(self._client.fetch(uids, items))
        except IMAPClientError as error:
            if not is_refused(error) or _PASSING.search(str(error)):
                raise
            return None

    def stamped(self, stamp: str) -> list[int]:
        # A server's search index may lag or skip unusual headers, and a search matches substrings.
        uids = set(self._latest(_LATEST_SENT)) | set(self._client.search(["HEADER", STAMP_HEADER, stamp]))
        answers = self._client.fetch(sorted(uids), [f"BODY.PEEK[HEADER.FIELDS ({STAMP_HEADER})]"])
        return [uid for uid, answer in answers.items() if stamp_of(_section(answer)) == stamp]


def _whole(answer: dict[bytes, Any] | None) -> Fetched | None:
    if not answer or (raw := answer.get(b"BODY[]")) is None:
        return None
    return Fetched(raw, _received(answer), len(raw))


def _section(answer: dict[bytes, Any]) -> bytes:
    return next((value or b"" for key, value in answer.items() if key.startswith(b"BODY[")), b"")


def _received(answer: dict[bytes, Any]) -> datetime:
    received: datetime = answer.get(b"INTERNALDATE") or datetime.now(UTC)
    return received.astimezone(UTC)
