"""reference_projects.csv: how long projects like this one were meant to take, and took."""

from collections.abc import Mapping
from pathlib import Path

from bot.model.errors import UserError
from bot.model.schedule import CALENDAR, ReferenceProject
from bot.sites.dates import country_orders, possible_orders, read_dates, read_moment
from bot.sites.durations import heading_unit, read_span
from bot.sites.sheet.columns import Table, find_table
from bot.sites.sheet.grid import read_delimited
from bot.sites.sheet.keywords import is_total
from bot.sites.text import tidy

_COLUMNS = {
    "name": "name, project, project name, title, site, key, id",
    "planned": "planned days, planned, planned duration, plan, baseline, estimated, estimate",
    "actual": "actual days, actual, actual duration, took",
    "start": "start, planned start, actual start, started",
    "planned_finish": "planned finish, planned end, target, baseline finish",
    "actual_finish": "actual finish, actual end, finished",
    "source": "source, url, notes, note",
}
_DATES = ("start", "planned_finish", "actual_finish")


def read_references(path: Path, country: str = "") -> tuple[ReferenceProject, ...]:
    table = find_table(read_delimited(path), _COLUMNS)
    if not table or not ({"planned", "actual"} <= table.columns.keys() or {*_DATES} <= table.columns.keys()):
        raise UserError(
            f"{path.name}: I found no header. Name the columns name, planned_days and actual_days; "
            "or name, start, planned_finish and actual_finish."
        )
    rows = {n: {name: tidy(raw[column]) for name, column in table.columns.items()} for n, raw in table.rows()}
    orders = possible_orders(cells.get(name, "") for cells in rows.values() for name in _DATES)
    orders = orders if len(orders) == 1 else country_orders(country)
    references, problems = [], []
    for number, cells in rows.items():
        if is_total(cells.get("name", "")):
            continue
        try:
            planned, actual = (_days(table, cells, name, orders) for name in ("planned", "actual"))
        except ValueError as error:
            problems.append(f"{path.name}, row {number}: {error}")
            continue
        name = cells.get("name") or f"row {number}"
        references.append(ReferenceProject(name, planned, actual, cells.get("source", "")))
    if problems:
        raise UserError(*problems)
    return tuple(references)


def _days(table: Table, cells: Mapping[str, str], name: str, orders: tuple[bool, ...]) -> float:
    column = name if name in cells and (cells[name] or "start" not in cells) else f"{name}_finish"
    if column == name:
        if doubt := table.grid.unclear_number(cells[name]):
            raise ValueError(f"{table.heading(name)} {doubt}")
        span = read_span(cells[name], heading_unit(table.heading(name)))
        days = span.days(CALENDAR) if span else 0.0
    else:
        start, finish = (
            read_moment(text, orders[0]).date() if len(orders) == 1 else read_dates([text], "")[0]
            for text in (cells["start"], cells.get(column, ""))
        )
        days = (finish - start).days
    if days <= 0:
        fix = "a number of days above zero" if column == name else "a date after the start"
        raise ValueError(f'{table.heading(column)} cannot be "{cells[column]}". Write {fix}.')
    return days
