"""What the mail service knows of a send: its draft, whether it left, and its copy in Sent."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from sqlmodel import col

from bot.mail.ports import Draft, MailError
from bot.model.action import State
from bot.outbox import actions
from bot.store.tables.actions import Action, NoticeRow
from bot.store.tables.mail import ThreadRef
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.resend import ask_about_unknown
from bot.workflow.home.app import App

REACHES_SENT_WITHIN = timedelta(minutes=5)  # A draft that has left is found only after a delay.
log = logging.getLogger(__name__)


def keep_action_draft(app: App, number: int, draft: Draft) -> None:
    """Committed before the draft is sent, so that a crash or a lost answer can be settled from it."""
    with app.store.write() as tx:
        action = tx.one(Action, number)
        action.draft_id = draft.id
        _learn_message_id(tx, action, draft.message_id)


def keep_notice_draft(app: App, number: int, draft: Draft) -> None:
    with app.store.write() as tx:
        if row := tx.get(NoticeRow, number):
            row.draft_id = draft.id


def has_left(app: App, draft_id: str) -> bool:
    """A notice is retried until it goes, so look first whether the last attempt went after all."""
    with suppress(MailError):  # The send that follows reports the fault.
        return bool(draft_id) and app.sender.sent_as(draft_id) is not None
    return False


def _learn_message_id(tx: Tx, action: Action, message_id: str | None) -> None:
    """Replies, bounces and the next chase cite the id that the service gave it. Ours stays known too."""
    if not message_id or message_id == action.message_id:
        return
    action.message_id = message_id
    # A quick reply may have brought it first, so this replaces what is there.
    tx.put(ThreadRef(ref=message_id, project=action.project, steps=action.steps, action=action.id))


def resolve_unknown(app: App) -> None:
    """Look in Sent for what may have gone; a person decides about the rest."""
    with app.store.read() as tx:
        unknown = tx.find(Action, Action.state == State.UNKNOWN)
    for each in unknown:
        sent_as = None
        try:
            if each.draft_id:
                sent_as = app.sender.sent_as(each.draft_id)
            elif app.mailbox.in_sent(each.stamp):
                sent_as = each.message_id
        except MailError as error:
            log.warning("Sent cannot be searched", extra={"action": each.id, "problem": str(error)})
        with app.store.write() as tx:
            action = tx.one(Action, each.id)
            if action.state is State.UNKNOWN and sent_as is not None:
                _learn_message_id(tx, action, sent_as)
                actions.mark_sent(tx, action, "it is in Sent", in_sent=True)
            elif action.state is State.UNKNOWN and not _may_be_on_its_way(tx, action):
                ask_about_unknown(tx, tx.one(ProjectRow, action.project), action)


def _may_be_on_its_way(tx: Tx, action: Action) -> bool:
    return bool(
        action.draft_id and action.claimed_at and abs(tx.now - action.claimed_at) < REACHES_SENT_WITHIN
    )


def keep_copies(app: App, may_go_on: Callable[[], bool]) -> None:
    """Apart from the send, so that a failure here can never repeat it."""
    with app.store.read() as tx:
        due = tx.find(Action, col(Action.copy_due))
    for each in due:
        if not may_go_on():
            return
        try:
            sent_as = app.sender.sent_as(each.draft_id) if each.draft_id else None
            if not app.settings.keeps_sent and not app.mailbox.in_sent(each.stamp):
                with app.store.read() as tx:
                    raw = actions.as_mail(tx, each, app.settings.address)
                app.mailbox.keep_copy(raw)
        except MailError as error:
            log.warning("no copy in Sent yet", extra={"action": each.id, "problem": str(error)})
            return
        with app.store.write() as tx:
            action = tx.one(Action, each.id)
            _learn_message_id(tx, action, sent_as)
            action.copy_due = sent_as is None and _may_be_on_its_way(tx, action)
