"""Records and their hashes: SHA-256 over RFC 8785 JSON."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime
from hashlib import sha256
from typing import NamedTuple

# Flat, with ASCII keys and no floats. For such values the standard encoder, set as below, writes exactly
# RFC 8785 at several times the speed of a general implementation; a property test holds it to one.
Value = str | int | bool | date | Sequence[str] | Sequence[int] | None
Body = Mapping[str, Value]

HOME_CHAIN = "_home"  # For what belongs to no project. No project's key begins with an underscore.


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def _iso(value: date) -> str:
    return timestamp(value) if isinstance(value, datetime) else value.isoformat()


canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=_iso).encode


class Head(NamedTuple):
    project: str
    seq: int = 0
    hash: str = "0" * 64


class Record(NamedTuple):
    project: str
    seq: int
    at: str
    type: str
    body: str | None  # Canonical JSON; None where it is withheld, as the salt is then.
    salt: str | None
    body_hash: str
    prev: str
    hash: str

    @property
    def head(self) -> Head:
        return Head(self.project, self.seq, self.hash)

    def withheld(self) -> "Record":
        return self._replace(body=None, salt=None)


def hash_body(body: str, salt: str) -> str:
    return _digest(f'{{"body":{body},"salt":{canonical(salt)}}}')


def hash_record(project: str, seq: int, at: str, type: str, body_hash: str, prev: str) -> str:
    fields = {"project": project, "seq": seq, "at": at, "type": type, "body_hash": body_hash, "prev": prev}
    return _digest(canonical(fields))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()


def next_record(head: Head, at: str, type: str, body: Body, salt: str) -> Record:
    text = canonical(body)
    body_hash = hash_body(text, salt)
    own_hash = hash_record(head.project, head.seq + 1, at, type, body_hash, head.hash)
    return Record(head.project, head.seq + 1, at, type, text, salt, body_hash, head.hash, own_hash)
