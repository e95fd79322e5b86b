"""Moves new mail from the mailbox into the store. No message, however odd, can block it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import update

from bot.mail.ports import Fetched
from bot.store.raw_mail import store_raw
from bot.store.tables.mail import Arrival
from bot.store.tables.state import HomeState, MailboxCursor
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.intake.ahead import answers_ahead
from bot.workflow.intake.mail_age import CLOCK_SKEW

NEVER = datetime(9000, 1, 1, tzinfo=UTC)
_SET_FETCHED_AT = update(HomeState)  # Each pass sets it, and this is quicker than loading the row.


class Stored(NamedTuple):
    raw: dict[int, bytes]  # By id, until the next batch. Reading it back would take as much memory again.
    goes_first: bool  # Members' answers, with large mail still to be fetched.


def fetch_batches(app: App, sure_until: datetime | None = None) -> Iterator[Stored]:
    """Stores each batch with its cursor, in one transaction, and yields if it held mail. Raises MailError.

    If the clock has been in doubt since `sure_until`, no mail written since then is taken for old.
    """
    mailbox = app.settings.mailbox_name
    with app.store.read() as tx:
        positions = {each.folder: each.position for each in tx.find(MailboxCursor, mailbox=mailbox)}
        last_read, restored = tx.home.fetched_at, tx.home.restored_at
    last_read = last_read and min(last_read, sure_until or last_read)
    for batch in app.mailbox.fetch(positions):
        seen_to = restored
        if batch.rescan and last_read:
            seen_to = max(last_read - CLOCK_SKEW, restored or last_read - CLOCK_SKEW)
        # A move to another server can give old mail a new time of arrival, so its own date counts too.
        obey_after = seen_to if batch.rescan else None
        messages, raw = answers_ahead(app, batch.messages) if batch.preview else batch.messages, {}
        with app.store.write() as tx:
            for fetched in messages:
                number = keep_raw(
                    tx,
                    fetched,
                    batch.history,
                    last_read=None if batch.history else last_read,
                    obey_after=NEVER if seen_to and fetched.received < seen_to else obey_after,
                    rescan=batch.rescan,
                    junk=batch.junk,
                )
                raw[number] = fetched.raw
            tx.put(MailboxCursor(mailbox=mailbox, folder=batch.folder, position=batch.position))
        if raw:
            yield Stored(raw, batch.preview)
            raw.clear()
    with app.store.write() as tx:
        if not tx.run(_SET_FETCHED_AT, fetched_at=tx.now).rowcount:
            tx.home.fetched_at = tx.now


def keep_raw(tx: Tx, fetched: Fetched, history: bool, **fields: datetime | bool | None) -> int:
    """Returns its id. `fields` are further columns of its Arrival."""
    number, arrived = store_raw(tx, fetched.raw), min(fetched.received, tx.now)
    tx.append(
        Arrival,
        id=number,
        received_at=arrived if history else tx.now,
        arrived_at=arrived,
        problem=fetched.problem,
        size=len(fetched.raw),
        history=history,
        **fields,
    )
    return number
