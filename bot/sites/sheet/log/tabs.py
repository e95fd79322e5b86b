"""A log that is spread over several tabs, such as one for each trade."""

from dataclasses import replace

from bot.sites.sheet.columns import Table
from bot.sites.sheet.marks import Cell, Marks
from bot.sites.text import folded


def parts_of(first: Table, others: list[Table]) -> list[Table]:
    """The tabs with its headings and other items. Those with much the same items are its earlier issues."""
    parts, seen = [first], _titles(first)
    is_linked = first.columns.keys() & {"predecessors", "successors"}  # Each tab may have its own item 3.
    for table in () if is_linked else others:
        titles = _titles(table)
        is_alike = table.kind is first.kind and _headings(table) == _headings(first)
        if is_alike and 2 * len(titles & seen) < min(len(titles), len(seen)):
            parts.append(table)
            seen |= titles
    return parts


def joined(parts: list[Table], file: str) -> Table:
    """The later tabs' rows under those of the first. Each keeps its own number for messages."""
    first = parts[0]
    rows = first.grid.rows[: first.header_row]
    origins: dict[int, tuple[str, int]] = {}
    struck: dict[Cell, str] = {}
    hidden, filtered = set(), set()
    for table in parts:
        marks, places = table.grid.marks, {}
        for number, cells in table.rows():
            rows.append(cells[: len(first.headings)])
            places[number], origins[len(rows)] = len(rows), (table.grid.tab, number)
        struck |= {(places[n], column): left for (n, column), left in marks.struck.items() if n in places}
        hidden |= {places[n] for n in marks.hidden if n in places}
        filtered |= {places[n] for n in marks.filtered if n in places}
    columns = frozenset(column for table in parts for column in table.grid.marks.hidden_columns)
    marks = Marks(struck, frozenset(hidden), frozenset(filtered), columns)
    grid = replace(first.grid, place=file, rows=rows, levels={}, indents={}, marks=marks, origins=origins)
    return replace(first, grid=grid, last_row=None)


def _headings(table: Table) -> dict[int, str]:
    return {column: name for column, heading in enumerate(table.headings) if (name := folded(heading))}


def _titles(table: Table) -> set[str]:
    column = table.columns.get("title")
    return {folded(cells[column]) for _, cells in table.rows() if column is not None} - {""}
