"""Gathers each party's record on a project."""

from collections import defaultdict

from sqlalchemy import bindparam
from sqlmodel import col, func, select

from bot.model.snapshot import Snapshot
from bot.planner.record import Record
from bot.schedule import office_of
from bot.store.tables.actions import Action
from bot.store.tables.mail import Touch, TouchKind
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx

_NEXT_HEARD = select(func.min(Touch.at)).where(
    Touch.project == Action.project,
    Touch.kind == TouchKind.HEARD,
    Touch.party == Action.party,
    col(Touch.at) >= Action.asked_at,
)
_ASKED = (
    select(Action.party, Action.asked_at, _NEXT_HEARD.scalar_subquery())
    .where(Action.project == bindparam("project"), col(Action.asked_at).is_not(None))
    .order_by(col(Action.asked_at))
)


def records_of(tx: Tx, row: ProjectRow, snapshot: Snapshot) -> dict[str, Record]:
    """By party. Several mails that drew one reply count as one answer, timed from the first."""
    office = office_of(row.terms)
    asked: dict[str, int] = defaultdict(int)
    answers: dict[str, dict[object, int]] = defaultdict(dict)
    for party, at, heard in tx.run(_ASKED, project=row.key):
        asked[party] += 1
        if heard:
            days = office.days_between(row.local(at).date(), row.local(heard).date())
            answers[party].setdefault(heard, days)
    return {
        key: Record(snapshot.slips.get(key, ()), tuple(answers[key].values()), asked[key] - len(answers[key]))
        for key in (party.key for party in row.terms.parties)
    }
