"""Knows a stock sentence of a company's footer: it is pieced together from those in footers.txt."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from bot.approvals.courtesies import ALIKE, WORDS
from bot.approvals.details import PLACES, are_details, parts_of, without_contacts
from bot.approvals.names import Writer, may_instruct

_RUN = 5  # Words in a row that it must share with one of them. Its start and its end count as words.
_FIRM, _PLACE, _NUMBER = _STAND_INS = "COMPANY", "PLACE", "0"
_JOINTS = ("and", "or", "please", "kindly")  # Left out, since anything could be tacked on with them.
_WORD = re.compile(r"[A-Z]{0,2}\d+|[^\W\d_]+|[?👎❌⛔🛑🚫]")
_SPELLING = re.compile(r"\be-(?=mail)|\belectronic (?=mail)|\(s\)|['’]s\b", re.IGNORECASE)
_NAMED_FIRM = re.compile(r"(?:[A-Z][\w'’]*,? (?:& )?){1,3}(?:Ltd|Limited|Inc|LL[CP]|PLC|plc|Corp\w*|Group)\b")
_PEOPLE = re.compile(r"(?<=\bthe )(?:[A-Z]\w+,? (?:and )?){1,4}?(?=(?:[Pp]eoples?|[Nn]ations?)\b)")
_OFFICE = re.compile(r"(?<=registered )(?:office|address)(?: is| at| address)*:? (.+)", re.IGNORECASE)


def is_stock(sentence: str, writer: Writer) -> bool:
    """Each word has a neighbour that it has there, and a word that could tell us to act has both.

    So "before printing this" passes, and "check with legal before sending" does not.
    """
    words, known = _words(sentence, writer), _known_runs()
    if "if" not in words and not WORDS["may_take_back"].isdisjoint(words):
        return tuple(words) in known
    return not known.isdisjoint(_long_runs(words)) and all(
        ((left, word) in known) + ((word, right) in known) > (word in WORDS["may_act"])
        for left, word, right in _runs(words, 3)
    )


def _words(sentence: str, writer: Writer) -> list[str]:
    """In their usual forms, with stand-ins for names and numbers, between two empty words."""
    if (office := _OFFICE.search(sentence)) and are_details(parts_of(office[1]), writer, "", ""):
        sentence = f"{sentence[: office.start()]}office"
    sentence = without_contacts(_SPELLING.sub("", sentence), writer, f" {_NUMBER} ")
    sentence = _with_stand_in(_with_stand_in(sentence, _NAMED_FIRM, _FIRM), _PEOPLE, _PLACE)
    words = [""]
    for typed in _WORD.findall(sentence):
        word = _usual(typed, words[-1], writer)
        if word not in _JOINTS and (word not in _STAND_INS or word != words[-1]):
            words.append(word)
    return [*words, ""]


def _with_stand_in(sentence: str, names: re.Pattern[str], stand_in: str) -> str:
    return names.sub(lambda name: name[0] if may_instruct(name[0]) else f"{stand_in} ", sentence)


def _usual(typed: str, previous: str, writer: Writer) -> str:
    word = typed.lower()
    if typed in _STAND_INS or typed[-1].isdigit():
        return _NUMBER if typed[-1].isdigit() else typed
    if typed[0].isupper():
        if writer.is_named(word) or (previous == _FIRM and word in WORDS["companies"] | WORDS["legal_forms"]):
            return _FIRM
        if word in PLACES:
            return _PLACE
    return ALIKE.get(word, word)


def _runs(words: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)


def _long_runs(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return _runs(words, min(_RUN, len(words)))


@cache
def _known_runs() -> frozenset[tuple[str, ...]]:
    lines = files("bot.approvals").joinpath("footers.txt").read_text(encoding="utf-8").splitlines()
    sentences = [_words(line, Writer()) for line in lines if not line.startswith("#")]
    return frozenset(
        run for words in sentences for run in (*_runs(words, 2), *_long_runs(words), tuple(words))
    )
