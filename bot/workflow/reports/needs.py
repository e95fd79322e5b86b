"""What needs one member, each with what it is about."""

from dataclasses import dataclass

from bot.approvals.causes import cause_of, steps_of
from bot.approvals.items import is_open
from bot.model.notice import Link
from bot.store.tables.approvals import Item
from bot.store.transaction import Tx
from bot.workflow.asks.open_items import open_items_for


@dataclass(frozen=True, slots=True)
class Need:
    item: Item  # Its card is `title` and `blocks`.
    steps: tuple[str, ...]
    cause: Link | None  # Its `url` is a path.


def needs_of(tx: Tx, member: str, project: str | None = None) -> list[Need]:
    """Most pressing first, on all of their projects or on that one."""
    items = (item for item in open_items_for(tx, member) if project in (None, item.project))
    return [Need(item, steps_of(tx, item), cause_of(tx, item, member)) for item in items if is_open(tx, item)]
