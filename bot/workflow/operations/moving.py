"""Moves a home's data from SQLite into PostgreSQL, whole or not at all."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Table, func, insert, select
from sqlmodel import SQLModel

from bot.ledger.checks import Mismatch
from bot.ledger.records import Head
from bot.model.clock import Clock
from bot.model.errors import UserError
from bot.store import sqlite
from bot.store.database import Store
from bot.store.transaction import Tx
from bot.store.urls import database_url, is_postgresql, shown
from bot.workflow.home.settings import MOVED_FILE, load_settings
from bot.workflow.operations.sharing import on_postgresql
from bot.workflow.reports.verifying import check_ledgers

BATCH_ROWS = 1000
BATCH_BYTES = 16 * 2**20


@dataclass(frozen=True, slots=True)
class Moved:
    source: Path
    target: str  # Without its password.
    rows: int
    records: int


def move(home: Path, given: str, clock: Clock) -> Moved:
    file = _sqlite_file(home)
    with on_postgresql(given) as url, closing(Store(home, f"sqlite:///{file}", clock)) as source:
        if not source.mailbox_lock.hold():
            raise UserError("`groundwork run` holds this mailbox: stop it, then move")
        # It changes nothing, but keeps other writers out until the copy is whole.
        with source.write() as old, closing(Store(home, given, clock)) as target:
            counts, heads = _counts(old), _heads(old, str(file))
            if not target.mailbox_lock.hold():
                raise UserError(f"`groundwork run` is already using {shown(url)}: stop it, or use a new role")
            with target.write() as new:
                if any(_counts(new).values()):
                    raise UserError(
                        f"{shown(url)} already holds this role's data, and nothing has changed: "
                        "move into an empty database, or as a new organisation"
                    )
                for table in SQLModel.metadata.sorted_tables:
                    for batch in _batches(old, table):
                        new.session.connection().execute(insert(table), batch)
                if (_counts(new), _heads(new, "the copy")) != (counts, heads):
                    raise UserError("the copy differs from the original, so it was not kept; try again")
        (home / MOVED_FILE).write_text(f'database_url = "{shown(url)}"\n')
    return Moved(file, shown(url), sum(counts.values()), sum(head.seq for head in heads))


def _sqlite_file(home: Path) -> Path:
    """The settings may already name the target."""
    file = home / sqlite.FILE_NAME
    if (current := load_settings(home).database_url) and not is_postgresql(url := database_url(current)):
        file = Path(url.database or "")
    if not file.is_file():
        raise UserError(f"there is no {file} to move; check GROUNDWORK_HOME")
    return file


def _counts(tx: Tx) -> dict[str, int]:
    tables = SQLModel.metadata.tables
    return {name: tx.run(select(func.count()).select_from(table)).scalar() for name, table in tables.items()}


def _heads(tx: Tx, name: str) -> list[Head]:
    try:
        return check_ledgers(tx)
    except Mismatch as error:
        problem = f"{name} has been altered ({error})"
        raise UserError(f"{problem}, and nothing was moved; restore a backup first") from None


def _batches(tx: Tx, table: Table) -> Iterator[list[dict[str, Any]]]:
    batch, size = [], 0
    for row in tx.run(select(table)).mappings():
        batch.append(dict(row))
        size += sum(len(value) for value in row.values() if isinstance(value, bytes | str))
        if len(batch) >= BATCH_ROWS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
