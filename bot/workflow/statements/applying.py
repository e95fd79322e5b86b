"""Keeps statements, and applies one to the schedule on a member's word."""

from dataclasses import replace

from bot.approvals.items import close_all
from bot.model.fact import Fact, FactKind
from bot.model.wording import listed
from bot.notices.statements import statement
from bot.schedule import with_facts
from bot.store.tables.approvals import Item
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import make_stale, plan_again
from bot.workflow.home.plans import change_schedule, plan_of, today_of
from bot.workflow.statements.order import replaces, said_order
from bot.workflow.statements.stories import stories_of
from bot.workflow.statements.trouble import end_trouble


def record_fact(tx: Tx, row: ProjectRow, fact: Fact, message: int | None, state: FactState) -> FactRow:
    number = tx.next_id(FactRow)
    tx.record(
        row.key,
        "fact.read" if message else "fact.told",
        fact=number,
        message=message,
        kind=fact.kind,
        step=fact.step,
        statement=statement(fact, titles_of(tx, row, fact)),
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


def set_step(stored: FactRow, step: str | None) -> None:
    stored.step, stored.fact = step, replace(stored.fact, step=step)


def confirm(tx: Tx, row: ProjectRow, stored: FactRow, by: str, step: str | None = None) -> bool:
    """Returns False, and changes no date, if newer word on the step has been confirmed already."""
    plan = plan_of(tx, row)
    set_step(stored, step or stored.step)
    settled = stories_of(tx, row)[stored.step or ""].dates(FactState.CONFIRMED)
    newer = [each.id for each in settled if each.order > said_order(stored)]
    if newer and stored.kind is FactKind.EXPECTED:
        supersede(stored)
        tx.record(row.key, "fact.superseded", fact=stored.id, by_fact=min(newer))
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
        step=stored.step,
        fact=stored.id,
    )
    for other in tx.find(FactRow, project=row.key, state=FactState.UNCONFIRMED):
        is_older = replaces(stored.fact, other.fact) and said_order(other) < said_order(stored)
        if other.fact.about == stored.step and (is_older or stored.kind is FactKind.DONE):
            supersede(other)
            close_all(tx, f"{by} confirmed other word on this step", Item.fact == other.id)
    end_trouble(tx, row, stored)
    make_stale(tx, row, "a member updated the step", steps=[stored.step or ""])
    return True


def withdraw_reading(tx: Tx, row: ProjectRow, stored: FactRow) -> None:
    """Takes back what the rules read, with its open card, once a better reading has come."""
    stored.state = FactState.REFUSED
    tx.record(row.key, "fact.refused", fact=stored.id, by="Claude's reading")
    close_all(tx, "the mail has been read again", Item.fact == stored.id)
    plan_again(tx, row)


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


def titles_of(tx: Tx, row: ProjectRow, fact: Fact) -> str:
    titles = [plan_of(tx, row).title(step) for step in fact.steps]
    return listed([*titles[:2], f"{len(titles) - 2} more"] if len(titles) > 3 else titles, "or") or "A step"
