"""All that one party has promised on a project, and when."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from sqlmodel import col

from bot.model.fact import FactKind
from bot.model.project import Party
from bot.model.schedule import Status as Progress
from bot.model.snapshot import Promise
from bot.planner.record import Record
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.records import records_of
from bot.workflow.home.plans import plan_of
from bot.workflow.reports.status import DueWait, Position, status_of
from bot.workflow.statements.order import in_order


@dataclass(frozen=True, slots=True)
class Delivery:
    step: str
    title: str
    on: date
    promises: tuple[Promise, ...]  # Oldest first.


@dataclass(frozen=True, slots=True)
class PartyStatus:
    position: Position
    party: Party
    open: tuple[DueWait, ...]  # With those of any party that is reached through it. Least float first.
    delivered: tuple[Delivery, ...]  # Newest first.
    record: Record


def party_status(tx: Tx, row: ProjectRow, party: Party) -> PartyStatus:
    status = status_of(tx, row)
    theirs = {each.key for each in row.terms.parties if party in row.terms.route(each.key)}
    promises: dict[str | None, list[Promise]] = defaultdict(list)
    is_date = col(FactRow.kind).in_((FactKind.EXPECTED, FactKind.NOT_BEFORE))
    for each in in_order(tx.find(FactRow, is_date, FactRow.state != FactState.REFUSED, project=row.key)):
        promises[each.step].append(Promise(each.fact, each.state is FactState.CONFIRMED, each.message))
    delivered = (
        Delivery(s.key, s.title, status.forecast.times[s.key].finish.date(), tuple(promises[s.key]))
        for s in plan_of(tx, row).schedule.steps
        if s.performer in theirs and s.status is Progress.DONE
    )
    return PartyStatus(
        status.position,
        party,
        tuple(status.due(wait) for wait in status.waits if wait.party in theirs),
        tuple(sorted(delivered, key=lambda each: each.on, reverse=True)),
        records_of(tx, row, status.snapshot)[party.key],
    )
