"""The little that transport needs from a message's bytes."""

import re
from email.utils import getaddresses

from bot.model.letter import STAMP_HEADER

_BLANK_LINE = re.compile(rb"\n\r?\n")
_ONE_ADDRESS = re.compile(r'[^\x00-\x20\x7f<>@,;:"()\\]+@[^\x00-\x20\x7f<>@,;:"()\\]+')


def header_block(raw: bytes) -> bytes:
    blank = _BLANK_LINE.search(raw)
    return raw[: blank.end()] if blank else raw


def header_of(raw: bytes, name: str) -> str:
    """The topmost header of this name, unfolded and not decoded."""
    found = re.search(rb"(?im)^%s:(.*(?:\n[ \t].*)*)" % name.encode(), header_block(raw))
    return " ".join(found[1].decode(errors="replace").split()) if found else ""


def stamp_of(raw: bytes) -> str:
    return header_of(raw, STAMP_HEADER)


def addresses_in(raw: bytes, name: str) -> list[str]:
    return [address for _, address in getaddresses([header_of(raw, name)]) if address]


def is_one_address(text: str) -> bool:
    return bool(_ONE_ADDRESS.fullmatch(text))
