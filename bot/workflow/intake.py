"""Processes stored mail in batches. A message that raises, or kills the process, is set aside whole."""

import logging
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import update
from sqlmodel import col, select

from bot.ledger.records import HOME_CHAIN
from bot.mail.reading import Unreadable, read_letter, sender_of
from bot.model.letter import Kind, Letter
from bot.store.database import UNAVAILABLE
from bot.store.tables.mail import Arrival, Filed, Message, RawMail
from bot.store.transaction import Tx
from bot.workflow import conversation
from bot.workflow.alerts import alert, note_bounced_notice
from bot.workflow.app import App
from bot.workflow.filing import Filer
from bot.workflow.incoming import Incoming, digest_of, keep_message, written_at
from bot.workflow.receipts import Receipts
from bot.workflow.sorting import ask_which_project

BATCH_COUNT = 400
BATCH_BYTES = 16 * 2**20
MOST_ATTEMPTS = 12  # Enough that kills from outside, however frequent, do not condemn a harmless one.
log = logging.getLogger(__name__)


class _Pending(NamedTuple):
    arrival: Arrival
    raw: bytes


def process_arrivals(app: App) -> None:
    while batch := _take_batch(app):
        try:
            _process_each(app, batch)
        except UNAVAILABLE:
            app.uncounted.update(each.arrival.id for each in batch)
            raise


def _take_batch(app: App) -> list[_Pending]:
    """The attempt is committed first, so that a message which kills the process is found out."""
    with app.store.read() as tx:
        if not tx.first(Arrival):
            return []
    with app.store.write() as tx:
        arrivals: list[Arrival] = []
        size = 0
        for arrival in tx.run(select(*Arrival.__table__.c).order_by(col(Arrival.id)).limit(BATCH_COUNT)):  # type: ignore[attr-defined]
            arrivals.append(arrival)
            size += arrival.size
            if size > BATCH_BYTES or arrival.attempts > 1:
                break
        if arrivals and arrivals[-1].attempts > 1:
            del arrivals[1:]
        ids = [arrival.id for arrival in arrivals]
        counted = col(Arrival.id).in_(set(ids) - app.uncounted)
        tx.run(update(Arrival).where(counted).values(attempts=Arrival.attempts + 1))
        raw = dict(tx.run(select(RawMail.id, RawMail.data).where(col(RawMail.id).in_(ids))).all())
    app.uncounted.clear()
    return [_Pending(arrival, raw[arrival.id]) for arrival in arrivals]


def _process_each(app: App, batch: Sequence[_Pending]) -> None:
    """Together if that works, or else in halves until the one that raises stands alone."""
    try:
        read = [_read(each) for each in batch]
        with app.store.write() as tx:
            _process(app, tx, read)
    except UNAVAILABLE:
        raise
    except Exception as error:
        if len(batch) > 1:
            _process_each(app, batch[: len(batch) // 2])
            _process_each(app, batch[len(batch) // 2 :])
            return
        log.exception("message set aside", extra={"mail": batch[0].arrival.id})
        with app.store.write() as tx:
            _process(app, tx, [_unread(batch[0], f"a fault in Groundwork ({type(error).__name__})")])


def _read(pending: _Pending) -> tuple[Incoming, str]:
    """The message, and why it could not be read, if so."""
    arrival = pending.arrival
    if arrival.problem or arrival.attempts >= MOST_ATTEMPTS:
        return _unread(pending, arrival.problem or f"the bot stopped {MOST_ATTEMPTS} times while reading it")
    try:
        letter = read_letter(pending.raw)
    except Unreadable as error:
        return _unread(pending, str(error))
    written = written_at(letter.date, arrival.received_at)
    history = arrival.history or bool(arrival.history_before and written < arrival.history_before)
    received = written if history else arrival.received_at
    return Incoming(arrival.id, letter, digest_of(letter), received, written, history, arrival.junk), ""


def _unread(pending: _Pending, why: str) -> tuple[Incoming, str]:
    arrival, letter = pending.arrival, Letter("", sender_of(pending.raw), "", None, "", "")
    digest = sha256(pending.raw).hexdigest()
    return Incoming(
        arrival.id, letter, digest, arrival.received_at, arrival.received_at, arrival.history
    ), why


def _process(app: App, tx: Tx, read: Sequence[tuple[Incoming, str]]) -> None:
    ids = col(Arrival.id).in_([incoming.id for incoming, _ in read])
    waiting = set(tx.run(select(Arrival.id).where(ids)).scalars())  # `import` may have got there first.
    tx.delete(Arrival, ids)
    batch = [incoming for incoming, _ in read]
    known = tx.among(select(Message.digest), col(Message.digest), [each.digest for each in batch])
    seen = {digest for (digest,) in known}
    filer, receipts = Filer(app, tx, batch), Receipts(tx)
    for incoming, problem in read:
        if incoming.id not in waiting:
            continue
        if incoming.digest in seen:
            tx.delete(RawMail, RawMail.id == incoming.id)
        elif problem:
            _set_aside(app, tx, incoming, problem)
        elif incoming.letter.sender == app.settings.address:
            keep_message(tx, incoming, Filed.OWN, None, "the bot's own mail")
        elif conversation.is_for_the_bot(app.settings, filer.directory, incoming.letter):
            filer.finish()  # A member's word comes after all the mail before it, and may change the projects.
            if conversation.converse(app, tx, incoming):
                filer = Filer(app, tx, batch)
            else:
                _file_members_mail(app, tx, filer, receipts, incoming)
        else:
            conversation.warn_of_outsiders(app, tx, filer.directory, incoming)
            note_bounced_notice(tx, app.settings, incoming)
            _file(tx, filer, incoming)
        seen.add(incoming.digest)
    filer.finish()
    receipts.finish()


def _file(tx: Tx, filer: Filer, incoming: Incoming) -> None:
    route = filer.route(incoming)
    if route.project:
        filer.file(incoming, route.project, route.reason)
        keep_message(tx, incoming, Filed.FILED, route.project, route.reason)
    else:
        filer.read_unfiled(incoming, route.options)
        _leave_unfiled(tx, filer, incoming, route.reason, route.options)


def _file_members_mail(app: App, tx: Tx, filer: Filer, receipts: Receipts, incoming: Incoming) -> None:
    """Mail to the bot that is no command: a forward, a file, or words of their own."""
    route, letter = filer.route(incoming), incoming.letter
    facts = filer.file(incoming, route.project, route.reason) if route.project else []
    brings_mail = bool(letter.forwarded or any(each.pages or each.unread for each in letter.attachments))
    asked = False
    if route.project:
        keep_message(tx, incoming, Filed.FILED, route.project, route.reason)
    else:
        asked = _leave_unfiled(tx, filer, incoming, route.reason, route.options if brings_mail else ())
    if incoming.history or asked:
        return
    if brings_mail or facts:
        filer.finish()  # The receipt says what members are being asked.
        receipts.add(incoming, route, facts)
    else:
        conversation.not_understood(app, tx, incoming)


def _leave_unfiled(tx: Tx, filer: Filer, incoming: Incoming, reason: str, options: Sequence[str]) -> bool:
    """Returns whether members are asked about it."""
    asked = incoming.letter.kind is Kind.HUMAN and not incoming.history
    asked = asked and ask_which_project(tx, filer, incoming, options)
    keep_message(tx, incoming, Filed.UNFILED, None, reason + ("; members were asked which" if asked else ""))
    tx.record(HOME_CHAIN, "mail.unfiled", message=incoming.id, digest=incoming.digest, reason=reason)
    return asked


def _set_aside(app: App, tx: Tx, incoming: Incoming, why: str) -> None:
    sender = incoming.letter.sender
    keep_message(tx, incoming, Filed.SET_ASIDE, None, f"set aside: {why}")
    tx.record(HOME_CHAIN, "mail.set_aside", message=incoming.id, digest=incoming.digest, reason=why)
    if not incoming.history:
        text = (
            f"Message {incoming.id}, from {sender or 'an unknown sender'}, could not be read: {why}. "
            "It is kept, and still in the mailbox; please look at it there. Other mail is going on as usual. "
            "`groundwork inbox` lists any more like it."
        )
        is_known = bool(app.directory(tx).parties_of(sender) or app.directory(tx).teams_of(sender))
        alert(
            tx, app.settings, f"set aside {sender if is_known else ''}", "a message could not be read", text
        )
