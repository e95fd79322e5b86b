"""An assistant's command that by mail would apply at once. It is run for whoever says yes to it."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from bot.ledger.records import HOME_CHAIN
from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.model.notice import Block, Code, Notice, Text
from bot.notices.plain import as_text
from bot.outbox.notices import queue
from bot.store.tables.actions import Purpose
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.transaction import Tx
from bot.workflow.commands.base import Command, Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.parsing import parse_command
from bot.workflow.commands.performing import perform
from bot.workflow.home.app import App
from bot.workflow.home.plans import keeping_plans


@dataclass(frozen=True)
class _DatedRequest(Request):
    """Its "Friday" counts from the day of the proposal, however late the yes comes."""

    @property
    def written_at(self) -> datetime:
        return (self.letter and self.letter.date) or self.tx.now


class Effect(NamedTuple):
    """What a command did in a rehearsal."""

    projects: tuple[str, ...]  # The chains that it wrote to: none, if it changed nothing.
    subject: str
    answer: str


def command_of(text: str) -> Command:
    if (line := parse_command(text)) is None:
        raise UserError("Those words are no command. HELP lists them.")
    return line.command


def _request(app: App, tx: Tx, letter: Letter) -> Request:
    line = parse_command(letter.text)
    assert line is not None  # `command_of` has found it.
    if unread := line.unread or ("" if line.takes_lines_below else line.below):
        raise UserError(f"Give one command at a time, without “{unread[:200]}”.")
    return _DatedRequest(app, tx, letter.sender, line.argument, line.below, letter)


def rehearse(app: App, tx: Tx, letter: Letter) -> Preview | Effect:
    """Runs the letter's command as its sender, and keeps nothing of it."""
    with keeping_plans(), tx.rehearsal() as trial:
        result = command_of(letter.text).run(_request(app, trial, letter))
        if isinstance(result, Preview):
            return result
        blocks: list[Block] = [*result.blocks]
        for item in result.items:
            blocks += item.blocks if item.title == result.subject else (Text(item.title), *item.blocks)
        # A ledger head from a rehearsal would never verify, and a receipt may hold a private note.
        answer = as_text(block for block in blocks if not isinstance(block, Code)).strip()
        chains = sorted({*trial.recorded} - {HOME_CHAIN} or {*trial.recorded})
        return Effect(tuple(chains), result.subject, answer)


class ProposedCommand(Change):
    kind = ItemKind.PROPOSED_COMMAND

    text: str
    projects: tuple[str, ...]  # With `shown`, what its rehearsal did.
    shown: str

    def apply(self, app: App, tx: Tx, item: Item) -> str:
        by = item.decided_by
        letter = Letter("", by, "", item.created_at, self.text, self.text)
        effect = rehearse(app, tx, letter)
        if isinstance(effect, Preview) or (effect.projects, effect.subject) != (self.projects, self.shown):
            raise UserError("It would no longer do what I showed you. Mail the command if you still want it.")
        result = perform(command_of(self.text), _request(app, tx, letter))
        for raised in result.items:
            if raised.state is ItemState.OPEN:
                raised.mail_at, raised.urgent = tx.now, True
        if result.files:
            queue(tx, by, Purpose.ANSWER, Notice(result.subject, result.blocks, result.files))
        return f"{result.subject}."
