"""The little that transport needs from a message's bytes."""

import re

from bot.model.letter import STAMP_HEADER

_BLANK_LINE = re.compile(rb"\n\r?\n")
_STAMP = re.compile(rb"(?im)^%s:(.*(?:\n[ \t].*)*)" % STAMP_HEADER.encode())


def header_block(raw: bytes) -> bytes:
    blank = _BLANK_LINE.search(raw)
    return raw[: blank.end()] if blank else raw


def stamp_of(raw: bytes) -> str:
    found = _STAMP.search(header_block(raw))
    return " ".join(found[1].decode(errors="replace").split()) if found else ""
