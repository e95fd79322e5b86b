"""One role is one organisation. Policies keep their rows apart; this keeps each role under the policies."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from psycopg.errors import InsufficientPrivilege, InvalidSchemaName
from sqlalchemy import URL, Connection, Engine, text
from sqlalchemy.exc import DBAPIError
from sqlmodel import SQLModel

from bot.model.errors import UserError
from bot.store.migrate import migrate
from bot.store.postgresql.engine import connect
from bot.store.postgresql.locks import SCHEMA
from bot.store.urls import shown

# Rights are read from `record`, which every format has.
_ADDED = text(
    "SELECT pg_get_userbyid(grantee) FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass('record') "
    "AND privilege_type = 'INSERT' AND grantee NOT IN (0, relowner) ORDER BY 1"
)
# Whether a role is, or can become, one that could drop a policy or read past it.
_IS_MIGHTY = text(
    "SELECT bool_or(r.rolsuper OR r.rolbypassrls OR r.rolcreaterole OR r.rolreplication "
    "OR r.rolname ~ '^pg_.*_server_' OR r.oid IN (c.relowner, n.nspowner, d.datdba)) "
    "FROM pg_roles r, pg_class c, pg_namespace n, pg_database d "
    "WHERE c.oid = 'record'::regclass AND n.oid = c.relnamespace AND d.datname = current_database() "
    "AND pg_has_role(:role, r.oid, 'MEMBER')"
)
_WITH_DATA = "SELECT org FROM home_state UNION SELECT org FROM counter"
_AS_ADMINISTRATOR = "with the URL of the role that owns the database"


def prepare(reader: Engine, writer: Engine) -> None:
    """At each start: migrate if this role may, and refuse one that would not be kept apart from others."""
    with reader.connect() as connection:
        role = connection.scalar(text("SELECT session_user"))
    with _refused(
        f"the role {role} has not been added to this database, or may not make or upgrade its tables: "
        f"run `groundwork database add {role} URL` {_AS_ADMINISTRATOR}"
    ):
        _migrate(reader, writer)
        with reader.connect() as connection:
            # Only a role that reads past the policies finds another's data.
            others = {*connection.scalars(_ADDED), *connection.scalars(text(_WITH_DATA))} - {role}
            if others and connection.scalar(_IS_MIGHTY, {"role": role}):
                raise UserError(
                    f"the role {role} could reach the rows of {', '.join(sorted(others))}, so it "
                    "cannot be an organisation here: put an organisation's own role in `database_url` "
                    "(`groundwork database add NAME URL` makes one)"
                )


def upgrade(url: URL) -> list[str]:
    """Make or upgrade the tables. Returns the organisations."""
    with _administering(url) as connection:
        return list(connection.scalars(_ADDED))


def add(url: URL, role: str) -> str | None:
    """Returns the password, if the role had to be made."""
    if not re.fullmatch(r"(?!pg_|public$|none$)[a-z_][a-z0-9_-]{0,62}", role):
        raise UserError(f"{role!r} cannot name a role: use up to 63 small letters, digits, - and _")
    with (
        _administering(url) as connection,
        _refused(f"{url.username} may not make roles: run `createuser --pwprompt {role}`, then this again"),
    ):
        _refuse_if_in_sole_use(connection)
        exists = connection.scalar(text("SELECT 1 FROM pg_roles WHERE rolname = :role"), {"role": role})
        password = None if exists else _create_role(connection, role)
        if connection.scalar(_IS_MIGHTY, {"role": role}):
            raise UserError(
                f"the role {role} owns this database or its tables, or has rights over the whole server, so "
                "it could reach other organisations' rows: choose a new name"
            )
        _grant(connection, role)
        return password


@contextmanager
def _administering(url: URL) -> Iterator[Connection]:
    reader, writer = connect(url)
    try:
        with _refused(f"{shown(url)} may not change the tables: run this {_AS_ADMINISTRATOR}"):
            _migrate(reader, writer)
            with _changing_schema(writer) as connection:
                # Fails for all but the owner, whereas another's GRANT would only warn.
                connection.exec_driver_sql("COMMENT ON TABLE record IS NULL")
                yield connection
    finally:
        reader.dispose()


@contextmanager
def _changing_schema(writer: Engine) -> Iterator[Connection]:
    with writer.begin() as connection:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({SCHEMA})")
        yield connection


def _migrate(reader: Engine, writer: Engine) -> None:
    @contextmanager
    def migrating() -> Iterator[Connection]:
        with _changing_schema(writer) as connection:
            yield connection
            for role in connection.scalars(_ADDED).all():  # There may be new tables.
                _grant(connection, role)

    migrate(reader, migrating)


def _refuse_if_in_sole_use(connection: Connection) -> None:
    """The owner sees its own rows, and a superuser everyone's."""
    users = text(f"SELECT rolname FROM pg_roles WHERE rolname IN ({_WITH_DATA})")
    for user in connection.scalars(users).all():
        if connection.scalar(_IS_MIGHTY, {"role": user}):
            raise UserError(
                f"{user} keeps its own data in this database and could reach a newcomer's: "
                "make a new database for organisations to share"
            )


def _create_role(connection: Connection, role: str) -> str:
    password = secrets.token_urlsafe(24)
    driver: Any = connection.connection.driver_connection
    # Hashed here, so that the server's log never holds it.
    hashed = driver.pgconn.encrypt_password(password.encode(), role.encode(), b"scram-sha-256").decode()
    connection.exec_driver_sql(f"CREATE ROLE \"{role}\" LOGIN PASSWORD '{hashed}'")
    return password


def _grant(connection: Connection, role: str) -> None:
    """Never TRUNCATE, which no policy limits."""
    quote = connection.dialect.identifier_preparer.quote_identifier
    schema, database = map(quote, connection.execute(text("SELECT current_schema, current_catalog")).one())
    tables, to = ", ".join(map(quote, SQLModel.metadata.tables)), quote(role)
    connection.exec_driver_sql(
        f"REVOKE CREATE ON SCHEMA {schema} FROM PUBLIC; "
        f"REVOKE ALL ON {tables}, alembic_version FROM PUBLIC, {to}; "
        f"GRANT CONNECT ON DATABASE {database} TO {to}; GRANT USAGE ON SCHEMA {schema} TO {to}; "
        f"GRANT SELECT, INSERT, UPDATE, DELETE ON {tables} TO {to}; GRANT SELECT ON alembic_version TO {to}"
    )


@contextmanager
def _refused(mend: str) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        if isinstance(error.orig, InsufficientPrivilege | InvalidSchemaName):
            raise UserError(mend) from None
        raise
