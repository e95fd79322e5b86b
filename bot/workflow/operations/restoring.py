"""Makes an older database safe to run. Nobody knows what was sent, answered or revoked in the gap."""

from datetime import datetime

from sqlmodel import col

from bot.approvals.items import UNSETTLED, close, reopen
from bot.ledger.records import HOME_CHAIN
from bot.model.action import State
from bot.model.notice import Notice, Text
from bot.model.project import Role
from bot.model.wording import listed
from bot.outbox.notices import dequeue, queue
from bot.outbox.states import move, withdraw
from bot.planner.timing import QUIET_DAYS
from bot.schedule import office_of
from bot.store.tables.actions import Action, NoticeRow, Purpose
from bot.store.tables.approvals import Browser, Item, Token
from bot.store.tables.home import Job
from bot.store.tables.mail import Arrival
from bot.store.tables.projects import Hold, HoldKind, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.kinds import KINDS
from bot.workflow.chasing.actions import hold_steps
from bot.workflow.filing.which_project import WhichProject
from bot.workflow.home.health import when
from bot.workflow.home.members import active_projects, members_of
from bot.workflow.home.plans import plan_of, today_of
from bot.workflow.intake.fetching import NEVER
from bot.workflow.projects.lifecycle import OPERATOR, set_paused


def make_safe(tx: Tx) -> tuple[datetime | None, list[str]]:
    """Returns when the gap began, and the keys of the projects that are now paused."""
    taken = tx.home.backed_up_at or tx.home.fetched_at
    tx.home.backed_up_at = None
    for chain in sorted({*tx.chains(), HOME_CHAIN}):
        tx.record(chain, "home.restored", gap_from=taken, gap_to=tx.now, by=OPERATOR)
    tx.home.restored_at = tx.now
    for arrival in tx.find(Arrival):
        arrival.obey_after = NEVER
    for table in (Token, Browser, Job):
        tx.delete(table)
    _stop_what_was_under_way(tx)
    rows = active_projects(tx)
    for row in rows:
        set_paused(tx, row, True, OPERATOR)
        _start_quiet_time(tx, row)
    for member in members_of(rows):
        tx.member(member).digest_at = tx.now  # This week's may have gone in the gap.
        _tell_approver(tx, member, rows, taken)
    return taken, [row.key for row in rows]


def _stop_what_was_under_way(tx: Tx) -> None:
    withdraw(tx, "a backup was restored; it may have gone since that was taken")
    for action in tx.find(Action, Action.state == State.SENDING):
        move(tx, action, State.UNKNOWN, "it was being sent when the restored backup was taken")
    for action in tx.find(Action, Action.state == State.UNKNOWN):
        action.changed_at = tx.now  # So that "Send again?", closed below, is asked anew.
    for notice in tx.find(NoticeRow, col(NoticeRow.due_at).is_not(None)):
        dequeue(notice)
        notice.detail = "dropped by a restore"
    for item in tx.find(Item, UNSETTLED):
        if KINDS[item.kind].survives_restore and not (item.kind is WhichProject.kind and item.answer):
            reopen(item)
            item.mail_at = None
        else:
            close(item, "a backup was restored")


def _start_quiet_time(tx: Tx, row: ProjectRow) -> None:
    """A chase may have gone in the gap. Snooze each wait, rather than record a send that is unsure."""
    until = office_of(row.terms).add_days(today_of(tx, row), QUIET_DAYS + 1)
    longer = tx.find(Hold, Hold.project == row.key, Hold.kind == HoldKind.SNOOZED, col(Hold.until) > until)
    waits = {step.key for step in plan_of(tx, row).schedule.steps if step.performer and step.is_open}
    hold_steps(tx, row, sorted(waits - {hold.step for hold in longer}), HoldKind.SNOOZED, OPERATOR, until)
    tx.record(row.key, "chasing.quieted", until=until, by=OPERATOR)


def _tell_approver(tx: Tx, address: str, rows: list[ProjectRow], taken: datetime | None) -> None:
    names = [row.terms.name for row in rows if row.terms.member(address) in row.terms.holders(Role.APPROVER)]
    if not names:
        return
    backup = f"a backup of {when(taken)}" if taken else "a backup"
    blocks = (
        Text(f"My data was restored from {backup}, so I have paused {listed(names)}."),
        Text(
            "I will read the mail that came since then again, and ask about any news in it. I will not "
            "repeat its answers and commands, and the buttons in my earlier mails no longer work. Mail "
            "STATUS to see where things stand, and then RESUME."
        ),
        Text(f"In case I chased somebody in that time, I will chase nobody for {QUIET_DAYS} working days."),
    )
    queue(tx, address, Purpose.NEWS, Notice(f"Paused after a restore: {listed(names)}", blocks))
