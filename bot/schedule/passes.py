"""The forward and backward passes.

The forward pass never branches on a date, so the same code runs on plain numbers for the forecast and on
arrays for a simulation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.model.schedule import Tool
from bot.schedule.calendars import FAR_OFF, LONG_AGO
from bot.schedule.network import Network
from bot.schedule.nodes import Edge, Limits, Minutes, Node, Shape

Pick = Callable[[Minutes, Minutes], Minutes]
_NO_LIMITS = Limits()


@dataclass(frozen=True, slots=True)
class Dates:
    """For each node, the start and finish of what is left of it, and the working minutes between."""

    starts: list[Minutes]
    finishes: list[Minutes]
    work: list[Minutes]
    overruns: dict[int, Minutes]  # Working minutes by which links would push a node that a date holds.


def _later(one: int, other: int) -> int:
    return one if one > other else other  # Twice as fast as `max`.


def lagged(edge: Edge, at: Minutes) -> Minutes:
    _, _, to_finish, lag, calendar, _ = edge
    if not lag:
        return at
    place = calendar.start_at if lag < 0 and not to_finish else calendar.finish_at
    return place(calendar.worked(at) + lag)


def pushes_to(edge: Edge, early: Dates) -> Minutes:
    at = edge.fixed or (early.finishes if edge.from_finish else early.starts)[edge.source]
    return lagged(edge, at)


def forward(network: Network, later: Pick = _later, earlier: Pick = min) -> Dates:
    nodes, count = network.nodes, len(network.nodes)
    early = Dates([LONG_AGO] * count, [LONG_AGO] * count, [0] * count, {})
    starts, finishes, work = early.starts, early.finishes, early.work
    placer = _Placer(network, early, later, earlier)
    is_work = Shape.WORK
    for position in network.order:
        node = nodes[position]
        start, finish = node.floor, None
        for edge in node.edges:
            source, from_finish, to_finish, lag, _, fixed = edge
            at = fixed or (finishes[source] if from_finish else starts[source])
            if lag:
                at = lagged(edge, at)
            if to_finish:
                finish = at if finish is None else later(finish, at)
            else:
                start = later(start, at)
        if node.shape is is_work and finish is None and node.limits is None:
            calendar = node.calendar
            worked = calendar.worked(start)
            starts[position] = calendar.start_at(worked)
            finishes[position] = calendar.finish_at(worked + node.duration)
            work[position] = node.duration
        else:
            placer.place(position, node, start, LONG_AGO if finish is None else finish)
    return early


@dataclass(frozen=True, slots=True)
class _Placer:
    """Places milestones, and steps with date limits or links to their finish."""

    network: Network
    early: Dates
    later: Pick
    earlier: Pick

    def place(self, position: int, node: Node, start: Minutes, finish: Minutes) -> None:
        limits = node.limits or _NO_LIMITS
        if limits.delay:
            start = start + limits.delay
        if node.shape is Shape.WORK:
            start, finish = self._work(position, node, limits, start, finish)
        elif node.shape is Shape.FIRST and node.edges:
            finish = FAR_OFF
            for edge in node.edges:
                start = finish = self.earlier(finish, pushes_to(edge, self.early))
        else:
            start = finish = self._point(position, node, limits, self.later(start, finish))
        if limits.slip is not None:
            finish = self.later(start, finish + limits.slip)
        self.early.starts[position], self.early.finishes[position] = start, finish

    def _work(
        self, position: int, node: Node, limits: Limits, start: Minutes, finish: Minutes
    ) -> tuple[Minutes, Minutes]:
        calendar, later, work = node.calendar, self.later, node.duration
        worked = calendar.worked(start)
        if limits.target is not None:
            room = calendar.worked(limits.target) - worked
            fitted = later(calendar.worked(limits.finish_floor) - worked, 1)
            if not limits.stretches:
                fitted = self.earlier(fitted, work)
            work = work + (room > 0) * (fitted - work)
        finish = later(finish, limits.finish_floor)
        worked = later(worked, calendar.worked(later(finish, start)) - work)
        # P6 ends work with the working period; MS Project and a promise keep the very moment.
        exact = self.network.schedule.rules.tool is not Tool.P6 or bool(node.step.expected)
        if min(limits.held_start, limits.held_finish) < FAR_OFF:
            if limits.held_finish == FAR_OFF:
                latest = calendar.worked(limits.held_start)
            else:
                latest = calendar.worked(limits.held_finish) - work
            held = self.earlier(worked, later(latest, calendar.worked(self.network.now)))
            self.early.overruns[position], worked, exact = worked - held, held, False
        self.early.work[position] = work
        ends = calendar.finish_at(worked + work)
        return calendar.start_at(worked), later(ends, finish) if exact else ends

    def _point(self, position: int, node: Node, limits: Limits, at: Minutes) -> Minutes:
        calendar = node.calendar
        at = self.later(at, limits.finish_floor)
        if (latest := min(limits.held_start, limits.held_finish)) < FAR_OFF:
            held = self.earlier(at, max(latest, self.network.now))
            self.early.overruns[position], at = calendar.worked(at) - calendar.worked(held), held
        if node.shape not in (Shape.OPENING, Shape.CLOSING):
            return at
        worked = calendar.worked(at)
        opening = calendar.start_at(worked)
        if node.shape is Shape.OPENING:
            return opening
        return opening + (calendar.finish_at(worked) == at) * (at - opening)


def allows(edge: Edge, at: int) -> int:
    """The latest that a predecessor's end can be, if its successor's is `at`."""
    calendar = edge.calendar
    return calendar.start_at(calendar.worked(at) - edge.lag) if edge.lag else at


def backward(network: Network, early: Dates, due: Sequence[int], with_limits: bool = True) -> Dates:
    """Late dates, given the moment by which each node is due if nothing follows it."""
    nodes = network.nodes
    starts, finishes, work = [FAR_OFF] * len(nodes), list(due), early.work
    is_work, is_first = Shape.WORK, Shape.FIRST
    for position in reversed(network.order):
        node = nodes[position]
        start, finish, calendar, edges = starts[position], finishes[position], node.calendar, node.edges
        if with_limits and (limits := node.limits):
            start, finish = min(start, limits.late_start), min(finish, limits.late_finish)
            if limits.mandatory:
                start, finish = early.starts[position], early.finishes[position]
        if node.shape is is_work:
            worked = calendar.worked(finish)
            if start < FAR_OFF:
                worked = min(worked, calendar.worked(start) + work[position])
            start, finish = calendar.start_at(worked - work[position]), calendar.finish_at(worked)
        else:
            start = finish = min(start, finish)
            if node.shape is Shape.CLOSING:
                start = finish = calendar.finish_at(calendar.worked(finish))
            elif node.shape is is_first:
                edges = [edge for edge in edges if pushes_to(edge, early) == early.starts[position]]
        # A finish that sits in time off must not look late when only that time off lies between.
        if finish < (own := early.finishes[position]) and not calendar.between(finish, own):
            finish = own
            start = start if node.shape is is_work else own
        starts[position], finishes[position] = start, finish
        if node.limits:
            start -= node.limits.delay
        for edge in edges:
            source, from_finish, to_finish, lag, _, fixed = edge
            if fixed:
                continue
            at = finish if to_finish else start
            if lag:
                at = allows(edge, at)
            bounds = finishes if from_finish else starts
            if at < bounds[source]:
                bounds[source] = at
    return Dates(starts, finishes, work, {})


def driver(network: Network, early: Dates, position: int) -> int | None:
    """The predecessor that sets a node's dates, if one does. Open work is preferred to finished."""
    node = network.nodes[position]
    worked, delay = node.calendar.worked, node.limits.delay if node.limits else 0
    best = None
    for edge in node.edges:
        at = pushes_to(edge, early)
        own = early.finishes[position] if edge.to_finish else early.starts[position]
        if at == own if node.shape is Shape.FIRST else worked(at + delay) >= worked(own):
            before = network.nodes[edge.source]
            if at <= network.now and (before.ended or not before.is_work) and not edge.fixed:
                continue  # Its date is just today's, so it drives nothing.
            rank = (before.ended is None and not edge.fixed, at)
            if best is None or rank > best[0]:
                best = (rank, edge.source)
    return best[1] if best else None
