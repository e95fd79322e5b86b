"""Dates as sheets write them. Whether 03/04 is March or April is settled for a whole file, never guessed."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from dateutil.parser import parse, parserinfo

from bot.model.months import MONTH_NAMES
from bot.sites.text import unaccented

_MONTH_FIRST_COUNTRIES = {"US", "PH", "PR", "GU", "VI", "AS", "MP", "FM", "MH", "PW"}
_MIXED_COUNTRIES = {"", "CA"}  # Nothing is known, or both orders are in daily use.
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_NUMERIC = re.compile(r"(?:([^\W\d]+)[.,]* *)?(\d\d?)([./-]) ?(\d\d?)\3 ?(\d{4}|\d\d)\b\.?(.*)")
_YEAR_FIRST = re.compile(r"(\d{4})[./年-] ?(\d\d?)[./月-] ?(\d\d?)[日.]?(.*)")
MONTH = rf"(?:{'|'.join(name for names in MONTH_NAMES for name in names)})(?![a-z])"
_DATE_SHAPE = re.compile(
    r"(?i)(?:[a-z]{2,10}[.,]* +)?(?:"  # Perhaps after a weekday.
    r"\d{4}[./年-] ?\d\d?[./月-] ?\d\d?(?!\d)|\d\d?([./-]) ?\d\d?\1 ?(?:\d{4}|\d\d)(?!\d)|\d\d?/\d\d?$"
    rf"|\d\d?(?:st|nd|rd|th|er)?[ ./-]*(?:de )?{MONTH}|{MONTH}[ ./-]*\d)"
)
_LONGEST_DATE = 45
_SERIAL = re.compile(r"[2-7]\d{4}(\.\d+)?")
_TOOL_MARKS = re.compile(r"( A|\*)+$")  # P6 marks actual and constrained dates.
_EXCEL_EPOCH = datetime(1899, 12, 30)
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))


class BadDate(ValueError):
    """The message follows the name of the column or setting."""


class _Months(parserinfo):
    MONTHS = list(MONTH_NAMES)  # type: ignore[arg-type]  # noqa: RUF012
    JUMP = [*parserinfo.JUMP, "de"]  # noqa: RUF012

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if year >= 100 else _full_year(year)


_MONTHS = _Months(dayfirst=True)


def _full_year(year: int) -> int:
    return year + (2000 if year < 70 else 1900)


def read_moment(text: str, day_first: bool) -> datetime:
    """Midnight stands for a date that came without a time."""
    plain = _TOOL_MARKS.sub("", unicodedata.normalize("NFKD", text)).strip()
    if _SERIAL.fullmatch(plain):
        return _EXCEL_EPOCH + timedelta(minutes=round(float(plain) * 1440))
    try:
        moment = _parse(plain, day_first)
    except (ValueError, ArithmeticError):
        moment = None
    if moment is None:
        if _NUMERIC.fullmatch(plain) or _YEAR_FIRST.fullmatch(plain):
            raise BadDate(f'"{text}" is no day or time in the calendar. Write it as 2027-03-12.')
        raise BadDate(f'"{text}" is not a whole date. Write it with day, month and year, as 2027-03-12.')
    if not 1950 <= moment.year <= 2199:
        raise BadDate(f'"{text}" is in the year {moment.year}. Correct the year.')
    return moment.replace(second=0, microsecond=0, tzinfo=None)


def looks_like_date(text: str) -> bool:
    """Whether it is written as a date, with or without its year. A bare number is not."""
    return len(text) <= _LONGEST_DATE and bool(_DATE_SHAPE.match(unaccented(text)))


def _parse(text: str, day_first: bool) -> datetime | None:
    if match := _NUMERIC.fullmatch(text):
        day, month = (match[2], match[4]) if day_first else (match[4], match[2])
        year = int(match[5]) if len(match[5]) == 4 else _full_year(int(match[5]))
        return _at(datetime(year, int(month), int(day)), match[6])
    if match := _YEAR_FIRST.fullmatch(text):
        return _at(datetime(int(match[1]), int(match[2]), int(match[3])), match[4].removeprefix("T"))
    if text.isdecimal():
        return datetime.strptime(text, "%Y%m%d") if len(text) == 8 else None
    text = unaccented(text)
    # What the text leaves out comes from the default, so two defaults show whether it is whole.
    one, other = (parse(text, _MONTHS, default=default, ignoretz=True) for default in _DEFAULTS)
    return one if one == other else None


def _at(day: datetime, time: str) -> datetime | None:
    if not time.strip():
        return day
    moment = parse(time, default=day, ignoretz=True)
    return moment if moment.date() == day.date() else None


def country_orders(country: str) -> tuple[bool, ...]:
    """The values of `day_first` that are usual there."""
    code = country.partition("-")[0].upper()
    return (True, False) if code in _MIXED_COUNTRIES else (code not in _MONTH_FIRST_COUNTRIES,)


def possible_orders(texts: Iterable[str]) -> tuple[bool, ...]:
    """The values of `day_first` that the dates themselves best allow: by a day over 12, a weekday or dots."""
    against = {True: 0, False: 0}
    dotted = False
    for match in filter(None, map(_NUMERIC.fullmatch, texts)):
        dotted |= match[3] == "."
        weekday = (match[1] or "")[:3].lower()
        for day_first in against:
            try:
                named = _WEEKDAYS[read_moment(match[0], day_first).weekday()]
                against[day_first] += weekday in _WEEKDAYS and weekday != named
            except BadDate:
                against[day_first] += 1
    orders = tuple(order for order, faults in against.items() if faults == min(against.values()))
    return orders[:1] if dotted else orders


def ambiguity(text: str) -> str:
    """Why the date cannot be read without knowing the order; empty if it can."""
    if not _NUMERIC.fullmatch(text):
        return ""
    try:
        one, other = read_moment(text, True), read_moment(text, False)
    except BadDate:
        return ""
    if one == other:
        return ""
    return f'"{text}" may be {one.day} {one:%B} or {other.day} {other:%B}. Write dates as {one:%Y-%m-%d}'


def read_dates(texts: list[str], country: str) -> list[date]:
    """Dates that stand alone, or together in one setting."""
    orders = possible_orders(texts)
    if len(orders) > 1:
        orders = country_orders(country)
    if len(orders) > 1 and (doubt := next(filter(None, map(ambiguity, texts)), "")):
        raise BadDate(f"{doubt}.")
    return [read_moment(text, orders[0]).date() for text in texts]
