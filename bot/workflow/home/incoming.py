"""A stored message, read and ready to be acted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256

from sqlmodel import col, func, select

from bot.mail.reading import read_letter
from bot.model.letter import Letter
from bot.model.route_reason import RouteReason
from bot.model.tokens import redact
from bot.routing import Threads
from bot.store.tables.mail import Filed, Message, RawMail, ThreadRef
from bot.store.transaction import Tx

# Of a stored mail, for work that can do without it. A larger one takes too long to read again.
IS_QUICK_TO_READ = func.length(RawMail.data) <= 500_000
_DIGESTS = select(Message.digest)
_THREAD_REFS = select(ThreadRef.ref, ThreadRef.project, ThreadRef.steps, ThreadRef.action)


@dataclass(frozen=True, slots=True)
class Incoming:
    id: int
    letter: Letter
    digest: str
    received_at: datetime
    written_at: datetime  # Its Date, but no later than its arrival in the mailbox.
    history: bool = False
    junk: bool = False
    too_old_to_obey: bool = False  # It may still be news.
    weight: int = 0  # The bytes that it counts towards the limits on strangers' mail.

    @property
    def subject(self) -> str:
        return redact(self.letter.subject)[:500]

    @property
    def author(self) -> str:
        letter = self.letter
        claimed = (*(each.sender for each in letter.forwarded), letter.claimed_author)
        return next(filter(None, claimed), letter.sender)

    @property
    def ids(self) -> tuple[str, ...]:
        """Every id that ties it to a thread, the root first."""
        letter = self.letter
        inner = (ref for each in letter.forwarded for ref in (*each.references, each.message_id))
        refs = dict.fromkeys((*letter.references, letter.message_id, *inner))
        return tuple(ref for ref in refs if 0 < len(ref) < 500)

    @property
    def answering(self) -> tuple[str, ...]:
        """The References of an answer to it."""
        return tuple(filter(None, (*self.letter.references[-8:], self.letter.message_id)))


def digest_of(letter: Letter) -> str:
    """Equal for duplicates: the same Message-ID, sender and body, whatever servers added on the way."""
    identity = letter.message_id or f"{letter.date} {letter.subject}"
    parts = (identity, letter.sender, letter.text.strip(), *(each.text.strip() for each in letter.forwarded))
    digest = sha256("\0".join(parts).encode() + letter.rest)
    for attachment in letter.attachments:
        digest.update(sha256(attachment.data).digest())
    return digest.hexdigest()


def stored_incoming(tx: Tx, message: Message) -> Incoming:
    letter = read_letter(tx.one(RawMail, message.id).data)
    received, written = message.received_at, message.written_at
    return Incoming(message.id, letter, message.digest, received, written, message.history)


def stored_threads(tx: Tx, batch: Sequence[Incoming]) -> Threads:
    ids = {ref for each in batch for ref in each.ids}
    return Threads(tx.among(_THREAD_REFS, col(ThreadRef.ref), list(ids)))


def stored_digests(tx: Tx, batch: Sequence[Incoming]) -> set[str]:
    digests = [each.digest for each in batch]
    return {digest for (digest,) in tx.among(_DIGESTS, col(Message.digest), digests)}


def keep_message(
    tx: Tx,
    incoming: Incoming,
    state: Filed,
    project: str | None,
    reason: str,
    code: RouteReason = RouteReason.NOT_ROUTED,
) -> None:
    letter = incoming.letter
    tx.append(
        Message,
        id=incoming.id,
        digest=incoming.digest,
        message_id=letter.message_id,
        root=next(iter(incoming.ids), ""),
        sender=letter.sender,
        author=incoming.author[:320],
        subject=incoming.subject,
        kind=letter.kind,
        written_at=incoming.written_at,
        received_at=incoming.received_at,
        history=incoming.history,
        state=state,
        project=project,
        reason=redact(reason),
        reason_code=code,
        unread=tuple(map(redact, letter.unread)),
        stored_at=tx.now,
        weight=incoming.weight,
    )


def written_at(claimed: datetime | None, received_at: datetime) -> datetime:
    """The date that a message claims, where that is credible."""
    return claimed if claimed and 1980 < claimed.year < 9000 and claimed <= received_at else received_at
