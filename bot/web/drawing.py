"""What templates draw with: places on a chart's axis, marked quotes, and shared words and paths."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from markupsafe import Markup

from bot.model import pages
from bot.model.wording import count, day, movement, span
from bot.notices.markup import as_page_part

MAX_TICKS = 6  # What fits across a phone.
_SHORTEST_BAR = 0.8
_MARGIN = 3  # Percent, at each end, so that a mark on the first or last day is whole.


@dataclass(frozen=True, slots=True)
class Axis:
    """Days along one side of a chart. Places are percentages, so any width fits and no text shrinks."""

    first: date
    last: date

    def place(self, when: date) -> float:
        """A day outside the axis is put at its end."""
        length = (self.last - self.first).days
        share = min(max((when - self.first).days / length, 0), 1) if length else 0.5
        return _MARGIN + share * (100 - 2 * _MARGIN)

    def at(self, when: date) -> str:
        return f"{self.place(when):.2f}%"

    def down(self, when: date) -> str:
        """For an upright axis, with the latest day on top."""
        return f"{100 - self.place(when):.2f}%"

    def bar(self, start: date, end: date) -> Markup:
        """A rectangle's attributes. However short, it shows, and it ends on its day."""
        width = max(self.place(end) - self.place(start), _SHORTEST_BAR)
        return Markup(f'x="{self.place(end) - width:.2f}%" width="{width:.2f}%"')

    def ticks(self) -> list[tuple[date, str]]:
        """Firsts of months or, over a few weeks, Mondays."""
        firsts = list(self._firsts())
        if len(firsts) < 3:
            days = (self.first + timedelta(number) for number in range((self.last - self.first).days + 1))
            mondays = [each for each in days if each.weekday() == 0] or [self.first]
            return [(each, f"{each.day} {each:%b}") for each in _thinned(mondays)]
        return [(each, f"{each:%b ’%y}") for each in _thinned(firsts)]

    def _firsts(self) -> Iterator[date]:
        for month in range(
            self.first.year * 12 + self.first.month - 1, self.last.year * 12 + self.last.month
        ):
            if (first := date(month // 12, month % 12 + 1, 1)) >= self.first:
                yield first


def _thinned(days: list[date]) -> list[date]:
    return days[:: -(-len(days) // MAX_TICKS)]


def marked(text: str, quotes: Iterable[str]) -> Markup:
    """The text, escaped, with each quote marked wherever its lines were broken."""
    patterns = {r"\s+".join(map(re.escape, quote.split())) for quote in quotes if quote.strip()}
    if not patterns:
        return Markup.escape(text)
    parts = re.split(f"({'|'.join(sorted(patterns, key=len, reverse=True))})", text)
    return Markup().join(Markup("<mark>{}</mark>").format(p) if n % 2 else p for n, p in enumerate(parts))


def upper_first(words: str) -> str:
    return words[:1].upper() + words[1:]


HELPERS = {
    "Axis": Axis,
    "count": count,
    "day": day,
    "draw": as_page_part,
    "marked": marked,
    "movement": movement,
    "pages": pages,
    "span": span,
    "upper_first": upper_first,
}
