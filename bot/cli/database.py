"""PostgreSQL: `database` for the administrator of a shared one, and `move` to leave SQLite for it."""

import argparse

from bot.cli.output import show
from bot.model.clock import system_clock
from bot.workflow.home.settings import FILE_NAME, home_folder
from bot.workflow.operations.moving import move
from bot.workflow.operations.sharing import add_organisation, upgrade_tables

_URL, _PASSWORD = "postgresql://ROLE@HOST/DATABASE", "$PGPASSWORD or ~/.pgpass may hold its password"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tasks = parser.add_subparsers(dest="task", required=True)
    add = tasks.add_parser("add", help="add an organisation, making the tables and its role if need be")
    add.add_argument("role", metavar="NAME", help="the organisation's role")
    for task in (add, tasks.add_parser("migrate", help="make the tables, or upgrade them to this release")):
        task.add_argument("url", metavar="URL", help=f"{_URL} of the database's owner; {_PASSWORD}")


def run_command(options: argparse.Namespace) -> None:
    if options.task == "migrate":
        show(f"The tables are up to date. Organisations: {', '.join(upgrade_tables(options.url)) or 'none'}.")
        return
    url, is_new = add_organisation(options.url, options.role)
    password = "Its password is shown only now" if is_new else "Its role keeps the password that it had"
    show(f"{options.role} is an organisation here. {password}. Put this at the top of its groundwork.toml:")
    show(f'database_url = "{url}"')


def move_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help=f"{_URL}; {_PASSWORD}")


def move_command(options: argparse.Namespace) -> None:
    home = home_folder()
    moved = move(home, options.url, system_clock)
    show(f"Copied {moved.rows} rows. Every table's count matches, and {moved.records} ledger records verify.")
    with_password = ", with the real password" if "PASSWORD" in moved.target else ""
    show(f"Before you start `groundwork run`, put this at the top of {home / FILE_NAME}{with_password}:")
    show(f'database_url = "{moved.target}"')
    show(f"{moved.source} is unchanged, and is no longer used.")
