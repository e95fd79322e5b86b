"""Splits a body into what its author wrote and the earlier messages that it carries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from bot.mail.reading.dates import written_date
from bot.mail.reading.gateways import without_warning
from bot.mail.reading.limits import MAX_EXAMINED_LINES, MAX_PARTS, Allowance
from bot.mail.reading.marks import Opening, is_quoted, next_filled
from bot.mail.reading.openings import opening_at, unjoined
from bot.model.letter import DOUBT_LABEL

_ONE_MARK = re.compile(r"^ {0,4}> ?")
_TOP_LINES = 12
_WRAP_WIDTH = 60  # A quoted line as long as this may have been broken by a mail program.
# A help desk's notice repeats a ticket's comments, each under a rule and "Ann, 3 May 2027, 10:00".
_TICKET_NOTICE = re.compile(r"Your (?:request|ticket|case) \S{1,20} (?:has been|was) \w+", re.IGNORECASE)
_HEADING = re.compile(r"[^\d]{2,80}, .{6,30}\d:\d\d.{0,15}")


@dataclass(slots=True)
class Quote:
    """Lines marked with ">", with the opening above them if there is one."""

    opening: Opening | None
    marked: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [_ONE_MARK.sub("", line) for line in self.marked]


@dataclass(slots=True)
class Passage:
    """The lines of one message in a body. It ends where an earlier message starts without ">" marks."""

    opening: Opening | None
    start: int
    end: int = 0
    own: list[str] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    is_ticket: bool = False  # A help desk's notice, which lists the older comments below the newest.
    commented: datetime | None = None  # When the comment that is being read was written.


def lines_of(text: str) -> list[str]:
    lines = text.split("\n")
    if "wrote:" not in text and "-----" not in text:
        return lines
    examined = enumerate(lines[:MAX_EXAMINED_LINES])
    suspects = [at for at, line in examined if ("wrote:" in line or "-----" in line) and line[:2] != "> "]
    for at in reversed(suspects[:MAX_PARTS]):
        lines[at : at + 1] = unjoined(lines[at])
    return lines


def passages(lines: list[str], allowance: Allowance) -> Iterator[Passage]:
    """The author's passage, then each earlier one. Answers between marked quotes are the author's."""
    passage = Passage(None, 0)
    index = 0
    while index < len(lines) and allowance.lines > 0:
        allowance.lines -= 1
        if is_quoted(lines[index]):
            if not passage.quotes:
                passage.quotes.append(Quote(None))
            end = _end_of_quote(lines, index)
            passage.quotes[-1].marked += lines[index:end]
            passage.own.append("")
            index = end
        elif lines[index] and (opening := _opening(passage, lines, index)):
            below = next_filled(lines, opening.end)
            if not opening.fields and below < len(lines) and is_quoted(lines[below]):
                passage.quotes.append(Quote(opening))
            else:
                passage.end = index
                yield passage
                passage = Passage(opening, below, is_ticket=passage.is_ticket, commented=passage.commented)
            index = below
        else:
            passage.own.append(lines[index])
            index += 1
    passage.own += lines[index:]
    passage.end = len(lines)
    yield passage


def _opening(passage: Passage, lines: list[str], index: int) -> Opening | None:
    """As `opening_at`, but a help desk's own notice is no quote, and its older comments are."""
    if passage.is_ticket and (written := _comment_time(lines, index)):
        is_older = passage.commented is not None and written < passage.commented
        passage.commented = written
        return Opening(index + 1, attribution=lines[index]) if is_older else None
    is_near_top = index - passage.start < _TOP_LINES
    if is_near_top and _TICKET_NOTICE.match(lines[index]):
        passage.is_ticket = True
    opening = opening_at(lines, index)
    if opening and opening.is_reply_marker and is_near_top and not without_warning("\n".join(passage.own)):
        passage.is_ticket = True  # Nothing is typed above the line, so this is the notice and not a reply.
        return None
    return opening


def _comment_time(lines: list[str], index: int) -> datetime | None:
    """When the comment was written, if this line is its heading."""
    is_under_rule = any(line.startswith(("-----", "_____")) for line in lines[max(index - 2, 0) : index])
    written = written_date(lines[index], None) if is_under_rule and _HEADING.fullmatch(lines[index]) else None
    return written and written.replace(tzinfo=None)


def typed_lines(lines: list[str], own: Passage, earlier: list[Passage]) -> list[str]:
    """The author's lines, then those that were left out on a guess.

    Each of the latter is labelled, so that it can put a yes in doubt and can never be one.
    """
    guessed = _guessed_quotes(own)
    for passage in earlier:
        if passage.opening and not passage.opening.is_certain:
            guessed.append(passage.opening.attribution)
        elif not any(map(is_quoted, lines[passage.start : passage.end][:1])):
            break  # In an unmarked quote, nothing tells the sender's words from the rest.
        guessed += passage.own + _guessed_quotes(passage)
    return own.own + [DOUBT_LABEL + line for line in guessed if line.strip()]


def _guessed_quotes(passage: Passage) -> list[str]:
    openings = [quote.opening for quote in passage.quotes if quote.opening]
    unmarked = [line for quote in passage.quotes for line in quote.marked if not is_quoted(line)]
    return [opening.attribution for opening in openings if not opening.is_certain] + unmarked


def _end_of_quote(lines: list[str], start: int) -> int:
    for index in range(start + 1, len(lines)):
        is_marked = lines[index][:2] in ("> ", ">") or is_quoted(lines[index])
        if not is_marked and not _is_broken_off(lines, index):
            return index
    return len(lines)


def _is_broken_off(lines: list[str], index: int) -> bool:
    """The tail of a long quoted line that was wrapped without its mark."""
    above, line = lines[index - 1].rstrip(), lines[index]
    is_inside = index + 1 < len(lines) and is_quoted(lines[index + 1])
    return is_inside and len(above) >= _WRAP_WIDTH and above[-1] not in ".?!:" and not line[:1].isupper()
