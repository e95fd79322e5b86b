"""Deletes a project for good. Its ledger's last hash stays, for old receipts, as does what Claude cost."""

import json

from sqlalchemy import Text, type_coerce
from sqlmodel import col, or_, select

from bot.ledger.records import HOME_CHAIN, Head
from bot.model.action import State
from bot.model.errors import UserError
from bot.store.tables.actions import Action, NoticeRow
from bot.store.tables.approvals import Item, ItemState, Offer, Token
from bot.store.tables.home import Job, Mark, RecordRow, Tombstone
from bot.store.tables.mail import Filed, Message, RawMail, ThreadRef, Touch
from bot.store.tables.projects import FactRow, Hold, Movement, PlanRow, ProjectRow
from bot.store.transaction import Tx

_BY_PROJECT = (Item, Action, FactRow, Movement, Hold, Touch, ThreadRef, Job, PlanRow, RecordRow)
_MARKS = ("permission", "cancelled", "notice drafted")  # Named `kind:project:…`.


def delete_project(tx: Tx, row: ProjectRow, by: str) -> Head:
    key, head = row.key, tx.head(row.key)
    if tx.first(Action, Action.project == key, Action.state == State.SENDING):
        raise UserError(f"a mail for {key} is being sent now; try again in a minute")
    tx.add(Tombstone(project=key, seq=head.seq, hash=head.hash))
    tx.record(HOME_CHAIN, "project.deleted", project=key, last_seq=head.seq, last_hash=head.hash, by=by)
    tx.session.flush()  # The ledger's trigger looks for the tombstone.
    _delete_mail(tx, row)
    _delete_notices(tx, row)
    for table in _BY_PROJECT:
        tx.delete(table, col(table.project) == key)
    for kind in _MARKS:
        tx.delete(Mark, col(Mark.name).startswith(f"{kind}:{key}:", autoescape=True))
    tx.session.delete(row)
    return head


def _delete_mail(tx: Tx, row: ProjectRow) -> None:
    """What was filed there, the commands that changed it, and its notes."""
    shown_back = select(Item.message).where(Item.project == row.key)
    notes = [json.loads(r.body or "{}").get("message") for r in tx.records(row.key, RecordRow.type == "note")]
    commands = col(Message.id).in_(shown_back) | col(Message.id).in_(notes)
    its = or_(Message.project == row.key, (col(Message.state) == Filed.COMMAND) & commands)
    tx.delete(RawMail, col(RawMail.id).in_(select(Message.id).where(its)))
    tx.delete(Message, its)


def _delete_notices(tx: Tx, row: ProjectRow) -> None:
    """Those that show its items or its name, with their tokens. Other projects' items are asked again."""
    offering = select(Offer.notice).join(Item, col(Item.id) == Offer.item).where(Item.project == row.key)
    name = json.dumps(row.terms.name, ensure_ascii=False)[1:-1]
    its = or_(
        col(NoticeRow.id).in_(offering), type_coerce(NoticeRow.notice, Text).contains(name, autoescape=True)
    )
    for notice in list(tx.run(select(NoticeRow.id).where(its)).scalars()):
        offered = select(Offer.item).where(Offer.notice == notice)
        for item in tx.find(
            Item, col(Item.id).in_(offered), Item.state == ItemState.OPEN, Item.project != row.key
        ):
            item.mail_at = item.mail_at or tx.now
        tx.delete(Offer, Offer.notice == notice)
        tx.delete(Token, Token.notice == notice)
        tx.delete(NoticeRow, NoticeRow.id == notice)
