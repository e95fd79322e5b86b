"""Outside mail, at most once: the claim is committed before the send, and the outcome after it."""

from datetime import timedelta

from bot.approvals.items import close_all
from bot.mail.compose import compose
from bot.mail.ports import Outcome, Result
from bot.model.action import State
from bot.model.letter import Attachment, Outgoing
from bot.outbox.answer_links import mint_link
from bot.outbox.pacing import retry_delay
from bot.outbox.states import move
from bot.planner.wording import footer
from bot.store.tables.actions import Action, EnclosedFile
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx


def as_mail(tx: Tx, action: Action, own_address: str, link: str = "[link withheld]") -> bytes:
    """A claimed action's message. It is built from the proposal alone, so it inherits nothing."""
    row, proposal = tx.one(ProjectRow, action.project), action.proposal
    files = (
        Attachment(file.name, file.media_type, tx.one(EnclosedFile, (row.key, file.sha256)).data)
        for file in proposal.files
    )
    return compose(
        Outgoing(
            sender=own_address,
            sender_name=f"Assistant to {row.terms.lead.name}",
            to=proposal.to,
            cc=action.copied_to,
            subject=proposal.subject,
            text=proposal.body + (footer(link) if action.link_hash else ""),
            date=row.local(action.claimed_at or action.created_at),
            message_id=action.message_id,
            stamp=action.stamp,
            references=proposal.references,
            attachments=tuple(files),
        ),
        to_outsider=True,
    )


def prepare(tx: Tx, action: Action, own_address: str, public_url: str, copy_lead: bool) -> bytes:
    """The message, with a link minted for this attempt. Commit before sending it."""
    if action.state is not State.SENDING:
        raise ValueError(f"action {action.id} has not been claimed")
    row = tx.one(ProjectRow, action.project)
    action.copied_to = row.terms.lead.email if copy_lead else ""
    return as_mail(tx, action, own_address, mint_link(action, row, public_url))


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
