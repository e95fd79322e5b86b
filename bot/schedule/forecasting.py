"""The forecast: both passes, the critical path, and each step's dates."""

import gc
from collections.abc import Container, Iterator
from contextlib import contextmanager
from datetime import datetime

from bot.model.forecast import Forecast, Times
from bot.model.schedule import Schedule, Step, Tool
from bot.schedule.calendars import FAR_OFF, clock_time, moment
from bot.schedule.network import Network, build
from bot.schedule.nodes import Node, Shape
from bot.schedule.passes import Dates, allows, backward, driver, forward
from bot.schedule.spans import spanning_times


@contextmanager
def collector_paused() -> Iterator[None]:
    """A forecast makes many small objects and no cycles. Searching them for garbage would double its time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@collector_paused()
def forecast(schedule: Schedule, as_of: datetime | None = None) -> Forecast:
    """`as_of` is naive and local. None means the data date, else the schedule's first date."""
    network = build(schedule, as_of)
    early = forward(network)
    last, finish = last_to_finish(network, early)
    path = chain_to(network, early, last)
    due = _due(network, early, finish)
    late = backward(network, early, due)
    if any(step.as_late_as_possible for step in schedule.steps):
        early = _postponed(network, early, late, finish)
    return Forecast(
        finish=clock_time(finish),
        times=_times(network, early, late),
        critical_path=tuple(step.key for step in path),
        gate=next((step.key for step in path if step.is_open and not step.external), None),
        as_of=clock_time(network.as_of),
    )


def last_to_finish(network: Network, early: Dates) -> tuple[int | None, int]:
    """The node that ends the project, and when."""
    nodes, finishes = network.nodes, early.finishes
    last, finish = None, 0
    for position in network.ends:
        ended = nodes[position].ended
        at = ended or finishes[position]
        if at > finish or (at == finish and not ended):
            last, finish = position, at
    return last, finish or network.start


def chain_to(network: Network, early: Dates, last: int | None, stop_at: Container[str] = ()) -> list[Step]:
    """The steps that drive one another up to `last`, first to last."""
    chain = []
    while last is not None:
        node = network.nodes[last]
        if node.is_work:
            if node.step.key in stop_at:
                break
            chain.append(node.step)
        last = driver(network, early, last)
    return chain[::-1]


def _due(network: Network, early: Dates, finish: int) -> list[int]:
    """Work is due at the project's finish. What runs on past it is due when the last of that ends."""
    schedule, nodes = network.schedule, network.nodes
    work_ends = (at for at, node in zip(early.finishes, nodes, strict=True) if node.is_work)
    horizon = max(work_ends, default=finish)
    goal = moment(schedule.must_finish_by) if schedule.must_finish_by else finish
    due = [goal if at <= finish else max(goal, horizon) for at in early.finishes]
    if schedule.rules.open_ends_critical:
        followed = {link.predecessor for step in schedule.steps for link in step.links}
        for position, node in enumerate(nodes):
            step = node.step
            if node.is_work and step.is_open and step.key not in followed and step.parent not in followed:
                due[position] = early.finishes[position]
    return due


def _postponed(network: Network, early: Dates, late: Dates, finish: int) -> Dates:
    """A step as late as possible uses all its float in MS Project; in P6, only what delays no successor."""
    if network.schedule.rules.tool is not Tool.MS_PROJECT:
        return _into_free_float(network, early, late, finish)
    for node, late_start in zip(network.nodes, late.starts, strict=True):
        if _is_movable(node):
            node.floor = max(node.floor, late_start)
    return forward(network)


def _is_movable(node: Node) -> bool:
    return node.step.as_late_as_possible and node.is_work and node.began is None and not node.step.expected


def _into_free_float(network: Network, early: Dates, late: Dates, finish: int) -> Dates:
    starts, finishes = [FAR_OFF] * len(network.nodes), [finish] * len(network.nodes)
    for position in reversed(network.order):
        node = network.nodes[position]
        if _is_movable(node):
            calendar, work = node.calendar, early.work[position]
            latest = min(calendar.worked(starts[position]) + work, calendar.worked(finishes[position]))
            if node.limits:  # Its own "no later than" dates still hold.
                latest = min(latest, calendar.worked(late.finishes[position]))
            if latest > calendar.worked(early.finishes[position]):
                start, end = calendar.start_at(latest - work), calendar.finish_at(latest)
                if not work:
                    start = end = start if node.shape is Shape.OPENING else end
                early.starts[position], early.finishes[position] = start, end
        for edge in node.edges:
            bounds = finishes if edge.from_finish else starts
            at = (early.finishes if edge.to_finish else early.starts)[position]
            bounds[edge.source] = min(bounds[edge.source], allows(edge, at))
    return early


def _times(network: Network, early: Dates, late: Dates) -> dict[str, Times]:
    schedule = network.schedule
    times: dict[str, Times] = {}
    rows = zip(schedule.steps, network.nodes, early.starts, early.finishes, late.finishes, strict=False)
    for step, node, start, finish, late_finish in rows:
        if node.is_work and node.ended is None:
            worked = node.calendar.worked
            slack = worked(late_finish) - worked(finish)
            began = clock_time(node.began or start)
            times[step.key] = Times(began, clock_time(finish), clock_time(late_finish), slack)
        else:
            ended = clock_time(node.ended or finish or network.start)
            times[step.key] = Times(clock_time(node.began) if node.began else ended, ended, ended, None)
    if schedule.rules.tool is not Tool.P6:
        # A date that holds a step against its links shows as negative float.
        for position, overrun in early.overruns.items():
            key = network.nodes[position].step.key
            if overrun:
                times[key] = times[key]._replace(float_minutes=min(times[key].float_minutes or 0, -overrun))
    spanning_times(network, times)
    return times
