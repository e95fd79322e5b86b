"""A delimited file or a workbook as rows of text."""

import csv
import io
import re
import zipfile
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bot.model.errors import UserError
from bot.sites.text import read_text

MAX_UNPACKED_BYTES = 250_000_000
MAX_CELLS = 20_000_000
_SEPARATORS = ",;\t|"


class Grid(NamedTuple):
    place: str  # The file, and the tab if it has several.
    rows: list[list[str]]  # Row 1 of the sheet comes first, even if it is empty.


def read_grids(path: Path) -> list[Grid]:
    """One for each visible tab."""
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return [Grid(path.name, _delimited(path))]
    return _workbook(path)


def _delimited(path: Path) -> list[list[str]]:
    text = re.sub(r"(?m)^```\w*(?=\r?$)", "", read_text(path))
    reader = _reader(text, max(_SEPARATORS, key=lambda separator: _filled(text[:20_000], separator)))
    rows: list[list[str]] = []
    try:
        rows.extend(reader)
    except csv.Error:
        raise UserError(
            f"{path.name}, row {len(rows) + 1}: a quotation mark is not closed, or the file is cut short. "
            "Close it, or save the file again."
        ) from None
    return rows


def _reader(text: str, separator: str) -> "csv.Reader":
    # Spaces before a quotation mark are padding; before other text they show the outline.
    padded = f'{separator} "' in text
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=padded)


def _filled(sample: str, separator: str) -> int:
    """How well it divides the top of the file: the cells in rows of its commonest width."""
    widths = [len(row) for row in islice(_reader(sample, separator), 60) if len(row) > 1]
    return max((widths.count(width) * width for width in set(widths)), default=0)


def _workbook(path: Path) -> list[Grid]:
    from python_calamine import (
        CalamineError,
        CalamineWorkbook,
        PasswordError,
        SheetTypeEnum,
        SheetVisibleEnum,
    )

    try:
        if zipfile.is_zipfile(path):
            _refuse_bomb(path)
        with CalamineWorkbook.from_path(path) as book:
            tabs = [
                tab.name
                for tab in book.sheets_metadata
                if tab.visible == SheetVisibleEnum.Visible and tab.typ == SheetTypeEnum.WorkSheet
            ]
            return [
                Grid(
                    f'{path.name}, tab "{tab}"' if len(tabs) > 1 else path.name,
                    [
                        [cell if type(cell) is str else _text(cell) for cell in row]
                        for row in book.get_sheet_by_name(tab, load_merged_cells=False).to_python(False)
                    ],
                )
                for tab in tabs
            ]
    except PasswordError:
        raise UserError(f"{path.name}: the workbook has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile):
        raise UserError(
            f"{path.name}: this is not a whole Excel workbook; it is cut short or of another kind. "
            "Save it again as .xlsx or .csv."
        ) from None


def _refuse_bomb(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise UserError(f"{path.name}: it unpacks to more than the limit of 250 MB.")


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds() / 3600:g} hours"
    return cell.isoformat() if isinstance(cell, date) else str(cell)
