"""What the rows of both kinds of log share."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from bot.model.layout import Meaning
from bot.model.schedule import CALENDAR, DAY_END, Constraint, ConstraintType, Status, Step
from bot.sites.durations import Span
from bot.sites.sheet.contacts import contacts_in, firm_of
from bot.sites.sheet.log.headings import is_promise
from bot.sites.sheet.log.values import Found, Values
from bot.sites.sheet.rows import Row, references

_LEEWAY = timedelta(days=7)


def undated_step(row: Row, deadline: Found | None) -> Step:
    cells = row.cells
    return Step(
        key=row.key,
        title=cells.get(Meaning.TITLE) or cells.get(Meaning.KEY, row.key),
        performer=firm_of(cells.get(Meaning.PERFORMER, "")),
        contacts=contacts_in(cells),
        constraints=(Constraint(ConstraintType.DEADLINE, _end_of(deadline)),) if deadline else (),
        references=references(cells.get(Meaning.REFERENCES, "")),
        extra=row.extra,
    )


def begun(step: Step, start: Found | None) -> Step:
    return replace(step, status=Status.IN_PROGRESS, actual_start=start and _end_of(start))


def finishing(step: Step, finish: Found, row: Row, values: Values) -> Step:
    if step.actual_start and _end_of(finish) < step.actual_start:
        values.remark(finish.column, "check {}: it finishes before it starts.", row.name)
        step = replace(step, actual_start=None)
    return replace(step, planned_finish=_end_of(finish), stored_finish=_end_of(finish))


def doubt_need(row: Row, values: Values, meaning: Meaning, start: Found, finish: Found) -> None:
    """Where no column says when things are needed, a date well past the time allowed may be that one."""
    table = values.table
    if table.columns.keys() & {Meaning.DEADLINE, Meaning.APPROVE_BY} or finish.column in table.said:
        return
    if is_promise(table.headings[finish.column]) or not (span := values.longest(row, meaning)):
        return
    if finish.day > start.day + timedelta(calendar_days(span)) + _LEEWAY:
        other = table.name(table.columns[meaning])
        what = f"the date for {{}} is well after the time under {other} ends. Is it when we need it?"
        values.remark(finish.column, what, row.name)


def lasting(step: Step, spans: tuple[Span, ...], start: Found | None, extra_days: int = 0) -> Step:
    """The time runs from the day after the start. Of a range, the longer end holds, as with a promise."""
    calendar = CALENDAR if extra_days else spans[-1].calendar
    if calendar == CALENDAR:
        spans = tuple(Span(calendar_days(span, start and start.day) + extra_days) for span in spans)
    lengths = [span.minutes(calendar) for span in spans]
    return replace(
        step,
        planned_start=_end_of(start) if start and not step.actual_start else None,
        duration=lengths[-1],
        three_point=(lengths[0], lengths[1], lengths[2]) if len(lengths) == 3 else None,
        calendar=calendar,
    )


def done(step: Step, when: Found | None) -> Step:
    return replace(step, status=Status.DONE, actual_finish=_end_of(when) if when else step.planned_finish)


def calendar_days(span: Span, start: date | None = None) -> int:
    if span.unit == "month" and start and span.amount % 1 == 0:
        return (start + relativedelta(months=int(span.amount)) - start).days
    return round(span.days() * (1 if span.calendar == CALENDAR else 7 / 5))


def _end_of(found: Found) -> datetime:
    return datetime.combine(found.day, DAY_END)
