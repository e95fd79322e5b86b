"""An approver's own DONE or EXPECT. It is its own confirmation, so it applies at once and can be undone."""

from dataclasses import replace
from datetime import timedelta

from bot.approvals.answers import Verb
from bot.approvals.items import answer, close, move
from bot.model.notice import Button, Pairs
from bot.model.schedule import Step
from bot.model.wording import day, movement
from bot.notices.statements import statement
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import FactRow, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.base import Ask
from bot.workflow.asks.turn import Turn
from bot.workflow.home.plans import change_schedule, finish_of, plan_of
from bot.workflow.statements.applying import confirm
from bot.workflow.statements.confirm_fact import ConfirmFact, refuse

UNDO_FOR = timedelta(days=1)  # Nothing leaves because of it, so there is time to read the answer first.


class OwnWord(Ask):
    kind = ItemKind.OWN_WORD
    buttons = (Button("Undo", Verb.UNDO),)
    to_correct = ConfirmFact.to_correct

    before: Step
    after: Step

    def takes_late(self, tx: Tx, item: Item, verb: Verb) -> bool:
        step = plan_of(tx, tx.one(ProjectRow, item.project)).steps.get(self.after.key)
        is_fresh = item.state is ItemState.DONE and tx.now < item.created_at + UNDO_FOR
        return verb is Verb.UNDO and is_fresh and step == self.after

    def undo(self, turn: Turn) -> str:
        tx, row, schedule = turn.tx, turn.row, plan_of(turn.tx, turn.row).schedule
        steps = tuple(self.before if step.key == self.before.key else step for step in schedule.steps)
        cause = f"{turn.member} took back their word"
        change_schedule(tx, row, replace(schedule, steps=steps), cause, step=self.before.key)
        refuse(tx, row, tx.one(FactRow, turn.item.fact), turn.member)
        close(turn.item, f"{turn.member} undid it", turn.member)
        return f"Undone. {self.before.title} is as it was, and the finish is {day(row.finish)}."

    def outcome(self, tx: Tx, item: Item) -> str:
        return f"It was applied on the word of {item.decided_by}, and needs no yes."


def apply_own_word(tx: Tx, row: ProjectRow, stored: FactRow, by: str) -> Item:
    key, old = stored.step or "", finish_of(tx, row)
    before = plan_of(tx, row).steps[key]
    confirm(tx, row, stored, by)
    finish = Pairs((("Finish", f"{day(row.finish)}, {movement(old, row.finish)}"),))
    title = f"Applied: {statement(stored.fact, before.title)}"
    ask = OwnWord(before=before, after=plan_of(tx, row).steps[key])
    item = ask.open(tx, row.key, title, finish, fact=stored.id, step=key, mail_at=None)
    answer(item, Verb.YES, by, tx.now)
    move(item, ItemState.DONE)
    return item
