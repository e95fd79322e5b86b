"""What has moved the finish, and how sure it is, in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from bot.model.notice import Block, Pairs, Text
from bot.model.schedule import Status
from bot.model.wording import day, movement
from bot.schedule import finish_range
from bot.store.tables.mail import Message
from bot.store.tables.projects import Movement, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import Plan, forecast_of, plan_of
from bot.workflow.statements.stories import stories_of


def movement_lines(tx: Tx, row: ProjectRow, movements: Sequence[Movement]) -> list[str]:
    return [line for line, _ in movements_told(tx, row, movements)]


def movements_told(tx: Tx, row: ProjectRow, movements: Sequence[Movement]) -> list[tuple[str, int | None]]:
    """Each line, with the mail behind it."""
    moves: list[tuple[Movement, date]] = []  # With the finish before each. Daily slips are merged.
    for move in movements:
        drifts_on = moves and not move.message and moves[-1][0].cause == move.cause
        moves.append((move, moves.pop()[1] if drifts_on else move.before))
    return [
        (
            f"{day(row.local(move.at))}: {movement(before, move.after)}, to {day(move.after)}. "
            f"{move.cause[:1].upper()}{move.cause[1:]}{_mail(tx, row, move)}.",
            move.message,
        )
        for move, before in moves
    ]


def _mail(tx: Tx, row: ProjectRow, move: Movement) -> str:
    message = tx.get(Message, move.message) if move.message else None
    if message is None or message.project not in (row.key, None):
        return ""
    written = day(row.local(message.written_at))
    return f" (mail from {message.author or message.sender}, “{message.subject}”, {written})"


def how_sure(tx: Tx, row: ProjectRow) -> Iterator[Block]:
    plan, target, as_of = plan_of(tx, row), row.terms.target, forecast_of(tx, row).as_of
    found = finish_range(plan.schedule, as_of, target, _slips_of(tx, row, plan), plan.reference_projects)
    if found is None:
        why = "nobody has given a range, and no party has a record of three dates to go by yet"
        yield Text(f"This is one date, not a range: {why}.", "muted")
        return
    rows = [("Even odds by", day(found.p50)), ("Four in five by", day(found.p80))]
    if target and found.chance is not None:
        rows.append((f"Chance of {day(target)}", f"{found.chance:.0%}"))
    yield Pairs(tuple(rows))
    yield Text(f"The range rests on {'; '.join(found.basis)}.", "muted")


def _slips_of(tx: Tx, row: ProjectRow, plan: Plan) -> dict[str, list[int]]:
    """By party, the days by which each date that it gave was missed: by the next date, or by the finish."""
    dates: dict[str, list[date]] = defaultdict(list)
    stories = stories_of(tx, row)
    said = (each for key in plan.steps for each in stories[key].dates() if each.promise)
    for fact in (each.fact for each in sorted(said, key=lambda each: each.order)):
        if fact.step and fact.latest and fact.latest not in dates[fact.step][-1:]:
            dates[fact.step].append(fact.latest)
    slips: dict[str, list[int]] = defaultdict(list)
    for key, given in dates.items():
        step = plan.steps[key]
        outcome = [step.actual_finish.date()] if step.status is Status.DONE and step.actual_finish else []
        slips[step.performer] += [(later - first).days for first, later in pairwise(given + outcome)]
    return slips
