"""Runs a command, and shows a change back before it takes effect."""

from dataclasses import replace
from datetime import timedelta

from bot.approvals.items import open_item
from bot.model.errors import UserError
from bot.model.notice import Quote, Text
from bot.model.tokens import redact
from bot.outbox.states import expiry
from bot.store.tables.actions import Purpose
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.mail import Filed, Message
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.app import App
from bot.workflow.asks import offer
from bot.workflow.commands.archive import apply_unarchive
from bot.workflow.commands.parsing import commands_in
from bot.workflow.commands.signature import HOW_TO_TEACH, writer_of
from bot.workflow.commands.vocabulary import BY_NAME
from bot.workflow.commands.words import Change, Command, Request, Said, Word
from bot.workflow.incoming import Incoming
from bot.workflow.sorting import file_by_route

NEW_PROJECT_WAITS = timedelta(days=5)
_LONGEST_QUOTE = 600


def run_command(app: App, tx: Tx, command: Command, incoming: Incoming, *, alone: bool = False) -> bool:
    """Runs it and, unless `alone`, those below it. Returns whether the whole mail was understood."""
    member = incoming.letter.sender
    writer = writer_of(tx, incoming.letter)
    commands, unread = ([command], []) if alone else commands_in(command, incoming.letter, writer)
    results = [_answer(app, tx, each, incoming, bool(unread)) for each in commands]
    said, *further = results
    for each in further:
        blocks, files = (*said.blocks, *each.blocks), (*said.files, *each.files)
        items = tuple({item.id: item for item in (*said.items, *each.items)}.values())
        said = Said(f"Your {len(further) + 1} commands", blocks, items, files)
    if unread:
        quote = Quote(redact("\n".join(unread))[:_LONGEST_QUOTE])
        how = Text(f"Send each command on a line of its own, at the top of a mail. {HOW_TO_TEACH}", "muted")
        said = replace(
            said, blocks=(Text("I did not act on these words:", "strong"), quote, how, *said.blocks)
        )
    if incoming.letter.forwarded:
        _keep_forward(app, tx, incoming, awaits_project=command.word.name == "NEW" and said.shows_back)
    offer(
        tx,
        member,
        Purpose.ANSWER,
        said.subject,
        said.items,
        said.blocks,
        answering=incoming.answering,
        files=said.files,
    )
    return not (unread or any(each.refused for each in results))


def _answer(app: App, tx: Tx, command: Command, incoming: Incoming, has_remarks: bool) -> Said:
    letter, word = incoming.letter, command.word
    words = (redact(command.argument), redact(command.below))
    try:
        if word.only_alone and has_remarks:
            raise UserError(
                f"{word.name} takes effect at once. If you mean now, send it with no other words."
            )
        return perform(word, Request(app, tx, letter.sender, *words, letter, incoming.id))
    except UserError as error:
        return Said(f"{word.name}: nothing has changed", tuple(map(Text, error.problems)), refused=True)


def _keep_forward(app: App, tx: Tx, incoming: Incoming, awaits_project: bool) -> None:
    """Files the mail that was forwarded below a command."""
    message = tx.one(Message, incoming.id)
    if message.state is not Filed.COMMAND:
        return  # The command has filed it.
    if awaits_project:
        message.state, message.reason = Filed.UNFILED, "it will be filed once its new project is approved"
    else:
        file_by_route(app, tx, message, incoming)


def perform(word: Word, request: Request) -> Said:
    result = word.run(request)
    return _show_back(word, request, result) if isinstance(result, Change) else result


def _show_back(word: Word, request: Request, change: Change) -> Said:
    """Asks for a yes: from the member, if they may approve it, or else from the approvers."""
    tx = request.tx
    row = tx.one(ProjectRow, change.project) if change.project else None
    is_theirs = row is None or request.is_approver(row)
    asker = () if is_theirs else (Text(f"{request.member} asks for this.", "muted"),)
    item = open_item(
        tx,
        ItemKind.CHANGE,
        change.project,
        change.title,
        *change.blocks,
        *asker,
        payload={"word": word.name, "asked_by": request.member} | change.payload,
        message=request.message,
        addressee="" if row else request.member,
        weighty=change.weighty,
        mail_at=None if is_theirs else tx.now,
        urgent=not is_theirs,
        expires_at=expiry(row.terms, tx.now) if row else tx.now + NEW_PROJECT_WAITS,
    )
    if is_theirs:
        return Said(change.title, (), (item,), shows_back=True)
    return Said(f"Asked: {change.title}", (Text("That needs an approver's yes, and I have asked for it."),))


def apply_change(app: App, tx: Tx, item: Item) -> str:
    apply = BY_NAME[item.payload["word"]].apply
    assert apply is not None
    if item.project and (row := tx.one(ProjectRow, item.project)).archived and apply is not apply_unarchive:
        raise UserError(f"{row.terms.name} has been archived.")
    return apply(app, tx, item)
