"""What a log's heading means, from its words.

No two logs name their columns alike, but a date's heading is nearly always an event (order, delivery) and
perhaps a kind of date (required, revised, actual). A heading with other words in it is taken only as a guess.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from bot.model.layout import Meaning
from bot.sites.sheet.log.cells import besides_dates, mentions_day
from bot.sites.sheet.log.vocabulary import (
    EVENTS,
    FILLER,
    IDIOMS,
    KINDS,
    NUMBER,
    REMARKS,
    TEXTS,
    UNIT,
    VAGUE,
    Event,
    Kind,
)
from bot.sites.text import unaccented

_PREFIXES = re.compile(r"\b(wunsch|soll|ist|plan|bedarfs)(?=termin|datum|liefer)")
_INITIALS = re.compile(r"\b(?:\w[./]){1,3}\w\b")  # P.O., R.O.S.
_LONGEST_HEADING = 90
_TELLING = {Kind.REQUIRED, Kind.PROMISED, Kind.EXPECTED, Kind.FORECAST}  # Even among unknown words.


class Guess(NamedTuple):
    meaning: Meaning | None  # None: a date of some other event.
    rank: int = 0  # Of two columns with one meaning, the higher is read first.
    is_sure: bool = True
    event: Event | None = None


@lru_cache(4096)
def words_of(heading: str) -> str:
    text = _INITIALS.sub(lambda initials: re.sub(r"\W", "", initials[0]), heading[:_LONGEST_HEADING])
    text = unaccented(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text)).casefold()
    text = re.sub(r"['’](?=[ds]\b)", "", text.replace("#", " number "))
    return " ".join(re.findall(r"[^\W_]+", _PREFIXES.sub(r"\1 ", text)))


@lru_cache(4096)
def as_text(heading: str) -> Guess | None:
    """What it means over anything but dates."""
    for words in (words_of(heading), words_of(re.sub(r"[(\[].*?[)\]]", "", heading))):
        for rank, (meaning, pattern) in enumerate(TEXTS):
            if pattern.match(words):
                return Guess(meaning, -rank)
    return None


@lru_cache(4096)
def as_date(heading: str) -> Guess | None:
    """What it means over dates."""
    words = words_of(heading)
    for idiom, plainer in IDIOMS:
        words = idiom.sub(plainer, words).strip()
    event = next((event for event, pattern in EVENTS.items() if pattern.search(words)), None)
    kinds = {kind for kind, pattern in KINDS.items() if pattern.search(words)}
    is_known = not _unknown_words(words)
    is_sure = is_known and not VAGUE.search(words)
    if event is Event.OTHER:
        return Guess(None, event=event)
    if event in (Event.SUBMIT, Event.RETURN) and re.search(r"\brev\b", words):
        kinds -= {Kind.REVISED}  # That of the document, and not of the date.
    if not is_known and not kinds & _TELLING and (not event or (event is Event.SITE and not kinds)):
        return None
    if not event and not kinds:
        return None
    if (event is Event.ORDER and kinds & {Kind.PROMISED, Kind.CONFIRMED}) or "po due" in words:
        event = Event.DELIVER  # The order's own date for it; or, if "confirmed", perhaps the day that it was.
        is_sure = Kind.CONFIRMED not in kinds
    if not kinds and re.fullmatch("(date of )?review( date)?", words):
        return Guess(Meaning.DUE_BACK, is_sure=False)
    if re.fullmatch("latest (date (of|for) )?approval( date)?", words):  # Or the most recent.
        return Guess(Meaning.APPROVE_BY, is_sure=False, event=event)
    if re.fullmatch("latest (date )?(on |to )?site( date)?", words):  # Likewise.
        return Guess(Meaning.DEADLINE, is_sure=False, event=event)
    rank = max((kind.value for kind in kinds), default=Kind.PLANNED.value)
    if Kind.ORIGINAL in kinds:
        rank = Kind.ORIGINAL.value
    return Guess(_date_meaning(event, kinds, words), rank, is_sure, event)


def is_promise(heading: str) -> bool:
    """Whether a word in it rules out the day on which the thing is needed."""
    words = re.sub(r"\blatest\b", "", words_of(heading))
    kinds = {*Kind} - {Kind.REQUIRED, Kind.ORIGINAL, Kind.PLANNED}
    return is_stamp(heading) or any(KINDS[kind].search(words) for kind in kinds)


def is_stamp(heading: str) -> bool:
    """Whether it is only the day of a meeting or a call, as `2/25 mtg` is."""
    return mentions_day(heading) and not FILLER.sub("", words_of(besides_dates(heading))).strip()


def is_for_remarks(heading: str) -> bool:
    return bool(REMARKS.search(words_of(heading))) and "date" not in words_of(heading)


def _unknown_words(words: str) -> bool:
    known = [False] * len(words)
    for pattern in (*EVENTS.values(), *KINDS.values(), FILLER):
        for match in pattern.finditer(words):
            known[match.start() : match.end()] = [True] * len(match[0])
    return any(not is_known and char != " " for char, is_known in zip(words, known, strict=True))


def _date_meaning(event: Event | None, kinds: set[Kind], words: str) -> Meaning | None:
    is_to_come = Kind.ACTUAL not in kinds and bool(kinds - {Kind.ORIGINAL})
    is_required = Kind.REQUIRED in kinds
    match event:
        case Event.ORDER:
            return Meaning.ORDER_BY if is_to_come else Meaning.ORDERED
        case Event.SUBMIT:
            return Meaning.SUBMIT_BY if is_to_come and "submitted" not in words else Meaning.SUBMITTED
        case Event.RETURN if re.search(r"\b(submitted|sent|issued) (for|to)\b", words):
            return Meaning.SUBMITTED
        case Event.RETURN if is_required:
            return Meaning.APPROVE_BY if "appr" in words or "need" in words else Meaning.DUE_BACK
        case Event.RETURN:
            return Meaning.DUE_BACK if is_to_come else Meaning.RETURNED
        case Event.SHIP:
            return None if is_required else Meaning.SHIPPED
    if is_required:
        return Meaning.DEADLINE
    if Kind.ACTUAL in kinds and kinds & {Kind.EXPECTED, Kind.FORECAST, Kind.ESTIMATED, Kind.PLANNED}:
        return Meaning.FORECAST  # "Forecast / Actual": only the status can say that it has come.
    if Kind.ACTUAL in kinds or (event is Event.RECEIVE and not kinds):
        return Meaning.ACTUAL_FINISH
    is_forecast = kinds & {Kind.EXPECTED, Kind.FORECAST, Kind.REVISED} and Kind.ORIGINAL not in kinds
    return Meaning.FORECAST if is_forecast else Meaning.PROMISED


def needs_group(heading: str, group: str = "") -> bool:
    """Whether it says too little without the heading above it, as `Planned` or `(weeks)` does."""
    if re.fullmatch(
        rf"{NUMBER}|name|start|finish|end|complete|dates?|{UNIT.replace('_', ' ')}|",
        words := words_of(heading),
    ):
        return True
    if is_stamp(heading) or (
        (span := as_text(group)) and span.meaning is Meaning.LEAD_TIME and not as_text(heading)
    ):
        return True
    own, above = as_date(heading), as_date(group)
    if not own or not own.event:
        return bool(own)
    has_kind = any(pattern.search(words) for pattern in KINDS.values())
    return bool(above and not has_kind and (not above.event or own.event in (Event.RECEIVE, Event.SITE)))
