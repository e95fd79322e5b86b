"""Calendar arithmetic behind the date grammar."""

from calendar import monthrange
from collections.abc import Container
from datetime import date, timedelta

Range = tuple[date, date]
FRIDAY = 4

# Which days of a month, and which weekdays, each word for a part means.
_MONTH_PARTS = {
    "": (1, 31), "early": (1, 10), "mid": (11, 20), "late": (21, 31), "end": (31, 31),
    "first half": (1, 15), "second half": (16, 31), "first week": (1, 7), "second week": (8, 14),
    "third week": (15, 21), "fourth week": (22, 28), "last week": (-6, 31),
    "first": (1, 1), "first day": (1, 1), "last day": (31, 31),
}  # fmt: skip
_WEEK_PARTS = {"early": (0, 1), "mid": (1, 3), "late": (3, 4), "end": (4, 4)}
_QUARTER_PARTS = {"early": (0, 0), "mid": (1, 1), "late": (2, 2), "end": (2, 2)}


def add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def add_weekdays(day: date, count: int, holidays: Container[date] = ()) -> date:
    step = timedelta(1 if count > 0 else -1)
    for _ in range(abs(count)):
        day += step
        while day.weekday() > FRIDAY or day in holidays:
            day += step
    return day


def add(day: date, count: int, unit: str) -> date:
    if unit == "month":
        return add_months(day, count)
    return day + timedelta(count * {"day": 1, "week": 7, "fortnight": 14}[unit])


def part_of_month(day: date, part: str) -> Range:
    length = monthrange(day.year, day.month)[1]
    first, last = _MONTH_PARTS[part]
    first = first + length if first < 0 else min(first, length)
    return day.replace(day=first), day.replace(day=min(last, length))


def part_of_week(day: date, part: str) -> Range:
    monday = day - timedelta(day.weekday())
    first, last = _WEEK_PARTS.get(part, (0, FRIDAY))
    return monday + timedelta(first), monday + timedelta(last)


def part_of_quarter(start: date, part: str) -> Range:
    first, last = _QUARTER_PARTS.get(part, (0, 2))
    end = part_of_month(add_months(start, last), "end")[1]
    return (end if part == "end" else add_months(start, first)), end


def in_likely_year(month: int, day: int, written: date, past: bool) -> date:
    """A date without a year: plans lie mostly ahead of the writer, and reports mostly behind."""
    opens = written - timedelta(270 if past else 100)
    return date(opens.year + ((month, day) < (opens.month, opens.day)), month, day)


def in_likely_month(day: int, written: date, past: bool) -> date:
    """The next day with that number, or the last one."""
    for months in range(3):
        month = add_months(written, -months if past else months)
        if day <= monthrange(month.year, month.month)[1]:
            found = month.replace(day=day)
            if found <= written if past else found >= written:
                return found
    raise ValueError(f"no month has a day {day}")
