"""Limits on the size of a message, and on the time and memory spent reading it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from bot.model.errors import UserError

MAX_MESSAGE_BYTES = 50 * 1024 * 1024
MAX_HEADER_BYTES = 1024 * 1024
MAX_TEXT_BYTES = 1024 * 1024  # Of one body or text file, with its markup.
MAX_ALL_TEXT_BYTES = 5 * MAX_TEXT_BYTES  # For all of those in one message.
MAX_EXAMINED_LINES = 50_000  # Looked at for the opening of an earlier message. The rest are kept as they are.
MAX_OPENING_CHARACTERS = 400  # Of a banner or an attribution. No pattern sees more, so all stay quick.
MAX_DEPTH = 30
MAX_PARTS = 1000
MAX_PAGES = 500
MAX_UNPACKED_BYTES = 100 * 1024 * 1024  # Of one .docx or .xlsx.
MAX_DOCUMENT_CHARACTERS = 5_000_000  # For all of one message's documents.
MAX_READER_BYTES = 1024 * 1024 * 1024  # Memory of the process that reads documents.
MAX_READER_SECONDS = 30.0  # For all of one message's documents.


class Unreadable(UserError):
    """These bytes cannot be read as mail. The text names the limit or the cause."""


class Allowance:
    """How much of each limit one message has left. Its attached messages draw on it too."""

    def __init__(self, *, with_documents: bool = True) -> None:
        self.with_documents = with_documents
        self.seconds = MAX_READER_SECONDS
        self.characters = MAX_DOCUMENT_CHARACTERS
        self.text_bytes = MAX_ALL_TEXT_BYTES
        self.lines = MAX_EXAMINED_LINES
        self.text_is_cut = False  # A limit left earlier messages in a body unread.
        self._parts = -1  # The message itself is none of its parts.
        self._attached_bytes = 0

    def admit_part(self, depth: int) -> None:
        self._parts += 1
        if depth > MAX_DEPTH:
            raise Unreadable(f"The message's parts are nested deeper than the limit of {MAX_DEPTH}.")
        if self._parts > MAX_PARTS:
            raise Unreadable(f"The message has more parts than the limit of {MAX_PARTS:,}.")

    def admit_attached(self, size: int) -> None:
        """Every level of attached mail holds another copy of all that is inside it."""
        self._attached_bytes += size
        if self._attached_bytes > 2 * MAX_MESSAGE_BYTES:
            raise Unreadable(
                f"The attached messages unpack to over the limit of {MAX_MESSAGE_BYTES >> 19} MB."
            )

    @contextmanager
    def timing(self) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self.seconds -= time.monotonic() - started
