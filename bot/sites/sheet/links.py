"""Links as sheets write them: `4FS-7 days`, `39,41,42`, `relay FS+15bd; meter`, `A100: SS 5`, or titles."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime

from bot.model.schedule import Link, LinkType, Step
from bot.sites.durations import heading_unit, read_span
from bot.sites.sheet.columns import find_table
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.grid import Grid
from bot.sites.sheet.rows import Row
from bot.sites.text import folded, suggestion, tidy

LINK_TYPES = {
    name: LinkType(names[:2].upper())
    for names in (  # In English, German, French and Spanish, in words and as P6 stores them.
        "fs ea fd fc finishtostart prfs",
        "ss aa dd cc starttostart prss",
        "ff ee finishtofinish prff",
        "sf ae df cf starttofinish prsf",
    )
    for name in names.split()
}
LINK_TARGET = re.compile(r"(?:^|[;,])\s*(\w[\w.]*?)(?=FS|SS|FF|SF|[^\w.]|$)")
_GANTTPROJECT = re.compile(r"(\d+)-(FS|SS|FF|SF)(?:[=>]P(-?\d+)D)?")  # As `4-FS=P-1D`.
_TYPED = re.compile(
    r"(.+?)[ :(\[]*((?i:FS|SS|FF|SF)|(?<=\d)(?:EA|AA|EE|AE|FD|DD|DF|FC|CC|CF))[ :]*([+-]? ?[\d.].*?)?[)\]]?"
)
_LAG_ONLY = re.compile(r"(.+?) ?()(\+ ?\d.*|(?<= )- ?\d.*|- ?[\d.]+ ?[a-z%].*)")
_DOTTED = re.compile(r"\d+\.\d")
_SEPARATOR = re.compile(r"([;,])")
_DECIMAL_LAG = re.compile(r"([+-] ?\d+),(\d+ ?(?!FS|SS|FF|SF)[A-Za-z%])")
_OTHER_JOINTS = re.compile(r"\band\b|[ &/|]")
_LONGEST_LINK = 300
_MAX_COMMAS_IN_A_TITLE = 4
_MAX_SUGGESTIONS = 20  # Each one is a search through every key.
_RELATION_COLUMNS = {
    "predecessor": "predecessor, predecessor id, predecessor activity id, from",
    "successor": "successor, successor id, successor activity id, to",
    "type": "relationship type, link type, dependency type, type",
    "lag": "lag",
}


def add_relations(rows: list[Row], grids: list[Grid], findings: Findings) -> None:
    """P6 writes its links on a tab of their own, one a row."""
    by_key = {row.key: row for row in rows}
    for grid in grids:
        table = find_table(grid, _RELATION_COLUMNS)
        if not table or not {"predecessor", "successor"} <= table.columns.keys():
            continue
        unit = heading_unit(table.heading("lag")).unit
        for number, raw in table.rows():
            cells = {name: tidy(raw[column]) for name, column in table.columns.items()}
            if not (row := by_key.get(key := cells["successor"])):
                findings.notes.append(f'{grid.place}, row {number}: no step has the key "{key}".')
                continue
            lag = cells.get("lag") or "0"
            kind = LINK_TYPES.get(folded(cells.get("type", "")), LinkType.FS)
            link = f"{cells['predecessor']} {kind} {lag}{unit if lag[-1].isdigit() else ''}"
            row.cells["predecessors"] = f"{row.cells.get('predecessors', '')};{link}"


def typed_by_dates(links: list[Link], step: Step, steps: Mapping[str, Step]) -> Iterator[Link]:
    """P6's Predecessors column leaves the type out. Where the dates rule out FS, the type that they allow."""
    start, finish = _dates(step)
    for link in links:
        began, ended = _dates(steps[link.predecessor])
        if link != Link(link.predecessor) or not (start and finish and began and ended) or start >= ended:
            yield link
        elif start >= began or finish >= ended:
            yield replace(link, type=LinkType.SS if start >= began else LinkType.FF)


def _dates(step: Step) -> tuple[datetime | None, datetime | None]:
    return step.planned_start or step.planned_finish, step.planned_finish or step.planned_start


class LinkReader:
    def __init__(self, rows: list[Row], steps: Mapping[str, Step], findings: Findings) -> None:
        self._rows, self._steps, self._findings = rows, steps, findings
        self._exact = self._exact_names()
        self._loose: dict[str, set[str]] = defaultdict(set)
        self._suggestions_left = _MAX_SUGGESTIONS

    def read(self) -> dict[str, list[Link]]:
        """By the successor's key."""
        links: dict[str, list[Link]] = defaultdict(list)
        for row in self._rows:
            if "predecessors" in row.cells:
                links[row.key] = list(dict.fromkeys(self._cell(row, "predecessors")))
        if not links:  # Successors only mirror predecessors, so read them if there are none.
            for row in self._rows:
                for link in self._cell(row, "successors"):
                    links[link.predecessor].append(replace(link, predecessor=row.key))
        return links

    def _exact_names(self) -> dict[str, str]:
        table = self._findings.table
        numbers = {row.cells["number"]: row.key for row in self._rows if "number" in row.cells}
        keys = {row.key: row.key for row in self._rows}
        if folded(table.heading("key")) in ("uniqueid", "uid"):  # MS Project links by the other number.
            return keys | numbers
        outline = {row.cells["wbs"]: row.key for row in self._rows if "wbs" in row.cells}
        # Smartsheet and MS Project link by the position of the row, which an export may leave out.
        positions = {str(row.number - table.header_row): row.key for row in self._rows}
        written = ((row.key, row.cells.get("predecessors", "")) for row in self._rows)
        targets = [(key, name) for key, text in written for name in LINK_TARGET.findall(text)]
        by_outline = any(_DOTTED.match(name) for _, name in targets)
        if not numbers and "key" not in table.columns:
            return (outline if by_outline else positions) | keys
        names = outline | numbers | keys
        may_be_rows = not (by_outline or self._findings.is_ours) and any(map(_DOTTED.match, numbers | keys))
        if may_be_rows and self._misfits(targets, positions) < self._misfits(targets, names):
            self._findings.note(
                "its links fit the rows' positions and not their outline numbers, so I count rows."
            )
            return names | positions
        return names

    def _misfits(self, targets: list[tuple[str, str]], names: Mapping[str, str]) -> int:
        """How many links would name no step, the step's own summary, or a step that starts after it."""

        def fits(step: Step, before: Step | None) -> bool:
            if before is None or f"{step.key}.".startswith(f"{before.key}."):
                return False
            start, earlier = step.planned_start, before.planned_start
            return not (start and earlier and earlier > start)

        return sum(not fits(self._steps[key], self._steps.get(names.get(name, ""))) for key, name in targets)

    def _keys_for(self, name: str) -> set[str]:
        if not self._loose:
            for row in self._rows:
                self._loose[row.key.casefold().removesuffix(".0")].add(row.key)
                self._loose[row.cells.get("title", row.key).casefold()].add(row.key)
        return self._loose.get(name.casefold().removesuffix(".0"), set())

    def _find(self, name: str) -> str | None:
        if key := self._exact.get(name):
            return key
        keys = self._keys_for(name)
        return next(iter(keys)) if len(keys) == 1 else self._exact.get(name.lstrip("#"))

    def _cell(self, row: Row, column: str) -> Iterator[Link]:
        pieces = _SEPARATOR.split(_DECIMAL_LAG.sub(r"\1.\2", row.cells.get(column, "")))
        at = 0
        while at < len(pieces):
            text = pieces[at].strip()
            # A title may hold commas, so a piece that names nothing is tried with those that follow it.
            for end in range(at + 1, min(at + 2 * _MAX_COMMAS_IN_A_TITLE, len(pieces)) + 1, 2):
                if link := self._link("".join(pieces[at:end]).strip(), row):
                    yield link
                    at = end - 1
                    break
            else:
                yield from self._loosely(text, row, column)
            at += 2

    def _link(self, text: str, row: Row) -> Link | None:
        if key := self._find(text):
            kind = LINK_TYPES.get(folded(row.cells["link_type"])) if "link_type" in row.cells else LinkType.FS
            return self._lagged(Link(key, kind), row.cells.get("lag", ""), row) if kind else None
        if match := _GANTTPROJECT.fullmatch(text):
            text = f"{match[1]} {match[2]} {match[3] or 0}"
        for pattern in (_TYPED, _LAG_ONLY) if len(text) < _LONGEST_LINK else ():
            if (match := pattern.fullmatch(text.replace("−", "-"))) and (key := self._find(match[1])):
                return self._lagged(Link(key, LINK_TYPES[match[2].lower() or "fs"]), match[3] or "", row)
        return None

    def _lagged(self, link: Link, text: str, row: Row) -> Link | None:
        if not text:
            return link
        sign = -1 if text.startswith("-") else 1
        span = read_span(text.lstrip("+- ").removesuffix("%"))
        if span is None:
            return None
        if text.endswith("%"):
            whole = self._steps[link.predecessor].duration
            return None if whole is None else replace(link, lag=sign * round(whole * span.amount / 100))
        lag = sign * span.minutes(self._steps[row.key].calendar)
        return Link(link.predecessor, link.type, lag, span.calendar)

    def _loosely(self, text: str, row: Row, column: str) -> list[Link]:
        """`A and B`, `3 4`, or `0` for none. Anything else is reported."""
        words = [word for word in _OTHER_JOINTS.split(text) if word and word != "0"]
        links = [link for word in words if (link := self._link(word, row))]
        if len(links) == len(words):
            return links
        message = f"{self._findings.table.heading(column) or column} {self._fault(text, row)}"
        if "start" in row.cells or "finish" in row.cells:
            self._findings.doubt(row.number, message, "The row's own dates are used.")
        else:
            self._findings.problem(row.number, message)
        return []

    def _fault(self, text: str, row: Row) -> str:
        match = _TYPED.fullmatch(text) or _LAG_ONLY.fullmatch(text) if len(text) < _LONGEST_LINK else None
        name = match[1] if match and match[3] else text
        if len(self._keys_for(name)) > 1:
            return f'names "{name}", which is the title of several steps. Name it by its key.'
        if self._find(name) or self._find(text.partition(" ")[0]):
            example = f"{name.split()[0]} FS+5d"
            return f'has "{text}", whose link type or lag I cannot read. Write it as "{example}".'
        self._suggestions_left -= 1
        fix = suggestion(name, self._steps) if self._suggestions_left >= 0 else ""
        return f'names "{name}", which is no step.{fix or " Correct it, or add that step."}'
