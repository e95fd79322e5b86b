"""Parts of the preview that a member sees before saying yes to a change."""

from collections.abc import Sequence
from hashlib import sha256

from bot.model.notice import Block, Bullets, Pairs, Text
from bot.model.schedule import Schedule
from bot.model.wording import count, day, movement
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.asks.turn import Turn
from bot.workflow.commands.base import Preview
from bot.workflow.home.plans import finish_of, forecast_on, today_of
from bot.workflow.reports.status import against_target

MAX_LINES = 40
MAX_WARNINGS = 100


def section(title: str, lines: Sequence[str]) -> list[Block]:
    """Nothing, if there are no lines."""
    more = (f"And {len(lines) - MAX_LINES:,} more.",) if len(lines) > MAX_LINES else ()
    return [Text(title, "strong"), Bullets((*lines[:MAX_LINES], *more))] if lines else []


def reader_warnings(schedule: Schedule) -> list[Block]:
    """Warnings on single rows can run to thousands. Those on whole columns come before or after them."""
    notes = both_ends(schedule.notes, MAX_WARNINGS, "warning")
    return [Text("Check these in your file", "strong"), Bullets(notes)] if notes else []


def both_ends(lines: Sequence[str], limit: int, noun: str) -> tuple[str, ...]:
    """The lines, less the middle if there are too many."""
    if len(lines) <= limit:
        return tuple(lines)
    return (*lines[: limit // 2], f"… {count(len(lines) - limit, f'more {noun}')} …", *lines[-(limit // 2) :])


def effect_on_finish(tx: Tx, row: ProjectRow, schedule: Schedule) -> Pairs:
    old, new = finish_of(tx, row), forecast_on(schedule, today_of(tx, row)).finish.date()
    if new == old:
        return Pairs((("Finish", f"{day(old)}, unchanged"),))
    after = f"{against_target(new, row.terms.target)} ({movement(old, new)})"
    return Pairs((("Finish now", day(old)), ("Finish after this", after)))


def opened_again(turn: Turn, preview: Preview) -> Item:
    """The ask that takes the place of one which a reply has amended."""
    old = turn.item
    columns = {"message": old.message, "addressee": old.addressee, "mail_at": None}
    return preview.change.open(turn.tx, old.project, preview.title, *preview.blocks, **columns)


def basis(*shown: object) -> str:
    """A hash of what a preview showed, to check at the yes that it is still true."""
    return sha256(repr(shown).encode()).hexdigest()[:16]
