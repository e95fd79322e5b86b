"""The `groundwork` command. Each command's module is imported only when it runs, so `--help` is instant."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import NamedTuple

from bot.model.errors import UserError
from bot.processes.tuning import starting_up, with_room_for_calls


class Command(NamedTuple):
    module: str  # In this package.
    help: str
    run: str = "run_command"  # Its function that is given the options and does the work.
    arguments: str = "add_arguments"  # Its function that declares the options, if there are any.


COMMANDS = {
    "demo": Command("demo", "play the demo in a home of its own"),
    "init": Command("setup", "write groundwork.toml"),
    "login": Command("setup", "sign in to Gmail or Microsoft 365", "login_command", arguments=""),
    "doctor": Command("doctor", "check each connection and say how to fix it"),
    "add": Command("projects", "load a site folder, or apply what changed in it"),
    "run": Command("run", "run the daemon"),
    "import": Command("history", "file old mail; sends nothing, obeys nothing"),
    "read": Command("read", "show how mail is understood"),
    "inspect": Command("inspect", "check and forecast a site folder or a schedule file"),
    "status": Command("lists", "what each project waits on", run="status_command"),
    "inbox": Command("lists", "where mail was filed", run="inbox_command"),
    "outbox": Command("lists", "proposed outside actions", run="outbox_command"),
    "ledger": Command("lists", "the ledger's records", run="ledger_command"),
    "say": Command("say", "give any command that a member can mail"),
    "mcp": Command("mcp", "serve Claude and other MCP clients, which propose and never approve"),
    "verify": Command("verify", "check the ledgers, a receipt, a pack or a mail that carries a head"),
    "evidence": Command("evidence", "write an evidence pack"),
    "digest": Command("digest", "show or send the weekly digest"),
    "replay": Command("replay", "backtest a past project"),
    "eval": Command("evaluate", "grade a planner through the real gateway"),
    "cost": Command("cost", "what Claude has cost"),
    "browsers": Command("browsers", "list or revoke enrolled browsers"),
    "backup": Command("backup", "copy the home's data while the daemon runs"),
    "restore": Command("backup", "bring a backup back, paused", "restore_command", "restore_arguments"),
    "move": Command("database", "move this home's data into PostgreSQL", "move_command", "move_arguments"),
    "database": Command("database", "set up a PostgreSQL database that organisations share"),
    "delete": Command("delete", "delete a project for good"),
}


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="groundwork",
        description="Tracks what a finish date waits on, and chases it under a written mandate.",
        epilog="State lives in $GROUNDWORK_HOME (default ~/.groundwork).",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        own_parser = commands.add_parser(name, help=command.help, description=command.help)
        if arguments and arguments[0] == name:
            module = import_module(f"bot.cli.{command.module}")
            if command.arguments:
                getattr(module, command.arguments)(own_parser)
            own_parser.set_defaults(run=getattr(module, command.run))
    return parser.parse_args(arguments or ["--help"])


def _parse_own() -> argparse.Namespace:
    with starting_up():
        return _parse(sys.argv[1:])


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # The process is ours, not a caller's.
        return with_room_for_calls(lambda: _run(_parse_own))
    return _run(lambda: _parse(arguments))


def _run(parse: Callable[[], argparse.Namespace]) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        options = parse()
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
