"""Checks the live chains, and what left them earlier: receipts, and heads in mail and packs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.ledger.checks import Mismatch, check_chain, check_head, check_record
from bot.ledger.receipts import head_line, heads_in, receipts_in
from bot.ledger.records import Head
from bot.mail.reading import Unreadable, read_letter
from bot.model.notice import Block, Code, Text
from bot.model.text import decode
from bot.model.wording import count
from bot.store.tables.home import RecordRow, Tombstone
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx


@dataclass(frozen=True, slots=True)
class Match:
    words: str
    is_partial: bool  # A body was withheld, and so went unchecked.

    def __str__(self) -> str:
        return self.words


class NotChecked(Mismatch):
    """It is nothing that this project's ledger could speak to, so it is no sign of tampering."""


def check_ledgers(tx: Tx, project: str | None = None) -> list[Head]:
    """Every chain that has records or should have, or just that one."""
    keys = [project] if project else sorted({*tx.chains(), *(row.key for row in tx.find(ProjectRow))})
    heads = [check_chain(key, tx.records(key)) for key in keys]
    for head in heads:
        if head.seq == 0 and tx.get(ProjectRow, head.project):
            raise Mismatch(f"{head.project} has no records: its ledger has been emptied")
    return heads


def check_against_live(tx: Tx, head: Head) -> None:
    """Checks that the live chain still has this head. The records before it need `check_ledgers`."""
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


def check_receipt(tx: Tx, text: str, only_project: str | None = None) -> Match:
    """A forger can make a receipt's hashes agree with each other, so it is held against the live chain."""
    records = list(receipts_in(text))
    if not records:
        raise Mismatch("this is no receipt: a receipt is one JSON object, from { to }")
    for record in records:
        if only_project and record.project != only_project:
            raise NotChecked("this receipt is not from this project: check it on its own project's page")
        check_record(record)
        check_against_live(tx, record.head)
    first, *others = records
    withheld = sum(record.body is None for record in records)
    if others:
        words = f"all {len(records):,} receipts match the ledger."
        unchecked = f" What {withheld:,} of them say went unchecked, because their bodies are withheld."
    else:
        words = f"it matches {first.project} record {first.seq}, {first.type}, of {first.at}."
        unchecked = " What it says went unchecked, because its body is withheld."
    return Match(words + (unchecked if withheld else ""), bool(withheld))


def check_file(tx: Tx, data: bytes) -> list[str]:
    """A receipt, a mail that carries one, or a mail or text that carries heads."""
    text = decode(data)
    receipts = [text] if text.lstrip().startswith("{") else []
    is_mail = False
    if not receipts:
        try:
            letter = read_letter(data)
        except Unreadable:
            pass
        else:
            text = "\n".join((letter.text, *(each.text for each in letter.forwarded)))
            receipts = [decode(a.data) for a in letter.attachments if a.name.endswith(".json")]
            is_mail = True
    heads = heads_in(text) if is_mail or not receipts else []
    if not (receipts or heads):
        raise Mismatch("it holds no receipt and no ledger head; asks and digests end with one")
    lines = [f"Receipt: {check_receipt(tx, each)}" for each in receipts]
    lines += _check_heads(tx, heads)
    if is_mail:
        lines[-1] += " The mail's own words went unchecked."
    return lines


def check_pasted(tx: Tx, text: str, project: str) -> Match:
    """A receipt, or text with that project's head in it. Nothing is said of other projects' heads."""
    if text.lstrip().startswith("{"):
        return check_receipt(tx, text, project)
    heads = heads_in(text)
    if not heads:
        raise NotChecked("this is neither a mail's “ledger:” line nor a receipt, which runs from { to }")
    own = [head for head in heads if head.project == project]
    if not own:
        raise NotChecked("this “ledger:” line is not from this project: check it on its own project's page")
    others = " Check the other projects' lines on their own pages." if own != heads else ""
    return Match(_check_heads(tx, own)[0].removeprefix(f"{project}: ") + others, False)


def _check_heads(tx: Tx, heads: Sequence[Head]) -> list[str]:
    """A line for each project."""
    for head in heads:
        check_against_live(tx, head)
    lines = []
    for key in sorted({head.project for head in heads}):
        [now] = check_ledgers(tx, key)
        seq = max(head.seq for head in heads if head.project == key)
        lines.append(
            f"{key}: the ledger is unaltered up to record {seq}, and has {count(now.seq, 'record')} now."
        )
    return lines


def ledger_heads(tx: Tx, projects: Iterable[str]) -> list[Block]:
    """A chain cannot show its own truncation, so its head is kept in members' mailboxes."""
    lines = "\n".join(head_line(tx.head(key)) for key in projects)
    return [Text("Keep this mail: it vouches for the ledger.", "muted"), Code(lines)]
