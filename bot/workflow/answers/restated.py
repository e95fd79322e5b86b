"""A command that Claude made of a member's words is shown back. Nothing happens before their yes."""

from dataclasses import dataclass, replace

from bot.approvals.items import close, open_item
from bot.model.errors import UserError
from bot.model.notice import Block, Text
from bot.outbox.states import expiry
from bot.store.tables.actions import Purpose
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.mailing import offer
from bot.workflow.commands.base import Change, CommandResult, Request
from bot.workflow.commands.parsing import parse_command
from bot.workflow.commands.performing import perform
from bot.workflow.home.app import App


@dataclass(frozen=True, slots=True)
class Rehearsed:
    """What a command would do."""

    line: str
    project: str
    acts_at_once: bool
    title: str
    blocks: tuple[Block, ...]


class _RollBack(Exception):
    pass


def rehearse(app: App, member: str, project: str, line: str) -> Rehearsed:
    """Runs it in a transaction that is rolled back. Raises the UserError that it would answer with."""
    command = parse_command(line)
    if command is None:
        raise UserError("That is no command.")
    word = command.command
    found = Rehearsed(line, project, False, f"{line}?", (Text(f"{word.name}: {word.summary}.", "muted"),))
    try:
        with app.store.write() as tx:
            result = word.run(Request(app, tx, member, command.argument, ""))
            if not isinstance(result, Change) and not word.only_tells:
                found = replace(found, acts_at_once=True)
                if result.shows_back:
                    found = replace(found, title=result.items[0].title, blocks=result.items[0].blocks)
            raise _RollBack
    except _RollBack:
        return found


def restate(app: App, tx: Tx, member: str, message: int, command: Rehearsed) -> CommandResult:
    if not command.acts_at_once:
        return _run(app, tx, member, command.line, message)
    item = open_item(
        tx,
        ItemKind.CHANGE,
        command.project,
        command.title,
        *command.blocks,
        payload={"restated": command.line},
        message=message,
        addressee=member,
        mail_at=None,
        expires_at=expiry(tx.one(ProjectRow, command.project).terms, tx.now),
    )
    return CommandResult(item.title, (), (item,), shows_back=True)


def obey(app: App, tx: Tx, item: Item, member: str) -> str | None:
    """Runs the restated command after a yes. Returns the reply, or None if the caller is to approve the item.

    The command may ask the same question that the member has just answered. The item then takes over that
    question, so that one yes is enough and can be undone from the same mail.
    """
    said = _run(app, tx, member, item.payload["restated"], item.message)
    raised = said.items[0] if said.shows_back else None
    if raised and (raised.title, raised.blocks) == (item.title, item.blocks):
        item.kind, item.project, item.fact, item.payload = (
            raised.kind,
            raised.project,
            raised.fact,
            raised.payload,
        )
        close(raised, "answered already", member)
        return None
    if said.items or said.files:
        offer(tx, member, Purpose.ANSWER, said.subject, said.items, said.blocks, files=said.files)
        return "I have sent you the result in a mail of its own."
    return " ".join(block.text for block in said.blocks if isinstance(block, Text)) or said.subject


def _run(app: App, tx: Tx, member: str, line: str, message: int | None) -> CommandResult:
    command = parse_command(line)
    assert command is not None  # It has been rehearsed.
    return perform(command.command, Request(app, tx, member, command.argument, "", message=message))
