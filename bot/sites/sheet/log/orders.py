"""A procurement log's row as a step: the wait for a delivery."""

import re
from dataclasses import replace
from datetime import timedelta

from bot.model.layout import Meaning
from bot.model.schedule import Status, Step
from bot.sites.sheet.keywords import NO
from bot.sites.sheet.log.arrivals import arrival, doubt_arrival, has_come
from bot.sites.sheet.log.columns import DATES, DELIVERY
from bot.sites.sheet.log.items import begun, calendar_days, done, doubt_need, finishing, lasting, undated_step
from bot.sites.sheet.log.quantities import Count, counted
from bot.sites.sheet.log.statuses import Stage, stage_of
from bot.sites.sheet.log.values import Found, Values
from bot.sites.sheet.rows import Row
from bot.sites.text import folded

_HASTE = timedelta(days=14)


def read_order(row: Row, values: Values) -> Step:
    count = counted(values.table.headings, row.raw)
    stage = _stage(row, values, count)
    step = undated_step(row, values.first(row, Meaning.DEADLINE))
    ordered = values.first(row, Meaning.ORDERED)
    if (ordered and stage is not Stage.TO_COME) or (stage is Stage.OPEN and row.cells.keys() & {*DELIVERY}):
        step = begun(step, ordered)
    dated, ahead = values.outcome(row, Meaning.ACTUAL_FINISH)
    if arrived := arrival(row, values, stage, dated):
        finish = next(values.dates(row, Meaning.FORECAST, Meaning.PROMISED), None)
    else:
        finish = ahead or _stated_finish(row, values)
    if finish:
        step = finishing(step, finish, row, values)
        if ordered and not arrived:
            _doubt_haste(row, values, ordered, finish)
            doubt_need(row, values, Meaning.LEAD_TIME, ordered, finish)
    elif not arrived:
        step = _by_lead_time(step, row, values, ordered)
    if stage is Stage.CANCELLED or (not (finish or arrived) and _is_called_off(row, values)):
        return replace(step, status=Status.CANCELLED)
    is_whole = bool(count and count.is_whole)
    if arrived:
        if not is_whole:
            doubt_arrival(row, values, stage, arrived, finish)
        return done(step, arrived)
    return done(step, None) if not ahead and has_come(row, values, stage, count, finish) else step


def _stage(row: Row, values: Values, count: Count | None) -> Stage | None:
    stage = values.stage(row)
    if not count or count.is_whole or stage in (Stage.CANCELLED, Stage.PARTIAL):
        return stage
    is_received = row.cells.get(Meaning.ACTUAL_FINISH, "no").casefold() not in NO
    if stage is Stage.DONE:
        values.remark(count.column, "not all of {} has come, but I go by the status.", row.name)
    elif count.has_some or is_received:
        values.remark(count.column, "only part of {} has come, so I keep waiting for it.", row.name)
        return Stage.PARTIAL
    return stage


def _is_called_off(row: Row, values: Values) -> bool:
    """A row with no date may say so anywhere: "Omitted under CO 7"."""
    for column, cell in enumerate(row.raw[: len(values.table.headings)]):
        is_free = values.table.field_of(column) in (None, *DATES) and column not in values.table.said
        if is_free and stage_of(cell, False) is Stage.CANCELLED:
            values.remark(column, "I take the words on {} to mean that it is cancelled.", row.name)
            return True
    return False


def _doubt_haste(row: Row, values: Values, ordered: Found, finish: Found) -> None:
    """A date hard on the heels of the order may be that of its acknowledgement."""
    if finish.day - ordered.day < _HASTE and Meaning.LEAD_TIME in row.cells:
        spans = values.spans(row, Meaning.LEAD_TIME)
        if spans and timedelta(calendar_days(spans[0])) > 2 * _HASTE:
            values.remark(finish.column, "the date for {} is far sooner than its lead time allows.", row.name)


def _stated_finish(row: Row, values: Values) -> Found | None:
    promised = values.first(row, Meaning.FORECAST, Meaning.PROMISED)
    if not (shipped := values.first(row, Meaning.SHIPPED)):
        return promised
    if promised:
        if shipped.day > promised.day:
            values.remark(shipped.column, "the date for {} is after its delivery. Check both.", row.name)
        elif Meaning.FORECAST not in row.cells and any(
            each.day < shipped.day for each in values.dates(row, Meaning.SHIPPED)
        ):
            values.remark(
                shipped.column, "the date for {} has slipped, but its delivery is not revised.", row.name
            )
        return promised
    if transit := values.spans(row, Meaning.TRANSIT):
        return shipped._replace(day=shipped.day + timedelta(calendar_days(transit[-1], shipped.day)))
    what = "I take the ship date as the finish of {}, as no delivery is dated. It will come later."
    values.remark(shipped.column, what, row.name)
    return shipped


def _by_lead_time(step: Step, row: Row, values: Values, ordered: Found | None) -> Step:
    if not (spans := values.spans(row, Meaning.LEAD_TIME)):
        return step
    approved = max(values.dates(row, Meaning.RETURNED), default=None)
    if ordered and approved and approved.day > ordered.day:
        if "appr" in folded(values.table.heading(Meaning.LEAD_TIME)):
            return lasting(replace(step, actual_start=begun(step, approved).actual_start), spans, approved)
        values.remark(
            approved.column,
            "I count the lead time of {} from the order, and not from this later date.",
            row.name,
        )
    start = ordered or next(values.dates(row, Meaning.ORDER_BY, Meaning.RETURNED, Meaning.DUE_BACK), None)
    if start and not ordered:
        what = "I count the lead time of {} from this date, or from today once it is past. No order is dated."
        values.remark(start.column, what, row.name)
    elif not start and Meaning.PREDECESSORS not in row.cells:
        columns = values.table.columns
        column = next(columns[field] for field in (Meaning.LEAD_TIME, *DELIVERY) if field in row.cells)
        values.remark(column, "I count from today for {}, as no order is dated.", row.name)
    is_total = re.search("total|ship|tosite", folded(values.table.heading(Meaning.LEAD_TIME)))
    transit = () if is_total else values.spans(row, Meaning.TRANSIT)
    return lasting(step, spans, start, calendar_days(transit[-1]) if transit else 0)
