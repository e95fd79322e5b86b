"""Whether a sheet, read again with a member's corrections, holds anything that they must see before a yes."""

import re
from collections.abc import Sequence

from bot.model.layout import Column, Corrections, Layout, Meaning
from bot.model.schedule import Schedule
from bot.workflow.commands.starting.draft import Draft
from bot.workflow.commands.starting.from_file import with_sheet


def leaves_no_doubt(shown: Draft, corrected: Draft, said: Sequence[Corrections]) -> bool:
    """It has the same items, no other column has taken on a meaning, and no warning is new."""
    old, new, sheet = shown.file, corrected.file, corrected.sheet
    if not (old and old.layout and new and new.layout and sheet) or _items(old) != _items(new):
        return False
    if (old.layout.kind, old.layout.tab) != (new.layout.kind, new.layout.tab):
        return False
    names = [name for each in said for name, _ in each.columns]
    named = [each for each in new.layout.columns if any(map(each.is_called, names))]
    given = {each.meaning for each in named}
    if not all(_is_as_shown(each, old.layout, given) for each in new.layout.columns if each not in named):
        return False
    # That a column gave way to the one named, or is still left out, is no news.
    known = tuple((f"column {each.letter}", "ignore") for each in new.layout.left if each.holds_dates)
    quiet = with_sheet(corrected, sheet.corrected([Corrections(known)])).file if known else new
    if quiet is None or quiet.steps != new.steps:
        return False
    return {_less(note, named) for note in quiet.notes} <= {_less(note, named) for note in old.notes}


def _less(note: str, columns: Sequence[Column]) -> str:
    """A warning is not new just because its list of headings now holds one that the member named."""
    note = re.sub(r'" (?:or|and) "', '", "', note)
    for heading in (f'"{each.heading}"' for each in columns):
        note = note.replace(f'{heading}, "', '"').replace(f'", {heading}', '"')
    return note


def _items(schedule: Schedule) -> list[tuple[str, bool]]:
    return [(step.title, step.is_open) for step in schedule.steps]


def _is_as_shown(column: Column, shown: Layout, given: set[Meaning | None]) -> bool:
    was = next((each.meaning for each in shown.columns if each.letter == column.letter), None)
    return column.meaning is was or (column.meaning is None and was in given)
