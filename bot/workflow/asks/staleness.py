"""The person wins: what was planned before a reply, an edit or a pause does not go."""

from collections.abc import Callable, Collection, Iterable
from datetime import timedelta

from sqlmodel import col

from bot.approvals.items import close
from bot.model.action import Author, State
from bot.outbox.states import WAITING, move, say_not_sent, withdraw
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import Hold, HoldKind, ProjectRow
from bot.store.transaction import Tx

NEWS_LASTS = timedelta(days=9)  # Older word is past its quiet time, so it overtakes no chase.
UNTIL_SOMETHING_CHANGES = col(Hold.kind).in_((HoldKind.REFUSED, HoldKind.ESCALATED))


def plan_again(tx: Tx, row: ProjectRow) -> None:
    row.version += 1
    row.round_due_at = tx.now


def make_stale(
    tx: Tx, row: ProjectRow, why: str, *, steps: Collection[str] = (), parties: Collection[str] = ()
) -> None:
    """There is news of these steps, or from these parties: withdraw what it overtakes, and lift refusals."""

    def is_affected(its_steps: Iterable[str], its_parties: Iterable[str]) -> bool:
        on_route = (party.key for key in its_parties for party in row.terms.route(key))
        return any(step in steps for step in its_steps) or any(key in parties for key in on_route)

    def is_overtaken(action: Action) -> bool:
        return is_affected(action.steps, (action.party, *action.proposal.performers))

    plan_again(tx, row)
    for action in filter(is_overtaken, tx.find(Action, WAITING, Action.project == row.key)):
        move(tx, action, State.WITHDRAWN, why)
    drafts = (Item.kind == ItemKind.DRAFT, Item.state == ItemState.OPEN, Item.project == row.key)
    for item in tx.find(Item, *drafts):
        if is_overtaken(tx.one(Action, item.action)):
            close(item, f"no longer needed: {why}")
    for hold in tx.find(Hold, Hold.project == row.key, UNTIL_SOMETHING_CHANGES):
        if is_affected([hold.step], [hold.party]):
            tx.session.delete(hold)


def make_all_stale(tx: Tx, row: ProjectRow, why: str) -> None:
    plan_again(tx, row)
    withdraw(tx, why, Action.project == row.key)


def make_changed_stale(tx: Tx, row: ProjectRow, why: str, touches: Callable[[Action], str]) -> None:
    """The bot's own plans are made anew. What a member wrote, asked for or approved stays, unless touched."""
    plan_again(tx, row)
    for action in tx.find(Action, WAITING, Action.project == row.key):
        proposal, approver = action.proposal, action.approved_by
        if not (approver or proposal.asked_by or proposal.author is Author.MEMBER):
            move(tx, action, State.WITHDRAWN, why)
        elif reason := touches(action):
            move(tx, action, State.WITHDRAWN, reason)
            if approver and approver != proposal.asked_by and row.terms.member(approver):
                say_not_sent(tx, proposal, reason, approver)
