"""What marks an earlier message in a body: an opening above it, and ">" before its lines."""

import re
from dataclasses import dataclass, field

Fields = dict[str, str]  # By "from", "date", "subject", "to" or "other".

INVISIBLE = " \t\xa0\ufeff\u200b\u200e\u200f\u202a\u202b\u202c"
GROUPWISE = re.compile(r">>> [^>]{1,150}(?:> )?[\d/.-]{6,10} [\d:]{4,8}(?: [AP]M)? >>>")
_QUOTE_MARK = re.compile(rf"(?!{GROUPWISE.pattern}) {{0,4}}>(?!From )")  # ">From " is an mbox's escape.


@dataclass(slots=True)
class Opening:
    end: int  # The first line after it.
    fields: Fields = field(default_factory=dict)
    attribution: str = ""  # In one line.
    says_forwarded: bool = False
    is_reply_marker: bool = False  # A help desk's "Reply above this line".
    is_certain: bool = True  # If not, it may be the sender's own "change what you wrote:".


def is_quoted(line: str) -> bool:
    return ">" in line and _QUOTE_MARK.match(line) is not None


def next_filled(lines: list[str], index: int) -> int:
    while index < len(lines) and not lines[index].strip(INVISIBLE):
        index += 1
    return index


def quote_follows(lines: list[str], index: int) -> bool:
    index = next_filled(lines, index)
    return index < len(lines) and (is_quoted(lines[index]) or lines[index].startswith("| "))
