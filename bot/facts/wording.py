"""The features by which a trained model tells what a party's words sound like."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from bot.facts.dates import When, fold
from bot.facts.meanings import Clock
from bot.facts.sentences import Sentence
from bot.facts.tokenizer import WORDS_KEPT, stem
from bot.model.months import MONTH_NAMES

GROUPS = Path(__file__).with_name("word_groups.txt")
_WORD = re.compile(r"[^\W\d_]{1,40}|\d{1,20}(?:st|nd|rd|th)?|[?!:%$£€@]")
_DOTTED_DAY = re.compile(r"\b\d\d?\.\d\d?\.(?!\d)|\b(?:on|the) \d\d?\.[01]\d\b")
_MONTHS = {names[1]: number for number, names in enumerate(MONTH_NAMES, 1) if "may" not in names}
_TEENS = ("elev", "twel", "thir", "four", "fift", "sixt", "seve", "eigh", "nine", "twen")
_NEGATIONS = frozenset({"no", "not", "nothing", "never", "none", "nil", "zero", "without", "t"})
REASSURING = frozenset({"PLANNED", "SOONER", "group:steady"})


@dataclass(frozen=True, slots=True)
class Features:
    every: set[str]
    senses: set[str]  # Of these, the cues and groups.


class Wording(NamedTuple):
    """All that the model sees of a sentence."""

    words: tuple[str, ...]
    cues: frozenset[str]


def wording_of(sentence: Sentence, clock: Clock, planned: tuple[date, ...]) -> Wording:
    """A date counts only by how it stands to the planned day."""
    words: list[str] = []
    for term in sentence.terms:
        if term.when:
            words.append(_timing(term.when, clock, planned))
        else:
            words += _words_in(term.text, planned)
    words += ["?"] * sentence.is_question + ["DATE"] * bool(_DOTTED_DAY.search(sentence.folded))
    return Wording(tuple(words), sentence.cues)


def features_of(wording: Wording) -> Features:
    """Words, pairs of words and groups of words."""
    words = list(wording.words)
    senses, classes, denied = {f"cue:{cue}" for cue in wording.cues}, [], 0
    for word in words:
        if group := _group_of(word):
            senses.add(f"no:{group}" if denied else f"group:{group}")
        classes.append(group.upper() if group else word)
        denied = 3 if word in _NEGATIONS else denied and denied - 1
    every = {*words, *senses, *[f"{word[:5]}-" for word in words if len(word) > 4]}
    for row in (words, classes) if classes != words else (words,):
        every.update(map(" ".join, pairwise(["^", *row, "$"])))
    every.update([f"{day}+{sense}" for day in filter(str.isupper, words) for sense in senses])
    return Features(every, senses)


@lru_cache(maxsize=WORDS_KEPT)
def _words_in(phrase: str, planned: tuple[date, ...]) -> list[str]:
    return [_masked(word, planned) for word in _WORD.findall(phrase)]


def _masked(word: str, planned: Sequence[date]) -> str:
    """A bare month or day is too little to be a date, but still tells."""
    if word.endswith(("eenth", "eleventh", "twelfth", "twentieth")) and word[:4] in _TEENS:
        word = f"{11 + _TEENS.index(word[:4])}th"
    if word.isdigit():
        return "nil" if not word.strip("0") else "DAY" if any(word == str(d.day) for d in planned) else "0"
    if word[0].isdigit():
        return "DAY" if any(word[:-2] == str(day.day) for day in planned) else "NTH"
    if word in _MONTHS and planned:
        return "LATER" if 0 < (_MONTHS[word] - min(planned).month) % 12 <= 6 else "PAST"
    return word


def _timing(when: When, clock: Clock, planned: Sequence[date]) -> str:
    days = when.resolve(clock)
    if when.is_length:
        return "SHORT" if days and planned and days[1] <= min(planned) else "LONG"
    if not days or not planned:
        return "DATE"
    if days[1] <= clock.written:
        return "PAST"
    return "PLANNED" if days[1] in planned else "SOONER" if days[1] < min(planned) else "LATER"


def setting_of(subject: str, text: str, names_a_wait: Callable[[str], object]) -> set[str]:
    """Features of a whole mail: its subject, and whether it speaks of the work at all."""
    words = _WORD.findall(fold(subject))
    found = {f"subject:{_group_of(word) or word}" for word in words if word.isalpha()}
    in_subject, in_text = bool(names_a_wait(subject)), bool(names_a_wait(text))
    is_reply = words[:1] == ["re"]
    found |= {f"named:{in_subject},{in_text}", f"named in text:{in_text}", f"named in subject:{in_subject}"}
    return found | {
        f"reply,named:{is_reply},{in_subject}",
        f"subject has number:{any(map(str.isdigit, words))}",
    }


def days_in(features: set[str]) -> str:
    """One more feature of a whole: which sorts of day it holds together."""
    return "days:" + ",".join(sorted(features & {"PLANNED", "SOONER", "LATER", "LONG"}))


def whole_of(sentences: Sequence[Features], setting: Iterable[str] = ()) -> set[str]:
    """Trouble before the last reassurance is mostly over. Trouble after it is the news."""
    found = set(setting).union(*[each.every for each in sentences])
    found.add(days_in(found))
    for last in [at for at, each in enumerate(sentences) if not REASSURING.isdisjoint(each.every)][-1:]:
        found.update([f"before:{sense}" for each in sentences[:last] for sense in each.senses])
        found.update([f"after:{sense}" for each in sentences[last + 1 :] for sense in each.senses])
    return found


@lru_cache(maxsize=WORDS_KEPT)
def _group_of(word: str) -> str | None:
    return _groups().get(word) or _groups().get(stem(word))


@cache
def _groups() -> dict[str, str]:
    rows = (line.split() for line in GROUPS.read_text(encoding="utf-8").splitlines())
    return {word: name.rstrip(":") for name, *words in rows for word in words}
