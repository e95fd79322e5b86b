"""Durations and lags as sheets write them: `5`, `3 wks`, `2 edays`, `10 days?`, `(3, 4, 6)`."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from bot.model.schedule import BUSINESS, CALENDAR, ELAPSED, MINUTES_PER_DAY, MINUTES_PER_ELAPSED_DAY
from bot.sites.text import folded

_UNIT_NAMES = {
    "minute": "m min mins minute minutes",
    "hour": "h hr hrs hour hours std stunde stunden heure heures hora horas ore uur",
    "day": "d dy dys day days t tag tage tagen j jour jours día días dia dias g giorno giorni dag dagen",
    "week": "w wk wks week weeks wo woche wochen sm sem semaine semaines semana semanas settimane weken",
    "month": "mo mos mon mons mth mths month months monat monate mois mes meses",
}
_CALENDAR_NAMES = {
    "": [""],
    BUSINESS: ["b", "w", "business", "work", "working"],
    CALENDAR: ["c", "cal", "calendar"],
    ELAPSED: ["e", "elapsed"],
}
_UNITS = {
    prefix + name: (unit, calendar)
    for calendar, prefixes in _CALENDAR_NAMES.items()
    for prefix in prefixes
    for unit, names in _UNIT_NAMES.items()
    for name in names.split()
}
_THOUSANDS = r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
_NUMBER = rf"{_THOUSANDS}|\d+(?:[.,]\d+)?(?:[eE][+-]\d\d)?|\.\d+"
_SPAN = re.compile(rf"({_NUMBER}) ?([^\W\d][^\d]*?)?[ .?*]*")
_RANGE = re.compile(r"(?<=[\w)]) ?(?:[-–/;]|\bto\b) ?")
_LONGEST_MINUTES = 100 * 365 * MINUTES_PER_DAY


class Span(NamedTuple):
    amount: float
    unit: str = "day"
    calendar: str = ""  # Set where the unit names one, as `bd`, `cd` and `edays` do.

    def minutes(self, calendar: str = "") -> int:
        calendar = self.calendar or calendar
        day = MINUTES_PER_ELAPSED_DAY if calendar == ELAPSED else MINUTES_PER_DAY
        week, month = (7, 30) if calendar in (CALENDAR, ELAPSED) else (5, 20)
        each = {"minute": 1, "hour": 60, "day": day, "week": week * day, "month": month * day}
        return round(self.amount * each[self.unit])

    def days(self, calendar: str = "") -> float:
        return self.minutes(calendar) / MINUTES_PER_DAY


DAYS = Span(0)


def is_unit(text: str) -> bool:
    """Whether a cell that stands alone names a unit of time. There, `m` is metres."""
    return folded(text) in _UNITS and folded(text) not in ("m", "cm", "t", "g", "sm")


def is_lead_time(heading: str) -> bool:
    return folded(heading).startswith("lead")


def unit_named(heading: str) -> Span | None:
    """What a bare number means under `Duration (weeks)` or `Calendar days`."""
    words = re.findall(r"[^\W\d_]+", heading.casefold())
    earlier = (
        name
        for pair in pairwise(words)
        for name in ("".join(pair), pair[0])
        if len(name) > 3 or name == "wks"
    )
    for name in ("".join(words[-2:]), *words[-1:], *earlier):
        if name in _UNITS and not name.startswith("min"):  # There, short for "minimum".
            return Span(0, *_UNITS[name])
    return Span(0, "minute") if "minutes" in words else None


def heading_unit(heading: str) -> Span:
    return unit_named(heading) or DAYS


@lru_cache(maxsize=4096)
def read_span(text: str, bare: Span = DAYS) -> Span | None:
    match = _SPAN.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if not match:
        return None
    unit = _UNITS.get(folded(match[2])) if match[2] else (bare.unit, bare.calendar)
    if unit is None:
        return None
    amount = float(match[1].replace(",", "" if re.fullmatch(_THOUSANDS, match[1]) else "."))
    span = Span(amount, *unit)
    return span if amount < _LONGEST_MINUTES and span.minutes() < _LONGEST_MINUTES else None


@lru_cache(maxsize=4096)
def read_estimate(text: str, bare: Span = DAYS) -> tuple[Span, ...] | None:
    """One span, or the least, likeliest and most. A range such as `4-6 weeks` is likeliest at its middle."""
    if span := read_span("0" if folded(text) == "milestone" else text, bare):
        return (span,)
    text = re.sub(r"[()\[\]{}]", " ", text).strip()
    parts = _RANGE.split(text) if _RANGE.search(text) else text.split(",")
    last = read_span(parts[-1], bare)
    if last is None or len(parts) > 3:
        return None
    spans = [span for part in parts if (span := read_span(part, last))]
    lengths = [span.minutes() for span in spans]
    if len(spans) < len(parts) or lengths != sorted(lengths):
        return None
    if len(spans) == 2 and spans[0].unit == last.unit:
        spans.insert(1, last._replace(amount=(spans[0].amount + last.amount) / 2))
    return tuple(spans) if len(spans) != 2 else None
