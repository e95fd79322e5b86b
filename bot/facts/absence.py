"""Whether the writer is away or gone for good, until when, and who stands in."""

import re
from collections.abc import Sequence
from datetime import date

from bot.facts.days import add_weekdays
from bot.facts.meanings import Clock
from bot.facts.sentences import Sentence
from bot.facts.tokenizer import cues_of, may_have
from bot.model.fact import Fact, FactKind

_ADDRESS = re.compile(r"(?<![\w.+'-])[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_FIRST_PERSON = frozenset({"i", "my", "'m", "am", "i left", "i 'm back"})
_FIRST_DAY = frozenset({"from", "starting", "since", "of"})
_LAST_DAY = frozenset({"through", "thru", "to", "including", "-"})


def absence_in(sentences: Sequence[Sentence], clock: Clock, author: str, automatic: bool) -> Fact | None:
    """An automatic reply is about its sender; a person must say "I", and when they are back."""
    own = [s for s in sentences if automatic or _speaks_of_self(s)]
    gone = next((s for s in own if _is_departure(s, automatic)), None)
    away = next((s for s in own if "away" in s.cues and not _is_over(s)), None)
    told = sentences if automatic else sentences[sentences.index(away) :][:2] if away else []
    back, returning = _return(told, clock)
    if gone and not (away and back):
        return Fact(FactKind.LEFT, gone.quote, stand_in=_stand_in(sentences, author))
    said = away or (returning if returning and returning.cues & {"back", "until"} else None)
    if said is None or (back and back < clock.written):
        return None
    stand_in = _stand_in(sentences, author)
    if not (automatic or back or stand_in):
        return None
    return Fact(FactKind.AWAY, said.quote, back=back, stand_in=stand_in)


def _speaks_of_self(sentence: Sentence) -> bool:
    if sentence.is_question or not may_have(sentence.words, "away", "gone"):
        return False
    if sentence.cues.isdisjoint({"away", "gone"}):
        return False
    at = next(at for at, term in enumerate(sentence.terms) if term.cues & {"away", "gone"})
    near = sentence.terms[max(0, at - 4) : at + 1]
    if not cues_of(near).isdisjoint({"not", "if"}) or any(term.text in ("is", "right") for term in near[-2:]):
        return False
    return at == 0 or any(term.text in _FIRST_PERSON for term in near)


def _is_departure(sentence: Sentence, automatic: bool) -> bool:
    if "gone" not in sentence.cues:
        return False
    # "I have left the office for today", "I've left you a message".
    brief = ("left the office", "left for", "left you", "left a ", "left it", "moved on to the")
    plain = automatic or not re.search(r"left the (?!company|firm|business)", sentence.folded)
    is_about_a_thing = re.search(r"(?:mail|message|note|that|which) i left", sentence.folded)
    return plain and not is_about_a_thing and not any(words in sentence.folded for words in brief)


def _is_over(sentence: Sentence) -> bool:
    at = next(at for at, term in enumerate(sentence.terms) if "away" in term.cues)
    return any(term.text in ("was", "were", "been") for term in sentence.terms[max(0, at - 2) : at])


def _return(sentences: Sequence[Sentence], clock: Clock) -> tuple[date | None, Sentence | None]:
    """The first day back: as given, else the day of "until", else the weekday after the last day away."""
    found: list[tuple[int, int, date, Sentence]] = []
    for sentence in sentences:
        terms = sentence.terms
        for at, term in enumerate(terms):
            if not term.when or not (days := term.when.resolve(clock)):
                continue
            since = max((place for place in range(at) if terms[place].when), default=-1) + 1
            before = [t for t in terms[since:at] if "article" not in t.cues]
            last = before[-1].text.rpartition(" ")[2] if before else ""
            inclusive = last in _LAST_DAY or "inclusive" in sentence.folded
            answers = "away" in sentence.cues and any(t.text in ("respond", "reply") for t in before)
            if (answers or "back" in cues_of(before[-7:])) and not (inclusive or last == "after"):
                found.append((0, len(found), days[0], sentence))
            elif (
                last in ("until", "till", "til", "bis") and not inclusive and not term.text.startswith("end")
            ):
                found.append((1, len(found), days[0], sentence))
            elif last == "after" or (
                "away" in sentence.cues and (last not in _FIRST_DAY or days[0] != days[1])
            ):
                found.append(
                    (
                        2,
                        -len(found),
                        days[1] if term.when.is_length else add_weekdays(days[1], 1),
                        sentence,
                    )
                )
    return min(found, key=lambda item: item[:2])[2:] if found else (None, None)


def _stand_in(sentences: Sequence[Sentence], author: str) -> str | None:
    addresses = (found for s in sentences if "@" in s.text for found in _ADDRESS.findall(s.folded))
    return next((address for address in addresses if address != author), None)
