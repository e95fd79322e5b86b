"""A procurement log's row as a step: the wait for a delivery."""

from dataclasses import replace
from datetime import timedelta

from bot.model.layout import Meaning
from bot.model.schedule import Status, Step
from bot.sites.sheet.log.cells import besides_dates
from bot.sites.sheet.log.columns import DELIVERY
from bot.sites.sheet.log.items import begun, calendar_days, done, finishing, lasting, undated_step
from bot.sites.sheet.log.quantities import short_column
from bot.sites.sheet.log.statuses import TICKS, Stage, stage_of
from bot.sites.sheet.log.values import Found, Values
from bot.sites.sheet.rows import Row
from bot.sites.text import folded


def read_order(row: Row, values: Values) -> Step:
    stage = values.stage(row)
    is_received = Meaning.ACTUAL_FINISH in row.cells and stage not in (Stage.DONE, Stage.CANCELLED)
    if is_received and (short := short_column(values.table.headings, row.raw)) is not None:
        values.remark(short, "only part of {} has come, so I keep waiting for it.", row.name)
        stage = Stage.PARTIAL
    step = undated_step(row, values.first(row, Meaning.DEADLINE))
    ordered = values.first(row, Meaning.ORDERED)
    if (ordered and stage is not Stage.TO_COME) or (stage is Stage.OPEN and row.cells.keys() & {*DELIVERY}):
        step = begun(step, ordered)
    arrived = None if stage is Stage.PARTIAL else values.first(row, Meaning.ACTUAL_FINISH)
    if finish := _stated_finish(row, values, is_open=not arrived):
        step = finishing(step, finish, row, values)
    elif not arrived:
        step = _by_lead_time(step, row, values, ordered)
    if stage is Stage.CANCELLED:
        return replace(step, status=Status.CANCELLED)
    if arrived and stage in (Stage.OPEN, Stage.TO_COME):
        values.remark(arrived.column, "a date makes {} delivered, though the status differs.", row.name)
    if not (arrived or stage is Stage.DONE or (_is_ticked(row) and stage is not Stage.PARTIAL)):
        return step
    if not (arrived or finish) and Meaning.STATUS in values.table.columns:
        values.remark(values.table.columns[Meaning.STATUS], "no date says when {} came.", row.name)
    return done(step, arrived)


def _stated_finish(row: Row, values: Values, is_open: bool) -> Found | None:
    promised = values.first(row, Meaning.FORECAST, Meaning.PROMISED)
    if not is_open or not (shipped := values.first(row, Meaning.SHIPPED)):
        return promised
    if promised:
        if shipped.day > promised.day:
            values.remark(shipped.column, "the date for {} is after its delivery. Check both.", row.name)
        return promised
    if transit := values.spans(row, Meaning.TRANSIT):
        return shipped._replace(day=shipped.day + timedelta(calendar_days(transit[-1], shipped.day)))
    what = "I take the ship date as the finish of {}, as no delivery is dated. It will come later."
    values.remark(shipped.column, what, row.name)
    return shipped


def _by_lead_time(step: Step, row: Row, values: Values, ordered: Found | None) -> Step:
    if not (spans := values.spans(row, Meaning.LEAD_TIME)):
        return step
    start = ordered or next(values.dates(row, Meaning.ORDER_BY, Meaning.RETURNED, Meaning.DUE_BACK), None)
    if start and not ordered:
        what = "I count the lead time of {} from this date, or from today once it is past. No order is dated."
        values.remark(start.column, what, row.name)
    elif not start and Meaning.PREDECESSORS not in row.cells:
        column = values.table.columns[Meaning.LEAD_TIME]
        values.remark(column, "I count from today for {}, as no order is dated.", row.name)
    is_total = "total" in folded(values.table.heading(Meaning.LEAD_TIME))
    transit = () if is_total else values.spans(row, Meaning.TRANSIT)
    return lasting(step, spans, start, calendar_days(transit[-1]) if transit else 0)


def _is_ticked(row: Row) -> bool:
    """A tick or the word Delivered may stand in place of a date, or beside it."""
    if any(
        row.cells.get(field, "").casefold() in TICKS for field in (Meaning.ACTUAL_FINISH, Meaning.PERCENT)
    ):
        return True
    words = [
        besides_dates(row.cells[field]) for field in (Meaning.ACTUAL_FINISH, *DELIVERY) if field in row.cells
    ]
    return any(
        text in ("a", "act", "actual") or (text != "yes" and stage_of(text, False) is Stage.DONE)
        for text in words
    )
