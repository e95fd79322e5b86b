"""What time does to items: answers take effect after the undo time, and unanswered asks expire."""

from sqlmodel import col

from bot.approvals.items import close
from bot.ledger.records import HOME_CHAIN
from bot.model.action import State
from bot.outbox.states import EXPIRY_PERIOD, WAITING, move
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import plan_again


def ripe_items(tx: Tx) -> list[int]:
    return [
        item.id for item in tx.find(Item, Item.state == ItemState.ANSWERED, col(Item.effective_at) <= tx.now)
    ]


def expire(tx: Tx) -> None:
    for action in tx.find(Action, WAITING, Action.expires_at <= tx.now):
        why = "nobody answered" if action.state is State.HELD else "it could not be sent"
        move(tx, action, State.EXPIRED, f"{why} within {EXPIRY_PERIOD}")
        plan_again(tx, tx.one(ProjectRow, action.project))
    for item in tx.find(Item, Item.state == ItemState.OPEN, col(Item.expires_at) <= tx.now):
        close(item, "it expired")
        tx.record(item.project or HOME_CHAIN, "item.expired", item=item.id, kind=item.kind)
