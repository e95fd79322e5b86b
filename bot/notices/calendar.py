"""Days as an iCalendar file (RFC 5545)."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from uuid import NAMESPACE_URL, uuid5

# With no METHOD, so that mail programs show a file and not an invitation.
MEDIA_TYPE = "text/calendar; charset=utf-8"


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
    from icalendar import Calendar, Event  # Slow to import, and needed once a week.

    calendar = Calendar(prodid="-//Groundwork//Promised dates//EN", version="2.0")
    for each in days:
        event = Event()
        properties = {
            "uid": uuid5(NAMESPACE_URL, each.identity),
            "sequence": each.revision,
            "dtstamp": now,
            "last-modified": now,
            "dtstart": each.on,
            "dtend": each.on + timedelta(days=1),
            "summary": each.title,
            "description": each.details,
            "url": each.url,
            "status": "CANCELLED" if each.is_cancelled else "CONFIRMED",
            "transp": "TRANSPARENT",  # It does not make anyone look busy.
        }
        for name, value in properties.items():
            if value:
                event.add(name, value)
        calendar.add_component(event)
    return bytes(calendar.to_ical())
