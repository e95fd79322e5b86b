"""Reads a Primavera P6 .xer file. Steps are keyed by Activity ID, which survives a re-issue."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from bot.model.errors import UserError
from bot.model.schedule import BUSINESS, ELAPSED, Link, LinkType, Schedule, Status, Step, StepKind
from bot.sites.p6.calendars import XerCalendars
from bot.sites.p6.rules import constraints_of, rules_of
from bot.sites.p6.tables import Row, Tables, read_tables
from bot.sites.performers import BAND_JOINT, BANDS

_KINDS = {
    "TT_Mile": StepKind.START_MILESTONE,
    "TT_FinMile": StepKind.FINISH_MILESTONE,
    "TT_LOE": StepKind.LEVEL_OF_EFFORT,
    "TT_WBS": StepKind.SUMMARY,
}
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

    def bands(self, wbs_id: str) -> dict[str, Row]:
        """A WBS band and those above it, nearest first."""
        found: dict[str, Row] = {}
        while wbs_id and wbs_id not in found:
            found[wbs_id] = self.wbs.get(wbs_id, _NO_ROW)
            wbs_id = found[wbs_id]["parent_wbs_id"]
        return found

    def labels(self, task: Row) -> tuple[tuple[str, str], ...]:
        """Its WBS bands below the project's own, and its activity codes."""
        bands = reversed(self.bands(task["wbs_id"]).values())
        path = (band.text("wbs_name") for band in bands if band["proj_node_flag"] != "Y")
        place = BAND_JOINT.join(filter(None, path))
        return (*([(BANDS, place)] if place else []), *self.codes.get(task["task_id"], ()))

    def crew(self, task: Row) -> str:
        ids = (task["rsrc_id"], *(row["rsrc_id"] for row in self.assignments.get(task["task_id"], ())))
        names = (self.resources.get(each, _NO_ROW).text("rsrc_name") for each in ids)
        return ", ".join(dict.fromkeys(filter(None, names)))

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
        self.calendar_ids: list[str] = []  # Those asked for, whether the file holds them or not.
        has_default = row["clndr_id"] in file.calendars.rows
        self.default_calendar: str = self._calendar(row["clndr_id"]) if has_default else BUSINESS
        ids = [task["task_id"] for task in file.tasks_of[row["proj_id"]]]
        if self.looks_outside:
            # Include other projects' activities: successors affect float, and predecessors affect dates.
            ids = file.reached(file.reached(ids, file.links_from, "task_id"), file.links_into, "pred_task_id")
        self.tasks = {task_id: file.tasks[task_id] for task_id in ids}
        self.keys = {task_id: self._key(task) for task_id, task in self.tasks.items()}
        summaries = (task for task in self.tasks.values() if task["task_type"] == "TT_WBS")
        self.summaries = {task["wbs_id"]: self.keys[task["task_id"]] for task in summaries}

    def schedule(self) -> Schedule:
        steps = [self._step(task) for task in self.tasks.values()]
        # With nothing under it, a WBS summary must not count as work.
        parents = {step.parent for step in steps}
        for position, step in enumerate(steps):
            if step.kind is StepKind.SUMMARY and step.key not in parents:
                steps[position] = replace(step, kind=StepKind.LEVEL_OF_EFFORT)
        used = (self.file.calendars[each] for each in self.calendar_ids if each in self.file.calendars.rows)
        finishes = [step.stored_finish for step in steps if step.stored_finish and not step.external]
        return Schedule(
            name=self.row.text("proj_short_name") or self.row["proj_id"],
            steps=tuple(steps),
            calendars=tuple({spec.key: spec for spec in used}.values()),
            calendar=self.default_calendar,
            start=self.row.time("plan_start_date"),
            data_date=self.data_date,
            must_finish_by=self.row.time("plan_end_date"),
            stored_finish=self.row.time("scd_end_date") or max(finishes, default=None),
            rules=rules_of(self.options),
            notes=tuple(f"{self.row.file}: {note}" for note in self._notes()),
        )

    def _notes(self) -> Iterator[str]:
        if not self.file.has_end_mark:
            yield "it lacks P6's end mark. If it was cut short, links are missing: export it again."
        if set(self.calendar_ids) - self.file.calendars.rows.keys():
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
        slowest = self._slowest_resource(task)
        clndr_id, remaining = slowest or (task["clndr_id"], task.minutes("remain_drtn_hr_cnt"))
        duration = remaining if status is Status.NOT_STARTED and remaining is not None else planned
        resume = task.time("resume_date")
        uses_expected = self.options["sched_use_expect_end_flag"] != "N" and status is not Status.DONE
        return Step(
            key=self.keys[task["task_id"]],
            title=task.text("task_name"),
            performer=self.file.crew(task),
            status=status,
            kind=kind,
            duration=max(duration or 0, 0),
            remaining=max(remaining, 0) if remaining is not None and status is Status.IN_PROGRESS else None,
            actual_start=began,
            actual_finish=ended,
            resume=resume if resume and self.data_date and resume > self.data_date else None,
            expected_finish=task.time("expect_end_date") if uses_expected else None,
            calendar=self._calendar(clndr_id),
            links=() if kind is StepKind.SUMMARY else tuple(self._links(task)),
            constraints=() if kind is StepKind.SUMMARY else tuple(constraints_of(task, self.looks_outside)),
            as_late_as_possible="CS_ALAP" in (task["cstr_type"], task["cstr_type2"]),
            parent=self._summary_over(task) if self.summaries else "",
            external=task["proj_id"] != self.row["proj_id"],
            extra=self.file.labels(task),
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
            calendar = self._lag_calendar(before, task) if lag else ""
            yield Link(self.keys[link["pred_task_id"]], LinkType(kind), lag, calendar)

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

    def _summary_over(self, task: Row) -> str:
        """The nearest WBS summary activity in its own band or one above."""
        bands = list(self.file.bands(task["wbs_id"]))[task["task_type"] == "TT_WBS" :]
        return next((self.summaries[band] for band in bands if band in self.summaries), "")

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
        self.calendar_ids.append(clndr_id)
        calendars = self.file.calendars
        return calendars[clndr_id].key if clndr_id in calendars.rows else self.default_calendar
