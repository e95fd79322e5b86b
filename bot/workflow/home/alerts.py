"""Tells the operator of a fault, once a day for each kind, and of its end."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from bot.model.notice import Notice, Text
from bot.model.tokens import redact
from bot.outbox.notices import queue
from bot.store.database import UNAVAILABLE
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.tables.state import Alert
from bot.store.transaction import Tx
from bot.workflow.home.app import App
from bot.workflow.home.daily_limits import within_daily_limit
from bot.workflow.home.members import active_projects
from bot.workflow.home.settings import Settings

REPEAT_AFTER = timedelta(days=1)
RELAPSE_AFTER = timedelta(hours=1)  # A fault that comes and goes must not flood anyone.
MAX_ADDRESSES_A_DAY = 3
log = logging.getLogger(__name__)


def operators(tx: Tx, settings: Settings) -> list[str]:
    if settings.operator:
        return [settings.operator]
    return sorted({row.terms.lead.email for row in active_projects(tx)})


def as_notice(subject: str, text: str) -> Notice:
    return Notice(f"Groundwork: {subject}", (Text(redact(text)),))


def tell(tx: Tx, settings: Settings, subject: str, text: str) -> bool:
    """Returns whether there is anybody to tell."""
    return bool([queue(tx, to, Purpose.ALERT, as_notice(subject, text)) for to in operators(tx, settings)])


def alert(tx: Tx, settings: Settings, kind: str, subject: str, text: str, *, about: str = "") -> None:
    """With `about`, an address: once a day for each, and for only a few, since mail can be forged."""
    group, kind = kind, f"{kind} {about}".strip()
    if any(told.quiet_until > tx.now for told in tx.find(Alert, kind=kind)):
        return
    if about and not within_daily_limit(tx, f"alerts:{group}", MAX_ADDRESSES_A_DAY):
        return
    if tell(tx, settings, subject, text):
        tx.put(Alert(kind=kind, quiet_until=tx.now + REPEAT_AFTER, is_open=True))
        log.warning("operator alerted", extra={"fault": group})


def all_clear(tx: Tx, settings: Settings, kind: str, subject: str, text: str) -> None:
    """Only to an operator who was told of the fault."""
    for told in tx.find(Alert, kind=kind, is_open=True):
        told.is_open, told.quiet_until = False, tx.now + RELAPSE_AFTER
        log.info("recovered", extra={"fault": kind})
        tell(tx, settings, subject, text)


def member_unreachable(tx: Tx, settings: Settings, notice: NoticeRow, how_known: str) -> None:
    if notice.purpose is not Purpose.ALERT:  # Or each alert that fails would raise another.
        who = notice.recipient
        text = f"Mail does not reach {who}, who may be missing asks. {how_known} Check the address."
        alert(tx, settings, "refused", "a member cannot be reached", text, about=who)


@contextmanager
def isolate_errors(app: App, part: str, afterwards: Callable[[Tx], None] = lambda tx: None) -> Iterator[None]:
    """A fault in one part is rolled back and reported, and the others go on."""
    try:
        yield
    except UNAVAILABLE:
        raise
    except Exception as error:
        log.exception("fault", extra={"part": part})
        fault = type(error).__name__
        text = f"A fault in Groundwork ({fault}) stopped this: {part}. The log has the details."
        with app.store.write() as tx:
            afterwards(tx)
            alert(tx, app.settings, f"fault in {part.split()[0]}", "something went wrong", text)
