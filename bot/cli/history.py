"""`import`."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from bot.cli.answering import show_items
from bot.cli.output import show
from bot.mail.files import messages_in
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.wording import count
from bot.notices.plain import as_text
from bot.store.tables.mail import Filed, Message, RawMail
from bot.workflow.commands.phrases import checked_address
from bot.workflow.home.app import App, open_app
from bot.workflow.intake.importing import import_mail
from bot.workflow.intake.old_mailbox import draft_from_imported, keep_for_new_project, mail_without_project
from bot.workflow.reports.listings import inbox_counts


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help=".eml, .msg, mbox, Maildir or a folder"
    )
    parser.add_argument("--new", metavar="NAME", help="draft a new project from this mail")
    parser.add_argument("--as", dest="member", metavar="LEAD", help="its lead; default: the mailbox's owner")
    parser.add_argument("--yes", action="store_true", help="start that project without asking")


def run_command(options: argparse.Namespace) -> None:
    messages = (raw for path in options.paths for _, raw in messages_in(path))
    with open_app() as app:
        if options.new:
            _draft(app, keep_for_new_project(app, messages), options)
            return
        _file(app, messages)
        if ids := mail_without_project(app):
            try:
                _draft(app, ids, options)
            except UserError as error:
                show(f"I drafted no project: {error.problems[0]}")


def _draft(app: App, ids: Sequence[int], options: argparse.Namespace) -> None:
    member = checked_address(options.member) if options.member else ""
    member, said = draft_from_imported(app, ids, options.new or "", member)
    show(f"\n{said.subject} Its lead would be {member}.\n\n{as_text(said.blocks)}".rstrip() + "\n")
    # An import in a script must not wait for an answer.
    may_ask = bool(options.new) or sys.stdin.isatty()
    show_items(app, Letter("", member, "", None, "", ""), said, is_yes=options.yes, may_ask=may_ask)


def _file(app: App, messages: Iterable[bytes]) -> None:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with app.store.read() as tx:
        last, filed_before = tx.last_id(RawMail), inbox_counts(tx).get(Filed.FILED, 0)
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("Filing", total=None)
        try:
            total = import_mail(app, messages, lambda done, of: bar.update(task, completed=done, total=of))
        except KeyboardInterrupt:
            console.print("Stopped part way. Run the same import again to finish; nothing is filed twice.")
            raise
    with app.store.read() as tx:
        added = inbox_counts(tx, Message.id > last)
        filed_late = inbox_counts(tx, Message.id <= last).get(Filed.FILED, 0) - filed_before
    parts = [f"{number:,} {state.replace('_', ' ')}" for state, number in added.items()]
    if (known := total - sum(added.values())) > 0:
        parts.append(f"{known:,} known already")
    show(f"{count(total, 'message')}{': ' if parts else ''}{', '.join(parts)}.")
    if filed_late > 0:
        show(f"{count(filed_late, 'message')} from earlier could now be filed.")
    if total:
        show("Nothing was sent or obeyed. `groundwork inbox` says where each went, and why.")
