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
from bot.planner.facts import meanings as means
from bot.planner.facts.days import Range
from bot.planner.facts.meanings import Clock, Parts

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
    "count": r"(?:\d{1,3}|" + "|".join(sorted(means.NUMBERS, key=len, reverse=True)) + r")(?: \(\d{1,3}\))?",
    "no_unit": r"(?![:.,]\d| ?(?:[ap]\.?m\b|%|(?:working |business )?(?:day|week|month|hour)s?\b))",
}
_MARKS_TO_SPACES = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
# Every form holds one of these, so the grammar is tried only near them.
_CLUE = re.compile(
    r"\d(?:[-/.]\d|st|nd|rd|th)|day|week|wk|mon|tue|wed|thu|fri|jan|feb|mar|apr|may|jun|jul|aug|sep|oct"
    r"|nov|dec"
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


# Where several forms match at one place, the first wins. <name> stands for a piece above.
_FORMS: tuple[tuple[Callable[[Parts, Clock], Range], str], ...] = (
    (means.iso, r"<named>(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)"),
    (means.numeric, r"<named>(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)[-/.](?P<year>(?:20)?\d\d)\b(?![./]\d)"),
    (means.named_month, r"<named>(?P<day>\d\d?)[-/]?(?P<month><month>)[-/]?(?P<year>(?:20)?\d\d)\b"),
    (
        means.named_month,
        r"<named>(?P<day>\d\d?)<th>?(?:<to><named>(?P<last>\d\d?)<th>?)?(?: day)?(?: of |\. |[ -])?"
        r"(?P<month><month>)(?! (?:be|have|not|need|\d\d?(?:st|nd|rd|th)?(?:,|\.?$))\b)<year>",
    ),
    (
        means.named_month,
        r"<named>(?P<month><month>)\.?[ -]?(?:the )?(?P<day>\d\d?)<th>?\b(?!:\d)"
        r"(?:<to>(?P<last>\d\d?)<th>?\b(?!/| <month>)<no_unit>)?<year>",
    ),
    (means.numeric, r"<named>(?P<a>\d\d?)(?P<mark>/)(?P<b>\d\d?)(?P<year>)\b(?![/\"]|-?inch| of\b)<no_unit>"),
    (
        means.month_period,
        r"(?P<part><part>)(?:-?(?: to |-to-|[-/]| or )(?P<until><part>))?<of>(?P<month><month>)<year>",
    ),
    (means.month_period, r"(?:(?P<part><part>)<of>|(?=this|next))(?P<which>this |next |)month\b"),
    (means.month_end, r"(?:month[ -]end|eom)\b"),
    (means.year_end, r"(?:year[ -]end|end of (?:the |this )?year|eoy)\b"),
    (
        means.quarter,
        r"(?:(?P<part><part>)<of>)?(?:q(?P<number>[1-4])|(?P<nth>first|second|third|fourth|1st|2nd|3rd"
        r"|4th) quarter"
        r"|(?P<which>this|next|(?<=of the )) ?quarter)\b(?: of)?<year>",
    ),
    (
        means.numbered_week,
        r"(?:(?P<part>end)<of>)?(?:calendar week|week|wk|cw|kw) ?(?P<number>\d\d?)\b(?![/.]\d| <month>|<th>)",
    ),
    (means.week, r"(?:eow|week'?s end)\b"),
    (means.week, r"(?:(?P<part><part>)<of>)?week (?P<after>after next)"),
    (
        means.week,
        r"(?:(?P<weekday><weekday>),? (?:of )?|(?P<part><part>)<of>|(?=this|next|last))"
        r"(?P<which>this |next |last |(?<!day ))(?:week|wk)\b(?! of| commencing)(?:,? "
        r"(?:on )?(?P<then><weekday>))?",
    ),
    (
        means.ordinal,
        r"(?:<weekday>\.?,? (?:the )?|the |(?<=by )|(?<=on ))(?P<day>\d\d?)<th>\b(?! (?:floor|and final"
        r"|fix|round|time|attempt|batch|phase|unit|street|st|ave|avenue|party))",
    ),
    (
        means.weekday,
        r"(?:(?P<week>a week (?:on|from) )|(?P<which>this|next|last|past"
        r"|coming) )?(?<!mon-)(?P<weekday><weekday>)(?!'s|-fri)",
    ),
    (
        means.near_day,
        r"(?P<word>day after tomorrow|tomorrow|tmrw?|tmw|yesterday|last night|today|tonight|just now"
        r"|this (?:morning|afternoon|evening|am|pm))\b",
    ),
    (
        means.length,
        r"(?P<count><count>)(?:(?: ?- ?| (?:to|or|and) )(?P<most><count>))?[ -]?(?:(?:more|further|full"
        r"|extra|additional) )?"
        r"(?P<working>(?:business|working|work) ?)?(?:calendar )?(?P<unit>day|week|wk|fortnight"
        r"|month)s?\b(?P<ago> ago)?",
    ),
    (
        means.month_period,
        r"(?:(?<=\bin )|(?<=\bto )|(?<=for )|(?<=until )|(?<=into )|(?<=during )|(?<=\bbe )|(?<=\bby )"
        r"|(?<=\bat )|(?<=\bor )|(?<=: ))(?P<part>)(?P<month><month>)<year>",
    ),
)
_WEEK_OF = re.compile(r"\b(?:week (?:of|commencing|beginning|starting|ending)|w/?c|w/e)\.? (?:the )?$")
_JOINT = re.compile(r" ?- ?| (?:to|or|and) (?:the )?|,? (?:and )?(?:worst case|at worst),? ")
_VAGUE = (means.month_period, means.month_end, means.year_end, means.quarter, means.week, means.numbered_week)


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
        return self.form is means.length and not self.parts["ago"]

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


def may_hold_date(folded: str) -> bool:
    return bool(_CLUE.search(folded))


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
