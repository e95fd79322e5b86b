"""Ends a mail loop with a member's robot, such as a help desk that sends no automatic headers.

A robot only answers, so one withheld reply stops it. The mail is still obeyed: a person who is taken for a
robot loses a reply, and is told so beforehand.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta

from bot.approvals import tokens
from bot.approvals.answers import Verb
from bot.approvals.signatures import line_key
from bot.ledger.records import HOME_CHAIN, Head
from bot.model.letter import Letter
from bot.model.notice import Text
from bot.outbox.notices import dequeue
from bot.store.tables.actions import NoticeRow
from bot.store.tables.home import Job, RecordRow
from bot.store.transaction import Tx
from bot.workflow.home.members import projects_of

# How many mails that change nothing are answered in a row.
MAX_SAME_REPLIES = 3
MAX_SAME_NEW_MAILS = 5
MAX_SAME_COMMANDS = 30  # New mails that were wholly understood, such as STATUS.
MAX_UNCLEAR_REPLIES = 6  # Whatever their words.
MAX_UNCLEAR_NEW_MAILS = 12
RUN_ENDS_AFTER = timedelta(hours=2)
_MAX_RUNS = 12  # Remembered for each member.
_WORDS_COMPARED = 8
_ANY_WORDS_CAN_CAUSE = ("note", "evidence.issued")
_WARNING = Text(
    "Several mails like that in a row have changed nothing. In case a machine is sending them, I will not "
    "answer another for two hours. A new mail with just a command, such as STATUS or PAUSE, still works.",
    "muted",
)


@dataclass(slots=True)
class Exchange:
    """What the caller found out while it handled the mail."""

    understood: bool = False  # Every word of it.
    answers_an_ask: bool = False  # An ask is sent once, so replies to it make no loop by themselves.


@contextmanager
def guarding_against_loops(tx: Tx, letter: Letter, proven: bool) -> Iterator[Exchange]:
    member = letter.sender
    heads = [tx.head(key) for key in (HOME_CHAIN, *(row.key for row in projects_of(tx, member)))]
    last_notice, last_job = tx.last_id(NoticeRow), tx.last_id(Job)
    yield (exchange := Exchange())
    mark = f"repeats:{'proven' if proven else 'unproven'}:{member}"  # A forger must not silence the member.
    if any(_has_changed(tx, head) for head in heads):
        tx.set_mark(mark, "")
        return
    room = _count(tx, mark, _limits(letter, exchange))
    for notice in tx.find(NoticeRow, NoticeRow.id > last_notice, NoticeRow.recipient == member):
        if room == 0:
            notice.notice = replace(notice.notice, blocks=(*notice.notice.blocks, _WARNING))
        elif room < 0:
            dequeue(notice)
    if room < 0:
        tx.delete(Job, Job.id > last_job)  # Claude would answer later.


def _has_changed(tx: Tx, since: Head) -> bool:
    records = tx.records(since.project, RecordRow.seq > since.seq) if tx.head(since.project) != since else ()
    return any(
        record.type not in _ANY_WORDS_CAN_CAUSE
        and json.loads(record.body or "{}").get("answer") != Verb.QUALIFIED
        for record in list(records)
    )


def _limits(letter: Letter, exchange: Exchange) -> dict[str, int]:
    """The runs that this mail lengthens, each with its limit. Ticket numbers make no difference."""
    words = [word for word in re.findall(r"\w+", letter.own_text[:2000]) if word.isalpha()]
    same = line_key(" ".join(words[:_WORDS_COMPARED]) or letter.subject)
    is_unclear = not (exchange.understood or exchange.answers_an_ask)
    if letter.references or tokens.cited_by(letter) or re.search(r"\bre:", letter.subject, re.IGNORECASE):
        return {same: MAX_SAME_REPLIES} | ({"reply": MAX_UNCLEAR_REPLIES} if is_unclear else {})
    if is_unclear:
        return {same: MAX_SAME_NEW_MAILS, "unclear": MAX_UNCLEAR_NEW_MAILS}
    return {f"command {same}": MAX_SAME_COMMANDS}


def _count(tx: Tx, mark: str, limits: dict[str, int]) -> int:
    """Adds the mail to its runs, and returns how many more the fullest one has room for."""
    now = tx.now.timestamp()
    stored: dict[str, tuple[int, float]] = json.loads(tx.mark(mark) or "{}")
    runs = {key: run for key, run in stored.items() if now - run[1] < RUN_ENDS_AFTER.total_seconds()}
    for key in limits:
        runs[key] = (runs.pop(key, (0, now))[0] + 1, now)
    tx.set_mark(mark, json.dumps(dict(list(runs.items())[-_MAX_RUNS:])))
    return min(limit - runs[key][0] for key, limit in limits.items())
