"""A project's open steps, and its forecast week by week, as charts."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from bot.model.notice import Block, Chart, Text, Tone
from bot.model.schedule import DAY_START, StepKind
from bot.model.wording import count, day, movement
from bot.notices.charts import Scale
from bot.store.tables.projects import Movement, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import finish_of, needed_by_of, plan_of, today_of

MAX_BARS = 10
TREND_WEEKS = 8


def timeline_of(tx: Tx, row: ProjectRow) -> Block:
    """The open steps that matter most: those that set the date, then those with the least float."""
    plan, today = plan_of(tx, row), today_of(tx, row)
    forecast = plan.forecast(today)
    times, critical, finish = forecast.times, set(forecast.critical_path), finish_of(tx, row)
    needed_by = needed_by_of(tx, row)
    steps = [s for s in plan.schedule.steps if s.key in needed_by and s.kind is not StepKind.SUMMARY]
    if not steps:
        return Text("Every step is done.")
    ends = {step.key: times[step.key].finish for step in steps}
    steps.sort(key=lambda s: (s.key not in critical, needed_by[s.key] - ends[s.key].date(), ends[s.key]))
    shown = sorted(steps[:MAX_BARS], key=lambda s: (times[s.key].start, times[s.key].finish))
    scale = Scale(today, max(finish, row.terms.target or finish))
    bars = []
    for step in shown:
        start, end = times[step.key].start.date(), times[step.key].finish.date()
        tone: Tone = "critical" if step.key in critical else "work"
        note = day(end) + (", sets the date" if step.key in critical else "")
        bars.append(scale.bar(step.title, note, (start, "gap"), (end, tone), (needed_by[step.key], "slack")))
    hidden = len(steps) - len(shown)
    more = f" {count(hidden, 'more open step')} not shown." if hidden else ""
    target = f" The target is {day(row.terms.target)}." if row.terms.target else ""
    legend = f"From {day(today)} to {day(scale.last)}.{target} The faint tail after a bar is its float.{more}"
    return Chart(tuple(bars), legend)


def finish_on(row: ProjectRow, moves: Sequence[Movement], when: date) -> date:
    """The finish as recorded at 08:00 on that day, so that it matches that morning's digest."""
    began = datetime.combine(when, DAY_START, ZoneInfo(row.terms.timezone))
    return next((move.before for move in moves if move.at >= began), row.finish)


def trend_of(row: ProjectRow, moves: Sequence[Movement], today: date, finish: date) -> Chart:
    began = row.local(row.created_at).date()
    earlier = (today - timedelta(weeks=weeks) for weeks in range(TREND_WEEKS - 1, 0, -1))
    points = [("Baseline", row.baseline_finish)]
    points += [(day(when), finish_on(row, moves, when)) for when in earlier if when > began]
    points.append(("Now", finish))
    target = row.terms.target
    dates = [*(each for _, each in points), target or finish]
    scale = Scale(min(dates) - max((max(dates) - min(dates)), timedelta(days=14)), max(dates))
    bars = []
    for (label, each), (_, before) in zip(points, [points[0], *points], strict=False):
        note = day(each) + (f", {movement(before, each)}" if each != before else "")
        bars.append(scale.bar(label, note, (min(each, target or each), "work"), (each, "over")))
    over = f" Orange is past the target, {day(target)}." if target and max(dates) > target else ""
    return Chart(tuple(bars), f"A longer bar is a later finish.{over}")
