"""A help desk's notice, which repeats a ticket's comments, each under a rule and "Ann, 3 May 2027, 10:00"."""

import re
from datetime import datetime

from bot.mail.reading.dates import written_date

TICKET_NOTICE = re.compile(r"Your (?:request|ticket|case) \S{1,20} (?:has been|was) \w+", re.IGNORECASE)
_HEADING = re.compile(r"[^\d]{2,80}, .{6,30}\d:\d\d.{0,15}")


def comment_time(lines: list[str], index: int) -> datetime | None:
    """When the comment was written, if this line is its heading."""
    is_under_rule = any(line.startswith(("-----", "_____")) for line in lines[max(index - 2, 0) : index])
    written = written_date(lines[index], None) if is_under_rule and _HEADING.fullmatch(lines[index]) else None
    return written and written.replace(tzinfo=None)
