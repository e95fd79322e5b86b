"""One pass over all that is due, for the holder of the mailbox's lock. Missed runs collapse into one."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlmodel import col, func, select

from bot.approvals.items import close
from bot.mail.ports import MailError
from bot.model.action import State
from bot.outbox.actions import recover
from bot.outbox.pacing import limited_until
from bot.store.database import UNAVAILABLE
from bot.store.tables.actions import Action, NoticeRow
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow import digests, dispatch, effects, rounds
from bot.workflow.alerts import alert
from bot.workflow.app import App
from bot.workflow.asks import mail_due_items
from bot.workflow.fetching import fetch_batches
from bot.workflow.intake import process_arrivals

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Pass:
    next_due: datetime | None
    mailbox_fault: str


def run_cycle(app: App, stopping: Callable[[], bool] = lambda: False) -> Pass:
    started = app.clock()

    def may_go_on() -> bool:
        return not stopping() and app.store.mailbox_lock.hold()

    def catch_up() -> bool:
        return not _take_in(app, may_go_on) and may_go_on()

    fault = _take_in(app, may_go_on)
    with app.store.write() as tx:
        recover(tx)
    dispatch.send_notices(app, may_go_on)  # Answers first: somebody is waiting for those.
    if not fault and may_go_on():
        # With the mailbox unread, a NO or a reply may be waiting in it.
        _settle(app)
        run_rounds(app, may_go_on)
        dispatch.send_actions(app, catch_up)
        try:
            dispatch.resolve_unknown(app)
        except MailError as error:
            fault = str(error)
        dispatch.keep_copies(app)
    with _contained(app, "asks"), app.store.write() as tx:
        mail_due_items(tx)
    with _contained(app, "digest"):
        digests.queue_due(app)
    dispatch.send_notices(app, may_go_on)
    with app.store.read() as tx:
        return Pass(_next_due(app, tx, started), fault)


def _take_in(app: App, may_go_on: Callable[[], bool]) -> str:
    """Returns why the mailbox could not be read to its end, if so."""
    process_arrivals(app)
    try:
        for _ in fetch_batches(app):
            process_arrivals(app)
            if not may_go_on():
                break
    except MailError as error:
        log.warning("mailbox unreadable", extra={"problem": str(error)})
        return str(error)
    return ""


def _settle(app: App) -> None:
    with app.store.write() as tx:
        effects.expire(tx)
        ripe = effects.ripe_items(tx)
    for number in ripe:

        def give_up(tx: Tx, number: int = number) -> None:
            close(tx.one(Item, number), "a fault in Groundwork stopped it")

        with _contained(app, f"item {number}", give_up), app.store.write() as tx:
            if (item := tx.one(Item, number)).state is ItemState.APPROVED:
                effects.take_effect(app, tx, item)


def run_rounds(app: App, may_go_on: Callable[[], bool]) -> None:
    with app.store.read() as tx:
        due = rounds.due_projects(tx)
    for key in due:
        if not may_go_on():
            return

        def skip(tx: Tx, key: str = key) -> None:
            rounds.schedule_next(tx, tx.one(ProjectRow, key))

        with _contained(app, f"planning {key}", skip), app.store.write() as tx:
            rounds.run_round(tx, key)


@contextmanager
def _contained(app: App, part: str, afterwards: Callable[[Tx], None] = lambda tx: None) -> Iterator[None]:
    """A fault in one part is rolled back and reported, and the others go on."""
    try:
        yield
    except UNAVAILABLE:
        raise
    except Exception as error:
        log.exception("fault", extra={"part": part})
        with app.store.write() as tx:
            afterwards(tx)
            text = (
                f"A fault in Groundwork ({type(error).__name__}) stopped this: {part}. The log has the "
                "details."
            )
            alert(tx, app.settings, f"fault in {part}", "something went wrong", text)


def _next_due(app: App, tx: Tx, after: datetime) -> datetime | None:
    due: tuple[tuple[Any, Any], ...] = (
        (Action.not_before, Action.state == State.QUEUED),
        (Item.mail_at, Item.state == ItemState.OPEN),
        (Item.expires_at, Item.state == ItemState.OPEN),
        (Item.effective_at, Item.state == ItemState.APPROVED),
        (NoticeRow.due_at, True),
        (ProjectRow.round_due_at, ~col(ProjectRow.archived)),
    )
    soonest = [
        select(func.min(column)).where(column > after, which).scalar_subquery() for column, which in due
    ]
    moments = (*tx.run(select(*soonest)).one(), digests.next_due(tx), limited_until(tx, app.settings))
    return min((moment for moment in moments if moment and moment > after), default=None)
