"""Copies the database while the daemon runs, and brings a copy back."""

import os
import shlex
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy.exc import DatabaseError

from bot.ledger.checks import Mismatch
from bot.model.clock import Clock
from bot.model.errors import UserError
from bot.store import sqlite
from bot.store.database import Store
from bot.store.urls import database_url, is_postgresql
from bot.workflow.home.app import open_app
from bot.workflow.home.settings import load_settings
from bot.workflow.operations.restoring import make_safe
from bot.workflow.reports.verifying import check_ledgers

_COMPANIONS = ("", "-wal", "-shm")
_STOP_IT = "`groundwork run` holds this mailbox: stop it, restore, and start it again"


@dataclass(frozen=True, slots=True)
class Restored:
    taken: datetime | None
    paused: list[str]
    replaced: Path | None = None


def back_up(home: Path, target: Path, clock: Clock) -> int:
    """Returns how many ledger records were verified in the copy."""
    dump = f"pg_dump --enable-row-security --format=custom --file={shlex.quote(str(target))} {{url}}"
    live = _database_file(home, dump)
    if not live.exists():
        raise UserError(f"there is no database in {home} to back up; check GROUNDWORK_HOME")
    if not target.parent.is_dir() or target.is_dir():
        raise UserError(f"{target}: name a file in a folder that exists")
    if target.exists() and (target.samefile(live) or not _is_backup(target)):
        raise UserError(f"{target} exists and is no earlier backup, so it is left alone: choose another name")
    with _checked_copy(live, target.parent, clock, "the database") as (draft, store, records):
        with store.write() as tx:
            tx.home.backed_up_at = tx.now
        store.close()
        with closing(sqlite3.connect(draft)) as copy:
            copy.execute("PRAGMA journal_mode = DELETE")  # A single file, which opens on read-only media.
        draft.replace(target)
    return records


def restore(home: Path, source: Path, clock: Clock) -> Restored:
    """The copy is checked and made safe first, so the home changes in one step or not at all."""
    command = "pg_restore --clean --if-exists --single-transaction --dbname={url}"
    live = _database_file(home, f"{command} {shlex.quote(str(source))} && groundwork restore --in-place")
    if not source.is_file():
        raise UserError(f"{source}: there is no such file; name one that `groundwork backup` wrote")
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = sqlite.MailboxLock(home)
    if not lock.hold():
        raise UserError(_STOP_IT)
    try:
        with _checked_copy(source, home, clock, str(source)) as (draft, store, _):
            with store.write() as tx:
                taken, paused = make_safe(tx)
            return Restored(taken, paused, _replace(live, draft, clock()))
    finally:
        lock.release()


def restore_in_place(home: Path, clock: Clock) -> Restored:
    """For a database that other means have put back: pg_restore, or a snapshot of the disk."""
    with open_app(home, clock) as app:
        if not app.store.mailbox_lock.hold():
            raise UserError(_STOP_IT)
        _verify(app.store, "the database")
        with app.store.write() as tx:
            return Restored(*make_safe(tx))


def _database_file(home: Path, postgres_command: str) -> Path:
    given = load_settings(home).database_url
    if not given:
        return home / sqlite.FILE_NAME
    url = database_url(given)
    if not is_postgresql(url):
        return Path(url.database or "")
    bare = url._replace(drivername="postgresql", password=None).difference_update_query(["password"])
    command = postgres_command.replace("{url}", shlex.quote(bare.render_as_string()))
    raise UserError(
        "this home's data is in PostgreSQL, so use its own tool (if shared, as a superuser; see "
        f"docs/postgresql.md): {command}"
    )


def _reading(path: Path) -> closing[sqlite3.Connection]:
    read_only = f"{path.absolute().as_uri()}?mode=ro"
    return closing(sqlite3.connect(read_only, uri=True, timeout=sqlite.BUSY_SECONDS))


def _is_backup(path: Path) -> bool:
    if path.stat().st_size == 0:  # As `mktemp` leaves it.
        return True
    try:
        with _reading(path) as database:
            query = "SELECT 1 FROM home_state WHERE backed_up_at IS NOT NULL"
            if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'mark'").fetchone():  # Before 0004.
                query = "SELECT 1 FROM mark WHERE name = 'backed_up_at' AND value != ''"
            return bool(database.execute(query).fetchone())
    except sqlite3.Error:
        return False


def _copy(source: Path, target: Path) -> None:
    """SQLite's backup gives a consistent copy, even while others have either file open."""
    target.touch(mode=0o600)
    with _reading(source) as origin, closing(sqlite3.connect(target, timeout=sqlite.BUSY_SECONDS)) as copy:
        origin.backup(copy)


@contextmanager
def _checked_copy(source: Path, beside: Path, clock: Clock, name: str) -> Iterator[tuple[Path, Store, int]]:
    with TemporaryDirectory(dir=beside, prefix=".groundwork-") as folder:
        draft = Path(folder) / sqlite.FILE_NAME
        try:
            _copy(source, draft)
            with _reading(draft) as copy:
                if copy.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                    raise sqlite3.DatabaseError("it fails SQLite's integrity check")
                copy.execute("SELECT 1 FROM alembic_version, record LIMIT 1")
            with closing(Store(draft.parent, None, clock)) as store:
                yield draft, store, _verify(store, name)
        except (sqlite3.Error, DatabaseError) as error:
            raise UserError(
                f"{name} could not be copied whole ({getattr(error, 'orig', error)}), and nothing has "
                "changed. Check the disk space; if it is damaged or not Groundwork's, use another backup"
            ) from None


def _verify(store: Store, name: str) -> int:
    try:
        with store.read() as tx:
            return sum(head.seq for head in check_ledgers(tx))
    except Mismatch as error:
        problem = f"{name} has been altered ({error})"
        raise UserError(f"{problem}, and nothing has changed; use an earlier backup") from None


def _replace(live: Path, draft: Path, now: datetime) -> Path | None:
    """Returns where the replaced database is kept."""
    aside = None
    if live.exists():
        stem = f"{live.name}.replaced-{now:%Y%m%d-%H%M%S}"
        aside = live.with_name(f"{stem}-{os.urandom(2).hex()}")
        try:
            _copy(live, aside)
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError):  # No room, or locked; not damage.
                aside.unlink()
                raise
            for suffix in _COMPANIONS:
                if Path(f"{live}{suffix}").exists():
                    shutil.move(f"{live}{suffix}", f"{aside}{suffix}")
    _copy(draft, live)
    return aside
