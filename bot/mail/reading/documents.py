"""The text of documents, page by page. These run in the isolated process."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from io import BytesIO
from typing import IO
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from bot.mail.reading.limits import MAX_DOCUMENT_CHARACTERS, MAX_PAGES, MAX_UNPACKED_BYTES, Unreadable

_WORD_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": "\f"}
_WORD_MARGINS = re.compile(r"word/(?:header|footer|footnotes|endnotes|comments)\d*\.xml")


def pdf_pages(data: bytes) -> list[str]:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise Unreadable("it is protected by a password") from None
        raise
    with document:
        if len(document) > MAX_PAGES:
            raise Unreadable(f"it has more pages than the limit of {MAX_PAGES}")
        return _gathered(page.get_textpage().get_text_bounded() for page in document)


def word_pages(data: bytes) -> list[str]:
    """Pages end where Word last drew them. Headers, footers, notes and comments follow the last."""
    with _package(data) as package:
        names = ["word/document.xml", *filter(_WORD_MARGINS.fullmatch, package.namelist())]
        text = "".join(piece for name in names for piece in _word_text(package.open(name)))
    return _gathered(page for page in text.split("\f") if page.strip())


def _word_text(xml: IO[bytes]) -> Iterator[str]:
    """Deleted text has a tag of its own, and is left out."""
    cells = 0
    for event, element in iterparse(xml, ("start", "end")):
        tag = element.tag.rpartition("}")[2]
        if event == "start":
            cells += tag == "tc"
            continue
        cells -= tag == "tc"
        if tag == "t":
            yield element.text or ""
        elif tag in ("p", "tr"):
            yield " " if cells else "\n"  # A table's row stays one line.
        elif tag in _WORD_MARKS:
            yield "\f" if "page" in element.attrib.values() else _WORD_MARKS[tag]
        element.clear()


def sheet_pages(data: bytes) -> list[str]:
    from python_calamine import CalamineWorkbook

    if data.startswith(b"PK"):
        _package(data).close()
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
    return _gathered("\n".join(_rows(sheet.to_python())) for sheet in sheets)


def rtf_pages(data: bytes) -> list[str]:
    from striprtf.striprtf import rtf_to_text

    text = rtf_to_text(data.decode("latin-1"), errors="replace")  # type: ignore[no-untyped-call]
    return _gathered([text])


def _rows(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    for row in rows:
        if cells := [_cell(value) for value in row if value != ""]:
            yield "\t".join(cells)


def _cell(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _package(data: bytes) -> ZipFile:
    package = ZipFile(BytesIO(data))
    if sum(entry.file_size for entry in package.infolist()) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MB")
    return package


def _gathered(pages: Iterable[str]) -> list[str]:
    gathered, size = [], 0
    for page in pages:
        size += len(page)
        if size > MAX_DOCUMENT_CHARACTERS:
            raise Unreadable(f"it has more text than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters")
        gathered.append(page)
    return gathered
