"""A small trained model of what a party's words sound like. docs/facts.md says how it is trained."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bot.facts.dates import fold
from bot.facts.meanings import Clock
from bot.facts.sentences import Sentence
from bot.facts.tokenizer import Term, stem
from bot.model.months import MONTH_NAMES

NEWS = ("late", "blocked", "our_move", "delivered", "stop")
LABELS = (*NEWS, "fine", "noise")
WEIGHTS = Path(__file__).with_name("wording.tsv")
GROUPS = Path(__file__).with_name("word_groups.txt")
SCALE = 100  # Weights are stored as whole hundredths.
MIN_WORDS = 5  # Fewer unknown words may be a name.
_WORD = re.compile(r"[^\W\d_]{1,40}|\d{1,20}|[?!:%$£€@]")
_DOTTED_DAY = re.compile(r"\b\d\d?\.\d\d?\.(?!\d)|\b(?:on|the) \d\d?\.[01]\d\b")
_MONTHS = {names[1]: number for number, names in enumerate(MONTH_NAMES, 1) if "may" not in names}
_NEGATIONS = frozenset({"no", "not", "nothing", "never", "none", "nil", "zero", "without", "t"})

Numbers = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Verdict:
    risk: float  # From 0 to 1: that the words matter.
    chances: dict[str, float]  # Of each label.
    by_sentence: Numbers  # A row for each sentence: its chance of being each kind of NEWS.


def features_of(sentence: Sentence, clock: Clock, planned: Sequence[date]) -> set[str]:
    """Words, pairs of words and groups of words. A date counts only by how it stands to the planned day."""
    words: list[str] = []
    found = {f"cue:{cue}" for cue in sentence.cues}
    for term in sentence.terms:
        if term.when:
            words.append(timing(term, clock, planned))
        else:
            words += (_masked(word, planned) for word in _WORD.findall(term.text))
    words += ["?"] * sentence.is_question + ["DATE"] * bool(_DOTTED_DAY.search(sentence.folded))
    groups, classes, denied = _groups(), [], 0
    for word in words:
        group = groups.get(word) or groups.get(stem(word))
        if group:
            found.add(f"no:{group}" if denied else f"group:{group}")
        classes.append(group.upper() if group else word)
        denied = 3 if word in _NEGATIONS else max(0, denied - 1)
    for row in (words, classes):
        found.update(f"{first} {second}" for first, second in pairwise(["^", *row, "$"]))
    days = {word for word in words if word.isupper()}
    found |= {f"{day}+{each}" for day in days for each in found if each.startswith(("group:", "no:", "cue:"))}
    return found | set(words) | {f"{word[:5]}-" for word in words if len(word) > 4}


def _masked(word: str, planned: Sequence[date]) -> str:
    """A bare month or day is too little to be a date, but still tells."""
    if word.isdigit():
        return "nil" if not word.strip("0") else "DAY" if any(word == str(d.day) for d in planned) else "0"
    if word in _MONTHS and planned:
        return "LATER" if 0 < (_MONTHS[word] - min(planned).month) % 12 <= 6 else "PAST"
    return word


def setting_of(subject: str, text: str, names_a_wait: Callable[[str], object]) -> set[str]:
    """Features of a whole mail: its subject, and whether it speaks of the work at all."""
    words = _WORD.findall(fold(subject))
    found = {f"subject:{_groups().get(word, word)}" for word in words if word.isalpha()}
    in_subject, in_text = bool(names_a_wait(subject)), bool(names_a_wait(text))
    is_reply = words[:1] == ["re"]
    found |= {f"named:{in_subject},{in_text}", f"named in text:{in_text}", f"named in subject:{in_subject}"}
    return found | {
        f"reply,named:{is_reply},{in_subject}",
        f"subject has number:{any(map(str.isdigit, words))}",
    }


def whole_of(sentences: Sequence[set[str]], setting: set[str]) -> set[str]:
    found = setting.union(*sentences)
    return found | {"days:" + ",".join(sorted(found & {"PLANNED", "SOONER", "LATER", "LENGTH"}))}


def timing(term: Term, clock: Clock, planned: Sequence[date]) -> str:
    if term.when and term.when.is_length:
        return "LENGTH"
    days = term.when.resolve(clock) if term.when else None
    if not days or not planned:
        return "DATE"
    if days[1] <= clock.written:
        return "PAST"
    return "PLANNED" if days[1] in planned else "SOONER" if days[1] < min(planned) else "LATER"


@cache
def _groups() -> dict[str, str]:
    rows = (line.split() for line in GROUPS.read_text(encoding="utf-8").splitlines())
    return {word: name.rstrip(":") for name, *words in rows for word in words}


class Model:
    """Two logistic regressions. One reads each sentence alone, so that pleasant ones cannot drown a bad one.

    The other reads the whole. A feature has a weight for each of NEWS in the first, then for each of LABELS.
    """

    def __init__(self, names: Sequence[str], weights: Numbers) -> None:
        self._rows = {name: row for row, name in enumerate(names)}
        self._weights = weights  # Row 0 is the bias.

    def judge(self, sentences: Sequence[set[str]], setting: set[str]) -> Verdict:
        odds = np.exp([self._score(each, 0.25)[: len(NEWS)] for each in sentences])
        whole = np.exp(self._score(whole_of(sentences, setting), 0.5)[len(NEWS) :])
        news, harmless = whole[: len(NEWS)], whole[len(NEWS) :]
        both = odds.sum(axis=0) ** 0.25 * (news / harmless.sum()) ** 0.75
        chances = np.append(both, harmless / harmless.sum()) / (1 + both.sum())
        return Verdict(
            float(chances[: len(NEWS)].sum()),
            dict(zip(LABELS, chances.tolist(), strict=True)),
            odds / (1 + odds.sum(axis=1, keepdims=True)),
        )

    def is_foreign(self, words: set[str]) -> bool:
        """Most of the words are new to it, so that its verdict means nothing."""
        words = {word for word in words if word.isalpha()}
        return len(words) >= MIN_WORDS and sum(word in self._rows for word in words) < len(words) / 3

    def _score(self, features: set[str], damping: float) -> Numbers:
        rows = sorted(self._rows[name] for name in features if name in self._rows)
        score: Numbers = self._weights[0] + self._weights[rows].sum(axis=0) / len(features) ** damping
        return score


@cache
def trained() -> Model:
    rows = [line.split("\t") for line in WEIGHTS.read_text(encoding="utf-8").splitlines()]
    return Model([row[0] for row in rows], np.array([row[1:] for row in rows], dtype=float) / SCALE)
