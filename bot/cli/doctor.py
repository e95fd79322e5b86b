"""`doctor`."""

import argparse
import sys

from bot.cli.output import json_option, print_json, show
from bot.model.errors import UserError
from bot.workflow.home.settings import home_folder
from bot.workflow.operations.doctor import examine
from bot.workflow.operations.findings import Grade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wait", type=float, default=60, metavar="SECONDS", help="for each test mail (default: 60)"
    )
    json_option(parser)


def run_command(options: argparse.Namespace) -> None:
    failures = []
    for check, grade, words in examine(home_folder(), options.wait):
        if options.json:
            print_json({"check": check, "result": grade, "detail": words})
        else:
            show(f"{grade.upper() if grade is Grade.FAILED else grade:8}{check:12}{words}")
        sys.stdout.flush()
        if grade is Grade.FAILED:
            failures.append(f"{check}: {words}")
    if failures:
        # On a terminal they have just been read; a script may keep standard error alone.
        problems = ["fix what is marked FAILED, and run this again"] if sys.stderr.isatty() else failures
        raise UserError(*problems)
