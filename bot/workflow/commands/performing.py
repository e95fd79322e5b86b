"""Performs a command, and shows a change back before it takes effect."""

from datetime import timedelta

from bot.approvals.items import open_item
from bot.model.errors import UserError
from bot.model.notice import Text
from bot.outbox.states import expiry
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.archive import apply_unarchive
from bot.workflow.commands.base import Change, Command, CommandResult, Request
from bot.workflow.commands.vocabulary import BY_NAME
from bot.workflow.home.app import App

NEW_PROJECT_WAITS = timedelta(days=5)


def perform(command: Command, request: Request) -> CommandResult:
    result = command.run(request)
    return _show_back(command, request, result) if isinstance(result, Change) else result


def _show_back(command: Command, request: Request, change: Change) -> CommandResult:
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
        payload={"word": command.name, "asked_by": request.member} | change.payload,
        message=request.message,
        addressee="" if row else request.member,
        weighty=change.weighty,
        mail_at=None if is_theirs else tx.now,
        urgent=not is_theirs,
        expires_at=expiry(row.terms, tx.now) if row else tx.now + NEW_PROJECT_WAITS,
    )
    if is_theirs:
        return CommandResult(change.title, (), (item,), shows_back=True)
    return CommandResult(
        f"Asked: {change.title}", (Text("That needs an approver's yes, and I have asked for it."),)
    )


def apply_change(app: App, tx: Tx, item: Item) -> str:
    apply = BY_NAME[item.payload["word"]].apply
    assert apply is not None
    if item.project and (row := tx.one(ProjectRow, item.project)).archived and apply is not apply_unarchive:
        raise UserError(f"{row.terms.name} has been archived.")
    return apply(app, tx, item)
