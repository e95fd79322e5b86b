"""An Excel workbook's tabs as rows of text."""

import re
import zipfile
import zlib
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

import python_calamine as calamine
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from bot.model.errors import UserError
from bot.sites.sheet.grid import Grid
from bot.sites.sheet.marks import MarkReader, Marks, column_number

MAX_UNPACKED_BYTES = 250_000_000
MAX_CELLS = 20_000_000  # Empty ones between the filled ones take memory too.
_FILLED_CELL = re.compile(rb"""r\s*=\s*["']([A-Za-z]{1,7})(\d{1,12})["'][^<>]{0,200}(?<!/)>""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})""")
_GROUPED_ROW = re.compile(rb'<row r="(\d{1,7})"[^<>]{0,300} outlineLevel="(\d)"')
_STYLED_CELL = re.compile(rb'<c r="([A-Z])(\d{1,7})"[^<>]{0,40} s="(\d{1,6})"')
_Outline = tuple[dict[int, int], dict[tuple[int, int], int], Marks]
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ParseError, DefusedXmlException, KeyError)


def read_workbook(path: Path) -> list[Grid]:
    """One grid for each visible tab."""
    try:
        outlines = _survey(path) if zipfile.is_zipfile(path) else {}
        with calamine.CalamineWorkbook.from_path(path) as book:
            shown = (tab for tab in book.sheets_metadata if tab.visible == calamine.SheetVisibleEnum.Visible)
            tabs = [tab.name for tab in shown if tab.typ == calamine.SheetTypeEnum.WorkSheet]
            grids = []
            for tab in tabs:
                sheet = book.get_sheet_by_name(tab, load_merged_cells=True)
                place = f'{path.name}, tab "{tab}"' if len(tabs) > 1 else path.name
                levels, indents, marks = outlines.get(tab, ({}, {}, Marks()))
                ends = _merge_ends(sheet)
                grids.append(
                    Grid(place, _rows(sheet), levels, indents, tab=tab, merge_ends=ends, marks=marks)
                )
            return grids
    except calamine.PasswordError:
        raise UserError(f"{path.name}: the workbook has a password. Save a copy without one.") from None
    except (calamine.CalamineError, *_DAMAGE, RuntimeError):  # The last is zipfile's, for odd packing.
        raise UserError(
            f"{path.name}: this is not a whole Excel workbook; it is cut short or of another kind. "
            "Save it again as .xlsx or .csv."
        ) from None


def _survey(path: Path) -> dict[str, _Outline]:
    """Refuses what would fill the memory once opened. Returns each tab's row groups, indents and marks."""
    too_big = UserError(
        f"{path.name}: it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB. "
        "Save the schedule's tab alone, as .xlsx or .csv."
    )
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise too_big
        if archive.testzip():  # A part that is larger than it says fails here.
            raise zipfile.BadZipFile
        tables = (name for name in archive.namelist() if "sharedstrings" in name.lower())
        shared = b"".join(map(archive.read, tables))
        lengths = [len(text) for text in re.split(rb"</(?:\w+:)?si>|<si/>", shared)]
        outlines, cells, letters = {}, 0, 0
        has_styles = "xl/styles.xml" in archive.namelist()
        formats = fromstring(archive.read("xl/styles.xml")) if has_styles else Element("none")
        styles, marks = _indenting_styles(formats), MarkReader(formats, shared)
        for tab, part in _parts(archive).items():
            xml = archive.read(part)
            cells += _area(xml)
            if cells > MAX_CELLS:
                raise UserError(
                    f'{path.name}, tab "{tab}": its filled cells span more than the limit of {MAX_CELLS:,}. '
                    "Clear those that lie far below or beside the table."
                )
            uses = Counter(map(int, _SHARED_TEXT.findall(xml)))
            letters += sum(lengths[index] * times for index, times in uses.items() if index < len(lengths))
            groups = {int(row): int(level) for row, level in _GROUPED_ROW.findall(xml)}
            outlines[tab] = groups, _indents(xml, styles) if styles else {}, marks.read(xml)
    if letters > MAX_UNPACKED_BYTES:
        raise too_big
    return outlines


def _indenting_styles(formats: Element) -> dict[bytes, int]:
    """How far each style that Excel's Increase Indent button made indents, by the style's number."""
    styles = formats.iterfind("{*}cellXfs/{*}xf")
    return {
        b"%d" % number: int(indent)
        for number, style in enumerate(styles)
        for alignment in style.iterfind("{*}alignment")
        if re.fullmatch(r"[1-9][0-9]?", indent := alignment.get("indent", ""))
    }


def _indents(xml: bytes, styles: dict[bytes, int]) -> dict[tuple[int, int], int]:
    return {
        (int(row), ord(column) - ord("A")): styles[style]
        for column, row, style in _STYLED_CELL.findall(xml)
        if style in styles
    }


def _parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The file in the archive that holds each tab."""
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    return {
        tab.get("name", ""): "xl/" + targets[value].lstrip("/").removeprefix("xl/")
        for tab in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for name, value in tab.items()
        if name.endswith("}id") and value
    }


def _area(xml: bytes) -> int:
    filled = _FILLED_CELL.findall(xml)
    width = max(map(column_number, {column.upper() for column, _ in filled}), default=0)
    return width * max((int(row) for _, row in filled), default=0)


def _rows(sheet: calamine.CalamineSheet) -> list[list[str]]:
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell if type(cell) is str else _text(cell) for cell in row] for row in cells]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():  # One owner beside several tasks.
        if top < len(rows) and column < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column] if any(row) else ""
    return rows


def _merge_ends(sheet: calamine.CalamineSheet) -> dict[int, list[int]]:
    ends: dict[int, list[int]] = {}
    for (top, _), (_, last) in sheet.merged_cell_ranges or ():
        ends.setdefault(top + 1, []).append(last)
    return ends


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds() / 3600:g} hours"
    if isinstance(cell, calamine.CellError):
        return cell.value
    return cell.isoformat() if isinstance(cell, date) else str(cell)
