"""Stretches of days as bars on one scale."""

from dataclasses import dataclass
from datetime import date

from bot.model.notice import Bar, Tone


@dataclass(frozen=True, slots=True)
class Scale:
    first: date
    last: date

    def bar(self, label: str, note: str, *stretches: tuple[date, Tone]) -> Bar:
        """Each stretch runs on from the one before, up to its date. One of work always shows."""
        parts: list[tuple[int, Tone]] = []
        filled = 0
        for until, tone in stretches:
            reach = round(100 * (until - self.first).days / max(1, (self.last - self.first).days))
            least = tone in ("work", "critical")
            width = min(max(reach - filled, least), (99 if tone == "gap" else 100) - filled)
            if width > 0:
                parts.append((width, tone))
                filled += width
        return Bar(label, note, (*parts, (100 - filled, "gap")) if filled < 100 else tuple(parts))
