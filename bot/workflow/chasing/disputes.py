"""Pushing back on a slip. The date stays in view as disputed, and a mail asks for the old one."""

import re
from typing import ClassVar

from bot.approvals.answers import Verb
from bot.approvals.items import close_all
from bot.model.errors import UserError
from bot.model.notice import Button, Text
from bot.planner.on_request import push_back
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item
from bot.store.tables.projects import FactRow, FactState, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.staleness import make_stale
from bot.workflow.asks.to_do import ToDo
from bot.workflow.asks.turn import Turn
from bot.workflow.chasing.approval import submit_now
from bot.workflow.chasing.snapshots import snapshot_of
from bot.workflow.home.app import App
from bot.workflow.statements.applying import set_step
from bot.workflow.statements.confirm_fact import ConfirmFact

DISPUTED = "I have it down as disputed, and my reports go on showing it."
_PUSH_BACK = Button("Push back", Verb.PUSH_BACK)
# A reason that fits neither gets a question, so a miss here loses no slip.
_REFUSES = re.compile(r"accept|agree|too (?:late|long)|not good enough|push ?back|dispute", re.IGNORECASE)
_MISREAD = re.compile(
    r"mis(?:read|underst)|(?:wrong|different|other) (?:step|item|project|order|job)"
    r"|not about|(?:never|did not|didn['’]t) sa(?:y|id)|not what \w+ (?:said|meant|wrote)",
    re.IGNORECASE,
)


class ConfirmOrDispute(ConfirmFact):
    """A later date can be misread, or read rightly and not accepted. A no must not confuse the two."""

    bare_answers: ClassVar = {Verb.PUSH_BACK: 0}

    def offered(self) -> tuple[Button, ...]:
        return (*self.buttons, _PUSH_BACK) if self.is_slip else self.buttons

    def no(self, turn: Turn) -> str:
        if not self.is_slip or _MISREAD.search(turn.words):
            return super().no(turn)
        if _REFUSES.search(turn.words) or (turn.refuses and not turn.words):
            return self.push_back(turn)
        if turn.words:
            raise UserError(
                "If they said it and you do not accept it, reply PUSH BACK. If I misread them, reply NO "
                "alone, or give the right date, as in “1 is 23 April”."
            )
        command = f"PUSH BACK {turn.row.key} {turn.item.step}"
        super().no(turn)
        return f"Dropped as misread. If they did say it and you do not accept it, mail: {command}."

    def push_back(self, turn: Turn) -> str:
        if not self.is_slip:
            return super().push_back(turn)
        turn.hold(Verb.PUSH_BACK)
        return f"{DISPUTED} I will show you a mail that asks for the old date."

    def take_effect(self, app: App, tx: Tx, item: Item) -> str:
        if item.answer != Verb.PUSH_BACK:
            return super().take_effect(app, tx, item)
        row, stored = tx.one(ProjectRow, item.project), tx.one(FactRow, item.fact)
        set_step(stored, item.step)
        try:
            dispute(tx, row, stored, item.decided_by)
        except UserError as error:
            words = Text(f"{DISPUTED} I cannot write to them. {error}")
            ToDo().open(
                tx, row.key, "Please push back on this yourself", words, *item.blocks[:2], urgent=True
            )
        return ""


def dispute(tx: Tx, row: ProjectRow, stored: FactRow, by: str) -> Action:
    """Raises UserError if there is nobody to write to. The date is disputed even then."""
    step = stored.step or ""
    stored.disputed_by = by
    if stored.state is FactState.REFUSED:
        stored.state = FactState.UNCONFIRMED
    tx.record(row.key, "fact.disputed", fact=stored.id, message=stored.message, step=step, by=by)
    close_all(tx, f"{by} pushed back on it", Item.fact == stored.id)
    make_stale(tx, row, f"{by} pushed back on its date", steps=[step])
    snapshot = snapshot_of(tx, row)
    wait = next((wait for wait in snapshot.waits if wait.step == step and wait.promises), None)
    if wait is None:
        raise UserError("No outside party performs that step.")
    return submit_now(tx, row, push_back(snapshot, wait, by))
