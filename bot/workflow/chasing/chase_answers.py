"""What each answer does to an action. Each function returns words for the member who gave it."""

from dataclasses import replace
from datetime import date, datetime

from sqlmodel import col

from bot.model.action import Author, Proposal, State
from bot.model.errors import UserError
from bot.model.fact import Fact, FactKind
from bot.model.project import Sending
from bot.model.tokens import redact
from bot.model.wording import day
from bot.outbox.actions import mark_sent
from bot.outbox.states import current_fingerprint, expiry, move
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.projects import FactState, Hold, HoldKind, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import plan_again
from bot.workflow.chasing.actions import hold_again, hold_steps, submit
from bot.workflow.home.plans import today_of
from bot.workflow.statements.confirming import ask_to_confirm, record_fact

NOTED_AS_SENT = "Noted as sent. I will leave them five working days to answer."


def approve(tx: Tx, item: Item, by: str, not_before: datetime) -> str:
    action = tx.one(Action, item.action)
    row = tx.one(ProjectRow, action.project)
    shown = item.payload["fingerprint"]
    if action.state is not State.HELD or shown != current_fingerprint(action, row):
        raise UserError("It has changed since I asked you.")
    action.approved_by, action.approved_fingerprint = by, shown
    action.not_before, action.expires_at = not_before, expiry(row.terms, not_before)
    tx.record(row.key, "action.approved", action=action.id, by=by, fingerprint=shown)
    move(tx, action, State.QUEUED)
    return f"Approved. {progress(tx, action)}"


def undo_approval(tx: Tx, item: Item, by: str) -> None:
    action = tx.one(Action, item.action)
    action.approved_by, action.approved_fingerprint = None, ""
    action.expires_at = item.expires_at or action.expires_at
    move(tx, action, State.HELD, f"{by} undid the approval")


def undo_refusal(tx: Tx, item: Item, by: str) -> bool:
    """Returns whether the same mail can be asked about again. News since the no has lifted its holds."""
    action = tx.one(Action, item.action)
    row = tx.one(ProjectRow, action.project)
    refused = (Hold.project == row.key, col(Hold.step).in_(action.steps), Hold.kind == HoldKind.REFUSED)
    is_current = len(tx.find(Hold, *refused)) == len(action.steps) and not row.paused
    tx.delete(Hold, *refused, Hold.by == by)
    plan_again(tx, row)
    if is_current := is_current and action.fingerprint == current_fingerprint(action, row):
        item.action = hold_again(tx, row, action).id
    return is_current


def progress(tx: Tx, action: Action) -> str:
    row = tx.one(ProjectRow, action.project)
    if row.terms.sending is Sending.DRY_RUN and action.state in (State.QUEUED, State.RECORDED):
        return "This is a dry run, so it is recorded and not sent. If you send it yourself, reply SENT."
    if action.state in (State.QUEUED, State.SENDING):
        return f"It goes to {action.recipient} in working hours, unless they write first."
    if action.state is State.SENT:
        return f"It went to {action.recipient} on {day(row.local(action.changed_at))}."
    return f"It is now {action.state}: {action.detail}."


def _stop(tx: Tx, action: Action, why: str) -> ProjectRow:
    if action.state in (State.HELD, State.QUEUED, State.UNKNOWN):
        move(tx, action, State.WITHDRAWN, why)
    row = tx.one(ProjectRow, action.project)
    plan_again(tx, row)
    return row


def refuse(tx: Tx, action: Action, by: str) -> str:
    if action.state is State.HELD:
        move(tx, action, State.REJECTED, f"{by} said no", by=by)
    hold_steps(tx, _stop(tx, action, f"{by} said no"), action.steps, HoldKind.REFUSED, by)
    return "I will not send it, nor ask again until something changes."


def put_off(tx: Tx, action: Action, by: str, until: date) -> None:
    hold_steps(tx, _stop(tx, action, f"{by} put it off"), action.steps, HoldKind.SNOOZED, by, until)


def already_done(tx: Tx, action: Action, by: str) -> str:
    """The words could mean the step or the chase, so the step's new status is shown back."""
    row = _stop(tx, action, f"{by} says that it is done")
    hold_steps(tx, row, action.steps, HoldKind.REFUSED, by)
    today = today_of(tx, row)
    for step in action.steps:
        fact = Fact(FactKind.DONE, "Already done", by, today, step=step, date=today)
        for item in ask_to_confirm(tx, row, record_fact(tx, row, fact, None, FactState.UNCONFIRMED), by):
            item.urgent = True
    return "I will not send it. If the work itself is finished, please confirm that below."


def sent_by_hand(tx: Tx, action: Action, by: str) -> str:
    if action.state is State.UNKNOWN:
        mark_sent(tx, action, f"{by} says that it went")
    else:
        action.asked_at = tx.now
        tx.record(action.project, "action.sent_by_member", action=action.id, to=action.recipient, by=by)
    _stop(tx, action, f"{by} sent it by hand")
    return NOTED_AS_SENT


def edit(tx: Tx, action: Action, by: str, text: str) -> str:
    edited = replace(action.proposal, body=redact(text).strip() + "\n", author=Author.MEMBER)
    return replace_with(tx, action, edited, f"{by} edited it")


def replace_with(tx: Tx, action: Action, proposal: Proposal, why: str) -> str:
    """New text is a new action, which goes through the gateway and is shown back at once."""
    new = submit(tx, _stop(tx, action, why), proposal)
    if new and new.state is State.DENIED:
        return f"The old text is withdrawn, and I cannot send the new one. {new.decision.clause}"
    for item in tx.find(Item, Item.action == new.id) if new else ():
        item.urgent = True
    return "The old text is withdrawn. The new text needs an approval of its own."
