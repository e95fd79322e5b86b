"""In dry run, hands a would-be chase to members, to send themselves."""

from collections.abc import Callable
from typing import ClassVar

from sqlmodel import col

from bot.approvals.answers import Verb
from bot.approvals.items import close
from bot.model.notice import Button, Text
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.action_asks import (
    ChaseAsk,
)
from bot.workflow.chasing.actions import (
    draft_of,
    recipient_name,
)


class DraftToSend(ChaseAsk):
    kind = ItemKind.DRAFT
    buttons = (Button("I sent it", Verb.SENT),)
    bare_answers: ClassVar = {Verb.SENT: 0, Verb.DONE: 1}
    to_correct = "If it did not go, you can still send it; I offer it again after five working days."

    @classmethod
    def hint(cls, number: int, word: Callable[[str], str]) -> str:
        return f"{word('sent')} once you have sent it"


def offer_draft(tx: Tx, row: ProjectRow, action: Action) -> None:
    """Members get each one once; an approver has seen theirs already."""
    steps = set(action.steps)
    earlier = tx.find(Action, project=row.key, recipient=action.recipient)
    replaced = [each.id for each in earlier if each.id != action.id and steps.issuperset(each.steps)]
    for item in DraftToSend.find(tx, col(Item.action).in_(replaced), state=ItemState.OPEN):
        close(item, "a newer draft replaced it")
    if not action.approved_by:
        DraftToSend().open(
            tx,
            row.key,
            f"A chase to {recipient_name(row, action)}, for you to send",
            Text(f"{action.proposal.why} This is a dry run, so I have not sent it."),
            draft_of(action),
            Text(f"Your mandate would allow it: {action.decision.clause}", "muted"),
            action=action.id,
        )
