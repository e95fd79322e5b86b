"""A small trained model of what a party's words sound like. docs/facts.md says how it is trained."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import exp
from pathlib import Path
from struct import Struct

from bot.facts.sentences import KEPT
from bot.facts.wording import Features, Wording, days_in, features_of, whole_of

NEWS = ("late", "blocked", "our_move", "delivered", "stop")
LABELS = (*NEWS, "fine", "noise")
WEIGHTS = Path(__file__).with_name("wording.tsv")
BIAS = "(bias)"
SCALE = 10  # Weights are stored as whole tenths.
SENTENCE_DAMPING, WHOLE_DAMPING = 0.4, 0.7  # More words must not mean more certainty.
SENTENCE_SHARE = 0.3  # Of the verdict; the rest is the whole mail's.
MIN_WORDS = 5  # Fewer unknown words may be a name.

# A feature's weights lie side by side in one integer, so that one addition adds them all.
_ROW = Struct(f"<{len(NEWS) + len(LABELS)}i")
_SIGNS = int.from_bytes(b"\0\0\0\x80" * (len(NEWS) + len(LABELS)), "little")
_BY_SENTENCE, _BY_WHOLE = slice(len(NEWS)), slice(len(NEWS), None)

Chances = dict[str, float]  # Of each of LABELS.


def risk_of(chances: Chances) -> float:
    """From 0 to 1: that the words matter."""
    return 1 - chances["fine"] - chances["noise"]


@dataclass(frozen=True, slots=True)
class Verdict:
    """On one sentence. Shared between mails, so never changed."""

    features: Features
    odds: Sequence[float]  # Of each of NEWS, by the first regression.
    alone: Chances  # Were it the whole mail.


class Model:
    """Two logistic regressions. One reads each sentence, so that pleasant ones cannot drown a bad one."""

    def __init__(self, table: str) -> None:
        """A line has a feature and its weights for NEWS, then for LABELS. Either cell may be empty."""
        blanks = "0 " * len(NEWS), "0 " * len(LABELS)
        self._weights = {
            name: _packed(f"{by_sentence or blanks[0]} {by_whole or blanks[1]}".split())
            for name, by_sentence, by_whole in (line.split("\t") for line in table.splitlines())
        }
        self._bias = _unpacked(self._weights[BIAS])
        self.verdict = lru_cache(maxsize=KEPT)(self._verdict)

    def together(self, sentences: Sequence[Verdict], setting: Iterable[str]) -> Chances:
        whole = whole_of([each.features for each in sentences], setting)
        by_sentence = map(sum, zip(*[each.odds for each in sentences], strict=True))
        return self._chances(by_sentence, self._sum(whole), len(whole))

    def is_foreign(self, words: set[str]) -> bool:
        """Most of the words are new to it, so that its verdict means nothing."""
        words = set(filter(str.isalpha, words))
        return len(words) >= MIN_WORDS and len(self._weights.keys() & words) < len(words) / 3

    def _verdict(self, wording: Wording) -> Verdict:
        features = features_of(wording)
        total, size = self._sum(features.every), len(features.every)
        odds = self._odds(_BY_SENTENCE, total, size**SENTENCE_DAMPING)
        as_whole = total + self._weights.get(days_in(features.every), 0)
        return Verdict(features, odds, self._chances(odds, as_whole, size + 1))

    def _sum(self, features: Collection[str]) -> int:
        return sum(filter(None, map(self._weights.get, features)))

    def _odds(self, which: slice, total: int, size: float) -> list[float]:
        scores = zip(self._bias[which], _unpacked(total)[which], strict=True)
        return [exp((bias + score / size) / SCALE) for bias, score in scores]

    def _chances(self, by_sentence: Iterable[float], total: int, size: int) -> Chances:
        *news, fine, noise = self._odds(_BY_WHOLE, total, size**WHOLE_DAMPING)
        odds = [
            part**SENTENCE_SHARE * (whole / (fine + noise)) ** (1 - SENTENCE_SHARE)
            for whole, part in zip(news, by_sentence, strict=True)
        ]
        odds += fine / (fine + noise), noise / (fine + noise)
        summed = sum(odds)
        return {label: part / summed for label, part in zip(LABELS, odds, strict=True)}


def _packed(weights: Iterable[str]) -> int:
    return (int.from_bytes(_ROW.pack(*map(int, weights)), "little") ^ _SIGNS) - _SIGNS


def _unpacked(total: int) -> tuple[int, ...]:
    return _ROW.unpack(((total + _SIGNS) ^ _SIGNS).to_bytes(_ROW.size, "little"))


@cache
def trained() -> Model:
    return Model(WEIGHTS.read_text(encoding="utf-8"))
