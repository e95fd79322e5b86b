"""Brings a database up to this release's format, in one transaction."""

from pathlib import Path

from sqlalchemy import Engine, inspect, text

from bot.model.errors import UserError

MIGRATIONS = Path(__file__).parent / "migrations"


def migrate(reader: Engine, writer: Engine) -> None:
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

    with writer.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
