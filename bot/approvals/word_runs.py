"""Short hashes of a text's runs of words. They know the text again however it is wrapped, and are not it."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2s

from bot.model.tokens import TOKEN

Runs = Counter[str]

_RUN = 3  # Words.
_HASH = re.compile(r"\S{4}")
_QUOTE_MARKS = re.compile(r"^[>\s]+")
# Mail programs drop, add, rewrite and wrap links, and cut a ledger's hash in two.
_LINK = re.compile(
    r"<\n?(?:https?|mailto|tel):[^\s<>]*+(?:\n[^\s<>]++)*+\n?>|\[cid:[^\s\]]*+\]"
    r"|(?:https?://|mailto:)\S++(?:\n(?=\S*[/%=&])\S++)*+|(?:[0-9a-f]\n?){63}[0-9a-f]"
)
_JOINED = re.compile(r"(?<=[a-z])(?=[A-Z])")  # Some join lines with no space between.
_SYMBOLS = "\u2600-\u27bf\u2b00-\ud7ff\U0001f000-\U0001faff"  # Emoji, and scripts that have no spaces.
_WORD = re.compile(rf"[{_SYMBOLS}]|\d+|[^\W\d_{_SYMBOLS}]+")


def unmarked(text: str) -> list[str]:
    return [_QUOTE_MARKS.sub("", line).rstrip() for line in text.split("\n")]


def without_links(lines: Sequence[str]) -> list[str]:
    """As many lines as were given."""
    text = _LINK.sub(lambda link: " " + "\n" * link[0].count("\n"), "\n".join(lines))
    return TOKEN.sub("", text).split("\n")


def words_in(line: str) -> list[str]:
    return _WORD.findall(_JOINED.sub(" ", line))


def runs_in(words: Sequence[str]) -> Iterator[tuple[str, range]]:
    """Each run's hash, and its place among the words."""
    for start in range(len(words) - _RUN + 1):
        run = " ".join(words[start : start + _RUN]).casefold().encode()
        yield b64encode(blake2s(run, digest_size=3).digest()).decode(), range(start, start + _RUN)


def runs_of(text: str) -> Runs:
    return Counter(run for run, _ in runs_in(words_in("\n".join(without_links(unmarked(text))))))


def fingerprint(*renderings: str) -> str:
    """Sorted, so that it does not tell the order of the runs."""
    return " ".join("".join(sorted(runs_of(text).elements())) for text in renderings)


def renderings_in(stored: str) -> list[Runs]:
    return [Counter(_HASH.findall(each)) for each in stored.split()]
