"""Dates as mail programs write them above a quote, in any language of the table."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone

from bot.mail.reading.headers import ADDRESS
from bot.mail.reading.languages import months_by_name

_MONTHS = months_by_name()
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d:.])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR = re.compile(r"(?<![\d+-])(?:19|20)\d\d(?!\d)")
_CLOCK = re.compile(r"(?<![\d+-])(\d\d?)[:.h](\d\d)(?:[:.](\d\d))?(?!\d)")
_AFTERNOON = re.compile(r"(?<![a-z])(?:p\.? ?m|nachm)\b|下午|午後|오후")
_MORNING = re.compile(r"\d ?(?:a\.? ?m|vorm)\b|上午|午前|오전")
_OFFSET = re.compile(r"(?:(?:gmt|utc) ?| )([+-])(\d\d?):?(\d\d)?(?!\d)")
_ZONES = {"utc": 0, "gmt": 0, "bst": 1, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2, "eest": 3}
_ZONES |= {"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8, "oez": 2, "oesz": 3}
_WORD = re.compile(r"[^\W\d]+")
_DAY = re.compile(r"(?<!\d)\d\d?(?!\d)")


def written_date(text: str, not_after: datetime | None) -> datetime | None:
    """Naive unless the text gives a zone.

    Where two days fit, as for 03/04/2027, it is the later one that is not after the mail that cites it.
    """
    text = ADDRESS.sub(" ", text[:400]).lower()
    numeric = _YEAR_FIRST.search(text) or _YEAR_LAST.search(text)
    if numeric and not _YEAR.search(numeric[0]) and _YEAR.search(text):
        numeric = None  # "14.25.08" beside a year is a time.
    rest = text.replace(numeric[0], " ") if numeric else text
    clock = _CLOCK.search(rest)
    readings = _numeric(numeric, rest) if numeric else _named(rest.replace(clock[0], " ") if clock else rest)
    days = []
    for reading in readings:
        with suppress(ValueError):
            days.append(date(*reading))
    if not days or not 1900 < days[0].year < 2200:
        return None
    past = [day for day in days if not_after and day <= not_after.date() + timedelta(days=1)]
    return datetime.combine(max(past, default=days[0]), _time(clock, rest) if clock else time())


def _numeric(found: re.Match[str], rest: str) -> list[tuple[int, int, int]]:
    """Each reading, the likelier first."""
    if found.re is _YEAR_FIRST:
        return [(int(found[1]), int(found[2]), int(found[3]))]
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    year += 2000 if year < 100 else 0
    day_first, month_first = (year, second, first), (year, first, second)
    if found[2] == ".":
        return [day_first]
    is_american = _MORNING.search(rest) or _AFTERNOON.search(rest)
    return [month_first, day_first] if is_american else [day_first, month_first]


def _named(text: str) -> Iterator[tuple[int, int, int]]:
    """The month and day are those nearest to the year: a weekday or a name can look like a month."""
    if not (year := _YEAR.search(text)):
        return
    for side, nearest in ((text[: year.start()], -1), (text[year.end() :], 0)):
        months = [_MONTHS[word] for word in _WORD.findall(side) if word in _MONTHS]
        if months and (days := _DAY.findall(side)):
            yield from ((int(year[0]), month, int(days[nearest])) for month in sorted(months[nearest]))
            return


def _time(clock: re.Match[str], text: str) -> time:
    hour, after = int(clock[1]), text[clock.end() :][:20]
    around = text[max(clock.start() - 4, 0) : clock.end() + 7]
    if _AFTERNOON.search(around):
        hour = hour % 12 + 12
    elif hour == 12 and _MORNING.search(around):
        hour = 0
    try:
        return time(hour, int(clock[2]), int(clock[3] or 0), tzinfo=_zone(after))
    except ValueError:
        return time()


def _zone(text: str) -> timezone | None:
    if offset := _OFFSET.search(text):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    hours = [_ZONES[word] for word in _WORD.findall(text.partition(",")[0])[:2] if word in _ZONES]
    return timezone(timedelta(hours=hours[0])) if hours else None
