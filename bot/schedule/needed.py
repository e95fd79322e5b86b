"""The day by which each open step is needed.

This inverts the forward pass to the minute. `passes.backward` cannot serve: it follows P6 and MS Project, to
which Friday 17:00 and Monday 08:00 are one instant, and it knows no target.
"""

from datetime import date, datetime

from bot.model.schedule import Schedule
from bot.schedule.calendars import DAY, FAR_OFF, Calendar, clock_time, day_number
from bot.schedule.forecasting import collector_paused, last_to_finish
from bot.schedule.network import Network, build
from bot.schedule.nodes import Edge, Node, Shape
from bot.schedule.passes import Dates, allows, forward, pushes_to


@collector_paused()
def needed_by(schedule: Schedule, as_of: datetime | None, target: date | None) -> dict[str, date]:
    """The last day on which each can come without moving the finish or missing the target or a deadline.

    It may be past. A step that bears on none of these is needed when the project ends.
    """
    network = build(schedule, as_of)
    nodes, early = network.nodes, forward(network)
    _, finish = last_to_finish(network, early)
    target = target or (schedule.must_finish_by and schedule.must_finish_by.date())
    goal = _last_minute(min(finish, day_number(target) * DAY) if target else finish)
    ends = {position for position in network.ends if nodes[position].ended is None}
    latest = _latest(network, early, [goal if at in ends else FAR_OFF for at in range(len(nodes))])
    wanted = {at: node for at, node in enumerate(nodes) if node.is_work and node.ended is None}
    if unbound := [at for at in wanted if latest[at] > FAR_OFF // 2]:
        horizon = _last_minute(max(early.finishes[at] for at in wanted))
        loose = _latest(network, early, [goal if at <= finish else horizon for at in early.finishes])
        for at in unbound:
            latest[at] = loose[at]
    return {n.step.key: _last_day(n.calendar, latest[at], early.finishes[at]) for at, n in wanted.items()}


def _last_minute(at: int) -> int:
    """People read the finish as a day, so it has not moved until it leaves that day."""
    return (at // DAY + 1) * DAY - 1


def _last_day(calendar: Calendar, latest: int, forecast: int) -> date:
    """The last working day that ends in time. A day off counts only if the step is due on it anyway."""
    day = latest // DAY
    if calendar.end_of(clock_time(latest).date()) > latest:
        day -= 1
    while not calendar.shifts(day) and day != forecast // DAY:
        day -= 1
    return clock_time(day * DAY).date()


def _latest(network: Network, early: Dates, due: list[int]) -> list[int]:
    """The last moment at which each node can finish, given when each is due whatever follows it."""
    starts, finishes = [FAR_OFF] * len(due), list(due)
    for position in reversed(network.order):
        node, start, finish = network.nodes[position], starts[position], finishes[position]
        if limits := node.limits:
            start = min(start, limits.late_start) if node.is_work else start
            finish = min(finish, limits.late_finish)
        if node.shape is Shape.WORK:
            start, finish = _work(node, early.work[position], start, finish)
            finishes[position] = finish
        else:
            finishes[position] = min(start, finish)
            start = finish = _point(node, finishes[position])
        for edge in node.edges:
            if edge.fixed or (node.shape is Shape.FIRST and pushes_to(edge, early) != early.starts[position]):
                continue
            at = finish if edge.to_finish else start - (limits.delay if limits else 0)
            bounds = finishes if edge.from_finish else starts
            bounds[edge.source] = min(bounds[edge.source], _before_lag(edge, at))
    return finishes


def _work(node: Node, work_now: int, start: int, finish: int) -> tuple[int, int]:
    """The latest start and finish that its links may push it to."""
    calendar, opens = node.calendar, _last_opening(node.calendar, start)
    begins = calendar.worked(finish) - node.duration
    if node.limits and node.limits.target is not None:
        # A promise may have shortened the work. Count on that much, and only before the promised day ends.
        shortened = calendar.worked(finish) - min(work_now, node.duration)
        begins = max(begins, min(shortened, calendar.worked(node.limits.target) - 1))
    return calendar.start_at(min(begins, opens)), min(finish, calendar.start_at(opens + work_now))


def _point(node: Node, at: int) -> int:
    calendar = node.calendar
    if node.shape is Shape.OPENING:
        return calendar.start_at(_last_opening(calendar, at))
    if node.shape is Shape.CLOSING and not calendar.between(at, at + 1):
        return calendar.finish_at(calendar.worked(at))
    return at


def _before_lag(edge: Edge, at: int) -> int:
    if edge.lag < 0 and not edge.to_finish:  # A lead lands on the start of a working minute.
        at = edge.calendar.start_at(_last_opening(edge.calendar, at))
    return allows(edge, at)


def _last_opening(calendar: Calendar, at: int) -> int:
    """The last working minute that begins no later than `at`."""
    return calendar.worked(at + 1) - 1
