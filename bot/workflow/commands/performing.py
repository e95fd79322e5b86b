"""Performs a command, and shows a change back before it takes effect."""

from bot.model.notice import Text
from bot.store.tables.projects import ProjectRow
from bot.workflow.commands.base import Command, CommandResult, Preview, Request


def perform(command: Command, request: Request) -> CommandResult:
    with request.tx.obeying(request.message):
        return shown_back(request, command.run(request))


def shown_back(request: Request, result: CommandResult | Preview) -> CommandResult:
    return _show_back(request, result) if isinstance(result, Preview) else result


def _show_back(request: Request, preview: Preview) -> CommandResult:
    """Asks for a yes: from the member, if they may approve it, or else from the approvers."""
    tx = request.tx
    row = tx.one(ProjectRow, preview.project) if preview.project else None
    is_theirs = row is None or request.is_approver(row)
    asker = () if is_theirs else (Text(f"{request.member} asks for this.", "muted"),)
    item = preview.change.open(
        tx,
        preview.project,
        preview.title,
        *preview.blocks,
        *asker,
        message=request.message,
        step=preview.step,
        addressee="" if row else request.member,
        weighty=preview.weighty,
        mail_at=None if is_theirs else tx.now,
        urgent=not is_theirs,
    )
    if is_theirs:
        return CommandResult(preview.title, (), (item,), shows_back=True)
    words = "That needs an approver's yes, and I have asked for it."
    return CommandResult.saying(f"Asked: {preview.title}", words)
