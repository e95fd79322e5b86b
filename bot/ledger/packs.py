"""An evidence pack: a zip whose chain ends in a record that lists every other file by its hash."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import file_digest, sha256
from itertools import chain
from lzma import LZMAError
from typing import IO
from zipfile import BadZipFile, ZipFile

from bot.ledger.checks import Mismatch, check_chain
from bot.ledger.receipts import receipt, receipts_in
from bot.ledger.records import Head, Record, canonical

CHAIN_FILE = "ledger.jsonl"
SEAL = "evidence.issued"
_LONGEST_LINE = 64 * 2**20
_LARGEST_FILE = 4 * 2**30


@dataclass(frozen=True, slots=True)
class Checked:
    head: Head
    files: int
    withheld: int


def add_file(pack: ZipFile, name: str, data: bytes) -> str:
    """Returns its line for the seal's `files`."""
    pack.writestr(name, data)
    return f"{sha256(data).hexdigest()} {name}"


def add_chain(pack: ZipFile, records: Iterable[Record]) -> None:
    with pack.open(CHAIN_FILE, "w", force_zip64=True) as file:
        for record in records:
            file.write(canonical(receipt(record)).encode() + b"\n")


def check_pack(file: IO[bytes]) -> Checked:
    try:
        with ZipFile(file) as pack:
            return _check(pack)
    except (BadZipFile, EOFError, OSError, ValueError, zlib.error, LZMAError, RuntimeError) as error:
        raise Mismatch(f"the pack is damaged: {error}") from None


def _check(pack: ZipFile) -> Checked:
    names = [info.filename for info in pack.infolist() if info.file_size or not info.is_dir()]
    if CHAIN_FILE not in names:
        raise Mismatch(f"it is no evidence pack: it has no {CHAIN_FILE}")
    if len(set(names)) < len(names) or any(info.file_size > _LARGEST_FILE for info in pack.infolist()):
        raise Mismatch("the pack holds a file twice, or one larger than any pack has")
    last: Record | None = None
    disclosed = 0

    def records() -> Iterator[Record]:
        nonlocal last, disclosed
        with pack.open(CHAIN_FILE) as lines:
            while line := lines.readline(_LONGEST_LINE):
                try:
                    [last] = receipts_in(line.decode())
                except ValueError:
                    raise Mismatch(f"{CHAIN_FILE} holds a line that is no record") from None
                disclosed += last.body is not None
                yield last

    rest = records()
    if (first := next(rest, None)) is None:
        raise Mismatch(f"{CHAIN_FILE} is empty")
    head = check_chain(first.project, chain([first], rest))
    if last is None or last.type != SEAL or last.body is None:
        raise Mismatch("the pack's chain has been cut short: it does not end in its list of files")
    seal = json.loads(last.body)
    if seal.get("disclosed") != disclosed:
        raise Mismatch("the pack does not disclose the records that it was issued with")
    files = seal.get("files", [])
    if not (isinstance(files, list) and all(isinstance(line, str) and line.isprintable() for line in files)):
        raise Mismatch("the pack's list of files is damaged")
    _check_files(pack, set(names) - {CHAIN_FILE}, {line[65:]: line[:64] for line in files})
    return Checked(head, len(names), head.seq - disclosed)


def _check_files(pack: ZipFile, present: set[str], listed: dict[str, str]) -> None:
    for name in sorted(present ^ listed.keys()):
        raise Mismatch(f"{name} was {'added to' if name in present else 'removed from'} the pack")
    for name, expected in listed.items():
        with pack.open(name) as content:
            if file_digest(content, "sha256").hexdigest() != expected:  # type: ignore[call-overload]
                raise Mismatch(f"{name} has been altered")
