"""Tells news from history, and a fresh command from one that may have been obeyed already."""

import re
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from bot.mail.cursor import MAX_HEADER_BYTES
from bot.mail.headers import header_block
from bot.store.tables.mail import Arrival
from bot.workflow.home.incoming import written_at

CLOCK_SKEW = timedelta(minutes=10)
# Both count back from the last time that the mailbox was read, so time spent waiting in it does not count.
MAX_NEWS_DELAY = timedelta(days=7)  # Servers give up on a message after about five days.
MAX_COMMAND_DELAY = timedelta(days=1)


class Age(NamedTuple):
    written_at: datetime
    history: bool
    too_old_to_obey: bool


def age_of(arrival: Arrival, raw: bytes, date: datetime | None) -> Age:
    last_read, delivered = arrival.last_read, header_time(raw, "received")
    arrived = arrival.arrived_at or arrival.received_at
    if last_read and arrived < last_read - CLOCK_SKEW:
        arrived = arrival.received_at  # It was not in this folder then, so that time proves nothing.
    written = written_at(date or delivered, arrived)
    # A fresh Received line shows new mail from a sender whose clock is wrong.
    is_old = last_read and max(written, delivered or written) < last_read - MAX_NEWS_DELAY
    is_late = last_read and written < last_read - MAX_COMMAND_DELAY
    is_repeat = arrival.obey_after and written < arrival.obey_after
    return Age(written, arrival.history or bool(is_old), bool(is_late or is_repeat))


def header_time(raw: bytes, name: str) -> datetime | None:
    """The time in the topmost header of this name, without parsing the message."""
    head = header_block(raw[:MAX_HEADER_BYTES]).decode(errors="replace")
    found = re.search(rf"(?im)^{name}:(.*(?:\n[ \t].*)*)", head)
    try:
        moment = parsedate_to_datetime(found[1].rpartition(";")[2] if found else "")
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
