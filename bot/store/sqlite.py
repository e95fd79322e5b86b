"""What is particular to SQLite."""

import sqlite3
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, create_engine, event

FILE_NAME = "groundwork.db"
BUSY_SECONDS = 15


def connect(url: URL) -> tuple[Engine, Engine]:
    """The engine for reading, and the one for writing."""
    # Parameters hold mail, so they stay out of error messages and thus out of logs.
    engine = create_engine(url, connect_args={"timeout": BUSY_SECONDS}, hide_parameters=True, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # The driver would begin too late, and never for a SELECT.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")  # A claim must outlive a power cut.

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine, engine.execution_options(writes=True)


class MailboxLock:
    """Its one holder fetches, sends and recovers. The system frees it when that process dies."""

    def __init__(self, home: Path) -> None:
        self._lock = FileLock(home / "mailbox.lock", thread_local=False)

    def hold(self) -> bool:
        """Take the lock, or confirm that it is still ours."""
        try:
            return self._lock.is_locked or bool(self._lock.acquire(blocking=False))
        except Timeout:
            return False

    def fence(self) -> None:
        """Nothing to check: a living process cannot lose this lock."""

    def release(self) -> None:
        self._lock.release(force=True)
