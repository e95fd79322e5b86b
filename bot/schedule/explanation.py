"""Why the date is what it is, and whether the file's own tool agrees."""

from dataclasses import replace
from datetime import datetime

from bot.model.forecast import Explanation, Forecast
from bot.model.schedule import Schedule, Step, StepKind
from bot.schedule import forecasting
from bot.schedule.calendars import DAY, FAR_OFF, Calendar, calendars_of, moment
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
    chain = (
        nodes[position].step for position in forecasting.chain_to(network, early, last, stop_at=critical)
    )
    return tuple(step.key for step in chain if step.is_open), round(max(least, 0), 1)


def _days_lost(network: Network, forecast: Forecast) -> int:
    lost: set[int] = set()
    since = None
    for key in forecast.critical_path:
        times, calendar = forecast.times[key], network.nodes[network.index[key]].calendar
        first = max(network.terms.as_of, moment(times.start) if since is None else since)
        lost.update(filter(calendar.is_day_lost, range(first // DAY, moment(times.finish) // DAY)))
        since = max(first, moment(times.finish))
    return len(lost)


def _agreement(schedule: Schedule, forecast: Forecast) -> str:
    """The file is judged as of its own date: time that has passed since is no disagreement."""
    stored = schedule.stored_finish
    if stored is None:
        return ""
    own_date = default_as_of(schedule) or forecast.as_of
    same_view = (
        forecast.as_of == own_date
        and not schedule.finish_step
        and not any(step.expected for step in schedule.steps)
    )
    if not same_view:
        steps = tuple(replace(step, expected=None) if step.expected else step for step in schedule.steps)
        mine = forecasting.forecast(replace(schedule, steps=steps, finish_step=""), own_date)
    else:
        mine = forecast
    calendars = calendars_of(schedule)
    says = f"Your file says {_day(stored)}"
    if _same(calendars[""], stored, mine.finish) or stored.date() == mine.finish.date():
        if schedule.finish_step or mine.finish.date() == forecast.finish.date():
            return f"{says}, and so do I."
        return f"{says}, and so do I as of its own date. As things stand I make it {_day(forecast.finish)}."
    differing = [
        (mine.times[step.key].start, step.stored_finish, step)
        for step in schedule.steps
        if step.stored_finish
        and _is_compared(step)
        and not _same(calendars[step.calendar], step.stored_finish, mine.times[step.key].finish)
    ]
    says = f"{says}; I make it {_day(mine.finish)}."
    if not differing:
        return f"{says} No open step differs, so the file's finish may be out of date."
    _, theirs, step = min(differing, key=lambda row: row[:2])
    ours = mine.times[step.key].finish
    show = _time if theirs.date() == ours.date() else _day
    return f"{says} The first step that differs is {step.key} ({step.title}): your file finishes it on {show(theirs)}, I on {show(ours)}."


def _is_compared(step: Step) -> bool:
    return (
        step.is_open and not step.external and step.kind not in (StepKind.SUMMARY, StepKind.LEVEL_OF_EFFORT)
    )


def _same(calendar: Calendar, one: datetime, other: datetime) -> bool:
    return not calendar.between(moment(one), moment(other))


def _day(when: datetime) -> str:
    return f"{when.day} {when:%b %Y}"


def _time(when: datetime) -> str:
    return f"{_day(when)} at {when:%H:%M}"
