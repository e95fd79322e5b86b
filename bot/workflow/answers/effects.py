"""What time does to items: approvals take effect after the undo time, and unanswered asks expire."""

from dataclasses import replace
from datetime import date

from sqlmodel import col

from bot.approvals.answers import Verb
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
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.restated import obey
from bot.workflow.asks.staleness import plan_again
from bot.workflow.chasing import chase_answers
from bot.workflow.commands.performing import apply_change
from bot.workflow.home.app import App
from bot.workflow.statements.confirming import confirm, record_fact, refuse


def ripe_items(tx: Tx) -> list[int]:
    return [
        item.id for item in tx.find(Item, Item.state == ItemState.APPROVED, col(Item.effective_at) <= tx.now)
    ]


def take_effect(app: App, tx: Tx, item: Item) -> str:
    """Returns words for the approver, where there is more to say than that it was approved."""
    if item.answer == Verb.NO:
        return _drop(tx, item)
    item.state = ItemState.DONE
    if item.choice:
        close_all(tx, f"{item.decided_by} chose another", Item.choice == item.choice)
    match item.kind:
        case ItemKind.FACT:
            return _confirm(tx, item)
        case ItemKind.DRAFT:
            chase_answers.sent_by_hand(tx, tx.one(Action, item.action), item.decided_by)
            close(item, f"{item.decided_by} has sent it", item.decided_by)
        case ItemKind.RESEND:
            action = tx.one(Action, item.action)
            action.expires_at = expiry(tx.one(ProjectRow, item.project).terms, tx.now)
            move(tx, action, State.QUEUED, f"{item.decided_by} says to send it again", by=item.decided_by)
        case ItemKind.CHANGE:
            return _change(app, tx, item)
    return ""


def _drop(tx: Tx, item: Item) -> str:
    close(item, f"{item.decided_by} said no", item.decided_by)
    if item.kind in (ItemKind.DRAFT, ItemKind.RESEND):
        chase_answers.refuse(tx, tx.one(Action, item.action), item.decided_by)
    alternatives = item.choice and tx.first(Item, Item.choice == item.choice, Item.state != ItemState.CLOSED)
    if item.kind is ItemKind.FACT and not alternatives:
        refuse(tx, tx.one(ProjectRow, item.project), tx.one(FactRow, item.fact), item.decided_by)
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
    if not confirm(tx, row, stored, item.decided_by, item.payload["step"]):
        return "Newer word on that step has been confirmed already, so its date stays."
    return f"Confirmed. The finish is now {day(row.finish)}."


def _change(app: App, tx: Tx, item: Item) -> str:
    try:
        if "restated" in item.payload:
            return obey(app, tx, item, item.decided_by) or take_effect(app, tx, item)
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
