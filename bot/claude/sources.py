"""The parts of a letter that Claude may be shown, each with its author, so that code attributes a quote."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date

from bot.facts import quote_is_in
from bot.model.letter import Attachment, Kind, Letter

# Of one letter's attachments together, so that no mail costs more than a small part of the day's cap.
MAX_PAGES = 50
MAX_PAGE_CHARACTERS = 150_000


@dataclass(frozen=True, slots=True)
class Passage:
    author: str
    written: date | None
    subject: str
    source: str  # As `Fact.source`.
    text: str

    def holds(self, quote: str) -> bool:
        subject = "" if self.source else self.subject
        return quote_is_in(quote, Letter("", self.author, subject, date=None, text=self.text, new_text=""))


def passages(letter: Letter, own_address: str) -> list[Passage]:
    """New words only. Quoted history stays behind, and with it any notice of ours that was replied to."""
    if not _may_leave(letter, own_address):
        return []
    return [passage for passage in _passages(letter, own_address) if passage.text.strip()]


def files_without_text(letter: Letter, own_address: str) -> list[Passage]:
    """By name alone: that a file came with the mail can be the news."""
    return [
        replace(_carrier(_messages(letter, own_address)), source=attachment.name, text="")
        for attachment in _attachments(letter, own_address)[:MAX_PAGES]
        if not any(attachment.pages or ())
    ]


def pages_left_out(letter: Letter, own_address: str) -> list[tuple[Attachment, int]]:
    """Each attachment whose text passes the limits, with the first page that is not shown."""
    return [
        (attachment, len(shown) + 1)
        for attachment, shown in _pages_shown(letter, own_address)
        if any((attachment.pages or ())[len(shown) :])
    ]


def scans(letter: Letter, own_address: str) -> list[Attachment]:
    """The PDFs that have a page in which code found no text."""
    return [
        attachment
        for attachment in _attachments(letter, own_address)
        if attachment.data.startswith(b"%PDF-") and not all(map(str.strip, attachment.pages or ("",)))
    ]


def holder(quote: str, among: Iterable[Passage]) -> Passage | None:
    return next((passage for passage in among if passage.holds(quote)), None)


def _may_leave(letter: Letter, own_address: str) -> bool:
    """A bounce or a receipt carries our own mail back."""
    ours = letter.stamp or (own_address and letter.sender == own_address)
    return not ours and letter.kind not in (Kind.BOUNCE, Kind.RECEIPT)


def _attachments(letter: Letter, own_address: str) -> tuple[Attachment, ...]:
    """Nothing tells a forwarded notice's attachments from the rest, so then none goes."""
    holds_a_notice = own_address and any(forward.sender == own_address for forward in letter.forwarded)
    return letter.attachments if _may_leave(letter, own_address) and not holds_a_notice else ()


def _pages_shown(letter: Letter, own_address: str) -> Iterator[tuple[Attachment, list[str]]]:
    pages_left, characters_left = MAX_PAGES, MAX_PAGE_CHARACTERS
    for attachment in _attachments(letter, own_address):
        shown = []
        for page in attachment.pages or ():
            if page and (not pages_left or len(page) > characters_left):
                break
            shown.append(page)
            pages_left, characters_left = pages_left - bool(page), characters_left - len(page)
        yield attachment, shown


def _messages(letter: Letter, own_address: str) -> list[Passage]:
    sent = letter.date.date() if letter.date else None
    return [Passage(letter.sender, sent, letter.subject, "", letter.new_text)] + [
        Passage(f.sender, f.date.date() if f.date else sent, f.subject, "", f.new_text)
        for f in letter.forwarded
        if not own_address or f.sender != own_address
    ]


def _carrier(messages: list[Passage]) -> Passage:
    """What is attached to a forward came with the forwarded mail."""
    return messages[min(1, len(messages) - 1)]


def _passages(letter: Letter, own_address: str) -> Iterator[Passage]:
    messages = _messages(letter, own_address)
    yield from messages
    for attachment, shown in _pages_shown(letter, own_address):
        for number, page in enumerate(shown, 1):
            yield replace(_carrier(messages), source=f"{attachment.name}, page {number}", text=page)
