"""Processes stored mail in batches. A message that raises, or kills the process, is set aside whole."""

import logging
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from sqlalchemy import update
from sqlmodel import col, func, select

from bot.mail.reading import Unreadable, read_letter, sender_of
from bot.model.letter import Letter
from bot.store.database import UNAVAILABLE
from bot.store.tables.mail import Arrival, RawMail
from bot.store.transaction import Condition
from bot.workflow.filing.read_ahead import ReadAhead
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming, digest_of
from bot.workflow.intake.mail_age import age_of, header_time
from bot.workflow.intake.triage import Read, triage

BATCH_COUNT = 600
BATCH_BYTES = 16 * 2**20
FILED_AT_ONCE = 200  # In one transaction. Less than a batch, so that a worker reads on while it commits.
HANDED_AT_ONCE = 40  # To that worker.
MAX_HANDED_BYTES = 2**20  # A larger mail is not worth its copies.
MAX_ATTEMPTS = 12  # High, so that restarts for other reasons do not set a harmless message aside.
MAX_WAITING = 5000  # So many are fetched before any is processed, to find members' mail behind a flood.
log = logging.getLogger(__name__)


class _Pending(NamedTuple):
    arrival: Arrival
    raw: bytes


def has_room(app: App) -> bool:
    """Whether more may be fetched before what waits is processed."""
    with app.store.read() as tx:
        number, size = tx.run(select(func.count(), func.sum(Arrival.size))).one()
    return bool(number < MAX_WAITING and (size or 0) < BATCH_BYTES)


def process_arrivals(
    app: App,
    ahead: ReadAhead,
    which: Condition = True,
    in_hand: Mapping[int, bytes] | None = None,
    stopping: Callable[[], bool] = lambda: False,
) -> None:
    """`in_hand` is raw mail that need not be read from the store, by id."""
    while not stopping() and (batch := _take_batch(app, which, in_hand or {})):
        try:
            _process_each(app, ahead, batch)
        except UNAVAILABLE:
            app.uncounted.update(each.arrival.id for each in batch)
            raise
        del batch  # Or it would be held while the next is read.


def _take_batch(app: App, which: Condition, in_hand: Mapping[int, bytes]) -> list[_Pending]:
    """Attempts are counted before the work, to find a message that crashes the process each time."""
    with app.store.read() as tx:
        if not tx.first(Arrival):
            return []
    with app.store.write() as tx:
        arrivals: list[Arrival] = []
        size = 0
        waiting = select(*Arrival.__table__.c).where(which)  # type: ignore[attr-defined]
        for arrival in tx.run(waiting.order_by(col(Arrival.id)).limit(BATCH_COUNT)):
            arrivals.append(arrival)
            size += arrival.size
            if size > BATCH_BYTES or arrival.attempts > 1:
                break
        if arrivals and arrivals[-1].attempts > 1:
            del arrivals[1:]
        ids = [arrival.id for arrival in arrivals]
        counted = col(Arrival.id).in_(set(ids) - app.uncounted)
        tx.run(update(Arrival).where(counted).values(attempts=Arrival.attempts + 1))
        stored = select(RawMail.id, RawMail.data).where(col(RawMail.id).in_(set(ids) - in_hand.keys()))
        raw = {**in_hand, **dict(tx.run(stored).all())}
    app.uncounted.clear()
    return [_Pending(arrival, raw[arrival.id]) for arrival in arrivals]


def _process_each(app: App, ahead: ReadAhead, batch: Sequence[_Pending]) -> None:
    """After an error, again in halves, until the message that raises it is found."""
    try:
        _process(app, ahead, batch)
    except UNAVAILABLE:
        raise
    except Exception as error:
        if len(batch) > 1:
            _process_each(app, ahead, batch[: len(batch) // 2])
            _process_each(app, ahead, batch[len(batch) // 2 :])
            return
        log.exception("message set aside", extra={"mail": batch[0].arrival.id})
        with app.store.write() as tx:
            triage(app, tx, [_unread(batch[0], f"a fault in Groundwork ({type(error).__name__})")], ahead)


def _process(app: App, ahead: ReadAhead, batch: Sequence[_Pending]) -> None:
    read: list[Read] = []
    try:
        for start in range(0, len(batch), HANDED_AT_ONCE):
            read += map(_read, batch[start : start + HANDED_AT_ONCE])
            ahead.begin(
                app, [each.incoming for each in read[start:] if each.arrival.size <= MAX_HANDED_BYTES]
            )
        for start in range(0, len(read), FILED_AT_ONCE):
            with app.store.write() as tx:
                triage(app, tx, read[start : start + FILED_AT_ONCE], ahead)
    finally:
        ahead.end_batch()


def _read(pending: _Pending) -> Read:
    arrival = pending.arrival
    if arrival.problem or arrival.attempts >= MAX_ATTEMPTS:
        return _unread(pending, arrival.problem or f"the bot stopped {MAX_ATTEMPTS} times while reading it")
    try:
        letter = read_letter(pending.raw)
    except Unreadable as error:
        return _unread(pending, str(error))
    return Read(arrival, _incoming(pending, letter, digest_of(letter)))


def _unread(pending: _Pending, why: str) -> Read:
    letter = Letter("", sender_of(pending.raw), "", header_time(pending.raw, "date"), "", "")
    return Read(pending.arrival, _incoming(pending, letter, sha256(pending.raw).hexdigest()), why)


def _incoming(pending: _Pending, letter: Letter, digest: str) -> Incoming:
    arrival = pending.arrival
    written, history, too_old_to_obey = age_of(arrival, pending.raw, letter.date)
    received = written if history else arrival.received_at
    return Incoming(arrival.id, letter, digest, received, written, history, arrival.junk, too_old_to_obey)
