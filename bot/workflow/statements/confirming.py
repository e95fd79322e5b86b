"""Facts on their way into the schedule: shown with their effect, and applied only on a member's word."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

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
from bot.workflow.asks.staleness import make_stale, plan_again
from bot.workflow.home.plans import change_schedule, due_date, plan_of, today_of
from bot.workflow.statements.order import in_order, replaces, said_order

MAX_CANDIDATES = 4
MAX_RIVALS = 3
STRANGER_HEEDED_FOR = timedelta(days=7)


def record_fact(tx: Tx, row: ProjectRow, fact: Fact, message: int | None, state: FactState) -> FactRow:
    number = tx.next_id(FactRow)
    tx.record(
        row.key,
        "fact.read" if message else "fact.told",
        fact=number,
        message=message,
        kind=fact.kind,
        step=fact.step,
        statement=statement(fact, plan_of(tx, row).title(fact.about) or "A step"),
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
    return in_order(each for each in found if each.step)


def set_step(stored: FactRow, step: str | None) -> None:
    stored.step, stored.fact = step, replace(stored.fact, step=step)


def ask_to_confirm(
    tx: Tx, row: ProjectRow, stored: FactRow, forwarder: str, quietly: bool = False
) -> list[Item]:
    items = blank_items(tx, row, stored, forwarder, quietly)
    describe(tx, row, items)
    return items


def blank_items(tx: Tx, row: ProjectRow, stored: FactRow, forwarder: str, quietly: bool) -> list[Item]:
    """One item, or one for each step that it may be about. They must be described in this transaction."""
    steps = [stored.step] if stored.step else stored.fact.candidates[:MAX_CANDIDATES]
    return [
        open_item(
            tx,
            ItemKind.FACT,
            row.key,
            "",
            fact=stored.id,
            message=stored.message,
            payload={"step": step, "forwarder": forwarder},
            choice="" if stored.fact.about else f"fact:{stored.id}",
            mail_at=None if quietly else tx.now,
        )
        for step in steps
        if step in plan_of(tx, row).steps
    ]


def refresh_items(tx: Tx, row: ProjectRow) -> None:
    """Keep "the finish if confirmed" true after the schedule has changed, or time has passed."""
    for stored in tx.find(
        FactRow, col(FactRow.step).is_not(None), project=row.key, state=FactState.UNCONFIRMED
    ):
        if stored.fact.from_stranger and stored.created_at <= tx.now - STRANGER_HEEDED_FOR:
            set_step(stored, None)  # It is still asked about, but holds back no chase.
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
    standing = in_order(
        tx.find(FactRow, on_these_steps, is_standing, project=row.key, kind=FactKind.EXPECTED)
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
    if fact.from_stranger:
        blocks.append(Text("The sender is not on the project, so check before you confirm.", "muted"))
    if rivals := _rivals(fact, standing)[-MAX_RIVALS:]:
        blocks += [Text("Another source says otherwise:"), *(quotation(rival) for rival in rivals)]
    item.title = f"Confirm: {statement(fact, plan.title(step))}?"
    item.blocks, item.urgent = tuple(blocks), new > old and not item.payload.get("may_wait")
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


def confirm(tx: Tx, row: ProjectRow, stored: FactRow, by: str, step: str | None = None) -> bool:
    """Returns False, and changes no date, if newer word on the step has been confirmed already."""
    plan = plan_of(tx, row)
    set_step(stored, step or stored.step)
    settled = tx.find(FactRow, FactRow.step == stored.step, project=row.key, state=FactState.CONFIRMED)
    for other in settled if stored.kind is FactKind.EXPECTED else ():
        if other.kind is stored.kind and said_order(other) > said_order(stored):
            supersede(stored)
            tx.record(row.key, "fact.superseded", fact=stored.id, by_fact=other.id)
            return False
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
    for other in tx.find(FactRow, project=row.key, state=FactState.UNCONFIRMED):
        is_older = replaces(stored.fact, other.fact) and said_order(other) < said_order(stored)
        if other.fact.about == stored.step and (is_older or stored.kind is FactKind.DONE):
            supersede(other)
            close_all(tx, f"{by} confirmed other word on this step", Item.fact == other.id)
    make_stale(tx, row, "a member updated the step", steps=[stored.step or ""])
    return True


def supersede(stored: FactRow) -> None:
    stored.state = FactState.SUPERSEDED
    if stored.fact.from_stranger:  # Or it would go on holding back chases, as the step's last date.
        set_step(stored, None)


def confirm_told(tx: Tx, row: ProjectRow, fact: Fact, by: str) -> FactRow:
    """What a member states themselves. Their own words are its quote."""
    told = replace(fact, author=by, written=today_of(tx, row), source=fact.source or "verbal")
    stored = record_fact(tx, row, told, None, FactState.UNCONFIRMED)
    confirm(tx, row, stored, by)
    return stored


def refuse(tx: Tx, row: ProjectRow, stored: FactRow, by: str) -> None:
    stored.state, stored.decided_by = FactState.REFUSED, by
    tx.record(row.key, "fact.refused", fact=stored.id, by=by)
    if stored.step:
        revive(tx, row, stored.step, stored.kind)
    plan_again(tx, row)


def revive(tx: Tx, row: ProjectRow, step: str, kind: FactKind) -> None:
    """A statement is gone, so the word that it overtook is the latest again."""
    standing = tx.find(FactRow, FactRow.state != FactState.REFUSED, project=row.key, step=step, kind=kind)
    last, known = max(standing, key=said_order, default=None), plan_of(tx, row).steps.get(step)
    if not (last and last.state is FactState.SUPERSEDED and known and known.is_open):
        return
    if kind is not FactKind.EXPECTED or known.expected != (last.fact.earliest, last.fact.latest):
        last.state = FactState.UNCONFIRMED
        ask_to_confirm(tx, row, last, "")
