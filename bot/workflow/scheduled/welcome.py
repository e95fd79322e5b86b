"""A new member's first mail, with an approval to practise on."""

from bot.model.notice import Bullets, Text
from bot.model.project import Sending
from bot.store.tables.actions import Purpose
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.mailing import offer
from bot.workflow.answers.practice import Practice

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


def welcome(tx: Tx, row: ProjectRow) -> None:
    for member in row.terms.team:
        if tx.member(member.email).welcomed_at:
            continue
        tx.member(member.email).welcomed_at = tx.now
        practice = Practice().ask(tx, member.email)
        intro = Text(f"I am Groundwork, and I track what {row.terms.name} is waiting on.", "strong")
        blocks = (intro, _HOW, Text(_SENDING[row.terms.sending]))
        offer(
            tx, member.email, Purpose.NEWS, f"Welcome to Groundwork for {row.terms.name}", [practice], blocks
        )
