"""Whether mail is moving. It is judged from the store, so every daemon and `doctor` see the same."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlmodel import col, func, select

from bot.mail.ports import Outcome
from bot.model.action import State
from bot.store.tables.actions import Action, NoticeRow
from bot.store.tables.approvals import Item, ItemState
from bot.store.tables.mail import Arrival, Filed, Message
from bot.store.tables.state import HomeState
from bot.store.transaction import Tx
from bot.workflow.home.alerts import alert, all_clear
from bot.workflow.home.settings import Settings

FETCHING, SENDING, CLOCK = "fetching", "sending", "clock"
STALLED_AFTER = timedelta(minutes=3)
LATE_AFTER = timedelta(minutes=30)  # Longer than greylisting, or than a burst under a limit by the minute.
LATE_ATTEMPTS = 8  # With their growing delays, these take as long.
_FETCHED_AT = select(HomeState.fetched_at)  # Asked all the time, and quicker than loading the row.
_WORDS = {
    FETCHING: (
        "the mailbox cannot be read",
        "Until it can, no command or answer is seen and nobody is chased. Nothing is lost.",
        "the mailbox can be read again",
    ),
    SENDING: (
        "mail is not going out",
        "It is kept, and tried again. Nothing will be sent twice.",
        "mail is going out again",
    ),
}


def is_freshly_fetched(tx: Tx) -> bool:
    fetched: datetime | None = tx.run(_FETCHED_AT).scalar()
    return fetched is not None and abs(tx.now - fetched) < STALLED_AFTER


def note_outcome(tx: Tx, outcome: Outcome) -> None:
    if outcome.outage:
        tx.home.outage_since, tx.home.outage = tx.home.outage_since or tx.now, outcome.detail
    elif tx.home.outage_since:
        tx.home.outage_since = None


def stalls(tx: Tx, mailbox_fault: str = "") -> dict[str, str]:
    """Each part that has stalled, and why."""
    found = {FETCHING: _fetching_stall(tx, mailbox_fault), SENDING: _sending_stall(tx)}
    return {part: why for part, why in found.items() if why}


def _fetching_stall(tx: Tx, fault: str) -> str:
    if is_freshly_fetched(tx):
        return ""
    fetched = tx.home.fetched_at
    return f"The mailbox was {f'last read at {when(fetched)}' if fetched else 'never read'}. {fault}".strip()


def _sending_stall(tx: Tx) -> str:
    if (since := tx.home.outage_since) and tx.now - since >= STALLED_AFTER:
        return f"Nothing could be sent from {when(since)} on. {tx.home.outage}"
    waiting = (col(NoticeRow.due_at).is_not(None), ~col(NoticeRow.is_refused))
    if notice := tx.first(NoticeRow, *waiting, NoticeRow.created_at <= tx.now - LATE_AFTER):
        why = notice.detail or "Check per_minute and per_day under [smtp] or [graph]."
        return f"Mail to {notice.recipient} has waited since {when(notice.created_at)}. {why}"
    if action := tx.first(Action, Action.state == State.QUEUED, Action.attempts >= LATE_ATTEMPTS):
        return f"Mail to {action.recipient} has been put off {action.attempts} times. {action.detail}"
    return ""


def report(tx: Tx, settings: Settings, stalled: dict[str, str]) -> None:
    for part, (subject, meanwhile, recovered) in _WORDS.items():
        if part in stalled:
            text = f"{stalled[part]}\n\n{meanwhile} `groundwork doctor` checks each connection."
            alert(tx, settings, part, subject, text)
        else:
            text = f"It works as of {when(tx.now)}. There is nothing to do."
            all_clear(tx, settings, part, recovered, text)


def when(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def figures(tx: Tx) -> dict[str, float]:
    """For monitoring: counts and times, and nothing about any project or person."""

    def count(table: Any, *where: Any) -> int:
        return int(tx.run(select(func.count()).select_from(table).where(*where)).scalar())

    fetched = tx.home.fetched_at
    return {
        "last_fetch_timestamp_seconds": fetched.timestamp() if fetched else 0,
        "arrivals_waiting": count(Arrival),
        "notices_waiting": count(NoticeRow, col(NoticeRow.due_at).is_not(None)),
        "items_open": count(Item, Item.state == ItemState.OPEN),
    }


def counts_by_state(tx: Tx) -> dict[str, dict[str, int]]:
    def by(column: Any, *where: Any) -> dict[str, int]:
        counts = select(column, func.count()).where(*where).group_by(column)
        return {str(state): count for state, count in tx.run(counts)}

    return {"messages": by(Message.state, Message.state != Filed.DELETED), "actions": by(Action.state)}
