"""Sends what is due. No transaction spans the network."""

import logging
from collections.abc import Callable

from sqlmodel import col, select

from bot.mail.ports import MailError, Result
from bot.model.action import State
from bot.model.project import Sending
from bot.outbox import actions, notices
from bot.outbox.claims import claim
from bot.outbox.pacing import limited_until
from bot.store.tables.actions import Action, NoticeRow, Purpose
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.absences import note_undelivered
from bot.workflow.actions import ask_about_unknown, offer_draft
from bot.workflow.alerts import alert
from bot.workflow.app import App

log = logging.getLogger(__name__)
_SOMEBODY_WAITS = (Purpose.ANSWER, Purpose.CODE, Purpose.PROOF, Purpose.HINT)


def send_actions(app: App, catch_up: Callable[[], bool]) -> None:
    """`catch_up` fetches and processes all new mail, and says whether it is safe to go on."""
    with app.store.write() as tx:
        live = []
        for action in tx.find(Action, Action.state == State.QUEUED, Action.not_before <= tx.now):
            row = tx.one(ProjectRow, action.project)
            if row.terms.sending is Sending.LIVE:
                live.append(action.id)
                continue
            claim(tx, action, app.settings.address)
            if action.state is State.RECORDED:
                offer_draft(tx, row, action)
    for number in live:
        if not (catch_up() and _send_action(app, number)):
            return


def _send_action(app: App, number: int) -> bool:
    """Returns whether it is worth trying the next."""
    with app.store.write() as tx:
        if limited_until(tx, app.settings):
            return False
        action = tx.get(Action, number)
        if action is None or action.state is not State.QUEUED:
            return True
        claim(tx, action, app.settings.address)
        row = tx.one(ProjectRow, action.project)
    if action.state is not State.SENDING:  # type: ignore[comparison-overlap]
        return True
    outcome = actions.send(app.sender, action, row, app.settings.address)
    log.info("action handed over", extra={"action": number, "result": outcome.result})
    with app.store.write() as tx:
        action = tx.one(Action, number)
        actions.settle(tx, action, outcome)
        if action.state is State.FAILED:
            note_undelivered(tx, action)
    return True


def resolve_unknown(app: App) -> None:
    """Look in Sent for what may have gone; a person decides about the rest."""
    with app.store.read() as tx:
        unknown = tx.run(select(Action.id, Action.stamp).where(Action.state == State.UNKNOWN)).all()
    for number, stamp in unknown:
        found = app.mailbox.in_sent(stamp)
        with app.store.write() as tx:
            action = tx.one(Action, number)
            if action.state is State.UNKNOWN and found:
                actions.mark_sent(tx, action, "it is in Sent", in_sent=True)
            elif action.state is State.UNKNOWN:
                ask_about_unknown(tx, tx.one(ProjectRow, action.project), action)


def keep_copies(app: App) -> None:
    """Apart from the send, so that a failure here can never repeat it."""
    with app.store.read() as tx:
        due = tx.find(Action, col(Action.copy_due))
        copies = [
            (a.id, a.stamp, actions.as_mail(a, tx.one(ProjectRow, a.project), app.settings.address))
            for a in due
        ]
    for number, stamp, raw in copies:
        try:
            if not app.settings.keeps_sent and not app.mailbox.in_sent(stamp):
                app.mailbox.keep_copy(raw)
        except MailError as error:
            log.warning("no copy in Sent yet", extra={"action": number, "problem": str(error)})
            return
        with app.store.write() as tx:
            tx.one(Action, number).copy_due = False


def send_notices(app: App, may_go_on: Callable[[], bool]) -> None:
    with app.store.read() as tx:
        due = select(NoticeRow.id).where(col(NoticeRow.due_at) <= tx.now)
        numbers = list(
            tx.run(due.order_by(col(NoticeRow.purpose).not_in(_SOMEBODY_WAITS), col(NoticeRow.id))).scalars()
        )
    for number in numbers:
        if not (may_go_on() and _send_notice(app, number)):
            return


def _send_notice(app: App, number: int) -> bool:
    with app.store.write() as tx:
        if limited_until(tx, app.settings):
            return False
        row = tx.get(NoticeRow, number)
        if row is None or row.due_at is None:
            return True
        raw = notices.prepare(tx, row, app.settings.address, app.settings.public_url)
    outcome = app.sender.send(raw, row.recipient)
    log.info("notice handed over", extra={"notice": number, "purpose": row.purpose, "result": outcome.result})
    with app.store.write() as tx:
        row = tx.one(NoticeRow, number)
        notices.settle(tx, row, outcome)
        if outcome.result is Result.FAILED and row.purpose is not Purpose.ALERT:
            _report_refusal(app, tx, row)
    return outcome.result in (Result.SENT, Result.FAILED)


def _report_refusal(app: App, tx: Tx, row: NoticeRow) -> None:
    text = (
        f"The mail server refuses mail to {row.recipient}: {row.detail}. Check the address; I will keep "
        "trying."
    )
    alert(tx, app.settings, f"refused {row.recipient}", "a member cannot be reached", text)
