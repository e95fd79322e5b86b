"""Names the columns that were left out of a log, yet may change an item's date or state."""

import re
from collections.abc import Sequence
from datetime import date

from bot.model.layout import Meaning, SheetKind
from bot.model.schedule import Status, Step
from bot.model.wording import listed
from bot.sites.durations import unit_named
from bot.sites.sheet.columns import Table
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.log.cells import holds_dates, holds_spans
from bot.sites.sheet.log.columns import DELIVERY
from bot.sites.sheet.log.headings import as_date, is_for_remarks, words_of
from bot.sites.sheet.log.quantities import is_quantity
from bot.sites.sheet.log.remarks import doubt_remarks
from bot.sites.sheet.log.statuses import TICKS, Stage, stage_of
from bot.sites.sheet.log.values import Values
from bot.sites.sheet.log.vocabulary import EVENTS, KINDS, Event, Kind
from bot.sites.sheet.rows import Row, is_blank

Items = Sequence[tuple[Row, Step]]

_WORKED_OUT = re.compile(r"(?i)float|slack|varian|late|over|remain|until|open|left|puffer")
# Marks under these say nothing of whether the thing has come.
_OTHER_MARKS = re.compile(
    r"\b(paid|deposit|risk|crit\w*|priority|rag|ryg|health|samples?|long lead|tax\w*|leed|rev\w*|insur\w*|"
    r"bond\w*)\b"
)
_TRACES = re.compile(
    r"\b(rec(eiv\w+|eipt|d)|rcvd|signed|ticket|docket|pod|grn|mrr|packing|stored|a ?f|f ?a|act(ual)?)\b"
)
_SETTLED = (Stage.DONE, Stage.APPROVED, Stage.CANCELLED)
_DELAY = re.compile(r"(?i)delay|slip|exten")
_CLERICAL = re.compile(r"contact|follow|chased|modified|invoic|warrant|expir|last (update|check)")
_UNSETTLING = re.compile(r"installed|install\w* actual|actual install|closed|updated|confirmation|acknowl")
_LATER = (Event.DELIVER, Event.SITE, Event.RECEIVE)
_ON_THE_WAY = re.compile(r"\b(port|customs)\b")
_NO_VENDORS = re.compile(r"origin|country|location|area|room|level|incoterm|uom|unit|type|buyer|^pfa$")
_ON_SITE = re.compile(r"install|erect|montage|einbau|pose")
_EARLIER = (Event.OTHER, Event.SUBMIT, Event.RETURN, Event.ORDER)  # Than the delivery.


def doubt_unread(items: Items, values: Values, findings: Findings) -> None:
    """It goes by the cells, so it holds under any heading. Only a heading that is known can excuse them."""
    table = findings.table
    items = [(row, step) for row, step in items if step.status is not Status.CANCELLED]
    waits = [(row, step) for row, step in items if step.is_open]
    dates, marks, spans, names = [], [], [], []
    for column, heading in enumerate(table.headings):
        field, cells = table.field_of(column), _filled(items, column)
        if column in table.said or field not in (None, Meaning.STATUS):
            continue
        if field or is_for_remarks(heading):
            doubt_remarks(column, items, values)
        elif holds_dates(heading, cells):
            dates += [column] if _may_matter(column, items, values) else []
        elif _are_marks(column, waits, table):
            marks += [] if _OTHER_MARKS.search(words_of(heading)) else [column]
        elif _are_spans(heading, cells):
            spans += [column] if any(_may_add(column, row, step, table) for row, step in waits) else []
        else:
            doubt_remarks(column, items, values)
            is_names = cells and all(map(_is_name, cells)) and not _NO_VENDORS.search(words_of(heading))
            names += [column] if waits and is_names else []
    if dates:
        findings.unused_dates(dates)
    if marks:
        meaning = Meaning.STATUS if table.kind is SheetKind.SUBMITTALS else Meaning.ACTUAL_FINISH
        findings.note(
            f"I do not use the marks under {listed(map(table.name, marks))}, so items that are done or "
            f"cancelled may show as open. If one shows what is done, say that it is the {meaning.label}."
        )
    if spans:
        findings.note(f"I do not count the time under {listed(map(table.name, spans))}.")
    has_vendors = Meaning.PERFORMER in table.columns or any(
        step.performer or step.contacts for _, step in items
    )
    if names and table.kind is SheetKind.PROCUREMENT and not has_vendors:
        findings.note(
            f"I found no vendors. If they are under {listed(map(table.name, names), 'or')}, say so."
        )


def _filled(items: Items, column: int) -> list[str]:
    return [text for row, _ in items if not is_blank(text := row.raw[column].strip())]


def _may_matter(column: int, items: Items, values: Values) -> bool:
    """The date of a payment or a test changes nothing for an item that has a later date of its own."""
    heading = values.table.headings[column]
    guess, words = as_date(heading), words_of(heading)
    dated = [(step, days) for row, step in items if (days := values.days_in(row.raw[column]))]
    if _is_before_start(dated):
        return False
    is_about_goods = any(EVENTS[event].search(words) for event in _LATER) and not _ON_THE_WAY.search(words)
    if _CLERICAL.search(words) and not is_about_goods:
        return False
    if not guess or guess.event not in _EARLIER or is_about_goods or _UNSETTLING.search(words):
        return True
    is_need = _ON_SITE.search(words) or KINDS[Kind.REQUIRED].search(words)
    if is_need and not all(step.constraints for step, _ in dated):
        return True
    if values.table.kind is SheetKind.SUBMITTALS or _ON_SITE.search(words):
        return not _ON_SITE.search(words)
    waits = [(step.planned_finish, max(days)) for step, days in dated if step.is_open]
    return any(not finish or finish.date() < last for finish, last in waits)


def _is_before_start(dated: list[tuple[Step, list[date]]]) -> bool:
    """Whatever its heading, a column that comes before each order or submission tells of an earlier event."""
    gaps = [step.actual_start.date() - max(days) for step, days in dated if step.actual_start]
    return len(gaps) == len(dated) > 1 and all(gap.days >= 0 for gap in gaps)


def _are_marks(column: int, waits: Items, table: Table) -> bool:
    """Ticks, words that say done or cancelled, or a trace of a delivery beside some of the open items."""
    cells, words = [text.casefold() for text in _filled(waits, column)], words_of(table.headings[column])
    if _TRACES.search(words) and (0 < len(cells) < len(waits) or "a" in cells):
        return not is_quantity(table.headings[column]) or not all(map(str.isdecimal, cells))
    if {*cells} == {"0", "1"}:
        return not (is_quantity(table.headings[column]) or unit_named(words))
    is_submittal = table.kind is SheetKind.SUBMITTALS
    return any(
        (text in TICKS and not text.isdecimal())
        or (len(text) == 1 and not text.isascii())
        or (2 < len(text) < 25 and stage_of(text, is_submittal) in _SETTLED)
        for text in {*cells}
    )


def _are_spans(heading: str, cells: list[str]) -> bool:
    is_timed = holds_spans(cells) or (unit_named(heading) and any(map(str.isdecimal, cells)))
    return bool(is_timed) and not _WORKED_OUT.search(heading)


def _may_add(column: int, row: Row, step: Step, table: Table) -> bool:
    """Whether this time may come on top of the item's finish."""
    if not row.raw[column].strip("0 "):
        return False
    if (
        not row.cells.keys() & {Meaning.FORECAST, Meaning.PROMISED, Meaning.DUE_BACK}
        or not step.planned_finish
    ):
        return True
    return bool(_DELAY.search(table.headings[column])) and len(row.cells.keys() & {*DELIVERY}) < 2


def _is_name(text: str) -> bool:
    return bool(re.search(r"[^\W\d]{3}", text)) and not re.search(r"\w-\d", text)
