"""An item's life. Every change of state goes through `move`."""

from datetime import datetime
from typing import Any

from sqlmodel import col

from bot.ledger.records import HOME_CHAIN
from bot.model.tokens import redact
from bot.store.tables.approvals import Item, ItemState
from bot.store.transaction import Condition, Tx

UNSETTLED = col(Item.state).in_((ItemState.OPEN, ItemState.ANSWERED))

_MOVES = {
    ItemState.OPEN: {ItemState.ANSWERED, ItemState.CLOSED},
    ItemState.ANSWERED: set(ItemState),
    # An approved mail can still be stopped while it waits for working hours.
    ItemState.DONE: {ItemState.OPEN, ItemState.ANSWERED, ItemState.CLOSED},
    # An undone choice brings its alternatives back, and SENT can follow a draft that was replaced.
    ItemState.CLOSED: {ItemState.OPEN, ItemState.ANSWERED, ItemState.CLOSED},
}


def move(item: Item, state: ItemState) -> None:
    if state not in _MOVES[item.state]:
        raise ValueError(f"item {item.id} cannot go from {item.state} to {state}")
    item.state = state


def is_open(tx: Tx, item: Item) -> bool:
    return item.state is ItemState.OPEN and not (item.expires_at and item.expires_at <= tx.now)


def answer(item: Item, word: str, by: str, effective_at: datetime) -> None:
    move(item, ItemState.ANSWERED)
    item.answer, item.decided_by, item.effective_at = word, by, effective_at


def reopen(item: Item) -> None:
    """Under the same id, so its number and its links work again."""
    if item.state is not ItemState.OPEN:
        move(item, ItemState.OPEN)
    item.answer, item.decided_by, item.effective_at, item.outcome = "", "", None, ""


def ask_again(tx: Tx, item: Item, mail_at: datetime) -> None:
    """A copy under a new id, for which no earlier token works."""
    fresh: dict[str, Any] = {
        "id": tx.next_id(Item),
        "created_at": tx.now,
        "mail_at": mail_at,
        "urgent": False,
        "shelved": False,
    }
    reopen(tx.add(Item(**{name: getattr(item, name) for name in Item.model_fields} | fresh)))


def close(item: Item, outcome: str, by: str = "") -> None:
    move(item, ItemState.CLOSED)
    item.outcome, item.decided_by = outcome, by


def close_all(tx: Tx, outcome: str, *where: Condition) -> None:
    for item in tx.find(Item, UNSETTLED, *where):
        close(item, outcome)


def record_answer(tx: Tx, item: Item, answer: str, by: str, via: str, words: str = "") -> None:
    tx.record(
        item.project or HOME_CHAIN,
        "item.answered",
        item=item.id,
        kind=item.kind,
        action=item.action,
        fact=item.fact,
        answer=answer,
        by=by,
        via=via,
        words=redact(words),
    )
