"""Tells a log's items from its other rows, and names what those rows and the other tabs may hold."""

import re
from collections import Counter
from collections.abc import Iterable

from bot.model.layout import Meaning, SheetKind
from bot.model.schedule import Status, Step
from bot.sites.sheet.columns import SAMPLE_ROWS
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.grid import Grid
from bot.sites.sheet.log.cells import mentions_day
from bot.sites.sheet.log.columns import DATES
from bot.sites.sheet.rows import Row
from bot.sites.text import folded, some

_DITTO = {'"', "''", "〃", "”", "ditto", "same as above", "as above"}
_SUMS = re.compile(r"(?i)^(grand |sub-? ?)?totals?\b|\b(sub-? ?)?totals?:?$|^(summe|gesamt|average)\b")
_FOOTERS = re.compile(
    r"(?i)((prepared|checked|approved|updated|reviewed) by|last updated?)(:|$)|(legend|notes?):?$"
)
_SIGNED = re.compile(r'(?i)"(prepared|checked|updated) by\b')
_SUBSTANCE = (*DATES, Meaning.LEAD_TIME, Meaning.PERFORMER, Meaning.STATUS, Meaning.PREDECESSORS)
_COLOUR = r"(?:green|gr[ae]y|blue|yellow|shad(?:ed|ing)|highlight\w*|bold|italics?)"
_COLOUR_KEY = re.compile(
    rf"(?i)\b{_COLOUR}\b[^,;]{{0,25}}\b(?:deliver|receiv|arriv|on site|actual|complete|done|cancel|approved)"
)
_COUNTING = re.compile(
    r"(?i)[^.]{0,40}\b(lead[ -]?(time|in)s?|allow|add)\b[^.]{0,60}\b(from|after|working|business|exclu|"
    r"transit|ship|freight)[^.]{0,60}"
)
_SETTLED = re.compile(
    r"(?i)(?<!not )(?<!yet )(?<!be )\b(delivered|received|arrived|on site|completed?|closed|cancell?ed|"
    r"deleted|omitted)\b"
)
_MOST_NAMED = 10


def items_of(rows: list[Row], findings: Findings) -> list[Row]:
    """Less section headings, totals and footnotes, and with ditto marks filled in."""
    columns = [n for field in (*_SUBSTANCE, Meaning.REFERENCES) for n in findings.table.columns_of(field)]
    items: list[Row] = []
    bare, others, section = [], [], ""
    for row in rows:
        is_item = row.cells.keys() & {Meaning.PERFORMER, Meaning.ORDERED, Meaning.REFERENCES}
        is_sum = _FOOTERS.match(title := row.name.strip('"')) or (not is_item and _SUMS.search(title))
        is_band = len({cell.strip() for cell in row.raw} - {""}) == 1  # A merged row may repeat its text.
        name = row.name if len(row.name) < 45 else f'{row.name[:40]}…"'
        if is_sum or is_band:
            others.append(name)
            section = name if is_band and _SETTLED.search(name) else ""
        elif not any(row.raw[n].strip() for n in columns):
            bare.append(name)
        else:
            if items:
                row.raw = [_or_above(cell, items[-1].raw[n : n + 1]) for n, cell in enumerate(row.raw)]
                row.cells = {
                    f: _or_above(text, [items[-1].cells.get(f, "")]) for f, text in row.cells.items()
                }
            if section and not row.cells.keys() & {Meaning.STATUS, Meaning.ACTUAL_FINISH, Meaning.RETURNED}:
                findings.note(f"I do not take the row {section} as the status of the items under it.")
                section = ""
            items.append(row)
    has_capitals = any(_is_in_capitals(row.name) for row in items)
    left = [
        name
        for name in (*bare, *others)
        if not _SIGNED.match(name) and (has_capitals or not _is_in_capitals(name))
    ]
    if left:
        findings.note(
            f"I left out rows that hold only a heading, a total or a remark: {some(left, _MOST_NAMED)}."
        )
    _doubt_unnamed(rows, findings)
    return items


def _is_in_capitals(name: str) -> bool:
    """Among items that are not, it is plainly a heading. "UPS" or "AHU-3" may be an item."""
    return name.isupper() and bool(re.search(r"[^\W\d]{5}", name))


def _or_above(cell: str, above: list[str]) -> str:
    return "".join(above) if cell.strip().casefold() in _DITTO else cell


def _doubt_unnamed(rows: list[Row], findings: Findings) -> None:
    """A row with no title may be the next load of the item above, or news of it."""
    table, named = findings.table, {row.number for row in rows}
    dated = [n for field in DATES for n in table.columns_of(field)]
    above = [
        (number, cells)
        for number, cells in enumerate(table.grid.rows[: table.header_row - 1], 1)
        if sum(mentions_day(cells[n]) for n in dated if n < len(cells)) > 1
    ]
    below = [(n, cells) for n, cells in table.rows() if n not in named and any(map(mentions_day, cells))]
    if numbers := [table.grid.row_name(number) for number, _ in (*above, *below)]:
        which = f"row {numbers[0]}" if len(numbers) == 1 else f"rows {some(numbers, _MOST_NAMED)}"
        findings.note(f"I left out the dates on {which}, where I found no item's title.")


def doubt_repeats(rows: list[Row], steps: list[Step], findings: Findings) -> None:
    """Several loads of one order, or each week's word on it."""
    live = (row for row, step in zip(rows, steps, strict=True) if step.status is not Status.CANCELLED)
    uses = Counter((row.name, row.cells.get(Meaning.PERFORMER)) for row in live)
    if findings.table.kind is SheetKind.PROCUREMENT and (
        names := [name for (name, _), n in uses.items() if n > 1]
    ):
        findings.note(f"I count each row for {some(names, _MOST_NAMED)} as an item of its own.")


def doubt_legends(grids: list[Grid], steps: Iterable[Step], findings: Findings) -> None:
    """A line above or below the log may say what its colours mean, or how its times are counted."""
    is_counted = any(step.is_open and step.duration for step in steps)
    rows = (cells for grid in grids for cells in (*grid.rows[:20], *grid.rows[-20:]))
    for line in dict.fromkeys(" ".join(filter(None, cells)) for cells in rows if sum(map(bool, cells)) < 3):
        if _COLOUR_KEY.search(line):
            findings.note(f'I do not read colours or type styles, so I miss what "{line[:80]}" is about.')
        elif is_counted and (rule := _COUNTING.search(line)):
            findings.note(f'I do not apply the note "{rule[0].strip()}".')


def tabs_with_news(grids: list[Grid], rows: list[Row]) -> list[Grid]:
    """Those with a date beside an item's name or number, such as a list of delivery tickets."""
    fields = (Meaning.TITLE, Meaning.NUMBER, Meaning.KEY, Meaning.REFERENCES)
    names = {name for row in rows for field in fields if len(name := folded(row.cells.get(field, ""))) > 2}

    def has_news(grid: Grid) -> bool:
        dated = [cells for cells in grid.rows[:SAMPLE_ROWS] if any(map(mentions_day, cells))]
        is_list = sum(sum(map(bool, cells)) > 2 for cells in dated) > 1
        return is_list or any(folded(cell) in names for cells in dated for cell in cells)

    return [*filter(has_news, grids)]
