"""The database and its transactions. Writers take turns, so no use case has a race to think about."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy.exc import InterfaceError, OperationalError
from sqlmodel import Session

from bot.model.clock import Clock
from bot.store import sqlite
from bot.store.migrate import migrate
from bot.store.transaction import Tx

# A full disk, a lock held too long, a lost connection: nothing is wrong with the work, so it is tried again.
UNAVAILABLE = (OperationalError, InterfaceError)


class Store:
    def __init__(self, home: Path, url: str | None, clock: Clock) -> None:
        self.clock = clock
        self.engine = sqlite.connect(url or f"sqlite:///{home / sqlite.FILE_NAME}")
        self.mailbox_lock = sqlite.MailboxLock(home)
        self._writer = self.engine.execution_options(writes=True)
        migrate(self.engine, self._writer)

    @contextmanager
    def read(self) -> Iterator[Tx]:
        """One consistent view, which blocks nobody."""
        with Session(self.engine) as session:
            yield Tx(session, self.clock())

    @contextmanager
    def write(self) -> Iterator[Tx]:
        with Session(self._writer, expire_on_commit=False) as session:
            session.connection()  # Wait for our turn before reading the clock.
            tx = Tx(session, self.clock())
            yield tx
            tx.commit()

    def close(self) -> None:
        self.mailbox_lock.release()
        self.engine.dispose()
