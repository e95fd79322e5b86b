"""Notices when the machine's clock jumps, so that a wrong one does no lasting harm."""

import logging
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlmodel import func, select

from bot.store.tables.actions import NoticeRow
from bot.store.transaction import Tx
from bot.workflow.home.health import when
from bot.workflow.operations.clock_repair import pull_back

JITTER = timedelta(minutes=2)
SMALL_JUMP = timedelta(days=1)
LONGEST_BREAK = timedelta(days=300)  # A longer one is more likely a wrong year than a daemon that was off.
WAIT_IF_AHEAD = timedelta(hours=1)
WAIT_IF_BEHIND = timedelta(days=1)
UNSURE_FOR = timedelta(days=30)
MAX_BREAKS = 10
log = logging.getLogger(__name__)


class ClockCheck(NamedTuple):
    doubt: str = ""  # Why the clock may be wrong. Nothing that time alone sets off is done meanwhile.
    is_new: bool = False  # The doubt began, or the clock went back, with this pass.
    is_behind: bool = False  # Mail is not even read, since it would be dated in the past.
    sure_until: datetime | None = None  # The last pass before a jump that may yet prove wrong.


def check_clock(tx: Tx) -> ClockCheck:
    """Call at the start of each pass."""
    home = tx.home
    if home.last_pass_at is None:  # An earlier release may have run on a wrong clock.
        last = max(tx.run(select(func.max(NoticeRow.created_at))).scalar() or tx.now, tx.now)
        home.last_pass_at, home.breaks = last, ((tx.now, last),) if last > tx.now else ()
    last = home.last_pass_at
    return _went_back(tx, last) if tx.now < last - JITTER else _went_on(tx, last)


def clock_doubt(tx: Tx) -> str:
    """For those who make no pass themselves."""
    last, breaks = tx.home.last_pass_at or tx.now, tx.home.breaks
    if tx.now < last - JITTER or tx.now - last > LONGEST_BREAK:
        return _words(last, tx.now)
    start, end = breaks[-1] if breaks else (tx.now, tx.now)
    return _words(start, end) if end - start > LONGEST_BREAK and tx.now < end + WAIT_IF_AHEAD else ""


def _went_on(tx: Tx, last: datetime) -> ClockCheck:
    home, since, doubt = tx.home, tx.now - last, clock_doubt(tx)
    if since > SMALL_JUMP:
        home.breaks = (*home.breaks, (last, tx.now))[-MAX_BREAKS:]
    home.last_pass_at, home.clock_behind_since = max(last, tx.now), None
    jumps = (start for start, end in home.breaks if end - start > LONGEST_BREAK and tx.now < end + UNSURE_FOR)
    return ClockCheck(doubt, is_new=since > LONGEST_BREAK, sure_until=next(jumps, None))


def _went_back(tx: Tx, last: datetime) -> ClockCheck:
    """Back into a break, it has been corrected. Back to a time at which passes ran, it is wrong now."""
    home = tx.home
    left_at = next((start for start, end in home.breaks if start - JITTER <= tx.now < end), None)
    if left_at is None and last - tx.now > SMALL_JUMP:
        is_new = home.clock_behind_since is None
        home.clock_behind_since = min(home.clock_behind_since or tx.now, tx.now)
        if tx.now < home.clock_behind_since + WAIT_IF_BEHIND:
            return ClockCheck(_words(last, home.clock_behind_since), is_new, is_behind=True)
    log.warning("the clock went back", extra={"seconds": int((last - tx.now).total_seconds())})
    if left_at and home.fetched_at:
        home.fetched_at = min(home.fetched_at, left_at)  # The last reading whose time is known.
    pull_back(tx, last)
    home.last_pass_at, home.clock_behind_since = tx.now, None
    home.breaks = tuple((start, end) for start, end in home.breaks if end <= tx.now)
    return ClockCheck(is_new=True)


def _words(before: datetime, after: datetime) -> str:
    waiting = (
        "For an hour I will read mail and answer it, but chase nobody and let nothing expire."
        if after > before
        else "For a day I will read and send nothing."
    )
    return (
        f"This machine's clock went from {when(before)} to {when(after)}. If that is wrong, please correct "
        f"it, and work goes on at once. {waiting} After that I will take the clock to be right."
    )
