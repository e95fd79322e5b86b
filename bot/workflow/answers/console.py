"""A member's words, given at the command line: the same code as by mail, with no mail to them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlmodel import col

from bot.approvals.answers import Answer, Verb, parse_answers
from bot.approvals.authority import Authority
from bot.approvals.items import is_open
from bot.ledger.records import HOME_CHAIN
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.tokens import redact
from bot.model.wording import listed
from bot.outbox.notices import dequeue
from bot.store.tables.actions import NoticeRow
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.amending import amend_item
from bot.workflow.answers.decisions import answer_item
from bot.workflow.answers.kinds import ask_of
from bot.workflow.asks.turn import Turn
from bot.workflow.commands.base import CommandLine, CommandResult, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.new import NewProject
from bot.workflow.commands.parsing import commands_in, parse_command
from bot.workflow.commands.performing import perform
from bot.workflow.commands.signature import writer_of
from bot.workflow.commands.update import Reissue
from bot.workflow.home.app import App
from bot.workflow.home.members import projects_of

VIA = "command line"


def only_lead(tx: Tx) -> str:
    drafters = {item.addressee for item in NewProject.pending(tx)}
    leads = sorted({row.terms.lead.email for row in tx.find(ProjectRow)} or drafters)
    if len(leads) != 1:
        raise UserError(f"say who you are with --as {listed(leads, 'or') or 'ADDRESS'}")
    return leads[0]


def say(
    app: App, letter: Letter, guess: Callable[[Tx], CommandResult | None] = lambda _: None
) -> CommandResult:
    command, member = parse_command(redact(letter.new_text)), letter.sender
    if (draft := _draft_meant(app, member, command)) is not None:
        return amend(app, letter, draft)
    if command is None:
        with _without_mail_to(app, member) as tx:
            if guessed := guess(tx):
                return guessed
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


def can_amend(app: App, item_id: int) -> bool:
    with app.store.read() as tx:
        return _is_draft(tx.one(Item, item_id))


def refuse_unread_sheet(app: App, item_id: int) -> None:
    """So that a script which says --yes fails."""
    with app.store.read() as tx:
        ask = ask_of(tx.one(Item, item_id))
    if isinstance(ask, NewProject | Reissue) and ask.sheet and ask.sheet.problems:
        raise UserError(f"nothing has changed: {ask.sheet.name} could not be read")


def amend(app: App, letter: Letter, item_id: int) -> CommandResult:
    """Words about a draft: a correction, a yes or a no."""
    member, words = letter.sender, redact(letter.new_text)
    if (answers := parse_answers(words)) in ([Answer(Verb.YES)], [Answer(Verb.NO)]):
        return CommandResult(settle(app, member, item_id, answers[0].verb is Verb.YES), ())
    with _without_mail_to(app, member) as tx:
        turn = Turn(app, tx, tx.one(Item, item_id), member, words, tx.now, timedelta())
        if not (amended := amend_item(turn, letter, VIA, undo=False)):
            raise UserError(f"those words are no command, and change nothing in “{turn.item.title}”")
        if amended.is_approved:
            return CommandResult(amended.item.title, amended.blocks)
        return CommandResult(amended.item.title, amended.blocks, (amended.item,), shows_back=True)


def _is_draft(item: Item) -> bool:
    ask = ask_of(item)
    return isinstance(ask, NewProject) or (isinstance(ask, Reissue) and ask.sheet is not None)


def _draft_meant(app: App, member: str, command: CommandLine | None) -> int | None:
    """Their newest open one, unless the words are a command that has a project to go to."""
    with app.store.read() as tx:
        if command and (
            command.name in ("NEW", "HELP", "RECEIPT", "LOOKAHEAD")
            or (projects_of(tx, member) and not command.argument.isdigit())
        ):
            return None
        shown_here = Change.find(
            tx, col(Item.message).is_(None) | (Item.addressee == member), state=ItemState.OPEN
        )
        theirs = (
            item for item in shown_here if is_open(tx, item) and Authority(tx).may_approve(item, member)
        )
        return max((item.id for item in theirs if _is_draft(item)), default=None)


@contextmanager
def _without_mail_to(app: App, member: str) -> Iterator[Tx]:
    with app.store.write() as tx:
        before = tx.last_id(NoticeRow)
        yield tx
        for notice in tx.find(NoticeRow, NoticeRow.id > before, NoticeRow.recipient == member):
            dequeue(notice)
