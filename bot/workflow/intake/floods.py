"""Finds the mail that can wait, so that members' and parties' mail passes a flood from strangers."""

from sqlalchemy import LargeBinary
from sqlmodel import col, func, select

from bot.mail.cursor import MAX_HEADER_BYTES
from bot.mail.reading import sender_of, thread_ids_of
from bot.store.tables.mail import Arrival, RawMail
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.intake.strangers import is_stranger

FLOOD = 100  # More mails from strangers than this, waiting at once, go to the back of the queue.

_FRESH = ~col(Arrival.history)
_NEWEST_FIRST = (
    select(Arrival.id, func.substr(RawMail.data, 1, MAX_HEADER_BYTES, type_=LargeBinary))
    .join(RawMail, col(RawMail.id) == Arrival.id)
    .where(_FRESH)
    .order_by(col(Arrival.id).desc())
)


def flood_in(app: App, tx: Tx) -> list[int]:
    """The ids of its arrivals, if there is a flood."""
    if tx.run(select(func.count()).where(_FRESH)).scalar() <= FLOOD:
        return []
    directory, heads = app.directory(tx), tx.run(_NEWEST_FIRST)
    strangers = {number for number, head in heads if is_stranger(app, directory, sender_of(head or b""))}
    if len(strangers) <= FLOOD:
        return []
    # A reply is filed and read by its thread, so the mail before it there keeps its turn.
    threads: set[str] = set()
    for number, head in tx.run(_NEWEST_FIRST):
        ids = thread_ids_of(head or b"")
        if not (number in strangers and threads.isdisjoint(ids)):
            strangers.discard(number)
            threads.update(ids)
    return sorted(strangers)
