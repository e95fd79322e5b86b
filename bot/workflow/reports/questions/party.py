"""All that one party has promised on a project, and when."""

from dataclasses import dataclass
from datetime import date

from bot.model.project import Party
from bot.model.schedule import Status as Progress
from bot.model.snapshot import Promise
from bot.planner.record import Record
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.records import records_of
from bot.workflow.home.plans import plan_of
from bot.workflow.reports.status import DueWait, Position, status_of
from bot.workflow.statements.stories import stories_of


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
    stories = stories_of(tx, row)
    delivered = (
        Delivery(s.key, s.title, status.forecast.times[s.key].finish.date(), stories[s.key].promises)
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
