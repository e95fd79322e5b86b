"""Tells a part delivery by a log's quantities, which no other column may mention."""

import re

from bot.sites.sheet.log.headings import words_of

_QUANTITY = re.compile(r"\b(?:qty|quantity|units|pcs|menge)\b")
_RECEIVED = re.compile(r"\b(?:rec|rcv|deliver|geliefert)")
_OUTSTANDING = re.compile(r"\b(?:outstanding|remaining|balance|open|back ?order|offen)")
_ORDERED = re.compile(r"\b(?:ord|bestell)")


def short_column(headings: list[str], cells: list[str]) -> int | None:
    """The column which shows that some of the order is still to come."""
    ordered, received = 0, {}
    for column, (heading, cell) in enumerate(zip(headings, cells, strict=False)):
        if not (number := cell.strip().replace(",", "")).isdecimal():
            continue
        words = words_of(heading)
        is_quantity = bool(_QUANTITY.search(words))
        if is_quantity and _OUTSTANDING.search(words) and int(number):
            return column
        if is_quantity and _RECEIVED.search(words):
            received[column] = int(number)
        elif _QUANTITY.fullmatch(words) or (is_quantity and _ORDERED.search(words)):
            ordered = int(number)
    return min(received) if received and sum(received.values()) < ordered else None
