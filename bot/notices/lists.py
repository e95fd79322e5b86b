"""Lists that stay short enough to read."""

from collections.abc import Sequence

from bot.model.notice import Block, Bullets, Heading


def capped(lines: Sequence[str], limit: int) -> tuple[str, ...]:
    more = [f"And {len(lines) - limit:,} more."] if len(lines) > limit else []
    return (*lines[:limit], *more)


def section(title: str, lines: Sequence[str], limit: int) -> list[Block]:
    """Nothing, if there are no lines."""
    return [Heading(title, minor=True), Bullets(capped(lines, limit))] if lines else []
