"""Checks the live chains, and what left them earlier: receipts, and heads in mail and packs."""

import json
from collections.abc import Iterator

from bot.ledger.checks import Mismatch, check_chain, check_head, check_record
from bot.ledger.receipts import from_receipt, heads_in
from bot.ledger.records import Head, Record
from bot.mail.reading import Unreadable, read_letter
from bot.model.wording import count
from bot.store.tables.home import RecordRow, Tombstone
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx


def check_ledgers(tx: Tx, project: str | None = None) -> list[Head]:
    """Every chain that has records or should have, or just that one."""
    keys = [project] if project else sorted({*tx.chains(), *(row.key for row in tx.find(ProjectRow))})
    heads = [check_chain(key, tx.records(key)) for key in keys]
    for head in heads:
        if head.seq == 0 and tx.get(ProjectRow, head.project):
            raise Mismatch(f"{head.project} has no records: its ledger has been emptied")
    return heads


def check_against_live(tx: Tx, head: Head) -> None:
    """That the live chain still has this head. It shows no more until that chain is checked as well."""
    if stone := tx.get(Tombstone, head.project):
        if (stone.seq, stone.hash) != head[1:]:
            raise Mismatch(f"{head.project} was deleted; only its last hash is kept, of record {stone.seq}")
    elif tx.head(head.project).seq == 0:
        raise Mismatch(f"this home has no ledger for {head.project}")
    else:
        stored = next(tx.records(head.project, RecordRow.seq == head.seq), None)
        check_head(head, stored)
        if stored:
            check_record(stored)


def check_receipt(tx: Tx, text: str, only_project: str | None = None) -> str:
    """A forger can make a receipt's hashes agree with each other, so it is held against the live chain."""
    records = list(_receipts_in(text))
    if not records:
        raise Mismatch("this is no receipt: a receipt is one JSON object, from { to }")
    for record in records:
        if only_project and record.project != only_project:
            raise Mismatch("this receipt is not from this project")
        check_record(record)
        check_against_live(tx, record.head)
    first, *others = records
    if others:
        return f"all {len(records):,} receipts match the ledger."
    return f"it matches {first.project} record {first.seq}, {first.type}, of {first.at}."


def _receipts_in(text: str) -> Iterator[Record]:
    decoder, rest = json.JSONDecoder(), text.strip()
    position = 0
    while rest.startswith("{", position):
        try:
            fields, position = decoder.raw_decode(rest, position)
        except (ValueError, RecursionError):
            raise Mismatch("the receipt is damaged or cut short: it is not whole JSON") from None
        yield from_receipt(fields)
        while rest[position : position + 1].isspace():
            position += 1
    if 0 < position < len(rest):
        raise Mismatch("something that is no receipt follows the receipt")


def check_file(tx: Tx, data: bytes) -> Iterator[str]:
    """A receipt, a mail that carries one, or a mail or text that carries heads."""
    text = data.decode("utf-8-sig", "replace")
    receipts = [text] if text.lstrip().startswith("{") else []
    if not receipts:
        try:
            letter = read_letter(data)
        except Unreadable:
            pass
        else:
            text = "\n".join((letter.text, *(each.text for each in letter.forwarded)))
            receipts = [
                a.data.decode("utf-8-sig", "replace") for a in letter.attachments if a.name.endswith(".json")
            ]
    heads = [] if receipts else heads_in(text)
    if not (receipts or heads):
        raise Mismatch("it holds no receipt and no ledger head; asks and digests end with one")
    for each in receipts:
        yield f"Receipt: {check_receipt(tx, each)}"
    for head in heads:
        check_against_live(tx, head)
    for key in sorted({head.project for head in heads}):
        [now] = check_ledgers(tx, key)
        seq = max(head.seq for head in heads if head.project == key)
        yield f"{key}: the ledger is unaltered up to record {seq}, and has {count(now.seq, 'record')} now."
