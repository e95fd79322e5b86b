"""`backup` and `restore`."""

import argparse
from pathlib import Path

from bot.cli.output import show
from bot.model.clock import system_clock
from bot.workflow.home.health import when
from bot.workflow.home.settings import home_folder
from bot.workflow.operations.backups import back_up, restore, restore_in_place


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="where to write it; only an earlier backup is replaced"
    )


def run_command(options: argparse.Namespace) -> None:
    records = back_up(home_folder(), options.file, system_clock)
    wrote = f"Wrote {options.file}; its {records} ledger records verify."
    show(f"{wrote} It holds all mail, and no settings or passwords.")


def restore_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", type=Path, nargs="?", metavar="FILE", help="what `groundwork backup` wrote")
    source.add_argument(
        "--in-place", action="store_true", help="the database is back already, by pg_restore or a snapshot"
    )


def restore_command(options: argparse.Namespace) -> None:
    home = home_folder()
    if options.in_place:
        done = restore_in_place(home, system_clock)
    else:
        done = restore(home, options.file, system_clock)
    back_to = f" to {when(done.taken)}" if done.taken else ""
    show(f"Restored{back_to}. Paused: {', '.join(done.paused) or 'no project'}.")
    if done.replaced:
        show(f"The replaced database is kept as {done.replaced}.")
    show("Earlier tokens are void, and commands that have arrived so far are not obeyed. News is still read.")
    show("Start `groundwork run`. Approvers are told, and each mails RESUME when ready.")
