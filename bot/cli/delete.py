"""`delete`."""

import argparse
import sys

from bot.cli.output import show
from bot.model.errors import UserError
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.app import open_app
from bot.workflow.operations.deleting import delete_project
from bot.workflow.projects.lifecycle import OPERATOR


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("key", metavar="KEY", help="the project's key; you are asked to type it again")


def run_command(options: argparse.Namespace) -> None:
    with open_app() as app:
        with app.store.read() as tx:
            name = _project(tx, options.key).terms.name
        show(f"This deletes {name} for good: its schedule, its mail and its ledger. ARCHIVE would keep them.")
        print(f"Type {options.key} to go on: ", end="", flush=True)
        if sys.stdin.readline().strip() != options.key:
            raise UserError("that is not the key, so nothing was deleted")
        with app.store.write() as tx:
            head = delete_project(tx, _project(tx, options.key), OPERATOR)
    show(f"Deleted {name}. Its ledger ended at record {head.seq}, with the hash {head.hash}, which is kept.")
    show("Copies in the mailbox and in backups are not touched.")


def _project(tx: Tx, key: str) -> ProjectRow:
    if row := tx.get(ProjectRow, key):
        return row
    keys = ", ".join(row.key for row in tx.find(ProjectRow)) or "none"
    raise UserError(f"no project has the key {key}; the keys are: {keys}")
