"""What needs a member, most pressing first."""

from sqlmodel import col

from bot.approvals.authority import Authority
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Condition, Tx

MAX_IN_ONE_MAIL = 20
_ORDER = list(ItemKind)
_IS_LASTING = col(Item.kind).not_in((ItemKind.PRACTICE, ItemKind.PROOF))


def open_items_for(tx: Tx, member: str) -> list[Item]:
    """All that needs this member, most pressing first."""
    theirs = [row.key for row in tx.find(ProjectRow) if row.terms.member(member)]
    return open_items_among(tx, member, col(Item.project).in_(theirs) | col(Item.project).is_(None))


def open_items_among(tx: Tx, member: str, which: Condition) -> list[Item]:
    authority = Authority(tx)
    items = tx.find(Item, which, _IS_LASTING, state=ItemState.OPEN)
    return sorted((item for item in items if member in authority.asked(item)), key=by_urgency)


def by_urgency(item: Item) -> tuple[bool, int, int]:
    return not item.urgent, _ORDER.index(item.kind), item.id
