"""What a workbook's formatting says of its rows: which are struck out, and which are out of sight."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

Cell = tuple[int, int]  # The row's number and the cell's index.

_ON = rb"""=["'](?:1|true)["']"""
_ROW = re.compile(rb"<(?:\w+:)?row( [^<>]{0,400} hidden" + _ON + rb"[^<>]{0,400})>")
_COLUMNS = re.compile(rb"<(?:\w+:)?col((?: [^<>]{0,300})? hidden" + _ON + rb"[^<>]{0,300})>")
_FILTER = re.compile(rb"<(?:\w+:)?filterColumn[^<>]{0,200}(?<!/)>|filterMode" + _ON)
_CELL = re.compile(
    rb"<(?:\w+:)?c( [^<>]{0,200})(?<!/)>(?:<(?:\w+:)?v>(\d{1,9})<|(<is>.{0,9000}?</is>))?", re.DOTALL
)
_ATTRIBUTE = re.compile(rb"""(\w+)=["']([^"']*)""")
_PLACE = re.compile(rb"([A-Z]{1,3})(\d{1,7})")
_MOST_COLUMNS = 500  # That are looked at for being hidden.


@dataclass(frozen=True, slots=True)
class Marks:
    struck: Mapping[Cell, str] = field(default_factory=dict)  # What is left of each, if anything.
    hidden: frozenset[int] = frozenset()  # Rows that were hidden by hand.
    filtered: frozenset[int] = frozenset()  # Rows that a filter may be hiding.
    hidden_columns: frozenset[int] = frozenset()


class MarkReader:
    def __init__(self, styles: Element, shared: bytes) -> None:
        fonts = styles.findall("{*}fonts/{*}font")
        striking = {str(number) for number, font in enumerate(fonts) if _is_struck(font)}
        formats = styles.iterfind("{*}cellXfs/{*}xf")
        self._styles = {b"%d" % n for n, each in enumerate(formats) if each.get("fontId") in striking}
        has_runs = re.search(rb"<(?:\w+:)?strike\b", shared) or (self._styles and b"rPr>" in shared)
        texts = fromstring(shared).iterfind("{*}si") if has_runs else ()
        self._runs = {b"%d" % n: text for n, text in enumerate(texts) if text.find("{*}r") is not None}

    def read(self, xml: bytes) -> Marks:
        rows = [_attributes(each) for each in _ROW.findall(xml)] if b" hidden=" in xml else []
        # A group that is folded up is still part of the table.
        hidden = frozenset(
            int(row[b"r"])
            for row in rows
            if row.get(b"r", b"").isdigit() and row.get(b"outlineLevel", b"0") == b"0"
        )
        spans = [_attributes(each) for each in _COLUMNS.findall(xml)[:_MOST_COLUMNS]]
        ends = [(span.get(b"min", b""), span.get(b"max", b"")) for span in spans]
        columns = frozenset(
            column
            for first, last in ends
            if first.isdigit() and last.isdigit()
            for column in range(int(first[:6]) - 1, min(int(last[:6]), _MOST_COLUMNS))
        )
        is_filtered = bool(hidden and _FILTER.search(xml))
        by_hand, by_filter = (frozenset[int](), hidden) if is_filtered else (hidden, frozenset[int]())
        return Marks(self._struck(xml), by_hand, by_filter, columns)

    def _struck(self, xml: bytes) -> dict[Cell, str]:
        struck: dict[Cell, str] = {}
        if not (self._styles or self._runs or b"<strike" in xml):
            return struck
        for attributes, value, inline in _CELL.findall(xml):
            cell = _attributes(attributes)
            is_struck = cell.get(b"s", b"0") in self._styles
            text = self._runs.get(value) if cell.get(b"t") == b"s" else None
            text = fromstring(inline) if b"<r>" in inline else text
            left = _left_of(text, is_struck) if text is not None else "" if is_struck else None
            if left is not None and (place := _PLACE.fullmatch(cell.get(b"r", b""))):
                struck[int(place[2]), column_number(place[1]) - 1] = left
        return struck


def column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def _attributes(tag: bytes) -> dict[bytes, bytes]:
    return dict(_ATTRIBUTE.findall(tag))


def _is_struck(font: Element) -> bool:
    return any(each.get("val", "1") in ("1", "true") for each in font.iterfind("{*}strike"))


def _left_of(text: Element, is_cell_struck: bool) -> str | None:
    """Of a text in several fonts; None if no part is struck out. A part with no font has the cell's."""
    parts = [
        (
            run.findtext("{*}t", ""),
            is_cell_struck if (font := run.find("{*}rPr")) is None else _is_struck(font),
        )
        for run in text.iterfind("{*}r")
    ]
    if not any(is_struck for _, is_struck in parts):
        return None
    return "".join(" " if is_struck else words for words, is_struck in parts).strip()
