"""Stores a message's bytes.

A driver copies a parameter twice, and keeps a copy for as long as its connection lasts. That matters only
for a large message.
"""

import sqlite3

from sqlalchemy import func, insert
from sqlalchemy.exc import OperationalError

from bot.store.tables.mail import RawMail
from bot.store.transaction import Tx

LARGE_BYTES = 4 * 2**20


def store_raw(tx: Tx, data: bytes) -> int:
    """Returns its id."""
    number = tx.next_id(RawMail)
    if len(data) <= LARGE_BYTES:
        tx.append(RawMail, id=number, data=data)
    elif (connection := tx.session.connection()).dialect.name == "sqlite":
        tx.run(insert(RawMail).values(id=number, data=func.zeroblob(len(data))))
        try:
            with connection.connection.blobopen(RawMail.__tablename__, "data", number) as blob:
                blob.write(data)
        except sqlite3.OperationalError as error:  # A full disk, say. Callers know only SQLAlchemy's.
            raise OperationalError(None, None, error) from error
    else:
        tx.append(RawMail, id=number, data=data)
        connection.detach()  # It is closed when the transaction ends.
    return number
