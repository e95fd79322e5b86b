"""The date grammar: finds the phrases that name a day, a period or a length of time, and resolves them.

Patterns run on folded text (see `fold`), and every repeat in them is bounded.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from string import punctuation

from bot.facts import days
from bot.facts import meanings as means
from bot.facts.days import Range
from bot.facts.meanings import Clock, Parts
from bot.model.months import MONTH_NAMES

_ENGLISH_MONTHS = "|".join(name for names in MONTH_NAMES for name in names[:2])
_MONTH = rf"(?:{_ENGLISH_MONTHS}|sept)(?![a-z])"
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri)\b"
_NUMBER = "|".join(sorted(means.NUMBERS, key=len, reverse=True))
_PIECES = {
    "month": _MONTH,
    "weekday": _WEEKDAY,
    "named": rf"(?:(?:{_WEEKDAY}|sat|sun)\.?,? \(?(?:the )?)?",
    "th": "(?:st|nd|rd|th)",
    "year": r"(?:,? '?(?P<year>20\d\d|(?<=')\d\d)\b)?",
    "to": r"(?: ?[-/] ?| (?:to|and|or|through|thru|until|till) (?:the )?)",
    "part": r"(?:early|mid(?:dle)?|later?|end|close|beginning|start|(?:first|second|1st|2nd|latter) half"
    r"|(?:first|second|third|fourth|last|final|1st|2nd|3rd|4th) week)",
    "of": r"[ -](?:(?:of|in)[ -])?(?:the )?",
    "count": rf"(?:\d{{1,3}}|(?:twen|thir|for|fif|six)ty[ -](?:{_NUMBER})|{_NUMBER})(?: \(\d{{1,3}}\))?",
    "no_unit": r"(?![:.,]\d| ?(?:[ap]\.?m\b|%|(?:working |business )?(?:day|week|month|hour)s?\b))",
}
_MARKS_TO_SPACES = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
# Every form holds one of these, so the grammar is tried only near them.
_CLUE = re.compile(
    r"\d(?:[-/.]\d|st|nd|rd|th)|day|week|wk|mon|tue|wed|thu|fri|jan|feb|mar(?:ch|(?![a-z]))|apr|may|jun|jul"
    r"|aug|sep(?![a-su-z])|oct|nov|dec(?:em|(?![a-z]))|q(?:[1-4]|uarter)|tomorrow|tm[rw]|night"
    r"|this (?:morning|af|ev|[ap]m)|morning|that (?:af|da|ev)|s when|just now|eo[mwy]|year|[ck]w|w/"
)
# Every form opens with a digit or one of these, which spares most words a try of each form.
_OPENERS = (
    "the this that which next last past coming day week wk month year quarter q1 q2 q3 q4 calendar cw kw "
    "eom eow eoy today tonight tomorrow tmr tmw yesterday just early mid late end close beginning start "
    "first second third fourth final"
)
_REACH = 48  # The most characters of a phrase that stand before its clue.
_NEARBY = timedelta(14)  # "From 19 May to the 12th" stays in May; "from 28 May to the 2nd" does not.
_FOLDS = tuple(zip("’‘–—‑−İ", "''----i", strict=True))
_OTHER_MARKS = re.compile(r"[^\x00-\x7f\w]")


def fold(text: str) -> str:
    """Lower case with plain dashes and apostrophes, and every character in its place."""
    if not text.isascii():
        for letter, plain in _FOLDS:
            text = text.replace(letter, plain)
    return text.lower()


def plain_words(folded: str) -> set[str]:
    """The words of a text, found far faster than by a pattern; for deciding what is worth a closer look."""
    if not folded.isascii():
        folded = _OTHER_MARKS.sub(" ", folded)
    return set(folded.encode().translate(_MARKS_TO_SPACES).decode().split())


# Where several forms match at one place, the first wins. <name> stands for a piece above.
_FORMS: tuple[tuple[Callable[[Parts, Clock], Range], str], ...] = (
    (means.iso, r"<named>(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)"),
    (means.numeric, r"<named>(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)[-/.](?P<year>(?:20)?\d\d)\b(?![./]\d)"),
    (means.named_month, r"<named>(?P<day>\d\d?)[-/]?(?P<month><month>)[-/]?(?P<year>(?:20)?\d\d)\b"),
    (  # "On 12 March 27". After any other word the 12 may end a name, as in "hall 12 March 27".
        means.named_month,
        r"(?:(?<=\bon )|(?<=\bby )|(?<=\bto )|(?<=\bis )|(?<=\bbe )|(?<=\bfor )|(?<=\bdue )|(?<=until )"
        r"|(?<=\beta )|(?<=: ))<named>(?P<day>\d\d?)<th>? (?P<month><month>) (?P<year>[23]\d)"
        r"(?=[.,;)]?$|[.,;)] )",
    ),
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
    (
        means.numeric,
        r"<named>(?P<a>\d\d?)(?P<mark>/)(?P<b>\d\d?)(?P<year>)\b(?![/\"]|-?inch| of\b)"
        r"(?:(?= [ap]m\b)|<no_unit>)",
    ),
    (
        means.month_period,
        r"(?P<part><part>)(?:-?(?: to |-to-|[-/]| or )(?P<until><part>))?<of>(?P<month><month>)<year>",
    ),
    (means.month_period, r"(?P<part>first(?: day)?|last day) of (?P<month><month>)<year>"),
    (means.month_period, r"(?P<month><month>)[ -](?P<part>first|end)\b(?! [a-z]{4})<year>"),
    (means.month_period, r"(?:(?P<part><part>)<of>|(?=this|next))(?P<which>this |next |)month\b"),
    (means.month_end, r"(?:month(?:'s)?[ -]end|eom|the month is (?:out|over))\b"),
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
    (means.week, r"(?:eow|week'?s end|the week is (?:out|over)|(?<=before )the weekend)\b"),
    (means.week, r"(?:(?P<part><part>)<of>)?week (?P<after>after next)"),
    (
        means.week,
        r"(?:(?P<weekday><weekday>),? (?:of )?|(?P<part><part>)<of>|(?=this|next|last))"
        r"(?P<which>this |next |last |(?<!day ))(?:week|wk)\b(?! of| commencing)(?:,? "
        r"(?:on )?(?P<then><weekday>))?",
    ),
    (
        means.ordinal,
        r"(?:<weekday>\.?,? (?:the )?|the |(?<=by )|(?<=on ))(?P<day>\d\d?)<th>\b"
        r"(?! (?:(?:(?:or|and|to) \d\d?<th> )?(?:of )?<month>"
        r"|floor|and final"
        r"|fix|round|time|attempt|batch|phase|unit|street|st|ave|avenue|party))",
    ),
    (
        means.weekday,
        r"(?:(?P<week>a week (?:on|from) )|(?P<which>this|next|last|past"
        r"|coming) )?(?<!mon-)(?P<weekday><weekday>)(?!'s|-fri)(?P<later> week\b(?! of| \d))?",
    ),
    (
        means.linked_day,
        r"(?:(?P<following>the (?:following|next) (?:day|morning)|the day after(?= ?[.,;]|$))"
        r"|(?:that|the) same day|that (?:day|date|morning|afternoon|evening)"
        r"|(?:that's|that is|which is) when)\b",
    ),
    (
        means.near_day,
        r"(?P<word>day after tomorrow|tomorrow|tmrw?|tmw|yesterday|last night|today|tonight|just now"
        r"|this (?:morning|afternoon|evening|am|pm))\b",
    ),
    (
        means.length,
        r"(?P<count><count>)(?:(?:-to-| ?- ?| (?:to|or|and) )(?P<most><count>))?[ -]?(?:(?:more|further|full"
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
_WEEK_OF = re.compile(r"\b(?:(?:week|wk) (?:of|commencing|beginning|starting|ending)|w/?c|w/e)\.? (?:the )?$")
_JOINT = re.compile(r" ?- ?| (?:to|or|and) (?:the )?|,? (?:and )?(?:worst case|at worst),? ")
_VAGUE = (means.month_period, means.month_end, means.year_end, means.quarter, means.week, means.numbered_week)


def _spelt_out(form: str) -> str:
    return re.sub(r"(?<!\?P)<(\w{2,9})>", lambda name: _PIECES[name[1]], form)


@cache
def _finder() -> re.Pattern[str]:
    """Matches any form; the number of its last group says which."""
    unnamed = (re.sub(r"\(\?P<\w{1,9}>", "(?:", _spelt_out(form)) + "()" for _, form in _FORMS)
    words = (*_OPENERS.split(), *means.NUMBERS, *means.MONTHS, *means.WEEKDAYS)
    opener = "|".join(sorted({word[:3] if len(word) > 1 else rf"{word}\b" for word in words}))
    return re.compile(rf"(?<![\w/$£€#])(?<!\d[.,:])(?=\d|{opener})(?:{'|'.join(unnamed)})")


@cache
def _parts_of(index: int) -> re.Pattern[str]:
    return re.compile(_spelt_out(_FORMS[index][1]))


@dataclass(frozen=True, slots=True)
class When:
    """A date phrase at its place in a sentence."""

    start: int
    end: int
    form: Callable[[Parts, Clock], Range]
    parts: Parts
    whole_week: bool = False  # "The week of 8 March".
    until: "When | None" = None  # "Thursday or Friday".
    anchor: "When | None" = None  # What "the next day", "the 10th" or "a week from ..." is counted from.

    @property
    def is_length(self) -> bool:
        return self.form is means.length and not self.parts["ago"] and not self.anchor

    @property
    def is_vague(self) -> bool:
        return self.whole_week or self.form in _VAGUE

    def resolve(self, clock: Clock) -> Range | None:
        """None for a day that no calendar has."""
        try:
            first, last = self.form(self.parts, self._seen_from(clock))
            if self.whole_week:
                return days.part_of_week(first + timedelta(first.weekday() == 6 and first == last), "")
            if self.until:
                last = max(last, self.until.form(self.until.parts, clock.on(first))[1])
        except (ValueError, OverflowError):
            return None
        if not clock.past and first < clock.written <= last and self.is_vague and not self.parts.get("month"):
            first = clock.written  # What is left of "this week".
        return first, last

    def _seen_from(self, clock: Clock) -> Clock:
        if not self.anchor or not (anchor := self.anchor.resolve(clock)):
            return clock
        if self.form is not means.ordinal:
            return clock.on(anchor[1])
        return clock if clock.past else clock.on(max(clock.written, anchor[0] - _NEARBY))


def _phrases(folded: str) -> Iterator[When]:
    if not (clue := _CLUE.search(folded)):
        return
    for found in _finder().finditer(folded, max(0, clue.start() - _REACH)):
        index = (found.lastindex or 1) - 1
        if match := _parts_of(index).match(folded, found.start()):
            parts = {name: value.strip() for name, value in match.groupdict("").items()}
            week = _WEEK_OF.search(folded, max(0, found.start() - 24), found.start())
            yield When((week or found).start(), found.end(), _FORMS[index][0], parts, bool(week))


def find_dates(folded: str) -> list[When]:
    """The date phrases of a sentence, with the two ends of a range as one."""
    found: list[When] = []
    for when in _phrases(folded):
        last = found[-1] if found and not found[-1].is_length else None
        if found and _counts_from(folded, found[-1], when):
            found[-1] = replace(found[-1], end=when.end, anchor=when)
        elif last and _is_range(folded, last, when):
            found[-1] = When(last.start, when.end, last.form, last.parts, until=when)
        elif last and when.form in (means.linked_day, means.ordinal):
            found.append(replace(when, anchor=last))
        elif when.form is not means.linked_day:
            found.append(when)
    return found


def _counts_from(folded: str, length: When, day: When) -> bool:
    """ "Two weeks from Friday"."""
    is_near = day.form in (means.weekday, means.near_day)
    return is_near and length.is_length and folded[length.end : day.start] == " from "


def _is_range(folded: str, first: When, second: When) -> bool:
    if first.until or second.is_length or not _JOINT.fullmatch(folded, first.end, second.start):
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
