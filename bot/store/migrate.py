"""Brings a database up to this release's format, in one transaction."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from bot.model.errors import UserError

MIGRATIONS = Path(__file__).parent / "migrations"
_ALEMBIC = threading.Lock()  # It keeps its context in a global.


def migrate(reader: Engine, alone: Callable[[], AbstractContextManager[Connection]]) -> None:
    """`alone` begins a transaction that excludes other migrations. Alembic reads the format again in it."""
    known = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
    with reader.connect() as connection:
        versioned = inspect(connection).has_table("alembic_version")
        found = connection.scalar(text("SELECT version_num FROM alembic_version")) if versioned else None
    if found == known[-1]:
        return
    if found and found not in known:
        raise UserError(f"the database has format {found}, from a newer release: upgrade groundwork-bot")

    from alembic import command  # Slow to import, and rarely needed.
    from alembic.config import Config

    with _ALEMBIC, alone() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
