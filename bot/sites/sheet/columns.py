"""Which column holds what, under the names that people and their tools give it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import accumulate, chain, islice, pairwise, repeat

from bot.model.layout import SheetKind
from bot.sites.sheet.grid import Grid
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
    "aufgabe, nom de la tâche, nom, tâche, nombre de tarea, nombre, tarea, actividad, nome da tarefa, nome, "
    "taaknaam",
    "performer": "performer, party, waiting on, vendor, supplier, responsible party, responsible, "
    "responsibility, who, owner, task owner, ball in court, company, organisation, organization, agency, "
    "contractor, subcontractor, assigned to, assignee, assigned, resource names, resources, resource, "
    "vendor name, supplier name, sub, manufacturer, fournisseur, lieferant, proveedor",
    "status": "status, activity status, task status, state",
    "percent": "% complete, percent complete, percent comp, % completed, % done, activity % complete, "
    "pct of task complete, pct complete, progress, complete, completed, done, completion, avancement, "
    "fortschritt, avance",
    "duration": "duration, durations, original duration, planned duration, orig dur, od, dur, "
    "estimated duration, task duration, lead time, working days, work days, business days, calendar days, "
    "days, no days, no of days, number of days, # of days, weeks, dauer, durée, duración, duração, durata, "
    "duur, plan duration, activity duration, at completion duration, expected duration, expected time, "
    "activity time, time",
    "remaining": "remaining duration, rem dur, rd",
    "shortest": "optimistic, optimistic duration, optimistic time, best case, min duration, minimum, min",
    "likely": "most likely, most likely duration, most likely time, likely, likely duration",
    "longest": "pessimistic, pessimistic duration, pessimistic time, worst case, max duration, maximum, max",
    "start": "planned start, start, scheduled start, plan start, forecast start, early start, target start, "
    "estimated start, expected start, starts, start on, begin, timeline start, from, "
    "baseline start, anfang, anfangs, beginn, début, comienzo, inicio, início, inizio",
    "finish": "planned finish, finish, planned end, end, scheduled finish, plan finish, plan end, "
    "forecast finish, early finish, due, due on, due by, expected finish, expected, promised, promise date, "
    "original promise, promised delivery, confirmed delivery, committed delivery, scheduled delivery, "
    "planned delivery, target finish, target end, target, estimated finish, estimated completion, "
    "expected completion, target completion, completion date, delivery date, delivery to site, "
    "site delivery, revised delivery, revised eta, forecast delivery, eta, expected delivery, "
    "estimated delivery, forecast, delivery, ends, timeline end, "
    "by when, when, date, to, baseline finish, ende, fertig stellen, "
    "fin, término, fine, einddatum, échéance, date de livraison, liefertermin, lieferdatum, fecha de entrega",
    "deadline": "required on site, ros, required on job, roj, needed on site, need on site, "
    "required at site, site need, required delivery, required by, required, needed by, need by, needed, "
    "need, deadline",
    "actual_start": "actual start, started, started on",
    "actual_finish": "actual finish, actual end, actual completion, completed at, completed on, "
    "date completed, completed date, finished, finished on, actual delivery, delivered on, date delivered, "
    "delivered date, received on site",
    "predecessors": "predecessor details, predecessors, predecessor, predecessor ids, predecessor id, "
    "immediate predecessors, immediate predecessor, preds, pred, predecessor 1, pred 1, dependency 1, "
    "depends on, dependent on, dependencies, dependency, blocked by, after, prerequisites, vorgänger, "
    "prédécesseurs, predecesoras, predecessoras, predecessori, preceding activity, preceding activities, "
    "preceded by, predecessor activity, predecessor task, precedence, depends",
    "successors": "successor details, successors, successor, blocking, blocks",
    "link_type": "dependency type, link type, relationship type",
    "lag": "lag, lag time, lead/lag, lag/lead",
    "calendar": "calendar, task calendar, calendar name",
    "references": "references, reference, refs, ref, reference number, ref no, po, po number, po no, "
    "purchase order, order number, order no, rfq, rfq no",
    "estimated": "estimated",
    "level": "outline level, level, indent, indent level",
    "wbs": "outline number, wbs, wbs number, wbs code, wbs id, wbs #",
    "active": "active",
    "mode": "task mode",
    "constraint": "constraint type, primary constraint, constraint",
    "constraint_date": "constraint date, primary constraint date",
    "data_date": "data date, status date",
}
DATE_FIELDS = ("start", "finish", "deadline", "actual_start", "actual_finish", "constraint_date", "data_date")
NAMING_FIELDS = ("key", "number", "title")
TIMING_FIELDS = {"duration", "likely", "start", "finish", "predecessors", "successors", "deadline"}
HEADER_SEARCH_ROWS = 50
SAMPLE_ROWS = 500
_BRACKETS = re.compile(r"[(\[].*?[)\]]")
_UNIT_WORDS = re.compile(r"(in)?(working|work|business|calendar)?(days|weeks|hours|months)$")
_DATE_WORDS = re.compile(r"^(date|fecha|data)(of|de(?!liver|adline)|di)?|(date|datum|termin)$")
_LESS_SURE = 1000  # Added to a rank.


@dataclass(frozen=True, slots=True)
class Table:
    grid: Grid
    header_row: int  # Counted from 1, as a spreadsheet shows it.
    headings: list[str]
    columns: dict[str, int]
    more_links: tuple[int, ...] = ()  # Further columns of predecessors, where each has a cell of its own.
    last_row: int | None = None  # Set where another table follows this one.
    kind: SheetKind = SheetKind.SCHEDULE
    fallbacks: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # Read where the first is empty.
    said: Mapping[int, str] = field(
        default_factory=dict
    )  # The user's words for the columns that they corrected.
    guessed: tuple[int, ...] = ()  # Columns whose headings leave their meaning in doubt.

    def heading(self, field: str) -> str:
        return self.headings[self.columns[field]] if field in self.columns else ""

    def name(self, column: int) -> str:
        return f'"{self.headings[column]}"' if self.headings[column] else f'"column {column + 1}"'

    def columns_of(self, field: str) -> tuple[int, ...]:
        return (self.columns[field], *self.fallbacks.get(field, ())) if field in self.columns else ()

    def field_of(self, column: int) -> str | None:
        if column in self.more_links:
            return "predecessors"
        return next((field for field in self.columns if column in self.columns_of(field)), None)

    def filled_fields(self) -> set[str]:
        rows = [cells for _, cells in islice(self.rows(), SAMPLE_ROWS)]
        return {f for f in self.columns if any(row[n].strip() for n in self.columns_of(f) for row in rows)}

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row under the header that holds something, with its number, at least as wide as the header."""
        header = self.grid.rows[self.header_row - 1]
        for number, cells in enumerate(self.grid.rows[self.header_row : self.last_row], self.header_row + 1):
            is_second_tier = number == self.header_row + 1 and self.is_header(cells)  # Of merged headings.
            if "".join(cells).strip() and cells != header and not is_second_tier:  # Printing repeats it.
                yield number, cells + [""] * (len(self.headings) - len(cells))

    def is_header(self, cells: list[str]) -> bool:
        """Whether a row has the header's own words where a step has its key and title, and no figures."""
        header = self.grid.rows[self.header_row - 1]
        others = [
            cells[n]
            for n in self.columns.values()
            if n < min(len(cells), len(header)) and cells[n] != header[n]
        ]
        named = [self.columns[name] for name in NAMING_FIELDS if name in self.columns]
        is_named_alike = bool(named) and all(
            any(own := header[n : n + 1]) and cells[n : n + 1] == own for n in named
        )
        return is_named_alike and not any(map(str.isdigit, "".join(others)))


def find_table(grid: Grid, synonyms: Synonyms) -> Table | None:
    """The header is the row near the top that names the most fields; rows above it are titles."""
    best: Table | None = None
    for number, cells in enumerate(grid.rows[:HEADER_SEARCH_ROWS], 1):
        headings = _qualified([tidy(cell) for cell in cells], grid.rows[number - 2] if number > 1 else [])
        columns = match_columns(headings, synonyms)
        if len(columns) > (len(best.columns) if best else 0):
            best = Table(grid, number, headings, columns)
    return best and replace(best, last_row=_last_row(best, synonyms))


def _last_row(table: Table, synonyms: Synonyms) -> int | None:
    """Another table begins at a gap and a header of other columns, as GanttProject's list of people does."""
    rows = table.grid.rows
    for number, (above, cells) in enumerate(pairwise(rows[table.header_row :]), table.header_row + 1):
        is_new = not "".join(above).strip() and table.is_header(cells) and cells != rows[table.header_row - 1]
        if is_new and match_columns(cells, synonyms) != table.columns:
            return number
    return None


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


def _field(heading: str, ranks: Mapping[str, tuple[str, int]]) -> tuple[str, int] | None:
    """The field that a heading names, and its rank among that field's headings."""
    bare = _spelling(_BRACKETS.sub("", heading))
    for spelling in (_spelling(heading), bare, _UNIT_WORDS.sub("", bare)):
        if spelling in ranks:
            return ranks[spelling]
    if (found := ranks.get(_DATE_WORDS.sub("", bare))) and found[0] in DATE_FIELDS:  # "PO date" is no PO.
        return found
    if (found := ranks.get(_spelling(heading.partition("/")[0]))) and found[0] in ("performer", "title"):
        return found[0], found[1] + _LESS_SURE  # "Vendor / Sub"
    return None


def match_columns(headings: list[str], synonyms: Synonyms) -> dict[str, int]:
    ranks = _ranks(tuple(synonyms.items()))
    found = [(*field, column) for column, heading in enumerate(headings) if (field := _field(heading, ranks))]
    # Of two columns for one field, the surer heading is written last and stays.
    return {field: column for field, _, column in sorted(found, reverse=True)}
