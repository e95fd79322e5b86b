"""Notices when the machine's clock jumps, so that a wrong one does no lasting harm."""

import logging
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel
from sqlmodel import func, select

from bot.store.tables.actions import NoticeRow
from bot.store.transaction import Tx
from bot.workflow.home.health import FETCHED, when
from bot.workflow.operations.clock_repair import pull_back

JITTER = timedelta(minutes=2)
SMALL_JUMP = timedelta(days=1)
LONGEST_BREAK = timedelta(days=300)  # A longer one is more likely a wrong year than a daemon that was off.
WAIT_IF_AHEAD = timedelta(hours=1)
WAIT_IF_BEHIND = timedelta(days=1)
UNSURE_FOR = timedelta(days=30)
MAX_BREAKS = 10
_MARK = "clock"
log = logging.getLogger(__name__)


class _Passes(BaseModel):
    last: datetime
    breaks: list[tuple[datetime, datetime]] = []  # The latest long times without a pass.
    behind_since: datetime | None = None


class ClockCheck(NamedTuple):
    doubt: str = ""  # Why the clock may be wrong. Nothing that time alone sets off is done meanwhile.
    is_new: bool = False  # The doubt began, or the clock went back, with this pass.
    is_behind: bool = False  # Mail is not even read, since it would be dated in the past.
    sure_until: datetime | None = None  # The last pass before a jump that may yet prove wrong.


def check_clock(tx: Tx) -> ClockCheck:
    """Call at the start of each pass."""
    if stored := tx.mark(_MARK):
        passes = _Passes.model_validate_json(stored)
    else:  # An earlier release may have run on a wrong clock.
        last = max(tx.run(select(func.max(NoticeRow.created_at))).scalar() or tx.now, tx.now)
        passes = _Passes(last=last, breaks=[(tx.now, last)] if last > tx.now else [])
    check = _went_back(tx, passes) if tx.now < passes.last - JITTER else _went_on(tx, passes)
    tx.set_mark(_MARK, passes.model_dump_json())
    return check


def clock_doubt(tx: Tx) -> str:
    """For those who make no pass themselves."""
    passes = _Passes.model_validate_json(stored) if (stored := tx.mark(_MARK)) else _Passes(last=tx.now)
    if tx.now < passes.last - JITTER or tx.now - passes.last > LONGEST_BREAK:
        return _words(passes.last, tx.now)
    start, end = passes.breaks[-1] if passes.breaks else (tx.now, tx.now)
    return _words(start, end) if end - start > LONGEST_BREAK and tx.now < end + WAIT_IF_AHEAD else ""


def _went_on(tx: Tx, passes: _Passes) -> ClockCheck:
    since, doubt = tx.now - passes.last, clock_doubt(tx)
    if since > SMALL_JUMP:
        passes.breaks = [*passes.breaks, (passes.last, tx.now)][-MAX_BREAKS:]
    passes.last, passes.behind_since = max(passes.last, tx.now), None
    jumps = (
        start for start, end in passes.breaks if end - start > LONGEST_BREAK and tx.now < end + UNSURE_FOR
    )
    return ClockCheck(doubt, is_new=since > LONGEST_BREAK, sure_until=next(jumps, None))


def _went_back(tx: Tx, passes: _Passes) -> ClockCheck:
    """Back into a break, it has been corrected. Back to a time at which passes ran, it is wrong now."""
    left_at = next((start for start, end in passes.breaks if start - JITTER <= tx.now < end), None)
    if left_at is None and passes.last - tx.now > SMALL_JUMP:
        is_new = passes.behind_since is None
        passes.behind_since = min(passes.behind_since or tx.now, tx.now)
        if tx.now < passes.behind_since + WAIT_IF_BEHIND:
            return ClockCheck(_words(passes.last, passes.behind_since), is_new, is_behind=True)
    log.warning("the clock went back", extra={"seconds": int((passes.last - tx.now).total_seconds())})
    if left_at and (fetched := tx.moment(FETCHED)):
        tx.set_moment(FETCHED, min(fetched, left_at))  # The last reading whose time is known.
    pull_back(tx, passes.last)
    passes.last, passes.behind_since = tx.now, None
    passes.breaks = [(start, end) for start, end in passes.breaks if end <= tx.now]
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
