"""What each form of date means, given its parts and the day it was written."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from bot.facts import days
from bot.facts.days import Range
from bot.model.months import SHORT_MONTHS
from bot.schedule.calendars import public_holidays

MONTHS = SHORT_MONTHS
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MONTH_FIRST = frozenset({"", "US", "CA", "PH", "PR", "GU", "AS", "VI", "MP", "UM", "FM", "MH", "PW", "BZ"})
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {"a": 1, "an": 1, "another": 1, "a couple": 2, "a couple of": 2, "couple of": 2}
NUMBERS |= {word: n for n, word in enumerate(f"{_UNITS} {_TEENS}".split(), 1)}
NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_PARTS = {
    "beginning": "early", "start": "early", "middle": "mid", "later": "late", "close": "end",
    "1st": "first", "2nd": "second", "3rd": "third", "4th": "fourth", "final": "last", "latter": "second",
}  # fmt: skip
_NEAR_DAYS = {
    "yesterday": -1,
    "last night": -1,
    "tomorrow": 1,
    "tmrw": 1,
    "tmw": 1,
    "tmr": 1,
    "day after tomorrow": 2,
}


@dataclass(frozen=True, slots=True)
class Clock:
    """What a phrase is resolved against."""

    written: date
    country: str  # As in a project's `holidays`.
    past: bool = False  # The words report what has happened: "Friday" is the last one.

    @classmethod
    def of(cls, written: date, country: str) -> "Clock":
        return cls(written, country)

    @property
    def month_first(self) -> bool:
        return self.country.upper().partition("-")[0] in MONTH_FIRST

    def on(self, day: date) -> "Clock":
        return Clock(day, self.country)

    def looking_back(self) -> "Clock":
        return replace(self, past=True)

    def day(self, month: int, day: int, year: str | None) -> date:
        if year:
            return date(int(year) % 2000 + 2000 if len(year) == 2 else int(year), month, day)
        return days.in_likely_year(month, day, self.written, self.past)


Parts = dict[str, str]


def _month(name: str) -> int:
    return MONTHS.index(name[:3]) + 1


def _part(words: str) -> str:
    return " ".join(_PARTS.get(word, word) for word in words.split())


def _number(words: str) -> int:
    """ "12", "a couple of", "forty-five"."""
    if words.isdigit():
        return int(words)
    return NUMBERS.get(words) or sum(NUMBERS[word] for word in words.replace("-", " ").split())


def _offset(which: str) -> int:
    return {"next": 1, "last": -1}.get(which, 0)


def iso(parts: Parts, clock: Clock) -> Range:
    day = date(int(parts["year"]), int(parts["month"]), int(parts["day"]))
    return day, day


def numeric(parts: Parts, clock: Clock) -> Range:
    month, number = int(parts["a"]), int(parts["b"])
    if month > 12 or (number <= 12 and (not clock.month_first or parts["mark"] == ".")):
        month, number = number, month
    day = clock.day(month, number, parts["year"])
    return day, day


def named_month(parts: Parts, clock: Clock) -> Range:
    first, last = parts["day"], parts.get("last") or parts["day"]
    end = clock.day(_month(parts["month"]), int(last), parts["year"])
    return end.replace(day=min(int(first), end.day)), end


def ordinal(parts: Parts, clock: Clock) -> Range:
    day = days.in_likely_month(int(parts["day"]), clock.written, clock.past)
    return day, day


def month_period(parts: Parts, clock: Clock) -> Range:
    if parts.get("month"):
        month = clock.day(_month(parts["month"]), 28, parts["year"])
    else:
        month = days.add_months(clock.written, _offset(parts["which"]))
    first = days.part_of_month(month, _part(parts["part"]))
    return first[0], days.part_of_month(month, _part(parts.get("until") or parts["part"]))[1]


def month_end(parts: Parts, clock: Clock) -> Range:
    return days.part_of_month(clock.written, "end")


def year_end(parts: Parts, clock: Clock) -> Range:
    return days.part_of_month(clock.written.replace(month=12), "end")


def quarter(parts: Parts, clock: Clock) -> Range:
    if name := parts["number"] or _part(parts["nth"]):
        number = int(name) if name.isdigit() else ("first", "second", "third", "fourth").index(name) + 1
        start = clock.day(number * 3, 28, parts["year"]).replace(month=number * 3 - 2, day=1)
    else:
        months = 3 * _offset(parts["which"]) - (clock.written.month - 1) % 3
        start = days.add_months(clock.written.replace(day=1), months)
    return days.part_of_quarter(start, _part(parts["part"]))


def week(parts: Parts, clock: Clock) -> Range:
    weeks = 2 if parts.get("after") else _offset(parts.get("which", ""))
    inside = clock.written + timedelta(weeks=weeks)
    if name := parts.get("weekday") or parts.get("then"):
        day = inside + timedelta(WEEKDAYS.index(name[:3]) - inside.weekday())
        return day, day
    return days.part_of_week(inside, _part(parts.get("part", "end")))


def numbered_week(parts: Parts, clock: Clock) -> Range:
    year, current, _ = clock.written.isocalendar()
    number = int(parts["number"])
    return days.part_of_week(date.fromisocalendar(year + (number < current - 14), number, 1), parts["part"])


def weekday(parts: Parts, clock: Clock) -> Range:
    ahead = (WEEKDAYS.index(parts["weekday"][:3]) - clock.written.weekday()) % 7
    if parts["which"] in ("last", "past"):
        ahead -= 7
    elif clock.past and parts["which"] != "next":
        ahead = -(-ahead % 7)
    else:
        ahead = (ahead or 7) + (7 if parts["week"] or parts["later"] else 0)
    day = clock.written + timedelta(ahead)
    return day, day


def near_day(parts: Parts, clock: Clock) -> Range:
    day = clock.written + timedelta(_NEAR_DAYS.get(parts["word"], 0))
    return day, day


def linked_day(parts: Parts, clock: Clock) -> Range:
    day = clock.written + timedelta(bool(parts["following"]))
    return day, day


def length(parts: Parts, clock: Clock) -> Range:
    return counted_from(parts, clock, -1 if parts["ago"] else 1)


def counted_from(parts: Parts, clock: Clock, direction: int = 1) -> Range:
    written = (words.partition(" (")[0] for words in (parts["count"], parts["most"]) if words)
    counts = [direction * _number(count) for count in written]
    if parts["working"]:
        ends = [days.add_weekdays(clock.written, count, public_holidays(clock.country)) for count in counts]
    else:
        ends = [days.add(clock.written, count, parts["unit"].replace("wk", "week")) for count in counts]
    return min(ends), max(ends)
