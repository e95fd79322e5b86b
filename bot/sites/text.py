"""Text as people save and type it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

from bot.model.text import decode
from bot.model.wording import listed

_NOT_A_WORD = re.compile(r"[\W_]+")
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff]")


def read_text(path: Path) -> str:
    return decode(path.read_bytes())


def tidy(text: str) -> str:
    """On one line, without padding or characters that cannot be seen."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _UNSEEN.sub("", text))
    return " ".join(text.split())


def folded(text: str) -> str:
    """For comparing names: `Planned_Start `, `planned start` and `PlannedStart` are the same."""
    return _NOT_A_WORD.sub("", unicodedata.normalize("NFKC", text)).casefold()


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))


def some(words: Sequence[str], most: int = 5) -> str:
    """`a, b and c`, or the first few and how many more."""
    return listed([*words[:most], f"{len(words) - most:,} more"] if len(words) > most else words)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """` Did you mean "x"?`, or nothing if no choice is close."""
    by_fold = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), by_fold, n=1, cutoff=0.7)
    return f' Did you mean "{by_fold[close[0]]}"?' if close else ""
