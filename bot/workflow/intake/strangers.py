"""Limits the mail that is kept from people who are on no project. The mailbox itself is never changed."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import update
from sqlmodel import col, func, or_, select

from bot.approvals.items import UNSETTLED
from bot.ledger.records import HOME_CHAIN
from bot.routing import Directory
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.mail import Filed, Message, RawMail, ThreadRef
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.home.daily_limits import within_daily_limit
from bot.workflow.home.incoming import Incoming

KEPT_FOR = timedelta(days=30)
MAX_UNFILED_BYTES = 50 * 2**20
MAX_FILED_BYTES_A_DAY = 100 * 2**20
MAX_RECORDS_A_DAY = 100
MIN_WEIGHT = 5 * 2**10  # What a small message counts as, so that a limit on bytes limits rows too.

_UNFILED = col(Message.state).in_((Filed.UNFILED, Filed.SET_ASIDE, Filed.OWN))
_COLUMNS = select(Message.id, Message.sender, Message.author, Message.root).add_columns(
    col(Message.weight), col(Message.written_at)
)
_AT_ONCE = 1000


def is_stranger(app: App, directory: Directory, sender: str, claimed_author: str = "") -> bool:
    """On no project, and not one who may start one."""
    return not (any(map(directory.knows, (sender, claimed_author))) or sender in app.settings.starters)


def may_file(tx: Tx, incoming: Incoming) -> bool:
    """Past the day's limit, only what answers or returns a mail of ours is filed."""
    if not incoming.weight or within_daily_limit(tx, "strangers", MAX_FILED_BYTES_A_DAY, incoming.weight):
        return True
    bounce = incoming.letter.bounce
    ids = [*incoming.ids[-20:], *([bounce.message_id] if bounce else [])]
    return bool(
        tx.first(ThreadRef, col(ThreadRef.ref).in_(ids), col(ThreadRef.action).is_not(None))
        or (bounce and tx.first(Action, Action.stamp == bounce.stamp))
    )


def prune_to_size(tx: Tx, directory: Directory) -> None:
    """The largest go first, so that a flood of big mails does not push out a person's short one."""
    excess = (tx.run(select(func.sum(Message.weight)).where(_UNFILED)).scalar() or 0) - MAX_UNFILED_BYTES
    if excess <= 0:
        return
    heaviest = _COLUMNS.where(col(Message.weight) > 0).order_by(col(Message.weight).desc(), col(Message.id))
    chosen = []
    for message in _unneeded(tx, directory, heaviest):
        chosen.append(message)
        if (excess := excess - message.weight) <= 0:
            break
    _remove(tx, chosen)


def prune_by_age(tx: Tx, directory: Directory, as_of: datetime) -> None:
    # Mail that an earlier release stored has no such time, and is kept for the full period from now.
    tx.run(update(Message).where(_UNFILED, col(Message.stored_at).is_(None)).values(stored_at=tx.now))
    asked = set(tx.run(select(Item.choice).where(UNSETTLED)).scalars())
    old = _unneeded(tx, directory, _COLUMNS.where(col(Message.stored_at) < as_of - KEPT_FOR))
    _remove(tx, [message for message in old if f"thread:{message.root}" not in asked])


def _unneeded(tx: Tx, directory: Directory, query: Any) -> list[Any]:
    is_live = or_(UNSETTLED, Item.created_at > tx.now - KEPT_FOR)  # An answer can be undone.
    asked_about = select(Item.message).where(is_live, col(Item.message).is_not(None))
    rows = tx.run(query.where(_UNFILED, col(Message.id).not_in(asked_about)))
    return [row for row in rows if not (directory.knows(row.sender) or directory.knows(row.author))]


def _remove(tx: Tx, messages: Sequence[Any]) -> None:
    if not messages:
        return
    for start in range(0, len(messages), _AT_ONCE):
        ids = [message.id for message in messages[start : start + _AT_ONCE]]
        tx.delete(RawMail, col(RawMail.id).in_(ids))
        tx.delete(Message, col(Message.id).in_(ids))
    newest = max(message.written_at for message in messages)
    tx.home.pruned_to = max(newest, tx.home.pruned_to or newest)
    if may_record(tx):
        tx.record(HOME_CHAIN, "mail.pruned", messages=len(messages))


def may_record(tx: Tx) -> bool:
    """Whether the ledger, which can never be pruned, takes another record of strangers' unfiled mail."""
    return within_daily_limit(tx, "strangers' records", MAX_RECORDS_A_DAY)
