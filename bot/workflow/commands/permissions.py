"""Offers a standing permission for what is always approved as it stands. It is never granted unasked."""

from sqlmodel import col, select

from bot.gateway import parse_mandate, with_permission
from bot.model.action import ActionKind, Author, State
from bot.model.notice import Text
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import ProjectRow
from bot.store.tables.state import OfferedPermission
from bot.store.transaction import Tx
from bot.workflow.commands.change import Change
from bot.workflow.commands.mandate import adopt_mandate

APPROVALS_NEEDED = 3
_UNSETTLED = (State.HELD, State.QUEUED, State.SENDING)
_WENT = (State.SENT, State.RECORDED)
_WHAT = {ActionKind.STATUS_REQUEST: "status requests", ActionKind.PRESS: "requests to press a further party"}


class Permission(Change):
    kind = ItemKind.PERMISSION

    permit: tuple[ActionKind, str]  # What may go, and to which party.

    def expiry(self, tx: Tx, project: str | None) -> None:
        """It is offered only once, so it stands."""

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        text = with_permission(parse_mandate(row.mandate), row.terms, *self.permit)
        return adopt_mandate(tx, row, text, item.decided_by)


def offer_permissions(tx: Tx) -> None:
    settled = tx.home.settled_action
    query = select(Action.id, Action.state, Action.project, Action.party).add_columns(col(Action.approved_by))
    recent = tx.run(query.where(col(Action.id) > settled).order_by(col(Action.id))).all()
    for key, party in {(a.project, a.party) for a in recent if a.approved_by and a.state in _WENT}:
        _consider(tx, tx.one(ProjectRow, key), party)
    last = next((a.id - 1 for a in recent if a.state in _UNSETTLED), recent[-1].id if recent else settled)
    if last != settled:
        tx.home.settled_action = last


def _consider(tx: Tx, row: ProjectRow, party_key: str) -> None:
    party = row.terms.party(party_key)
    if party is None or row.archived:
        return
    usual = [contact.email for contact in party.contacts if not contact.senior]
    actions = tx.find(Action, Action.project == row.key, col(Action.recipient).in_(usual))
    judged = [a for a in actions if _is_plain_yes(a) or _is_objection(a)][-APPROVALS_NEEDED:]
    kinds = {action.decision.kind for action in judged}
    if len(judged) < APPROVALS_NEEDED or len(kinds) > 1 or not all(map(_is_plain_yes, judged)):
        return
    kind, mandate = kinds.pop(), parse_mandate(row.mandate)
    offered = tx.get(OfferedPermission, (row.key, party.key, kind))
    if offered or with_permission(mandate, row.terms, kind, party.key) in (None, row.mandate):
        return
    tx.add(OfferedPermission(project=row.key, party=party.key, kind=kind, at=tx.now))
    tx.record(row.key, "permission.offered", party=party.key, kind=kind, actions=[a.id for a in judged])
    title = f"Send {party.name} {_WHAT[kind]} without asking?"
    effect = Text(
        f"My last {APPROVALS_NEEDED} were approved as they stood. With a yes, the standard wording goes "
        f"to the usual contacts at {party.name} unasked; anything else still needs an approval."
    )
    undo = Text("I offer this once. MANDATE and a preset's name takes it back at any time.", "muted")
    Permission(permit=(kind, party.key)).open(tx, row.key, title, effect, undo, weighty=True)


def _is_plain_yes(action: Action) -> bool:
    return bool(action.approved_by) and action.state in _WENT and action.proposal.author is Author.TEMPLATE


def _is_objection(action: Action) -> bool:
    """A no, or an edit, which makes an action that a member wrote."""
    return action.state is State.REJECTED or action.proposal.author is Author.MEMBER
