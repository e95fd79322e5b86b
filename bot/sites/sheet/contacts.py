"""People and their addresses, as cells give them: `Pat Lee <pat@kessler.example> 555-0100`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from bot.model.layout import Meaning
from bot.model.project import Contact
from bot.model.schedule import Step
from bot.sites.sheet.columns import Table, find_table
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.grid import Grid
from bot.sites.sheet.log.headings import as_text, words_of
from bot.sites.text import folded, tidy

_THEIR_WORDS = (
    "vendor vendors supplier suppliers sub subcontractor dealer manufacturer company sales rep poc attn "
    "primary main contact contacts person name details info information e mail email address phone tel "
    "and or of point de du id contacto contato contatto kontakt ansprechpartner courriel correo "
    "electronico adresse lieferant fournisseur proveedor"
)
_THEIRS = {*_THEIR_WORDS.split()}
_ADDRESS = re.compile(
    r"(?:mailto:)?((?<![\w.+'-])\w[\w.+'-]{0,63}@[a-z0-9-]+(?:\.[a-z0-9-]+)+)", re.IGNORECASE
)
_NOT_A_NAME = re.compile(
    r"(?i)\+?\(?\d[\d ()./-]{5,}\d(?: ?(?:x|ext\.?) ?\d+)?|\b[a-z-]{1,7}\.?:|\b(?:tel|ph|cell)\b"
)
_COMMA = re.compile(r"(?i),(?! ?(inc|ltd|llc|llp|co|corp|gmbh)\b)")
_BREAK = re.compile(r"[<>()\[\];|/]| [-–—] ")


_DIRECTORY = {
    "performer": "vendor, supplier, subcontractor, vendor name, supplier name, company, company name, firm",
    "contact": "contact, contact name, contact person, name",
    "address": "email, email address, contact email",
}


def with_directory(steps: Mapping[str, Step], grids: list[Grid], findings: Findings) -> dict[str, Step]:
    """Another tab may list the vendors with their people."""
    listed: dict[str, dict[Contact, None]] = {}
    wanted = {folded(step.performer) for step in steps.values() if step.performer and not step.contacts}
    for table in filter(None, (find_table(grid, _DIRECTORY) for grid in grids if wanted)):
        rows = ({field: tidy(raw[n]) for field, n in table.columns.items()} for _, raw in table.rows())
        found = [
            (firm, each)
            for cells in rows
            if (firm := folded(cells.get("performer", ""))) in wanted
            for each in contacts_in(cells)
        ]
        for firm, contact in found:
            listed.setdefault(firm, {})[contact] = None
        if found:
            findings.notes.append(f"{table.grid.place}: I take addresses from this tab.")
    return {
        key: replace(step, contacts=tuple(people))
        for key, step in steps.items()
        if not step.contacts and (people := listed.get(folded(step.performer)))
    }


def has_address(text: str) -> bool:
    return "@" in text and bool(_ADDRESS.search(text))


def contact_columns(table: Table, filled: list[list[str]]) -> dict[str, int]:
    """Those of the performer's people. "Buyer email" is somebody else's, and must never get a chase."""
    theirs = _THEIRS | {*words_of(table.heading("performer")).split()}
    found: dict[str, int] = {}
    for column, (heading, cells) in enumerate(zip(table.headings, filled, strict=True)):
        is_free = not table.field_of(column) and column not in table.said
        if not is_free or not theirs.issuperset(words_of(heading).split()):
            continue
        guess = as_text(heading)
        if (
            guess
            and guess.meaning is Meaning.CONTACT
            and (not cells or any(map(str.isalpha, "".join(cells))))
        ):
            found.setdefault(
                "address" if "contact" in found and any(map(has_address, cells)) else "contact", column
            )
        elif (guess and guess.meaning is Meaning.ADDRESS) or any(map(has_address, cells)):
            found.setdefault("address", column)
    return found


def firm_of(cell: str) -> str:
    """The name in a vendor's cell, which may go on to say whom to write to."""
    if not has_address(cell):
        return cell.replace("; ", " ")
    before, address = _ADDRESS.split(cell)[:2]
    return next(_names(_COMMA.sub(";", before)), address.partition("@")[2].lower())


def contacts_in(cells: Mapping[str, str]) -> tuple[Contact, ...]:
    """Only those with an address. A name is paired with one only where it is plain whose it is."""
    if "@" not in "".join(cells.values()):
        return ()
    found: dict[str, str] = {}
    for field in ("contact", "address", "performer"):
        if has_address(text := cells.get(field, "")):
            parts = _ADDRESS.split(text)
            for before, address in zip(parts[::2], parts[1::2], strict=False):
                names = [*_names(_COMMA.sub(";", before))][1:] if field == "performer" else [*_names(before)]
                found[address.lower()] = found.get(address.lower()) or next(iter(names), "")
    names = [*_names(_ADDRESS.sub(";", cells.get("contact") or cells.get("address", "")))]
    if len(names) == len(found):
        found = {address: own or name for (address, own), name in zip(found.items(), names, strict=True)}
    return tuple(Contact(name, address) for address, name in found.items() if address.isascii())


def _names(text: str) -> Iterator[str]:
    parts = (part.strip(' ,:"-–—') for part in _BREAK.split(_NOT_A_NAME.sub(";", text)))
    return (part for part in parts if any(map(str.isalpha, part)))
