"""Tables as an .xlsx file, in which text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from io import BytesIO

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
Cell = str | int | float | date | None


@dataclass(frozen=True, slots=True)
class Sheet:
    title: str
    widths: Mapping[str, int]  # By the column's name.
    rows: Iterable[Sequence[Cell]]


def as_workbook(*sheets: Sheet) -> bytes:
    from xlsxwriter import Workbook  # Slow to import, and needed once a week.

    file = BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "d mmm yyyy"}
    with Workbook(file, options | {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for table in sheets:
            sheet = book.add_worksheet(table.title)
            sheet.add_write_handler(str, type(sheet).write_string)  # Or else "{=...}" is still a formula.
            for column, width in enumerate(table.widths.values()):
                sheet.set_column(column, column, width)
            sheet.write_row(0, 0, table.widths, bold)
            last = 0
            for last, row in enumerate(table.rows, 1):
                sheet.write_row(last, 0, row)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, last, len(table.widths) - 1)
    return file.getvalue()
