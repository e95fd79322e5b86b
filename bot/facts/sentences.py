"""Text to sentences: undoes hard wrapping, and reads a table's rows as if they were prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from bot.facts.clauses import Clause, clauses_of
from bot.facts.dates import When, find_dates, fold, plain_words
from bot.facts.meanings import MONTHS
from bot.facts.tokenizer import Term, cues_of, terms_of

LONGEST = 600  # Characters. Longer runs are cut, so the work on one sentence is bounded.
WRAPPED = 56  # A shorter line was ended by its writer.
KEPT = 500  # So many sentences are read only once: greetings, signatures and banners come again and again.

_ITEM = re.compile(r"[-*•·–] |\(?\w{1,2}[.)] |[A-Z][\w /()-]{0,30}:(?: |$)")
_STOP = re.compile(r"[.!?][\"')”]? ")
_ABBREVIATION = re.compile(
    r"\b(?:mr|mrs|ms|dr|st|approx|est|ref|rev|vs|e\.g|i\.e|inc|ltd|[ap]\.m)$"
    r"|\b(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|no|mon|tues?|wed|thu|thurs?|fri)(?=\. \d)",
    re.IGNORECASE,
)
_SIDE_BY_SIDE = re.compile(r"\d (?:\d|[A-Z][a-z]{2,8} \d)| [A-Z][a-z]{2,8} \d\d? [A-Z]")
_NUMBERED = re.compile(r"(?:[-*•·–]|\(?\w{1,2}\)|\d{1,2}\.) ")
_PASSED_OVER = frozenset({"old", "aside", "event", "wish"})


@dataclass
class Sentence:
    quote: str  # As written, with single spaces.
    text: str  # What is read: the quote, or a table's row with its heading.

    def __post_init__(self) -> None:
        self.folded = fold(self.text)
        self.words = plain_words(self.folded)
        self.is_question = "?" in self.text[-3:]

    @cached_property
    def dates(self) -> list[When]:
        return find_dates(self.folded)

    @cached_property
    def terms(self) -> list[Term]:
        return terms_of(self.folded, self.dates)

    @cached_property
    def cues(self) -> frozenset[str]:
        return cues_of(self.terms)

    @cached_property
    def clauses(self) -> list[Clause]:
        return clauses_of(self.terms)


@lru_cache(maxsize=1)  # A mail is read for its facts, then for the steps that it names.
def sentences_of(text: str) -> tuple[Sentence, ...]:
    return tuple(_sentences(text))


def _sentences(text: str) -> Iterator[Sentence]:
    headings: list[str] = []
    above = ""
    for line in _unwrapped(text):
        cells = _cells(line)
        quote = " ".join(line.split())
        if not cells and (row := _run_together_row(above, quote)):
            yield Sentence(quote, row)
        elif len(cells) < 2 or len(quote) > LONGEST:
            above = quote
            yield from _split(quote)
        elif headings and _is_under(headings, cells) and any(map(_has_date, cells)):
            yield Sentence(quote, _row_as_prose(headings, cells))
        else:
            if not any(map(_has_date, cells)) and len(cells) != len(headings) and _are_headings(cells):
                headings = cells
            yield from _split(quote) if ". " in quote else [Sentence(quote, ": ".join(cells))]


def _has_gap(line: str) -> bool:
    return "\t" in line or "|" in line or "   " in line


def _cells(line: str) -> list[str]:
    if len(line) > LONGEST or not _has_gap(line):
        return []
    cells = line.strip("| ").split("|") if "|" in line else line.split("\t" if "\t" in line else "  ")
    return [" ".join(cell.split()) for cell in cells if cell.strip() or "|" in line or "\t" in line]


def _are_headings(cells: list[str]) -> bool:
    cues = cues_of(terms_of(fold(" , ".join(cells[1:]))))
    dated = "date" in " ".join(cells).lower() or not cues.isdisjoint({"future", "old", "new", "finish"})
    return dated or len(cells) > 2


def _is_under(headings: list[str], cells: list[str]) -> bool:
    """A blank corner leaves the headings one short, and a blank last cell the row."""
    return abs(len(cells) - len(headings)) <= 1


def _has_date(cell: str) -> bool:
    return bool(find_dates(fold(": " + cell)))


def _row_as_prose(headings: list[str], cells: list[str]) -> str:
    """The row's name and status, then the one date that is news, under its heading."""
    words: list[str] = []
    dated: list[tuple[bool, bool, int, str]] = []
    for heading, cell in zip([""] * (len(cells) - len(headings)) + headings, cells, strict=False):
        cues = cues_of(terms_of(fold(heading)))
        if not _has_date(cell):
            if not heading.lower().startswith(("reason", "cause", "note", "comment", "remark")):
                words.append(cell)
        elif "new" in cues or cues.isdisjoint(_PASSED_OVER):
            dated.append(("start" not in cues, "new" in cues, len(dated), f"{heading}: {cell}"))
    if not dated:
        return words[0] if words else ""
    news = max(dated)[-1]
    if "past" in (cues := cues_of(terms_of(fold(" ".join(words[1:]))))) or "state" in cues:
        news = news.partition(": ")[2]  # Beside "Complete", a date under "Forecast" is the actual one.
    return f"{' '.join(words)} {news}"


def _run_together_row(above: str, line: str) -> str:
    """A row whose cells only a space parts, as in a PDF. Dates side by side give it away."""
    if len(line) > 200 or not _SIDE_BY_SIDE.search(line):
        return ""
    pairs = [pair for pair in pairwise(find_dates(fold(line))) if pair[0].end + 1 == pair[1].start]
    if not pairs:
        return ""
    order = [term.cues for term in terms_of(fold(above[:200])) if term.cues & {"old", "new", "future"}]
    news = pairs[0][0] if order and "old" in order[-1] and "old" not in order[0] else pairs[-1][1]
    status = [term.text for term in terms_of(fold(line[pairs[-1][1].end :]))[:1] if "state" in term.cues]
    return " ".join((line[: pairs[0][0].start], *(status or ["now"]), line[news.start : news.end]))


def _unwrapped(text: str) -> Iterator[str]:
    held: list[str] = []
    for line in map(str.strip, text.splitlines()):
        if held and not _continues(held[-1], line):
            yield " ".join(held)
            held = []
        if line and not line.startswith(">"):
            held.append(line)
    if held:
        yield " ".join(held)


def _continues(last: str, line: str) -> bool:
    if not line or _has_gap(last) or _has_gap(line):
        return False
    if last.endswith(":") and len(line) < 30 and ":" not in line and not _ITEM.match(line):
        return True  # A label, with its value below.
    if _ITEM.match(line) or line.startswith(">"):
        return False
    return WRAPPED <= len(last) <= 100 or (line[0].islower() and len(last) > 25)


@lru_cache(maxsize=32)  # A mail is read without its signature, and then with it.
def _split(paragraph: str) -> tuple[Sentence, ...]:
    return tuple(map(_as_written, _quotes_in(paragraph)))


def _quotes_in(paragraph: str) -> Iterator[str]:
    marker = _NUMBERED.match(paragraph)
    start = marker.end() if marker else 0
    stops = [stop.end() for stop in _STOP.finditer(paragraph, start) if not _abbreviates(paragraph, stop)]
    for end in (*stops, len(paragraph)):
        while start < end:
            cut = end if end - start <= LONGEST else paragraph.rfind(" ", start, start + LONGEST) + 1
            cut = cut if cut > start else start + LONGEST
            if quote := paragraph[start:cut].strip():
                yield quote
            start = cut


@lru_cache(maxsize=KEPT)
def _as_written(quote: str) -> Sentence:
    return Sentence(quote, quote)


def _abbreviates(paragraph: str, stop: re.Match[str]) -> bool:
    at = stop.start()
    word = paragraph[max(0, at - 8) : at].rpartition(" ")[2]
    if len(word) > 6 or paragraph[at] != ".":
        return False
    if word.isdigit():
        return len(word) <= 2 and paragraph[at + 2 : at + 5].lower() in MONTHS
    return bool(_ABBREVIATION.match(word) or _ABBREVIATION.match(word + paragraph[at : at + 3]))
