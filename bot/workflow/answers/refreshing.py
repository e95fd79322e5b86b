"""Brings stored figures up to today: the recorded finish, and the dates on open asks."""

from sqlmodel import col

from bot.model.notice import Text
from bot.planner.chases import at_stake
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.snapshots import snapshot_of
from bot.workflow.home.plans import note_drift, today_of
from bot.workflow.statements.confirming import refresh_items

_IS_CHASE = col(Item.kind).in_((ItemKind.ACTION, ItemKind.DRAFT))


def refresh_figures(tx: Tx, row: ProjectRow) -> None:
    note_drift(tx, row)
    refresh_items(tx, row)
    _refresh_chases(tx, row)


def _refresh_chases(tx: Tx, row: ProjectRow) -> None:
    """Says under each chase's reason what is at stake today, in place of what was said before."""
    basis = f"{row.revision} {today_of(tx, row)} {row.terms.target}"
    chases = tx.find(Item, _IS_CHASE, project=row.key, state=ItemState.OPEN)
    if not (outdated := [item for item in chases if item.payload.get("basis") != basis]):
        return
    snapshot = snapshot_of(tx, row)
    waits = {wait.step: wait for wait in snapshot.waits}
    for item in outdated:
        asked = [waits[step] for step in tx.one(Action, item.action).steps if step in waits]
        stake = at_stake(snapshot, min(asked, key=lambda wait: wait.float_days)) if asked else ""
        why, *rest = (block for block in item.blocks if block != Text(item.payload.get("stake", "")))
        item.blocks = (why, Text(stake), *rest) if stake else (why, *rest)
        item.payload = item.payload | {"basis": basis, "stake": stake}
