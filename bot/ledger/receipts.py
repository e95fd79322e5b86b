"""Heads and records in the forms in which they leave the machine."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from bot.ledger.checks import Mismatch
from bot.ledger.records import Head, Record, canonical

# The line is over 72 characters long, so a mail program may break it, and quote both parts.
_BREAK = r"[ \t]{0,4}\r?\n[ \t>]{0,20}"
_HEAD = re.compile(rf"ledger:([\w.-]{{1,64}}):(\d+):((?:\w(?:{_BREAK})?){{63}}\w\b|\w*)", re.ASCII)
_HASH = re.compile("[0-9a-f]{64}")
_LAST_SEQ = 2**31 - 1


def head_line(head: Head) -> str:
    return f"ledger:{head.project}:{head.seq}:{head.hash}"


def heads_in(text: str) -> list[Head]:
    """A damaged head is a mismatch, so that a whole one beside it cannot vouch for it."""
    heads = []
    for key, seq, broken in _HEAD.findall(text):
        digest = re.sub(_BREAK, "", broken)
        if len(seq) > 10 or not 0 < int(seq) <= _LAST_SEQ or not _HASH.fullmatch(digest):
            raise Mismatch(f"a ledger head of {key} is damaged or cut short")
        heads.append(Head(key, int(seq), digest))
    return list(dict.fromkeys(heads))


def receipt(record: Record) -> dict[str, object]:
    """A record as JSON, with all that is needed to check it."""
    return record._asdict() | {"body": None if record.body is None else json.loads(record.body)}


def receipts_in(text: str) -> Iterator[Record]:
    """Each of the JSON objects that the text consists of."""
    decoder, text = json.JSONDecoder(object_pairs_hook=_without_repeats), text.strip()
    position = 0
    while text.startswith("{", position):
        try:
            fields, position = decoder.raw_decode(text, position)
            record = from_receipt(fields)
        except (ValueError, RecursionError):
            raise Mismatch("the receipt is damaged or cut short: it is not whole JSON") from None
        yield record
        while text[position : position + 1].isspace():
            position += 1
    if 0 < position < len(text):
        raise Mismatch("something that is no receipt follows the receipt")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A person reads the first of a repeated key, and a parser the last."""
    if repeated := [key for key, times in Counter(key for key, _ in pairs).items() if times > 1]:
        raise Mismatch(f"the receipt gives {json.dumps(repeated[0][:40])} twice")
    return dict(pairs)


def from_receipt(fields: object) -> Record:
    if not isinstance(fields, dict):
        raise Mismatch("a receipt is one JSON object")
    if missing := [name for name in Record._fields if name not in fields]:
        raise Mismatch(f"the receipt lacks {', '.join(missing)}")
    if added := [name for name in fields if name not in Record._fields]:
        raise Mismatch(f"{json.dumps(added[0][:40])} was added to the receipt: no record has it")
    is_withheld = fields["body"] is None and fields["salt"] is None
    is_sound = {
        "seq": type(fields["seq"]) is int and 0 < fields["seq"] <= _LAST_SEQ,
        "body": is_withheld or isinstance(fields["body"], dict),
        "salt": is_withheld or _is_plain(fields["salt"]),
        **{name: _is_plain(fields[name]) for name in ("project", "at", "type", "body_hash", "prev", "hash")},
    }
    if damaged := [name for name, sound in is_sound.items() if not sound]:
        raise Mismatch(f"the receipt's {damaged[0]} is damaged")
    return Record(**fields)._replace(body=None if is_withheld else canonical(fields["body"]))


def _is_plain(value: object) -> bool:
    """Safe to look up and to print, which a lone surrogate or a control character is not."""
    return isinstance(value, str) and len(value) <= 200 and value.isprintable()
