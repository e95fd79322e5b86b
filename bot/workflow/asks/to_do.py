"""Something that only a person can do."""

from collections.abc import Callable
from typing import ClassVar

from bot.approvals.answers import Verb
from bot.model.notice import Button
from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.mail import Touch, TouchKind
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.base import Ask
from bot.workflow.asks.staleness import plan_again
from bot.workflow.asks.turn import Turn
from bot.workflow.home.app import App
from bot.workflow.home.plans import plan_of


class ToDo(Ask):
    kind = ItemKind.TODO
    buttons = (Button("Done", Verb.DONE),)
    bare_answers: ClassVar = {Verb.DONE: 0}
    to_correct = "If it is still to do, mail ADD to track it as a step, or NOTE to put that on record."
    survives_restore = True

    is_question: bool = False  # From Claude.
    overflow_from: str = ""  # The outsider whose mail it counts, past their allowance.
    overflow: int = 0

    @classmethod
    def hint(cls, number: int, word: Callable[[str], str]) -> str:
        return f"{word('done')} once it is done"

    def done(self, turn: Turn) -> str:
        turn.hold(Verb.DONE)
        return "Ticked off."

    def take_effect(self, app: App, tx: Tx, item: Item) -> str:
        step = plan_of(tx, tx.one(ProjectRow, item.project)).steps.get(item.step)
        if item.fact and (party := step.performer if step else item.outsider):  # They need time to act on it.
            touch = {"kind": TouchKind.WRITTEN, "party": party, "address": "", "step": "", "message": None}
            tx.append(Touch, id=tx.next_id(Touch), project=item.project, at=tx.now, **touch)
        self.drop(tx, item)
        return ""

    def drop(self, tx: Tx, item: Item) -> None:
        plan_again(tx, tx.one(ProjectRow, item.project))  # It may have held back a chase.
