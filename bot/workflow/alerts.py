"""Tells the operator of a fault, once a day for each kind."""

import logging
from datetime import timedelta

from bot.model.notice import Notice, Text
from bot.model.tokens import redact
from bot.outbox.notices import queue
from bot.store.tables.actions import Purpose
from bot.store.transaction import Tx
from bot.workflow.people import active_projects
from bot.workflow.settings import Settings

REPEAT_AFTER = timedelta(days=1)
log = logging.getLogger(__name__)


def operators(tx: Tx, settings: Settings) -> list[str]:
    return (
        [settings.operator]
        if settings.operator
        else sorted({r.terms.lead.email for r in active_projects(tx)})
    )


def alert(tx: Tx, settings: Settings, kind: str, subject: str, text: str) -> None:
    last = tx.moment(f"alerted:{kind}")
    if last and tx.now - last < REPEAT_AFTER:
        return
    tx.set_moment(f"alerted:{kind}")
    log.warning("operator alerted", extra={"fault": kind})
    for address in operators(tx, settings):
        queue(tx, address, Purpose.ALERT, Notice(f"Groundwork: {subject}", (Text(redact(text)),)))
