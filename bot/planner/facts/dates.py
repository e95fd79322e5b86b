"""The date grammar: finds the phrases that name a day, a period or a length of time, and resolves them.

Patterns run on folded text (see `fold`), and every repeat in them is bounded.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from string import punctuation

from bot.planner.facts import days
from bot.planner.facts.days import Range

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MONTH_FIRST = frozenset({"", "US", "CA", "PH", "PR", "GU", "AS", "VI", "MP", "UM", "FM", "MH", "PW", "BZ"})
_COUNTING = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_NUMBERS = {word: n for n, word in enumerate(_COUNTING.split(), 1)} | {
    "a": 1, "an": 1, "another": 1, "a couple": 2, "a couple of": 2, "couple of": 2, "twenty": 20,
    "thirty": 30, "sixty": 60, "ninety": 90,
}  # fmt: skip
_PARTS = {
    "beginning": "early", "start": "early", "middle": "mid", "later": "late", "close": "end",
    "1st": "first", "2nd": "second", "3rd": "third", "4th": "fourth", "final": "last", "latter": "second",
}  # fmt: skip
_NEAR_DAYS = {"yesterday": -1, "last night": -1, "tomorrow": 1, "tmrw": 1, "tmw": 1, "day after tomorrow": 2}

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri)\b"
_PIECES = {
    "month": _MONTH,
    "weekday": _WEEKDAY,
    "named": rf"(?:(?:{_WEEKDAY}|sat|sun)\.?,? \(?(?:the )?)?",
    "th": "(?:st|nd|rd|th)",
    "year": r"(?:,? (?P<year>20\d\d)\b)?",
    "to": r"(?: ?[-/] ?| (?:to|and|or|through|thru|until|till) (?:the )?)",
    "part": r"(?:early|mid(?:dle)?|later?|end|close|beginning|start|(?:first|second|1st|2nd|latter) half"
    r"|(?:first|second|third|fourth|last|final|1st|2nd|3rd|4th) week)",
    "of": r"[ -](?:(?:of|in)[ -])?(?:the )?",
    "count": r"(?:\d{1,3}|" + "|".join(sorted(_NUMBERS, key=len, reverse=True)) + r")(?: \(\d{1,3}\))?",
    "no_unit": r"(?![:.,]\d| ?(?:[ap]\.?m\b|%|(?:working |business )?(?:day|week|month|hour)s?\b))",
}
_MARKS_TO_SPACES = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
# Every form holds one of these, so the grammar is tried only near them.
_CLUE = re.compile(
    r"\d(?:[-/.]\d|st|nd|rd|th)|day|week|wk|mon|tue|wed|thu|fri|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
    r"|q[1-4u]|tom|tm|night|this [maep]|just now|eo[mwy]|year|[ck]w|w/"
)
_REACH = 48  # The most characters of a phrase that stand before its clue.
_FOLDS = str.maketrans("’‘–—‑−İ", "''----i")


def fold(text: str) -> str:
    """Lower case with plain dashes and apostrophes, and every character in its place."""
    return text.lower() if text.isascii() else text.translate(_FOLDS).lower()


def plain_words(folded: str) -> set[str]:
    """The words of a text, found far faster than by a pattern; for deciding what is worth a closer look."""
    return set(folded.encode(errors="replace").translate(_MARKS_TO_SPACES).decode().split())


@dataclass(frozen=True, slots=True)
class Clock:
    """What a phrase is resolved against."""

    written: date
    month_first: bool
    past: bool = False  # The words report what has happened: "Friday" is the last one.

    @classmethod
    def of(cls, written: date, country: str) -> "Clock":
        return cls(written, country.upper().partition("-")[0] in MONTH_FIRST)

    def looking_back(self) -> "Clock":
        return Clock(self.written, self.month_first, past=True)

    def day(self, month: int, day: int, year: str | None) -> date:
        if year:
            return date(int(year) % 2000 + 2000 if len(year) == 2 else int(year), month, day)
        return days.in_likely_year(month, day, self.written, self.past)


Parts = dict[str, str]


def _month(name: str) -> int:
    return MONTHS.index(name[:3]) + 1


def _part(words: str) -> str:
    return " ".join(_PARTS.get(word, word) for word in words.split())


def _offset(which: str) -> int:
    return {"next": 1, "following": 1, "coming": 1, "last": -1}.get(which, 0)


def _iso(parts: Parts, clock: Clock) -> Range:
    day = date(int(parts["year"]), int(parts["month"]), int(parts["day"]))
    return day, day


def _numeric(parts: Parts, clock: Clock) -> Range:
    month, number = int(parts["a"]), int(parts["b"])
    if month > 12 or (number <= 12 and (not clock.month_first or parts["mark"] == ".")):
        month, number = number, month
    day = clock.day(month, number, parts["year"])
    return day, day


def _named_month(parts: Parts, clock: Clock) -> Range:
    first, last = parts["day"], parts.get("last") or parts["day"]
    end = clock.day(_month(parts["month"]), int(last), parts["year"])
    return end.replace(day=min(int(first), end.day)), end


def _ordinal(parts: Parts, clock: Clock) -> Range:
    day = days.in_likely_month(int(parts["day"]), clock.written, clock.past)
    return day, day


def _month_period(parts: Parts, clock: Clock) -> Range:
    if parts.get("month"):
        month = clock.day(_month(parts["month"]), 28, parts["year"])
    else:
        month = days.add_months(clock.written, _offset(parts["which"]))
    first = days.part_of_month(month, _part(parts["part"]))
    return first[0], days.part_of_month(month, _part(parts.get("until") or parts["part"]))[1]


def _month_end(parts: Parts, clock: Clock) -> Range:
    return days.part_of_month(clock.written, "end")


def _year_end(parts: Parts, clock: Clock) -> Range:
    return days.part_of_month(clock.written.replace(month=12), "end")


def _quarter(parts: Parts, clock: Clock) -> Range:
    if name := parts["number"] or _part(parts["nth"]):
        number = int(name) if name.isdigit() else ("first", "second", "third", "fourth").index(name) + 1
        start = clock.day(number * 3, 28, parts["year"]).replace(month=number * 3 - 2, day=1)
    else:
        months = 3 * _offset(parts["which"]) - (clock.written.month - 1) % 3
        start = days.add_months(clock.written.replace(day=1), months)
    return days.part_of_quarter(start, _part(parts["part"]))


def _week(parts: Parts, clock: Clock) -> Range:
    weeks = 2 if parts.get("after") else _offset(parts.get("which", ""))
    inside = clock.written + timedelta(weeks=weeks)
    if name := parts.get("weekday") or parts.get("then"):
        day = inside + timedelta(WEEKDAYS.index(name[:3]) - inside.weekday())
        return day, day
    return days.part_of_week(inside, _part(parts.get("part", "end")))


def _numbered_week(parts: Parts, clock: Clock) -> Range:
    year, week, _ = clock.written.isocalendar()
    number = int(parts["number"])
    return days.part_of_week(date.fromisocalendar(year + (number < week - 14), number, 1), parts["part"])


def _weekday(parts: Parts, clock: Clock) -> Range:
    ahead = (WEEKDAYS.index(parts["weekday"][:3]) - clock.written.weekday()) % 7
    if parts["which"] in ("last", "past"):
        ahead -= 7
    elif clock.past and parts["which"] != "next":
        ahead = -(-ahead % 7)
    else:
        ahead = (ahead or 7) + (7 if parts["week"] else 0)
    day = clock.written + timedelta(ahead)
    return day, day


def _near_day(parts: Parts, clock: Clock) -> Range:
    day = clock.written + timedelta(_NEAR_DAYS.get(parts["word"], 0))
    return day, day


def _length(parts: Parts, clock: Clock) -> Range:
    return When(0, 0, _length, parts).counted_from(clock.written, -1 if parts["ago"] else 1)


# Where several forms match at one place, the first wins. <name> stands for a piece above.
_FORMS: tuple[tuple[Callable[[Parts, Clock], Range], str], ...] = (
    (_iso, r"<named>(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)"),
    (_numeric, r"<named>(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)[-/.](?P<year>(?:20)?\d\d)\b(?![./]\d)"),
    (_named_month, r"<named>(?P<day>\d\d?)[-/]?(?P<month><month>)[-/]?(?P<year>(?:20)?\d\d)\b"),
    (
        _named_month,
        r"<named>(?P<day>\d\d?)<th>?(?:<to><named>(?P<last>\d\d?)<th>?)?(?: day)?(?: of |\. |[ -])?"
        r"(?P<month><month>)(?! (?:be|have|not|need|\d\d?(?:st|nd|rd|th)?(?:,|\.?$))\b)<year>",
    ),
    (
        _named_month,
        r"<named>(?P<month><month>)\.?[ -]?(?:the )?(?P<day>\d\d?)<th>?\b(?!:\d)"
        r"(?:<to>(?P<last>\d\d?)<th>?\b(?!/| <month>)<no_unit>)?<year>",
    ),
    (_numeric, r"<named>(?P<a>\d\d?)(?P<mark>/)(?P<b>\d\d?)(?P<year>)\b(?![/\"]|-?inch| of\b)<no_unit>"),
    (_month_period, r"(?P<part><part>)(?:-?(?: to |-to-|[-/]| or )(?P<until><part>))?<of>(?P<month><month>)<year>"),
    (_month_period, r"(?:(?P<part><part>)<of>|(?=this|next))(?P<which>this |next |)month\b"),
    (_month_end, r"(?:month[ -]end|eom)\b"),
    (_year_end, r"(?:year[ -]end|end of (?:the |this )?year|eoy)\b"),
    (
        _quarter,
        r"(?:(?P<part><part>)<of>)?(?:q(?P<number>[1-4])|(?P<nth>first|second|third|fourth|1st|2nd|3rd|4th) quarter"
        r"|(?P<which>this|next|(?<=of the )) ?quarter)\b(?: of)?<year>",
    ),
    (_numbered_week, r"(?:(?P<part>end)<of>)?(?:calendar week|week|wk|cw|kw) ?(?P<number>\d\d?)\b(?![/.]\d| <month>|<th>)"),
    (_week, r"(?:eow|week'?s end)\b"),
    (_week, r"(?:(?P<part><part>)<of>)?week (?P<after>after next)"),
    (
        _week,
        r"(?:(?P<weekday><weekday>),? (?:of )?|(?P<part><part>)<of>|(?=this|next|last))"
        r"(?P<which>this |next |last |(?<!day ))(?:week|wk)\b(?! of| commencing)(?:,? (?:on )?(?P<then><weekday>))?",
    ),
    (_ordinal, r"(?:<weekday>\.?,? (?:the )?|the |(?<=by )|(?<=on ))(?P<day>\d\d?)<th>\b(?! (?:floor|and final|fix|round|time|attempt|batch|phase|unit|street|st|ave|avenue|party))"),
    (_weekday, r"(?:(?P<week>a week (?:on|from) )|(?P<which>this|next|last|past|coming) )?(?<!mon-)(?P<weekday><weekday>)(?!'s|-fri)"),
    (
        _near_day,
        r"(?P<word>day after tomorrow|tomorrow|tmrw?|tmw|yesterday|last night|today|tonight|just now"
        r"|this (?:morning|afternoon|evening|am|pm))\b",
    ),
    (
        _length,
        r"(?P<count><count>)(?:(?: ?- ?| (?:to|or|and) )(?P<most><count>))?[ -]?(?:(?:more|further|full|extra|additional) )?"
        r"(?P<working>(?:business|working|work) ?)?(?:calendar )?(?P<unit>day|week|wk|fortnight|month)s?\b(?P<ago> ago)?",
    ),
    (_month_period, r"(?:(?<=\bin )|(?<=\bto )|(?<=for )|(?<=until )|(?<=into )|(?<=during )|(?<=\bbe )|(?<=\bby )|(?<=\bat )|(?<=\bor )|(?<=: ))(?P<part>)(?P<month><month>)<year>"),
)  # fmt: skip
_WEEK_OF = re.compile(r"\b(?:week (?:of|commencing|beginning|starting|ending)|w/?c|w/e)\.? (?:the )?$")
_JOINT = re.compile(r" ?- ?| (?:to|or|and) (?:the )?")
_VAGUE = (_month_period, _month_end, _year_end, _quarter, _week, _numbered_week)


@cache
def _grammar() -> tuple[re.Pattern[str], list[re.Pattern[str]]]:
    """One pattern that finds any form, and one for each form's parts."""
    forms = [re.sub(r"(?<!\?P)<(\w{2,9})>", lambda name: _PIECES[name[1]], form) for _, form in _FORMS]
    unnamed = (re.sub(r"\(\?P<\w{1,9}>", "(?:", form) + "()" for form in forms)
    finder = re.compile(r"(?<![\w/$£€#])(?<!\d[.,:])(?=\w)(?:" + "|".join(unnamed) + ")")
    return finder, [re.compile(form) for form in forms]


@dataclass(frozen=True, slots=True)
class When:
    """A date phrase at its place in a sentence."""

    start: int
    end: int
    form: Callable[[Parts, Clock], Range]
    parts: Parts
    whole_week: bool = False  # "The week of 8 March".
    until: "When | None" = None  # "Thursday or Friday".

    @property
    def is_length(self) -> bool:
        return self.form is _length and not self.parts["ago"]

    @property
    def is_vague(self) -> bool:
        return self.whole_week or self.form in _VAGUE

    def resolve(self, clock: Clock) -> Range | None:
        """None for a day that no calendar has."""
        try:
            first, last = self.form(self.parts, clock)
            if self.whole_week:
                return days.part_of_week(first + timedelta(first.weekday() == 6 and first == last), "")
            if self.until:
                last = max(last, self.until.form(self.until.parts, Clock(first, clock.month_first))[1])
        except (ValueError, OverflowError):
            return None
        if not clock.past and first < clock.written <= last and self.is_vague and not self.parts.get("month"):
            first = clock.written  # What is left of "this week".
        return first, last

    def counted_from(self, day: date, direction: int = 1) -> Range:
        unit = "weekday" if self.parts["working"] else self.parts["unit"].replace("wk", "week")
        counts = (words.partition(" (")[0] for words in (self.parts["count"], self.parts["most"]) if words)
        ends = [days.add(day, direction * (_NUMBERS.get(count) or int(count)), unit) for count in counts]
        return min(ends), max(ends)


def _phrases(folded: str) -> Iterator[When]:
    if not (clue := _CLUE.search(folded)):
        return
    finder, forms = _grammar()
    for found in finder.finditer(folded, max(0, clue.start() - _REACH)):
        index = (found.lastindex or 1) - 1
        if match := forms[index].match(folded, found.start()):
            parts = {name: value.strip() for name, value in match.groupdict("").items()}
            week = _WEEK_OF.search(folded, max(0, found.start() - 24), found.start())
            yield When((week or found).start(), found.end(), _FORMS[index][0], parts, bool(week))


def find_dates(folded: str) -> list[When]:
    """The date phrases of a sentence, with the two ends of a range as one."""
    found: list[When] = []
    for when in _phrases(folded):
        if found and _is_range(folded, found[-1], when):
            first = found.pop()
            when = When(first.start, when.end, first.form, first.parts, until=when)
        found.append(when)
    return found


def _is_range(folded: str, first: When, second: When) -> bool:
    if (
        first.until
        or first.is_length
        or second.is_length
        or not _JOINT.fullmatch(folded, first.end, second.start)
    ):
        return False
    before, joint = folded[max(0, first.start - 14) : first.start], folded[first.end : second.start]
    if "and" in joint:
        return "between" in before
    return "to" not in joint or not before.endswith(("from ", "from the ", "moved ", "moves ", "changed "))


def read_date(words: str, written: date, country: str) -> Range | None:
    """The days that a short phrase means; None unless it names exactly one date or period."""
    if len(words) > 200:
        return None
    found = find_dates("by " + fold(" ".join(words.split())))
    return found[0].resolve(Clock.of(written, country)) if len(found) == 1 else None
