"""Reads the opening of a text as clauses of grammar.toml: "Yep that's fine, send it over thanks"."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache, lru_cache
from importlib.resources import files
from string import ascii_lowercase
from typing import Any, NamedTuple

from bot.approvals.courtesies import MARKS, POLITE

_LONGEST_TEXT = 600
_LONGEST_CLAUSE = 16  # Words.
_MARK = ","
# Dots that trail off are a hedge. A long line runs on into the next, as mail programs wrap it.
_TOKEN = re.compile(
    r"(?P<word>\(y\)|:\+1:|:thumbsup:|\+1\b|o\.k\b|v/r\b|['’]e[rm]\b|(?<=100)%|[👍👌✅✔☑🆗&]|[^\W_]+(?:['’-][^\W_]+)*)"
    rf"|(?P<space>[^\S\n]+|(?<=[^\n]{{60}})\n)"
    rf"|(?P<trailing>\.\.+(?![. ]*(?:go|send|please)\b))|(?P<mark>\.+|{MARKS})|.",
    re.IGNORECASE,
)
_ONLY_TAKES_NOTE = re.compile(
    r"ok (?:, )?thank(?:s| you) for (?:flagging|the (?:heads up|reminder|nudge|flag))"
)


class Clause(StrEnum):
    YES = auto()
    FIRM = auto()
    ALONE = auto()
    OPENER = auto()
    TAIL = auto()
    COURTESY = auto()
    JOINT = auto()
    ASIDE = auto()
    DONE = auto()
    CHORE = auto()
    SENT = auto()


FILLERS = frozenset({Clause.COURTESY, Clause.JOINT})
DEEDS = frozenset({Clause.DONE, Clause.CHORE, Clause.SENT}) | FILLERS
ASSENT = frozenset(Clause) - DEEDS | FILLERS


@dataclass(frozen=True, slots=True)
class Reading:
    clauses: frozenset[Clause]
    words: str  # Those that were read, in their usual spelling.
    rest: str  # What follows them, as it was typed.

    @property
    def is_yes(self) -> bool:
        agrees = not self.clauses.isdisjoint((Clause.YES, Clause.ALONE))
        return Clause.FIRM in self.clauses or (agrees and not _ONLY_TAKES_NOTE.match(self.words))


class _Token(NamedTuple):
    word: str
    start: int


@lru_cache(maxsize=256)  # A reply's lines are looked at several times.
def read(text: str, allowed: frozenset[Clause] = ASSENT) -> Reading:
    """The longest opening that is made of allowed clauses."""
    tokens = list(_tokens(text))
    words = [token.word for token in tokens]
    reached: dict[int, set[frozenset[Clause]]] = {0: {frozenset()}}
    for start in range(len(words)):
        for end, clause in _clauses_at(words, start) if start in reached else ():
            if clause in allowed:
                reached.setdefault(end, set()).update(each | {clause} for each in reached[start])
    end, clauses = max(
        ((end, each) for end, ways in reached.items() for each in ways if _may_end(words, end, each)),
        key=lambda way: (way[0], len(way[1]), sorted(way[1])),
    )
    return Reading(clauses, " ".join(words[:end]), text[tokens[end].start :])


def without_assent(line: str) -> str:
    """For what follows a yes, so without the clauses that count only in their place."""
    return read(line, ASSENT - {Clause.ALONE, Clause.OPENER}).rest


def _clauses_at(words: list[str], start: int) -> Iterator[tuple[int, Clause]]:
    """Each clause that starts there, with its end."""
    for end in range(start + 1, min(start + _LONGEST_CLAUSE + 1, len(words))):
        said = " ".join(words[start:end]) + " "
        if said == f"{_MARK} " or (_MARK not in said and POLITE.fullmatch(said)):
            yield end, Clause.COURTESY
        for clause, pattern in _patterns().items():
            if pattern.fullmatch(said) and _is_in_place(clause, words, start, end):
                yield end, clause


def _is_in_place(clause: Clause, words: list[str], start: int, end: int) -> bool:
    if clause is Clause.JOINT:  # "Go ahead and" was sent before it was finished.
        return words[end] not in (_MARK, "")
    if clause is not Clause.ALONE:
        return clause is not Clause.OPENER or not start
    opens = not start or words[start - 1] in (_MARK, "yes", "ok")
    return opens and (words[end] in (_MARK, "", "thanks") or words[end].isdigit())


def _may_end(words: list[str], end: int, clauses: frozenset[Clause]) -> bool:
    if Clause.ASIDE in clauses and Clause.FIRM not in clauses:
        return False
    last = words[end - 1] if end else ""
    return not (words[end].isalpha() and last in _table()["words"]["take_an_object"].split())


def _tokens(text: str) -> Iterator[_Token]:
    """Ends with an empty word, which stands where the reading must stop."""
    for found in _TOKEN.finditer(text):
        if found.start() > _LONGEST_TEXT:
            yield _Token("", found.start())
            return
        if found["word"]:
            yield from _words(found["word"], found.start())
        elif not found["space"]:
            yield _Token(_MARK if found["mark"] else "?", found.start())
    yield _Token("", len(text))


def _words(typed: str, start: int) -> Iterator[_Token]:
    word = re.sub("['’]", "", typed.lower())
    head, hyphen, tail = typed.partition("-")
    if hyphen and word not in _spellings():  # "Approved-thx"
        yield from (*_words(head, start), _Token(_MARK, start + len(head)))
        yield from _words(tail[:_LONGEST_TEXT], start + len(head) + 1)
    else:
        drawn_out = (re.sub(r"(.)\1{2,}", letters, word) for letters in (r"\1", r"\1\1"))  # "Yesss"
        usual = next(filter(None, map(_spellings().get, (word, *drawn_out))), None)
        usual = usual or re.sub("['’]s$", " is", typed.lower())
        yield from (_Token(each, start) for each in usual.split())


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files("bot.approvals").joinpath("grammar.toml").read_text(encoding="utf-8"))


@cache
def _spellings() -> dict[str, str]:
    lists = _table()["words"]
    usual = {each: word for word, others in _table()["spellings"].items() for each in others.split()}
    real = {*lists["mistyped"].split(), *lists["not_slips"].split()}
    slips = ((slip, word) for word in lists["mistyped"].split() for slip in _slips(word))
    mended = {slip: usual.get(word, word) for slip, word in slips if slip not in real}
    return mended | {word: word for word in lists["mistyped"].split()} | usual


def _slips(word: str) -> Iterator[str]:
    for at in range(1, len(word)):
        yield word[: at - 1] + word[at] + word[at - 1] + word[at + 1 :]
        yield word[: at + 1] + word[at:]
        if word[at - 1] == word[at]:  # A double letter is typed once, or the next is doubled instead.
            yield from (word[:at] + word[at + 1 :], word[:at] + word[at + 1 : at + 2] + word[at + 1 :])
        if len(word) > 4:  # A shorter word less a letter is mostly another word.
            yield word[:at] + word[at + 1 :]
        if len(word) > 6 and at < len(word) - 1:  # Not the last: "approver".
            yield from (word[:at] + letter + word[at + 1 :] for letter in ascii_lowercase)


@cache
def _patterns() -> dict[Clause, re.Pattern[str]]:
    return {Clause(name): re.compile(_expanded(rule)) for name, rule in _table()["clauses"].items()}


def _expanded(rule: str) -> str:
    """As a regular expression over words that each end in a space."""
    signs = {"(": "(?:", "[": "(?:", ")": ")", "]": ")?", "|": "|"}

    def piece(found: re.Match[str]) -> str:
        if found["part"]:
            return f"(?:{_expanded(_table()['parts'][found['part']])})"
        return signs.get(found[0]) or re.escape(found[0]) + " "

    return "".join(map(piece, re.finditer(r"<(?P<part>\w+)>|[][()|]|[^][()|<\s]+", rule)))
