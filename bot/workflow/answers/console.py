"""A member's words, given at the command line: the same code as by mail, with no mail to them."""

from collections.abc import Iterator
from contextlib import contextmanager

from bot.approvals.answers import Answer, Verb
from bot.ledger.records import HOME_CHAIN
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.tokens import redact
from bot.model.wording import listed
from bot.outbox.notices import dequeue
from bot.store.tables.actions import NoticeRow
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.decisions import answer_item
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.commands.parsing import commands_in, parse_command
from bot.workflow.commands.performing import perform
from bot.workflow.commands.signature import writer_of
from bot.workflow.home.app import App

VIA = "command line"


def only_lead(tx: Tx) -> str:
    leads = sorted({row.terms.lead.email for row in tx.find(ProjectRow)})
    if len(leads) != 1:
        raise UserError(f"say who you are with --as {listed(leads, 'or') or 'ADDRESS'}")
    return leads[0]


def say(app: App, letter: Letter) -> CommandResult:
    command, member = parse_command(redact(letter.new_text)), letter.sender
    if command is None:
        raise UserError("those words are no command; `groundwork say help` lists them")
    with _without_mail_to(app, member) as tx:
        is_member = any(row.terms.member(member) for row in tx.find(ProjectRow))
        if not is_member and command.name not in ("NEW", "HELP"):
            raise UserError(f"{member} is on no project; give a member's address with --as")
        commands, unread = commands_in(command, letter, writer_of(tx, letter))
        if (
            extra := [each.typed for each in commands[1:]] + unread
        ):  # With --yes, nobody would see it left out.
            raise UserError(f"nothing has changed: give one command at a time, without “{redact(extra[0])}”")
        tx.record(HOME_CHAIN, "command.given", word=command.name, by=member, via=VIA)
        return perform(command.command, Request(app, tx, member, command.argument, command.below, letter))


def settle(app: App, member: str, item_id: int, is_yes: bool) -> str:
    """An answer here is typed while looking at the change, so it has no undo time."""
    with _without_mail_to(app, member) as tx:
        item = tx.one(Item, item_id)
        return answer_item(app, tx, item, member, Answer(Verb.YES if is_yes else Verb.NO), VIA, undo=False)


@contextmanager
def _without_mail_to(app: App, member: str) -> Iterator[Tx]:
    with app.store.write() as tx:
        before = tx.last_id(NoticeRow)
        yield tx
        for notice in tx.find(NoticeRow, NoticeRow.id > before, NoticeRow.recipient == member):
            dequeue(notice)
