"""Moves steps that are to happen as late as possible."""

from bot.model.schedule import Tool
from bot.schedule.calendars import FAR_OFF
from bot.schedule.network import Network
from bot.schedule.nodes import Node, Shape
from bot.schedule.passes import Dates, allows, forward


def postponed(network: Network, early: Dates, late: Dates, finish: int) -> Dates:
    """In MS Project such a step uses up all its float; in P6, only what delays no successor."""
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
