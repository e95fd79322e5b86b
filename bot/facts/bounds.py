"""The earliest that a step can finish, from words that give no finish date."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from bot.facts.dates import When
from bot.facts.doubts import PARTIAL, is_chain, is_floor
from bot.facts.meanings import Clock
from bot.facts.sentences import Sentence
from bot.model.fact import Fact, FactKind

_TRANSIT = re.compile(
    r"\b(?:transit|transport|freight|shipping|by (?:road|sea|rail|air)|on the (?:road|truck|water))"
)
_FROM_EVENT = re.compile(r" (?:lead time )?(?:from|after|of) (?!now|today|this|schedule)")
_STILL_TO_COME = re.compile(r"\b(?:once|we (?:receive|get|have your)|receipt of|your (?:approval|sign))")


def bound_in(sentences: Sequence[Sentence], clock: Clock) -> Fact | None:
    """The latest of the bounds given."""
    found = (fact for at in range(len(sentences)) for fact in _bounds(sentences, at, clock))
    return max(found, key=lambda fact: fact.earliest or date.min, default=None)


def _bounds(sentences: Sequence[Sentence], at: int, clock: Clock) -> Iterator[Fact]:
    sentence = sentences[at]
    if not sentence.dates or sentence.is_question or sentence.cues & {"elsewhere", "void", "event"}:
        return
    day, lengths = _last_day(sentence, clock), _lengths(sentence)
    is_denied = not sentence.cues.isdisjoint({"not", "if", "maybe"})

    def bound(start: date, legs: Sequence[When], why: str) -> Iterator[Fact]:
        for leg in legs:
            start = (leg.resolve(clock.on(start)) or (start,))[0]
        yield Fact(FactKind.NOT_BEFORE, sentence.quote, earliest=start, hedge=why)

    if day and is_floor(sentence):
        yield from bound(day, (), "not before")
    elif is_denied:
        return
    elif day and PARTIAL.search(sentence.folded):
        yield from bound(day, (), "partial delivery")
    elif day and "ship" in sentence.cues and (lengths or len(sentence.dates) == 1):
        legs = [leg for s in sentences[at : at + 2] if _TRANSIT.search(s.folded) for leg in _lengths(s)][:1]
        yield from bound(day, legs, "ship date plus transit" if legs else "ship date")
    elif is_chain(sentence) and sentence.words & {"then", "another", "further", "plus"}:
        # The first leg may be under way, so only what follows it is sure to lie ahead.
        yield from bound(clock.written, lengths[1:], "one stage after another")
    elif len(lengths) == 1 and (event := _FROM_EVENT.match(sentence.folded, lengths[0].end)):
        name = sentence.folded[event.end() :].removeprefix("the ")[:5]
        start = day or next((_last_day(s, clock) for s in sentences[:at][-1:] if name in s.folded), None)
        if start or _STILL_TO_COME.search(sentence.folded):
            yield from bound(start or clock.written, lengths, "lead time from an event")


def _lengths(sentence: Sentence) -> list[When]:
    return [when for when in sentence.dates if when.is_length]


def _last_day(sentence: Sentence, clock: Clock) -> date | None:
    """Of those that lie ahead. In "it shipped on Monday", Monday does not."""
    if sentence.cues & {"past", "bygone"} and sentence.cues.isdisjoint({"future", "aux", "move"}):
        clock = clock.looking_back()
    ranges = (when.resolve(clock) for when in sentence.dates if not when.is_length)
    return max(
        (max(days[0], clock.written) for days in ranges if days and days[1] > clock.written), default=None
    )
