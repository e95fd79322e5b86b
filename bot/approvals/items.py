"""Opening and closing the things that need a person."""

from datetime import datetime
from typing import Any

from sqlmodel import col

from bot.ledger.records import HOME_CHAIN
from bot.model.notice import Block
from bot.model.tokens import redact
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.transaction import Condition, Tx

UNSETTLED = col(Item.state).in_((ItemState.OPEN, ItemState.APPROVED))


def open_item(tx: Tx, kind: ItemKind, project: str | None, title: str, *blocks: Block, **fields: Any) -> Item:
    fields = {"created_at": tx.now, "mail_at": tx.now} | fields
    return tx.add(Item(id=tx.next_id(Item), kind=kind, project=project, title=title, blocks=blocks, **fields))


def ask_again(tx: Tx, item: Item, mail_at: datetime) -> None:
    """A copy under a new id, for which no earlier token works."""
    kept = ("payload", "action", "fact", "message", "choice", "role", "addressee", "weighty", "expires_at")
    fields = {name: getattr(item, name) for name in kept}
    open_item(tx, item.kind, item.project, item.title, *item.blocks, mail_at=mail_at, **fields)


def reopen(item: Item) -> None:
    """Under the same id, so its number and its links work again."""
    item.state, item.answer, item.decided_by, item.effective_at = ItemState.OPEN, "", "", None
    item.outcome = ""


def close(item: Item, outcome: str, by: str = "") -> None:
    item.state, item.outcome, item.decided_by = ItemState.CLOSED, outcome, by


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
