"""Names the columns that were left out of a log, yet may change what its open items mean."""

from collections.abc import Sequence
from contextlib import suppress

from bot.model.layout import Meaning, SheetKind
from bot.model.schedule import Step
from bot.model.wording import listed
from bot.sites.dates import BadDate
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.log.cells import mentions_dates, read_dated
from bot.sites.sheet.log.headings import as_date
from bot.sites.sheet.log.statuses import TICKS, Stage, stage_of
from bot.sites.sheet.log.values import Values
from bot.sites.sheet.rows import Row, is_blank


def doubt_unread(rows: list[Row], steps: list[Step], values: Values, findings: Findings) -> None:
    """It goes by the cells, so it holds under any heading."""
    table = findings.table
    waits = [(row, step) for row, step in zip(rows, steps, strict=True) if step.is_open]
    marks, names = [], []
    for column, heading in enumerate(table.headings):
        if table.field_of(column) or column in table.said:
            continue
        cells = [text for row, _ in waits if not is_blank(text := row.raw[column].strip())]
        if any(_says_done(text, table.kind) for text in {*cells}):
            marks.append(table.name(column))
        elif mentions_dates(heading, cells):
            if not as_date(heading):  # A known event, such as installation, may well come later.
                _doubt_later_dates(column, waits, values)
        elif cells and all(any(map(str.isalpha, text)) for text in cells):
            names.append(table.name(column))
    if marks:
        meaning = Meaning.STATUS if table.kind is SheetKind.SUBMITTALS else Meaning.ACTUAL_FINISH
        findings.note(
            f"I do not use the marks under {listed(marks)}, so items that are done may show as open. "
            f"If one shows what is done, say that it is the {meaning.label}."
        )
    has_vendors = Meaning.PERFORMER in table.columns or any(step.performer or step.contacts for step in steps)
    if names and table.kind is SheetKind.PROCUREMENT and not has_vendors:
        findings.note(f"I found no vendors. If they are under {listed(names, 'or')}, say so.")


def _says_done(text: str, kind: SheetKind) -> bool:
    if text.casefold() in TICKS:
        return not text.isdecimal()  # A quantity.
    return len(text) > 2 and stage_of(text, kind is SheetKind.SUBMITTALS) in (Stage.DONE, Stage.APPROVED)


def _doubt_later_dates(column: int, waits: Sequence[tuple[Row, Step]], values: Values) -> None:
    for row, step in waits:
        if step.planned_finish:
            finish = step.planned_finish.date()
            with suppress(BadDate):
                if read_dated(row.raw[column], values.day_first, finish).last > finish:
                    values.remark(column, "a date for {} is later than the one that I use.", row.name)
