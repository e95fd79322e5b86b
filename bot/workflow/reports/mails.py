"""A stored mail as its project's team reads it: as text, with what was read in it. No token is in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.mail.reading import read_letter
from bot.model.fact import Fact
from bot.model.letter import Attachment, Letter
from bot.model.tokens import redact
from bot.notices.statements import statement
from bot.store.tables.mail import Filed, Message, RawMail
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.statements.applying import titles_of
from bot.workflow.statements.stories import Said


@dataclass(frozen=True, slots=True)
class Reading:
    """One statement, with what became of it."""

    fact: Fact
    words: str  # "Oven delivery expected 12 Mar 2027".
    state: FactState
    decided_by: str
    disputed_by: str
    message: int | None


@dataclass(frozen=True, slots=True)
class Passage:
    """One author's words in a mail."""

    author: str
    text: str
    is_forwarded: bool = False  # Its author and date are then only the forwarder's claim.
    dated: datetime | None = None


@dataclass(frozen=True, slots=True)
class File:
    name: str
    size: int


@dataclass(frozen=True, slots=True)
class Mail:
    id: int
    at: datetime
    sender: str
    recipients: tuple[str, ...]
    subject: str
    passages: tuple[Passage, ...]
    files: tuple[File, ...]
    readings: tuple[Reading, ...]
    unread: tuple[str, ...]  # What the bot could not read in it, and why.
    filed_because: str
    is_relayed: bool  # An assistant passed it on, so nothing shows that its sender wrote it.


def reading_of(tx: Tx, row: ProjectRow, stored: FactRow | Said) -> Reading:
    words = statement(stored.fact, titles_of(tx, row, stored.fact))
    return Reading(stored.fact, words, stored.state, stored.decided_by, stored.disputed_by, stored.message)


def mail_of(tx: Tx, row: ProjectRow, message: Message, *, whole: bool = False) -> Mail:
    """Each author's new words or, if `whole`, quoted history and all."""
    letter = _letter(tx, message)
    facts = tx.find(FactRow, message=message.id, project=row.key)
    return Mail(
        id=message.id,
        at=message.written_at,
        sender=message.sender,
        recipients=tuple(map(redact, letter.recipients)),
        subject=message.subject,
        passages=tuple(each for each in _passages(letter, whole) if each.text),
        files=tuple(File(file_name(each), len(each.data)) for each in letter.attachments),
        readings=tuple(reading_of(tx, row, each) for each in facts),
        unread=message.unread,
        filed_because=message.reason,
        is_relayed=message.state is Filed.RELAYED,
    )


def files_of(tx: Tx, message: Message) -> Sequence[Attachment]:
    return _letter(tx, message).attachments


def file_name(file: Attachment) -> str:
    """Without what could pass for a folder or disguise its ending."""
    name = "".join(each if each.isprintable() and each not in "/\\" else "_" for each in redact(file.name))
    return name.strip() or "file"


def _letter(tx: Tx, message: Message) -> Letter:
    return read_letter(tx.one(RawMail, message.id).data, with_documents=False)


def _passages(letter: Letter, whole: bool) -> Iterator[Passage]:
    own = letter.text if whole else letter.quotable_text
    yield Passage(letter.sender, redact(own).strip())
    shown = " ".join(own.split()) if whole else ""
    for each in letter.forwarded:
        text = each.text if whole else each.new_text
        if " ".join(text.split()) not in shown:  # An attached mail is no part of the text.
            yield Passage(redact(each.sender), redact(text).strip(), True, each.date)
