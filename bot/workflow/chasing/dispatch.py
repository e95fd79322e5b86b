"""Sends what is due. No transaction spans the network."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from sqlmodel import col, select

from bot.mail.ports import Outcome, Result
from bot.model.action import State
from bot.model.project import Sending
from bot.outbox import actions, notices
from bot.outbox.claims import claim
from bot.outbox.pacing import limited_until, retry_delay
from bot.store.tables.actions import Action, NoticeRow, Purpose
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.bounces import action_refused, notice_refused
from bot.workflow.chasing.draft import offer_draft
from bot.workflow.chasing.sent_mail import REACHES_SENT_WITHIN, has_left, keep_action_draft, keep_notice_draft
from bot.workflow.home.alerts import isolate_errors
from bot.workflow.home.app import App
from bot.workflow.home.health import note_outcome

LONGEST_REST = timedelta(minutes=5)
AFTER_A_FAULT = timedelta(hours=1)
log = logging.getLogger(__name__)
_SOMEBODY_WAITS = (Purpose.ANSWER, Purpose.QUESTION, Purpose.CODE, Purpose.PROOF, Purpose.HINT, Purpose.ALERT)


class Dispatcher:
    """For the holder of the mailbox's lock. What it remembers is safe to forget."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._unrecorded: Callable[[Tx], None] | None = None  # An outcome that the store has yet to take.
        self._outages = 0
        self.outage = ""  # Why the last send found no way out.
        self.backoff_until: datetime | None = None  # After an outage, or at a provider's limit.

    def recover(self) -> None:
        """Before any mail is read, so that an answer or a bounce finds its action in a settled state."""
        with self._app.store.write() as tx:
            if self._unrecorded:
                self._unrecorded(tx)
            actions.recover(tx)
        self._unrecorded = None

    def send_notices(self, may_go_on: Callable[[], bool]) -> None:
        """Chosen one at a time, so that a new answer passes a long queue."""
        while may_go_on() and (due := self._next_notice()):
            number, draft_id = due
            with isolate_errors(self._app, f"notice {number}", partial(_put_off_notice, number)):
                self._send_notice(number, draft_id)

    def _next_notice(self) -> tuple[int, str] | None:
        with self._app.store.read() as tx:
            due = select(NoticeRow.id, NoticeRow.purpose, NoticeRow.draft_id)
            order = (
                col(NoticeRow.purpose).not_in(_SOMEBODY_WAITS),
                col(NoticeRow.attempts),
                col(NoticeRow.id),
            )
            first = tx.run(due.where(col(NoticeRow.due_at) <= tx.now).order_by(*order).limit(1)).first()
            may_go = first and self._may_send(tx, first.purpose not in _SOMEBODY_WAITS)
            return (first.id, first.draft_id) if first and may_go else None

    def _send_notice(self, number: int, draft_id: str) -> None:
        app = self._app
        gone = has_left(app, draft_id)
        with app.store.write() as tx:
            row = tx.get(NoticeRow, number)
            if row is None or row.due_at is None:
                return
            if gone:
                notices.settle(tx, row, Outcome(Result.SENT, "It is in Sent."))
                return
            raw = notices.prepare(tx, row, app.settings, app.settings.public_url)
        outcome = app.sender.send(raw, row.recipient, partial(keep_notice_draft, app, number))
        self._record(outcome, partial(_settle_notice, app, number), notice=number, purpose=row.purpose)

    def send_actions(self, catch_up: Callable[[], bool]) -> None:
        """`catch_up` fetches and processes all new mail, and says whether it is safe to go on."""
        app = self._app
        with app.store.read() as tx:
            due = tx.find(Action, Action.state == State.QUEUED, Action.not_before <= tx.now)
            is_live = {a.id: tx.one(ProjectRow, a.project).terms.sending is Sending.LIVE for a in due}
        for number in sorted(is_live, key=is_live.__getitem__):  # A dry run waits on no server.
            if is_live[number] and not (self._may_send_now() and catch_up() and self._may_send_now()):
                return
            with isolate_errors(app, f"action {number}", partial(_put_off_action, number)):
                self._send_action(number, is_live[number])

    def _send_action(self, number: int, is_live: bool) -> None:
        app = self._app
        with app.store.write() as tx:
            action = tx.first(Action, Action.id == number, Action.state == State.QUEUED)
            if action is None:
                return
            row = tx.one(ProjectRow, action.project)
            if is_live != (row.terms.sending is Sending.LIVE):
                return  # It has just gone live, and nothing leaves without a fresh fetch.
            claim(tx, action, app.settings.address)
            if action.state is State.RECORDED:
                offer_draft(tx, row, action)
            if action.state is not State.SENDING:
                return
            settings = app.settings
            raw = actions.prepare(tx, action, settings.address, settings.public_url, settings.copy_lead)
        outcome = app.sender.send(raw, action.proposal.to, partial(keep_action_draft, app, number))
        self._record(outcome, partial(_settle_action, app, number, action.attempts), action=number)

    def _may_send_now(self) -> bool:
        with self._app.store.read() as tx:
            return self._may_send(tx)

    def _may_send(self, tx: Tx, can_wait: bool = False) -> bool:
        if self.outage and self.backoff_until and tx.now < self.backoff_until:
            return False
        if full_until := limited_until(tx, self._app.settings, can_wait):
            is_sooner = self.backoff_until and tx.now < self.backoff_until < full_until
            self.backoff_until = self.backoff_until if is_sooner else full_until
        return full_until is None

    def _record(self, outcome: Outcome, settle: Callable[[Outcome, Tx], None], **about: object) -> None:
        if outcome.result is Result.SENT:
            log.info("sent", extra=about)
        else:
            log.warning("not sent", extra=about | {"result": outcome.result, "problem": outcome.detail})
        self._outages, self.outage = (self._outages + 1, outcome.detail) if outcome.outage else (0, "")
        if outcome.outage:  # One refused login for each waiting message would get the account locked.
            self.backoff_until = self._app.clock() + retry_delay(self._outages, LONGEST_REST)
        self._unrecorded = partial(settle, outcome)
        with self._app.store.write(fenced=False) as tx:
            settle(outcome, tx)
            note_outcome(tx, outcome)
        self._unrecorded = None


def _settle_action(app: App, number: int, attempt: int, outcome: Outcome, tx: Tx) -> None:
    action = tx.get(Action, number)
    if action is None or action.attempts != attempt:
        return
    was_sending = action.state is State.SENDING
    actions.settle(tx, action, outcome)
    if was_sending and outcome.result is Result.FAILED:
        action_refused(tx, app.settings, action, outcome.detail)


def _settle_notice(app: App, number: int, outcome: Outcome, tx: Tx) -> None:
    row = tx.get(NoticeRow, number)
    if row is None or row.due_at is None:
        return
    if outcome.too_large and row.notice.files:
        notices.lighten(row)
        return
    notices.settle(tx, row, outcome)
    if outcome.result is Result.FAILED:
        notice_refused(tx, app.settings, row, outcome.detail)
    elif outcome.result is Result.UNKNOWN and row.draft_id:
        row.due_at = tx.now + REACHES_SENT_WITHIN


def _put_off_notice(number: int, tx: Tx) -> None:
    tx.one(NoticeRow, number).due_at = tx.now + AFTER_A_FAULT


def _put_off_action(number: int, tx: Tx) -> None:
    tx.one(Action, number).not_before = tx.now + AFTER_A_FAULT
