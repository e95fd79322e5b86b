"""`mcp`: the MCP server on stdio, and the Claude Code plugin's hook."""

import argparse
import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING

from bot.model.errors import UserError

if TYPE_CHECKING:
    from bot.routing import Directory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--as", dest="member", metavar="MEMBER", help="whom it works for; default: the only lead or starter")
    add("--guard", action="store_true", help="act as the plugin's hook, on one event from standard input")


def run_command(options: argparse.Namespace) -> None:
    if options.guard:
        _guard()
    elif find_spec("mcp") is None:
        raise UserError(
            "the MCP server needs the extra `mcp`: run `pip install '.[mcp]'` in Groundwork's folder, "
            "or `pip install 'groundwork-bot[mcp]'`"
        )
    else:
        _serve(options.member)


def _serve(named: str | None) -> None:
    from bot.daemon.logs import set_up_logging
    from bot.mcp.server import Server
    from bot.workflow.assistant.asking import admit
    from bot.workflow.commands.phrases import checked_address
    from bot.workflow.home.app import open_app

    with open_app() as app:
        set_up_logging(app.settings.secrets, quiet=True)
        member = checked_address(named) if named else ""
        if member:  # With nobody named it starts anyway, and its tools say what is missing.
            admit(app, member)
        Server(app, member).run()


def _guard() -> None:
    from bot.mcp.guard import answer

    print(answer(_directory, sys.stdin.buffer.read().decode(errors="replace")), end="")


def _directory() -> "Directory":
    """Without reference numbers, which would need every schedule."""
    from bot.routing import Directory
    from bot.store.tables.projects import ProjectRow
    from bot.workflow.home.app import open_app

    with open_app() as app, app.store.read() as tx:
        return Directory(app.settings.address, [row.terms for row in tx.find(ProjectRow, archived=False)], {})
