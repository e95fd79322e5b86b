"""Takes out of a result whatever could help to approve: tokens, links and enrolment codes."""

import re
from typing import Any

from bot.model.tokens import LENGTH, PREFIX

_LETTER = "[a-z2-7]"
_FOLD = r"[\s>=\u00ad\u200b-\u200d\u2060]+"  # What a mail client leaves where it wraps or quotes a line.
_FOLDED = "|".join(f"{_LETTER}{{{at}}}{_FOLD}{_LETTER}{{{LENGTH - at}}}" for at in range(LENGTH))
# Also one that is cut short, or folded once: no two words are like that.
_TOKEN = re.compile(
    rf"{PREFIX[0]}(?:{PREFIX[1]}(?:(?:{_FOLDED})(?![a-z0-9])|{_LETTER}{{{LENGTH // 2},}})"
    rf"|{_FOLD}{PREFIX[1]}{_LETTER}{{{LENGTH}}})",
    re.IGNORECASE,
)
# Every link, since a mail filter can wrap an approval link in one of its own that shows nothing.
_LINK = re.compile(r"(?:https?://|mailto:)[^\s<>\"“”]+", re.IGNORECASE)
_CODE = re.compile(r"(\bcode\b\D{0,30})\d{3}[ -]?\d{3}\b", re.IGNORECASE)


def scrub(text: str) -> str:
    return _CODE.sub(r"\1[removed]", _LINK.sub("[link removed]", _TOKEN.sub("[removed]", text)))


def scrubbed(value: Any) -> Any:
    """Every text in JSON-like data."""
    if isinstance(value, dict):
        return {key: scrubbed(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [scrubbed(each) for each in value]
    return scrub(value) if isinstance(value, str) else value
