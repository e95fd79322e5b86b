"""What we owe the other side: what they have asked for, and notices of delay."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from bot.model.snapshot import Wait
from bot.model.wording import count, day
from bot.planner.timing import has_date
from bot.store.tables.approvals import ItemState
from bot.store.tables.projects import FactRow
from bot.store.transaction import Tx
from bot.workflow.asks.to_do import ToDo
from bot.workflow.reports.status import Status

NOTICE_SHOWN_AFTER_IT_LAPSES = timedelta(days=7)


@dataclass(frozen=True, slots=True)
class Owed:
    what: str
    due: date | None
    item: int | None = None  # The to-do that tracks it.


def owed_by_us(tx: Tx, status: Status) -> Iterator[Owed]:
    project, today = status.snapshot.project, status.snapshot.today
    for item in ToDo.find(tx, project=project.key, state=ItemState.OPEN):
        if item.fact:
            yield Owed(item.title, tx.one(FactRow, item.fact).fact.due, item.id)
    for wait in status.waits:
        party = project.party(wait.party)
        if party and party.notice_days and has_date(wait) and (known := _delay_known_since(wait, today)):
            ends = known + timedelta(days=party.notice_days)
            if today <= ends + NOTICE_SHOWN_AFTER_IT_LAPSES:
                what = (
                    f"Notice of delay to {party.name}, for {wait.title}: {party.notice_days} days from "
                    f"{day(known)} {'ended' if ends < today else 'end'} on {day(ends)}. Check the contract; "
                    "I never serve a notice"
                )
                yield Owed(what, ends)


def owed_line(owed: Owed, today: date) -> str:
    overdue = (today - owed.due).days if owed.item and owed.due else 0
    return f"{owed.what}: {count(overdue, 'day')} overdue." if overdue > 0 else f"{owed.what}."


def _delay_known_since(wait: Wait, today: date) -> date | None:
    """The latest slip's day, or the day after a date was missed if that came first."""
    given = wait.baseline
    known = None
    for fact in (promise.fact for promise in wait.promises):
        if fact.latest and fact.latest > given:
            known = min(fact.written or today, given + timedelta(days=1))
        given = fact.latest or given
    return given + timedelta(days=1) if given < today else known
