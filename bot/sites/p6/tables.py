"""The tables of a Primavera P6 .xer file: tab-separated, with columns that vary by version."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from bot.model.errors import UserError
from bot.sites.text import read_text, tidy

_EXPORT_AGAIN = "Export it again from P6 (File, Export, Primavera PM XER)."
_LONE_DIGIT = re.compile(r"(?<![\d.])\d(?!\d)")
_LARGEST = 1e15
_NEEDED = {
    "PROJECT": ("proj_id",),
    "TASK": ("task_id", "proj_id", "task_code"),
    "TASKPRED": ("task_id", "pred_task_id", "pred_type"),
}
_ACTIVITY_CODES = ("ACTVTYPE", "ACTVCODE", "TASKACTV")
_WANTED = {*_NEEDED, *_ACTIVITY_CODES, "SCHEDOPTIONS", "CALENDAR", "PROJWBS", "RSRC", "TASKRSRC"}


@lru_cache(maxsize=4096)
def _moment(text: str) -> datetime:
    """Programs other than P6 leave out the leading zeros."""
    return datetime.fromisoformat(_LONE_DIGIT.sub(r"0\g<0>", text)).replace(tzinfo=None)


@dataclass(frozen=True, slots=True)
class Row:
    file: str
    line: int
    columns: dict[str, int]
    cells: list[str]

    def __getitem__(self, column: str) -> str:
        """Empty where this version of P6 has no such column."""
        position = self.columns.get(column, len(self.cells))
        return self.cells[position].strip() if position < len(self.cells) else ""

    def text(self, column: str) -> str:
        return tidy(self[column].replace('""', '"'))

    def number(self, column: str) -> float | None:
        """P6 writes the exporting computer's decimal mark."""
        if not (text := self[column]):
            return None
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            number = math.nan
        if not abs(number) < _LARGEST:
            raise self.error(column, "a number")
        return number

    def minutes(self, column: str) -> int | None:
        hours = self.number(column)
        return None if hours is None else round(hours * 60)

    def time(self, column: str) -> datetime | None:
        try:
            return _moment(text) if (text := self[column]) else None
        except ValueError:
            raise self.error(column, "a date like 2027-03-12 17:00") from None

    def error(self, column: str, wanted: str) -> UserError:
        return UserError(
            f"{self.file}, line {self.line}: {column} is {self[column][:40]!r}, not {wanted}. {_EXPORT_AGAIN}"
        )


class Tables(defaultdict[str, list[Row]]):
    """Each table's rows, by its name."""

    has_end_mark = False

    def by(self, table: str, column: str) -> dict[str, Row]:
        return {row[column]: row for row in self[table]}

    def grouped(self, table: str, column: str) -> defaultdict[str, list[Row]]:
        groups = defaultdict(list)
        for row in self[table]:
            groups[row[column]].append(row)
        return groups


def read_tables(path: Path) -> Tables:
    # Not `splitlines`: notes hold characters that it would take for line ends.
    lines = re.split("\r\n?|\n", read_text(path).lstrip("\ufeff \r\n"))
    if not lines[0].startswith("ERMHDR"):
        raise UserError(f"{path.name}: this is not a P6 .xer file, which begins with ERMHDR. {_EXPORT_AGAIN}")
    rows = Tables(list)
    table, columns, cells = "", dict[str, int](), [""]
    for number, line in enumerate(lines, 1):
        if not line.startswith("%"):
            continue
        cells = line.split("\t")
        if cells[0] == "%R" and table in _WANTED:
            rows[table].append(Row(path.name, number, columns, cells))
        elif cells[0] == "%T":
            table, columns = "".join(cells[1:2]).strip(), {}
        elif cells[0] == "%F":
            columns = {name.strip(): position for position, name in enumerate(cells)}
    rows.has_end_mark = cells[0].startswith("%E")
    # Some programs leave the end mark out. A file that gets as far as its links has all we need.
    if not rows.has_end_mark and not (rows["TASKPRED"] and len(cells) >= len(columns) > 0):
        raise UserError(f"{path.name}: the file is cut short. {_EXPORT_AGAIN}")
    for name, needed in _NEEDED.items():
        if missing := [column for column in needed if rows[name] and column not in rows[name][0].columns]:
            raise UserError(f"{path.name}: its {name} table has no {missing[0]} column. {_EXPORT_AGAIN}")
    return rows
