"""A command that was made of a member's plain words is shown back. Nothing happens before their yes."""

from dataclasses import dataclass, replace
from datetime import timedelta

from bot.model.errors import UserError
from bot.model.notice import Block, Notice, Pairs, Text
from bot.outbox.notices import queue
from bot.store.tables.actions import Purpose
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.transaction import Tx
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.parsing import parse_command
from bot.workflow.commands.performing import perform
from bot.workflow.home.app import App
from bot.workflow.statements.own_word import OwnWord


class Restated(Change):
    kind = ItemKind.RESTATED

    line: str

    def undo_time(self, usual: timedelta) -> timedelta:
        """A chase could leave while a PAUSE waited."""
        command = parse_command(self.line)
        return timedelta() if command and command.name in ("PAUSE", "DRY RUN") else usual

    def apply(self, app: App, tx: Tx, item: Item) -> str:
        result = _run(app, tx, item.decided_by, self.line, item.message)
        raised = [each for each in result.items if each.state is ItemState.OPEN]
        for each in raised:
            each.mail_at, each.urgent = tx.now, True
        if raised or result.files:
            queue(tx, item.decided_by, Purpose.ANSWER, Notice(result.subject, result.blocks, result.files))
            return "I have sent you the result in a mail of its own."
        blocks = (*result.blocks, *(block for each in result.items for block in each.blocks))
        told = [block.text for block in blocks if isinstance(block, Text)]
        told += [
            f"{name}: {value}." for block in blocks if isinstance(block, Pairs) for name, value in block.rows
        ]
        return " ".join(told) or result.subject


@dataclass(frozen=True, slots=True)
class Rehearsed:
    """What a command would do."""

    line: str
    project: str
    acts_at_once: bool
    title: str
    blocks: tuple[Block, ...]
    step: str = ""


class _RollBack(Exception):
    pass


def rehearse(app: App, member: str, project: str, line: str) -> Rehearsed:
    """Runs it in a transaction that is rolled back. Raises the UserError that it would answer with."""
    command = parse_command(line)
    if command is None:
        raise UserError("That is no command.")
    entry = command.command
    found = Rehearsed(line, project, False, f"{line}?", (Text(f"{entry.name}: {entry.summary}.", "muted"),))
    try:
        with app.store.write() as tx:
            result = entry.run(Request(app, tx, member, command.argument, ""))
            if not isinstance(result, Preview) and not entry.only_tells:
                found = replace(found, acts_at_once=True)
                for item in result.items:
                    if item.kind is OwnWord.kind:  # What it would do to the finish.
                        found = replace(found, blocks=item.blocks, step=item.step)
            raise _RollBack
    except _RollBack:
        return found


def restate(app: App, tx: Tx, member: str, message: int | None, command: Rehearsed) -> CommandResult:
    if not command.acts_at_once:
        return _run(app, tx, member, command.line, message)
    item = Restated(line=command.line).open(
        tx,
        command.project,
        command.title,
        *command.blocks,
        step=command.step,
        message=message,
        addressee=member,
        mail_at=None,
    )
    return CommandResult(item.title, (), (item,), shows_back=True)


def _run(app: App, tx: Tx, member: str, line: str, message: int | None) -> CommandResult:
    command = parse_command(line)
    assert command is not None  # It has been rehearsed.
    return perform(command.command, Request(app, tx, member, command.argument, "", message=message))
