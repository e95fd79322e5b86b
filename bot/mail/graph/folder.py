"""Reads one folder from its stored position. It changes nothing in the mailbox."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import groupby

from bot.mail import cursor
from bot.mail.graph.client import Graph, Refused
from bot.mail.graph.download import Withheld, download
from bot.mail.graph.position import Age, Awaited, Entry, Position
from bot.mail.graph.resources import Page
from bot.mail.ports import Batch, Fetched, MailError
from bot.mail.stand_ins import MAX_WAIT

INBOX, JUNK = "inbox", "junkemail"  # These names work in every language.
AT_ONCE = 3  # Graph allows four requests at a time, which leaves one for `doctor`.
MAX_AWAITED = 20  # With more, the fault is Graph's and not the messages'.
MAY_BE_A_REPLAY_AFTER = timedelta(days=1)


class _Expired(MailError):
    """Graph no longer knows the link."""


class Folder:
    def __init__(self, graph: Graph, name: str, stored: str | None, now: datetime) -> None:
        self._graph, self._name, self._now = graph, name, now
        self._stored = stored
        self._position = Position.parse(stored) if stored else Position()
        self._listed: list[Entry] | None = None

    def mark_history(self) -> Batch:
        """At the first sight: all that is there now is history."""
        self._begin_round("", Age(history=True))
        return self._batch(Age(history=True), [])

    def read_on(self) -> Iterator[Batch]:
        position = self._position
        yield from self._read([(each.entry, each.age) for each in position.awaited.values()])
        try:
            yield from self._finish_round()
            self._begin_round(position.link, Age())
        except _Expired:
            unread_history = position.round is not None and position.round.age.history
            self._begin_round("", Age(unread_history, rescan=True))
        yield from self._finish_round()
        if str(position) != self._stored:  # Graph forgets old links, so even a quiet folder's is replaced.
            yield self._batch(Age(), [])

    def _begin_round(self, source: str, age: Age) -> None:
        self._listed, next_link = self._list(source)
        self._position.begin_round(source, age, self._listed, next_link)

    def _finish_round(self) -> Iterator[Batch]:
        if not (round := self._position.round):
            return
        listed = self._list(round.source)[0] if self._listed is None else self._listed
        # Old mail is listed again when its read flag changes, and must not come back if it has been pruned.
        old, again = self._now - MAY_BE_A_REPLAY_AFTER, round.age._replace(rescan=not round.age.history)
        unread = filter(round.has_unread, listed)
        yield from self._read([(each, again if each.received < old else round.age) for each in unread])
        self._position.round = None

    def _list(self, source: str) -> tuple[list[Entry], str]:
        """The messages that are new since this link, oldest first, and the link to later ones."""
        if source and not self._graph.is_on_our_host(source):
            raise _Expired  # [graph] url has been changed.
        page = self._page(source or f"mailFolders/{self._name}/messages/delta?$select=receivedDateTime")
        times: dict[str, datetime | None] = {}
        while True:
            for message in page.value:
                if message.removed is None and not self._position.has_read(message.id):
                    times[message.id] = message.received or times.get(message.id)
            if not page.next_link:
                break
            page = self._page(page.next_link)
        if not page.delta_link:
            raise MailError("Microsoft Graph's list of changes ended early. It will be asked for again.")
        dated = ((received or self._received(id), id) for id, received in times.items())
        return sorted(Entry(received, id) for received, id in dated if received), page.delta_link

    def _page(self, link: str) -> Page:
        try:
            return self._graph.json(Page, link)
        except Refused as refusal:
            if refusal.status in (400, 410) or refusal.code.lower() == "syncstatenotfound":
                raise _Expired(str(refusal)) from None
            raise

    def _received(self, id: str) -> datetime | None:
        """For a message that is listed without it, as after a change of its read flag."""
        with suppress(Refused):
            return self._graph.message(id, "receivedDateTime").received
        return None

    def _read(self, entries: list[tuple[Entry, Age]]) -> Iterator[Batch]:
        for age, run in groupby(entries, key=lambda each: each[1]):
            messages: list[Fetched] = []
            weight = 0
            try:
                for entry, answer in self._downloads([entry for entry, _ in run]):
                    if message := self._take(entry, age, answer):
                        messages.append(message)
                        weight += len(message.raw)
                    if len(messages) == cursor.BATCH_MESSAGES or weight > cursor.BATCH_BYTES:
                        yield self._batch(age, messages)
                        messages, weight = [], 0
            except MailError:
                yield self._batch(age, messages)  # Throttling must not cost what has come.
                raise
            if messages:
                yield self._batch(age, messages)

    def _downloads(self, entries: list[Entry]) -> Iterator[tuple[Entry, Fetched | Withheld | None]]:
        with ThreadPoolExecutor(AT_ONCE, "graph") as threads:
            for start in range(0, len(entries), AT_ONCE):  # Few at a time, as each may weigh 50 MB.
                some = entries[start : start + AT_ONCE]
                yield from zip(some, threads.map(partial(download, self._graph), some), strict=True)

    def _take(self, entry: Entry, age: Age, answer: Fetched | Withheld | None) -> Fetched | None:
        """Moves the position past this entry. Returns what is to be stored for it."""
        position = self._position
        awaited = position.awaited.get(entry.id)
        since = awaited.since if awaited else self._now
        if isinstance(answer, Withheld) and abs(self._now - since) < MAX_WAIT:
            if not awaited and len(position.awaited) >= MAX_AWAITED:
                raise MailError(answer.why)
            position.awaited[entry.id], message = Awaited(entry, age, since), None
        else:
            position.note_read(entry.id)
            message = answer.given_up if isinstance(answer, Withheld) else answer
        if position.round and not awaited:
            position.round.read_to = entry
        return message

    def _batch(self, age: Age, messages: list[Fetched]) -> Batch:
        self._stored = str(self._position)
        return Batch(self._name, self._stored, tuple(messages), *age, junk=self._name == JUNK)
