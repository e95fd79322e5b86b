"""Parses header values. Encoded words are decoded last, so that a name cannot pass for an address."""

import re
from binascii import a2b_qp
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from bot.mail.reading.encodings import from_base64, one_line, to_text

_ENCODED_WORD = r"=\?([^?\s*]{1,60})(?:\*[\w-]{1,20})?\?([bBqQ])\?([^?]*+)\?="
_ENCODED = re.compile(rf"{_ENCODED_WORD}(?:\s++(?={_ENCODED_WORD}))?")
_ID = re.compile(r"<([^<>]+)>")
_COMMENT = r"\((?:[^()\\]++|\\.){0,40}+\)"
_LOCAL = r"[^\s<>()\[\],;:\"@]"
ADDRESS = re.compile(rf"(?<!{_LOCAL}){_LOCAL}{{1,254}}+@[\w-]++(?:\.[\w-]++)*+")
_TOKEN = re.compile(
    r'(?P<quoted>"(?:[^"\\]++|\\.){0,40}+"(?!@))'
    rf"|(?P<comment>{_COMMENT})|<(?P<angled>[^<>]*+)>|(?P<comma>[,;])"
    r"|=\?[^?\s]++\?[bBqQ]\?[^?]*+\?=|[^\"(<,;\s]++|."
)
_SPACE_OR_COMMENT = re.compile(rf"{_COMMENT}|\s")


class Person(NamedTuple):
    name: str
    address: str


NOBODY = Person("", "")


def decoded(value: str) -> str:
    """RFC 2047. Neighbouring words are joined as bytes, since senders cut characters in two."""
    if "=?" not in value:
        return one_line(value)
    pieces: list[tuple[str, bytes]] = []
    position = 0
    for word in _ENCODED.finditer(value):
        if word.start() > position:
            pieces.append(("", value[position : word.start()].encode()))
        data = word[3].encode()
        pieces.append((word[1].lower(), a2b_qp(data, header=True) if word[2] in "qQ" else from_base64(data)))
        position = word.end()
    pieces.append(("", value[position:].encode()))
    runs = groupby(pieces, key=lambda piece: piece[0])
    return one_line("".join(to_text(b"".join(data for _, data in run), charset) for charset, run in runs))


def people_in(value: str) -> tuple[Person, ...]:
    """An address list, read loosely. Nothing inside quotes, a comment or an encoded word is an address."""
    return _remembered_people(value) if len(value) < 1000 else _people(value)


def _people(value: str) -> tuple[Person, ...]:
    people: list[Person] = []
    words: list[str] = []
    bare: list[str] = []  # Addresses without <>. They are part of the name if one with <> follows.
    for token in _TOKEN.finditer(value + ","):
        kind, text = token.lastgroup, token[0]
        if kind == "angled":
            address = _SPACE_OR_COMMENT.sub("", token[kind]).rpartition(":")[2]  # Past a route or "mailto:".
            if "@" in address:
                people.append(Person(decoded("".join(words)).strip(" ,'"), one_line(address).lower()))
                words, bare = [], []
        elif kind == "comma" and bare:
            people += [Person("", address.lower()) for address in bare]
            words, bare = [], []
        elif kind == "quoted":
            words.append(text[1:-1].replace('\\"', '"'))
        elif kind != "comment":
            words.append(text)
            if "@" in text and not text.startswith("=?") and (found := ADDRESS.search(text)):
                bare.append(found[0].lstrip("'"))
    return tuple(people)


_remembered_people = lru_cache(maxsize=4096)(_people)  # Most mail has the same few addresses.


def ids_in(value: str) -> list[str]:
    """Message ids, taken as written: real ones break the grammar, and some lack their brackets."""
    found = _ID.findall(value) or [word for word in value.split() if "@" in word]
    return [tidy for each in found if (tidy := "".join(each.split()))]


def sent_at(value: str) -> datetime | None:
    """A Date header. One without a zone counts as UTC."""
    try:
        moment = parsedate_to_datetime(value[:200])
    except (ValueError, OverflowError, IndexError):
        return None
    if not 1900 < moment.year < 9000:  # Date arithmetic would overflow.
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
