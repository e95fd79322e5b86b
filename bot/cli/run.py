"""`run`."""

import argparse

from bot.daemon.logs import set_up_logging
from bot.model.errors import UserError
from bot.workflow.app import open_app
from bot.workflow.cycle import run_cycle


def run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--once", action="store_true", help="fetch, do all that is due, and exit")


def run_command(options: argparse.Namespace) -> None:
    set_up_logging(quiet=options.once)
    with open_app() as app:
        if not options.once:
            from bot.daemon.service import serve  # The scheduler and the web server are slow to import.

            serve(app)
        elif not app.store.mailbox_lock.hold():
            raise UserError("another `groundwork run` holds this mailbox, and is doing the work")
        elif fault := run_cycle(app).mailbox_fault:
            raise UserError(fault)
