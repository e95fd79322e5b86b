"""A sheet as rows of text, and the reader of delimited files."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from bot.model.errors import UserError
from bot.sites.sheet.marks import Marks
from bot.sites.text import read_text

_SEPARATORS = ",;\t|"
_WORKBOOK = "PK\x03\x04"  # How a zip archive begins.
_END = "\uffff"  # Added after the text. If it is not the last row, a quotation was left open.
_THOUSAND_OR_FRACTION = re.compile(r"^([1-9]\d{0,2})[.,](\d{3})(?![\d.,]|[eE][+-])")
_FEWEST_FOR_A_PATTERN = 4  # Rows.


@dataclass(frozen=True, slots=True)
class Grid:
    place: str  # The file, and the tab if it has several.
    rows: list[list[str]]  # Row 1 of the sheet comes first, even if it is empty.
    levels: Mapping[int, int] = field(default_factory=dict)  # How deeply a workbook groups a row, by number.
    indents: Mapping[tuple[int, int], int] = field(default_factory=dict)  # By row number and cell index.
    may_use_decimal_commas: bool = False
    tab: str = ""
    merge_ends: Mapping[int, list[int]] = field(default_factory=dict)  # By row number: their last columns.
    marks: Marks = field(default_factory=Marks)
    # Of joined tabs: each row's own place.
    origins: Mapping[int, tuple[str, int]] = field(default_factory=dict)

    @property
    def tabs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tab for tab, _ in self.origins.values())) or (self.tab,)

    def row_name(self, number: int) -> str:
        """What follows "row" in a message."""
        tab, own = self.origins.get(number, ("", number))
        return f'{own} of "{tab}"' if tab else str(own)

    def unclear_number(self, text: str) -> str:
        """Why `1.200` cannot be read here; empty for a number that can."""
        if not self.may_use_decimal_commas or not (match := _THOUSAND_OR_FRACTION.search(text)):
            return ""
        whole = match[1] + match[2]
        return f'"{text}" may be {whole} or a fraction. Leave out the mark, or give two decimals.'


def column_letter(index: int) -> str:
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def read_delimited(path: Path) -> Grid:
    text = re.sub(r"(?m)^(```\w*|sep=.)(?=\r?$)", "", read_text(path))
    if text.startswith(_WORKBOOK):
        raise UserError(f"{path.name}: this is a workbook, not text. Save it as .xlsx, or as CSV.")
    separator = max(_SEPARATORS, key=lambda separator: _filled(text[:20_000], separator))
    rows: list[list[str]] = []
    try:
        rows.extend(_reader(f"{text}\r\n{_END}", separator))
    except csv.Error:  # A cell of endless length.
        rows.append([])
    if rows.pop() != [_END]:
        raise UserError(
            f"{path.name}, row {len(rows) + 1}: a quotation mark is not closed, or the file is cut short. "
            "Close it, or save the file again."
        )
    if _stops_short(rows):
        raise UserError(
            f"{path.name}, row {len(rows)}: the file stops in the middle of this row, so it looks cut short. "
            "Save it again, or end the row with a line break."
        )
    return Grid(path.name, rows, may_use_decimal_commas=separator != ",")


def _reader(text: str, separator: str) -> Iterator[list[str]]:
    # Spaces before a quotation mark are padding; before other text they show the outline.
    padded = bool(re.match(rf'[^"]*{re.escape(separator)} +"', text))
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=padded)


def _filled(sample: str, separator: str) -> int:
    """How well it divides the top of the file: the cells in rows of its commonest width."""
    widths = [len(row) for row in islice(_reader(sample, separator), 60) if len(row) > 1]
    return max((widths.count(width) * width for width in set(widths)), default=0)


def _stops_short(rows: list[list[str]]) -> bool:
    """A file that ends in a line break has an empty last row here."""
    widths = {len(row) for row in rows[-_FEWEST_FOR_A_PATTERN - 1 : -1]}
    return len(rows) > _FEWEST_FOR_A_PATTERN and len(widths) == 1 and 1 < len(rows[-1]) < widths.pop()
