"""Finds the lines of a body that are marked as quoted with ">"."""

import re

from bot.mail.reading.header_blocks import INVISIBLE

MAX_OPENING_CHARACTERS = 400  # Of a banner or an attribution. No pattern sees more, so all stay quick.
GROUPWISE = re.compile(r">>> [^>]{1,150}(?:> )?[\d/.-]{6,10} [\d:]{4,8}(?: [AP]M)? >>>")
_QUOTE_MARK = re.compile(rf"(?!{GROUPWISE.pattern}) {{0,4}}>(?!From )")  # ">From " is an mbox's escape.


def is_quoted(line: str) -> bool:
    return ">" in line and _QUOTE_MARK.match(line) is not None


def next_filled(lines: list[str], index: int) -> int:
    while index < len(lines) and not lines[index].strip(INVISIBLE):
        index += 1
    return index


def quote_follows(lines: list[str], index: int) -> bool:
    index = next_filled(lines, index)
    return index < len(lines) and (is_quoted(lines[index]) or lines[index].startswith("| "))
