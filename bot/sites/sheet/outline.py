"""Summary rows, shown by an outline level, by numbers such as 1.2.3, or by indented or grouped rows."""

from collections.abc import Mapping
from dataclasses import replace

from bot.model.schedule import Step, StepKind
from bot.sites.reading import parents_by_level
from bot.sites.sheet.rows import Row


def with_outline(rows: list[Row], steps: Mapping[str, Step]) -> dict[str, Step]:
    by_indent = parents_by_level([(row.key, row.indent) for row in rows])
    parents = _by_level(rows) or _checked(_by_number(rows), steps) or _checked(by_indent, steps)
    outlined = dict(steps)
    for key, parent in parents.items():
        outlined[key] = replace(outlined[key], parent=parent)
    for key in set(parents.values()):
        # A summary's dates follow from its steps, and must not hold them back.
        outlined[key] = replace(
            outlined[key], kind=StepKind.SUMMARY, duration=None, planned_start=None, planned_finish=None
        )
    return outlined


def _by_level(rows: list[Row]) -> dict[str, str]:
    levels = ((row.key, row.cells.get("level", "")) for row in rows)
    return parents_by_level([(key, int(text)) for key, text in levels if text.isdecimal() and len(text) < 4])


def _by_number(rows: list[Row]) -> dict[str, str]:
    numbers = {row.key: row.cells.get("wbs", row.key).removesuffix(".0").rstrip(".") for row in rows}
    keys = {number: key for key, number in numbers.items()}
    if "wbs" in rows[0].cells and len(keys) < 0.8 * len(rows):
        return {}  # In P6 the code names a step's group, not the step.
    above = ((key, number.rpartition(".")[0]) for key, number in numbers.items() if "." in number)
    return {key: keys[number] for key, number in above if number in keys}


def _checked(parents: dict[str, str], steps: Mapping[str, Step]) -> dict[str, str]:
    """A row that those under it wait for, or that ends before they start, is work of its own."""
    workers = {parent for key, parent in parents.items() if _follows(steps[key], steps[parent])}
    return {key: parent for key, parent in parents.items() if parent not in workers}


def _follows(step: Step, above: Step) -> bool:
    if step.planned_start and above.planned_finish and step.planned_start > above.planned_finish:
        return True
    return any(link.predecessor == above.key for link in step.links)
