"""Which parts of an HTML page its own attributes hide from a reader."""

import re
from collections import Counter
from typing import NamedTuple

_EMPTY = {"", "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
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
    is_tiny: bool  # Layouts set a size of zero on a frame, and a real one again on the text inside.


class Sight:
    """Follows the open elements, tag by tag."""

    def __init__(self) -> None:
        self._open = [_Element("", is_hidden=False, is_tiny=False)]
        self._counts: Counter[str] = Counter()

    @property
    def shows_text(self) -> bool:
        return not (self._open[-1].is_hidden or self._open[-1].is_tiny)

    def meet(self, tag: str, closes: bool, attributes: str) -> bool:
        """Returns whether the tag itself takes a place on the page."""
        if closes:
            while self._counts[tag]:
                if (ended := self._end()).tag == tag:
                    return not ended.is_hidden
        elif tag not in _EMPTY:
            while tag in _ENDED_BY.get(self._open[-1].tag, ()):
                self._end()
            outer, (is_hidden, is_tiny) = self._open[-1], _looks(attributes)
            is_tiny = outer.is_tiny if is_tiny is None else is_tiny
            self._open.append(_Element(tag, outer.is_hidden or is_hidden, is_tiny))
            self._counts[tag] += 1
        return not self._open[-1].is_hidden

    def _end(self) -> _Element:
        self._counts[self._open[-1].tag] -= 1
        return self._open.pop()


def _looks(attributes: str) -> tuple[bool, bool | None]:
    """Whether they hide the element, and whether they set its font's size to zero, if they set one."""
    if not attributes:
        return False, None
    values = dict(reversed(_ATTRIBUTE.findall(attributes.lower())))
    style = values.get("style", "")
    sizes = _FONT_SIZE.findall(style)
    return "hidden" in values or bool(_HIDDEN.search(style)), bool(sizes[-1]) if sizes else None
