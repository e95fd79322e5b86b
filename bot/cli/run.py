"""`run`."""

import argparse
import logging
import sys

from bot.daemon.logs import set_up_logging
from bot.workflow.home.app import open_app
from bot.workflow.home.settings import trial_warning


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--once", action="store_true", help="fetch, do all that is due, and exit")


def run_command(options: argparse.Namespace) -> None:
    with open_app() as app:
        set_up_logging(app.settings.secrets, quiet=options.once)
        warning = trial_warning(app.home, app.settings)
        if options.once:
            from bot.daemon.once import run_once

            if warning:
                print(f"groundwork: {warning}", file=sys.stderr)
            run_once(app)
        else:
            from bot.daemon.service import serve  # The scheduler is slow to import.

            if warning:
                logging.getLogger(__name__).warning(warning)
            serve(app)
