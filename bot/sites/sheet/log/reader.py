"""A log's rows as steps."""

import re

from bot.model.layout import Meaning, SheetKind
from bot.model.schedule import Step
from bot.model.wording import listed
from bot.sites.durations import unit_named
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.log.cells import holds_spans
from bot.sites.sheet.log.columns import DATES, DELIVERY
from bot.sites.sheet.log.orders import read_order
from bot.sites.sheet.log.submittals import read_submittals
from bot.sites.sheet.log.unread import doubt_unread
from bot.sites.sheet.log.values import Values
from bot.sites.sheet.rows import Row
from bot.sites.sheet.withdrawn import without_withdrawn
from bot.sites.text import some

_DITTO = {'"', "''", "〃", "”", "ditto", "same as above", "as above"}
_SUMS = re.compile(r"(?i)^(grand |sub-? ?)?totals?\b|\b(sub-? ?)?totals?:?$|^(summe|gesamt|average)\b")
_FOOTERS = re.compile(r"(?i)((prepared|checked|approved|updated|reviewed) by|last updated?|legend|notes?):?$")
_SUBSTANCE = (*DATES, Meaning.LEAD_TIME, Meaning.PERFORMER, Meaning.STATUS, Meaning.PREDECESSORS)
_WORKED_OUT = re.compile(r"(?i)float|slack|varian|late|over|remain|until|open|left|puffer")


def items_of(rows: list[Row], findings: Findings) -> list[Row]:
    """Less section headings, totals and footnotes, and with ditto marks filled in."""
    columns = [n for field in (*_SUBSTANCE, Meaning.REFERENCES) for n in findings.table.columns_of(field)]
    items: list[Row] = []
    others = []
    for row in rows:
        is_item = row.cells.keys() & {Meaning.PERFORMER, Meaning.ORDERED, Meaning.REFERENCES}
        is_sum = _FOOTERS.match(title := row.name.strip('"')) or (not is_item and _SUMS.search(title))
        is_band = len({cell.strip() for cell in row.raw} - {""}) == 1  # A merged row may repeat its text.
        if is_sum or is_band or not any(row.raw[n].strip() for n in columns):
            others.append(row.name if len(row.name) < 45 else f'{row.name[:40]}…"')
            continue
        if items:
            row.raw = [_or_above(cell, items[-1].raw[n : n + 1]) for n, cell in enumerate(row.raw)]
            row.cells = {f: _or_above(text, [items[-1].cells.get(f, "")]) for f, text in row.cells.items()}
        items.append(row)
    if others:
        findings.note(f"I left out rows that hold only a heading, a total or a remark: {some(others)}.")
    return items


def _or_above(cell: str, above: list[str]) -> str:
    return "".join(above) if cell.strip().casefold() in _DITTO else cell


def read_log(rows: list[Row], values: Values, findings: Findings) -> dict[str, Step]:
    table = findings.table
    if table.kind is SheetKind.SUBMITTALS:
        steps = read_submittals(rows, values)
    else:
        steps = [read_order(row, values) for row in rows]
    steps = [without_withdrawn(step, row) for step, row in zip(steps, rows, strict=True)]
    for column in table.guessed:
        meaning = Meaning(table.field_of(column) or "")
        findings.note(f"I am not sure that {table.name(column)} is the {meaning.label}, but I read it so.")
    doubt_unread(rows, steps, values, findings)
    values.report()
    waits = [step for step in steps if step.is_open and not step.planned_finish]
    if waits and (unused := _unused_spans(rows, findings)):
        findings.note(f"I do not count the time under {listed(unused)}.")
    if undated := [f'"{step.title}"' for step in waits if step.duration is None]:
        sources = (*DELIVERY, Meaning.DUE_BACK, Meaning.LEAD_TIME, Meaning.REVIEW_TIME)
        names = listed([table.name(n) for field in sources for n in table.columns_of(field)], "or")
        lack = f"date to come under {names}" if names else "column of dates to come"
        findings.note(f"with no {lack}, I count no time for {some(undated, 20)}.")
        needs = [
            table.name(n) for field in (Meaning.APPROVE_BY, Meaning.DEADLINE) for n in table.columns_of(field)
        ]
        if needs and not names:
            findings.note(f"I read {listed(needs)} as when we need each item, not when it will come.")
    return {step.key: step for step in steps}


def _unused_spans(rows: list[Row], findings: Findings) -> list[str]:
    table = findings.table
    names = []
    for column, heading in enumerate(table.headings):
        is_used = column in table.columns.values() or column in table.said
        if not is_used and not _WORKED_OUT.search(heading):
            cells = [cell for row in rows[:100] if (cell := row.raw[column].strip())]
            if holds_spans(cells) or (unit_named(heading) and any(map(str.isdecimal, cells))):
                names.append(table.name(column))
    return names
