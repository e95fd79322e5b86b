"""What a delivery report changes. Only one that blames the address marks anyone as unreachable."""

from datetime import datetime, timedelta
from itertools import takewhile

from sqlmodel import col, func, select

from bot.mail.status_codes import Blame, blame
from bot.model.action import State
from bot.model.letter import Bounce
from bot.model.notice import Quote, Text
from bot.model.tokens import redact
from bot.model.wording import day
from bot.outbox.notices import bounced
from bot.outbox.states import move
from bot.planner.timing import QUIET_DAYS
from bot.schedule import office_of
from bot.store.tables.actions import Action, NoticeRow, Purpose
from bot.store.tables.mail import ThreadRef
from bot.store.tables.projects import Hold, HoldKind, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.to_do import ToDo
from bot.workflow.chasing.absences import note_undelivered
from bot.workflow.chasing.actions import draft_of, hold_steps, recipient_name
from bot.workflow.home.alerts import alert, member_unreachable
from bot.workflow.home.incoming import Incoming
from bot.workflow.home.plans import today_of
from bot.workflow.home.settings import Settings

MAX_DOUBLINGS = 3  # Of the wait before a chase that came back is tried again.
REPORTS_COME_WITHIN = timedelta(days=5)  # Servers give up on a message by then.


def take_bounce(tx: Tx, settings: Settings, incoming: Incoming) -> None:
    """Gmail and Microsoft take mail for any address, and refuse it only afterwards."""
    bounce = incoming.letter.bounce
    if bounce is None or bounce.delayed or incoming.history:
        return
    said = redact(bounce.diagnostic or bounce.status)[:300]
    whose = blame(f"{bounce.status} {bounce.diagnostic}")
    if whose is Blame.UNKNOWN and not bounce.status:
        whose = Blame.RECIPIENT  # No code at all: an old server, and those mostly report unknown addresses.
    if notice := bounced(tx, bounce) or _last_notice_to(tx, bounce, incoming.received_at):
        _notice_failed(tx, settings, notice, whose, said, "It came back; the report is in the bot's mailbox.")
    if (action := bounced_action(tx, incoming)) and action.state in (State.SENT, State.UNKNOWN):
        move(tx, action, State.BOUNCED, said, message=incoming.id)
        action.asked_at = None
        _action_failed(tx, settings, action, whose, incoming.id)


def action_refused(tx: Tx, settings: Settings, action: Action, reply: str) -> None:
    """When our own server would not take it."""
    _action_failed(tx, settings, action, blame(reply))


def notice_refused(tx: Tx, settings: Settings, notice: NoticeRow, reply: str) -> None:
    how_known = f"The server says “{reply}”; I will keep trying."
    _notice_failed(tx, settings, notice, blame(reply), reply, how_known)


def _action_failed(
    tx: Tx, settings: Settings, action: Action, whose: Blame, report: int | None = None
) -> None:
    if whose is Blame.RECIPIENT:
        note_undelivered(tx, action, report)
    else:
        _try_later(tx, action, report)
        _tell_operator(tx, settings, action.recipient, action.detail)


def _notice_failed(
    tx: Tx, settings: Settings, notice: NoticeRow, whose: Blame, said: str, how_known: str
) -> None:
    if whose is Blame.RECIPIENT:
        member_unreachable(tx, settings, notice, how_known)
    elif notice.purpose is not Purpose.ALERT:  # Or each alert that fails would raise another.
        _tell_operator(tx, settings, notice.recipient, said)


def _last_notice_to(tx: Tx, bounce: Bounce, now: datetime) -> NoticeRow | None:
    """For a report with no notice's stamp: a server dropped it, or a member's copy of a chase came back."""
    lately = (col(NoticeRow.recipient).in_(bounce.failed), col(NoticeRow.sent_at) > now - REPORTS_COME_WITHIN)
    return tx.get(NoticeRow, tx.run(select(func.max(NoticeRow.id)).where(*lately)).scalar() or 0)


def bounced_action(tx: Tx, incoming: Incoming) -> Action | None:
    bounce = incoming.letter.bounce
    if bounce is None or (action := _returned_action(tx, incoming, bounce)) is None:
        return None
    team = tx.one(ProjectRow, action.project).terms
    is_only_the_copy = bounce.failed and all(map(team.member, bounce.failed))
    return None if is_only_the_copy else action


def _returned_action(tx: Tx, incoming: Incoming, bounce: Bounce) -> Action | None:
    if bounce.stamp and (action := tx.first(Action, Action.stamp == bounce.stamp)):
        return action
    ids = [bounce.message_id] if bounce.message_id else list(incoming.letter.references[-1:])
    if sent := tx.first(ThreadRef, col(ThreadRef.ref).in_(ids), col(ThreadRef.action).is_not(None)):
        return tx.one(Action, sent.action)
    if bounce.stamp:
        return None
    # A relay may have replaced our id and dropped our stamp, or the report may return no headers.
    lately = col(Action.claimed_at) > incoming.received_at - REPORTS_COME_WITHIN
    theirs = tx.find(Action, col(Action.recipient).in_(bounce.failed), lately)
    named = [each for each in theirs if incoming.letter.subject.endswith(each.proposal.subject)]
    return next(reversed(named or theirs), None)


def _try_later(tx: Tx, action: Action, message: int | None) -> None:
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
    until = office_of(row.terms).add_days(today_of(tx, row), days)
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
