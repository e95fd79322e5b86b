"""Short answers to mail that changed nothing or came too late to be obeyed, each within a limit."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta

from bot.model.notice import Bullets, Notice, Text
from bot.model.tokens import redact
from bot.model.wording import count, day
from bot.outbox.notices import queue
from bot.store.tables.actions import NoticeRow, Purpose
from bot.store.transaction import Tx
from bot.workflow.home.daily_limits import within_daily_limit
from bot.workflow.home.incoming import Incoming

MAX_AN_HOUR = 5  # Proofs, and hints: a forger or a robot can draw no more mail than this.
MAX_LISTED = 20
MAX_NOTICES_A_DAY = 3  # Anyone can put a member's address and an old date on a mail.
_THE_LAST = "I now send no more notes like this for up to an hour. Commands and answers still work."
_TOO_LATE = (
    "These mails from you were long on their way, or I read them again after a restore or a change of "
    "mailbox. I have not acted on them, in case they are out of date or were done already. Mail STATUS to "
    "see where things stand, and send again any that you still want."
)


def hint(tx: Tx, incoming: Incoming, words: str) -> None:
    member = incoming.letter.sender
    if room := room_for(tx, member, Purpose.HINT):
        blocks = (Text(words),) if room > 1 else (Text(words), Text(_THE_LAST))
        queue(tx, member, Purpose.HINT, Notice("Nothing has changed", blocks), incoming.answering)


def room_for(tx: Tx, member: str, purpose: Purpose) -> int:
    """How many more such mails they may be sent now."""
    lately = NoticeRow.created_at > tx.now - timedelta(hours=1)
    notices = tx.find(NoticeRow, lately, recipient=member, purpose=purpose)
    mailed = [each for each in notices if each.due_at or each.sent_at]  # Not those withheld from a robot.
    return max(0, min(MAX_AN_HOUR - len(mailed), 2 * MAX_AN_HOUR - len(notices)))


def report_unobeyed(tx: Tx, mails: Iterable[Incoming]) -> None:
    """So that members can send them again."""
    by_member: dict[str, list[Incoming]] = defaultdict(list)
    for incoming in mails:
        by_member[incoming.letter.sender].append(incoming)
    for member, theirs in by_member.items():
        if within_daily_limit(tx, f"unobeyed:{member}", MAX_NOTICES_A_DAY):
            lines = [_line(each) for each in theirs[-MAX_LISTED:]]
            if len(theirs) > MAX_LISTED:
                lines.append(f"And {len(theirs) - MAX_LISTED} before those.")
            subject = f"Not acted on: {count(len(theirs), 'earlier mail')} from you"
            queue(tx, member, Purpose.NEWS, Notice(subject, (Text(_TOO_LATE), Bullets(tuple(lines)))))


def _line(incoming: Incoming) -> str:
    words = redact(incoming.letter.new_text.strip().partition("\n")[0])[:100]
    written = day(incoming.letter.date or incoming.written_at)
    return f"{written}: “{words}” (subject: {incoming.subject[:100]})"
