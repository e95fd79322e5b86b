"""Outside mail, at most once: the claim is committed before the send, and the outcome after it."""

from datetime import timedelta

from bot.approvals.items import close_all
from bot.mail.compose import compose
from bot.mail.ports import KeepDraft, Outcome, Result, Sender
from bot.model.action import State
from bot.model.letter import Outgoing
from bot.outbox.pacing import retry_delay
from bot.outbox.states import move
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx


def as_mail(action: Action, row: ProjectRow, own_address: str) -> bytes:
    """A claimed action's message. It is built from the proposal alone, so it inherits nothing."""
    return compose(
        Outgoing(
            sender=own_address,
            sender_name=f"Assistant to {row.terms.lead.name}",
            to=action.proposal.to,
            subject=action.proposal.subject,
            text=action.proposal.body,
            date=row.local(action.claimed_at or action.created_at),
            message_id=action.message_id,
            stamp=action.stamp,
            references=action.proposal.references,
        ),
        to_outsider=True,
    )


def send(sender: Sender, action: Action, row: ProjectRow, own_address: str, keep: KeepDraft) -> Outcome:
    if action.state is not State.SENDING:
        raise ValueError(f"action {action.id} has not been claimed")
    return sender.send(as_mail(action, row, own_address), action.proposal.to, keep)


def settle(tx: Tx, action: Action, outcome: Outcome) -> None:
    if outcome.result is Result.SENT and action.state in (State.SENDING, State.UNKNOWN):
        mark_sent(tx, action, "")
    elif action.state is not State.SENDING:
        return  # A standby took over in mid-send, and has asked a person.
    elif outcome.result is Result.RETRY:
        move(tx, action, State.QUEUED, outcome.detail)
        if not outcome.outage:  # In an outage all sending rests, and this keeps its place.
            action.not_before = tx.now + retry_delay(action.attempts, longest=timedelta(hours=1))
    else:
        move(tx, action, State.FAILED if outcome.result is Result.FAILED else State.UNKNOWN, outcome.detail)


def mark_sent(tx: Tx, action: Action, how_known: str, in_sent: bool = False) -> None:
    move(tx, action, State.SENT, how_known, message_id=action.message_id, approved_by=action.approved_by)
    action.asked_at, action.copy_due = action.claimed_at, not in_sent
    close_all(tx, f"it did go: {how_known}", Item.action == action.id, Item.kind == ItemKind.RESEND)


def recover(tx: Tx) -> None:
    """Only the lock's holder sends, and it is not sending now: whatever is `sending` was cut short."""
    for action in tx.find(Action, Action.state == State.SENDING):
        move(tx, action, State.UNKNOWN, "the bot stopped while sending it")
