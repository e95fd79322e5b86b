"""Finds the HTML elements that a `hidden` attribute or an inline style hides."""

import re
from collections import Counter
from typing import NamedTuple

_VOID_TAGS = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
# Elements whose end tag may be left out, and the start tags that end them.
_ENDED_BY = {
    "p": {"p", "div", "table", "ul", "ol", "blockquote", "pre", "h1", "h2", "h3", "h4", "h5", "h6"},
    "li": {"li"},
    "tr": {"tr"},
    "td": {"td", "th", "tr"},
    "th": {"td", "th", "tr"},
    "dt": {"dt", "dd"},
    "dd": {"dt", "dd"},
}
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|\S*+))?""")
_HIDDEN = re.compile(
    r"(?<![\w-])(?:display\s*+:\s*+none|visibility\s*+:\s*+(?:hidden|collapse)|opacity\s*+:\s*+[0.]++(?!\d))"
)
_FONT_SIZE = re.compile(r"(?<![\w-])font(?:-size)?\s*+:\s*+(?:(?P<zero>[0.]++(?!\d))|[\d.]++(?:p[xt]|rem))")


class _Element(NamedTuple):
    tag: str
    is_hidden: bool
    is_tiny: bool  # Font size zero. Unlike hiding, an inner element can undo it.


class Visibility:
    """Keeps the stack of open elements, to tell whether the text at this point is shown."""

    def __init__(self) -> None:
        self._open = [_Element("", is_hidden=False, is_tiny=False)]
        self._counts: Counter[str] = Counter()

    @property
    def shows_text(self) -> bool:
        return not (self._open[-1].is_hidden or self._open[-1].is_tiny)

    def handle_tag(self, tag: str, closes: bool, attributes: str) -> bool:
        """Updates the stack, and returns whether the tag's own element is shown."""
        if closes:
            while self._counts[tag]:
                if (ended := self._end()).tag == tag:
                    return not ended.is_hidden
        elif tag not in _VOID_TAGS:
            while tag in _ENDED_BY.get(self._open[-1].tag, ()):
                self._end()
            outer, (is_hidden, is_tiny) = self._open[-1], _hiding_styles(attributes)
            is_tiny = outer.is_tiny if is_tiny is None else is_tiny
            self._open.append(_Element(tag, outer.is_hidden or is_hidden, is_tiny))
            self._counts[tag] += 1
        return not self._open[-1].is_hidden

    def _end(self) -> _Element:
        self._counts[self._open[-1].tag] -= 1
        return self._open.pop()


def _hiding_styles(attributes: str) -> tuple[bool, bool | None]:
    """Whether the element is hidden, and whether its font size is zero (None if it sets none)."""
    if not attributes:
        return False, None
    values = dict(reversed(_ATTRIBUTE.findall(attributes.lower())))
    style = values.get("style", "")
    sizes = _FONT_SIZE.findall(style)
    return "hidden" in values or bool(_HIDDEN.search(style)), bool(sizes[-1]) if sizes else None
