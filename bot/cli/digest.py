"""`digest`."""

import argparse

from bot.cli.output import show
from bot.model.errors import UserError
from bot.model.wording import listed
from bot.notices.plain import as_text
from bot.workflow.chasing.dispatch import Dispatcher
from bot.workflow.home.app import App, open_app
from bot.workflow.home.members import active_projects, members_of
from bot.workflow.reports.digest.content import Digests
from bot.workflow.scheduled.digests import queue_digests


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--send", action="store_true", help="mail it to each member now")
    parser.add_argument("--member", metavar="ADDRESS", help="only this member's; default: all, or the leads'")


def run_command(options: argparse.Namespace) -> None:
    with open_app() as app:
        with app.store.read() as tx:
            rows = active_projects(tx)
            members = members_of(rows)
            if not members:
                raise UserError("there is no project yet: load one with `groundwork add SITE`")
            if options.member and options.member.lower() not in members:
                raise UserError(f"{options.member} is on no project: name {listed(members, 'or')}")
            chosen = [options.member.lower()] if options.member else []
            writer = Digests(app, tx)
            for member in () if options.send else chosen or sorted({row.terms.lead.email for row in rows}):
                notice = writer.for_member(member, [row for row in rows if row.terms.member(member)]).copy()
                show(f"To: {member}\nSubject: {notice.subject}\n\n{as_text(notice.blocks)}")
        if options.send:
            _send(app, chosen or members)


def _send(app: App, members: list[str]) -> None:
    queue_digests(app, members)
    if not app.store.mailbox_lock.hold():
        show(f"Queued for {listed(members)}; the running daemon sends it.")
        return
    dispatcher = Dispatcher(app)
    dispatcher.send_notices(app.store.mailbox_lock.hold)
    if dispatcher.outage:
        raise UserError(f"it is queued, but cannot go yet: {dispatcher.outage}")
    show(f"Handed to the outbox for {listed(members)}.")
