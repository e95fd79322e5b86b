"""A new member's first mail, with an approval to practise on."""

from datetime import timedelta

from bot.approvals.answers import Verb
from bot.model.errors import UserError
from bot.model.notice import Bullets, Button, Card, Notice, Text
from bot.model.project import Sending
from bot.outbox.notices import queue
from bot.store.tables.actions import Purpose
from bot.store.tables.approvals import ItemKind, Offer
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.base import Ask
from bot.workflow.asks.turn import Turn

_HOW = Bullets(
    (
        "Forward or copy project mail to me. I file it and read the dates in it.",
        "I change no date until one of you confirms it, and I never pay or sign.",
        "Every Monday I send a digest. Mail me STATUS, PAUSE or HELP at any time.",
    )
)
_SENDING = {
    Sending.DRY_RUN: "This is a dry run: I write to nobody outside the team.",
    Sending.LIVE: (
        "Sending is live: I chase outside parties as far as the mandate allows, and ask about the rest."
    ),
}


class Practice(Ask):
    kind = ItemKind.PRACTICE
    buttons = (Button("Approve", Verb.YES),)
    lasts = timedelta(days=14)

    def yes(self, turn: Turn) -> str:
        super().yes(turn)
        return "That is all there is to it."

    def later(self, turn: Turn) -> str:
        raise UserError("Leave it, and it will expire.")


def welcome(tx: Tx, row: ProjectRow) -> None:
    for member in row.terms.team:
        if tx.member(member.email).welcomed_at:
            continue
        tx.member(member.email).welcomed_at = tx.now
        words = Text("This one does nothing. Reply YES, or press the button.")
        item = Practice().open(tx, None, "Try an approval", words, addressee=member.email, mail_at=None)
        blocks = (
            Text(f"I am Groundwork, and I track what {row.terms.name} is waiting on.", "strong"),
            _HOW,
            Text(_SENDING[row.terms.sending]),
            Card(1, item.title, "", item.blocks, Practice.buttons),
            Text("You can reply on the first line: YES or NO.", "muted"),
        )
        notice = queue(
            tx, member.email, Purpose.NEWS, Notice(f"Welcome to Groundwork for {row.terms.name}", blocks)
        )
        tx.append(Offer, notice=notice.id, number=1, item=item.id, member=member.email, at=tx.now)
