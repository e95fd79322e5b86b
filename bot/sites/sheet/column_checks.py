"""Checks each column's heading against its cells, and finds the columns that no heading names."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from bot.model.layout import SheetKind
from bot.sites.dates import looks_like_date
from bot.sites.durations import is_lead_time, is_unit
from bot.sites.sheet.columns import (
    DATE_FIELDS,
    NAMING_FIELDS,
    SAMPLE_ROWS,
    STEP_COLUMNS,
    Table,
    match_columns,
)
from bot.sites.sheet.links import LINK_TARGET, LINK_TYPES
from bot.sites.sheet.log.cells import mentions_dates
from bot.sites.text import folded

_DIGIT = re.compile(r"\d")
_SERIAL = re.compile(r"[45]\d{4}")  # Excel's number for a day of these decades.
_DATE_HEADING = re.compile(r"(?i)date|datum|fecha|start|finish|ship|\b(end|due|on|by)\b")
_DUE_HEADING = re.compile(r"deadline|need(ed)?by")
_ALSO_AMOUNTS = ("forecast", "delivery", "required", "needed", "need")  # Or ticks.
_VAGUE_FINISHES = ("date", "when", "to", "baselinefinish")
_PERIOD = re.compile(r"(?i)(?:day|week|wk|w|month)? ?\d{1,4}(?:\.\d+)?")


def judged_by_contents(table: Table) -> Table:
    rows, filled = sample(table)
    columns = _with_dates_checked(table, filled)
    spare = [n for n in range(len(filled)) if n not in table.columns.values() and filled[n]]
    if "predecessors" in columns and not columns.keys() & {"key", "number", "wbs"}:
        targets = [name for text in filled[columns["predecessors"]] for name in LINK_TARGET.findall(text)]
        candidates = [*spare, columns["title"]] if "title" in columns else spare
        if (key := next((n for n in candidates if _holds(filled[n], targets)), None)) is not None:
            columns["number"] = key
            others = ["" if n == key else heading for n, heading in enumerate(table.headings)]
            columns.pop("title", None)
            if (named := match_columns(others, STEP_COLUMNS).get("title")) is not None:
                columns["title"] = named
    if columns and not columns.keys() & {"title", "key"}:
        titles = (n for n in spare if n not in columns.values() and _reads_as_titles(filled[n], rows))
        if (title := next(titles, None)) is not None:
            columns["title"] = title
    for column in (n for n in spare if n not in columns.values()):
        if "predecessors" in columns and all(folded(text) in LINK_TYPES for text in filled[column]):
            columns.setdefault("link_type", column)
        elif _gives_units(table, column, filled[column]):
            columns["unit"] = column
    if "title" not in columns and "key" not in columns and folded(table.heading("performer")) == "waitingon":
        columns["title"] = columns.pop("performer")  # With no other title, it says what and not who.
    is_from = folded(table.heading("start")) == "from"
    if is_from and not any(map(_DIGIT.search, filled[table.columns["start"]])):
        columns.setdefault("performer", columns.pop("start"))
    table = replace(table, columns=columns)
    return replace(table, more_links=tuple(_more_links(table, filled)))


def unused_dates(table: Table) -> list[int]:
    """The columns that hold dates, and that no date of a step is taken from."""
    is_log = table.kind is not SheetKind.SCHEDULE
    fields = table.columns.keys() - {"status"} if is_log else (*DATE_FIELDS, *NAMING_FIELDS, "wbs")
    used = {column for field in fields for column in table.columns_of(field)}
    _, filled = sample(table, None)
    holds = mentions_dates if is_log else _holds_dates
    return [n for n, cells in enumerate(filled) if n not in used and holds(table.headings[n], cells)]


def misnamed_as_dates(table: Table) -> Iterator[str]:
    """The headings that promise a step's dates, over cells that hold none."""
    for name, column in match_columns(table.headings, STEP_COLUMNS).items():
        is_dropped = name in DATE_FIELDS and name not in (*table.columns, "deadline")
        is_explained = column in (table.columns.get("performer"), *table.said)
        if is_dropped and not is_explained and folded(table.headings[column]) not in _ALSO_AMOUNTS:
            yield table.headings[column]


def sample(table: Table, size: int | None = SAMPLE_ROWS) -> tuple[int, list[list[str]]]:
    """How many rows were looked at, and each column's filled cells."""
    rows = [cells for _, cells in islice(table.rows(), size)]
    filled = [[text for cells in rows if (text := cells[n].strip())] for n in range(len(table.headings))]
    return len(rows), filled


def _with_dates_checked(table: Table, filled: list[list[str]]) -> dict[str, int]:
    columns = dict(table.columns)
    for field, column in table.columns.items():
        cells, heading = filled[column], table.headings[column]
        is_amount = folded(heading) in _ALSO_AMOUNTS and cells and not _holds_dates(heading, cells)
        if field in DATE_FIELDS and (is_amount or _counts_periods(cells)):
            del columns[field]
        elif field == "percent" and _holds_dates(heading, cells):  # "Completed" may say when.
            columns.setdefault("actual_finish", columns.pop(field))
    has_finish = "finish" in columns and folded(table.heading("finish")) not in _VAGUE_FINISHES
    is_due = "deadline" in columns and _DUE_HEADING.match(folded(table.heading("deadline")))
    if is_due and not has_finish and not is_lead_time(table.heading("duration")):
        columns["finish"] = columns.pop("deadline")  # A to-do list has no other date.
    return columns


def _holds_dates(heading: str, cells: list[str]) -> bool:
    """Words such as "TBC" may stand among them. A number is a date only if the heading says so."""
    numbered = [text for text in cells if _DIGIT.search(text)][:SAMPLE_ROWS]
    allows_serials = _DATE_HEADING.search(heading)
    dates = sum(bool(looks_like_date(t) or (allows_serials and _SERIAL.fullmatch(t))) for t in numbered)
    return dates > 0 and 2 * dates >= len(numbered)


def _more_links(table: Table, filled: list[list[str]]) -> Iterator[int]:
    """`Predecessor 2` after `Predecessor 1`, or keys under a heading that is merged over several columns."""
    first = table.columns.get("predecessors")
    if first is None:
        return
    key_columns = (table.columns[name] for name in ("key", "number") if name in table.columns)
    keys = {text for column in key_columns for text in filled[column]}
    stems = [folded(heading).rstrip("0123456789") for heading in table.headings]
    is_merged = True
    for column, stem in enumerate(stems):
        if column > first:
            is_merged &= not table.headings[column] and keys.issuperset(filled[column])
        if column != first and (stem == stems[first] or (column > first and is_merged)):
            yield column


def _gives_units(table: Table, column: int, cells: list[str]) -> bool:
    """A bill of quantities has a Unit column too, but of metres and tonnes."""
    is_likely = column - 1 == table.columns.get("duration") or "unit" in folded(table.headings[column])
    return is_likely and 2 * sum(map(is_unit, cells)) > len(cells)


def _counts_periods(cells: list[str]) -> bool:
    """A worked example gives its early start as day 0 or week 3, which is no date."""
    return bool(cells) and all(map(_PERIOD.fullmatch, cells))


def _holds(cells: list[str], targets: list[str]) -> bool:
    """Whether these are the keys that the links name."""
    keys = set(cells)
    return len(keys) == len(cells) and 2 * sum(target in keys for target in targets) > len(targets)


def _reads_as_titles(cells: list[str], rows: int) -> bool:
    return 2 * len({text for text in cells if any(map(str.isalpha, text)) and "@" not in text}) > rows
