"""`database`: what the administrator of a shared PostgreSQL database does."""

import argparse

from bot.cli.output import show
from bot.workflow.operations.sharing import add_organisation, upgrade_tables

_URL_HELP = (
    "postgresql://ROLE@HOST/DATABASE of the database's owner; $PGPASSWORD or ~/.pgpass may hold its password"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tasks = parser.add_subparsers(dest="task", required=True)
    add = tasks.add_parser("add", help="add an organisation, making the tables and its role if need be")
    add.add_argument("role", metavar="NAME", help="the organisation's role")
    for task in (add, tasks.add_parser("migrate", help="make the tables, or upgrade them to this release")):
        task.add_argument("url", metavar="URL", help=_URL_HELP)


def run_command(options: argparse.Namespace) -> None:
    if options.task == "migrate":
        show(f"The tables are up to date. Organisations: {', '.join(upgrade_tables(options.url)) or 'none'}.")
        return
    url, is_new = add_organisation(options.url, options.role)
    password = "Its password is shown only now" if is_new else "Its role keeps the password that it had"
    show(f"{options.role} is an organisation here. {password}. Put this at the top of its groundwork.toml:")
    show(f'database_url = "{url}"')
