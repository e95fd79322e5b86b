"""A schedule as a graph: nodes, the links that still bind them, and an order in which to visit them."""

from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from bot.model.errors import UserError
from bot.model.schedule import LinkType, OutOfSequence, Schedule, Status, Step, StepKind, Tool
from bot.schedule.calendars import LONG_AGO, Calendars, moment
from bot.schedule.node_builder import NodeBuilder
from bot.schedule.nodes import Edge, Node, Shape
from bot.schedule.ordering import cycle_message, cycles, in_order

ENDS = {  # Whether a link leaves its predecessor's finish, and whether it binds its successor's.
    LinkType.FS: (True, False),
    LinkType.SS: (False, False),
    LinkType.FF: (True, True),
    LinkType.SF: (False, True),
}


@dataclass(frozen=True, slots=True)
class Network:
    schedule: Schedule
    calendars: Calendars
    as_of: int  # These three are moments, as `NodeBuilder` defines them.
    now: int
    start: int
    nodes: list[Node]  # One for each step, in the schedule's order; then the summaries' extra nodes.
    order: list[int]  # Predecessors first.
    index: dict[str, int]
    children: dict[int, list[int]]  # Of each summary.
    ends: list[int]  # The nodes whose finish can be the project's.


def default_as_of(schedule: Schedule) -> datetime | None:
    """The data date, else the first date. None for a schedule without any."""
    dates = ((s.actual_start, s.planned_start, s.actual_finish, s.planned_finish) for s in schedule.steps)
    return schedule.data_date or schedule.start or min(filter(None, chain.from_iterable(dates)), default=None)


def children_of(schedule: Schedule, index: dict[str, int]) -> dict[int, list[int]]:
    children: dict[int, list[int]] = {}
    for position, step in enumerate(schedule.steps):
        if step.parent and step.parent in index:
            children.setdefault(index[step.parent], []).append(position)
    return children


def build(schedule: Schedule, as_of: datetime | None) -> Network:
    builder = _builder(schedule, as_of)
    steps = schedule.steps
    index = {step.key: position for position, step in enumerate(steps)}
    children = children_of(schedule, index)
    nodes = []
    for position, step in enumerate(steps):
        if position in children or step.kind is StepKind.LEVEL_OF_EFFORT:
            nodes.append(builder.relay(step))
        elif schedule.is_finish_marker(step):
            nodes.append(builder.relay(step, floor=LONG_AGO))
        else:
            asks = step.expected or step.remaining is not None
            waits = bool(asks) and any(
                _holds_up(steps[index[link.predecessor]], link.type, step)
                for link in step.links
                if link.predecessor in index
            )
            nodes.append(builder.node(step, waits))
    _Wiring(builder, nodes, index, children).connect()
    sources = [[edge[0] for edge in node.edges] for node in nodes]
    order = in_order(sources)
    if len(order) < len(nodes):
        raise UserError(*(cycle_message([nodes[at].step for at in cycle]) for cycle in cycles(sources)))
    if schedule.finish_step in index:
        ends = [index[schedule.finish_step]]
    else:
        ends = [at for at in order if nodes[at].is_work and not nodes[at].step.external]
    moments = builder.as_of, builder.now, builder.start
    return Network(schedule, builder.calendars, *moments, nodes, order, index, children, ends)


def _holds_up(before: Step, kind: LinkType, step: Step) -> bool:
    """Work under way goes on beside a predecessor that it is meant to overlap."""
    if step.status is not Status.IN_PROGRESS or kind is LinkType.FS:
        return before.is_open
    return kind is LinkType.SS and before.status is Status.NOT_STARTED


def _builder(schedule: Schedule, as_of: datetime | None) -> NodeBuilder:
    when = as_of or default_as_of(schedule)
    if when is None:
        raise UserError(f"{schedule.name} has no dates. Give a day to count from, as with --as-of.")
    # MS Project leaves unfinished work in the past until somebody moves it.
    untouched = schedule.rules.tool is Tool.MS_PROJECT and when == schedule.start
    start = max(when, schedule.start or when, schedule.data_date or when)
    now = LONG_AGO if untouched else moment(when)
    return NodeBuilder(schedule, Calendars(schedule), moment(when), now, moment(start))


class _Wiring:
    """Turns links into edges.

    A summary's own node follows its children's finishes. Links into its start go to an extra node that all
    its children follow, and links from its start leave another that takes their earliest start.
    """

    def __init__(
        self, builder: NodeBuilder, nodes: list[Node], index: dict[str, int], children: dict[int, list[int]]
    ) -> None:
        self.builder, self.nodes, self.index, self.children = builder, nodes, index, children
        self.rules = builder.schedule.rules
        # In P6, a step finished out of turn still passes its predecessors' dates on.
        self.done_relays = (
            self.rules.tool is Tool.P6
            and self.rules.out_of_sequence is OutOfSequence.RETAINED_LOGIC
            and not self.rules.actual_dates
        )
        self.entries = {summary: self._add(summary, Shape.POINT) for summary in children}
        self.firsts = {summary: self._add(summary, Shape.FIRST) for summary in children}

    def _add(self, summary: int, shape: Shape) -> int:
        self.nodes.append(self.builder.relay(self.nodes[summary].step, shape))
        return len(self.nodes) - 1

    def connect(self) -> None:
        nodes, index, calendars = self.nodes, self.index, self.builder.calendars
        plain = [node.is_work and node.began is None for node in nodes]
        for position, step in enumerate(self.builder.schedule.steps):
            edges, is_plain = nodes[position].edges, plain[position]
            for link in step.links:
                source = index.get(link.predecessor)
                if source is None:
                    continue
                from_finish, to_finish = ENDS[link.type]
                calendar = calendars[link.calendar or step.calendar]
                edge = Edge(source, from_finish, to_finish, link.lag, calendar)
                if is_plain and plain[source]:
                    edges.append(edge)
                else:
                    self._connect(position, edge)
        for summary in self.children:
            self._enclose(summary)

    def _enclose(self, summary: int) -> None:
        node, entry, first = (self.nodes[at] for at in (summary, self.entries[summary], self.firsts[summary]))
        self.builder.constrain(node)
        entry.floor, node.floor = node.floor, LONG_AGO
        for child in self.children[summary]:
            step, began, ended = self.nodes[child].step, self.nodes[child].began, self.nodes[child].ended
            if step.kind is StepKind.LEVEL_OF_EFFORT:
                continue
            if began is None:
                self._connect(child, Edge(self.entries[summary], False, False, 0, entry.calendar))
            if step.status is not Status.CANCELLED:
                node.edges.append(Edge(child, True, False, 0, entry.calendar, ended))
                source = self.firsts.get(child, child)
                first.edges.append(Edge(source, False, False, 0, entry.calendar, began))
        if not node.edges:
            node.floor = first.floor = self.builder.start

    def _connect(self, position: int, edge: Edge) -> None:
        before, after = self.nodes[edge.source], self.nodes[position]
        if StepKind.LEVEL_OF_EFFORT in (before.step.kind, after.step.kind):
            return
        if Status.CANCELLED in (before.step.status, after.step.status):
            edge = edge._replace(lag=0)
        happened = before.ended if edge.from_finish else before.began
        if after.ended is not None and not self.done_relays:
            return
        if after.began is not None and not edge.to_finish:
            if self.rules.out_of_sequence is OutOfSequence.CARRY_ON and happened is None:
                edge = edge._replace(to_finish=True)
            elif self.rules.out_of_sequence is not OutOfSequence.RETAINED_LOGIC or (
                happened is not None and self.rules.tool is not Tool.P6
            ):
                return
        if happened is not None:
            edge = self._from_the_past(edge, happened)
        if not edge.from_finish:
            edge = edge._replace(source=self.firsts.get(edge.source, edge.source))
        self.nodes[position if edge.to_finish else self.entries.get(position, position)].edges.append(edge)

    def _from_the_past(self, edge: Edge, happened: int) -> Edge:
        """Part of the lag has been served. P6 counts the rest from the predecessor's remaining work."""
        is_open = self.nodes[edge.source].ended is None
        follows_work = not self.rules.lag_from_actual_start if is_open else self.done_relays
        if not follows_work:
            return edge._replace(fixed=happened)
        until, data_date = self.builder.as_of, self.builder.schedule.data_date
        if data_date and is_open:
            until = max(until, moment(data_date))  # Its remaining work starts no earlier.
        served = max(edge.calendar.between(happened, until), 0)
        return edge._replace(lag=max(edge.lag - served, 0))
