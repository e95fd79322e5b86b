"""The mailbox on an IMAP server: one connection, kept open, and replaced once when it fails."""

import threading
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from imapclient import IMAPClient

from bot.mail import imap_watch, stand_ins
from bot.mail.access import Access
from bot.mail.cursor import INBOX, Cursor
from bot.mail.headers import stamp_of
from bot.mail.imap_folder import Folder
from bot.mail.imap_session import FAULTS, JUNK, SENT, connect, hang_up, is_refused, special_folder
from bot.mail.ports import Batch
from bot.mail.settings import ImapSettings, MailSettings
from bot.model.clock import Clock

T = TypeVar("T")
LARGE_BYTES = 256 * 1024  # A PDF of this size can take a second to read.
PREVIEW_MESSAGES = 50


class ImapMailbox:
    def __init__(self, settings: MailSettings, server: ImapSettings, home: Path, clock: Clock) -> None:
        self._settings, self._server, self._home, self._clock = settings, server, home, clock
        self._access = Access("imap", settings, server, home)
        self._client: IMAPClient | None = None
        self._special: dict[bytes, str | None] = {}
        self._uses = 0
        self.when_working = f"Logged in to {server.host}:{server.port}."
        self._account = f"{zlib.crc32(settings.address.encode()):08x}/"

    def fetch(self, positions: Mapping[str, str]) -> Iterator[Batch]:
        # Positions saved for a Maildir or another address are ignored, as on a first run.
        reached = {name: at for name, at in positions.items() if at.startswith(self._account)}
        batches: Iterator[Batch] | None = None

        def step(client: IMAPClient) -> Batch | None:
            nonlocal batches
            # Any other use of the connection may have replaced it or selected another folder.
            if batches is None or self._uses != mine + 1:
                batches = self._batches(client, reached, may_preview=batches is None)
            return next(batches, None)

        mine = self._uses
        while batch := self._run(step):
            reached[batch.folder], mine = batch.position, self._uses
            yield batch

    def _batches(
        self, client: IMAPClient, positions: Mapping[str, str], may_preview: bool
    ) -> Iterator[Batch]:
        """A preview moves no cursor. Were it repeated after each fault, the fetch might never end."""
        junk = self._folder_for(client, JUNK)
        # INBOX is read last, so that it is the freshest when a send follows.
        names = [junk, INBOX] if junk else [INBOX]
        if INBOX not in positions:
            # Where history ends is stored for both folders before either is read. INBOX's position is
            # stored last, so having it means that both were stored.
            for name in names:
                if name not in positions:
                    yield self._resume(Folder(client, name), None, first_sight=True).batch(name, 0)
        for name in names:
            folder, stored = Folder(client, name), positions.get(name)
            cursor = self._resume(folder, stored, first_sight=False)
            if cursor.position != stored:
                yield cursor.batch(name, cursor.last)
            new = folder.sizes_after(cursor.last)
            first = dict(islice(new, PREVIEW_MESSAGES))
            if may_preview and name == INBOX and _is_worth_a_preview(cursor, first):
                yield Batch(
                    name, cursor.position, tuple(folder.read(first, LARGE_BYTES).values()), preview=True
                )
            yield from _read_on(folder, name, cursor, chain(first.items(), new), self._clock())

    def _resume(self, folder: Folder, stored: str | None, *, first_sight: bool) -> Cursor:
        return Cursor.resume(stored, self._account + folder.validity, folder.newest, first_sight=first_sight)

    def watch(self, wake: Callable[[], None], stop: threading.Event) -> None:
        imap_watch.watch(self._server, Access("imap", self._settings, self._server, self._home), wake, stop)

    def in_sent(self, stamp: str) -> bool:
        return self._run(lambda client: self._in_sent(client, stamp))

    def _in_sent(self, client: IMAPClient, stamp: str) -> bool:
        sent = self._folder_for(client, SENT)
        return bool(stamp and sent and Folder(client, sent).stamped(stamp))

    def received(self, stamp: str) -> bytes | None:
        def look(client: IMAPClient) -> bytes | None:
            for name in filter(None, (INBOX, self._folder_for(client, JUNK))):
                folder = Folder(client, name)
                for found in folder.read(dict.fromkeys(folder.stamped(stamp), 0)).values():
                    return found.raw
            return None

        return self._run(look)

    def keep_copy(self, raw: bytes) -> None:
        # Without [smtp] nothing has really left, and the Maildir holds the message.
        if self._settings.keeps_sent:
            return
        first_try = self._uses + 1

        def append(client: IMAPClient) -> None:
            if self._uses > first_try and self._in_sent(client, stamp_of(raw)):
                return  # Only the answer was lost.
            if not (sent := self._folder_for(client, SENT)):
                personal = client.namespace().personal if client.has_capability("NAMESPACE") else None
                sent = f"{personal[0][0] if personal else ''}Sent"
                client.create_folder(sent)
            client.append(sent, raw, flags=[b"\\Seen"])

        self._run(append)

    def close(self) -> None:
        if self._client:
            hang_up(self._client)
        self._client, self._special = None, {}
        self._uses += 1

    def _folder_for(self, client: IMAPClient, use: bytes) -> str | None:
        if not self._special.get(use):  # A server may create the folder with its first message.
            self._special[use] = special_folder(client, use)
        return self._special[use]

    def _run(self, work: Callable[[IMAPClient], T]) -> T:
        """Do the work, and again on a new connection if one that had served before fails."""
        while True:
            had_served = self._client is not None
            self._uses += 1
            try:
                self._client = self._client or connect(self._server, self._access)
                return work(self._client)
            except FAULTS as error:
                is_refusal = self._client is not None and is_refused(error)
                explain = self._access.denied if is_refusal else self._access.explain
                self.close()
                if not had_served:
                    raise explain(error) from error


def _is_worth_a_preview(cursor: Cursor, sizes: dict[int, int]) -> bool:
    """Whether new mail is waiting, both large and small."""
    is_mixed = len({size > LARGE_BYTES for size in sizes.values()}) > 1
    return is_mixed and not any(cursor.age_of(min(sizes)))


def _read_on(
    folder: Folder, name: str, cursor: Cursor, new: Iterator[tuple[int, int]], now: datetime
) -> Iterator[Batch]:
    """Fetches postponed messages again, then new ones. Exchange's placeholders are postponed."""
    again = folder.sizes(sorted(cursor.awaited)).items() if cursor.awaited else ()
    for sizes in cursor.groups(chain(again, new)):
        awaited = {uid: since for uid, since in cursor.awaited.items() if uid not in sizes}
        messages = []
        for uid, message in folder.read(sizes).items():
            since = cursor.awaited.get(uid, now)
            if not stand_ins.is_stand_in(message.raw):
                messages.append(message)
            elif abs(now - since) < stand_ins.MAX_WAIT:
                awaited[uid] = since
            else:
                messages.append(stand_ins.given_up(message))
        moved = replace(cursor, last=max(cursor.last, *sizes), awaited=awaited)
        if moved != cursor:
            yield moved.batch(name, max(sizes), messages)
        cursor = moved
    if cursor.last < cursor.history_end <= folder.newest:  # The end of the backlog had been deleted.
        yield cursor.batch(name, cursor.history_end)
