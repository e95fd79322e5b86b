"""Reads an MS Project .xml file. Steps are keyed by UID, which survives a re-issue."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from bot.model.errors import UserError
from bot.model.schedule import (
    BUILT_IN_CALENDARS,
    CalendarSpec,
    Constraint,
    ConstraintType,
    FloatType,
    Link,
    LinkType,
    OutOfSequence,
    Rules,
    Schedule,
    Status,
    Step,
    StepKind,
    Tool,
)
from bot.schedule import faults, forecast
from bot.schedule.calendars import calendar_for, clock_time, moment
from bot.sites.msproject.calendars import ProjectCalendars, crew_calendar
from bot.sites.msproject.elements import SAVE_AGAIN, Record, read_project
from bot.sites.reading import parents_by_level
from bot.sites.text import tidy

_LINK_TYPES = {0: LinkType.FF, 1: LinkType.FS, 2: LinkType.SF, 3: LinkType.SS}
_AS_LATE_AS_POSSIBLE = 1
_CONSTRAINTS = {
    2: ConstraintType.MUST_START,
    3: ConstraintType.MUST_FINISH,
    4: ConstraintType.START_NO_EARLIER,
    5: ConstraintType.START_NO_LATER,
    6: ConstraintType.FINISH_NO_EARLIER,
    7: ConstraintType.FINISH_NO_LATER,
}
# Formats of a duration or lag. An estimated one has 32 added.
_ELAPSED_FORMATS = {4, 6, 8, 10, 12, 20}
_PERCENT_FORMATS = {19, 20}
_FIXED_DURATION = 1
_WORK_RESOURCE = 1
_EDITED_CONTOUR = 8
_NO_WORK = ("", "PT0H0M0S")
_STANDARD, _, _ROUND_THE_CLOCK = BUILT_IN_CALENDARS


def read_msproject(path: Path) -> list[Schedule]:
    return [_Reader(read_project(path)).schedule(path)]


class _Reader:
    def __init__(self, project: Record) -> None:
        self.project = project
        self.calendars = ProjectCalendars(project)
        self.default = self._calendar_of(project) or _STANDARD
        self.used = {self.default.key: self.default}
        # Blank rows are tasks too, and UID 0 is the project's own summary.
        self.tasks = [t for t in project.all("Task") if not t.flag("IsNull") and t["UID"] not in ("", "0")]
        self.by_uid = {task["UID"]: task for task in self.tasks}
        self.resources = {resource["UID"]: resource for resource in project.all("Resources", "Resource")}
        self.assignments: defaultdict[str, list[Record]] = defaultdict(list)
        for assignment in project.all("Assignment"):
            self.assignments[assignment["TaskUID"]].append(assignment)

    def schedule(self, path: Path) -> Schedule:
        if not self.tasks:
            raise UserError(f"{path.name}: it has no tasks. {SAVE_AGAIN}")
        project = self.project
        tasks = sorted(self.tasks, key=lambda task: task.number("ID"))
        parents = parents_by_level([(task["UID"], task.number("OutlineLevel", 1)) for task in tasks])
        steps = tuple(self._step(task, parents.get(task["UID"], "")) for task in tasks)
        starts = [step.stored_start for step in steps if step.stored_start]
        splits = project.flag("SplitsInProgressTasks", default=True)
        from_start = project.flag("ScheduleFromStart", default=True)
        schedule = Schedule(
            name=tidy(project["Title"] or project["Name"]) or path.stem,
            steps=steps,
            calendars=tuple(spec for spec in self.used.values() if spec not in BUILT_IN_CALENDARS),
            calendar=self.default.key,
            # The status date moves no work in MS Project, so it is no data date.
            start=project.time("StartDate") or min(starts, default=None),
            stored_finish=project.time("FinishDate"),
            must_finish_by=None if from_start else project.time("FinishDate"),
            rules=Rules(
                tool=Tool.MS_PROJECT,
                out_of_sequence=OutOfSequence.RETAINED_LOGIC if splits else OutOfSequence.PROGRESS_OVERRIDE,
                float_type=FloatType.SMALLEST,
                open_ends_critical=project.flag("MultipleCriticalPaths"),
                # Programs write HonorConstraints with opposite meanings, so judge by the tasks' dates.
                dates_beat_links=not any(map(_overruns_constraint, steps)),
            ),
            notes=tuple(f"{path.name}: {note}" for note in self._notes()),
        )
        if not schedule.rules.dates_beat_links:
            schedule = replace(schedule, steps=tuple(map(_yielding, steps)))
        return _with_manual_tasks_held(schedule)

    def _notes(self) -> Iterator[str]:
        links = (link for task in self.tasks for link in task.all("PredecessorLink"))
        if any(link["PredecessorUID"] not in self.by_uid for link in links):
            yield "some predecessors are not in it, so their links are left out."
        if any(task.flag("IsSubproject") for task in self.tasks):
            yield "it holds inserted projects, which are read only as far as this file shows them."

    def _step(self, task: Record, parent: str) -> Step:
        spec = self._working_calendar(task)
        self.used[spec.key] = spec
        start, finish = task.time("Start"), task.time("Finish")
        crew = ", ".join(tidy(resource["Name"]) for resource in self._crew(task))
        step = Step(
            key=task["UID"],
            title=tidy(task["Name"]),
            performer=crew,
            status=_status(task),
            kind=StepKind.SUMMARY if task.flag("Summary") else StepKind.TASK,
            parent=parent,
            duration=task.minutes("Duration") or 0,
            actual_start=task.time("ActualStart"),
            actual_finish=task.time("ActualFinish"),
            calendar=spec.key,
            links=tuple(self._links(task)),
            constraints=tuple(_constraints(task)),
            as_late_as_possible=task.number("ConstraintType") == _AS_LATE_AS_POSSIBLE,
            delay=max(task.number("LevelingDelay") // 10, 0),
            estimated=task.flag("Estimated"),
            external=task.flag("ExternalTask"),
            extra=tuple(pair for pair in (("ID", task["ID"]), ("WBS", tidy(task["WBS"]))) if pair[1]),
            stored_start=start,
            stored_finish=finish,
        )
        if step.status is Status.DONE:
            began, ended = step.actual_start or start, step.actual_finish or finish
            return replace(step, actual_start=began, actual_finish=ended)
        if step.status is Status.IN_PROGRESS and step.kind is StepKind.TASK:
            return self._under_way(step, task, spec)
        if start and (task.flag("Manual") or step.external):
            return _placed_by_hand(step, start)
        if start and finish and self._has_gaps(task):
            return replace(step, duration=max(step.duration or 0, _between(spec, start, finish)))
        return step

    def _under_way(self, step: Step, task: Record, spec: CalendarSpec) -> Step:
        began, duration = step.actual_start or step.stored_start, step.duration or 0
        remaining = task.minutes("RemainingDuration")
        if remaining is None:
            remaining = round(duration * max(1 - task.number("PercentComplete") / 100, 0))
        resume = task.time("Resume")
        if began and not resume:
            resume = clock_time(calendar_for(spec).after(moment(began), max(duration - remaining, 0)))
        if resume and step.stored_finish and self._has_gaps(task):
            remaining = max(remaining, _between(spec, resume, step.stored_finish))
        return replace(step, actual_start=began, remaining=remaining, resume=resume)

    def _has_gaps(self, task: Record) -> bool:
        """A split or a delayed assignment makes a task span more than its duration."""
        return any(
            assignment.number("WorkContour") == _EDITED_CONTOUR
            or assignment.number("Delay")
            or assignment.number("LevelingDelay")
            or any(p["Type"] == "1" and p["Value"] in _NO_WORK for p in assignment.all("TimephasedData"))
            for assignment in self.assignments.get(task["UID"], ())
        )

    def _links(self, task: Record) -> Iterator[Link]:
        for link in task.all("PredecessorLink"):
            if not (before := self.by_uid.get(link["PredecessorUID"])):
                continue
            if not (kind := _LINK_TYPES.get(link.number("Type", 1))):
                raise link.error("Type", "a link type from 0 to 3")
            form, amount = link.number("LagFormat") % 32, link.number("LinkLag")
            is_share = form in _PERCENT_FORMATS
            lag = round((before.minutes("Duration") or 0) * amount / 100 if is_share else amount / 10)
            spec = _ROUND_THE_CLOCK if form in _ELAPSED_FORMATS else self._calendar_of(task) or self.default
            self.used[spec.key] = spec
            yield Link(before["UID"], kind, lag, spec.key if lag else "")

    def _crew(self, task: Record) -> list[Record]:
        assigned = (self.resources.get(each["ResourceUID"]) for each in self.assignments.get(task["UID"], ()))
        return [resource for resource in assigned if resource and resource["Name"]]

    def _working_calendar(self, task: Record) -> CalendarSpec:
        if task.number("DurationFormat") % 32 in _ELAPSED_FORMATS:
            return _ROUND_THE_CLOCK
        own = self._calendar_of(task)
        ignores_crew = (own and task.flag("IgnoreResourceCalendar")) or task.flag("Summary")
        if ignores_crew or task.flag("Manual") or task.number("Type") == _FIXED_DURATION:
            return own or self.default
        workers = [each for each in self._crew(task) if each.number("Type", _WORK_RESOURCE) == _WORK_RESOURCE]
        crew = [self._calendar_of(worker) or self.default for worker in workers]
        usual = (self.default.week, self.default.exceptions)
        if crew and (own or any((spec.week, spec.exceptions) != usual for spec in crew)):
            return crew_calendar(crew, own)
        return own or self.default

    def _calendar_of(self, record: Record) -> CalendarSpec | None:
        uid = record["CalendarUID"]
        return self.calendars[uid] if uid in self.calendars.records else None


def _status(task: Record) -> Status:
    if not task.flag("Active", default=True):
        return Status.CANCELLED
    if task.time("ActualFinish") or task.number("PercentComplete") >= 100:
        return Status.DONE
    has_begun = task.time("ActualStart") or task.number("PercentComplete")
    return Status.IN_PROGRESS if has_begun else Status.NOT_STARTED


def _constraints(task: Record) -> Iterator[Constraint]:
    kind = _CONSTRAINTS.get(task.number("ConstraintType"))
    if kind and not task.flag("Manual") and (at := task.time("ConstraintDate")):
        yield Constraint(kind, at)
    if at := task.time("Deadline"):
        yield Constraint(ConstraintType.DEADLINE, at)


def _between(spec: CalendarSpec, start: datetime, finish: datetime) -> int:
    return calendar_for(spec).between(moment(start), moment(finish))


def _overruns_constraint(step: Step) -> bool:
    dates = {
        ConstraintType.MUST_START: step.stored_start,
        ConstraintType.START_NO_LATER: step.stored_start,
        ConstraintType.MUST_FINISH: step.stored_finish,
        ConstraintType.FINISH_NO_LATER: step.stored_finish,
    }
    if step.status is not Status.NOT_STARTED or step.kind is StepKind.SUMMARY:
        return False
    # A date set on a day off slides to the next working day even when it is honoured.
    return any((at := dates.get(each.type)) and (at - each.at).days > 3 for each in step.constraints)


def _yielding(step: Step) -> Step:
    """Where links override constraints, a "must" date becomes an earliest date and a deadline."""
    pairs = {
        ConstraintType.MUST_START: (ConstraintType.START_NO_EARLIER, ConstraintType.START_NO_LATER),
        ConstraintType.MUST_FINISH: (ConstraintType.FINISH_NO_EARLIER, ConstraintType.FINISH_NO_LATER),
    }
    constraints = (
        Constraint(kind, each.at) for each in step.constraints for kind in pairs.get(each.type, (each.type,))
    )
    return replace(step, constraints=tuple(constraints))


def _constrained(step: Step, kind: ConstraintType, at: datetime | None) -> Step:
    return replace(step, constraints=(*step.constraints, Constraint(kind, at))) if at else step


def _placed_by_hand(step: Step, start: datetime) -> Step:
    if step.kind is StepKind.SUMMARY:
        return _constrained(step, ConstraintType.START_NO_EARLIER, start)
    step = replace(step, planned_start=start, as_late_as_possible=False)
    return replace(step, planned_finish=step.stored_finish, duration=None) if step.stored_finish else step


def _with_manual_tasks_held(schedule: Schedule) -> Schedule:
    """A manual task that already defies its links is held where it is. The rest move when a link pushes."""
    steps = schedule.steps
    if not any(step.planned_start for step in steps) or any(fault.fatal for fault in faults(schedule)):
        return schedule
    held = {step.key: _constrained(step, ConstraintType.MUST_START, step.planned_start) for step in steps}
    times = forecast(replace(schedule, steps=tuple(held.values()))).times
    kept = (held[step.key] if (times[step.key].float_minutes or 0) < 0 else step for step in steps)
    return replace(schedule, steps=tuple(kept))
