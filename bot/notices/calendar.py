"""Days as an iCalendar file (RFC 5545)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from uuid import NAMESPACE_URL, uuid5

# With no METHOD, so that mail programs show a file and not an invitation.
MEDIA_TYPE = "text/calendar; charset=utf-8"
_ESCAPES = str.maketrans({"\\": r"\\", ";": r"\;", ",": r"\,", "\n": r"\n", "\r": ""})
# A line is folded within 75 bytes, never inside a character and, for some readers' sake, not after an escape.
_PIECE = re.compile(rb".{1,74}\Z|(?:.{0,73}[^\\^]|.{1,74})(?![\x80-\xbf])")


@dataclass(frozen=True, slots=True)
class Day:
    """Imported again, it updates the entry with the same `identity` and a lower `revision`."""

    identity: str
    revision: int
    on: date
    title: str
    details: str = ""
    url: str = ""
    is_cancelled: bool = False


def as_calendar(days: Iterable[Day], now: datetime) -> bytes:
    lines = ["BEGIN:VCALENDAR", "PRODID:-//Groundwork//Promised dates//EN", "VERSION:2.0"]
    for each in days:
        lines += (
            "BEGIN:VEVENT",
            f"UID:{uuid5(NAMESPACE_URL, each.identity)}",
            f"SEQUENCE:{each.revision}",
            f"DTSTAMP:{now.astimezone(UTC):%Y%m%dT%H%M%SZ}",
            f"DTSTART;VALUE=DATE:{each.on:%Y%m%d}",
            f"DTEND;VALUE=DATE:{each.on + timedelta(days=1):%Y%m%d}",
            f"SUMMARY:{each.title.translate(_ESCAPES)}",
            "TRANSP:TRANSPARENT",  # It does not make anyone look busy.
            each.details and f"DESCRIPTION:{each.details.translate(_ESCAPES)}",
            each.url and f"URL:{each.url}",
            "STATUS:CANCELLED" if each.is_cancelled else "",
            "END:VEVENT",
        )
    folded = (b"\r\n ".join(_PIECE.findall(line.encode())) for line in (*lines, "END:VCALENDAR") if line)
    return b"\r\n".join(folded) + b"\r\n"
