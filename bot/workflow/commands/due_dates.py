"""Which of a typed line's dates is the one that was promised. Pure.

In "submitted 4/12, should have it by May 14, need it by June 1", the words before each date say what it is.
"""

import re
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, auto

from bot.facts.dates import When, find_dates, fold
from bot.facts.meanings import Clock
from bot.workflow.commands.phrases import Dated, split_date


class _Role(Enum):
    DUE = auto()
    BEGUN = auto()  # Ordered or submitted then.
    NEEDED = auto()
    FORMER = auto()


_BEGUN = "submitted|resubmitted|applied|filed|lodged|ordered|placed|requested|asked|sent|paid|since|chased"
_NEEDED = "needs?|needed|required|deadline|ros"
_FORMER = "was|were|originally|not|instead"
# These open talk about a date wherever they stand. The others are talk only after one of these.
_OPENERS = (
    f"{_BEGUN}|{_NEEDED}|{_FORMER}|should|will|is|are|due|expect(?:ed|ing)?|promis(?:ed|es|ing)|eta|they|he"
    f"|she"
    "|supposed|says?|said|told|quoted|hop(?:ing|e|efully)|arriv(?:es?|ing)|ships|coming|scheduled|booked|lead"
    "|estimated?|est|confirmed|targeting|aiming|probably|maybe|approx|now|slipped|pushed|moved|delayed|lands"
)
_TALK = (
    f"{_OPENERS}|we|i|it|them|us|me|to|be|been|have|has|had|get|got|hear|back|by|on|in|for|at|of|the|a|an|and"
    "|but|so|out|around|about|roughly|before|until|no|later|than|latest|date|time|here|there|site|ready|done"
    "|ll|s|re|d|ve|m|am|order|po|deposit|application|app|deliver(?:y|ed|ing)?|ship(?:ping|ped)?|issued?"
    "|approved|approval|install(?:ed|ing)?|finish(?:ed)?|complete[d]?|come|decision|answer|target|think"
    "|thinks|looking|like|likely|sometime|some|takes?|within|from|currently|still|would|can|must|fingers"
    "|crossed|ish|tbc|tbd|went|usually|yet|waiting|pending|unknown|word|nothing|heard|review|under|asap"
    "|overdue|late|already|urgent|or|last"
)
_GAP = r"[\s'’.~:?!]"
_ALL_TALK = re.compile(rf"{_GAP}*(?:(?:{_TALK})\b{_GAP}*+)*+", re.IGNORECASE)
_OPENER = re.compile(rf"(?<![\w-])(?:(?:and|but|we|i) )*(?:{_OPENERS})\b(?!-)", re.IGNORECASE)
_BREAK = re.compile(r"[|;—→()]|(?<!\d)[,–]|[,–](?!\d)|->| - | / |(?<=\w{3})\. ")
_ROLES = {
    _Role.NEEDED: re.compile(rf"\b(?:{_NEEDED})\b", re.IGNORECASE),
    _Role.DUE: re.compile(r"\b(?:should|will|now|eta|expect\w*|to be|by)\b", re.IGNORECASE),
    _Role.BEGUN: re.compile(rf"\b(?:{_BEGUN}|order date)\b", re.IGNORECASE),
    _Role.FORMER: re.compile(rf"\b(?:{_FORMER})\b", re.IGNORECASE),
}


@dataclass(frozen=True, slots=True)
class _Phrase:
    when: When
    role: _Role
    start: int  # With the talk around it.
    end: int


def is_talk(words: str) -> bool:
    """Whether they only speak of timing, and name nothing: "no date yet", "should have it"."""
    return bool(_ALL_TALK.fullmatch(words))


def split_due(line: str, today: date, country: str) -> tuple[Dated, date | None]:
    """The line cut at its due date, without its other dates; and the day by which we need the thing."""
    phrases: list[_Phrase] = []
    for when in find_dates(fold(line)):
        phrases.append(_phrase(line, when, phrases[-1].end if phrases else 0))
    clock = Clock.of(today, country)
    if any(each.when.is_length for each in phrases):  # "Went in on 2 April, takes 30 days".
        phrases = [replace(each, role=_Role.BEGUN) if _is_past(each, clock) else each for each in phrases]
    latest = {each.role: each.when for each in phrases}
    dues = [each for each in phrases if each.role is _Role.DUE]
    dues = dues or [each for each in phrases if each.role is _Role.FORMER]  # "Was due Friday" is overdue.
    due = max(reversed(dues), key=lambda each: not each.when.is_length, default=None)
    for each in reversed(phrases):
        kept = line[each.when.start : each.when.end] if each is due else ""
        if (each.start, each.end) != (each.when.start, each.when.end) or not kept:
            line = f"{line[: each.start]}{f', by {kept}' if kept else ''}, {line[each.end :]}"
    line = re.sub(r"\([ ,]*\)", "", re.sub(r"[ ,]+\)", ")", re.sub(r"\([ ,]+", "(", line)))
    dated = split_date(line, today, country)
    begun = latest[_Role.BEGUN].resolve(clock.looking_back()) if _Role.BEGUN in latest else None
    if due and due.when.is_length and begun:  # A lead time runs from the order.
        dated = replace(dated, days=due.when.resolve(clock.on(begun[1])), is_length=False)
    needed = latest[_Role.NEEDED].resolve(clock) if _Role.NEEDED in latest else None
    return dated, needed and needed[1]


def _is_past(phrase: _Phrase, clock: Clock) -> bool:
    days = phrase.when.resolve(clock)
    return phrase.role is _Role.DUE and days is not None and days[1] < clock.written


def _phrase(line: str, when: When, after: int) -> _Phrase:
    breaks = [each.end() for each in _BREAK.finditer(line, after, when.start)]
    first = max(breaks, default=after)
    # Where "Acme - delivery 12 March" names nothing else, its "delivery" is the thing.
    is_spare = after or len(breaks) > 1 or " from " in line[:first] or line[first - 1 : first] == "("
    starts = [first] if is_spare else []
    starts += (each.start() for each in _OPENER.finditer(line, first, when.start))
    start = next((at for at in starts if is_talk(line[at : when.start])), when.start)
    following = _BREAK.search(line, when.end)
    end = following.start() if following else len(line)
    end = end if is_talk(line[when.end : end]) else when.end
    lead = line[start : when.start]
    role = next((role for role, signs in _ROLES.items() if signs.search(lead)), _Role.DUE)
    return _Phrase(when, role, start if lead.strip() else when.start, end)


def without_dates(words: str) -> str:
    for when in reversed(find_dates(fold(words))):
        cut = _phrase(words, when, 0)
        words = f"{words[: cut.start].removesuffix(' by ')} {words[cut.end :]}"
    return words
