"""Takes out of a result whatever could help to approve: tokens, links and enrolment codes."""

import re
from typing import Any

from bot.model.tokens import LENGTH, PREFIX

_LETTER = "[a-z2-7]"
_FOLD = r"[\s>=\u00ad\u200b-\u200d\u2060]+"  # What a mail client leaves where it wraps or quotes a line.
_PARTS = [*PREFIX, *[_LETTER] * LENGTH]
_FOLDED = "|".join("".join((*_PARTS[1:at], _FOLD, *_PARTS[at:])) for at in range(1, len(_PARTS)))
_FEWEST = 18  # Letters of a token that is cut short. With fewer, the rest cannot be guessed.
# Whole, cut short or folded once. Words and names, such as "Gwendolyn Smith", are not that long.
_TOKEN = re.compile(
    rf"{PREFIX[0]}(?:(?:{_FOLDED})(?![a-z0-9])|{PREFIX[1:]}{_LETTER}{{{_FEWEST},}})", re.IGNORECASE
)
# In more pieces, as a narrow column or a PDF's text leaves it. A lookahead, since candidates can overlap.
_PIECES = re.compile(rf"(?=({f'(?:{_FOLD})?'.join(_PARTS)})(?![a-z0-9]))", re.IGNORECASE)
_NO_WORD = re.compile(r"[a-z]\d|\d[a-z]", re.IGNORECASE)
_MOST_WORDS = 9  # That a sentence fits into a token's length.
# Every link, since a mail filter can wrap an approval link in one of its own that shows nothing.
_LINK = re.compile(r"(?:https?://|mailto:)[^\s<>\"“”]+", re.IGNORECASE)
_CODE = re.compile(r"(\bcode\b\D{0,30})\d{3}[ -]?\d{3}\b", re.IGNORECASE)


def scrub(text: str) -> str:
    text = _TOKEN.sub("[removed]", text)
    for found in {*_PIECES.findall(text)}:
        if not _is_prose(found):
            text = text.replace(found, "[removed]")
    return _CODE.sub(r"\1[removed]", _LINK.sub("[link removed]", text))


def _is_prose(found: str) -> bool:
    """Such as "Gwen will send an oven by 3 March"."""
    return " " in found and len(re.split(_FOLD, found)) <= _MOST_WORDS and not _NO_WORD.search(found)


def scrubbed(value: Any) -> Any:
    """Every text in JSON-like data."""
    if isinstance(value, dict):
        return {key: scrubbed(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [scrubbed(each) for each in value]
    return scrub(value) if isinstance(value, str) else value
