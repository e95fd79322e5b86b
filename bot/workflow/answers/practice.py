"""An approval to practise on, in a new member's first mail."""

from datetime import datetime, timedelta

from bot.approvals.answers import Verb
from bot.model.errors import UserError
from bot.model.notice import Button, Text
from bot.store.tables.approvals import Item, ItemKind
from bot.store.transaction import Tx
from bot.workflow.asks.base import Ask
from bot.workflow.asks.turn import Turn


class Practice(Ask):
    kind = ItemKind.PRACTICE
    buttons = (Button("Approve", Verb.YES),)
    lasts = timedelta(days=14)

    def ask(self, tx: Tx, member: str) -> Item:
        words = Text("This one does nothing. Reply YES, or press the button.")
        return self.open(tx, None, "Try an approval", words, addressee=member, mail_at=None)

    def yes(self, turn: Turn) -> str:
        super().yes(turn)
        return "That is all there is to it."

    def put_off(self, turn: Turn, until: datetime) -> None:
        raise UserError("Leave it, and it will expire.")
