"""HTML as the text that its reader sees, with quotes marked as plain mail marks them."""

import re
from html import unescape

from bot.mail.reading.encodings import storable
from bot.mail.reading.hidden_html import Visibility
from bot.mail.reading.limits import MAX_DEPTH

# Tags are only scanned. A parser that builds a tree takes quadratic time on deep or unclosed ones.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(style|script|title|xml)(?=[\s>]).*?(?:</\1\s*+>|\Z)|<[!?][^>]*+>?"
    r"""|<(?P<closes>/?)(?P<tag>[a-z][^\s/>]*+)(?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)>?""",
    re.IGNORECASE | re.DOTALL,
)
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _PARAGRAPHS | {"div", "tr", "li", "dt", "dd", "table", "ul", "ol", "pre", "blockquote", "hr"}
_BLOCKS |= {"section", "article", "header", "footer", "address", "center"}
_GMAIL_INDENT = re.compile(r"margin:\s?0(?:px)? 0(?:px)? 0(?:px)? 40px;\s?border:\s?(?:none|medium)")
_SPACES = re.compile(r"[ \t\r\n\f]+")
_LONG_NUMBER = re.compile(r"&#\d{9,}")  # No character, and too long for int().


def html_to_text(html: str) -> str:
    page, visibility, position = _Page(), Visibility(), 0
    for found in _MARKUP.finditer(html):
        if position < found.start() and visibility.shows_text:
            page.write(html[position : found.start()])
        position = found.end()
        if found["tag"]:
            tag = found["tag"].lower(), bool(found["closes"]), found["attributes"]
            if visibility.handle_tag(*tag):
                page.handle_tag(*tag)
    if visibility.shows_text:
        page.write(html[position:])
    page.end_line()
    return storable("\n".join(page.lines)).strip()


def _tidied(text: str) -> str:
    return _SPACES.sub(" ", text).strip(" ")


class _Page:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._line: list[str] = []
        self._cells: list[str] = []  # What stands on this line before each cell.
        self._row_start = 0  # The first line of the table row that is open.
        self._row_cells = 0
        self._blockquotes: list[int] = [0]  # The depth of quotation inside each that is open.
        self._preformatted = False
        self._spaced = False

    def write(self, text: str) -> None:
        if "&" in text:
            text = unescape(_LONG_NUMBER.sub("\ufffd", text))
        *whole, rest = text.split("\n") if self._preformatted else [text]
        for line in whole:
            self._line.append(line)
            self.end_line(even_if_empty=True)
        self._line.append(rest)

    def handle_tag(self, tag: str, closes: bool, attributes: str) -> None:
        if tag == "br" or tag in _BLOCKS:
            self.end_line(even_if_empty=tag == "br")
        if tag in ("td", "th") and not closes:
            self._cells.append("".join(self._line))
            self._line.clear()
            self._row_cells += 1
        elif tag == "tr":
            self._end_row(closes)
        elif tag == "hr":
            self._add("_" * 32)
        elif tag == "pre":
            self._preformatted = not closes
        elif tag == "blockquote" and not closes:
            self._blockquotes.append(self._blockquotes[-1] + (not _GMAIL_INDENT.search(attributes)))
        elif tag == "blockquote" and len(self._blockquotes) > 1:
            self._blockquotes.pop()
        elif tag in _PARAGRAPHS and not closes:
            self._spaced = "Mso" not in attributes  # Outlook makes a paragraph of every line.
        elif tag in _PARAGRAPHS and self._spaced:
            self._add("")

    def end_line(self, even_if_empty: bool = False) -> None:
        line = _tidied("".join(self._line)) if self._line else ""
        self._line.clear()
        if self._cells:  # An empty cell keeps its tab, so that the next stays under its heading.
            line = "\t".join([*map(_tidied, self._cells), line]).strip("\t")
            self._cells.clear()
        if line or even_if_empty:
            self._add(line.replace("\xa0", " "))

    def _end_row(self, closes: bool) -> None:
        """Word and Outlook put a paragraph in every cell. A row with one line to a cell is still a row."""
        if closes and self._row_cells > 1 and not self._blockquotes[-1]:
            filled = [line for line in self.lines[self._row_start :] if line]
            if len(filled) == self._row_cells:
                self.lines[self._row_start :] = ["\t".join(map(str.strip, filled)).strip("\t")]
        self._row_start, self._row_cells = len(self.lines), 0

    def _add(self, line: str) -> None:
        depth = min(self._blockquotes[-1], MAX_DEPTH)
        self.lines.append(f"{'>' * depth} {line}" if depth else line)
