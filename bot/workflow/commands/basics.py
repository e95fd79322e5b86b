"""STATUS, PAUSE and RESUME."""

from bot.model.errors import UserError
from bot.model.wording import day, listed
from bot.workflow.asks.open_items import MAX_IN_ONE_MAIL, open_items_for
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.commands.naming import own_projects
from bot.workflow.commands.questions import status_of_party
from bot.workflow.home.members import named_projects
from bot.workflow.projects.lifecycle import set_paused
from bot.workflow.reports.status import status_blocks, status_of


def status(request: Request) -> CommandResult:
    if request.argument and not named_projects(own_projects(request), request.argument):
        return status_of_party(request)
    rows = request.projects()
    standing = [status_of(request.tx, row) for row in rows]
    keys = {row.key for row in rows}
    items = [item for item in open_items_for(request.tx, request.member) if item.project in keys]
    subject = "; ".join(f"{each.finishes} {day(each.snapshot.finish)}" for each in standing)
    blocks = tuple(block for each in standing for block in status_blocks(each))
    return CommandResult(f"Status: {subject}", blocks, tuple(items[:MAX_IN_ONE_MAIL]))


def pause(request: Request) -> CommandResult:
    """Words that name no project, such as "everything!", pause all of theirs rather than get a question."""
    theirs = own_projects(request)
    rows = named_projects(theirs, request.argument) or theirs
    for row in rows:
        set_paused(request.tx, row, True, request.member)
    names = listed(row.terms.name for row in rows)
    words = (
        f"I have paused {names}, and withdrawn any chase that had not left. I still file mail. An approver "
        "can mail RESUME."
    )
    return CommandResult.saying(f"Paused: {names}", words)


def resume(request: Request) -> CommandResult:
    rows = [row for row in request.projects() if request.is_approver(row)]
    if not rows:
        raise UserError("Only an approver can resume a project.")
    for row in rows:
        set_paused(request.tx, row, False, request.member)
    names = listed(row.terms.name for row in rows)
    words = f"I am chasing for {names} again, planning afresh from today."
    return CommandResult.saying(f"Resumed: {names}", words)
