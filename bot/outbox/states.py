"""An action's life. Every change of state goes through `move`, which records it."""

from datetime import datetime
from zoneinfo import ZoneInfo

from sqlmodel import col

from bot.approvals.answers import Verb
from bot.approvals.items import close_all
from bot.gateway import fingerprint, may_move, parse_mandate
from bot.ledger.records import Value
from bot.model.action import Proposal, State
from bot.model.notice import Notice, Quote, Text
from bot.model.project import Project
from bot.model.schedule import DAY_END
from bot.model.wording import in_words
from bot.outbox.notices import queue
from bot.schedule import office_of
from bot.store.tables.actions import Action, Purpose
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Condition, Tx

EXPIRY_WORKING_DAYS = 3
EXPIRY_PERIOD = f"{in_words(EXPIRY_WORKING_DAYS)} working days"
WAITING = col(Action.state).in_((State.HELD, State.QUEUED))
# A word that holds a mail back still takes effect if the mail is dropped in the undo time.
NOT_HELD_BACK = col(Item.answer).not_in((Verb.NO, Verb.LATER, Verb.DONE, Verb.SENT))
_DROPPED = (State.DENIED, State.EXPIRED, State.WITHDRAWN, State.REJECTED)


def move(tx: Tx, action: Action, state: State, detail: str = "", **facts: Value) -> None:
    """Among the `facts`, `by` is the member whose own answer it is."""
    if not may_move(action.state, state):
        raise ValueError(f"action {action.id} cannot go from {action.state} to {state}")
    is_dropped = state in _DROPPED and action.state in (State.HELD, State.QUEUED)
    if is_dropped and action.proposal.asked_by not in ("", facts.get("by")):
        say_not_sent(tx, action.proposal, detail, action.proposal.asked_by)
    action.state, action.detail, action.changed_at = state, detail, tx.now
    about = {"action": action.id, "to": action.recipient, "subject": action.proposal.subject}
    tx.record(action.project, f"action.{state}", **about, detail=detail, **facts)  # type: ignore[arg-type]
    if state in (State.DENIED, State.EXPIRED, State.WITHDRAWN, State.BOUNCED):
        close_all(tx, f"{state}: {detail}", Item.action == action.id, NOT_HELD_BACK)


def say_not_sent(tx: Tx, proposal: Proposal, why: str, member: str) -> None:
    """Whoever asked for a mail, or approved it, would otherwise take it for sent."""
    words = Text(f"This has not gone to {proposal.to}: {why.rstrip('.')}. Ask again if you still want it.")
    notice = Notice(f"Not sent: {proposal.subject}", (words, Quote(proposal.body.strip())))
    queue(tx, member, Purpose.NEWS, notice)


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
