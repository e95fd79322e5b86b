"""What time does to items: approvals take effect after the undo time, and unanswered asks expire."""

from dataclasses import replace
from datetime import date

from sqlmodel import col

from bot.approvals.items import close, close_all
from bot.ledger.records import HOME_CHAIN
from bot.model.action import State
from bot.model.errors import UserError
from bot.model.fact import FactKind
from bot.model.notice import Notice, Text
from bot.model.wording import day
from bot.outbox.notices import queue
from bot.outbox.states import WAITING, expiry, move
from bot.store.tables.actions import Action, Purpose
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.mail import Message
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.app import App
from bot.workflow.commands.running import apply_change
from bot.workflow.confirming import confirm, record_fact, refuse
from bot.workflow.sorting import file_thread
from bot.workflow.staleness import plan_again


def ripe_items(tx: Tx) -> list[int]:
    return [
        item.id for item in tx.find(Item, Item.state == ItemState.APPROVED, col(Item.effective_at) <= tx.now)
    ]


def take_effect(app: App, tx: Tx, item: Item) -> str:
    """Returns words for the approver, where there is more to say than that it was approved."""
    item.state = ItemState.DONE
    if item.choice:
        close_all(tx, f"{item.decided_by} chose another", Item.choice == item.choice)
    match item.kind:
        case ItemKind.FACT:
            return _confirm(tx, item)
        case ItemKind.FILING:
            row = tx.one(ProjectRow, item.project)
            file_thread(app, tx, tx.one(Message, item.message), row.key, item.decided_by)
            return f"Filed under {row.terms.name}."
        case ItemKind.RESEND:
            action = tx.one(Action, item.action)
            action.expires_at = expiry(tx.one(ProjectRow, item.project).terms, tx.now)
            move(tx, action, State.QUEUED, f"{item.decided_by} says to send it again", by=item.decided_by)
        case ItemKind.CHANGE:
            return _change(app, tx, item)
        case ItemKind.PRACTICE:
            return "That is all there is to it. A real approval leaves you a short time to undo it."
    return ""


def _confirm(tx: Tx, item: Item) -> str:
    row, stored = tx.one(ProjectRow, item.project), tx.one(FactRow, item.fact)
    if corrected := item.payload.get("corrected"):
        earliest, latest = map(date.fromisoformat, corrected[:2])
        fact = replace(
            stored.fact, step=item.payload["step"], hedge="", source=f"corrected by {item.decided_by}"
        )
        is_promise = fact.kind is FactKind.EXPECTED
        fact = replace(fact, earliest=earliest, latest=latest) if is_promise else replace(fact, date=latest)
        refuse(tx, row, stored, item.decided_by)
        stored = record_fact(tx, row, fact, stored.message, FactState.UNCONFIRMED)
    confirm(tx, row, stored, item.decided_by, item.payload["step"])
    return f"Confirmed. The finish is now {day(row.finish)}."


def _change(app: App, tx: Tx, item: Item) -> str:
    try:
        return apply_change(app, tx, item)
    except UserError as error:
        close(item, "it could no longer be applied", item.decided_by)
        notice = Notice(f"Not applied: {item.title}", (Text(str(error)),))
        queue(tx, item.decided_by, Purpose.NEWS, notice)
        return f"It could not be applied. {error}"


def expire(tx: Tx) -> None:
    for action in tx.find(Action, WAITING, Action.expires_at <= tx.now):
        why = "nobody answered" if action.state is State.HELD else "it could not be sent"
        move(tx, action, State.EXPIRED, f"{why} within three working days")
        plan_again(tx, tx.one(ProjectRow, action.project))
    for item in tx.find(Item, Item.state == ItemState.OPEN, col(Item.expires_at) <= tx.now):
        close(item, "it expired")
        tx.record(item.project or HOME_CHAIN, "item.expired", item=item.id, kind=item.kind)
