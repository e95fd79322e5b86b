"""One pass over all that is due. Missed runs collapse into one."""

import logging
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, func, select

from bot.approvals.items import close
from bot.mail.ports import MailError
from bot.model.action import State
from bot.outbox.notices import send_unqueued
from bot.store.tables.actions import Action, NoticeRow
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.mail import Arrival
from bot.store.tables.projects import Cover, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.kinds import ask_of
from bot.workflow.answers.mailing import mail_due_items
from bot.workflow.chasing import dispatch, sent_mail
from bot.workflow.filing.read_ahead import ReadAhead
from bot.workflow.home import health
from bot.workflow.home.alerts import as_notice, isolate_errors, operators
from bot.workflow.home.app import App
from bot.workflow.home.jobs import has_claude
from bot.workflow.intake.arrivals import has_room, process_arrivals
from bot.workflow.intake.fetching import fetch_batches
from bot.workflow.intake.floods import flood_in
from bot.workflow.operations.clock_watch import ClockCheck, check_clock, clock_doubt
from bot.workflow.operations.pruning import prune
from bot.workflow.scheduled import digests as weekly
from bot.workflow.scheduled import expiry, rounds, upkeep

MAX_FETCHES = 3  # Before one send, so that a flood of mail cannot stop all chasing.
DIGEST_LOOK = timedelta(minutes=10)
log = logging.getLogger(__name__)

_DUE: tuple[tuple[Any, Any], ...] = (
    (Action.not_before, Action.state == State.QUEUED),
    (Item.mail_at, Item.state == ItemState.OPEN),
    (Item.expires_at, Item.state == ItemState.OPEN),
    (Item.effective_at, Item.state == ItemState.ANSWERED),
    (NoticeRow.due_at, True),
    (Cover.until, True),
    (ProjectRow.round_due_at, ~col(ProjectRow.archived)),
)
_SOONEST = select(
    *(select(func.min(at)).where(at > bindparam("after"), which).scalar_subquery() for at, which in _DUE)
)
_EVER = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Pass:
    next_due: datetime | None  # Already past, if the pass itself made more work.
    agenda: object  # The value of `agenda()` when the pass ended.
    stalled: dict[str, str]
    mailbox_fault: str = ""
    sending_fault: str = ""


class Cycle:
    """`has_news` is true once after each sign of new mail, so that a long pass can stop to read it."""

    def __init__(
        self,
        app: App,
        stopping: Callable[[], bool] = lambda: False,
        has_news: Callable[[], bool] = lambda: False,
    ) -> None:
        self._app, self._stopping, self._has_news = app, stopping, has_news
        self._dispatcher = dispatch.Dispatcher(app)
        self._mailbox_fault = ""
        self._digests_at: datetime | None = None
        self._sure_until: datetime | None = None

    def run(self) -> Pass:
        """For the holder of the mailbox's lock."""
        app, started = self._app, self._app.clock()
        clock = self._check_clock() if self._may_go_on() else ClockCheck()
        if clock.is_behind:
            with app.store.read() as tx:
                return Pass(None, agenda(tx), {health.CLOCK: clock.doubt})
        if self._may_go_on():
            self._dispatcher.recover()
            self._take_in()
        self._send_notices()  # Answers first: somebody is waiting for those.
        if not clock.doubt:
            self._do_what_is_due()
        with app.store.write() as tx:
            stalled = health.stalls(tx, self._mailbox_fault)
            if not self._mailbox_fault:  # The fetch worked, even if the pass was long or cut short.
                stalled.pop(health.FETCHING, None)
            health.report(tx, app.settings, stalled)
        if clock.doubt:
            stalled[health.CLOCK] = clock.doubt
        self._send_notices()
        with app.store.read() as tx:
            moments = (*_soonest(tx, started), self._digests_at, self._dispatcher.backoff_until)
            next_due = min((moment for moment in moments if moment and moment > started), default=None)
            return Pass(next_due, agenda(tx), stalled, self._mailbox_fault, self._dispatcher.outage)

    def stand_by(self) -> Pass:
        """For a daemon without the lock: it shares the planning while the holder keeps up with the mail."""

        def may_plan() -> bool:
            with self._app.store.read() as tx:
                is_current = health.is_freshly_fetched(tx) and not tx.first(Arrival)
                return is_current and not (self._stopping() or clock_doubt(tx))

        started = self._app.clock()
        run_rounds(self._app, may_plan)
        with self._app.store.read() as tx:
            return Pass(min(filter(None, _soonest(tx, started)), default=None), agenda(tx), health.stalls(tx))

    def _check_clock(self) -> ClockCheck:
        app = self._app
        with app.store.write() as tx:
            check = check_clock(tx)
            to_tell = operators(tx, app.settings) if check.is_new and check.doubt else []
        self._sure_until = check.sure_until
        if check.is_new:
            self._dispatcher.backoff_until = None
        for to in to_tell:  # Sent directly, since the queue depends on the clock.
            notice = as_notice("the clock may be wrong", check.doubt)
            send_unqueued(app.sender, app.settings.address, to, notice, tx.now, "alert")
        return check

    def _do_what_is_due(self) -> None:
        app = self._app
        if self._is_up_to_date():  # With the mailbox unread, a NO or a reply may be waiting in it.
            _settle(app)
            run_rounds(app, self._give_way)
        if self._is_up_to_date():
            self._dispatcher.send_actions(self._catch_up)
        if self._is_up_to_date():
            with isolate_errors(app, "Sent"):
                sent_mail.resolve_unknown(app)
                sent_mail.keep_copies(app, self._may_go_on)
        if self._may_go_on():
            self._queue_digests()  # First, since it holds the asks that are due.
            _write_to_members(app)
            self._send_notices()

    def _may_go_on(self) -> bool:
        return not self._stopping() and self._app.store.mailbox_lock.hold()

    def _is_up_to_date(self) -> bool:
        return not self._mailbox_fault and self._may_go_on()

    def _take_in(self) -> bool:
        """Returns whether anything was fetched."""
        with closing(ReadAhead()) as ahead:
            has_fetched = self._fetch(ahead)
            if self._may_go_on():
                self._process(ahead)
        return has_fetched

    def _fetch(self, ahead: ReadAhead) -> bool:
        has_fetched = False
        try:
            for stored in fetch_batches(self._app, self._sure_until):
                has_fetched = True
                ahead.expect(len(stored.raw))
                if stored.goes_first or not has_room(self._app):
                    self._process(ahead, stored.raw)
                if stored.goes_first:
                    self._dispatcher.send_notices(self._may_go_on)
                if not self._may_go_on():
                    break
        except MailError as error:
            if str(error) != self._mailbox_fault:
                log.error("mailbox unreadable", extra={"problem": str(error)})
            self._mailbox_fault = str(error)
        else:
            self._mailbox_fault = ""
        return has_fetched

    def _process(self, ahead: ReadAhead, in_hand: dict[int, bytes] | None = None) -> None:
        with self._app.store.read() as tx:
            flood = flood_in(self._app, tx)
        if flood:
            process_arrivals(self._app, ahead, col(Arrival.id).not_in(flood), stopping=self._stopping)
            self._dispatcher.send_notices(self._may_go_on)
        process_arrivals(self._app, ahead, in_hand=in_hand, stopping=self._stopping)

    def _read_news(self) -> bool:
        is_news = self._is_up_to_date() and self._has_news()
        if is_news:
            self._take_in()
        return is_news

    def _queue_digests(self) -> None:
        """Finding the next digest visits every member, which is too much for each pass."""
        app, now = self._app, self._app.clock()
        if self._digests_at and now < self._digests_at <= now + DIGEST_LOOK:
            return
        self._digests_at = now + DIGEST_LOOK
        with isolate_errors(app, "digest"):
            weekly.queue_due(app)
            with app.store.read() as tx:
                self._digests_at = min(self._digests_at, weekly.next_due(tx) or self._digests_at)

    def _send_notices(self) -> None:
        def may_go_on() -> bool:
            self._read_news()
            return self._may_go_on()

        self._dispatcher.send_notices(may_go_on)

    def _give_way(self) -> bool:
        if self._read_news():
            self._send_notices()
        return self._is_up_to_date()

    def _catch_up(self) -> bool:
        """Run before each outside send. The fetch comes last, so that no reply can slip in unread."""
        self._send_notices()
        for _ in range(MAX_FETCHES):  # While a large batch is processed, more can come.
            if not (self._is_up_to_date() and self._take_in()):
                break
        return self._is_up_to_date()


def run_cycle(app: App) -> Pass:
    return Cycle(app).run()


def agenda(tx: Tx) -> object:
    """One cheap query, whose answer changes when another process has made work."""
    return _soonest(tx, _EVER)


def _soonest(tx: Tx, after: datetime) -> tuple[datetime | None, ...]:
    return tuple(tx.session.connection().execute(_SOONEST, {"after": after}).one())


def _settle(app: App) -> None:
    with isolate_errors(app, "expiry"), app.store.write() as tx:
        expiry.expire(tx)
    with app.store.read() as tx:
        ripe = expiry.ripe_items(tx)
    for number in ripe:
        with isolate_errors(app, f"item {number}", partial(_give_up, number)), app.store.write() as tx:
            if (item := tx.one(Item, number)).state is ItemState.ANSWERED:
                ask_of(item).settle(app, tx, item)


def _give_up(number: int, tx: Tx) -> None:
    close(tx.one(Item, number), "a fault in Groundwork stopped it")


def run_rounds(app: App, may_go_on: Callable[[], bool]) -> None:
    with app.store.read() as tx:
        due = rounds.due_projects(tx)
    for key in due:
        if not may_go_on():
            return
        with isolate_errors(app, f"planning {key}", partial(_skip_round, key)), app.store.write() as tx:
            rounds.run_round(tx, key, has_claude(app))


def _skip_round(key: str, tx: Tx) -> None:
    rounds.schedule_next(tx, tx.one(ProjectRow, key))


def _write_to_members(app: App) -> None:
    with isolate_errors(app, "upkeep"), app.store.write() as tx:
        upkeep.run_due(tx)
        prune(app, tx)
    with isolate_errors(app, "asks"), app.store.write() as tx:
        mail_due_items(tx, app.directory(tx))
