"""Turns a step into a node, from its own status, dates, constraints and promise. Links are added later."""

from dataclasses import dataclass

from bot.model.schedule import (
    ELAPSED,
    ConstraintType,
    LinkType,
    OutOfSequence,
    Schedule,
    Status,
    Step,
    StepKind,
    Tool,
)
from bot.schedule.calendars import LONG_AGO, Calendar, Calendars, moment
from bot.schedule.nodes import Node, Shape

_MILESTONES = {StepKind.START_MILESTONE: Shape.OPENING, StepKind.FINISH_MILESTONE: Shape.CLOSING}


def planned_duration(step: Step, calendar: Calendar) -> int:
    if step.duration is not None:
        return max(step.duration, 0)
    if step.three_point:
        return step.three_point[1]
    start = step.planned_start or step.actual_start
    if start and step.planned_finish:
        return max(calendar.between(moment(start), moment(step.planned_finish)), 0)
    return 0


def in_working_time(calendar: Calendar, at: int) -> int:
    """`at` if it is in or at the end of a working period, else the start of the next."""
    worked = calendar.worked(at)
    return at if calendar.finish_at(worked) == at else calendar.start_at(worked)


@dataclass(frozen=True, slots=True)
class NodeBuilder:
    schedule: Schedule
    calendars: Calendars
    as_of: int
    now: int  # No open work happens earlier. Long ago, where a file is read as its own tool would.
    start: int  # Where work with nothing else to go by begins.

    def node(self, step: Step, waits: bool) -> Node:
        """`waits`: whether a predecessor is still open."""
        calendar = self.calendars[step.calendar]
        if step.status is Status.NOT_STARTED:
            node = self._not_started(step, calendar)
        elif step.status is Status.IN_PROGRESS:
            node = self._in_progress(step, calendar, waits)
        elif step.status is Status.DONE:
            return self._done(step, calendar)
        else:
            return self._cancelled(step)
        if step.expected:
            self._promise(node, node.calendar.end_of(step.expected[1]), waits)
        elif step.expected_finish and node.shape is Shape.WORK:
            node.limited().target = node.limited().finish_floor = moment(step.expected_finish)
            node.limited().stretches = True
        if step.constraints:
            self.constrain(node)
        return node

    def relay(self, step: Step, shape: Shape = Shape.POINT, floor: int | None = None) -> Node:
        """A node that is no work, and only passes its predecessors' dates on."""
        floor = self.now if floor is None else floor
        return Node(step, self.calendars[ELAPSED], shape, 0, floor, [], is_work=False)

    def _cancelled(self, step: Step) -> Node:
        if self.schedule.finish_step and self.schedule.rules.tool is Tool.NONE:
            return self.relay(step, floor=LONG_AGO)  # Otherwise a finished project would end today.
        return self.relay(step, floor=self.now if step.links else self.start)

    def _instant(self) -> Shape:
        """The shape of a step that takes no time."""
        return Shape.OPENING if self.schedule.rules.tool is Tool.P6 else Shape.POINT

    def _not_started(self, step: Step, calendar: Calendar) -> Node:
        milestone = None if step.kind is StepKind.TASK else _MILESTONES.get(step.kind)
        duration = 0 if milestone else planned_duration(step, calendar)
        in_ms_project = self.schedule.rules.tool is Tool.MS_PROJECT
        if step.planned_start:
            floor = max(self.now, moment(step.planned_start))
        elif in_ms_project and any(link.type is not LinkType.FF for link in step.links):
            floor = self.now  # There a link can pull a task ahead of the project's start.
        else:
            floor = self.start
        if not duration and not step.planned_start:
            floor = in_working_time(calendar, floor)
        shape = milestone or (Shape.WORK if duration else self._instant())
        node = Node(step, calendar, shape, duration, floor, [])
        if step.planned_finish and (step.duration is None or not step.planned_start) and not step.three_point:
            node.limited().finish_floor = moment(step.planned_finish)
        if step.delay:
            node.limited().delay = step.delay
        return node

    def _in_progress(self, step: Step, calendar: Calendar, waits: bool) -> Node:
        finish = self._finish_as_reported(step, calendar)
        if started := step.actual_start or step.planned_start:
            began = moment(started)
        else:
            began = calendar.start_at(calendar.worked(finish) - planned_duration(step, calendar))
        if not step.actual_start:
            began = min(began, self.as_of)
        resumes = step.resume or self.schedule.data_date
        floor = max(self.now, moment(resumes) if resumes else began)
        is_held = waits and self.schedule.rules.out_of_sequence is OutOfSequence.RETAINED_LOGIC
        if is_held and step.remaining is not None:
            left = step.remaining  # It may have stood still since the data date.
        else:
            left = max(calendar.between(floor, finish), 0)
        if not left:
            floor = max(finish, in_working_time(calendar, floor))
            return Node(step, calendar, self._instant(), 0, floor, [], began=began)
        node = Node(step, calendar, Shape.WORK, left, floor, [], began=began)
        if step.remaining is None and step.planned_finish:
            node.limited().finish_floor = finish  # It may be a day off.
        return node

    def _finish_as_reported(self, step: Step, calendar: Calendar) -> int:
        """Progress is counted from the day it was reported, so the finish does not drift with the clock."""
        reported = step.resume or self.schedule.data_date
        started = step.actual_start or step.planned_start
        duration, left = planned_duration(step, calendar), step.remaining
        if step.planned_finish and (left is None or not reported):
            return moment(step.planned_finish)
        if left is None and step.percent_complete:
            left = round(duration * (1 - step.percent_complete / 100))
        if started and (left is None or not reported):
            return calendar.after(moment(started), max(duration, left or 0))
        since = moment(reported) if reported else self.as_of
        return calendar.after(since, duration if left is None else left)

    def _done(self, step: Step, calendar: Calendar) -> Node:
        duration = planned_duration(step, calendar)
        started = step.actual_start or step.planned_start
        if step.actual_finish:
            ended = moment(step.actual_finish)
        elif step.planned_finish:
            ended = min(moment(step.planned_finish), self.as_of)
        else:
            ended = min(calendar.after(moment(started), duration), self.as_of) if started else self.as_of
        began = moment(started) if started else calendar.start_at(calendar.worked(ended) - duration)
        return Node(step, calendar, Shape.POINT, 0, self.now, [], began=min(began, ended), ended=ended)

    def _promise(self, node: Node, promised: int, waits: bool) -> None:
        step, calendar = node.step, node.calendar
        waits = waits and node.began is None
        if promised < self.now:
            if waits:
                return
            # Overdue, it slips day by day, or to its planned finish if that is still ahead.
            planned = moment(step.planned_finish) if step.planned_finish else self.now
            promised = max(in_working_time(calendar, self.now), planned)
        node.floor = self.now
        node.limits = None
        node.limited().finish_floor = promised
        if not waits:
            node.duration = min(node.duration, calendar.between(self.now, promised))
        if node.duration:
            node.limited().target = promised
        else:
            node.shape = Shape.POINT

    def constrain(self, node: Node) -> None:
        """Once started, a step ignores constraints on its start. A promise overrides all but deadlines."""
        limits, step = node.limited(), node.step
        movable = node.began is None and not step.expected
        holds = movable and node.is_work and self.schedule.rules.dates_beat_links
        for constraint in step.constraints:
            at, kind = moment(constraint.at), constraint.type
            must = kind in (ConstraintType.MUST_START, ConstraintType.MUST_FINISH) and movable
            limits.mandatory |= must
            if kind in (ConstraintType.START_NO_EARLIER, ConstraintType.MUST_START) and movable:
                node.floor = max(node.floor, at)
            if kind in (ConstraintType.FINISH_NO_EARLIER, ConstraintType.MUST_FINISH) and not step.expected:
                limits.finish_floor = max(limits.finish_floor, at)
            if kind in (ConstraintType.START_NO_LATER, ConstraintType.MUST_START) and node.began is None:
                limits.late_start = min(limits.late_start, at)
                if must or holds:
                    limits.held_start = min(limits.held_start, at)
            if kind in (ConstraintType.FINISH_NO_LATER, ConstraintType.MUST_FINISH, ConstraintType.DEADLINE):
                limits.late_finish = min(limits.late_finish, at)
                if must or (holds and kind is ConstraintType.FINISH_NO_LATER):
                    limits.held_finish = min(limits.held_finish, at)
