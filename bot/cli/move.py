"""`move`: from SQLite into PostgreSQL."""

import argparse

from bot.cli.output import show
from bot.model.clock import system_clock
from bot.workflow.home.settings import FILE_NAME, home_folder
from bot.workflow.operations.moving import move


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "url",
        metavar="URL",
        help="postgresql://ROLE@HOST/DATABASE; $PGPASSWORD or ~/.pgpass may hold its password",
    )


def run_command(options: argparse.Namespace) -> None:
    home = home_folder()
    moved = move(home, options.url, system_clock)
    show(f"Copied {moved.rows} rows. Every table's count matches, and {moved.records} ledger records verify.")
    with_password = ", with the real password" if "PASSWORD" in moved.target else ""
    show(f"Before you start `groundwork run`, put this at the top of {home / FILE_NAME}{with_password}:")
    show(f'database_url = "{moved.target}"')
    show(f"{moved.source} is unchanged, and is no longer used.")
