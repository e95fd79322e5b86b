"""STATUS, PAUSE and RESUME."""

from dataclasses import replace

from bot.model.errors import UserError
from bot.model.notice import Block, Heading, Scores, Text
from bot.model.wording import listed
from bot.workflow.asks.open_items import MAX_IN_ONE_MAIL, open_items_for
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.commands.naming import own_projects
from bot.workflow.commands.questions import status_of_party
from bot.workflow.home.members import named_projects
from bot.workflow.projects.lifecycle import set_paused
from bot.workflow.reports.glance import Glance, nothing_asked, subject_for, worst_first
from bot.workflow.reports.wait_lists import status_blocks


def status(request: Request) -> CommandResult:
    if request.argument and not named_projects(own_projects(request), request.argument):
        return status_of_party(request)
    tx, rows, url = request.tx, request.projects(), request.app.settings.public_url
    ranked = worst_first((Glance.of(tx, row) for row in rows), lambda glance: glance)
    glances = [replace(glance, last_week=None) for glance in ranked]  # The week's move is for the digest.
    keys = {row.key for row in rows}
    items = [item for item in open_items_for(tx, request.member) if item.project in keys]
    shown = tuple(items[:MAX_IN_ONE_MAIL])
    # A card may give the finish, so trouble is named above the cards.
    lead: list[Block] = [
        Text(f"{g.name}: {g.status.warning}.") for g in glances if g.status.troubles and items
    ]
    lead.append(Heading("Needs you") if items else Text(f"{nothing_asked(glances).capitalize()}."))
    rest: list[Block] = []
    if len(items) > len(shown):
        rest.append(Text(f"And {len(items) - len(shown)} more, once these are answered.", "muted"))
    if len(glances) > 1:
        rest += [Heading("Your projects"), Scores(tuple(g.score(url, in_full=False) for g in glances))]
    rest += [block for glance in glances for block in status_blocks(glance.status, url)]
    subject = subject_for("Status", glances, len(items))
    return CommandResult(subject, (*lead, *rest), shown, trailing=len(rest))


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
