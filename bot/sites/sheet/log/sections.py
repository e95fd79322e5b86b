"""Logs that name each vendor once, in a row above its items."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from bot.model.layout import Corrections, Meaning
from bot.sites.sheet.columns import Table
from bot.sites.sheet.contacts import firm_of, has_address
from bot.sites.sheet.corrections import corrected
from bot.sites.sheet.log.columns import DATES
from bot.sites.sheet.log.headings import as_text
from bot.sites.text import tidy

SECTIONS = "Section rows"  # They are shown and corrected as a column of this name.
_COMPANY = re.compile(
    r"[ ,](?i:inc|ltd|limited|llc|llp|plc|corp|corporation|co|company|gmbh|pty|sarl|s\.[al]|b\.v)"
    r"\b\.?($| [-–(])"
)
_LONGEST_NAME = 7  # Words.
_Rows = list[tuple[int, list[str]]]


def with_sections(table: Table, corrections: Corrections) -> Table:
    """A section may as well be a trade or a floor, so it is a vendor only on a plain sign, or if told so."""
    rows = [*table.rows()]
    found = {number: section for number, cells in rows if (section := _section(cells, table))}
    vendors = table.columns_of(Meaning.PERFORMER)
    items = [cells for number, cells in rows if number not in found and _is_item(cells, table)]
    names = dict(_names(rows, found, table))
    named = sum(any(cells[n].strip() for n in vendors) for cells in items)
    if not names or 2 * named > len(items):
        return table
    width, grid = len(table.headings), [*table.grid.rows]
    for number, cells in rows:
        if number in found:
            grid[number - 1] = [
                found[number][0] if n == table.columns.get("title") else "" for n in range(width)
            ]
        else:
            grid[number - 1] = [*cells[:width], names.get(number, ""), *cells[width:]]
    table = replace(table, grid=replace(table.grid, rows=grid), headings=[*table.headings, SECTIONS])
    plain, used = {name for name, is_plain in found.values() if is_plain}, {*names.values()}
    is_taken = 2 * len(used & plain) >= len(used)
    if said := corrected(table.headings, corrections).get(width):
        table, is_taken = replace(table, said={**table.said, width: said[1]}), said[0] is Meaning.PERFORMER
    if not is_taken:
        return table
    for number in (number for number, (name, _) in found.items() if name in used):
        grid[number - 1] = []
    first, *others = (*vendors, width)
    return replace(
        table,
        columns={**table.columns, Meaning.PERFORMER.value: first},
        fallbacks={**table.fallbacks, Meaning.PERFORMER.value: tuple(others)},
    )


def _is_item(cells: list[str], table: Table) -> bool:
    fields = (*DATES, Meaning.LEAD_TIME, Meaning.STATUS, Meaning.REFERENCES)
    return any(cells[n].strip() for field in fields for n in table.columns_of(field))


def _section(cells: list[str], table: Table) -> tuple[str, bool] | None:
    """Its text, and whether that is plainly a vendor's name. None for a row that is no section."""
    texts = [*dict.fromkeys(filter(None, map(tidy, cells)))]
    if not texts:
        return None
    label, colon, rest = "; ".join(texts).partition(":")
    is_labelled = bool(colon and (guess := as_text(label)) and guess.meaning is Meaning.PERFORMER)
    own = [tidy(cells[n]) for n in table.columns_of(Meaning.PERFORMER) if cells[n].strip()]
    is_untitled = not any(cells[n].strip() for n in table.columns_of(Meaning.TITLE))
    is_in_column = (
        bool(own)
        and is_untitled
        and not any(cells[n].strip() for field in DATES for n in table.columns_of(field))
    )
    if is_labelled:
        texts = [text for part in rest.split(";") if (text := part.strip())] or [""]
    elif is_in_column:
        people = (tidy(cells[n]) for field in ("contact", "address") for n in table.columns_of(field))
        texts = [own[0], *filter(None, people)]
    elif (own and len(texts) > 1) or not all(map(has_address, texts[1:])):
        return None
    name = " - ".join(texts) if any(map(has_address, texts)) else texts[0]
    firm = firm_of(name)
    is_name = len(firm.split()) <= _LONGEST_NAME and not firm[:1].islower()
    return name, is_labelled or is_in_column or (is_name and bool(has_address(name) or _COMPANY.search(name)))


def _names(rows: _Rows, found: dict[int, tuple[str, bool]], table: Table) -> Iterator[tuple[int, str]]:
    """By item. A vendor never reaches past the next section or tab: it might be chased for another's item."""
    origins = table.grid.origins
    for _, tab in groupby(rows, lambda row: origins.get(row[0], ("", 0))[0]):
        name = ""
        for is_section, run in groupby(tab, lambda row: row[0] in found):
            if is_section:
                name = max(reversed([found[number] for number, _ in run]), key=lambda each: each[1])[0]
            elif name:
                yield from ((number, name) for number, cells in run if _is_item(cells, table))
