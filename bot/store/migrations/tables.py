"""How migrations make tables, so that what differs between engines is written once."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from alembic import op

Indexes = Mapping[str, Sequence[str]]

_BYTEWISE = sa.Text(collation="C")  # Sorts as SQLite does, whatever the server's locale.
_AS_IN_SQLITE = {sa.Text: _BYTEWISE, sa.Integer: sa.BigInteger}


def create_table(
    name: str,
    columns: Mapping[str, Any],
    key: Sequence[str],
    indexes: Indexes | None = None,
    unique: Indexes | None = None,
) -> None:
    """A column whose name ends in `?` may be null.

    On PostgreSQL each row belongs to the role that logged in, which neither SET ROLE nor a setting can
    change. The policy binds the owner too: a migration that changes rows must lift FORCE meanwhile.
    """
    org = []
    if _is_postgresql():
        org = [sa.Column("org", _BYTEWISE, nullable=False, server_default=sa.text("session_user"))]
        columns = {c: _AS_IN_SQLITE.get(kind, kind) for c, kind in columns.items()}
    leading = [column.name for column in org]
    own = (
        sa.Column(c.rstrip("?"), kind, nullable=c.endswith("?"), autoincrement=False)
        for c, kind in columns.items()
    )
    op.create_table(name, *org, *own, sa.PrimaryKeyConstraint(*leading, *key))
    for is_unique, each in ((False, indexes), (True, unique)):
        for index, indexed in (each or {}).items():
            add_index(index, name, indexed, is_unique)
    if org:
        op.execute(f'ALTER TABLE "{name}" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY')
        op.execute(f'CREATE POLICY own_rows ON "{name}" USING (org = session_user::text)')


def add_index(name: str, table: str, columns: Sequence[str], unique: bool = False) -> None:
    op.create_index(name, table, ["org", *columns] if _is_postgresql() else list(columns), unique=unique)


def add_column(table: str, name: str, kind: Any, default: str | None = None) -> None:
    """It may be null unless it has a default, which the rows that are there get."""
    kind = _AS_IN_SQLITE.get(kind, kind) if _is_postgresql() else kind
    op.add_column(table, sa.Column(name, kind, nullable=default is None, server_default=default))


@contextmanager
def every_row(*tables: str) -> Iterator[None]:
    """Lets the owner of a shared PostgreSQL database change the rows of all organisations."""
    shared = tables if _is_postgresql() else ()
    for table in shared:
        op.execute(f'ALTER TABLE "{table}" NO FORCE ROW LEVEL SECURITY')
    yield
    for table in shared:
        op.execute(f'ALTER TABLE "{table}" FORCE ROW LEVEL SECURITY')


def rows_of(table: str, *columns: str) -> list[tuple[Any, ...]]:
    """Each begins with its organisation, which is None on SQLite."""
    org = sa.column("org") if _is_postgresql() else sa.null()
    query: sa.Executable = sa.select(org, *map(sa.column, columns)).select_from(sa.table(table))
    return list(map(tuple, op.get_bind().execute(query)))


def insert_row(table: str, columns: Mapping[str, Any], org: str | None, row: Mapping[str, Any]) -> None:
    """`columns` is as for `create_table`, and `org` as from `rows_of`."""
    typed = (sa.column(name.rstrip("?"), kind) for name, kind in columns.items())
    into = sa.table(table, sa.column("org"), *typed)
    op.get_bind().execute(into.insert(), {**row, "org": org} if org else row)


def append_only() -> None:
    """Guard the ledger. Call it again after a batch rebuild of `record`, which drops triggers."""
    if _is_postgresql():
        _guard_on_postgresql()
    else:
        _guard_on_sqlite()


def _is_postgresql() -> bool:
    return op.get_bind().dialect.name == "postgresql"


def _guard_on_postgresql() -> None:
    # The search path is pinned, or a temporary table named `tombstone` would pass for the real one.
    schema = op.get_bind().scalar(sa.text("SELECT quote_ident(current_schema)"))
    op.execute(
        f"""CREATE FUNCTION guard_ledger() RETURNS trigger LANGUAGE plpgsql
        SET search_path = {schema}, pg_temp AS $$
        BEGIN
            IF TG_OP = 'DELETE' AND EXISTS (
                SELECT FROM tombstone WHERE org = OLD.org AND project = OLD.project
            ) THEN
                RETURN OLD;
            END IF;
            RAISE integrity_constraint_violation USING MESSAGE = 'the ledger is append-only';
        END $$"""
    )
    guard = "EXECUTE FUNCTION guard_ledger()"
    op.execute(f"CREATE TRIGGER record_no_change BEFORE UPDATE OR DELETE ON record FOR EACH ROW {guard}")
    op.execute(f"CREATE TRIGGER record_no_truncate BEFORE TRUNCATE ON record {guard}")


def _guard_on_sqlite() -> None:
    refuse = "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
    op.execute(f"CREATE TRIGGER record_no_update BEFORE UPDATE ON record {refuse}")
    op.execute(
        "CREATE TRIGGER record_no_delete BEFORE DELETE ON record "
        f"WHEN NOT EXISTS (SELECT 1 FROM tombstone WHERE project = OLD.project) {refuse}"
    )
    # INSERT OR REPLACE deletes without firing the trigger above.
    op.execute(
        "CREATE TRIGGER record_no_replace BEFORE INSERT ON record "
        f"WHEN EXISTS (SELECT 1 FROM record WHERE project = NEW.project AND seq = NEW.seq) {refuse}"
    )
