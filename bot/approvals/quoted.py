"""Finds what a member typed in or below the mail that their reply quotes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, groupby, pairwise

from bot.approvals.banners import refusals_in_warnings
from bot.approvals.courtesies import WORDS
from bot.approvals.grammar import without_assent
from bot.approvals.names import Writer, may_instruct
from bot.approvals.signatures import Line, classify, line_key
from bot.approvals.word_runs import Runs, runs_in, unmarked, without_links, words_in
from bot.mail.reading.gateways import without_insertions, without_warning
from bot.mail.reading.header_blocks import CLOCK
from bot.mail.reading.languages import any_of, months_by_name, words
from bot.mail.reading.limits import Allowance
from bot.mail.reading.openings import opening_at
from bot.mail.reading.quotes import lines_of, passages
from bot.mail.reading.taglines import without_tagline
from bot.model.letter import Letter

_MAX_FOREIGN_WORDS = 8  # In one line. In some scripts each sign is a word.
_PHRASES = map(words, ("from", "date", "subject", "to", "other", "original", "on", "wrote", "said", "re"))
_OPENING_WORDS = WORDS["in_openings"] | {
    word for word in (*words_in(" ".join(chain(*_PHRASES))), *months_by_name()) if not may_instruct(word)
}
_ON = re.compile(rf"^{any_of('on')} ", re.IGNORECASE)
_ENGLISH_DAY = re.compile(r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|[A-Z][a-z]+day),")
_LABEL = re.compile(r"^\W*[^\W\d]+(?: [^\W\d]+)?\W{0,2}[:：](?=.*\w)")
_ADDRESS = re.compile(r"(?<![\w.+=-])[\w.+=-]++@[\w.-]+")
_DATE = re.compile(r"(?:\W*+[^\W\d]++){0,2}\W*+\d++(?:(?:\W*+[^\W\d]++){0,3}\W*+\d++){2,7}")
_CUT_SHORT = re.compile(
    r"[\[<](?:snip|quoted text hidden|message clipped)[\]>](?: +view entire message)?", re.I
)


def typed_in_quote(
    letter: Letter, writer: Writer, renderings: Sequence[Runs], thread: Runs, subjects: str = ""
) -> list[str]:
    """The words in its quoted part that no mail program, gateway or earlier mail accounts for.

    `renderings` are those of the notice that it answers, and `thread` is the mail before that.
    """
    lines = _quoted_lines(letter)
    while lines and (not lines[-1] or line_key(lines[-1]) in writer.signature):
        del lines[-1]
    bare = [_CUT_SHORT.sub("", line) for line in without_links(lines)]
    openings = _openings(lines)
    if len(set(openings.values())) < 2:
        thread = Runs()  # It is not quoted, so any words from it have been typed again.
    names = {*words_in(f"{writer.names} {letter.subject} {subjects}".casefold())}
    found: list[list[str]] = []
    for rendering in renderings:
        strange = _strange_words(bare, rendering + thread)
        for index in openings:
            if strange[index]:
                strange[index] = _strange_in_opening(bare[index], names)
        found.append(_remarks(bare, strange, writer))
    return min(found, key=lambda remarks: sum(map(len, remarks)))


def _quoted_lines(letter: Letter) -> list[str]:
    """All lines, with a blank for each of the member's own, which are judged with their answer."""
    lines = lines_of(without_insertions(letter.text))
    passage = next(passages(lines, Allowance()))
    own = set(passage.own)
    above = ["" if line in own else line for line in lines[: passage.end]]
    return unmarked("\n".join(above + lines[passage.end :]))


def _openings(lines: list[str]) -> dict[int, int]:
    """For each line of an attribution or a header block, where that starts."""
    starts: dict[int, int] = {}
    for index, line in enumerate(lines):
        if line and index not in starts:
            opening = opening_at(lines, index)
            end = opening.end if opening else index
            if "@" in lines[min(end, len(lines) - 1)] and _is_header_block(lines[end : end + 4]):
                end += 4
            starts |= dict.fromkeys(range(index, end), index)
    return starts


def _is_header_block(lines: list[str]) -> bool:
    """By its shape, for a language that is not known."""
    return len(lines) == 4 and all(map(_LABEL.match, lines)) and bool(CLOCK.search(lines[1]))


def _strange_words(lines: Sequence[str], known: Runs) -> list[list[str]]:
    """Each line's words that are in no known run. A run that stands more often than it did is not known."""
    worded = [words_in(line) for line in lines]
    runs = list(runs_in(list(chain(*worded))))
    seen = Counter(run for run, _ in runs)
    matched = [places for run, places in runs if seen[run] <= known[run]]
    covered, joined = set(chain(*matched)), {place for places in matched for place in places[1:]}
    # A "no" typed beside a "no" would pass for the end of one run and the start of the next.
    neighbours = enumerate(pairwise(map(str.casefold, chain(*worded))), 1)
    covered -= {place for place, (one, other) in neighbours if one == other and place not in joined}
    strange, start = [], 0
    for line in worded:
        strange.append([word for place, word in enumerate(line, start) if place not in covered])
        start += len(line)
    return strange


def _strange_in_opening(line: str, names: set[str]) -> list[str]:
    """A label and a date may be in any language. The rest is names, addresses and the subject."""
    line = _ADDRESS.sub("", line)
    if line.startswith("---") and _OPENING_WORDS.isdisjoint(words_in(line.casefold())):
        return []  # "Original message", in a language that is not known.
    rest = _ON.sub("", _LABEL.sub("", line))
    said = (word for word in words_in(rest) if not word.isdigit())
    strange = [
        word for word in said if word.casefold() not in names and word.casefold() not in _OPENING_WORDS
    ]
    if not CLOCK.search(line) or _ENGLISH_DAY.search(line) or len(strange) > _MAX_FOREIGN_WORDS:
        return strange
    foreign = words_in(date[0]) if (date := _DATE.search(rest)) else []
    if line.endswith(":") and not _ON.match(line):
        foreign += [word for word in strange if word == word.lower()]  # Its way to say "wrote".
    return [word for word in strange if word not in foreign or not word.isalpha() or may_instruct(word)]


def _remarks(lines: Sequence[str], strange: Sequence[list[str]], writer: Writer) -> list[str]:
    """Whole new lines may be a gateway's banner and, below the quote, a signature."""
    is_new = [len(each) * 2 >= len(words_in(line)) for line, each in zip(lines, strange, strict=True)]
    remarks: list[str] = []
    for new, group in groupby(range(len(lines)), is_new.__getitem__):
        indexes = list(group)
        if not new:
            remarks += [" ".join(strange[index]) for index in indexes if strange[index]]
            continue
        harmless = {Line.COURTESY, Line.BANNER}
        if indexes[-1] == len(lines) - 1:
            harmless |= {Line.NAME, Line.DETAIL}
        text = "\n".join(without_tagline(lines[index]) if strange[index] else "" for index in indexes)
        remarks += refusals_in_warnings(text)
        added = without_warning(text).split("\n")
        for line, kind in zip(added, classify(added, writer, without_assent), strict=True):
            if kind not in harmless and line_key(line) not in writer.signature:
                remarks.append(line.strip())
    return remarks
