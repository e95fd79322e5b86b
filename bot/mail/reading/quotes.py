"""Parts a body into what its author wrote and the earlier messages that it carries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bot.mail.reading.limits import MAX_EXAMINED_LINES, MAX_LINES, MAX_PARTS, Allowance, Unreadable
from bot.mail.reading.openings import Opening, is_quoted, next_filled, opening_at, unjoined

_ONE_MARK = re.compile(r"^ {0,4}> ?")
_WRAP_WIDTH = 60  # A quoted line as long as this may have been broken by a mail program.


@dataclass(slots=True)
class Quote:
    """Lines marked with ">", with the opening above them if there is one."""

    opening: Opening | None
    marked: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [_ONE_MARK.sub("", line) for line in self.marked]


@dataclass(slots=True)
class Passage:
    """One message's share of a body: from its opening to the next whose text is not marked as a quote."""

    opening: Opening | None
    start: int
    end: int = 0
    own: list[str] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)


def lines_of(text: str) -> list[str]:
    if text.count("\n") >= MAX_LINES:
        raise Unreadable(f"The message's text has more lines than the limit of {MAX_LINES:,}.")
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
        if not lines[index]:
            passage.own.append("")
            index += 1
        elif is_quoted(lines[index]):
            if not passage.quotes:
                passage.quotes.append(Quote(None))
            end = _end_of_quote(lines, index)
            passage.quotes[-1].marked += lines[index:end]
            passage.own.append("")
            index = end
        elif opening := opening_at(lines, index):
            below = next_filled(lines, opening.end)
            if not opening.fields and below < len(lines) and is_quoted(lines[below]):
                passage.quotes.append(Quote(opening))
            else:
                passage.end = index
                yield passage
                passage = Passage(opening, below)
            index = below
        else:
            passage.own.append(lines[index])
            index += 1
    passage.own += lines[index:]
    passage.end = len(lines)
    yield passage


def _end_of_quote(lines: list[str], start: int) -> int:
    for index in range(start + 1, len(lines)):
        if (
            lines[index][:2] not in ("> ", ">")
            and not is_quoted(lines[index])
            and not _is_broken_off(lines, index)
        ):
            return index
    return len(lines)


def _is_broken_off(lines: list[str], index: int) -> bool:
    """The tail of a long quoted line that was wrapped without its mark."""
    above, line = lines[index - 1].rstrip(), lines[index]
    is_inside = index + 1 < len(lines) and is_quoted(lines[index + 1])
    return is_inside and len(above) >= _WRAP_WIDTH and above[-1] not in ".?!:" and not line[:1].isupper()
