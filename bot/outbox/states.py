"""An action's life. Every change of state goes through `move`, which records it."""

from datetime import datetime
from zoneinfo import ZoneInfo

from sqlmodel import col

from bot.approvals.answers import Verb
from bot.approvals.items import close_all
from bot.gateway import fingerprint, may_move, parse_mandate
from bot.ledger.records import Value
from bot.model.action import State
from bot.model.project import Project
from bot.model.schedule import DAY_END
from bot.model.wording import in_words
from bot.schedule import office_of
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Condition, Tx

EXPIRY_WORKING_DAYS = 3
EXPIRY_PERIOD = f"{in_words(EXPIRY_WORKING_DAYS)} working days"
WAITING = col(Action.state).in_((State.HELD, State.QUEUED))


def move(tx: Tx, action: Action, state: State, detail: str = "", **facts: Value) -> None:
    if not may_move(action.state, state):
        raise ValueError(f"action {action.id} cannot go from {action.state} to {state}")
    action.state, action.detail, action.changed_at = state, detail, tx.now
    about = {"action": action.id, "to": action.recipient, "subject": action.proposal.subject}
    tx.record(action.project, f"action.{state}", **about, detail=detail, **facts)  # type: ignore[arg-type]
    if state in (State.DENIED, State.EXPIRED, State.WITHDRAWN, State.BOUNCED):
        close_all(tx, f"{state}: {detail}", Item.action == action.id, Item.answer != Verb.NO)


def withdraw(tx: Tx, why: str, *where: Condition) -> None:
    """Withdraw the matching actions that have not left yet, each with its approval."""
    for action in tx.find(Action, WAITING, *where):
        move(tx, action, State.WITHDRAWN, why)


def current_fingerprint(action: Action, row: ProjectRow) -> str:
    return fingerprint(action.proposal, row.key, parse_mandate(row.mandate).version, row.terms.sending)


def expiry(project: Project, now: datetime) -> datetime:
    """The close of business, `EXPIRY_WORKING_DAYS` on."""
    zone = ZoneInfo(project.timezone)
    last_day = office_of(project).add_days(now.astimezone(zone).date(), EXPIRY_WORKING_DAYS)
    return datetime.combine(last_day, DAY_END, zone)
