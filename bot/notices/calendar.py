"""Days as an iCalendar file (RFC 5545)."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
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
    from icalendar import Calendar, Event, vDatetime, vDDDTypes, vInt, vText, vUri  # Slow to import.

    calendar = Calendar(prodid="-//Groundwork//Promised dates//EN", version="2.0")
    stamp = vDatetime(now.astimezone(UTC))
    for each in days:
        event = Event(  # With typed values, since `add` takes twice as long to guess them.
            uid=vText(str(uuid5(NAMESPACE_URL, each.identity))),
            sequence=vInt(each.revision),
            dtstamp=stamp,
            dtstart=vDDDTypes(each.on),
            dtend=vDDDTypes(each.on + timedelta(days=1)),
            summary=vText(each.title),
            transp=vText("TRANSPARENT"),  # It does not make anyone look busy.
        )
        if each.details:
            event["description"] = vText(each.details)
        if each.url:
            event["url"] = vUri(each.url)
        if each.is_cancelled:
            event["status"] = vText("CANCELLED")
        calendar.add_component(event)
    return bytes(calendar.to_ical(sorted=False))
