"""Reads a Primavera P6 .xer file. Steps are keyed by Activity ID, which survives a re-issue."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from bot.model.errors import UserError
from bot.model.schedule import (
    BUSINESS,
    ELAPSED,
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
from bot.sites.xer_calendars import XerCalendars
from bot.sites.xer_tables import Row, Tables, read_tables

_KINDS = {
    "TT_Mile": StepKind.START_MILESTONE,
    "TT_FinMile": StepKind.FINISH_MILESTONE,
    "TT_LOE": StepKind.LEVEL_OF_EFFORT,
    "TT_WBS": StepKind.SUMMARY,
}
_CONSTRAINTS = {
    "CS_MSO": (ConstraintType.START_NO_EARLIER, ConstraintType.START_NO_LATER),  # Start On yields to links.
    "CS_MSOA": (ConstraintType.START_NO_EARLIER,),
    "CS_MSOB": (ConstraintType.START_NO_LATER,),
    "CS_MEO": (ConstraintType.FINISH_NO_EARLIER, ConstraintType.FINISH_NO_LATER),
    "CS_MEOA": (ConstraintType.FINISH_NO_EARLIER,),
    "CS_MEOB": (ConstraintType.FINISH_NO_LATER,),
    "CS_MANDSTART": (ConstraintType.MUST_START,),
    "CS_MANDFIN": (ConstraintType.MUST_FINISH,),
}
_FLOAT_TYPES = {"FT_SS": FloatType.START, "FT_Min": FloatType.SMALLEST}
_NO_ROW = Row("", 0, {}, [])


def read_xer(path: Path) -> list[Schedule]:
    """One schedule for each project that has activities."""
    file = _File(read_tables(path))
    projects = [row for row in file.projects.values() if file.tasks_of[row["proj_id"]]]
    if not projects:
        raise UserError(f"{path.name}: it has no activities. In P6, export a project rather than resources.")
    return [_Project(file, row).schedule() for row in projects]


class _File:
    """The tables, indexed."""

    def __init__(self, tables: Tables) -> None:
        self.has_end_mark = tables.has_end_mark
        self.calendars = XerCalendars(tables)
        self.projects = tables.by("PROJECT", "proj_id")
        self.options = tables.by("SCHEDOPTIONS", "proj_id")
        self.wbs = tables.by("PROJWBS", "wbs_id")
        self.tasks = tables.by("TASK", "task_id")
        self.tasks_of = tables.grouped("TASK", "proj_id")
        self.links_into = tables.grouped("TASKPRED", "task_id")
        self.links_from = tables.grouped("TASKPRED", "pred_task_id")
        self.resources = tables.by("RSRC", "rsrc_id")
        self.assignments = tables.grouped("TASKRSRC", "task_id")
        kinds, values = tables.by("ACTVTYPE", "actv_code_type_id"), tables.by("ACTVCODE", "actv_code_id")
        self.codes: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for row in tables["TASKACTV"]:
            if (kind := kinds.get(row["actv_code_type_id"])) and (value := values.get(row["actv_code_id"])):
                label = value.text("actv_code_name") or value.text("short_name")
                self.codes[row["task_id"]].append((kind.text("actv_code_type"), label))

    def reached(self, ids: Iterable[str], links: dict[str, list[Row]], column: str) -> list[str]:
        """`ids`, and every activity that these links lead to from them."""
        found = list(ids)
        seen = set(found)
        for task_id in found:
            for other in (link[column] for link in links.get(task_id, ())):
                if other not in seen and other in self.tasks:
                    seen.add(other)
                    found.append(other)
        return found


class _Project:
    def __init__(self, file: _File, row: Row) -> None:
        self.file, self.row = file, row
        self.options = file.options.get(row["proj_id"], _NO_ROW)
        self.looks_outside = self.options["sched_outer_depend_type"] != "SD_None"
        self.data_date = row.time("last_recalc_date") or row.time("plan_start_date")
        self.used: dict[str, CalendarSpec] = {}
        self.unknown_calendars: set[str] = set()
        has_default = row["clndr_id"] in file.calendars.rows
        self.default_calendar = self._use(file.calendars[row["clndr_id"]]) if has_default else BUSINESS
        ids = [task["task_id"] for task in file.tasks_of[row["proj_id"]]]
        if self.looks_outside:
            # Other projects' activities that follow ours set our float, and all that precede set dates.
            ids = file.reached(file.reached(ids, file.links_from, "task_id"), file.links_into, "pred_task_id")
        self.tasks = {task_id: file.tasks[task_id] for task_id in ids}
        self.keys = {task_id: self._key(task) for task_id, task in self.tasks.items()}
        self.summaries = {
            task["wbs_id"]: self.keys[task_id]
            for task_id, task in self.tasks.items()
            if task["task_type"] == "TT_WBS"
        }

    def schedule(self) -> Schedule:
        steps = [self._step(task) for task in self.tasks.values()]
        # With nothing under it, a WBS summary must not count as work.
        parents = {step.parent for step in steps}
        steps = [
            replace(step, kind=StepKind.LEVEL_OF_EFFORT)
            if step.kind is StepKind.SUMMARY and step.key not in parents
            else step
            for step in steps
        ]
        finishes = [step.stored_finish for step in steps if step.stored_finish and not step.external]
        return Schedule(
            name=self.row.text("proj_short_name") or self.row["proj_id"],
            steps=tuple(steps),
            calendars=tuple(self.used.values()),
            calendar=self.default_calendar,
            start=self.row.time("plan_start_date"),
            data_date=self.data_date,
            must_finish_by=self.row.time("plan_end_date"),
            stored_finish=self.row.time("scd_end_date") or max(finishes, default=None),
            rules=self._rules(),
            notes=tuple(f"{self.row.file}: {note}" for note in self._notes()),
        )

    def _rules(self) -> Rules:
        overrides = self.options["sched_progress_override"] == "Y"
        return Rules(
            tool=Tool.P6,
            out_of_sequence=OutOfSequence.PROGRESS_OVERRIDE if overrides else OutOfSequence.RETAINED_LOGIC,
            actual_dates=not overrides and self.options["sched_retained_logic"] == "N",
            float_type=_FLOAT_TYPES.get(self.options["sched_float_type"], FloatType.FINISH),
            open_ends_critical=self.options["sched_open_critical_flag"] == "Y",
            lag_from_actual_start=self.options["sched_lag_early_start_flag"] == "N",
        )

    def _notes(self) -> Iterator[str]:
        if not self.file.has_end_mark:
            yield "it lacks P6's end mark. If it was cut short, links are missing: export it again."
        if self.unknown_calendars:
            yield "it names calendars that it does not hold, so the project's or Monday to Friday is used."
        links = (link for task_id in self.tasks for link in self.file.links_into.get(task_id, ()))
        if self.looks_outside and any(link["pred_task_id"] not in self.tasks for link in links):
            yield "some predecessors are not in it, so P6's external dates stand in for them where given."

    def _key(self, task: Row) -> str:
        if task["proj_id"] == self.row["proj_id"]:
            return task.text("task_code")
        project = self.file.projects.get(task["proj_id"], _NO_ROW)
        return f"{project.text('proj_short_name') or task['proj_id']}/{task.text('task_code')}"

    def _step(self, task: Row) -> Step:
        kind = _KINDS.get(task["task_type"], StepKind.TASK)
        began, ended = task.time("act_start_date"), task.time("act_end_date")
        if task["status_code"] == "TK_Complete" or ended:
            status, ended = Status.DONE, ended or began
        else:
            status = Status.IN_PROGRESS if began or task["status_code"] == "TK_Active" else Status.NOT_STARTED
        planned = task.minutes("target_drtn_hr_cnt")
        clndr_id, remaining = self._slowest_resource(task) or (
            task["clndr_id"],
            task.minutes("remain_drtn_hr_cnt"),
        )
        resume = task.time("resume_date")
        uses_expected = self.options["sched_use_expect_end_flag"] != "N" and status is not Status.DONE
        wbs = self.file.wbs.get(task["wbs_id"])
        return Step(
            key=self.keys[task["task_id"]],
            title=task.text("task_name"),
            status=status,
            kind=kind,
            duration=max(
                (remaining if status is Status.NOT_STARTED and remaining is not None else planned) or 0, 0
            ),
            remaining=max(remaining, 0) if remaining is not None and status is Status.IN_PROGRESS else None,
            actual_start=began,
            actual_finish=ended,
            resume=resume if resume and self.data_date and resume > self.data_date else None,
            expected_finish=task.time("expect_end_date") if uses_expected else None,
            calendar=self._calendar(clndr_id),
            links=() if kind is StepKind.SUMMARY else tuple(self._links(task)),
            constraints=() if kind is StepKind.SUMMARY else tuple(self._constraints(task)),
            as_late_as_possible="CS_ALAP" in (task["cstr_type"], task["cstr_type2"]),
            parent=self._summary_over(task) if self.summaries else "",
            external=task["proj_id"] != self.row["proj_id"],
            extra=(
                *([("WBS", wbs.text("wbs_name"))] if wbs else []),
                *self.file.codes.get(task["task_id"], ()),
            ),
            stored_start=began or task.time("early_start_date"),
            stored_finish=ended or task.time("early_end_date"),
        )

    def _links(self, task: Row) -> Iterator[Link]:
        for link in self.file.links_into.get(task["task_id"], ()):
            before = self.tasks.get(link["pred_task_id"])
            if not before or before["task_type"] == "TT_WBS":
                continue
            kind = link["pred_type"].removeprefix("PR_")[:2]
            if kind not in LinkType.__members__:
                raise link.error("pred_type", "PR_FS, PR_SS, PR_FF or PR_SF")
            lag = link.minutes("lag_hr_cnt") or 0
            yield Link(
                self.keys[link["pred_task_id"]],
                LinkType(kind),
                lag,
                self._lag_calendar(before, task) if lag else "",
            )

    def _lag_calendar(self, before: Row, after: Row) -> str:
        match self.options["sched_calendar_on_relationship_lag"]:
            case "rcal_Successor":
                return self._calendar(after["clndr_id"])
            case "rcal_24Hour":
                return ELAPSED
            case "rcal_ProjDefault":
                return self.default_calendar
            case _:
                return self._calendar(before["clndr_id"])

    def _constraints(self, task: Row) -> Iterator[Constraint]:
        for suffix in ("", "2"):
            if (kinds := _CONSTRAINTS.get(task[f"cstr_type{suffix}"])) and (
                at := task.time(f"cstr_date{suffix}")
            ):
                yield from (Constraint(kind, at) for kind in kinds)
        if self.looks_outside and (at := task.time("external_early_start_date")):
            yield Constraint(ConstraintType.START_NO_EARLIER, at)
        if self.looks_outside and (at := task.time("external_late_end_date")):
            yield Constraint(ConstraintType.DEADLINE, at)

    def _summary_over(self, task: Row) -> str:
        """The nearest WBS summary activity in its own band or one above."""
        band, seen = task["wbs_id"], set()
        if task["task_type"] == "TT_WBS":
            band = self.file.wbs.get(band, _NO_ROW)["parent_wbs_id"]
        while band and band not in self.summaries and band not in seen:
            seen.add(band)
            band = self.file.wbs.get(band, _NO_ROW)["parent_wbs_id"]
        return self.summaries.get(band, "")

    def _slowest_resource(self, task: Row) -> tuple[str, int] | None:
        """Each resource of a resource-dependent activity works its own hours on its own calendar."""
        loads = []
        for row in self.file.assignments.get(task["task_id"], ()) if task["task_type"] == "TT_Rsrc" else ():
            clndr_id = self.file.resources.get(row["rsrc_id"], _NO_ROW)["clndr_id"]
            rate = row.number("remain_qty_per_hr")
            if rate and row["rollup_dates_flag"] != "N" and clndr_id in self.file.calendars.rows:
                hours = (row.number("remain_qty") or 0) / rate + (row.number("relag_drtn_hr_cnt") or 0)
                weekly = sum(end - start for day in self.file.calendars[clndr_id].week for start, end in day)
                loads.append((hours / max(weekly, 1), clndr_id, round(hours * 60)))
        return max(loads)[1:] if loads and max(loads)[0] > 0 else None

    def _calendar(self, clndr_id: str) -> str:
        if clndr_id in self.file.calendars.rows:
            return self._use(self.file.calendars[clndr_id])
        self.unknown_calendars.add(clndr_id)
        return self.default_calendar

    def _use(self, spec: CalendarSpec) -> str:
        self.used[spec.key] = spec
        return spec.key
