"""Claude's summary of the week, as the digest shows it."""

import json
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from sqlmodel import col, or_

from bot.ledger.receipts import receipt
from bot.ledger.records import timestamp
from bot.model.notice import Block, Bullets, Text
from bot.store.tables.home import RecordRow
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.reports.digest.deeds import WEEK

STANDS = timedelta(days=2)


def reportable(tx: Tx, key: str, span: timedelta = WEEK) -> list[Mapping[str, Any]]:
    """Actions, and what was read and confirmed. A member's notes are of other types."""
    types = or_(
        col(RecordRow.type).startswith("action."), col(RecordRow.type).in_(("fact.read", "fact.confirmed"))
    )
    return [receipt(each) for each in tx.records(key, types, RecordRow.at >= timestamp(tx.now - span))]


def summary_blocks(tx: Tx, row: ProjectRow) -> list[Block]:
    """Checked again, since a bounce may have come since. With none, the plain digest stands alone."""
    fresh = (RecordRow.type == "model.summarised", RecordRow.at >= timestamp(tx.now - STANDS))
    written = list(tx.records(row.key, *fresh))
    if not written:
        return []
    from bot.planner.reports import Line, check_report  # Its patterns are slow to compile.

    body = json.loads(written[-1].body or "")
    lines = [
        Line(text, tuple(map(int, cites.split())))
        for text, cites in zip(body["lines"], body["cites"], strict=True)
    ]
    if check_report(lines, reportable(tx, row.key, WEEK + STANDS)):
        return []
    return [
        Bullets(tuple(map(str, lines))),
        Text("Claude's summary; the numbers are ledger records.", "muted"),
    ]
