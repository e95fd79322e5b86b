"""Whose browser it is, and what they may see."""

from dataclasses import dataclass
from datetime import datetime

from sqlmodel import func, select

from bot.approvals.browsers import member_at
from bot.store.tables.home import RecordRow
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx


class NotEnrolled(Exception):
    pass


class NoSuchPage(Exception):
    """To anybody who is not on its team, a project and all that is in it do not exist."""


@dataclass(frozen=True, slots=True)
class View:
    """One member, looking at one of their projects."""

    tx: Tx
    member: str
    row: ProjectRow
    as_of: Tx  # For dates. An archived project's stay as they were on the day that it was archived.

    @classmethod
    def of(cls, tx: Tx, member: str, key: str) -> "View":
        row = tx.get(ProjectRow, key.lower()) if key.isprintable() else None
        if row is None or not row.terms.member(member):
            raise NoSuchPage
        last = select(func.max(RecordRow.at)).filter_by(project=row.key, type="project.archived")
        archived_at = tx.run(last).scalar() if row.archived else None
        return cls(
            tx, member, row, Tx(tx.session, datetime.fromisoformat(archived_at)) if archived_at else tx
        )


def enrolled_member(tx: Tx, cookie: str) -> str:
    if (member := member_at(tx, cookie)) is None:
        raise NotEnrolled
    return member
