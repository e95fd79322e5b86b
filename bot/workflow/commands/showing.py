"""What the changes that are shown back have in common."""

from collections.abc import Sequence
from hashlib import sha256

from bot.model.notice import Block, Bullets, Pairs, Text
from bot.model.schedule import Schedule
from bot.model.wording import day, movement
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.plans import finish_of, forecast_on, today_of
from bot.workflow.status import against_target

MOST_LINES = 40


def section(title: str, lines: Sequence[str]) -> list[Block]:
    """Nothing, if there are no lines."""
    more = (f"And {len(lines) - MOST_LINES:,} more.",) if len(lines) > MOST_LINES else ()
    return [Text(title, "strong"), Bullets((*lines[:MOST_LINES], *more))] if lines else []


def effect_on_finish(tx: Tx, row: ProjectRow, schedule: Schedule) -> Pairs:
    old, new = finish_of(tx, row), forecast_on(schedule, today_of(tx, row)).finish.date()
    if new == old:
        return Pairs((("Finish", f"{day(old)}, unchanged"),))
    after = f"{against_target(new, row.terms.target)} ({movement(old, new)})"
    return Pairs((("Finish now", day(old)), ("Finish after this", after)))


def basis(*shown: object) -> str:
    """Of the frozen values that a change rests on, to tell later whether they still hold."""
    return sha256(repr(shown).encode()).hexdigest()[:16]
