"""Facts on their way into the schedule: shown with their effect, and applied only on a member's word."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from sqlmodel import col

from bot.approvals.items import close_all, open_item
from bot.model.fact import Fact, FactKind
from bot.model.notice import Block, Pairs, Text
from bot.model.wording import day, movement, span
from bot.notices.statements import quotation, statement
from bot.schedule import with_facts
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.plans import change_schedule, due_date, plan_of, today_of
from bot.workflow.staleness import make_stale, plan_again

MOST_CANDIDATES = 4


def record_fact(tx: Tx, row: ProjectRow, fact: Fact, message: int | None, state: FactState) -> FactRow:
    number = tx.next_id(FactRow)
    tx.record(
        row.key,
        "fact.read" if message else "fact.told",
        fact=number,
        message=message,
        kind=fact.kind,
        step=fact.step,
        statement=statement(fact, plan_of(tx, row).title(fact.step) or "A step"),
        quote=fact.quote,
        author=fact.author,
        written=fact.written,
        source=fact.source,
    )
    return tx.add(
        FactRow(
            id=number,
            kind=fact.kind,
            step=fact.step,
            fact=fact,
            state=state,
            project=row.key,
            message=message,
            created_at=tx.now,
        )
    )


def unconfirmed(tx: Tx, row: ProjectRow) -> list[FactRow]:
    """Those tied to a step, in the order in which they were written."""
    found = tx.find(FactRow, project=row.key, state=FactState.UNCONFIRMED)
    return sorted((each for each in found if each.step), key=lambda each: each.fact.written or date.min)


def ask_to_confirm(
    tx: Tx, row: ProjectRow, stored: FactRow, forwarder: str, quietly: bool = False
) -> list[Item]:
    items = blank_items(tx, row, stored, forwarder, quietly)
    describe(tx, row, items)
    return items


def blank_items(tx: Tx, row: ProjectRow, stored: FactRow, forwarder: str, quietly: bool) -> list[Item]:
    """One item, or one for each step that it may be about. They must be described in this transaction."""
    steps = [stored.step] if stored.step else stored.fact.candidates[:MOST_CANDIDATES]
    return [
        open_item(
            tx,
            ItemKind.FACT,
            row.key,
            "",
            fact=stored.id,
            message=stored.message,
            payload={"step": step, "forwarder": forwarder},
            choice="" if stored.step else f"fact:{stored.id}",
            mail_at=None if quietly else tx.now,
        )
        for step in steps
        if step in plan_of(tx, row).steps
    ]


def refresh_items(tx: Tx, row: ProjectRow) -> None:
    """Keep "the finish if confirmed" true after the schedule has changed."""
    outdated = []
    for item in tx.find(Item, project=row.key, kind=ItemKind.FACT, state=ItemState.OPEN):
        if item.payload["step"] not in plan_of(tx, row).steps:
            close_all(tx, "its step has left the schedule", Item.id == item.id)
        elif item.payload["basis"] != _basis(row):
            outdated.append(item)
    describe(tx, row, outdated)


def _basis(row: ProjectRow) -> str:
    return f"{row.revision} {row.finish}"


def describe(tx: Tx, row: ProjectRow, items: Sequence[Item]) -> None:
    """Write on each item what was said, what it would do to the finish, and who says otherwise."""
    if not items:
        return
    is_standing = col(FactRow.state).in_((FactState.UNCONFIRMED, FactState.CONFIRMED))
    on_these_steps = col(FactRow.step).in_({item.payload["step"] for item in items})
    standing = tx.find(
        FactRow, FactRow.project == row.key, FactRow.kind == FactKind.EXPECTED, on_these_steps, is_standing
    )
    with tx.session.no_autoflush:  # Or each item would be written before the next is read.
        for item in items:
            _describe(tx, row, item, standing)


def _describe(tx: Tx, row: ProjectRow, item: Item, standing: Sequence[FactRow]) -> None:
    plan, today = plan_of(tx, row), today_of(tx, row)
    step = item.payload["step"]
    fact = replace(tx.one(FactRow, item.fact).fact, step=step)
    before, after = plan.forecast(today), plan.forecast_with([fact], today)
    old, new = before.finish.date(), after.finish.date()
    said = (
        span(fact.earliest, fact.latest) if fact.earliest and fact.latest else day(after.times[step].finish)
    )
    finish = day(new) + (f", {movement(old, new)}" if new != old else ", unchanged")
    if row.terms.target and new > row.terms.target and new != old:
        finish += f"; the target is {day(row.terms.target)}"
    dates = (
        ("Old date", day(due_date(plan.steps[step], before))),
        (
            "Done on" if fact.kind is FactKind.DONE else "New date",
            said + (f" (“{fact.hedge}”)" if fact.hedge else ""),
        ),
        ("Finish if confirmed", finish),
    )
    blocks: list[Block] = [Pairs(dates), quotation(fact, item.payload["forwarder"])]
    if item.choice:
        blocks.append(Text("I am not sure which step this is about: confirm one, or none.", "muted"))
    if rivals := _rivals(fact, standing):
        blocks += [Text("Another source says otherwise:"), *(quotation(rival) for rival in rivals)]
    item.title = f"Confirm: {statement(fact, plan.title(step))}?"
    item.blocks, item.urgent = tuple(blocks), new > old
    item.payload = item.payload | {"basis": _basis(row)}


def _rivals(fact: Fact, standing: Sequence[FactRow]) -> list[Fact]:
    """The standing word of each other source on the same step, where it differs."""
    latest = {each.fact.author: each.fact for each in standing if each.step == fact.step}
    others = (each for author, each in latest.items() if author != fact.author)
    return [
        each
        for each in others
        if fact.latest and (each.earliest, each.latest) != (fact.earliest, fact.latest)
    ]


def confirm(tx: Tx, row: ProjectRow, stored: FactRow, by: str, step: str | None = None) -> None:
    plan = plan_of(tx, row)
    stored.step = step or stored.step
    stored.fact = replace(stored.fact, step=stored.step)
    stored.state, stored.decided_by = FactState.CONFIRMED, by
    said = statement(stored.fact, plan.title(stored.step))
    tx.record(row.key, "fact.confirmed", fact=stored.id, message=stored.message, statement=said, by=by)
    change_schedule(
        tx,
        row,
        with_facts(plan.schedule, [stored.fact]),
        f"{said}, from {stored.fact.author}",
        stored.message,
    )
    for other in unconfirmed(tx, row):
        is_settled = other.kind is stored.kind or stored.kind is FactKind.DONE
        is_news_since = other.created_at > stored.created_at and stored.kind is not FactKind.DONE
        if other.step == stored.step and is_settled and not is_news_since:
            other.state = FactState.SUPERSEDED
            close_all(tx, f"{by} confirmed other word on this step", Item.fact == other.id)
    make_stale(tx, row, "a member updated the step", steps=[stored.step or ""])


def confirm_told(tx: Tx, row: ProjectRow, fact: Fact, by: str) -> FactRow:
    """What a member states themselves. Their own words are its quote."""
    told = replace(fact, author=by, written=today_of(tx, row), source=fact.source or "verbal")
    stored = record_fact(tx, row, told, None, FactState.UNCONFIRMED)
    confirm(tx, row, stored, by)
    return stored


def refuse(tx: Tx, row: ProjectRow, stored: FactRow, by: str) -> None:
    stored.state, stored.decided_by = FactState.REFUSED, by
    tx.record(row.key, "fact.refused", fact=stored.id, by=by)
    plan_again(tx, row)
