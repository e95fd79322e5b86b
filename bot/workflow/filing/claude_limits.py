"""Bounds the calls to Claude that mail can cause. Mail past a limit is still read by the rules."""

from collections.abc import Sequence
from datetime import timedelta
from hashlib import sha256

from sqlmodel import col

from bot.model.letter import Kind
from bot.model.project import Project
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.allowances import STRANGERS
from bot.workflow.filing.outsiders import outsider_of
from bot.workflow.home.costs import spent_today
from bot.workflow.home.daily_limits import within_daily_limit
from bot.workflow.home.incoming import Incoming
from bot.workflow.home.jobs import ReadJob, queue_job
from bot.workflow.home.settings import Settings

READING_WAITS = timedelta(minutes=5)
# Mails a day.
MAX_FROM_STRANGERS = 10  # From all of them together, over all projects.
MAX_FROM_A_PARTY = 20
MAX_FROM_A_MEMBER = 50  # A member's help desk or forwarding rule can flood too.
STRANGERS_SHARE = 0.2  # Of the day's cap. The rest is kept for members and parties.


def may_read(tx: Tx, project: Project, sender: str) -> bool:
    """Counts the mail against whoever sent it."""
    outsider = outsider_of(project, sender)
    if outsider == STRANGERS:
        return _within(tx, STRANGERS, MAX_FROM_STRANGERS)
    if outsider:
        return _within(tx, f"{project.key} {outsider}", MAX_FROM_A_PARTY)
    return _within(tx, sender, MAX_FROM_A_MEMBER)


def may_interpret(tx: Tx, member: str) -> bool:
    return _within(tx, f"words of {member}", MAX_FROM_A_MEMBER)


def has_money_for_strangers(tx: Tx, settings: Settings) -> bool:
    return spent_today(tx) < STRANGERS_SHARE * settings.claude.daily_cap


def _within(tx: Tx, whose: str, limit: int) -> bool:
    """Under a hash, so that the counter keeps no name of a project that is later deleted."""
    return within_daily_limit(tx, f"claude:{sha256(whose.encode()).hexdigest()[:16]}", limit)


def queue_reading(tx: Tx, row: ProjectRow, incoming: Incoming) -> bool:
    """Only what brings an outsider's words: the team's talk among itself stays on this machine."""
    letter = incoming.letter
    brings_news = letter.forwarded or letter.attachments or not row.terms.member(letter.sender)
    is_new = not incoming.history and letter.kind not in (Kind.BOUNCE, Kind.RECEIPT)
    if is_read := bool(brings_news and is_new and may_read(tx, row.terms, letter.sender)):
        queue_job(tx, row.key, ReadJob(message=incoming.id))
    return is_read


def hold_cards(tx: Tx, messages: Sequence[int], time: timedelta = timedelta()) -> None:
    """The cards about a mail wait for Claude's reading, which may replace them. Without a time they go."""
    for item in tx.find(
        Item, col(Item.message).in_(messages), col(Item.mail_at).is_not(None), state=ItemState.OPEN
    ):
        item.mail_at = tx.now + time
