"""ARCHIVE, at once, and UNARCHIVE."""

from sqlmodel import col

from bot.approvals.items import UNSETTLED, ask_again, close
from bot.model.errors import UserError
from bot.model.notice import Text
from bot.model.wording import listed
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import make_all_stale, plan_again
from bot.workflow.asks.to_do import ToDo
from bot.workflow.chasing.resend import Resend
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.change import Change
from bot.workflow.commands.naming import own_projects
from bot.workflow.commands.previews import effect_on_finish
from bot.workflow.filing.standing_card import StandingCard
from bot.workflow.home.members import named_project
from bot.workflow.home.plans import plan_of
from bot.workflow.statements.confirm_fact import ConfirmFact

_ARCHIVED = "the project was archived"


def archive(request: Request) -> CommandResult:
    if not request.argument:
        choices = (f"ARCHIVE {row.key}" for row in own_projects(request))
        raise UserError(f"Name the project: {listed(choices, 'or')}.")
    tx, row = request.tx, request.project(request.argument)
    request.require_approver(row)
    row.archived = True
    tx.record(row.key, "project.archived", by=request.member)
    make_all_stale(tx, row, _ARCHIVED)
    for item in tx.find(Item, UNSETTLED, project=row.key):
        close(item, _ARCHIVED)
        item.shelved = item.kind in (ConfirmFact.kind, StandingCard.kind, ToDo.kind, Resend.kind)
    words = (
        "I have stopped chasing, filing and reporting on it. Its mail and its ledger are kept. To undo this, "
        f"mail: UNARCHIVE {row.key}"
    )
    return CommandResult.saying(f"Archived: {row.terms.name}", words)


def unarchive(request: Request) -> Preview:
    archived = request.tx.find(ProjectRow, col(ProjectRow.archived))
    rows = [row for row in archived if row.terms.member(request.member)]
    if not rows:
        raise UserError("None of your projects is archived.")
    row = named_project(rows, request.argument)
    words = f"I would file its mail and plan chases again, afresh. Sending is {row.terms.sending}, as before."
    blocks = (Text(words), effect_on_finish(request.tx, row, plan_of(request.tx, row).schedule))
    return Preview(row.key, f"Bring back {row.terms.name}?", blocks, Unarchive())


class Unarchive(Change):
    applies_when_archived = True

    word: str = "UNARCHIVE"

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        if not row.archived:
            return f"{row.terms.name} is back already."
        row.archived = False
        tx.record(row.key, "project.unarchived", by=item.decided_by)
        plan_again(tx, row)
        for closed in tx.find(Item, col(Item.shelved), project=row.key):
            closed.shelved, closed.outcome = False, f"{_ARCHIVED}, and it has been asked again since"
            ask_again(tx, closed, tx.now)
        return f"{row.terms.name} is back."
