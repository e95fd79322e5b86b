"""What the bot did this week, from the ledger alone. Each action is shown in its latest state."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import col, select

from bot.ledger.records import timestamp
from bot.model.wording import count, listed
from bot.store.tables.home import RecordRow
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.reports.narration import narrate

WEEK = timedelta(days=7)
MISHAPS = ("action.bounced", "action.failed", "action.unknown", "action.expired")
_COUNTED = {
    "action.sent": "I sent {}",
    "action.sent_by_member": "the team sent {} that I drafted",
    "action.recorded": "I held back {} in dry run",
}
# In the order in which they are told.
_FATES = (
    *MISHAPS,
    *_COUNTED,
    "action.denied",
    "action.held",
    "action.queued",
    "action.rejected",
    "action.withdrawn",
)
_LATELY = (
    RecordRow.project == bindparam("project"),
    RecordRow.at > bindparam("since"),
    col(RecordRow.type).in_(bindparam("types")),
)
_RECORDS = select(RecordRow.seq, RecordRow.type, RecordRow.body).where(*_LATELY)


@dataclass(frozen=True, slots=True)
class Deed:
    fate: str  # The type of its latest record.
    words: str


def this_week(tx: Tx, row: ProjectRow, *types: str) -> list[tuple[int, str, dict[str, Any]]]:
    found = tx.run(_RECORDS, project=row.key, since=timestamp(tx.now - WEEK), types=list(types))
    # Sorted here: asked to do it, SQLite would read the whole ledger in order.
    return [(seq, kind, json.loads(body or "{}")) for seq, kind, body in sorted(found)]


def deeds(tx: Tx, row: ProjectRow) -> list[Deed]:
    latest: dict[int, Deed] = {}
    for seq, kind, body in this_week(tx, row, *_FATES):
        if (known := latest.get(body["action"])) is None or known.fate != "action.sent_by_member":
            latest[body["action"]] = Deed(kind, f"{narrate(kind, body).rstrip('.')} (record {seq}).")
    return sorted(latest.values(), key=lambda deed: _FATES.index(deed.fate))


def tally(done: Iterable[Deed]) -> str:
    numbers = Counter(deed.fate for deed in done)
    told = listed(
        words.format(count(numbers[fate], "mail")) for fate, words in _COUNTED.items() if numbers[fate]
    )
    return told and f"In the past week {told}."
