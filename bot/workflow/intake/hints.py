"""Short answers to mail that changed nothing, within an hourly limit."""

from datetime import timedelta

from bot.model.notice import Notice, Text
from bot.outbox.notices import queue
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.transaction import Tx
from bot.workflow.home.incoming import Incoming

MAX_AN_HOUR = 5  # Proofs, and hints: a forger or a robot can draw no more mail than this.


def hint(tx: Tx, incoming: Incoming, words: str) -> None:
    member = incoming.letter.sender
    if has_room(tx, member, Purpose.HINT):
        queue(tx, member, Purpose.HINT, Notice("Nothing has changed", (Text(words),)), incoming.answering)


def has_room(tx: Tx, member: str, purpose: Purpose) -> bool:
    lately = (
        NoticeRow.recipient == member,
        NoticeRow.purpose == purpose,
        NoticeRow.created_at > tx.now - timedelta(hours=1),
    )
    notices = tx.find(NoticeRow, *lately)
    mailed = [
        each for each in notices if each.due_at or each.sent_at
    ]  # The others were withheld from a robot.
    return len(mailed) < MAX_AN_HOUR and len(notices) < 2 * MAX_AN_HOUR
