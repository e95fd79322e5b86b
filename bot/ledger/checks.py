"""Verification, which needs no storage."""

from collections.abc import Iterable

from bot.ledger.records import Head, Record, hash_body, hash_record


class Mismatch(Exception):
    """Says which record fails, and how."""


def check_record(record: Record) -> None:
    """Checks that a record's content is what its hash was made from."""
    project, seq, at, type, body, salt, body_hash, prev, own_hash = record
    if body is not None and hash_body(body, salt or "") != body_hash:
        raise Mismatch(f"{project} record {seq}: its body is not the one that was recorded")
    if (computed := hash_record(project, seq, at, type, body_hash, prev)) != own_hash:
        raise Mismatch(f"{project} record {seq}: its hash is {own_hash}, but its content gives {computed}")


def check_chain(project: str, records: Iterable[Record]) -> Head:
    """Checks that the records are one whole chain from the first. Returns its head."""
    seq, last_hash = Head(project)[1:]
    for record in records:
        if record.project != project or record.seq != seq + 1:
            raise Mismatch(f"{project} record {seq + 1} is missing")
        if record.prev != last_hash:
            raise Mismatch(f"{project} record {record.seq} does not follow from the record before it")
        check_record(record)
        seq, last_hash = record.seq, record.hash
    return Head(project, seq, last_hash)


def check_head(head: Head, stored: Record | None) -> None:
    """Checks that a chain still holds a head that was sent out; `stored` is its record of that number."""
    if stored is None:
        raise Mismatch(f"{head.project} has no record {head.seq}: the ledger has been cut short")
    if stored.hash != head.hash:
        raise Mismatch(f"{head.project} record {head.seq} is {stored.hash} in the ledger, not {head.hash}")
