"""Why the date is what it is, and whether the file's own tool agrees."""

from dataclasses import replace
from datetime import datetime

from bot.model.forecast import Explanation, Forecast
from bot.model.schedule import Schedule, StepKind
from bot.model.wording import day
from bot.schedule import forecasting
from bot.schedule.calendars import DAY, FAR_OFF, Calendar, Calendars, moment
from bot.schedule.network import Network, build, default_as_of
from bot.schedule.passes import backward, forward


def explain(schedule: Schedule, forecast: Forecast) -> Explanation:
    network = build(schedule, forecast.as_of)
    runner_up, margin = _runner_up(network, forecast)
    return Explanation(
        gate=forecast.gate,
        critical_path=forecast.critical_path,
        runner_up=runner_up,
        margin_days=margin,
        holiday_days=_days_lost(network, forecast),
        agreement=_agreement(schedule, forecast),
    )


def _runner_up(network: Network, forecast: Forecast) -> tuple[tuple[str, ...], float | None]:
    """The chain off the critical path that can slip least before the finish moves. Deadlines play no part."""
    nodes, early = network.nodes, forward(network)
    due = [FAR_OFF] * len(nodes)
    for position in network.ends:
        due[position] = moment(forecast.finish)
    late = backward(network, early, due, with_limits=False)
    critical = set(forecast.critical_path)
    last, least = None, float("inf")
    for position in network.order:
        node = nodes[position]
        leads_to_finish = late.finishes[position] < FAR_OFF // 2
        if node.is_work and node.ended is None and leads_to_finish and node.step.key not in critical:
            slack = node.calendar.between(early.finishes[position], late.finishes[position])
            if (days := slack / node.calendar.minutes_per_day) <= least:
                last, least = position, days
    if last is None:
        return (), None
    chain = forecasting.chain_to(network, early, last, stop_at=critical)
    return tuple(step.key for step in chain if step.is_open), round(max(least, 0), 1)


def _days_lost(network: Network, forecast: Forecast) -> int:
    lost: set[int] = set()
    since = None
    for key in forecast.critical_path:
        times, calendar = forecast.times[key], network.nodes[network.index[key]].calendar
        first = max(network.as_of, moment(times.start) if since is None else since)
        lost.update(filter(calendar.is_day_lost, range(first // DAY, moment(times.finish) // DAY)))
        since = max(first, moment(times.finish))
    return len(lost)


def _agreement(schedule: Schedule, forecast: Forecast) -> str:
    if schedule.stored_finish is None:
        return ""
    mine = _as_the_file_stood(schedule, forecast)
    stored = _stored_finish(schedule, schedule.stored_finish, mine)
    if stored is None:
        return ""
    says = f"Your file says {day(stored)}"
    if stored.date() != mine.finish.date() and not _same(Calendars(schedule)[""], stored, mine.finish):
        return f"{says}; I make it {day(mine.finish)}. {_first_difference(schedule, mine)}"
    if mine.finish.date() == forecast.finish.date():
        return f"{says}, and so do I."
    return f"{says}, and so do I as of its own date. As things stand I make it {day(forecast.finish)}."


def _stored_finish(schedule: Schedule, of_last_step: datetime, mine: Forecast) -> datetime | None:
    """The file's date for the step that ends the project, which other work may follow."""
    final = next((step for step in schedule.steps if step.key == schedule.finish_step), None)
    if final and final.stored_finish:
        return final.stored_finish
    is_last = all(times.finish <= mine.finish for times in mine.times.values())
    return of_last_step if not final or is_last else None


def _as_the_file_stood(schedule: Schedule, forecast: Forecast) -> Forecast:
    """Time that has passed and promises made since are no disagreement with the file."""
    steps = tuple(replace(step, expected=None) if step.expected else step for step in schedule.steps)
    own_date = default_as_of(schedule) or forecast.as_of
    if own_date == forecast.as_of and steps == schedule.steps:
        return forecast
    return forecasting.forecast(replace(schedule, steps=steps), own_date)


def _first_difference(schedule: Schedule, mine: Forecast) -> str:
    calendars = Calendars(schedule)
    differing = [
        (mine.times[step.key], step.stored_finish, step)
        for step in schedule.steps
        if step.stored_finish
        and step.is_open
        and step.kind not in (StepKind.SUMMARY, StepKind.LEVEL_OF_EFFORT)
        and not _same(calendars[step.calendar], step.stored_finish, mine.times[step.key].finish)
    ]
    if not differing:
        return "No open step differs, so the file's finish may be out of date."
    times, theirs, step = min(differing, key=lambda row: (row[0].start, row[0].finish))
    at = " at %H:%M" if theirs.date() == times.finish.date() else ""
    yours, ours = (day(when) + when.strftime(at) for when in (theirs, times.finish))
    first = f"The first step that differs is {step.key} ({step.title})"
    return f"{first}: your file finishes it on {yours}, I on {ours}."


def _same(calendar: Calendar, one: datetime, other: datetime) -> bool:
    return not calendar.between(moment(one), moment(other))
