"""Dates, counts and lists as people read them."""

from collections.abc import Iterable
from datetime import date

NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def day(value: date) -> str:
    """`12 Mar 2027`, which no country misreads."""
    return f"{value.day} {value:%b %Y}"


def span(earliest: date, latest: date) -> str:
    return day(latest) if earliest == latest else f"{day(earliest)} to {day(latest)}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if abs(number) == 1 else plural or noun + 's'}"


def in_words(number: int) -> str:
    return NUMBER_WORDS[number] if 0 <= number < len(NUMBER_WORDS) else f"{number:,}"


def listed(words: Iterable[str], joint: str = "and") -> str:
    *rest, last = [*words] or [""]
    return f"{', '.join(rest)} {joint} {last}" if rest else last


def movement(before: date, after: date) -> str:
    days = (after - before).days
    return f"{count(abs(days), 'day')} {'later' if days > 0 else 'earlier'}" if days else "unchanged"
