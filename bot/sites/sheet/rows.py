"""The rows of a sheet that are steps, each with a key."""

import re
from dataclasses import dataclass

from bot.model.errors import UserError
from bot.model.layout import SheetKind
from bot.model.schedule import MAX_STEPS
from bot.sites.sheet.columns import NAMING_FIELDS, Table
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.keywords import is_total
from bot.sites.text import tidy

_NO_VALUE = {"-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nv", "none", "null", "nil", "tbd", "tbc", "tba"}
# What a formula over an empty date gives.
_NO_VALUE |= {"00:00:00", "1899-12-30", "1899-12-31", "1/0/1900", "00/01/1900"}
_LISTS = ("predecessors", "successors", "references", "contact", "address")
_TIMES = ("duration", "likely", "start", "finish", "deadline", "promised", "forecast", "ordered", "due_back")
_PEOPLE = ("contact", "address")
_LEAST_INDENT = 2  # A single space is a typo.


@dataclass(slots=True)
class Row:
    number: int  # As a spreadsheet shows it.
    cells: dict[str, str]  # By field. Empty cells are left out.
    raw: list[str]
    indent: int = 0
    extra: tuple[tuple[str, str], ...] = ()
    is_one_cell: bool = False
    key: str = ""
    is_struck: bool = False
    # Struck out or, in a log, hidden. In a schedule, others may follow a hidden step.
    is_withdrawn: bool = False

    @property
    def name(self) -> str:
        return f'"{self.cells.get("title", self.key)}"'


def read_rows(table: Table, findings: Findings) -> list[Row]:
    width = len(table.headings)
    used = {n for name in table.columns if name not in _PEOPLE for n in table.columns_of(name)} | {
        *table.more_links
    }
    sources = [(name, column) for name in table.columns for column in table.columns_of(name)]
    others = [(n, name) for n, name in enumerate(table.headings) if name and n not in used]
    named = [table.columns[name] for name in NAMING_FIELDS if name in table.columns]
    marks, is_log = table.grid.marks, table.kind is not SheetKind.SCHEDULE
    rows = []
    for number, raw in table.rows():
        name_at = next((n for n in reversed(named) if raw[n].strip()), -1)
        is_struck = marks.struck.get((number, name_at)) == ""
        if marks.struck and not is_struck:
            raw = [marks.struck.get((number, n), cell) for n, cell in enumerate(raw)]
        if len(raw) > width and "".join(raw[width:]).strip():
            fix = "Put quotes round text with commas or semicolons."
            findings.problem(number, f"it has more cells than the header. {fix}")
        cells = {}
        for name, column in sources:
            if (text := raw[column]) and name not in cells:
                text = tidy(text.replace("\n", ";") if name in _LISTS or "@" in text else text)
                if text and (name in NAMING_FIELDS or not is_blank(text)):
                    cells[name] = text
        links = (tidy(raw[n]) for n in table.more_links)
        if more := [text for text in links if not is_blank(text)]:
            cells["predecessors"] = ";".join([cells.get("predecessors", ""), *more])
        if "unit" in cells and cells.get("duration", "")[-1:].isdigit():
            cells["duration"] += f" {cells['unit']}"
        _note_actuals(cells)
        indent = max((len(raw[n]) - len(raw[n].lstrip()) for n in named if raw[n].strip()), default=0)
        formatted = (table.grid.indents.get((number, n), 0) for n in named if raw[n].strip())
        indent = max(indent // _LEAST_INDENT, table.grid.levels.get(number, 0), *formatted)
        extra = tuple((name, tidy(raw[n])) for n, name in others if raw[n].strip())
        is_one_cell = len(cells) == 1 == sum(bool(cell.strip()) for cell in raw)
        is_withdrawn = is_struck or (is_log and number in marks.hidden)
        rows.append(Row(number, cells, raw, indent, extra, is_one_cell, "", is_struck, is_withdrawn))
        if len(rows) > MAX_STEPS:
            raise UserError(
                f"{table.grid.place}: it has more steps than the limit of {MAX_STEPS:,}. Split it."
            )
    rows = [row for row in rows if _is_step(row, findings)]
    _give_keys(rows, findings)
    return rows


def is_blank(text: str) -> bool:
    return not text or text.lower() in _NO_VALUE


def references(text: str) -> tuple[str, ...]:
    return tuple(reference for part in re.split("[;,]", text) if (reference := part.strip()))


def _note_actuals(cells: dict[str, str]) -> None:
    """P6 shows what has happened under Start and Finish, as `04-Jan-27 A`."""
    start, finish = cells.get("start", ""), cells.get("finish", "")
    if start.endswith(" A"):
        cells.setdefault("actual_start", start)
        if not finish and cells.get("duration", "").rstrip("dh ") in ("0", "0.0"):
            finish = start  # A start milestone has no other date.
    if finish.endswith(" A"):
        cells.setdefault("actual_finish", finish)


def _is_step(row: Row, findings: Findings) -> bool:
    cells = row.cells
    name = cells.get("title") or cells.get("key")
    is_linked = "predecessors" in cells or "successors" in cells
    if name:
        return is_linked or not is_total(name) or sum(field in cells for field in NAMING_FIELDS) > 1
    has_times = any(cells.get(field, "0") != "0" for field in _TIMES)
    if "number" in cells or "wbs" in cells:  # A template numbers its empty rows too.
        is_filled = is_linked or has_times or "title" not in findings.table.columns
        return is_filled and not is_total(cells.get("number", ""))
    if is_linked or "finish" in cells:  # A log names such rows together.
        findings.doubt(row.number, "it has no key and no title. Give it one.", "It is left out.")
    return False


def _give_keys(rows: list[Row], findings: Findings) -> None:
    """Without a column of keys the title gives one: unlike a row's position, it survives a re-issue."""
    column = "key" if "key" in findings.table.columns else "number"
    has_links = any("predecessors" in row.cells for row in rows)
    has_titles = "title" in findings.table.columns
    taken: dict[str, int] = {}
    unkeyed, origins = [], findings.table.grid.origins
    for row in sorted(rows, key=lambda row: row.is_withdrawn):  # What replaces a row takes over its key.
        key = row.cells.get(column, "")
        if origins and has_titles and key.isdecimal() and origins[row.number][0] != findings.table.grid.tab:
            key = ""  # Each tab counts from 1, so the number may pass to an item of the first.
        if key and key not in taken:
            row.key, taken[key] = key, row.number
            continue
        is_heading = has_titles and "title" not in row.cells  # P6 writes its bands among the keys.
        if key and not row.is_withdrawn and (findings.is_ours or (has_links and not is_heading)):
            other = findings.table.grid.row_name(taken[key])
            findings.problem(row.number, f'the key "{key}" is also on row {other}. Give each its own.')
        unkeyed.append(row)
    repeats: dict[str, int] = {}
    for row in unkeyed:
        name = row.cells.get("title") or row.cells.get(column) or row.cells.get("wbs", "")
        row.key = stem = "-".join(re.findall(r"[^\W_]+", name.casefold()))[:40].strip("-") or "step"
        while row.key in taken:
            repeats[stem] = repeats.get(stem, 1) + 1
            row.key = f"{stem}-{repeats[stem]}"
        taken[row.key] = row.number
