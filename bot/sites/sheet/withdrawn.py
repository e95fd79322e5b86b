"""What is struck out or hidden no longer holds. Each such row, cell and column is named."""

from collections.abc import Mapping
from dataclasses import replace

from bot.model.layout import SheetKind
from bot.model.schedule import Status, Step
from bot.model.wording import listed
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.rows import Row
from bot.sites.text import some


def without_withdrawn(step: Step, row: Row) -> Step:
    """People also strike out what has come, so a row that says that it is done stays done."""
    return replace(step, status=Status.CANCELLED) if row.is_withdrawn and step.is_open else step


def report_marks(rows: list[Row], steps: Mapping[str, Step], findings: Findings) -> None:
    table, marks = findings.table, findings.table.grid.marks
    gone = [row for row in rows if row.is_withdrawn and steps[row.key].status is Status.CANCELLED]
    if struck := [row.name for row in gone if row.is_struck]:
        findings.note(f"I count what is struck out as cancelled: {some(struck, 20)}.")
    if hidden := [row.name for row in gone if not row.is_struck]:
        findings.note(f"I count hidden rows as cancelled: {some(hidden, 20)}. Unhide any that still hold.")
    live = [row for row in rows if steps[row.key].is_open]
    if unseen := [row.name for row in live if row.number in marks.hidden or row.number in marks.filtered]:
        findings.note(f"I also read rows that are hidden or filtered out: {some(unseen)}.")
    used = sorted(n for field in table.columns for n in table.columns_of(field))
    for column in used if marks.struck else ():
        if names := [row.name for row in live if (row.number, column) in marks.struck]:
            findings.note(f"under {table.name(column)}, I pass over what is struck out for {some(names)}.")
    if table.kind is not SheetKind.SCHEDULE and (columns := [n for n in used if n in marks.hidden_columns]):
        findings.note(f"I also read what is hidden under {listed(map(table.name, columns))}.")
