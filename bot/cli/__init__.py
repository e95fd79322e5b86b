"""The `groundwork` command. Each command's module is imported only when it runs, so `--help` is instant."""

import argparse
import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from io import TextIOWrapper

from bot.model.errors import UserError

# Command: its module in this package, and its line of help. The module's `<command>_arguments(parser)`,
# if it has one, declares the options, and its `<command>_command(options)` does the work.
COMMANDS = {
    "demo": ("demo", "play the demo in a home of its own"),
    "init": ("setup", "write groundwork.toml"),
    "login": ("setup", "sign in to Gmail or Microsoft 365"),
    "doctor": ("doctor", "check each connection and print the mend"),
    "add": ("projects", "load a site folder, or apply what changed in it"),
    "run": ("run", "run the daemon"),
    "import": ("history", "file old mail; sends nothing, obeys nothing"),
    "read": ("read", "show how mail is understood"),
    "inspect": ("inspect", "check and forecast a site folder or a schedule file"),
    "status": ("lists", "what each project waits on"),
    "inbox": ("lists", "where mail was filed"),
    "outbox": ("lists", "proposed outside actions"),
    "ledger": ("lists", "the ledger's records"),
    "say": ("say", "give any command that a member can mail"),
    "verify": ("proof", "check the ledgers, a receipt, a pack or a mail that carries a head"),
    "evidence": ("proof", "write an evidence pack"),
    "digest": ("digest", "show or send the weekly digest"),
    "replay": ("replay", "backtest a past project"),
    "eval": ("evaluate", "grade a planner through the real gateway"),
    "cost": ("cost", "what Claude has cost"),
    "browsers": ("browsers", "list or revoke enrolled browsers"),
    "backup": ("backup", "copy the home's data while the daemon runs"),
    "restore": ("backup", "bring a backup back, paused"),
    "move": ("move", "move this home's data into PostgreSQL"),
    "database": ("database", "set up a PostgreSQL database that organisations share"),
    "delete": ("delete", "delete a project for good"),
}
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # Python's own default is passed many times by one schedule.


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="groundwork",
        description="Tracks what a finish date waits on, and chases it under a written mandate.",
        epilog="State lives in $GROUNDWORK_HOME (default ~/.groundwork).",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments and arguments[0] == name:
            module = import_module(f"bot.cli.{module_name}")
            if declare := getattr(module, f"{name}_arguments", None):
                declare(command)
            command.set_defaults(run=getattr(module, f"{name}_command"))
    return parser.parse_args(arguments or ["--help"])


@contextmanager
def _starting_up() -> Iterator[None]:
    """What is imported lives as long as the process, so the garbage collector need never look at it."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        if arguments is None:  # The process is ours, not a caller's.
            with _starting_up():
                options = _parse(sys.argv[1:])
        else:
            options = _parse(arguments)
        return int(options.run(options) or 0)
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except UserError as error:
        problems = error.problems
    except OSError as error:
        problems = (f"{error.filename}: {error.strerror}" if error.filename else str(error),)
    except KeyboardInterrupt:
        return 130
    for problem in problems:
        print(f"groundwork: {problem}", file=sys.stderr)
    return 1
