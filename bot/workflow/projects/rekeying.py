"""When a re-issued file renumbers its steps, all that is known about each step follows it."""

from collections.abc import Mapping
from dataclasses import replace

from sqlmodel import col

from bot.approvals.items import UNSETTLED
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.mail import ThreadRef, Touch
from bot.store.tables.projects import FactRow, Hold, PlanRow
from bot.store.transaction import Tx


def rekey_steps(tx: Tx, project: str, renamed: Mapping[str, str]) -> None:
    def new(key: str) -> str:
        return renamed.get(key, key)

    plan = tx.one(PlanRow, project)
    plan.baseline = {new(key): finish for key, finish in plan.baseline.items()}
    for stored in tx.find(FactRow, FactRow.project == project):
        stored.step = stored.step and new(stored.step)
        candidates = tuple(map(new, stored.fact.candidates))
        stored.fact = replace(stored.fact, step=stored.step, candidates=candidates)
    for action in tx.find(Action, Action.project == project):
        action.steps = tuple(map(new, action.steps))
    for thread in tx.find(ThreadRef, ThreadRef.project == project):
        thread.steps = tuple(map(new, thread.steps))
    for touch in tx.find(Touch, Touch.project == project, col(Touch.step) != ""):
        touch.step = new(touch.step)
    for item in tx.find(Item, UNSETTLED, project=project):
        item.step = new(item.step)
    holds = [hold.model_dump() for hold in tx.find(Hold, Hold.project == project)]
    tx.delete(Hold, Hold.project == project)  # Keys can swap, so none is changed in place.
    for hold in holds:
        tx.append(Hold, **hold | {"step": new(hold["step"])})
