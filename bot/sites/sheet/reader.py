"""A spreadsheet as a schedule."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from bot.model.errors import UserError
from bot.model.layout import Corrections, SheetKind
from bot.model.schedule import DAY_START, Link, Schedule, Status, Step, StepKind
from bot.sites.dates import BadDate, read_moment
from bot.sites.reading import Reading
from bot.sites.sheet.calendars import with_workweek
from bot.sites.sheet.column_checks import misnamed_as_dates, unused_dates
from bot.sites.sheet.columns import Table
from bot.sites.sheet.contacts import with_directory
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.grid import Grid
from bot.sites.sheet.links import LinkReader, add_relations, typed_by_dates
from bot.sites.sheet.log.left_out import doubt_legends, items_of, tabs_with_news
from bot.sites.sheet.log.reader import read_log
from bot.sites.sheet.log.sections import SECTIONS
from bot.sites.sheet.log.values import Values
from bot.sites.sheet.outline import with_outline
from bot.sites.sheet.rows import Row, read_rows
from bot.sites.sheet.steps import StepReader
from bot.sites.sheet.tables import filled_timing, layout_of, step_tables
from bot.sites.sheet.withdrawn import report_marks, without_withdrawn
from bot.sites.text import folded, some, tidy

# Another script read as Western European, or UTF-8 that was once saved so.
_GARBLED = re.compile("[\xa1-\xff]{4}|Ã[\xa1-\xbf]|â€")
_LAG = re.compile(r"(?i)lag(?![a-z])")
_DATA_DATE = re.compile(r"(?i)\b(?:data date|status date|as of)\b[\s:=]*([^\t]+)")


def read_sheet(
    path: Path, grids: list[Grid], country: str, corrections: Corrections, today: date | None
) -> Reading:
    table, *others = step_tables(grids, path.name, corrections)
    findings, layout = Findings(table), layout_of(table, grids, corrections)
    is_log = table.kind is not SheetKind.SCHEDULE
    other_grids = [grid for grid in grids if grid.tab not in table.grid.tabs]
    _report_unread(findings)
    rows = read_rows(table, findings)
    timed = [other.grid for other in others if filled_timing(other) - {"predecessors", "successors"}]
    if is_log and not corrections.tab:
        timed += tabs_with_news(other_grids, rows)
    for place in dict.fromkeys(grid.place for grid in timed):
        findings.notes.append(f"{place}: I left this tab out. To have it read instead, name it.")
    rows = items_of(rows, findings) if is_log else rows
    if not rows:
        lack = "it has a header but no steps. Add a row."
        if "title" in table.columns and (filled := table.filled_fields()) and "title" not in filled:
            lack = f"nothing stands under {table.name(table.columns['title'])}. Name each step there."
        raise UserError(*findings.in_order(), f"{table.grid.place}: {lack}")
    add_relations(rows, other_grids, findings)
    if is_log:
        values = Values(rows, findings, country, corrections.day_first, today)
        steps, data_date = read_log(rows, values, findings), _data_date(table, values.day_first)
        doubt_legends(grids, steps.values(), findings)
    else:
        reader = StepReader(rows, findings, country, corrections.day_first)
        steps = {row.key: without_withdrawn(reader.read(row), row) for row in rows}
        data_date = reader.moment(rows[0], "data_date", DAY_START) or _data_date(table, reader.day_first)
    report_marks(rows, steps, findings)
    dated_tabs = {other.grid.tab for other in others}
    steps |= with_directory(steps, [grid for grid in other_grids if grid.tab not in dated_tabs], findings)
    links = _links(rows, steps, findings)
    steps |= {key: replace(steps[key], links=tuple(links[key])) for key in links}
    kept = tuple(steps.values()) if is_log else _without_headings(rows, with_outline(rows, steps), findings)
    for remark in _remarks(kept, is_log):
        findings.note(remark)
    finishes = [s.stored_finish for s in kept if s.stored_finish and s.status is not Status.CANCELLED]
    # A sheet with only some of its dates filled in states no finish to agree with.
    is_dated = all(step.stored_finish for step in kept if step.is_open and step.duration)
    schedule = Schedule(
        name=path.stem,
        steps=kept,
        holidays=country,
        data_date=data_date,
        stored_finish=max(finishes, default=None) if links and is_dated else None,
        notes=tuple(findings.notes),
        layout=layout,
    )
    return Reading(
        with_workweek(schedule, table.grid.place, findings.is_ours),
        table.grid.place,
        {row.key: table.grid.row_name(row.number) for row in rows},
        tuple(findings.in_order()),
        findings.names_parties,
        folded(table.heading("performer")).startswith(("resource", "assign")),
    )


def _report_unread(findings: Findings) -> None:
    table = findings.table
    if table.kind is SheetKind.SCHEDULE and (
        unused := [n for n in unused_dates(table) if n not in table.said]
    ):
        findings.unused_dates(unused)
    last = len(table.headings) - 1
    if table.headings[last] == SECTIONS and not table.field_of(last) and last not in table.said:
        findings.note(f'if the rows between the items name the vendors, say that "{SECTIONS}" is the vendor.')
    if table.last_row:
        findings.note(f"I left out the second table, which begins on row {table.last_row + 1}.")
    for heading in misnamed_as_dates(table) if table.kind is SheetKind.SCHEDULE else ():
        findings.doubt(table.header_row, f"{heading} holds numbers, not dates.", "It is left out.")
    for column, heading in enumerate(table.headings):
        is_unread = _LAG.match(heading) and column not in table.columns.values()
        if is_unread and any(cells[column].strip("0 ") for _, cells in table.rows()):
            findings.note(f'I do not read the column "{heading}". Write each lag with its link, as 4FS+2d.')


def _links(rows: list[Row], steps: dict[str, Step], findings: Findings) -> dict[str, list[Link]]:
    written = LinkReader(rows, steps, findings).read()
    heading = findings.table.heading
    if (folded(heading("key")), folded(heading("predecessors"))) != ("activityid", "predecessors"):
        return written
    links = {key: list(typed_by_dates(written[key], steps[key], steps)) for key in written}
    if links != written:
        findings.note("it gives no link types, so where steps overlap I take the type from their dates.")
    return links


def _without_headings(rows: list[Row], steps: dict[str, Step], findings: Findings) -> tuple[Step, ...]:
    """A lone cell that nothing refers to is a heading or a footnote."""
    named = {link.predecessor for step in steps.values() for link in step.links}
    named |= {step.parent for step in steps.values()}
    lone = [steps[row.key] for row in rows if row.is_one_cell and row.key not in named]
    headings = {step.key: f'"{step.title[:40]}"' for step in lone if not step.links and not step.parent}
    if not headings or len(headings) == len(steps):
        return tuple(steps.values())
    findings.note(f"I left out rows that hold only a heading or a remark: {some([*headings.values()])}.")
    return tuple(step for key, step in steps.items() if key not in headings)


def _remarks(steps: tuple[Step, ...], is_log: bool) -> Iterator[str]:
    if not is_log:
        if len(steps) > 1 and not any(step.links for step in steps):
            yield "no step waits for another, so this is a list of dates."
        tasks = (s for s in steps if (s.performer or s.constraints) and s.is_open and s.kind is StepKind.TASK)
        if names := [
            f'"{step.title}"' for step in tasks if step.duration is None and not step.planned_finish
        ]:
            yield f"with neither a duration nor a finish, I count no time for {some(names)}."
    if garbled := next((step.title for step in steps if _GARBLED.search(step.title)), ""):
        yield f'the title "{garbled}" looks garbled. Save the file as CSV UTF-8.'


def _data_date(table: Table, day_first: bool) -> datetime | None:
    """From a line such as `Data Date: 04-Jan-27` above the header."""
    for cells in table.grid.rows[: table.header_row - 1]:
        if match := _DATA_DATE.search("\t".join(cells)):
            try:
                moment = read_moment(tidy(match[1]), day_first)
            except BadDate:
                continue
            return moment if moment.hour else datetime.combine(moment, DAY_START)
    return None
