"""After a clock that ran ahead is corrected, brings back the times that were stored meanwhile."""

import json
from datetime import datetime
from typing import Any

from sqlalchemy import DateTime, update
from sqlmodel import SQLModel, col, select

from bot.approvals.items import reopen
from bot.ledger.records import HOME_CHAIN, timestamp
from bot.store.tables.actions import Action, NoticeRow
from bot.store.tables.approvals import Browser, Item, Token
from bot.store.tables.home import RecordRow
from bot.store.tables.mail import Arrival
from bot.store.tables.projects import Cover
from bot.store.tables.state import MemberState
from bot.store.transaction import Tx

_WAITS: tuple[Any, ...] = (Item.mail_at, Item.effective_at, Action.not_before, NoticeRow.due_at)
_EXPIRIES: tuple[Any, ...] = (Item.expires_at, Action.expires_at, Browser.expires_at, Token.expires_at)
_FIXED: tuple[Any, ...] = (Cover.until, Arrival.obey_after)
_MAY_LIE_AHEAD = {(each.table.name, each.name) for each in (*_WAITS, *_EXPIRIES, *_FIXED)}


def pull_back(tx: Tx, wrong: datetime) -> None:
    """`wrong` is the last time that the clock showed. The ledger keeps its times, and records the change."""
    now, error = tx.now, wrong - tx.now
    for column in _WAITS:
        for row in tx.find(column.class_, column > now + error / 2):  # Nearer to the wrong time than to now.
            setattr(row, column.key, max(now, getattr(row, column.key) - error))
    sent_ahead = select(NoticeRow.id).where(col(NoticeRow.sent_at) > now)
    made_ahead: list[Any] = [Item.created_at > now, Action.created_at > now, Browser.enrolled_at > now]
    for column, which in zip(_EXPIRIES, [*made_ahead, col(Token.notice).in_(sent_ahead)], strict=True):
        for row in tx.find(column.class_, which, column.is_not(None)):
            setattr(row, column.key, getattr(row, column.key) - error)
    _undo_expiry(tx, wrong)
    for table in SQLModel.metadata.tables.values():
        for column in table.columns:
            is_time = isinstance(getattr(column.type, "impl", column.type), DateTime)
            if is_time and (table.name, column.name) not in _MAY_LIE_AHEAD:
                tx.run(update(table).where(column > now).values({column: now}))
    tx.run(update(MemberState).values(codes=()))  # They hold the times at which they were asked for.
    tx.session.expire_all()  # Rows that are already loaded still have the old times.
    tx.record(HOME_CHAIN, "clock.corrected", showed=wrong)


def _undo_expiry(tx: Tx, wrong: datetime) -> None:
    """Reopens the asks and covers that ended early. A chase that expired is planned afresh."""
    ahead = (RecordRow.at > timestamp(tx.now), RecordRow.at <= timestamp(wrong))
    for record in tx.find(RecordRow, RecordRow.type == "item.expired", *ahead):
        item = tx.get(Item, json.loads(record.body)["item"])
        if item and item.expires_at and item.expires_at > tx.now and not item.decided_by:
            reopen(item)
    latest: dict[str, tuple[RecordRow, dict[str, str]]] = {}
    covers = tx.find(RecordRow, col(RecordRow.type).in_(("cover.started", "cover.ended")))
    for record in sorted(covers, key=lambda each: each.at):
        body = json.loads(record.body)
        if record.type == "cover.started":
            latest[body["member"]] = record, body
        elif found := latest.pop(body["member"], None):
            since, until = datetime.fromisoformat(found[0].at), datetime.fromisoformat(found[1]["until"])
            if tx.now < until <= datetime.fromisoformat(record.at) <= wrong:
                tx.put(Cover(member=body["member"], deputy=body["deputy"], since=since, until=until))
                tx.record(record.project, "cover.started", **body | {"until": until})
