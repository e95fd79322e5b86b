"""What a delivery report changes. Only one that blames the address marks anyone as unreachable."""

from datetime import timedelta
from itertools import takewhile

from sqlmodel import col

from bot.mail.status_codes import Blame, blame
from bot.model.action import State
from bot.model.notice import Quote, Text
from bot.model.tokens import redact
from bot.model.wording import day
from bot.outbox.notices import bounced
from bot.outbox.states import move
from bot.planner.timing import QUIET_DAYS
from bot.schedule import office_calendar
from bot.store.tables.actions import Action, NoticeRow, Purpose
from bot.store.tables.mail import ThreadRef
from bot.store.tables.projects import Hold, HoldKind, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.to_do import ToDo
from bot.workflow.chasing.absences import note_bounce, note_undelivered
from bot.workflow.chasing.actions import draft_of, hold_steps, recipient_name
from bot.workflow.home.alerts import alert, member_unreachable
from bot.workflow.home.incoming import Incoming
from bot.workflow.home.plans import today_of
from bot.workflow.home.settings import Settings

MAX_DOUBLINGS = 3  # Of the wait before a chase that came back is tried again.


def take_bounce(tx: Tx, settings: Settings, incoming: Incoming) -> None:
    """Gmail and Microsoft take mail for any address, and refuse it only afterwards."""
    bounce = incoming.letter.bounce
    if bounce is None or bounce.delayed or incoming.history:
        return
    said = bounce.diagnostic or bounce.status
    whose = blame(f"{bounce.status} {bounce.diagnostic}")
    # A report without any code is from an old server, and those mostly report unknown addresses.
    blames_address = whose is Blame.RECIPIENT or (whose is Blame.UNKNOWN and not bounce.status)
    if notice := bounced(tx, bounce):
        if blames_address:
            member_unreachable(tx, settings, notice, "It came back; the report is in the bot's mailbox.")
        elif notice.purpose is not Purpose.ALERT:  # Or each alert that fails would raise another.
            _tell_operator(tx, settings, notice.recipient, said)
    elif (action := bounced_action(tx, incoming)) and action.state in (State.SENT, State.UNKNOWN):
        if blames_address:
            note_bounce(tx, action, redact(bounce.diagnostic), incoming.id)
        else:
            move(tx, action, State.BOUNCED, redact(said)[:300], message=incoming.id)
            action.asked_at = None
            _try_later(tx, action, incoming.id)
            _tell_operator(tx, settings, action.recipient, said)


def action_refused(tx: Tx, settings: Settings, action: Action, reply: str) -> None:
    """When our own server would not take it."""
    if blame(reply) is Blame.RECIPIENT:
        note_undelivered(tx, action)
    else:
        _try_later(tx, action)
        _tell_operator(tx, settings, action.recipient, reply)


def notice_refused(tx: Tx, settings: Settings, notice: NoticeRow, reply: str) -> None:
    if blame(reply) is Blame.RECIPIENT:
        member_unreachable(tx, settings, notice, f"The server says “{reply}”; I will keep trying.")
    elif notice.purpose is not Purpose.ALERT:
        _tell_operator(tx, settings, notice.recipient, reply)


def bounced_action(tx: Tx, incoming: Incoming) -> Action | None:
    bounce = incoming.letter.bounce
    if bounce is None:
        return None
    if bounce.stamp and (action := tx.first(Action, Action.stamp == bounce.stamp)):
        return action
    ids = [bounce.message_id] if bounce.message_id else list(incoming.letter.references[-1:])
    if sent := tx.first(ThreadRef, col(ThreadRef.ref).in_(ids), col(ThreadRef.action).is_not(None)):
        return tx.one(Action, sent.action)
    if bounce.stamp:
        return None
    # A relay may have replaced our id, and the report may return no headers.
    lately = col(Action.claimed_at) > incoming.received_at - timedelta(days=5)
    return next(reversed(tx.find(Action, col(Action.recipient).in_(bounce.failed), lately)), None)


def _try_later(tx: Tx, action: Action, message: int | None = None) -> None:
    """It counts as not asked, and the wait doubles each time, since the same fault may well come again."""
    row = tx.one(ProjectRow, action.project)
    earlier = tx.find(
        Action,
        Action.recipient == action.recipient,
        col(Action.claimed_at).is_not(None),
        Action.id < action.id,
    )
    in_a_row = len(
        list(takewhile(lambda each: each.state in (State.BOUNCED, State.FAILED), reversed(earlier)))
    )
    days = QUIET_DAYS << min(in_a_row, MAX_DOUBLINGS)
    until = office_calendar(row.terms.holidays).add_days(today_of(tx, row), days)
    longer = tx.find(Hold, Hold.project == row.key, Hold.kind == HoldKind.SNOOZED, col(Hold.until) > until)
    hold_steps(tx, row, set(action.steps) - {hold.step for hold in longer}, HoldKind.SNOOZED, until=until)
    words = (
        "They have not been asked. The report does not say that their address is wrong. "
        f"I will not try again before {day(until)}, so you may want to send it yourself."
    )
    ToDo().open(
        tx,
        row.key,
        f"My mail did not reach {recipient_name(row, action)}",
        Text(words),
        Quote(action.detail, "The mail server"),
        draft_of(action),
        message=message,
        urgent=True,
    )


def _tell_operator(tx: Tx, settings: Settings, recipient: str, said: str) -> None:
    text = (
        f"My mail to {recipient} came back: “{said}”. That does not say that "
        "the address is wrong, so the fault may lie with my own account or with a mail server. Please check "
        "that the account may send. Any report is in the bot's mailbox."
    )
    alert(tx, settings, "returned", "mail is coming back undelivered", text)
