"""Runs a command, and shows a change back before it takes effect."""

from datetime import timedelta

from bot.approvals.items import open_item
from bot.model.errors import UserError
from bot.model.notice import Text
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
from bot.workflow.commands.vocabulary import BY_NAME, with_further
from bot.workflow.commands.words import Change, Command, Request, Said, Word
from bot.workflow.incoming import Incoming
from bot.workflow.sorting import file_by_route

NEW_PROJECT_WAITS = timedelta(days=5)


def run_command(app: App, tx: Tx, command: Command, incoming: Incoming) -> None:
    member = incoming.letter.sender
    said, *further = (_answer(app, tx, each, incoming) for each in with_further(command, incoming.letter))
    for each in further:
        blocks, files = (*said.blocks, *each.blocks), (*said.files, *each.files)
        items = tuple({item.id: item for item in (*said.items, *each.items)}.values())
        said = Said(f"Your {len(further) + 1} commands", blocks, items, files)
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


def _answer(app: App, tx: Tx, command: Command, incoming: Incoming) -> Said:
    letter, words = incoming.letter, (redact(command.argument), redact(command.below))
    try:
        return perform(command.word, Request(app, tx, letter.sender, *words, letter, incoming.id))
    except UserError as error:
        return Said(f"{command.word.name}: nothing has changed", tuple(map(Text, error.problems)))


def _keep_forward(app: App, tx: Tx, incoming: Incoming, awaits_project: bool) -> None:
    """The mail under a command is project mail like any other."""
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
    """To the member who asked, if they may approve it; or else to the approvers."""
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
