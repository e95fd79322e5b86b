"""Deletes a project for good. Its ledger's last hash stays, for old receipts, as does what Claude cost."""

from collections import defaultdict

from sqlmodel import SQLModel, col, delete, select

from bot.ledger.records import HOME_CHAIN, Head
from bot.model.action import State
from bot.model.errors import UserError
from bot.store.tables.actions import Action, NoticeRow
from bot.store.tables.approvals import Item, Offer, Token
from bot.store.tables.home import Tombstone
from bot.store.tables.mail import Filed, Message, RawMail
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.intake.attribution import commands_about

_KEPT_OR_TREATED_APART = ("tombstone", "spend", "message", "item")


def delete_project(tx: Tx, row: ProjectRow, by: str) -> Head:
    key, head = row.key, tx.head(row.key)
    if tx.first(Action, Action.project == key, Action.state == State.SENDING):
        raise UserError(f"a mail for {key} is being sent now; try again in a minute")
    tx.add(Tombstone(project=key, seq=head.seq, hash=head.hash))
    tx.record(HOME_CHAIN, "project.deleted", project=key, last_seq=head.seq, last_hash=head.hash, by=by)
    tx.session.flush()  # The ledger's trigger looks for the tombstone.
    items = {item.id for item in tx.find(Item, project=key)}
    for message in [*tx.find(Message, project=key), *commands_about(tx, key)]:
        items |= {item.id for item in tx.find(Item, col(Item.project).is_(None), message=message.id)}
        _forget(tx, message)
    _delete_items(tx, sorted(items))
    for name, table in SQLModel.metadata.tables.items():
        if "project" in table.columns and name not in _KEPT_OR_TREATED_APART:
            tx.run(delete(table).where(table.columns.project == key))
    tx.session.delete(row)
    return head


def _forget(tx: Tx, message: Message) -> None:
    """Only its digest stays, so that a mailbox which is read again cannot bring it back."""
    tx.delete(RawMail, RawMail.id == message.id)
    message.state, message.project, message.unread = Filed.DELETED, None, ()
    message.message_id = message.root = message.sender = message.author = ""
    message.subject = message.reason = ""


def _delete_items(tx: Tx, items: list[int]) -> None:
    """A notice goes with the last item that it offers. Once sent it holds no text of any project."""
    offered: dict[int, set[int]] = defaultdict(set)
    for notice, item in tx.among(select(Offer.notice, Offer.item), col(Offer.item), items):
        offered[notice].add(item)
    for notice, its in offered.items():
        tx.delete(Offer, Offer.notice == notice, col(Offer.item).in_(its))
        if not tx.first(Offer, Offer.notice == notice):
            tx.delete(Token, Token.notice == notice)
            tx.delete(NoticeRow, NoticeRow.id == notice)
    for item in items:
        tx.delete(Item, Item.id == item)
