"""A project's ledger records as sentences, and the moves of its finish, each with a link to its cause."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlmodel import select

from bot.approvals.causes import cause_of, readable_mail
from bot.ledger.receipts import receipt
from bot.ledger.records import Record
from bot.model.action import Proposal
from bot.model.fact import Fact
from bot.model.notice import Link
from bot.model.pages import action_page, mail_page, record_page, step_page
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.home import RecordRow
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import plan_of
from bot.workflow.reports.mails import reading_of
from bot.workflow.reports.narration import sentence

Body = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Event:
    seq: int
    at: datetime
    words: str
    cause: Link | None  # Its `url` is a path.
    receipt: str


@dataclass(frozen=True, slots=True)
class Move:
    """One move of the finish, or a run of days on which the same late step pushed it."""

    at: datetime
    before: date
    after: date
    why: str
    fact: Fact | None  # The words that moved it.
    cause: Link


def events_of(tx: Tx, row: ProjectRow, records: Iterable[Record], member: str = "") -> list[Event]:
    events = []
    for record in records:
        body = json.loads(record.body or "{}")
        words = _words(tx, row, record.type, body)
        at = datetime.fromisoformat(record.at)
        events.append(
            Event(record.seq, at, words, _cause(tx, row, body, member), json.dumps(receipt(record)))
        )
    return events


def records_saying(tx: Tx, row: ProjectRow, records: Iterable[Record], words: str) -> list[int]:
    """The numbers of those whose sentence has every word. A record's own body may hold only keys."""
    wanted = words.casefold().split()
    bodies = [(record, json.loads(record.body or "{}")) for record in records]
    # The session keeps a row only while it is held, and would fetch each of these by itself.
    _held = [
        tx.find(table, project=row.key)
        for table, names in ((Action, {"action"}), (FactRow, {"fact"}), (Item, {"item", "items"}))
        if any(not names.isdisjoint(body) for _, body in bodies)
    ]
    told = ((record.seq, _words(tx, row, record.type, body).casefold()) for record, body in bodies)
    return [seq for seq, text in told if all(word in text for word in wanted)]


def _words(tx: Tx, row: ProjectRow, record_type: str, body: Body) -> str:
    if record_type == "action.proposed" and (request := _their_request(tx, body)):
        return request.why
    return sentence(record_type, _names(tx, row, body) | dict(body))


def _their_request(tx: Tx, body: Body) -> Proposal | None:
    action = tx.get(Action, body["action"]) if body.get("action") else None
    return action.proposal if action and action.proposal.is_their_request else None


def moves_of(tx: Tx, row: ProjectRow, limit: int, member: str = "") -> list[Move]:
    """The latest, newest first."""
    runs: list[tuple[Record, Body]] = []
    moved = select(RecordRow.seq, RecordRow.at, RecordRow.body).filter_by(
        project=row.key, type="finish.moved"
    )
    for record in sorted(tx.run(moved)):  # Asked to sort them, the database would read the whole ledger.
        body = json.loads(record.body or "{}")
        is_drift = not (body.get("message") or body.get("fact"))
        if is_drift and runs and runs[-1][1]["cause"] == body["cause"]:
            body["before"] = runs.pop()[1]["before"]
        runs.append((record, body))
    return [_move(tx, row, record, body, member) for record, body in runs[::-1][:limit]]


def _move(tx: Tx, row: ProjectRow, record: Record, body: Body, member: str) -> Move:
    stored = _fact(tx, body)
    if stored is None and body.get("message"):  # Older records name only the mail.
        confirmed = tx.find(FactRow, message=body["message"], project=row.key, state=FactState.CONFIRMED)
        stored = confirmed[0] if len(confirmed) == 1 else None
    return Move(
        datetime.fromisoformat(record.at),
        date.fromisoformat(body["before"]),
        date.fromisoformat(body["after"]),
        body["cause"],
        stored.fact if stored else None,
        _cause(tx, row, body, member) or Link("See it in the ledger", record_page(row.key, record.seq)),
    )


def _fact(tx: Tx, body: Body) -> FactRow | None:
    return tx.get(FactRow, body["fact"]) if body.get("fact") else None


def _item(tx: Tx, body: Body) -> Item | None:
    number = body.get("item") or next(iter(body.get("items", ())), None)
    return tx.get(Item, number) if number else None


def _names(tx: Tx, row: ProjectRow, body: Body) -> dict[str, str]:
    """What the record gives only as a key or a number."""
    names = {}
    if body.get("step"):
        names["title"] = plan_of(tx, row).title(body["step"])
    if body.get("action") and (action := tx.get(Action, body["action"])):
        names["to"] = action.recipient
    if stored := _fact(tx, body):
        names["statement"] = reading_of(tx, row, stored).words
    if item := _item(tx, body):
        others = len(body.get("items", ())) - 1
        names["ask"] = f"“{item.title}”" + (f" and {others} more" if others > 0 else "")
    if party := row.terms.party(body.get("party", "")):
        names["party_name"] = party.name
    return names


def _cause(tx: Tx, row: ProjectRow, body: Body, member: str) -> Link | None:
    stored = _fact(tx, body)
    number = body.get("message") or (stored and stored.message) or body.get("command")
    if message := readable_mail(tx, row.key, number, member):
        return Link("Read the mail", mail_page(row.key, message.id))
    if body.get("action"):
        label = "See their request" if _their_request(tx, body) else "See our mail"
        return Link(label, action_page(row.key, body["action"]))
    steps = (body.get("step"), stored and stored.fact.about, *_keys(body.get("steps")))
    if step := next((key for key in steps if key in plan_of(tx, row).steps), None):
        return Link("Open the step", step_page(row.key, step))
    item = _item(tx, body)
    return cause_of(tx, item, member) if item else None


def _keys(steps: object) -> list[str]:
    """One type of record counts its steps, where others list them."""
    return steps if isinstance(steps, list) else []
