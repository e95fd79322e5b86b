"""The last check before an action leaves, made in the transaction that claims it."""

from datetime import timedelta

from sqlmodel import col, or_

from bot.approvals.authority import Authority
from bot.gateway import decide, parse_mandate
from bot.mail.compose import new_message_id
from bot.mail.cursor import awaited_in
from bot.mail.stand_ins import MAX_WAIT
from bot.model.action import State, Verdict
from bot.model.letter import Kind
from bot.model.project import Sending
from bot.outbox.states import EXPIRY_PERIOD, current_fingerprint, move
from bot.schedule import office_of
from bot.store.tables.actions import Action
from bot.store.tables.mail import Arrival, Filed, Message, ThreadRef
from bot.store.tables.projects import AbsenceRow, ProjectRow
from bot.store.tables.state import MailboxCursor
from bot.store.transaction import Tx

UNREAD_MAIL_BLOCKS_FOR = timedelta(days=7)  # The quiet time that it would have started, had it been filed.
LOOK_AGAIN = timedelta(minutes=5)


def claim(tx: Tx, action: Action, own_address: str) -> None:
    """Move a queued action to `sending`, or in dry run to `recorded`; or else end it or put it off."""
    if action.state is not State.QUEUED or action.not_before > tx.now or tx.first(Arrival):
        return
    row = tx.one(ProjectRow, action.project)
    if objection := _objection(tx, action, row):
        move(tx, action, *objection)
    elif _has_unread_mail(tx, action):
        action.detail = f"waiting: mail from {action.recipient} is not filed yet"
        action.not_before = tx.now + LOOK_AGAIN
    elif _is_mail_awaited(tx):
        action.detail = "waiting: the mail server has not handed over a new message yet"
        action.not_before = tx.now + LOOK_AGAIN
    elif row.terms.sending is Sending.DRY_RUN:
        move(tx, action, State.RECORDED, "dry run: not sent")
    else:
        _claim_in_working_hours(tx, action, row, own_address)


def _objection(tx: Tx, action: Action, row: ProjectRow) -> tuple[State, str] | None:
    if action.expires_at <= tx.now:
        return State.EXPIRED, f"it could not be sent within {EXPIRY_PERIOD}"
    if row.paused or row.archived:
        return State.WITHDRAWN, "the project is paused"
    if (absence := tx.get(AbsenceRow, action.recipient)) and absence.back is None:
        return State.WITHDRAWN, f"{action.recipient} {absence.reason}"
    decision = decide(parse_mandate(row.mandate), row.terms, action.proposal)
    if decision.verdict is Verdict.DENY:
        return State.DENIED, decision.clause
    now_is = current_fingerprint(action, row)
    if now_is != action.fingerprint:
        return State.WITHDRAWN, "its text, mandate or sending mode changed after it was decided"
    if decision.verdict is Verdict.ALLOW and action.decision.verdict is Verdict.ALLOW:
        return None
    by = action.approved_by or ""
    if action.approved_fingerprint == now_is and Authority(tx).holds(row.terms, decision.role, by):
        return None
    return State.WITHDRAWN, "it has no valid approval"


def _has_unread_mail(tx: Tx, action: Action) -> bool:
    return bool(
        tx.first(
            Message,
            col(Message.state).in_((Filed.UNFILED, Filed.SET_ASIDE)),
            or_(Message.author == action.recipient, Message.sender == action.recipient),
            Message.kind == Kind.HUMAN,
            Message.received_at > action.created_at - UNREAD_MAIL_BLOCKS_FOR,
        )
    )


def _is_mail_awaited(tx: Tx) -> bool:
    """It may be the recipient's answer, or a member's NO. A cursor that is no longer used holds nothing."""
    cursors = tx.find(MailboxCursor)
    return any(
        abs(tx.now - at) < 2 * MAX_WAIT for each in cursors for at in awaited_in(each.position).values()
    )


def _claim_in_working_hours(tx: Tx, action: Action, row: ProjectRow, own_address: str) -> None:
    local = row.local(tx.now)
    office = office_of(row.terms)
    if not office.is_open(local.replace(tzinfo=None)):
        action.detail = "waiting for working hours"
        action.not_before = office.next_open(local.replace(tzinfo=None)).replace(tzinfo=local.tzinfo)
        return
    if not action.message_id:
        action.message_id = new_message_id(own_address)
        tx.add(ThreadRef(ref=action.message_id, project=row.key, steps=action.steps, action=action.id))
    action.attempts += 1
    action.claimed_at = tx.now
    move(tx, action, State.SENDING, attempt=action.attempts, message_id=action.message_id)
