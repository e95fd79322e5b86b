"""Finds the table to read among a file's tabs, and says how its columns were taken."""

import re
from collections.abc import Mapping
from dataclasses import replace

from bot.model.errors import UserError
from bot.model.layout import Column, Corrections, Layout, Meaning, SheetKind
from bot.model.wording import listed
from bot.sites.sheet.column_checks import judged_by_contents, sample, unused_dates
from bot.sites.sheet.columns import (
    NAMING_FIELDS,
    STEP_COLUMNS,
    TIMING_FIELDS,
    Table,
    find_table,
    match_columns,
)
from bot.sites.sheet.contacts import contact_columns
from bot.sites.sheet.corrections import check_meanings, chosen_tabs, columns_called, corrected
from bot.sites.sheet.grid import Grid, column_letter
from bot.sites.sheet.log.columns import DATES, as_log
from bot.sites.sheet.log.header import find_header
from bot.sites.sheet.log.sections import with_sections
from bot.sites.sheet.log.tabs import is_all_delivered, joined, parts_of
from bot.sites.sheet.log.telling import is_log
from bot.sites.sheet.log.tiers import on_one_row
from bot.sites.text import some

_NAMING = {*NAMING_FIELDS, "wbs"}
_TIMING = {*TIMING_FIELDS, *DATES, Meaning.LEAD_TIME}
_SET_ASIDE = re.compile(
    r"(?i)\b(old|archived?|superseded|backup|copy|example|sample|template|closed|delivered|received|"
    r"arrived|on site|complete|completed|done|cancell?ed|"
    r"previous|do not use)\b"
)
# What a log's names for its columns mean in a schedule.
_FROM_LOG = {
    **dict.fromkeys((Meaning.PROMISED, Meaning.FORECAST, Meaning.DUE_BACK), Meaning.FINISH),
    **dict.fromkeys((Meaning.LEAD_TIME, Meaning.REVIEW_TIME), Meaning.DURATION),
    **dict.fromkeys((Meaning.ORDERED, Meaning.SUBMITTED), Meaning.ACTUAL_START),
    **dict.fromkeys((Meaning.ORDER_BY, Meaning.SUBMIT_BY), Meaning.START),
    Meaning.RETURNED: Meaning.ACTUAL_FINISH,
    Meaning.APPROVE_BY: Meaning.DEADLINE,
    Meaning.BALL_IN_COURT: Meaning.PERFORMER,
}


def step_tables(grids: list[Grid], file: str, corrections: Corrections) -> list[Table]:
    """The tabs that could be the schedule. The one with most timing columns filled comes first."""
    check_meanings(corrections)
    grids = chosen_tabs(grids, corrections, file)
    tables = [table for grid in grids if (table := _table(grid, corrections))]
    named = [table for table in tables if _NAMING & table.columns.keys()]
    usable = sorted((table for table in named if _TIMING & table.columns.keys()), key=_score, reverse=True)
    if not any(cell.strip() for grid in grids for row in grid.rows for cell in row):
        raise UserError(f"{file}: the file is empty. Save the schedule again.")
    if usable and usable[0].kind is not SheetKind.SCHEDULE:
        usable = _with_whole_log(usable, grids, file, corrections)
    best = next(iter(usable or named or tables), None)
    headings = some([f'"{heading}"' for heading in best.headings if heading], 30) if best else ""
    insisted = () if corrections.are_remembered else corrections.columns
    if best and (missing := [f'"{name}"' for name, _ in insisted if not columns_called(name, best.headings)]):
        raise UserError(f"{best.grid.place}: it has no column {listed(missing, 'or')}. It has {headings}.")
    if usable:
        return usable
    lacks = "a duration, start, finish or predecessors column" if named else "a title or key column"
    raise UserError(
        f"{file}: I found no header with {lacks}. "
        "Name the columns in one row, such as key, title, duration, planned_finish, predecessors."
        + (f" Or tell me which of {headings} is the title, and which the promised date." if headings else "")
    )


def _with_whole_log(
    tables: list[Table], grids: list[Grid], file: str, corrections: Corrections
) -> list[Table]:
    log, *others = tables
    current = [each for each in others if not _SET_ASIDE.search(each.grid.tab) or is_all_delivered(each)]
    parts = parts_of(log, current)
    if len(parts) > 1:
        order = [grid.tab for grid in grids]
        whole = joined(sorted(parts, key=lambda part: order.index(part.grid.tab)), file)
        # A column that is empty on one tab may be filled on another.
        log = _as_log(replace(whole, columns=match_columns(whole.headings, STEP_COLUMNS)), corrections)
    return [with_sections(log, corrections), *(each for each in others if each.grid.tab not in log.grid.tabs)]


def filled_timing(table: Table) -> set[str]:
    return _TIMING & table.filled_fields()


def _score(table: Table) -> tuple[bool, int, bool, bool, int, int]:
    timing = filled_timing(table)
    is_current = not _SET_ASIDE.search(table.grid.tab)
    return (
        bool(timing),
        len(table.said),
        is_current,
        "title" in table.columns,
        len(timing),
        len(table.columns),
    )


def _table(grid: Grid, corrections: Corrections) -> Table | None:
    plain = find_table(grid, STEP_COLUMNS)
    if not (header := find_header(grid, corrections)):
        return plain and _as_schedule(plain, corrections)
    number, headings = header
    whole = Table(grid, number, headings, match_columns(headings, STEP_COLUMNS))
    said = corrected(headings, corrections)
    if not plain or len(said) > len(corrected(plain.headings, corrections)):
        plain = whole
    schedule = _as_schedule(plain, corrections)
    log = _as_log(on_one_row(whole), corrections)
    return log if is_log(log, schedule) else schedule


def _as_log(table: Table, corrections: Corrections) -> Table:
    return as_log(judged_by_contents(table), corrected(table.headings, corrections))


def _as_schedule(table: Table, corrections: Corrections) -> Table:
    said = corrected(table.headings, corrections)
    if said:  # A column that is set free lets the next best have its field.
        others = ["" if n in said else heading for n, heading in enumerate(table.headings)]
        table = replace(table, columns=match_columns(others, STEP_COLUMNS))
    table = _with_corrections(judged_by_contents(table), said)
    return replace(table, columns=contact_columns(table, sample(table)[1]) | table.columns)


def _with_corrections(table: Table, said: Mapping[int, tuple[Meaning, str]]) -> Table:
    columns = {field: column for field, column in table.columns.items() if column not in said}
    fallbacks = {}
    for column, (meaning, _) in sorted(said.items(), key=lambda item: item[1][0] is Meaning.FORECAST):
        if meaning is Meaning.FORECAST and "finish" in columns:
            fallbacks["finish"] = (columns["finish"],)
        if meaning not in (Meaning.IGNORE, Meaning.SHIPPED, Meaning.TRANSIT, Meaning.REVIEWER):
            columns[_FROM_LOG.get(meaning, meaning).value] = column
    return replace(
        table,
        columns=columns,
        fallbacks=fallbacks,
        more_links=tuple(column for column in table.more_links if column not in said),
        said={column: words for column, (_, words) in said.items()},
    )


def layout_of(table: Table, grids: list[Grid], corrections: Corrections) -> Layout:
    dated, filled = unused_dates(table), sample(table)[1]
    columns = []
    for n, heading in enumerate(table.headings):
        meaning = Meaning(field) if (field := table.field_of(n)) else None
        if meaning or heading or filled[n]:
            columns.append(
                Column(
                    column_letter(n), heading, meaning, n in dated or meaning in (*DATES, "start", "finish")
                )
            )
    applied = tuple(
        (name, words) for name, words in corrections.columns if columns_called(name, table.headings)
    )
    return Layout(
        table.kind,
        tuple(columns),
        table.grid.tab,
        tuple(grid.tab for grid in grids if grid.tab not in table.grid.tabs),
        replace(corrections, columns=applied, are_remembered=True),
        table.grid.tabs[1:],
    )
