"""WHY: what sets the finish, what has moved it, and how sure it is."""

from collections.abc import Iterator

from bot.model.notice import Block, Bullets, Heading, Text
from bot.model.wording import count, day, movement
from bot.schedule import explain
from bot.store.tables.projects import Movement, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.commands.previews import both_ends
from bot.workflow.home.plans import finish_of, forecast_of, note_drift, plan_of, today_of
from bot.workflow.reports.explaining import how_sure, movement_lines
from bot.workflow.reports.status import headline, status_of
from bot.workflow.reports.timeline import timeline_of, trend_of
from bot.workflow.reports.wait_lists import page_link

MAX_LINKS = 12
MAX_MOVEMENTS = 30


def why(request: Request) -> CommandResult:
    tx, rows = request.tx, request.projects()
    blocks: list[Block] = []
    finishes = []
    for row in rows:
        note_drift(tx, row)
        status = status_of(tx, row)
        finishes.append(f"{status.finishes} {day(status.snapshot.finish)}")
        blocks += [Heading(row.terms.name), headline(status)]
        blocks += [*_what_sets_it(tx, row), *_what_moved_it(tx, row), *how_sure(tx, row)]
        blocks += _charts(tx, row) if len(rows) == 1 else ()
        blocks += page_link(status, request.app.settings.public_url)
    return CommandResult(f"Why {'; '.join(finishes)}", tuple(blocks))


def _what_sets_it(tx: Tx, row: ProjectRow) -> Iterator[Block]:
    plan, forecast = plan_of(tx, row), forecast_of(tx, row)
    found = explain(plan.schedule, forecast)
    lines = []
    for step in (plan.steps[key] for key in found.critical_path if plan.steps[key].is_open):
        who = f" ({party.name})" if (party := row.terms.party(step.performer)) else ""
        lines.append(f"{step.title}{who}: {day(forecast.times[step.key].finish)}")
    if not lines:
        return
    yield Text("The chain that sets the date", "strong")
    yield Bullets(both_ends(lines, MAX_LINKS, "step"))
    if found.runner_up and found.margin_days is not None:
        margin = f"{found.margin_days:g} working day{'' if found.margin_days == 1 else 's'}"
        runner_up = plan.title(found.runner_up[0])
        yield Text(f"Runner-up: {runner_up}. It sets the date if it slips more than {margin}.")
    if found.holiday_days:
        yield Text(f"Holidays and other days off cost that chain {count(found.holiday_days, 'working day')}.")


def _charts(tx: Tx, row: ProjectRow) -> Iterator[Block]:
    yield from (Heading("Timeline", minor=True), timeline_of(tx, row))
    if moves := tx.find(Movement, project=row.key):
        yield Heading("The forecast over time", minor=True)
        yield trend_of(row, moves, today_of(tx, row), finish_of(tx, row))


def _what_moved_it(tx: Tx, row: ProjectRow) -> Iterator[Block]:
    lines = movement_lines(tx, row, tx.find(Movement, Movement.project == row.key))
    baseline = f"the baseline of {day(row.baseline_finish)}"
    if not lines:
        yield Text(f"It has not moved from {baseline}.")
        return
    yield Text(f"Since {baseline}: {movement(row.baseline_finish, row.finish)}", "strong")
    yield Bullets(both_ends(lines, MAX_MOVEMENTS, "movement"))
