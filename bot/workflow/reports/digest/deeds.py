"""What the bot did this week, from the ledger alone. Each action is shown in its latest state."""

import json
from collections import Counter
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from sqlalchemy import Executable, bindparam
from sqlmodel import col, func, select

from bot.ledger.records import timestamp
from bot.model.wording import count, listed
from bot.store.tables.home import RecordRow
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.reports.narration import narrate

WEEK = timedelta(days=7)
_FATES = (  # In the order in which they are told.
    "action.sent", "action.sent_by_member", "action.recorded", "action.bounced", "action.failed",
    "action.unknown", "action.denied", "action.held", "action.queued", "action.rejected", "action.expired",
    "action.withdrawn",
)  # fmt: skip
_COUNTED = {
    "mail.filed": ("filed", "mail"),
    "fact.read": ("read", "statement"),
    "fact.confirmed": ("applied", "confirmation"),
}
_LATELY = (
    RecordRow.project == bindparam("project"),
    RecordRow.at > bindparam("since"),
    col(RecordRow.type).in_(bindparam("types")),
)
_RECORDS = select(RecordRow.seq, RecordRow.type, RecordRow.body).where(*_LATELY).order_by(col(RecordRow.seq))
_NUMBERS = select(RecordRow.type, func.count()).where(*_LATELY).group_by(RecordRow.type)


def this_week(tx: Tx, row: ProjectRow, *types: str) -> list[tuple[int, str, dict[str, Any]]]:
    return [(seq, kind, json.loads(body or "{}")) for seq, kind, body in _lately(tx, _RECORDS, row, types)]


def _lately(tx: Tx, query: Executable, row: ProjectRow, types: Iterable[str]) -> Any:
    return tx.run(query, project=row.key, since=timestamp(tx.now - WEEK), types=list(types)).all()


def deeds(tx: Tx, row: ProjectRow) -> list[str]:
    fates: dict[int, tuple[str, str]] = {}
    for seq, kind, body in this_week(tx, row, *_FATES):
        if fates.get(body["action"], ("",))[0] != "action.sent_by_member":
            fates[body["action"]] = kind, f"{narrate(kind, body).rstrip('.')} (record {seq})."
    numbers = Counter(dict(_lately(tx, _NUMBERS, row, _COUNTED)))
    counted = listed(
        f"{verb} {count(numbers[kind], noun)}" for kind, (verb, noun) in _COUNTED.items() if numbers[kind]
    )
    told = sorted(fates.values(), key=lambda fate: _FATES.index(fate[0]))
    return [*([f"I {counted}."] if counted else []), *(words for _, words in told)]
