"""Which column holds what, under the names that people and their tools give it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, repeat

from bot.sites.grid import Grid
from bot.sites.text import folded, tidy

Synonyms = Mapping[str, str]  # A field's headings, separated by commas, the surest first.

STEP_COLUMNS: Synonyms = {
    "key": "key, step key, activity id, activity code, unique id, uid, issue key, task key, step id, "
    "task code, code, codes",
    "number": "id, task id, item id, row id, #, no, nr, n°, number, task no, task number, task #, item no, "
    "item #, step no, step #, activity no, row, row number, line, s/n, sl no, sr no",
    "title": "title, task name, activity name, step name, task title, name, task, tasks, activity, "
    "activities, step, item name, task description, activity description, milestone description, "
    "milestone name, primary column, primary, item, what, waiting for, wait, deliverable, action, "
    "action item, work item, description, subject, summary, milestone, milestones, vorgangsname, vorgang, "
    "aufgabe, nom de la tâche, nom, tâche, nombre de tarea, nombre, tarea, actividad, nome da tarefa, "
    "nome, taaknaam",
    "performer": "performer, party, waiting on, vendor, supplier, responsible party, responsible, "
    "responsibility, who, owner, task owner, ball in court, company, organisation, organization, agency, "
    "contractor, subcontractor, assigned to, assignee, assigned, resource names, resources, resource",
    "status": "status, activity status, task status, state",
    "percent": "% complete, percent complete, percent comp, % completed, % done, activity % complete, "
    "pct of task complete, pct complete, progress, complete, completed, done, completion",
    "duration": "duration, durations, original duration, planned duration, orig dur, od, dur, "
    "estimated duration, task duration, lead time, working days, work days, business days, calendar days, "
    "days, no days, no of days, number of days, # of days, weeks, dauer, durée, duración, duração, "
    "durata, duur, plan duration, activity duration, at completion duration, expected duration, "
    "expected time, activity time, time",
    "remaining": "remaining duration, rem dur, rd",
    "shortest": "optimistic, optimistic duration, optimistic time, best case, min duration, minimum, min",
    "likely": "most likely, most likely duration, most likely time, likely, likely duration",
    "longest": "pessimistic, pessimistic duration, pessimistic time, worst case, max duration, maximum, max",
    "start": "planned start, start, scheduled start, plan start, forecast start, early start, "
    "target start, estimated start, expected start, starts, start on, begin, timeline start, from, "
    "baseline start, anfang, beginn, début, comienzo, inicio, início, inizio",
    "finish": "planned finish, finish, planned end, end, scheduled finish, plan finish, plan end, "
    "forecast finish, early finish, due, due on, due by, expected finish, expected, promised, eta, "
    "target finish, target end, target, estimated finish, estimated completion, expected completion, "
    "target completion, completion date, delivery date, ends, timeline end, deadline, needed by, need by, "
    "by when, when, date, to, baseline finish, ende, fertig stellen, fin, término, fine, einddatum",
    "actual_start": "actual start, started, started on",
    "actual_finish": "actual finish, actual end, actual completion, completed at, completed on, "
    "date completed, completed date, finished, finished on",
    "predecessors": "predecessor details, predecessors, predecessor, predecessor ids, predecessor id, "
    "immediate predecessors, immediate predecessor, preds, pred, predecessor 1, pred 1, dependency 1, "
    "depends on, dependent on, dependencies, "
    "dependency, blocked by, after, prerequisites, vorgänger, prédécesseurs, predecesoras, predecessoras, "
    "predecessori, preceding activity, preceding activities, preceded by, predecessor activity, "
    "predecessor task, precedence, depends",
    "successors": "successor details, successors, successor, blocking, blocks",
    "link_type": "dependency type, link type, relationship type",
    "lag": "lag, lag time, lead/lag, lag/lead",
    "calendar": "calendar, task calendar, calendar name",
    "references": "references, reference, refs, ref, reference number, ref no, po, po number",
    "estimated": "estimated",
    "level": "outline level, level, indent, indent level",
    "wbs": "outline number, wbs, wbs number, wbs code, wbs id, wbs #",
    "active": "active",
    "mode": "task mode",
    "constraint": "constraint type, primary constraint, constraint",
    "constraint_date": "constraint date, primary constraint date",
    "data_date": "data date, status date",
}
DATE_FIELDS = ("start", "finish", "actual_start", "actual_finish", "constraint_date", "data_date")
_HEADER_SEARCH_ROWS = 50
_BRACKETS = re.compile(r"[(\[].*?[)\]]")
_TRAILER = re.compile(r"(date|(in)?(working|work|business|calendar)?(days|weeks|hours|months))$")


@dataclass(frozen=True, slots=True)
class Table:
    grid: Grid
    header_row: int  # Counted from 1, as a spreadsheet shows it.
    headings: list[str]
    columns: dict[str, int]
    more_links: tuple[int, ...] = ()  # Further columns of predecessors, where each has a cell of its own.

    def heading(self, field: str) -> str:
        return self.headings[self.columns[field]] if field in self.columns else ""

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row under the header that holds something, with its number, at least as wide as the header."""
        header = self.grid.rows[self.header_row - 1]
        for number, cells in enumerate(self.grid.rows[self.header_row :], self.header_row + 1):
            if "".join(cells).strip() and cells != header:  # A printed list repeats its header.
                yield number, cells + [""] * (len(header) - len(cells))


def find_table(grid: Grid, synonyms: Synonyms) -> Table | None:
    """The header is the row near the top that names the most fields; rows above it are titles."""
    best: Table | None = None
    for number, cells in enumerate(grid.rows[:_HEADER_SEARCH_ROWS], 1):
        headings = _qualified([tidy(cell) for cell in cells], grid.rows[number - 2] if number > 1 else [])
        columns = match_columns(headings, synonyms)
        if len(columns) > (len(best.columns) if best else 0):
            best = Table(grid, number, headings, columns)
    return best


def _qualified(headings: list[str], above: list[str]) -> list[str]:
    """`Start` under `Planned` and `Start` under `Actual` are told apart by the row above."""
    uses = Counter(headings)
    labels = chain(map(tidy, above), repeat(""))
    groups: Iterator[str] = accumulate(labels, lambda group, cell: cell or group)
    qualified = [
        f"{group} {heading}".strip() if heading and uses[heading] > 1 else heading
        for heading, group in zip(headings, groups, strict=False)
    ]
    return qualified if len(set(qualified)) > len(uses) else headings


def _spelling(heading: str) -> str:
    return folded(heading.replace("#", "number").replace("%", "percent"))


@cache
def _ranks(synonyms: tuple[tuple[str, str], ...]) -> dict[str, tuple[str, int]]:
    return {
        _spelling(name): (field, rank)
        for field, names in synonyms
        for rank, name in enumerate(names.split(", "))
    }


def match_columns(headings: list[str], synonyms: Synonyms) -> dict[str, int]:
    ranks = _ranks(tuple(synonyms.items()))
    found = []
    for column, heading in enumerate(headings):
        bare = _spelling(_BRACKETS.sub("", heading))
        for spelling in (_spelling(heading), bare, _TRAILER.sub("", bare)):
            if spelling in ranks:
                found.append((*ranks[spelling], column))
                break
    # Of two columns for one field, the surer heading is written last and stays.
    return {field: column for field, _, column in sorted(found, reverse=True)}
