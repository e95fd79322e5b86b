"""P6 calendars, whose hours are packed into one cell: `(0||2()((0||0(s|08:00|f|17:00)())))`."""

import re
from datetime import date, timedelta

from bot.model.schedule import MINUTES_PER_DAY, CalendarSpec, Shifts, SpecialDays
from bot.sites.p6.tables import Row, Tables

_DAY_ZERO = date(1899, 12, 30)
_P6_DEFAULT_WEEK: tuple[Shifts, ...] = (((480, 960),),) * 5 + ((), ())
_ENTRY = re.compile(r"\(\d+\|\|(\w*)\(([^()]*)\)")
_CLOCK = re.compile(r"(\d{1,2}):(\d\d)(?::\d\d)? ?([AP]M)?", re.IGNORECASE)


class XerCalendars(dict[str, CalendarSpec]):
    """By `clndr_id`. Each is read when first used, so that an unused, damaged one does no harm."""

    def __init__(self, tables: Tables) -> None:
        self.rows = tables.by("CALENDAR", "clndr_id")

    def __missing__(self, clndr_id: str) -> CalendarSpec:
        row = self.rows[clndr_id]
        week, exceptions = _unpacked(row)
        # A project or resource calendar inherits its global calendar's holidays.
        if base := self.rows.get(row["base_clndr_id"]):
            base_week, inherited = _unpacked(base)
            week, exceptions = week if any(week) else base_week, inherited | exceptions
        name = row.text("clndr_name")
        is_unique = sum(other["clndr_name"] == row["clndr_name"] for other in self.rows.values()) == 1
        self[clndr_id] = CalendarSpec(
            # By name where that is unique, since ids change from one export to the next.
            key=f"P6 {name}" if is_unique else f"P6 {name} {clndr_id}",
            name=name,
            week=week if any(week) else _P6_DEFAULT_WEEK,
            exceptions=_special_days(week, exceptions),
            minutes_per_day=max(row.minutes("day_hr_cnt") or MINUTES_PER_DAY, 1),
        )
        return self[clndr_id]


def _special_days(week: tuple[Shifts, ...], exceptions: dict[date, Shifts]) -> tuple[SpecialDays, ...]:
    """A calendar that works only on listed days, as for a shutdown, is idle up to the last of them."""
    listed = tuple(SpecialDays(day, day, shifts) for day, shifts in sorted(exceptions.items()))
    working = [day for day, shifts in exceptions.items() if shifts]
    if any(week) or not working:
        return listed
    return SpecialDays(min(working) - timedelta(days=3650), max(working)), *listed


def _unpacked(row: Row) -> tuple[tuple[Shifts, ...], dict[date, Shifts]]:
    week: list[list[tuple[int, int]]] = [[] for _ in range(7)]
    exceptions: dict[date, list[tuple[int, int]]] = {}
    section, shifts = "", list[tuple[int, int]]()
    try:
        for name, packed in _ENTRY.findall(row["clndr_data"]):
            parts = packed.split("|")
            values = dict(zip(parts[::2], parts[1::2], strict=False))
            if not name.isdigit():
                section, shifts = name, []
            elif "s" in values:
                start, end = _minute(values["s"]), _minute(values["f"])
                shifts.append((start, 1440 if end in (0, 1439) else end))
            elif section == "DaysOfWeek":
                shifts = week[(int(name) - 2) % 7]  # P6 counts from Sunday, as 1.
            elif section == "Exceptions":
                shifts = exceptions[_DAY_ZERO + timedelta(days=int(values["d"]))] = []
    except (KeyError, ValueError, OverflowError):
        raise row.error("clndr_data", "a calendar's working hours") from None
    return tuple(map(tuple, week)), {day: tuple(shifts) for day, shifts in exceptions.items()}


def _minute(text: str) -> int:
    if not (match := _CLOCK.fullmatch(text.strip())):
        raise ValueError(text)
    hour, half = int(match[1]), (match[3] or "").upper()
    return min((hour % 12 + 12 * (half == "PM") if half else hour) * 60 + int(match[2]), 1440)
