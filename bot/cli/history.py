"""`import`."""

import argparse
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from bot.cli.output import show
from bot.mail.files import messages_in
from bot.model.wording import count
from bot.workflow.home.app import open_app
from bot.workflow.intake.importing import import_mail
from bot.workflow.reports.listings import inbox_counts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help=".eml, .msg, mbox, Maildir or a folder"
    )


def run_command(options: argparse.Namespace) -> None:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    messages = (raw for path in options.paths for _, raw in messages_in(path))
    with open_app() as app:
        with app.store.read() as tx:
            before = inbox_counts(tx)
        with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
            task = bar.add_task("Filing", total=None)
            total = import_mail(app, messages, lambda done, of: bar.update(task, completed=done, total=of))
        with app.store.read() as tx:
            added = {state: number - before.get(state, 0) for state, number in inbox_counts(tx).items()}
    parts = [f"{number:,} {state.replace('_', ' ')}" for state, number in added.items() if number]
    if (known := total - sum(added.values())) > 0:
        parts.append(f"{known:,} known already")
    show(f"{count(total, 'message')}{': ' if parts else ''}{', '.join(parts)}.")
    if total:
        show("Nothing was sent or obeyed. `groundwork inbox` says where each went, and why.")
