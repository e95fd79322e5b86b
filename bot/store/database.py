"""The database and its transactions. Writers take turns, so no use case has a race to think about."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import URL
from sqlalchemy.exc import InterfaceError, OperationalError
from sqlmodel import Session

from bot.model.clock import Clock
from bot.store import sqlite
from bot.store.migrate import migrate
from bot.store.mirror import KEPT
from bot.store.transaction import Tx
from bot.store.urls import database_url, is_postgresql

# A full disk, a lock held too long, a lost connection: nothing is wrong with the work, so it is tried again.
UNAVAILABLE = (OperationalError, InterfaceError)


class MailboxLock(Protocol):
    def hold(self) -> bool: ...
    def fence(self) -> None: ...
    def release(self) -> None: ...


class Store:
    mailbox_lock: MailboxLock

    def __init__(self, home: Path, url: str | None, clock: Clock) -> None:
        self.clock = clock
        self._kept: dict[object, Any] = {}  # By its mirrors.
        where = database_url(url) if url else URL.create("sqlite", database=str(home / sqlite.FILE_NAME))
        if not is_postgresql(where):
            self.engine, self._writer = sqlite.connect(where)
            self.mailbox_lock = sqlite.MailboxLock(home)
            migrate(self.engine, self._writer.begin)
            return
        from bot.store.postgresql import engine, locks, organisations

        self.engine, self._writer = engine.connect(where)
        self.mailbox_lock = locks.MailboxLock(self.engine)
        try:
            organisations.prepare(self.engine, self._writer)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[Tx]:
        """One consistent view, which blocks nobody."""
        with Session(self.engine, info={KEPT: self._kept}) as session:
            yield Tx(session, self.clock())

    @contextmanager
    def write(self, fenced: bool = True) -> Iterator[Tx]:
        """A thread that has lost the mailbox's lock unawares is refused, so it can claim no send.

        Lift the fence only to record what has happened already.
        """
        kept = ChainMap({}, self._kept)
        with Session(self._writer, expire_on_commit=False, info={KEPT: kept}) as session:
            session.connection()  # Wait for our turn before reading the clock.
            if fenced:
                self.mailbox_lock.fence()
            tx = Tx(session, self.clock(), writes=True)
            yield tx
            tx.commit()
            self._kept.update(kept.maps[0])

    def close(self) -> None:
        self.mailbox_lock.release()
        self.engine.dispose()
