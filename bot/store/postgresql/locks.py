"""Advisory locks. Each key is a purpose and an organisation's role, or 0 where all share the lock."""

import threading
from contextlib import suppress

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import OperationalError, SQLAlchemyError

_ROLE = "quote_ident(session_user)::regrole::oid::int"
SCHEMA = "1735880704, 0"
TURN = f"1735880705, {_ROLE}"
MAILBOX = f"1735880706, {_ROLE}"

FROZEN_HOLDER_SECONDS = 20.0


class MailboxLock:
    """Held by a connection of its own, so the server frees it when that is cut or falls silent."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._mutex = threading.RLock()
        self._connection: Connection | None = None  # Set while we hold the lock, as far as we know.
        self._believer: int | None = None  # The thread that was last told yes, and not since told no.
        self._let_go = threading.Event()

    def hold(self) -> bool:
        """Take the lock, or confirm that it is still ours. A loss is always answered with one no."""
        with self._mutex:
            is_ours = self._confirm() if self._believer else self._take()
            self._believer = threading.get_ident() if is_ours else None
            return is_ours

    def fence(self) -> None:
        """Call once it is our turn to write. A successor's recovery then waits for what we commit."""
        if self._believer == threading.get_ident() and not self._confirm():
            raise OperationalError(None, None, ConnectionError("the mailbox's lock was lost"))

    def release(self) -> None:
        with self._mutex:
            if self._connection:
                with suppress(SQLAlchemyError):  # Closing would free it too, but a moment later.
                    self._connection.exec_driver_sql(f"SELECT pg_advisory_unlock({MAILBOX})")
            self._drop()
            self._believer = None

    def _take(self) -> bool:
        connection = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        try:
            if not connection.exec_driver_sql(f"SELECT pg_try_advisory_lock({MAILBOX})").scalar():
                connection.close()
                return False
            connection.exec_driver_sql(f"SET idle_session_timeout = '{FROZEN_HOLDER_SECONDS}s'")
        except BaseException:
            _discard(connection)
            raise
        self._connection, self._let_go = connection, threading.Event()
        threading.Thread(target=self._show_life, args=(self._let_go,), daemon=True).start()
        return True

    def _show_life(self, let_go: threading.Event) -> None:
        """So that a slow send keeps the lock, and a frozen process loses it."""
        while not let_go.wait(FROZEN_HOLDER_SECONDS / 5):
            self._confirm()

    def _confirm(self) -> bool:
        with self._mutex:
            if self._connection:
                try:
                    self._connection.exec_driver_sql("SELECT 1").close()
                except SQLAlchemyError:
                    self._drop()
            return self._connection is not None

    def _drop(self) -> None:
        self._let_go.set()
        if self._connection:
            _discard(self._connection)
        self._connection = None


def _discard(connection: Connection) -> None:
    """It must not return to the pool with the lock or the timeout on it."""
    connection.invalidate()
    connection.close()
