"""WHY: what sets the finish, what has moved it, and how sure it is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from bot.model.fact import FactKind
from bot.model.notice import Block, Bullets, Heading, Pairs, Text
from bot.model.schedule import Status
from bot.model.wording import count, day, movement
from bot.schedule import explain, outlook
from bot.store.tables.mail import Message
from bot.store.tables.projects import FactRow, FactState, Movement, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.words import Request, Said
from bot.workflow.plans import Plan, note_drift, plan_of, today_of
from bot.workflow.status import headline, status_of

MOST_LINKS = 12
MOST_MOVEMENTS = 30


def why(request: Request) -> Said:
    tx, rows = request.tx, request.projects()
    blocks: list[Block] = []
    for row in rows:
        note_drift(tx, row)
        blocks += [Heading(row.terms.name), headline(status_of(tx, row))]
        blocks += [*_what_sets_it(tx, row), *_what_moved_it(tx, row), *_how_sure(tx, row)]
    return Said(
        "Why " + "; ".join(f"{row.terms.name} finishes {day(row.finish)}" for row in rows), tuple(blocks)
    )


def _what_sets_it(tx: Tx, row: ProjectRow) -> Iterator[Block]:
    plan = plan_of(tx, row)
    forecast = plan.forecast(today_of(tx, row))
    found = explain(plan.schedule, forecast)
    lines = []
    for step in (plan.steps[key] for key in found.critical_path if plan.steps[key].is_open):
        who = f" ({party.name})" if (party := row.terms.party(step.performer)) else ""
        lines.append(f"{step.title}{who}: {day(forecast.times[step.key].finish)}")
    if not lines:
        return
    yield Text("The chain that sets the date", "strong")
    yield Bullets(_cut(lines, MOST_LINKS, "step"))
    if found.runner_up and found.margin_days is not None:
        margin = f"{found.margin_days:g} working day{'' if found.margin_days == 1 else 's'}"
        yield Text(
            f"Runner-up: {plan.title(found.runner_up[0])}. It sets the date if it slips more than {margin}."
        )
    if found.holiday_days:
        yield Text(f"Holidays and other days off cost that chain {count(found.holiday_days, 'working day')}.")
    if found.agreement:
        yield Text(found.agreement, "muted")


def _what_moved_it(tx: Tx, row: ProjectRow) -> Iterator[Block]:
    moves: list[tuple[Movement, date]] = []  # Each with the finish before it; days of drift count as one.
    for move in tx.find(Movement, Movement.project == row.key):
        drifts_on = moves and not move.message and moves[-1][0].cause == move.cause
        moves.append((move, moves.pop()[1] if drifts_on else move.before))
    baseline = f"the baseline of {day(row.baseline_finish)}"
    if not moves:
        yield Text(f"It has not moved from {baseline}.")
        return
    yield Text(f"Since {baseline}: {movement(row.baseline_finish, row.finish)}", "strong")
    lines = [
        f"{day(row.local(move.at))}: {movement(before, move.after)}, to {day(move.after)}. "
        f"{move.cause[:1].upper()}{move.cause[1:]}{_mail(tx, row, move)}."
        for move, before in moves
    ]
    yield Bullets(_cut(lines, MOST_MOVEMENTS, "movement"))


def _mail(tx: Tx, row: ProjectRow, move: Movement) -> str:
    message = tx.get(Message, move.message) if move.message else None
    if message is None or message.project not in (row.key, None):
        return ""
    return f" (mail {message.id}, “{message.subject}”, {day(row.local(message.written_at))})"


def _how_sure(tx: Tx, row: ProjectRow) -> Iterator[Block]:
    plan, target = plan_of(tx, row), row.terms.target
    as_of = plan.forecast(today_of(tx, row)).as_of
    found = outlook(plan.schedule, as_of, target, slips_of(tx, row, plan), plan.reference_projects)
    if found is None:
        yield Text(
            "This is one date, not a range: nobody has given a range, and no party has a record of three "
            "dates to go by yet.",
            "muted",
        )
        return
    rows = [("Even odds by", day(found.p50)), ("Four in five by", day(found.p80))]
    if target and found.chance is not None:
        rows.append((f"Chance of {day(target)}", f"{found.chance:.0%}"))
    yield Pairs(tuple(rows))
    yield Text(f"The range rests on {'; '.join(found.basis)}.", "muted")


def slips_of(tx: Tx, row: ProjectRow, plan: Plan) -> dict[str, list[int]]:
    """By party, the days by which each date that it gave was missed: by the next date, or by the finish."""
    dates: dict[str, list[date]] = defaultdict(list)
    said = (FactRow.project == row.key, FactRow.kind == FactKind.EXPECTED)
    for each in tx.find(FactRow, *said, FactRow.state != FactState.REFUSED):
        key, latest = each.step or "", each.fact.latest
        if key in plan.steps and latest and latest not in dates[key][-1:]:
            dates[key].append(latest)
    slips: dict[str, list[int]] = defaultdict(list)
    for key, given in dates.items():
        step = plan.steps[key]
        outcome = [step.actual_finish.date()] if step.status is Status.DONE and step.actual_finish else []
        slips[step.performer] += [(later - first).days for first, later in pairwise(given + outcome)]
    return slips


def _cut(lines: Sequence[str], most: int, noun: str) -> tuple[str, ...]:
    if len(lines) <= most:
        return tuple(lines)
    return (*lines[: most // 2], f"… {count(len(lines) - most, f'more {noun}')} …", *lines[-(most // 2) :])
