"""A range for the finish, only where something gives it a basis."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from types import MappingProxyType

from bot.model.forecast import FinishRange
from bot.model.schedule import ReferenceProject, Schedule
from bot.model.wording import count
from bot.schedule.calendars import clock_time
from bot.schedule.network import build
from bot.schedule.nodes import Node

SMALLEST_SAMPLE = 3  # Fewer slips or projects than this are an anecdote.
RUNS = 2000
_FEWEST_RUNS = 100
_MAX_CELLS = 5_000_000  # Runs times steps, to bound memory.


def finish_range(
    schedule: Schedule,
    as_of: datetime | None,
    target: date | None,
    slips: Mapping[str, Sequence[int]] = MappingProxyType({}),
    references: Sequence[ReferenceProject] = (),
) -> FinishRange | None:
    """`slips` holds, for each party, the calendar days by which it has missed its dates. None: no basis."""
    records = {party: days for party, days in slips.items() if party and len(days) >= SMALLEST_SAMPLE}
    usable = [each for each in references if min(each.planned_days, each.actual_days) > 0]
    ratios = [each.actual_days / each.planned_days for each in usable]
    ratios = ratios if len(ratios) >= SMALLEST_SAMPLE else []
    if not (records or ratios or any(step.expected or step.three_point for step in schedule.steps)):
        return None
    network = build(schedule, as_of)
    open_nodes = [node for node in network.nodes if node.is_work and node.ended is None]
    ranged = [node for node in open_nodes if _has_range(node, network.as_of)]
    estimated = [node for node in open_nodes if _has_three_points(node)]
    slipping = [node for node in open_nodes if node.step.performer in records]
    if not open_nodes or not (ranged or estimated or slipping or ratios):
        return None

    from bot.schedule.simulation import Simulation  # NumPy is slow to import.

    runs = max(_FEWEST_RUNS, min(RUNS, _MAX_CELLS // len(network.nodes)))
    simulation = Simulation(network, runs)
    for node in ranged:
        simulation.vary_promise(node)
    for node in estimated:
        simulation.vary_duration(node)
    for node in slipping:
        simulation.add_slip(node, records[node.step.performer])
    finishes = simulation.finishes(ratios, steps_vary=bool(ranged or estimated or slipping))
    parties = sorted({node.step.performer for node in slipping})
    basis = [
        f"{count(len(ranged), 'step')} with a stated range of dates" if ranged else "",
        f"{count(len(estimated), 'step')} with a three-point duration" if estimated else "",
        *(f"{party}'s record on {count(len(records[party]), 'past date')}" for party in parties),
    ]
    if ratios:
        spread = f"{min(ratios):.0%} to {max(ratios):.0%}"
        basis.append(f"{count(len(ratios), 'reference project')}, which took {spread} of the time planned")
    days = [clock_time(finish).date() for finish in finishes]
    return FinishRange(
        p50=days[(runs - 1) // 2],
        p80=days[(runs * 4 - 1) // 5],
        chance=sum(day <= target for day in days) / runs if target else None,
        basis=tuple(filter(None, basis)),
        runs=runs,
    )


def _has_range(node: Node, as_of: int) -> bool:
    expected = node.step.expected
    return expected is not None and expected[0] < expected[1] and node.calendar.end_of(expected[1]) > as_of


def _has_three_points(node: Node) -> bool:
    points = node.step.three_point
    return points is not None and min(points) < max(points) and node.duration > 0 and not node.step.expected
