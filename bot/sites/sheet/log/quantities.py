"""Tells a whole delivery from a part by a log's quantities, which no other column may mention."""

import re
from functools import lru_cache
from typing import NamedTuple

from bot.sites.sheet.log.headings import words_of

_QUANTITY = re.compile(r"\b(?:qty|quantity|units|pcs|nos|menge)\b")
_RECEIVED = re.compile(r"\b(?:rec|rcv|deliver|deld?\b|dlv|arrived|on ?site|at site|gr\b|geliefert)")
_OUTSTANDING = re.compile(
    r"\b(?:outstanding|remain|balance|bal\b|open|back ?order|bo\b|os\b|still|to (be|come|follow|deliver)|due|"
    r"pending|short|offen)"
)
_ORDERED = re.compile(r"\b(?:ord|po\b|total|req|bestell)")
_NO_COUNT = re.compile(
    r"\b(?:days?|weeks?|wks|date|amount|amt|value|cost|price|paid|invoiced|billed|number|no)\b"
)
_AMOUNT = re.compile(r"(\d[\d,]*(?:\.\d+)?) ?(%|[a-z]{1,4}\d?\.?)?")
_ALL = 100  # Per cent.


class Count(NamedTuple):
    column: int
    has_some: bool  # Whether any of it has come.
    is_whole: bool


@lru_cache(1024)
def _role(heading: str) -> str:
    words = words_of(heading)
    if _NO_COUNT.search(words):
        return ""
    is_quantity = bool(_QUANTITY.search(words))
    if _OUTSTANDING.search(words):
        return "left" if is_quantity or re.search("deliver|back ?order|^bo$", words) else "perhaps left"
    if _RECEIVED.search(words):
        return "share" if re.search("%|percent|pct", heading.casefold()) else "come"
    is_ordered = _QUANTITY.fullmatch(words) or (is_quantity and _ORDERED.search(words))
    return "ordered" if is_ordered or words == "ordered" else ""


def is_quantity(heading: str) -> bool:
    return bool(_role(heading))


def counted(headings: list[str], cells: list[str]) -> Count | None:
    """What the row's quantities say has come. None where they say nothing."""
    found: dict[str, dict[int, float]] = {}
    for column, (heading, cell) in enumerate(zip(headings, cells, strict=False)):
        if (role := _role(heading)) and (match := _AMOUNT.fullmatch(cell.strip().casefold())):
            amount = float(match[1].replace(",", ""))
            if match[2] == "%" and role == "come":
                role = "share"
            elif role == "share" and not match[2] and amount <= 1:  # A workbook stores 50% as 0.5.
                amount *= _ALL
            found.setdefault(role, {})[column] = amount
    ordered = max(found.get("ordered", {}).values(), default=0)
    for column, share in found.get("share", {}).items():
        return Count(column, share > 0, share >= _ALL)
    for column, left in found.get("left", {}).items():
        if left:
            return Count(column, left < ordered, False)
    if ordered and (come := found.get("come")):
        return Count(min(come), any(come.values()), sum(come.values()) >= ordered)
    for column, left in (found.get("left") or found.get("perhaps left", {})).items():
        if left <= ordered > 0 and (left or "left" in found):  # A balance may be money.
            return Count(column, left < ordered, not left)
    return None
