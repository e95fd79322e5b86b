"""A member's absence: a deputy answers in their own name, and the member gets one catch-up on return."""

import json
from collections.abc import Iterator, Sequence
from datetime import date, datetime

from sqlmodel import col

from bot.ledger.records import timestamp
from bot.model.notice import Block, Bullets, Heading, Notice, Text
from bot.model.wording import count, day, listed
from bot.outbox.notices import queue
from bot.store.tables.actions import Action, Purpose
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.home import RecordRow
from bot.store.tables.projects import Cover, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.open_items import MAX_IN_ONE_MAIL, open_items_for
from bot.workflow.home.members import projects_of, working_hours_of
from bot.workflow.home.plans import finish_of
from bot.workflow.reports.narration import narrate
from bot.workflow.reports.status import against_target, status_of

CATCH_UP_SUBJECT = "Welcome back: what happened while you were away"
MAX_LINES = 30
_NEWS = (
    "action.sent", "action.sent_by_member", "action.bounced", "action.approved", "action.rejected",
    "fact.confirmed", "finish.moved", "mandate.set", "sending.set", "schedule.reissued", "project.paused",
    "project.resumed",
)  # fmt: skip


def shared_projects(tx: Tx, member: str, deputy: str) -> list[ProjectRow]:
    return [row for row in projects_of(tx, member) if row.terms.member(deputy)]


def start_cover(tx: Tx, member: str, deputy: str, until: datetime) -> None:
    rows = shared_projects(tx, member, deputy)
    known = tx.get(Cover, member)
    tx.put(Cover(member=member, deputy=deputy, since=known.since if known else tx.now, until=until))
    for row in rows:
        tx.record(row.key, "cover.started", member=member, deputy=deputy, until=until)
    keys = [row.key for row in rows]
    for item in tx.find(Item, Item.state == ItemState.OPEN, col(Item.project).in_(keys)):
        if item.addressee == member and item.kind in (ItemKind.TODO, ItemKind.FILING):
            item.addressee = deputy
        item.mail_at = tx.now
    back = day(until.astimezone(working_hours_of(rows, member).zone))
    words = (
        f"{member} is away and back on {back}, and names you as deputy for "
        f"{listed(row.terms.name for row in rows)}. Until then I will ask you what I would ask them. "
        "Your answers are recorded under your own name."
    )
    queue(tx, deputy, Purpose.NEWS, Notice(f"You stand in for {member} until {back}", (Text(words),)))


def end_cover(tx: Tx, cover: Cover) -> tuple[list[Block], Sequence[Item]]:
    """Returns the catch-up, and what now needs the member. It takes the place of that day's ask mail."""
    blocks: list[Block] = []
    for row in projects_of(tx, cover.member):
        if row.terms.member(cover.deputy):
            tx.record(row.key, "cover.ended", member=cover.member, deputy=cover.deputy)
        lines = list(_news(tx, row, cover.since))
        warning = status_of(tx, row).warning
        blocks += [
            Heading(row.terms.name),
            *([Text(f"{warning}.", "strong")] if warning else []),
            Text(f"Finish: {against_target(finish_of(tx, row), row.terms.target)}."),
        ]
        blocks.append(Bullets(tuple(lines[-MAX_LINES:])) if lines else Text("Nothing happened.", "muted"))
        if len(lines) > MAX_LINES:
            blocks.append(Text(f"The ledger has {count(len(lines) - MAX_LINES, 'earlier event')}.", "muted"))
    tx.session.delete(cover)
    items = open_items_for(tx, cover.member)
    for item in items[MAX_IN_ONE_MAIL:]:
        item.mail_at = tx.now
    tx.member(cover.member).asked_at = tx.now
    return blocks, items[:MAX_IN_ONE_MAIL]


def _news(tx: Tx, row: ProjectRow, since: datetime) -> Iterator[str]:
    for record in tx.records(row.key, RecordRow.at >= timestamp(since), col(RecordRow.type).in_(_NEWS)):
        body = json.loads(record.body or "{}")
        if "action" in body:
            body["to"] = tx.one(Action, body["action"]).recipient
        if "after" in body:
            body["after"] = day(date.fromisoformat(body["after"]))
        yield f"{day(row.local(datetime.fromisoformat(record.at)))}: {narrate(record.type, body)}"
