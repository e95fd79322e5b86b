"""A user's corrections to how a sheet is read."""

import re
from collections.abc import Sequence

from bot.model.errors import UserError
from bot.model.layout import Column, Corrections, Meaning
from bot.model.wording import listed
from bot.sites.sheet.columns import STEP_COLUMNS, match_columns
from bot.sites.sheet.grid import Grid, column_letter
from bot.sites.sheet.log.headings import as_date, as_text
from bot.sites.text import folded, suggestion

_NAMES = {folded(name): meaning for meaning in Meaning for name in (meaning, meaning.label)}
_NAMES |= dict.fromkeys(("delivery", "deliverydate"), Meaning.PROMISED)
_IGNORE = re.compile(
    r"(ignored?|skip(ped)?|drop|unused|none|nothing|not (used|needed)|(leave|left)( it)?( out)?|"
    r"do(n.?t| not) (use|read))( it| this| that)?( column)?"
)
_PADDING = re.compile(r"^((is|as|means|the|an?|our|their|its?) )+|( (column|please))+$")
_USUAL = (
    *(Meaning.TITLE, Meaning.CONTACT, Meaning.ADDRESS, Meaning.STATUS, Meaning.ORDERED, Meaning.LEAD_TIME),
    *(Meaning.PROMISED, Meaning.FORECAST, Meaning.DEADLINE, Meaning.START, Meaning.FINISH, Meaning.DURATION),
    *(Meaning.SUBMITTED, Meaning.DUE_BACK, Meaning.RETURNED, Meaning.IGNORE),
)


def read_meaning(words: str) -> Meaning | None:
    """What a user says that a column holds, as in "the promised date", "vendor" or "ignore it"."""
    words = _PADDING.sub("", " ".join(words.casefold().split()).strip("\"“”'.!"))
    if _IGNORE.fullmatch(words):
        return Meaning.IGNORE
    if meaning := _NAMES.get(folded(words)):
        return meaning
    usual = next(map(Meaning, match_columns([words], STEP_COLUMNS)), None)
    if usual in (Meaning.START, Meaning.FINISH, Meaning.DURATION) and re.search(
        "start|finish|end|dur", words
    ):
        return usual
    guess = as_text(words) or as_date(words)
    if guess and guess.is_sure and guess.meaning:
        return guess.meaning
    return usual or (read_meaning(words[:-1]) if re.search("[^s]s$", words) else None)


def unknown_meaning(words: str) -> str:
    choices = listed(["vendor", "order number", *(meaning.label for meaning in _USUAL)], "or")
    return f'I do not know what kind of column "{words}" is. Write {choices}.'


def check_meanings(corrections: Corrections) -> None:
    if unknown := [words for _, words in corrections.columns if not read_meaning(words)]:
        raise UserError(*map(unknown_meaning, unknown))


def corrected(headings: Sequence[str], corrections: Corrections) -> dict[int, tuple[Meaning, str]]:
    """By column: what the user says that it means, and in which words. The last word on a column holds."""
    return {
        column: (meaning, words)
        for name, words in corrections.columns
        if (meaning := read_meaning(words))
        for column in columns_called(name, headings)
    }


def columns_called(name: str, headings: Sequence[str]) -> list[int]:
    return [n for n, heading in enumerate(headings) if Column(column_letter(n), heading).is_called(name)]


def chosen_tabs(grids: list[Grid], corrections: Corrections, file: str) -> list[Grid]:
    chosen = [grid for grid in grids if folded(grid.tab) == folded(corrections.tab)]
    if not corrections.tab or (corrections.are_remembered and not chosen):
        return grids
    if not chosen:
        tabs = [grid.tab for grid in grids if grid.tab]
        has = listed(f'"{tab}"' for tab in tabs) or "no tabs"
        fix = suggestion(corrections.tab, tabs) or f" It has {has}."
        raise UserError(f'{file}: it has no tab "{corrections.tab}".{fix}')
    return chosen[:1]
