"""Connections that behave as SQLite's do: writers take turns, and a reader sees one moment."""

from typing import Any

import psycopg
from psycopg.adapt import Loader
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DataError, OperationalError

from bot.model.errors import UserError
from bot.store.postgresql.locks import TURN
from bot.store.urls import shown

OLDEST_SERVER = 14
BUSY_SECONDS = 15.0
FROZEN_WRITER_SECONDS = 60.0  # Well above the longest computation between two statements.

# Each end gives up on a silent other end after about 15 seconds.
_CLIENT = {
    "application_name": "groundwork",
    "connect_timeout": "10",
    "keepalives_idle": "5",
    "keepalives_interval": "3",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
}
_SERVER = (
    "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3; "
    "SET tcp_user_timeout = 15000; SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET jit = off; "
    "SET random_page_cost = 1.1; "  # At its default, a few dozen rows are found by reading ten thousand.
    "SET synchronous_commit = on"  # A claim must outlive a power cut.
)
_READ_ONLY, _PAST_A_LIMIT = "25006", "54"  # SQLSTATE, and a class of them.


def connect(url: URL) -> tuple[Engine, Engine]:
    """The engine for reading, and the one for writing."""
    engine = create_engine(
        url.set(query={**_CLIENT, **url.query, "client_encoding": "utf8"}),
        isolation_level="REPEATABLE READ",
        hide_parameters=True,  # They hold mail.
        pool_pre_ping=True,
        max_overflow=-1,
    )
    event.listen(engine, "connect", _configure)
    event.listen(engine, "handle_error", _reclassify)
    _check_server(engine, url)
    # A snapshot would be taken before the wait for our turn, and so miss the last writer's work.
    writer = engine.execution_options(isolation_level="READ COMMITTED")
    event.listen(writer, "begin", _take_turn)
    return engine, writer


def _configure(connection: psycopg.Connection[Any], _: object) -> None:
    connection.adapters.register_dumper(str, _TextWithoutNul)
    connection.adapters.register_loader("numeric", _Number)
    connection.execute(f"{_SERVER}; SET lock_timeout = '{BUSY_SECONDS}s'")
    connection.commit()


def _take_turn(connection: Connection) -> None:
    connection.exec_driver_sql(
        f"SELECT set_config('idle_in_transaction_session_timeout', '{FROZEN_WRITER_SECONDS}s', true), "
        f"pg_advisory_xact_lock({TURN})"
    )


def _reclassify(context: ExceptionContext) -> Exception | None:
    """OperationalError means "try again" to every caller, and the driver draws that line elsewhere."""
    error = context.original_exception
    if not isinstance(error, psycopg.Error) or context.is_pre_ping:
        return None
    if error.sqlstate == _READ_ONLY:  # After a failover, the server that we knew is a replica.
        context.is_disconnect = True
    if context.is_disconnect:
        return OperationalError(context.statement, None, error, connection_invalidated=True)
    if (error.sqlstate or "").startswith(_PAST_A_LIMIT):
        return DataError(context.statement, None, error)
    return None


def _check_server(engine: Engine, url: URL) -> None:
    try:
        with engine.connect() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    except Exception as error:
        if not isinstance(cause := getattr(error, "orig", None), psycopg.Error):
            raise
        said = str(cause).splitlines()[0].rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        raise UserError(f"cannot connect to {shown(url)}: {said}; {_mend(said)}") from None
    if (engine.dialect.server_version_info or ()) < (OLDEST_SERVER,):
        problem = f"the server is too old: use PostgreSQL {OLDEST_SERVER} or later"
    elif encoding != "UTF8":
        problem = f"{encoding} cannot hold all mail: make the database with `createdb -E UTF8 -T template0`"
    else:
        return
    engine.dispose()
    raise UserError(f"{shown(url)}: {problem}")


def _mend(said: str) -> str:
    if "pg_hba.conf" in said:
        return "let this host and role in, in the server's pg_hba.conf"
    if "password" in said or said.startswith("role "):
        return "check the role and the password in `database_url`"
    if said.startswith("database "):
        return "check its name in `database_url`, or make it with `createdb`"
    if "option" in said or said.startswith("invalid "):
        return "check what follows the ? in `database_url`"
    return "check that the server is running, and the host and port in `database_url`"


class _TextWithoutNul(StrDumperUnknown):
    """Mail can hold NUL, and PostgreSQL's text cannot. JSON, and so the ledger, has it escaped."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


class _Number(Loader):
    """A sum of integers, which would come as a Decimal."""

    def load(self, data: Any) -> int | float:
        digits = bytes(data)
        return float(digits) if b"." in digits else int(digits)
