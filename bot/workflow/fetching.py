"""Moves new mail from the mailbox into the store. Nothing is parsed here, so nothing can block it."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlmodel import col

from bot.mail.ports import Fetched
from bot.store.tables.home import Mark
from bot.store.tables.mail import Arrival, RawMail
from bot.store.transaction import Tx
from bot.workflow.app import App

FETCHED = "fetched_at"  # When the mailbox was last read to its end.
HISTORY_BEFORE = "history_before"  # Set by a restore: what reached the mailbox earlier is history.
_CLOCK_SKEW = timedelta(minutes=10)


def fetch_batches(app: App) -> Iterator[None]:
    """Stores each batch with its cursor, in one transaction, and yields after each. Raises MailError."""
    prefix = f"cursor:{_mailbox_name(app)}:"
    with app.store.read() as tx:
        cursors = tx.find(Mark, col(Mark.name).startswith(prefix, autoescape=True))
        positions = {mark.name.removeprefix(prefix): mark.value for mark in cursors}
        last_fetch, restored = tx.moment(FETCHED), tx.moment(HISTORY_BEFORE)
    read_before = last_fetch and last_fetch - _CLOCK_SKEW
    for batch in app.mailbox.fetch(positions):
        # A move to another server can give old mail a new time of arrival, so its own date counts too.
        cutoff = max(filter(None, (read_before, restored)), default=None) if batch.rescan else None
        with app.store.write() as tx:
            for fetched in batch.messages:
                is_old = any(moment and fetched.received < moment for moment in (restored, cutoff))
                keep_raw(tx, fetched, batch.history or is_old, cutoff, batch.junk)
            tx.set_mark(prefix + batch.folder, batch.position)
        yield
    with app.store.write() as tx:
        tx.set_moment(FETCHED)


def _mailbox_name(app: App) -> str:
    """A cursor means nothing in another mailbox."""
    imap = app.settings.imap
    return imap.username if imap else "maildir"


def keep_raw(
    tx: Tx, fetched: Fetched, history: bool, history_before: datetime | None = None, junk: bool = False
) -> None:
    number = tx.next_id(RawMail)
    tx.append(RawMail, id=number, data=fetched.raw)
    tx.append(
        Arrival,
        id=number,
        received_at=min(fetched.received, tx.now) if history else tx.now,
        problem=fetched.problem,
        size=len(fetched.raw),
        history=history,
        history_before=history_before,
        junk=junk,
        attempts=0,
    )
