"""Tells members which of their mails came too late to be obeyed, so that they can send them again."""

from collections import defaultdict
from collections.abc import Iterable

from bot.model.notice import Bullets, Notice, Text
from bot.model.tokens import redact
from bot.model.wording import count, day
from bot.outbox.notices import queue
from bot.store.tables.actions import Purpose
from bot.store.transaction import Tx
from bot.workflow.home.daily_limits import within_daily_limit
from bot.workflow.home.incoming import Incoming

MAX_LISTED = 20
MAX_NOTICES_A_DAY = 3  # Anyone can put a member's address and an old date on a mail.
_WHY = (
    "These mails from you were long on their way, or I read them again after a restore or a change of "
    "mailbox. I have not acted on them, in case they are out of date or were done already. Mail STATUS to "
    "see where things stand, and send again any that you still want."
)


def report_unobeyed(tx: Tx, mails: Iterable[Incoming]) -> None:
    by_member: dict[str, list[Incoming]] = defaultdict(list)
    for incoming in mails:
        by_member[incoming.letter.sender].append(incoming)
    for member, theirs in by_member.items():
        if within_daily_limit(tx, f"unobeyed:{member}", MAX_NOTICES_A_DAY):
            lines = [_line(each) for each in theirs[-MAX_LISTED:]]
            if len(theirs) > MAX_LISTED:
                lines.append(f"And {len(theirs) - MAX_LISTED} before those.")
            subject = f"Not acted on: {count(len(theirs), 'earlier mail')} from you"
            queue(tx, member, Purpose.NEWS, Notice(subject, (Text(_WHY), Bullets(tuple(lines)))))


def _line(incoming: Incoming) -> str:
    words = redact(incoming.letter.new_text.strip().partition("\n")[0])[:100]
    return (
        f"{day(incoming.letter.date or incoming.written_at)}: “{words}” (subject: {incoming.subject[:100]})"
    )
