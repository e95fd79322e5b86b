"""Runs the forward pass on arrays, one element for each simulated run."""

from collections.abc import Sequence
from datetime import timedelta
from functools import cache, reduce
from typing import cast

import numpy as np

from bot.schedule.calendars import DAY, Calendar
from bot.schedule.forecasting import last_to_finish
from bot.schedule.network import Network
from bot.schedule.node_builder import planned_duration
from bot.schedule.nodes import Minutes, Node
from bot.schedule.passes import forward

_SEED = 0  # The same schedule always gives the same range.


class _ArrayCalendar:
    """A calendar's three conversions for arrays, from a table of its shifts that grows as it is asked."""

    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        self._days = range(0)

    def _cover(self, first: int, last: int) -> None:
        first, last = first // DAY, last // DAY
        if first in self._days and last in self._days:
            return
        if self._days:
            first, last = min(first, self._days.start), max(last, self._days.stop)
        self._days = range(first, last + max(last - first, 366))
        # The empty shift at the head gives every moment one that starts no later.
        shifts = [(first * DAY, first * DAY)]
        for day in self._days:
            shifts += [(day * DAY + start, day * DAY + end) for start, end in self._calendar.shifts(day)]
        self._starts, ends = np.array(shifts).T.copy()
        self._lengths = ends - self._starts
        self._before = self._calendar.worked(first * DAY) + np.cumsum(self._lengths) - self._lengths

    def worked(self, at: Minutes) -> Minutes:
        if not np.ndim(at):
            return self._calendar.worked(int(at))
        self._cover(int(at.min()), int(at.max()))
        shift = self._starts.searchsorted(at, "right") - 1
        return self._before[shift] + np.minimum(at - self._starts[shift], self._lengths[shift])

    def start_at(self, worked: Minutes) -> Minutes:
        start_at = self._calendar.start_at
        if not np.ndim(worked):
            return start_at(int(worked))
        self._cover(start_at(int(worked.min())), start_at(int(worked.max())))
        shift = self._before.searchsorted(worked, "right") - 1
        return self._starts[shift] + worked - self._before[shift]

    def finish_at(self, worked: Minutes) -> Minutes:
        return self.start_at(worked - 1) + 1


class Simulation:
    """Overwrites the network's nodes with samples, so the network cannot be used again."""

    def __init__(self, network: Network, runs: int) -> None:
        self._network, self._runs = network, runs
        self._random = np.random.default_rng(_SEED)
        _, self._planned_finish = last_to_finish(network, forward(network))

    def vary_promise(self, node: Node) -> None:
        """Every working day that is left of the stated range is as likely as another."""
        assert node.step.expected
        earliest, latest = node.step.expected
        calendar, limits = node.calendar, node.limited()
        ends = [calendar.end_of(earliest + timedelta(days)) for days in range((latest - earliest).days + 1)]
        ahead = [end for end in ends if end >= self._network.as_of]
        working = [end for end in ahead if calendar.shifts((end - 1) // DAY)]
        limits.finish_floor = self._random.choice(working or ahead, self._runs)

    def vary_duration(self, node: Node) -> None:
        """A triangular distribution, scaled to the share of the work that is left."""
        assert node.step.three_point
        least, likeliest, most = sorted(node.step.three_point)
        share = node.duration / max(planned_duration(node.step, node.calendar), node.duration)
        samples = self._random.triangular(least, likeliest, most, self._runs) * share
        node.duration = np.maximum(samples.round().astype(np.int64), 1)

    def add_slip(self, node: Node, record: Sequence[int]) -> None:
        node.limited().slip = self._random.choice(record, self._runs) * DAY

    def finishes(self, ratios: Sequence[float], steps_vary: bool) -> list[int]:
        """Each run's finish, earliest first."""
        finishes = np.full(self._runs, self._by_steps() if steps_vary else 0)
        if ratios:
            # Past projects' overruns already hold their steps' slips, so the two views share the runs.
            count = self._runs // 2 if steps_vary else self._runs
            as_of = self._network.as_of
            left = max(self._planned_finish - as_of, 0)
            overrun_days = (left * (self._random.choice(ratios, count) - 1) / DAY).round().astype(np.int64)
            finishes[:count] = self._planned_finish + overrun_days * DAY
        return sorted(finishes.tolist())

    def _by_steps(self) -> Minutes:
        network = self._network
        for_arrays = cache(lambda calendar: cast(Calendar, _ArrayCalendar(calendar)))
        for node in network.nodes:
            node.calendar = for_arrays(node.calendar)
            node.edges = [edge._replace(calendar=for_arrays(edge.calendar)) for edge in node.edges]
        early = forward(network, np.maximum, np.minimum)
        return reduce(np.maximum, (network.nodes[end].ended or early.finishes[end] for end in network.ends))
