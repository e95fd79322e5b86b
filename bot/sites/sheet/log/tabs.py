"""A log that is spread over several tabs, such as one for each trade."""

from dataclasses import replace

from bot.model.layout import Meaning
from bot.sites.sheet.columns import Table
from bot.sites.sheet.log.cells import mentions_day
from bot.sites.sheet.marks import Cell, Marks
from bot.sites.text import folded


def parts_of(first: Table, others: list[Table]) -> list[Table]:
    """The tabs with most of its headings, and other items. Those with its own items are earlier issues."""
    parts, seen = [first], _titles(first)
    is_linked = first.columns.keys() & {"predecessors", "successors"}  # Each tab may have its own item 3.
    for table in () if is_linked else others:
        titles = _titles(table)
        if _is_alike(table, first) and 2 * len(titles & seen) < min(len(titles), len(seen)):
            parts.append(table)
            seen |= titles
    return parts


def is_all_delivered(table: Table) -> bool:
    columns, title = table.columns_of(Meaning.ACTUAL_FINISH), table.columns.get("title", 0)
    return all(
        any(mentions_day(cells[n]) for n in columns) for _, cells in table.rows() if cells[title].strip()
    )


def _is_alike(table: Table, first: Table) -> bool:
    own, theirs = ({*map(folded, each.headings)} - {""} for each in (table, first))
    is_titled_alike = folded(table.heading("title")) == folded(first.heading("title"))
    return table.kind is first.kind and is_titled_alike and 2 * len(own & theirs) >= len(own)


def joined(parts: list[Table], file: str) -> Table:
    """The later tabs' rows under those of the first. Each keeps its own number for messages."""
    first = parts[0]
    headings = {key: table.headings[n] for table in reversed(parts) for key, n in _headings(table).items()}
    order = [*dict.fromkeys(key for table in parts for key in _headings(table))]
    rows = first.grid.rows[: first.header_row]
    origins: dict[int, tuple[str, int]] = {}
    struck: dict[Cell, str] = {}
    hidden, filtered, unseen = set(), set(), set()
    for table in parts:
        marks, places, own = table.grid.marks, {}, _headings(table)
        moved = {column: order.index(key) for key, column in own.items()}
        for number, cells in table.rows():
            rows.append([cells[own[key]] if key in own else "" for key in order])
            places[number], origins[len(rows)] = len(rows), (table.grid.tab, number)
        struck |= {
            (places[n], moved[c]): left for (n, c), left in marks.struck.items() if n in places and c in moved
        }
        hidden |= {places[n] for n in marks.hidden if n in places}
        filtered |= {places[n] for n in marks.filtered if n in places}
        unseen |= {moved[column] for column in marks.hidden_columns if column in moved}
    marks = Marks(struck, frozenset(hidden), frozenset(filtered), frozenset(unseen))
    grid = replace(first.grid, place=file, rows=rows, levels={}, indents={}, marks=marks, origins=origins)
    return replace(first, grid=grid, headings=[headings[key] for key in order], last_row=None)


def _headings(table: Table) -> dict[tuple[str, int], int]:
    """Each column, by its heading and how often that has come before."""
    names = [folded(heading) for heading in table.headings]
    return {(name, names[:column].count(name)): column for column, name in enumerate(names)}


def _titles(table: Table) -> set[str]:
    column = table.columns.get("title")
    return {folded(cells[column]) for _, cells in table.rows() if column is not None} - {""}
