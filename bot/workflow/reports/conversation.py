"""All that was said about one step: mail that came, mail that was proposed, and word given in other ways."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic_core import to_json
from sqlalchemy import ColumnElement, Text, type_coerce
from sqlmodel import col, select

from bot.model.action import State
from bot.model.project import Sending
from bot.store.tables.actions import Action
from bot.store.tables.mail import Message, ThreadRef
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.reports.mails import Mail, Reading, mail_of, reading_of
from bot.workflow.statements.stories import stories_of

_MAILS = select(Message.written_at, Message.id, Message.project)
_FATES = {
    State.PROPOSED: "proposed, not sent",
    State.DENIED: "not allowed, not sent",
    State.HELD: "awaits approval",
    State.QUEUED: "about to go",
    State.REJECTED: "turned down, not sent",
    State.EXPIRED: "expired, not sent",
    State.WITHDRAWN: "withdrawn, not sent",
    State.RECORDED: "dry run, not sent",
    State.SENDING: "going now",
    State.SENT: "sent",
    State.FAILED: "refused by the mail server",
    State.UNKNOWN: "may or may not have gone",
    State.BOUNCED: "bounced, not delivered",
}


@dataclass(frozen=True, slots=True)
class Chase:
    """A mail that was proposed to an outsider. Only `went` says that it left."""

    action: Action
    at: datetime
    fate: str
    went: bool


@dataclass(frozen=True, slots=True)
class Word:
    """A statement that came in no mail, such as what a member heard by phone."""

    at: datetime
    reading: Reading


Entry = Mail | Chase | Word


@dataclass(frozen=True, slots=True)
class Conversation:
    entries: Sequence[Entry]  # Newest first.
    total: int
    readings: Sequence[Reading]  # Every statement about the step, oldest first.


def chase_of(row: ProjectRow, action: Action) -> Chase:
    by_hand = bool(action.asked_at) and action.state in (State.RECORDED, State.EXPIRED, State.WITHDRAWN)
    fate = "sent by a member" if by_hand else _FATES[action.state]
    if action.state is State.QUEUED and row.terms.sending is Sending.DRY_RUN:
        fate = "dry run, will not be sent"
    if action.proposal.is_their_request:
        fate = "left to a person"
    return Chase(action, action.asked_at or action.created_at, fate, by_hand or action.state is State.SENT)


def conversation_of(tx: Tx, row: ProjectRow, step: str, start: int = 0, limit: int = 20) -> Conversation:
    """`limit` entries from the `start`th newest on, as each mail has to be parsed."""
    facts = stories_of(tx, row)[step].said
    numbers = [number for number in {each.message for each in facts} | _threaded(tx, row, step) if number]
    mails = tx.among(_MAILS, col(Message.id), numbers)
    actions = tx.find(Action, _may_hold(Action.steps, step), project=row.key)
    chases = [chase_of(row, each) for each in actions if step in each.steps]
    words = [Word(each.created_at, reading_of(tx, row, each)) for each in facts if not each.message]
    found: list[tuple[datetime, int | Entry]] = [(each.at, each) for each in chases]
    found += sorted((at, number) for at, number, project in mails if project == row.key)
    found += [(each.at, each) for each in words]
    found.sort(key=lambda pair: pair[0])  # Within one moment, an answer stays after its chase.
    newest = [each for _, each in reversed(found)][start : start + limit]
    entries = [mail_of(tx, row, tx.one(Message, each)) if isinstance(each, int) else each for each in newest]
    return Conversation(entries, len(found), [reading_of(tx, row, each) for each in facts])


def _threaded(tx: Tx, row: ProjectRow, step: str) -> set[int]:
    """The mails that name the step, or that follow one which does."""
    query = select(ThreadRef.message, ThreadRef.steps).filter_by(project=row.key)
    found = tx.run(query.where(_may_hold(ThreadRef.steps, step)))
    return {message for message, steps in found if step in steps}


def _may_hold(steps: object, step: str) -> ColumnElement[bool]:
    return type_coerce(steps, Text).contains(to_json(step).decode(), autoescape=True)
