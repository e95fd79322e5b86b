"""Asks whether to send again a mail that may or may not have gone."""

from collections.abc import Sequence

from bot.approvals.answers import Verb
from bot.approvals.items import UNSETTLED, close
from bot.model.action import ActionKind, Author, State
from bot.model.errors import UserError
from bot.model.notice import Button, Text
from bot.model.schedule import Status
from bot.outbox.states import NOT_HELD_BACK, expiry, move
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.turn import Turn
from bot.workflow.chasing.action_asks import REFUSED, ActionAsk
from bot.workflow.chasing.actions import draft_of, recipient_name
from bot.workflow.home.app import App
from bot.workflow.home.plans import plan_of

_CHASES = (ActionKind.STATUS_REQUEST, ActionKind.PRESS, ActionKind.ESCALATE)


class Resend(ActionAsk):
    kind = ItemKind.RESEND
    buttons = (Button("Send again", Verb.YES), Button("Leave it", Verb.NO))
    reminded = True

    lapsed: bool = False  # Closed with its steps, and to be asked again if one is reopened.

    @classmethod
    def refresh(cls, tx: Tx, row: ProjectRow, items: Sequence[Item]) -> None:
        for item in cls.find(tx, UNSETTLED, NOT_HELD_BACK, project=row.key):
            if _is_needless(tx, row, tx.one(Action, item.action)):
                close(item, "what it chased is no longer open")
                cls.update(item, lapsed=True)

    def no(self, turn: Turn) -> str:
        self.set_aside(turn, Verb.NO)
        return REFUSED

    def later(self, turn: Turn) -> str:
        if _is_queued(turn):
            raise UserError("It is about to go again. Reply NO to stop it.")
        return super().later(turn)

    def set_aside(self, turn: Turn, verb: Verb) -> None:
        super().set_aside(turn, verb)
        if _is_queued(turn):  # It could leave in the undo time.
            self.settle(turn.app, turn.tx, turn.item)

    def takes_late(self, tx: Tx, item: Item, verb: Verb) -> bool:
        return super().takes_late(tx, item, verb) and (item.state, verb) != (ItemState.DONE, Verb.UNDO)

    def take_effect(self, app: App, tx: Tx, item: Item) -> str:
        action = tx.one(Action, item.action)
        action.expires_at = expiry(tx.one(ProjectRow, item.project).terms, tx.now)
        move(tx, action, State.QUEUED, f"{item.decided_by} says to send it again", by=item.decided_by)
        return ""


def _is_queued(turn: Turn) -> bool:
    return turn.tx.one(Action, turn.item.action).state is State.QUEUED


def _is_needless(tx: Tx, row: ProjectRow, action: Action) -> bool:
    """A member's own words may still matter once the work is done."""
    if action.proposal.kind not in _CHASES or action.proposal.author is Author.MEMBER or not action.steps:
        return False
    steps = plan_of(tx, row).steps
    return all(steps[key].status in (Status.DONE, Status.CANCELLED) for key in action.steps if key in steps)


def ask_about_unknown(tx: Tx, row: ProjectRow, action: Action) -> None:
    asked = Resend.find(tx, Item.created_at >= action.changed_at, action=action.id)
    if all(Resend.of(item).lapsed for item in asked) and not _is_needless(tx, row, action):
        Resend().open(
            tx,
            row.key,
            f"Send again to {recipient_name(row, action)}?",
            Text(f"I cannot tell whether this went ({action.detail}). If it did, they would get it twice."),
            draft_of(action),
            action=action.id,
            role=action.decision.role,
            weighty=True,
            urgent=True,
        )
