"""Dates and lead times as people type them into a log: `w/c 10 May`, `was 5/1 now 6/1`, `12-14 wks ARO`."""

import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from bot.model.months import MONTH_NAMES
from bot.sites.dates import MONTH, BadDate, read_moment
from bot.sites.durations import Span, read_estimate
from bot.sites.text import unaccented

_ORDINAL = r"(?:st|nd|rd|th|er)?"
_YEAR = r"(?:[ ./,'-]+(?:de )?(?P<{}>\d{{4}}|\d\d)(?![\d:/]))?"
_UNTIL = r" ?(?:[–&]|to|(?<= \d)-|(?<= \d\d)-|(?<= )-) ?"  # As in "May 10-14", but not "May-10-27".
_SHAPES = (
    r"(?P<whole>\d{4}[./年-] ?\d\d?[./月-] ?\d\d?(?!\d)|^[45]\d{4}(?:\.\d+)?$|^20\d{6}$"
    r"|\d\d?(?P<mark>[./-]) ?\d\d?(?P=mark) ?(?:\d{4}|\d\d)(?!\d))",
    r"(?:kw|cw|wk|week|semaine|semana) ?(?P<week>\d\d?)\b" + _YEAR.format("week_year"),
    r"q(?P<quarter>[1-4])\b" + _YEAR.format("quarter_year"),
    rf"(?:(?P<from_day>\d\d?){_ORDINAL} ?(?:[-–/&]|to) ?)?(?P<day>\d\d?){_ORDINAL}[ ./-]*(?:de |of )?"
    rf"(?P<month>{MONTH})" + _YEAR.format("year"),
    rf"(?P<us_month>{MONTH})(?:[ .]*(?P<dash>[-/'])?(?P<us_day>\d\d?){_ORDINAL}(?!\d)"
    rf"(?:{_UNTIL}(?P<to_day>\d\d?){_ORDINAL}\b(?! ?{MONTH}))?)?" + _YEAR.format("us_year"),
    r"(?P<pair>(?<![a-z]{2}/)[0-3]?\d/[0-3]?\d(?![\d/\"]|\.\d| ?(?:inch|mm|k?v)\b)|\d\d?\.\d\d?\.(?!\d))",
    r"(?P<month_number>\d\d?)[./-](?P<month_year>20\d\d)\b",
)
_DATE = re.compile(rf"(?<![\w.])(?:{'|'.join(_SHAPES)})")
_HARMLESS = re.compile(
    r"^\S*\d\S* (dtd?|dated)\b|\b(l?po|grn|mrr)[ #/-]*\d+|"  # A paper's number, beside its date.
    r"t?\d\d?:\d\d(:\d\d)?(\.\d+)?z?|\b(\d\d? ?)?[ap]m\b|[\s,.;:()*日✓✔–-]|"
    r"\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b|"
    r"\b(on|by|a|act(ual)?|conf(irmed)?|firm|rev(ised)?|delivered|received|rec'?d|rcvd|arrived|yes|y|"
    r"in full)\b"
)
_FORESEEN = ("", "f", "e", "p", "~", "est", "eta", "fcst", "forecast")
_WEEK_OF = re.compile(r"\b(w/?[co]|w/b|(week|wk) (of|comm\w*|beginning|starting))\b")
_BEFORE_MONTH = re.compile(r"\b(early|mid(dle)?|late|end|to|until|now)( of)?[ -]*$")
_COUNTED = re.compile(r"\d+ set")  # And not September in Portuguese.
_LABEL = re.compile(r"\b(div(ision)?|level|phase|zone|grid)s?\.? $")
_THIRDS = {"early": (1, 10), "mid": (11, 20), "late": (21, 31), "end": (31, 31)}
_SPAN_PADDING = re.compile(
    r"\b(aro|approx\w*|about|ca|circa|est|up to|max|lead( ?time)?|(from|after) (receipt of )?(po|order|"
    r"release))\b\.?|[~+≈()]"
)
_LONGEST_CELL = 500
_MOST_WORDS_BY_A_DATE = 3


class Dated(NamedTuple):
    first: date
    last: date  # Later than `first` where the cell gives a week, a month or a range.
    is_plain: bool  # One day, and no words that could change its sense.
    has_remark: bool
    has_year: bool


def _plain(text: str) -> str:
    return unaccented(text[:_LONGEST_CELL]).casefold()


@lru_cache(4096)
def _dates(text: str) -> list[re.Match[str]]:
    """A month's name alone may be any word: "may slip", "sent out"."""
    found = _DATE.finditer(text)
    return [
        m
        for m in found
        if (m[0] != m["us_month"] or m[0] == text or _BEFORE_MONTH.search(text[: m.start()]))
        and not (_COUNTED.fullmatch(m[0]) or ((m["pair"] or m["mark"]) and _LABEL.search(text, 0, m.start())))
    ]


def holds_dates(heading: str, cells: list[str]) -> bool:
    """Words such as "TBC" may stand among them. A number is a date only if the heading says so."""
    numbered = [_plain(text) for text in cells if any(map(str.isdigit, text))][:100]
    allows_numbers = re.search(
        r"(?i)dat|termin|ordered|submitted|site|fecha|eta\b|issued|promis|deliver(y|ed) |"
        r"\b(due|on|by|ros|dt)\b",
        heading,
    )
    dates = sum(
        bool(_dates(text))
        and len(text) < 60
        and not holds_spans([text])
        and bool(allows_numbers or not text.isdecimal())
        for text in numbered
    )
    sentences = sum(len(besides_dates(text).split()) > _MOST_WORDS_BY_A_DATE for text in cells[:100])
    return dates > 0 and 2 * dates >= len(numbered) and 2 * sentences <= len(cells[:100])


def mentions_dates(heading: str, cells: list[str]) -> bool:
    """A remark such as "now 4/16" may be newer than the row's own dates."""
    return holds_dates(heading, cells) or any(map(mentions_day, cells[:500]))


def mentions_day(text: str) -> bool:
    found = () if text.isdecimal() else _dates(_plain(text))
    return any(any(match.group("whole", "day", "us_day", "pair")) for match in found)


def days_in(text: str, day_first: bool, near: date | None) -> Iterator[date]:
    """Each that a remark mentions. Of a week or a month, the last."""
    for match in () if text.isdecimal() else _dates(plain := _plain(text)):
        with suppress(BadDate):
            yield _days(match, day_first, near, plain)[1]


def holds_spans(cells: list[str]) -> bool:
    spans = (read_lead_time(text, Span(0, "minute")) for text in cells)
    return 2 * sum(bool(found and found[-1].unit != "minute") for found in spans) > len(cells)


def besides_dates(text: str) -> str:
    return _DATE.sub(" ", _plain(text)).strip(" ()")


def numeric_dates(text: str) -> Iterator[str]:
    """Those whose day and month could be swapped, each with a year and any weekday before it."""
    for match in _dates(plain := _plain(text)):
        if match["mark"]:
            yield plain if re.fullmatch(rf"[a-z]+[.,]* *{re.escape(match[0])}", plain) else match[0]
        elif pair := match["pair"]:
            yield f"{pair}2000" if pair.endswith(".") else f"{pair}/2000"


@lru_cache(4096)
def whole_date(text: str, day_first: bool) -> date | None:
    """The first that names its year."""
    for match in _dates(_plain(text)):
        with suppress(BadDate):
            return _days(match, day_first, None, "")[0]
    return None


@lru_cache(4096)
def read_dated(text: str, day_first: bool, near: date | None) -> Dated:
    """A date with no year is the one nearest to `near`. Of several, the latest holds, or that after "now"."""
    plain = _plain(text)
    if not (found := _dates(plain)):
        raise BadDate(f'"{text}" is not a date.')
    current = [
        m for m in found if not re.search(r"\b(was|orig\w*|prev\w*)\W*$|\w \(?from $", plain[: m.start()])
    ]
    near = whole_date(text, day_first) or near
    days = {each: _days(each, day_first, near, plain) for each in current or found}
    match = [*days][-1] if re.search(r"\bnow\b|[>→]", plain) else max(days, key=days.__getitem__)
    first, last = days[match]
    if _WEEK_OF.search(plain):
        last = first + timedelta(days=(4 - first.weekday()) % 7)
    elif len(found) == 2 and re.fullmatch(r" ?([-–]|to) ?", plain[found[0].end() : found[1].start()]):
        first = min(first, _days(found[0], day_first, last, plain)[0])
    remark = _HARMLESS.sub("", _DATE.sub("", plain))
    is_plain = first == last and len(found) == 1 and remark in _FORESEEN
    return Dated(first, last, is_plain, bool(remark), whole_date(match[0], day_first) is not None)


def _days(match: re.Match[str], day_first: bool, near: date | None, text: str) -> tuple[date, date]:
    if match["whole"]:
        day = read_moment(match["whole"], day_first).date()
        return day, day
    written = next(
        filter(None, map(match.group, ("year", "us_year", "week_year", "quarter_year", "month_year"))), ""
    )
    # Excel shows a month as "May-27", and a day as "27-May".
    is_month = bool(
        match["dash"] and not written and near and abs(int(match["us_day"]) - near.year % 100) <= 1
    )
    if is_month:
        written = match["us_day"]
    if written:
        years = [int(written) + 2000 * (len(written) == 2)]
    elif near:
        years = [near.year - 1, near.year, near.year + 1]
    else:
        raise BadDate(f'"{match[0]}" has no year, and the file gives none. Write it as 2027-03-12.')
    spans = []
    for year in years:
        try:
            spans.append(_in_year(match, year, day_first, text, is_month))
        except ValueError:
            continue
    if not spans or not 1950 <= years[0] <= 2199:
        raise BadDate(f'"{match[0]}" is no day in the calendar. Write it as 2027-03-12.')
    return min(spans, key=lambda span: abs(span[1] - (near or span[1])))


def _in_year(
    match: re.Match[str], year: int, day_first: bool, text: str, is_month: bool
) -> tuple[date, date]:
    if week := match["week"]:
        return date.fromisocalendar(year, int(week), 1), date.fromisocalendar(year, int(week), 5)
    if quarter := match["quarter"]:
        month = 3 * int(quarter)
        return date(year, month - 2, 1), date(year, month, monthrange(year, month)[1])
    if pair := match["pair"]:
        day, month = map(int, re.findall(r"\d+", pair)[:: 1 if day_first else -1])
        return date(year, month, day), date(year, month, day)
    name = match["month"] or match["us_month"]
    month = next((n for n, names in enumerate(MONTH_NAMES, 1) if name in names), 0) or int(
        match["month_number"]
    )
    if not is_month and (
        days := [int(day) for day in match.group("from_day", "day", "us_day", "to_day") if day]
    ):
        return date(year, month, min(days)), date(year, month, days[-1])
    part = next((days for word, days in _THIRDS.items() if word in text), (1, 31))
    first, last = (date(year, month, min(day, monthrange(year, month)[1])) for day in part)
    return first, last


def read_lead_time(text: str, bare: Span) -> tuple[Span, ...] | None:
    """One span, or the least, middle and most of a range."""
    plain = re.sub(r"(?<=\d) (bis|a) (?=\d)", "-", _SPAN_PADDING.sub(" ", _plain(text)))
    return read_estimate(text, bare) or read_estimate(" ".join(plain.split()), bare)
