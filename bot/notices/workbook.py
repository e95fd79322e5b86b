"""A table as an .xlsx file, in which text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from io import BytesIO

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
Cell = str | int | date | None


def as_workbook(title: str, widths: Mapping[str, int], rows: Iterable[Sequence[Cell]]) -> bytes:
    """`widths` names the columns."""
    from xlsxwriter import Workbook  # Slow to import, and needed once a week.

    file = BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "d mmm yyyy"}
    with Workbook(file, options | {"in_memory": True}) as book:
        sheet = book.add_worksheet(title)
        sheet.add_write_handler(str, type(sheet).write_string)  # Or else "{=...}" is still a formula.
        for column, width in enumerate(widths.values()):
            sheet.set_column(column, column, width)
        sheet.write_row(0, 0, widths, book.add_format({"bold": True}))
        last = 0
        for last, row in enumerate(rows, 1):
            sheet.write_row(last, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, last, len(widths) - 1)
    return file.getvalue()
