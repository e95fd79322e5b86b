"""Finds a log's header, which may lie under a title block and take up to three rows."""

from collections import Counter
from collections.abc import Collection
from itertools import zip_longest

from bot.model.layout import Corrections
from bot.sites.dates import looks_like_date
from bot.sites.sheet.columns import HEADER_SEARCH_ROWS, STEP_COLUMNS, match_columns
from bot.sites.sheet.corrections import corrected
from bot.sites.sheet.grid import Grid
from bot.sites.sheet.log.headings import as_date, as_text, is_stamp, needs_group, words_of
from bot.sites.text import tidy

_MOST_TIERS = 3


def find_header(grid: Grid, corrections: Corrections) -> tuple[int, list[str]] | None:
    """The number of its last row, and each column's whole heading. Known words or not, it finds one."""
    rows = [[tidy(cell) for cell in row] for row in grid.rows[:HEADER_SEARCH_ROWS]]
    best, most = None, (0, 0)
    for number, cells in enumerate(rows, 1):
        if not any(cells) or _is_data(cells):
            continue
        headings, tiers = cells, [cells]
        for upper in range(number - 1, max(number - _MOST_TIERS, 0), -1):
            if not _is_tier(rows[upper - 1], cells):
                break
            tiers.append(headings := _stacked(rows[upper - 1], headings, grid.merge_ends.get(upper, ())))
        for headings in tiers:
            score = (_score(headings, corrections), sum(map(bool, headings)))
            if score > most or (score == most and headings is not cells and _is_lower_tier(cells)):
                best, most = (number, headings), score
    return best


def is_header(cells: list[str]) -> bool:
    """Whether a row among the items is the header of another table."""
    if any(char.isdigit() for cell in cells for char in cell):
        return False
    dates = sum(bool((guess := as_date(cell)) and guess.is_sure) for cell in cells)
    return dates >= 1 and sum(bool(as_text(cell)) for cell in cells) >= 2


def _is_data(cells: list[str]) -> bool:
    """A header may run on into the weeks of a bar chart, so its first cells decide."""
    return any(
        (looks_like_date(cell) and not as_date(cell)) or "@" in cell for cell in [*filter(None, cells)][:4]
    )


def _is_tier(above: list[str], cells: list[str]) -> bool:
    is_title = not any(above[1:]) or any(cell.endswith(":") for cell in above)
    # Under a heading, a row with dates is an item, unless it has no words of its own.
    own = [cell for cell, upper in zip_longest(cells, above) if cell and cell != upper]
    is_item = any(map(is_stamp, own)) and not all(
        needs_group(cell) or as_date(cell) or as_text(cell) for cell in own
    )
    return not (is_title or is_item or _is_data(above)) and (any(cells[1:]) or not cells[0])


def _is_lower_tier(cells: list[str]) -> bool:
    return any(needs_group(cell) or as_date(cell) for cell in cells if cell)


def _stacked(above: list[str], below: list[str], merge_ends: Collection[int]) -> list[str]:
    """A merged cell has its text in its first column only, and stands for the columns to its right too."""
    uses = Counter(below)
    headings, group = [], ""
    for column, (upper, lower) in enumerate(zip_longest(above, below, fillvalue="")):
        if upper or column - 1 in merge_ends:
            group = upper if lower not in ("", upper) else ""
        is_telling = as_date(group) or as_text(group)
        if lower and (uses[lower] > 1 or (is_telling and needs_group(lower, group))):
            headings.append(f"{group} {lower}".strip())
        else:
            headings.append(lower or upper)
    return headings


def _score(headings: list[str], corrections: Corrections) -> int:
    usual = {*match_columns(headings, STEP_COLUMNS).values()}
    points = {}
    for column, heading in enumerate(headings):
        date = as_date(heading)
        is_plain = as_text(heading) or (date.is_sure and date.event if date else column in usual)
        is_plain = is_plain and words_of(heading) != "date"  # It needs the heading above it.
        points[heading] = 2 if is_plain else bool(date)
    return sum(points.values()) + 3 * len(corrected(headings, corrections))
