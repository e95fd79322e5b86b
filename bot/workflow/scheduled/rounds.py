"""A planning round: snapshot, proposals, gateway. It runs each working morning and after any change."""

from calendar import MONDAY
from datetime import datetime

from sqlmodel import col, select

from bot.model.schedule import DAY_START
from bot.planner.chases import plan_chases
from bot.store.tables.approvals import ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.kinds import refresh_figures
from bot.workflow.chasing.approval import Approval, submit
from bot.workflow.chasing.own_work import ask_about_own_work
from bot.workflow.chasing.snapshots import snapshot_of
from bot.workflow.claude.planning import wait_for_planner
from bot.workflow.home.members import WorkingHours
from bot.workflow.home.plans import today_of
from bot.workflow.scheduled.digests import SENT_AT


def due_projects(tx: Tx) -> list[str]:
    due = select(ProjectRow.key).where(ProjectRow.round_due_at <= tx.now, ~col(ProjectRow.archived))
    return list(tx.run(due.order_by(col(ProjectRow.round_due_at), ProjectRow.key)).scalars())


def run_round(tx: Tx, key: str, with_claude: bool = False) -> None:
    row = tx.claim_round(key)
    if row is None:
        return
    refresh_figures(tx, row)
    ask_about_own_work(tx, row)
    due = () if row.paused else plan_chases(snapshot_of(tx, row))
    if due and with_claude and (until := wait_for_planner(tx, row)):
        row.round_due_at = until  # If Claude has not answered by then, the rules go ahead.
        return
    for proposal in due:
        submit(tx, row, proposal)
    if due:  # The new asks have yet to say what is at stake.
        Approval.refresh(tx, row, Approval.find(tx, project=key, state=ItemState.OPEN))
    schedule_next(tx, row)


def schedule_next(tx: Tx, row: ProjectRow) -> None:
    hours = WorkingHours.at(row.terms)
    mornings = (datetime.combine(today_of(tx, row), DAY_START, hours.zone), hours.morning(tx.now))
    row.round_due_at = next(at for at in map(_in_time_for_digest, mornings) if at > tx.now)


def _in_time_for_digest(morning: datetime) -> datetime:
    """On its day the round is early, so that the digest holds its asks and no second mail follows."""
    return datetime.combine(morning, SENT_AT, morning.tzinfo) if morning.weekday() == MONDAY else morning
