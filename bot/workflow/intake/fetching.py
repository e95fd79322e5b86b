"""Moves new mail from the mailbox into the store. Nothing is parsed here, so nothing can block it."""

from collections.abc import Iterator
from datetime import UTC, datetime

from sqlalchemy import update

from bot.mail.ports import Fetched
from bot.store.tables.mail import Arrival, RawMail
from bot.store.tables.state import HomeState, MailboxCursor
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.intake.mail_age import CLOCK_SKEW

NEVER = datetime(9000, 1, 1, tzinfo=UTC)
_SET_FETCHED_AT = update(HomeState)  # Each pass sets it, and this is quicker than loading the row.


def fetch_batches(app: App, sure_until: datetime | None = None) -> Iterator[None]:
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
        with app.store.write() as tx:
            for fetched in batch.messages:
                keep_raw(
                    tx,
                    fetched,
                    batch.history,
                    last_read=None if batch.history else last_read,
                    obey_after=NEVER if seen_to and fetched.received < seen_to else obey_after,
                    rescan=batch.rescan,
                    junk=batch.junk,
                )
            tx.put(MailboxCursor(mailbox=mailbox, folder=batch.folder, position=batch.position))
        if batch.messages:
            yield
    with app.store.write() as tx:
        if not tx.run(_SET_FETCHED_AT, fetched_at=tx.now).rowcount:
            tx.home.fetched_at = tx.now


def keep_raw(tx: Tx, fetched: Fetched, history: bool, **fields: datetime | bool | None) -> None:
    """`fields` are further columns of its Arrival."""
    number, arrived = tx.next_id(RawMail), min(fetched.received, tx.now)
    tx.append(RawMail, id=number, data=fetched.raw)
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
