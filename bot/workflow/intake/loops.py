"""Ends a mail loop with a member's robot, such as a help desk that sends no automatic headers.

A robot only answers, so one withheld reply stops it. The mail is still obeyed: a person who is taken for a
robot loses a reply, and is told so beforehand.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from bot.approvals import tokens
from bot.approvals.answers import Verb
from bot.approvals.signatures import line_key
from bot.ledger.records import HOME_CHAIN, Head
from bot.model.letter import Letter
from bot.model.notice import Text
from bot.outbox.notices import dequeue
from bot.store.tables.actions import NoticeRow
from bot.store.tables.home import Job, RecordRow
from bot.store.tables.state import Run
from bot.store.transaction import Tx
from bot.workflow.home.members import projects_of

# How many mails that change nothing are answered in a row.
MAX_SAME_REPLIES = 3
MAX_SAME_NEW_MAILS = 5
MAX_SAME_COMMANDS = 30  # New mails that were wholly understood, such as STATUS.
MAX_UNCLEAR_REPLIES = 6  # Whatever their words.
MAX_UNCLEAR_NEW_MAILS = 12
MAX_UNCLEAR_IN_ALL = 60  # Whatever came in between, so that a robot which hits on commands is stopped too.
RUN_ENDS_AFTER = timedelta(hours=2)
_MAX_RUNS = 12  # Remembered for each member.
_WORDS_COMPARED = 8
_UNCLEAR_REPLIES, _UNCLEAR_NEW_MAILS, _ALL_UNCLEAR, _COMMAND = "reply", "unclear", "all unclear", "command "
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
    state = tx.member(member)
    limits = {} if any(_has_changed(tx, head) for head in heads) else _limits(letter, exchange)
    stored = state.proven_runs if proven else state.unproven_runs
    runs = _lengthened(_unbroken(stored, limits), limits, tx.now) if limits else ()
    if proven:
        state.proven_runs = runs
    else:
        state.unproven_runs = runs
    if not limits:
        return
    room = min(limits[run.key] - run.length for run in runs if run.key in limits)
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
    ceiling, command = {_ALL_UNCLEAR: MAX_UNCLEAR_IN_ALL}, {f"{_COMMAND}{same}": MAX_SAME_COMMANDS}
    if letter.references or tokens.cited_by(letter) or re.search(r"\bre:", letter.subject, re.IGNORECASE):
        if is_unclear:
            return {same: MAX_SAME_REPLIES, _UNCLEAR_REPLIES: MAX_UNCLEAR_REPLIES} | ceiling
        return {same: MAX_SAME_REPLIES} | (command if exchange.understood else {})
    if is_unclear:
        return {same: MAX_SAME_NEW_MAILS, _UNCLEAR_NEW_MAILS: MAX_UNCLEAR_NEW_MAILS} | ceiling
    return command


def _unbroken(stored: tuple[Run, ...], keys: Iterable[str]) -> tuple[Run, ...]:
    """A command other than the last is the sign of a person, so their unclear mails are counted afresh."""
    last = next((run.key for run in reversed(stored) if run.key.startswith(_COMMAND)), None)
    if any(key.startswith(_COMMAND) and key != last for key in keys):
        return tuple(run for run in stored if run.key not in (_UNCLEAR_REPLIES, _UNCLEAR_NEW_MAILS))
    return stored


def _lengthened(stored: tuple[Run, ...], keys: Iterable[str], now: datetime) -> tuple[Run, ...]:
    """The runs that have not ended, with this mail added to those of `keys`."""
    runs = {run.key: run for run in stored if now - run.last_at < RUN_ENDS_AFTER}
    for key in keys:
        runs[key] = Run(key, runs.pop(key, Run(key, 0, now)).length + 1, now)
    return tuple(sorted(runs.values(), key=lambda run: run.key == _ALL_UNCLEAR))[-_MAX_RUNS:]
