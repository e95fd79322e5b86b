"""The weekly digest: Monday 07:00 in each member's own zone, even in a quiet week."""

from datetime import datetime, time, timedelta

from bot.store.tables.actions import Purpose
from bot.store.transaction import Tx
from bot.workflow.app import App
from bot.workflow.asks import ledger_heads, offer, open_items_for
from bot.workflow.people import active_projects, desk_of, projects_of
from bot.workflow.status import status_blocks, status_of

SENT_AT = time(7)


def _due_times(tx: Tx) -> dict[str, datetime]:
    rows = active_projects(tx)
    due = {}
    for member in {member.email for row in rows for member in row.terms.team}:
        last = tx.moment(f"digest:{member}") or tx.moment(f"welcomed:{member}") or tx.now
        local = last.astimezone(desk_of(rows, member).zone)
        monday = datetime.combine(local.date() - timedelta(days=local.weekday()), SENT_AT, local.tzinfo)
        due[member] = monday if monday > local else monday + timedelta(weeks=1)
    return due


def next_due(tx: Tx) -> datetime | None:
    return min(_due_times(tx).values(), default=None)


def queue_due(app: App) -> None:
    with app.store.read() as tx:
        members = sorted(member for member, due in _due_times(tx).items() if due <= tx.now)
    for member in members:
        with app.store.write() as tx:
            queue_digest(app, tx, member)
            tx.set_moment(f"digest:{member}")


def queue_digest(app: App, tx: Tx, member: str) -> None:
    rows = projects_of(tx, member)
    blocks = [block for row in rows for block in status_blocks(status_of(tx, row))]
    heads = ledger_heads(tx, [row.key for row in rows])
    offer(tx, member, Purpose.DIGEST, "Weekly digest", open_items_for(tx, member), after=[*blocks, *heads])
