"""What a project's pages show. Every list comes a page at a time."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import col, func, select

from bot.approvals.browsers import member_at
from bot.ledger.checks import Mismatch
from bot.ledger.receipts import head_line, receipt
from bot.store.tables.actions import Action
from bot.store.tables.home import RecordRow
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.actions import draft_of
from bot.workflow.home.app import App
from bot.workflow.home.plans import forecast_of, needed_by_of, plan_of
from bot.workflow.pages.clicks import Refusal
from bot.workflow.reports.status import headline, promised, standing_line, status_of
from bot.workflow.reports.timeline import timeline_of
from bot.workflow.reports.verifying import check_receipt

WAITS_A_PAGE = 50
STEPS_A_PAGE = 200
ACTIONS_A_PAGE = 25
RECORDS_A_PAGE = 50

Content = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Asked:
    """A page request, as the browser sent it and not yet checked."""

    cookie: str
    key: str
    part: str
    page: int = 1
    receipt: str | None = None


@dataclass(frozen=True, slots=True)
class Paging:
    page: int
    pages: int
    start: int
    stop: int
    total: int

    @classmethod
    def over(cls, total: int, size: int, wanted: int) -> "Paging":
        pages = max(1, -(-total // size))
        page = min(max(wanted, 1), pages)
        return cls(page, pages, (page - 1) * size, min(page * size, total), total)

    def of(self, rows: Sequence[Any]) -> Sequence[Any]:
        return rows[self.start : self.stop]


def project_page(app: App, asked: Asked) -> tuple[ProjectRow, Content] | Refusal:
    """To anybody who is not on its team, a project does not exist."""
    with app.store.read() as tx:
        member = member_at(tx, asked.cookie)
        if member is None:
            return Refusal.NOT_ENROLLED
        row = tx.get(ProjectRow, asked.key) if asked.key.isprintable() else None
        if row is None or not row.terms.member(member) or asked.part not in _PARTS:
            return Refusal.DEAD_LINK
        return row, _PARTS[asked.part](tx, row, asked)


def _overview(tx: Tx, row: ProjectRow, asked: Asked) -> Content:
    status = status_of(tx, row)
    paging = Paging.over(len(status.snapshot.waits), WAITS_A_PAGE, asked.page)
    waits = [
        (w, status.party_name(w), promised(w), status.next_step(w), standing_line(w, status.snapshot.today))
        for w in paging.of(status.waits)
    ]
    return {"headline": headline(status), "timeline": timeline_of(tx, row), "waits": waits, "paging": paging}


def _steps(tx: Tx, row: ProjectRow, asked: Asked) -> Content:
    plan = plan_of(tx, row)
    forecast, needed_by = forecast_of(tx, row), needed_by_of(tx, row)
    listed = [step for step in plan.schedule.steps if not plan.schedule.is_finish_marker(step)]
    paging = Paging.over(len(listed), STEPS_A_PAGE, asked.page)
    steps = [
        (
            step,
            party.name if (party := row.terms.party(step.performer)) else step.performer,
            forecast.times[step.key],
            needed_by.get(step.key),
        )
        for step in paging.of(listed)
    ]
    return {"steps": steps, "critical": set(forecast.critical_path), "paging": paging}


def _outbox(tx: Tx, row: ProjectRow, asked: Asked) -> Content:
    own = col(Action.project) == row.key
    paging = Paging.over(tx.run(select(func.count()).where(own)).scalar_one(), ACTIONS_A_PAGE, asked.page)
    newest = select(Action).where(own).order_by(col(Action.id).desc())
    actions = tx.session.exec(newest.offset(paging.start).limit(ACTIONS_A_PAGE))
    return {"actions": [(action, draft_of(action)) for action in actions], "paging": paging}


def _ledger(tx: Tx, row: ProjectRow, asked: Asked) -> Content:
    head = tx.head(row.key)
    paging = Paging.over(head.seq, RECORDS_A_PAGE, asked.page)
    # Records are numbered without gaps, so a page is a range of the key however long the chain is.
    within = col(RecordRow.seq).between(head.seq - paging.stop + 1, head.seq - paging.start)
    receipts = map(receipt, reversed(list(tx.records(row.key, within))))
    records = [(each, json.dumps(each)) for each in receipts]
    return {"records": records, "head": head_line(head), "paging": paging}


def _check(tx: Tx, row: ProjectRow, asked: Asked) -> Content:
    if asked.receipt is None:
        return {"verdict": "", "matches": False}
    try:
        return {"verdict": check_receipt(tx, asked.receipt, row.key), "matches": True}
    except Mismatch as mismatch:
        return {"verdict": str(mismatch), "matches": False}


_PARTS: dict[str, Callable[[Tx, ProjectRow, Asked], Content]] = {
    "overview": _overview,
    "steps": _steps,
    "outbox": _outbox,
    "ledger": _ledger,
    "check": _check,
}
