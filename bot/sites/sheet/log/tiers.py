"""Logs that give each item a row of planned dates, one of forecasts and one of actual dates."""

from dataclasses import replace
from itertools import pairwise

from bot.sites.sheet.column_checks import sample
from bot.sites.sheet.columns import Table
from bot.sites.sheet.log.cells import holds_dates
from bot.sites.sheet.log.headings import as_date

_INITIALS = {"P": "Planned", "F": "Forecast", "A": "Actual"}


def on_one_row(table: Table) -> Table:
    """With an item's further rows as further columns of its first."""
    _, filled = sample(table)
    labels = next((n for n, cells in enumerate(filled) if _are_kinds(cells)), None)
    if labels is None or _has_own_names(table, labels, filled[labels][0]):
        return table
    first, *later = dict.fromkeys(filled[labels])
    dated = [n for n, cells in enumerate(filled) if holds_dates(table.headings[n], cells)]
    width, added = len(table.headings), [(label, n) for label in later for n in dated]
    rows = [*table.grid.rows]
    item: list[str] = []
    for number, cells in table.rows():
        label = cells[labels].strip()
        if item and label in later:
            item[width:] = (
                cells[n] if own == label else old for (own, n), old in zip(added, item[width:], strict=True)
            )
            rows[number - 1] = []
        else:
            item = rows[number - 1] = cells[:width] + [""] * len(added)
    headings = [_named(heading, first) if n in dated else heading for n, heading in enumerate(table.headings)]
    headings += (_named(table.headings[n], label) for label, n in added)
    return replace(table, grid=replace(table.grid, rows=rows), headings=headings)


def _has_own_names(table: Table, labels: int, first: str) -> bool:
    """Whether the later rows are other items, whose labels only happen to take turns."""
    title = table.columns.get("title")
    return title is not None and any(
        cells[labels].strip() != first
        and cells[title].strip() not in ("", above[title].strip())
        and above[title].strip()
        for (_, above), (_, cells) in pairwise(table.rows())
        if title != labels and cells[labels].strip()
    )


def _named(heading: str, label: str) -> str:
    return f"{heading} {_INITIALS.get(label, label)}"


def _are_kinds(cells: list[str]) -> bool:
    """The same two to four labels, in turn. A column of statuses has such words too, but in no order."""
    labels = [*dict.fromkeys(cells)]
    if not 2 <= len(labels) <= 4 or cells != labels * (len(cells) // len(labels)):
        return False
    names = [_INITIALS.get(label, label) for label in labels]
    is_dating = any(name.casefold().startswith(("actual", "forecast")) for name in names)
    return is_dating and all((guess := as_date(name)) and not guess.event for name in names)
