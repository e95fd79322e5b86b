"""Runs the commands in a member's mail, and answers it."""

from dataclasses import replace

from bot.model.errors import UserError
from bot.model.notice import Quote, Text
from bot.model.tokens import redact
from bot.store.tables.actions import Purpose
from bot.store.tables.mail import Filed, Message
from bot.store.transaction import Tx
from bot.workflow.answers.mailing import offer
from bot.workflow.asks.base import HOW_TO_TEACH
from bot.workflow.commands.base import CommandLine, CommandResult, Request
from bot.workflow.commands.parsing import commands_in
from bot.workflow.commands.performing import perform
from bot.workflow.commands.signature import writer_of
from bot.workflow.filing.which_project import file_by_route
from bot.workflow.home.app import App
from bot.workflow.home.incoming import Incoming

_LONGEST_QUOTE = 600


def run_command(app: App, tx: Tx, command: CommandLine, incoming: Incoming, *, alone: bool = False) -> bool:
    """Runs it and, unless `alone`, those below it. Returns whether the whole mail was understood."""
    writer = writer_of(tx, incoming.letter)
    commands, unread = ([command], []) if alone else commands_in(command, incoming.letter, writer)
    results = [_answer(app, tx, each, incoming, bool(unread)) for each in commands]
    said, *further = results
    for each in further:
        blocks, files = (*said.blocks, *each.blocks), (*said.files, *each.files)
        items = tuple({item.id: item for item in (*said.items, *each.items)}.values())
        said = CommandResult(f"Your {len(further) + 1} commands", blocks, items, files)
    if unread:
        quote = Quote(redact("\n".join(unread))[:_LONGEST_QUOTE])
        how = Text(f"Send each command on a line of its own, at the top of a mail. {HOW_TO_TEACH}", "muted")
        heading = Text("I did not act on these words:", "strong")
        said = replace(said, blocks=(heading, quote, how, *said.blocks))
    if incoming.letter.forwarded:
        _keep_forward(app, tx, incoming, awaits_project=command.name == "NEW" and said.shows_back)
    reply_with(tx, incoming, said)
    return not (unread or any(each.refused for each in results))


def reply_with(tx: Tx, incoming: Incoming, said: CommandResult) -> None:
    mail = (tx, incoming.letter.sender, Purpose.ANSWER, said.subject, said.items, *said.around_items)
    offer(*mail, answering=incoming.answering, files=said.files)


def _answer(app: App, tx: Tx, command: CommandLine, incoming: Incoming, has_remarks: bool) -> CommandResult:
    letter = incoming.letter
    words = (redact(command.argument), redact(command.below))
    try:
        if command.command.only_alone and has_remarks:
            raise UserError(
                f"{command.name} takes effect at once. If you mean now, send it with no other words."
            )
        return perform(command.command, Request(app, tx, letter.sender, *words, letter, incoming.id))
    except UserError as error:
        problems = tuple(map(Text, error.problems))
        return CommandResult(f"{command.name}: nothing has changed", problems, refused=True)


def _keep_forward(app: App, tx: Tx, incoming: Incoming, awaits_project: bool) -> None:
    """Files the mail that was forwarded below a command."""
    message = tx.one(Message, incoming.id)
    if message.state is not Filed.COMMAND:
        return  # The command has filed it.
    if awaits_project:
        message.state, message.reason = Filed.UNFILED, "it will be filed once its new project is approved"
    else:
        file_by_route(app, tx, message, incoming)
