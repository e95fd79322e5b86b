"""The weekly digest: Monday 07:00 in each member's own zone, even in a quiet week."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from sqlmodel import func, select

from bot.ledger.records import HOME_CHAIN
from bot.store.tables.actions import Purpose
from bot.store.tables.state import MemberState
from bot.store.transaction import Tx
from bot.workflow.answers.kinds import refresh_figures
from bot.workflow.answers.mailing import offer
from bot.workflow.home.app import App
from bot.workflow.home.members import active_projects, working_hours_of
from bot.workflow.reports.digest.content import Digests

SENT_AT = time(7)
_LAST_DIGESTS = select(MemberState.address, func.coalesce(MemberState.digest_at, MemberState.welcomed_at))


def _due_times(tx: Tx) -> dict[str, datetime]:
    rows = active_projects(tx)
    lasts, due = dict(tx.run(_LAST_DIGESTS).all()), {}
    for member in {member.email for row in rows for member in row.terms.team}:
        last = lasts.get(member) or tx.now
        local = last.astimezone(working_hours_of(rows, member).zone)
        monday = datetime.combine(local.date() - timedelta(days=local.weekday()), SENT_AT, local.tzinfo)
        due[member] = monday if monday > local else monday + timedelta(weeks=1)
    return due


def next_due(tx: Tx) -> datetime | None:
    return min(_due_times(tx).values(), default=None)


def queue_due(app: App) -> None:
    with app.store.read() as tx:
        members = sorted(member for member, due in _due_times(tx).items() if due <= tx.now)
    if members:
        queue_digests(app, members, is_weekly=True)


def queue_digests(app: App, members: Sequence[str], is_weekly: bool = False) -> None:
    """The digests are built in a read transaction, since that is slow and would block other writers."""
    with app.store.write() as tx:
        for row in active_projects(tx):
            refresh_figures(tx, row)  # A member's Monday may begin before the project's round.
    with app.store.read() as tx:
        writer, rows = Digests(app, tx), active_projects(tx)
        theirs = {member: [row for row in rows if row.terms.member(member)] for member in members}
        written = {member: writer.for_member(member, theirs[member], with_cards=True) for member in members}
    with app.store.write() as tx:
        for member, digest in written.items():
            parts = (digest.subject, digest.items, digest.lead, digest.rest)
            offer(tx, member, Purpose.DIGEST, *parts, files=digest.files)
            tx.record(HOME_CHAIN, "digest.mailed", to=member)
            if is_weekly:
                tx.member(member).digest_at = tx.now
            if digest.items:  # It is the day's ask mail too.
                tx.member(member).asked_at = tx.now
