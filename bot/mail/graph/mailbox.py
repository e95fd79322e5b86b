"""The mailbox through Graph: Inbox and Junk, polled by delta queries."""

import threading
from collections.abc import Callable, Iterator, Mapping

from bot.mail.graph.client import Graph, message_path
from bot.mail.graph.folder import INBOX, JUNK, Folder
from bot.mail.graph.resources import Message, Page
from bot.mail.ports import Batch
from bot.model.clock import Clock
from bot.model.letter import STAMP_HEADER

_LATEST = 50


class GraphMailbox:
    when_working = "Inbox and Junk can be read."

    def __init__(self, graph: Graph, clock: Clock) -> None:
        self._graph, self._clock = graph, clock

    def fetch(self, positions: Mapping[str, str]) -> Iterator[Batch]:
        # Inbox is read last, so that it is the freshest when a send follows.
        folders = {
            name: Folder(self._graph, name, positions.get(name), self._clock()) for name in (JUNK, INBOX)
        }
        for name, folder in folders.items():  # Where history ends is stored for both before either is read.
            if name not in positions:
                yield folder.mark_history()
        for folder in folders.values():
            yield from folder.read_on()

    def watch(self, wake: Callable[[], None], stop: threading.Event) -> None:
        """Graph announces mail only to a public address, which the bot need not have."""
        while not stop.wait(self._graph.server.poll_seconds):
            wake()

    def in_sent(self, stamp: str) -> bool:
        """Only for a send that has no draft, such as one by SMTP before a change of transport."""
        latest = self._latest("sentitems", "internetMessageHeaders")
        headers = ((each.name.lower(), each.value) for message in latest for each in message.headers or ())
        return (STAMP_HEADER.lower(), stamp) in headers

    def received(self, stamp: str) -> bytes | None:
        for name in (INBOX, JUNK):
            for message in self._latest(name, "subject"):
                if stamp in (message.subject or "").split():  # Exchange may have dropped the header.
                    return self._graph.request("GET", f"{message_path(message.id)}/$value")
        return None

    def _latest(self, folder: str, properties: str) -> list[Message]:
        query = f"$orderby=receivedDateTime desc&$top={_LATEST}&$select={properties}"
        return self._graph.json(Page, f"mailFolders/{folder}/messages?{query}").value

    def keep_copy(self, raw: bytes) -> None:
        """Exchange has kept one."""

    def close(self) -> None:
        self._graph.close()
