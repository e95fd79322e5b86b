"""Heads and records in the forms in which they leave the machine."""

import json
import re

from bot.ledger.checks import Mismatch
from bot.ledger.records import Head, Record, canonical

_HEAD = re.compile(r"ledger:([\w.-]{1,64}):(\d{1,15}):([0-9a-f]{64})")


def head_line(head: Head) -> str:
    return f"ledger:{head.project}:{head.seq}:{head.hash}"


def heads_in(text: str) -> list[Head]:
    return list(dict.fromkeys(Head(key, int(seq), digest) for key, seq, digest in _HEAD.findall(text)))


def receipt(record: Record) -> dict[str, object]:
    """A record as JSON, with all that is needed to check it."""
    return record._asdict() | {"body": None if record.body is None else json.loads(record.body)}


def from_receipt(fields: object) -> Record:
    if not isinstance(fields, dict):
        raise Mismatch("a receipt is one JSON object")
    if missing := [name for name in Record._fields if name not in fields]:
        raise Mismatch(f"the receipt lacks {', '.join(missing)}")
    record = Record(*(fields[name] for name in Record._fields))
    if type(record.seq) is not int or not 0 < record.seq < 2**31 or not isinstance(record.project, str):
        raise Mismatch("the receipt's project or number is damaged")
    return record if fields["body"] is None else record._replace(body=canonical(fields["body"]))
