"""A log's row as a step: the wait for a delivery, or for a submittal to be approved."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from bot.model.layout import Meaning, SheetKind
from bot.model.schedule import CALENDAR, DAY_END, Constraint, ConstraintType, Status, Step
from bot.model.wording import listed
from bot.sites.durations import Span
from bot.sites.sheet.contacts import contacts_in, firm_of
from bot.sites.sheet.findings import Findings
from bot.sites.sheet.keywords import YES
from bot.sites.sheet.log.columns import DATES, DELIVERY
from bot.sites.sheet.log.headings import words_of
from bot.sites.sheet.log.statuses import Stage, is_code, stage_of
from bot.sites.sheet.log.values import Found, Values
from bot.sites.sheet.rows import Row, references
from bot.sites.text import folded, some, tidy

_DITTO = {'"', "''", "〃", "”", "ditto", "same", "same as above", "as above"}
_SUMS = re.compile(r"(?i)^(grand |sub-? ?)?totals?\b|\b(sub-? ?)?totals?:?$|^(summe|gesamt|average)\b")
_REVISION = re.compile(r"(?i)[\s(,-]*\b(rev(ision)?\.? ?\w{1,2}|r\d|resubmi\w+( \d)?)\)?$")
_SUBMITTER = {"sub", "subcontractor", "vendor", "supplier"}
_REVIEWER = {"architect", "arch", "ae", "engineer", "reviewer", "consultant"}
_SUBSTANCE = {
    *DATES,
    Meaning.LEAD_TIME,
    Meaning.PERFORMER,
    Meaning.STATUS,
    Meaning.REFERENCES,
    Meaning.PREDECESSORS,
}


def items_of(rows: list[Row], findings: Findings) -> list[Row]:
    """Less section headings, totals and footnotes, and with ditto marks filled in."""
    items: list[Row] = []
    others = []
    for row in rows:
        name = row.cells.get("title", row.key)
        is_sum = _SUMS.search(name) and not row.cells.keys() & {Meaning.PERFORMER, Meaning.STATUS}
        is_band = len({tidy(cell) for cell in row.raw} - {""}) == 1  # A merged row may repeat its text.
        if is_sum or is_band or not row.cells.keys() & _SUBSTANCE:
            others.append(f'"{name[:40]}"')
            continue
        for column, cell in enumerate(row.raw):
            if items and cell.strip().casefold() in _DITTO:
                row.raw[column] = items[-1].raw[column]
        for field, text in list(row.cells.items()):
            if items and text.casefold() in _DITTO:
                row.cells[field] = items[-1].cells.get(field, "")
        items.append(row)
    if others:
        findings.note(f"I left out rows that hold only a heading, a total or a remark: {some(others)}.")
    return items


class LogReader:
    def __init__(self, rows: list[Row], findings: Findings, country: str, day_first: bool | None) -> None:
        self._rows, self._findings, self._table = rows, findings, findings.table
        self._values = Values(rows, findings, country, day_first)
        self._is_submittal = self._table.kind is SheetKind.SUBMITTALS
        self.day_first = self._values.day_first
        self._last_issues = {_subject(row): row for row in rows} if self._is_submittal else {}

    def read(self) -> dict[str, Step]:
        read = self._submittal if self._is_submittal else self._order
        steps = {row.key: read(row) for row in self._rows}
        for column in self._table.guessed:
            meaning = Meaning(self._table.field_of(column) or "")
            self._findings.note(
                f"I am not sure that {self._table.name(column)} is the {meaning.label}, but read it so."
            )
        self._values.report()
        return steps

    def _order(self, row: Row) -> Step:
        values, stage = self._values, self._stage(row)
        ordered = values.first(row, Meaning.ORDERED)
        arrived = None if stage is Stage.PARTIAL else values.first(row, Meaning.ACTUAL_FINISH)
        promised = values.first(row, Meaning.FORECAST, Meaning.PROMISED)
        is_ticked = any(
            row.cells.get(field, "").casefold()
            in {*YES, "✓", "✔", "delivered", "received", "100%"} - {"estimated"}
            for field in (Meaning.ACTUAL_FINISH, Meaning.PERCENT)
        ) or any(stage_of(row.cells.get(field, ""), False) is Stage.DONE for field in DELIVERY)
        step = self._step(row, values.first(row, Meaning.DEADLINE))
        if ordered and stage is not Stage.TO_COME:
            step = replace(step, status=Status.IN_PROGRESS, actual_start=_end_of(ordered.day))
        elif stage in (Stage.OPEN, Stage.PARTIAL) and promised:
            step = replace(step, status=Status.IN_PROGRESS)
        shipped = values.first(row, Meaning.SHIPPED)
        if shipped and promised and not arrived and shipped.day > promised.day:
            values.remark(shipped.column, "{} ships after the day that it is to come. Check both.", row.name)
        if finish := promised or (shipped and not arrived and self._after_shipping(row, shipped)):
            step = self._finishing(step, row, ordered, finish)
        elif not arrived:
            step = self._by_lead_time(step, row, ordered)
        if stage is Stage.CANCELLED:
            return replace(step, status=Status.CANCELLED)
        if arrived and stage is Stage.OPEN:
            values.remark(
                arrived.column, "{} has a date, so I count it as delivered whatever its status.", row.name
            )
        if arrived or is_ticked or stage is Stage.DONE:
            return replace(
                step,
                status=Status.DONE,
                actual_finish=_end_of(arrived.day) if arrived else step.planned_finish,
            )
        return step

    def _after_shipping(self, row: Row, shipped: Found) -> Found:
        if transit := self._values.spans(row, Meaning.TRANSIT):
            return shipped._replace(day=shipped.day + timedelta(_calendar_days(transit[-1], shipped.day)))
        what = "I take the ship date as the finish of {}, as no delivery is dated. It will come later."
        self._values.remark(shipped.column, what, row.name)
        return shipped

    def _by_lead_time(self, step: Step, row: Row, ordered: Found | None) -> Step:
        if not (spans := self._values.spans(row, Meaning.LEAD_TIME)):
            return step
        start = ordered or next(
            self._values.dates(row, Meaning.ORDER_BY, Meaning.RETURNED, Meaning.DUE_BACK), None
        )
        if start and not ordered:
            self._values.remark(
                start.column, "I count the lead time of {} from this date, as no order is dated.", row.name
            )
        elif not start and Meaning.PREDECESSORS not in row.cells:
            column = self._table.columns[Meaning.LEAD_TIME]
            self._values.remark(column, "I count from today for {}, as no order is dated.", row.name)
        step = _lasting(step, spans, start)
        if transit := self._values.spans(row, Meaning.TRANSIT):
            extra = Span(_calendar_days(transit[-1], start.day if start else None)).minutes()
            if step.calendar == CALENDAR and "total" not in folded(self._table.heading(Meaning.LEAD_TIME)):
                step = replace(step, duration=(step.duration or 0) + extra, three_point=None)
        return step

    def _submittal(self, row: Row) -> Step:
        values, stage = self._values, self._stage(row)
        sent, returned = (
            max(values.dates(row, field), default=None) for field in (Meaning.SUBMITTED, Meaning.RETURNED)
        )
        if sent and returned and returned.day < sent.day:  # It has gone in again.
            returned, stage = None, Stage.OPEN if stage is Stage.RESUBMIT else stage
        step = self._step(row, self._approval_needed(row))
        is_replaced = stage is Stage.RESUBMIT and self._last_issues[_subject(row)] is not row
        is_done = (
            stage in (Stage.APPROVED, Stage.DONE) or is_replaced or (returned and "status" not in row.cells)
        )
        is_ours_to_send = stage in (Stage.RESUBMIT, Stage.TO_COME) or not (sent or stage is Stage.OPEN)
        step = self._with_court(step, row, is_ours_to_send)
        # Dates from before it last went in or came back belong to an earlier round.
        since = (
            date.min if is_done else max((found.day for found in (sent, returned) if found), default=date.min)
        )
        due = next((found for found in values.dates(row, Meaning.DUE_BACK) if found.day >= since), None)
        if stage is Stage.RESUBMIT and not is_done:
            due = due if returned and due and "resubmi" in folded(self._table.headings[due.column]) else None
            sent = None
        elif returned and not is_done and stage is not Stage.CANCELLED:
            values.remark(
                returned.column, "{} has a date, but no status that says approved. It stays open.", row.name
            )
        if sent and stage is not Stage.TO_COME:
            step = replace(step, status=Status.IN_PROGRESS, actual_start=_end_of(sent.day))
        start = sent or next(
            (found for found in values.dates(row, Meaning.SUBMIT_BY) if found.day > since), None
        )
        if due:
            step = self._finishing(step, row, sent, due)
        elif not (is_done and returned) and (spans := values.spans(row, Meaning.REVIEW_TIME)):
            step = _lasting(step, spans, start)
            if not start and not is_done:
                what = "I count from today for {}, as no date is set for it to go in."
                values.remark(self._table.columns[Meaning.REVIEW_TIME], what, row.name)
        elif start and not sent and not is_done:
            values.remark(
                start.column, "I take this as the finish of {}, with no time for the review.", row.name
            )
            step = self._finishing(step, row, None, start)
        if stage is Stage.CANCELLED:
            return replace(step, status=Status.CANCELLED)
        if is_done:
            return replace(
                step,
                status=Status.DONE,
                actual_finish=_end_of(returned.day) if returned else step.planned_finish,
            )
        return step

    def _approval_needed(self, row: Row) -> Found | None:
        """Goods that are needed on site must be approved a lead time before."""
        if stated := self._values.first(row, Meaning.APPROVE_BY):
            return stated
        needed = self._values.first(row, Meaning.DEADLINE)
        if not needed or not (spans := self._values.spans(row, Meaning.LEAD_TIME)):
            return needed
        self._values.remark(
            needed.column, "I take off the lead time of {} to find when approval is needed.", row.name
        )
        return needed._replace(day=needed.day - timedelta(_calendar_days(spans[-1], None)))

    def _with_court(self, step: Step, row: Row, is_with_submitter: bool) -> Step:
        """The row's contact is the submitter's, so it is no use while the reviewer has the ball."""
        reviewer, court = row.cells.get(Meaning.REVIEWER, ""), row.cells.get(Meaning.BALL_IN_COURT, "")
        if not court:
            court = step.performer if is_with_submitter or not reviewer else reviewer
        elif folded(court) in _SUBMITTER:
            court = step.performer or court
        elif folded(court) in _REVIEWER:
            court = reviewer or court
        if (
            court == step.performer
            and not is_with_submitter
            and not row.cells.keys() & {Meaning.BALL_IN_COURT, Meaning.RETURNED}
        ):
            what = "{} is in review, but no column says with whom. I would chase the firm named here."
            if step.performer and words_of(self._table.heading("performer")).startswith("sub"):
                self._values.remark(self._table.columns["performer"], what, row.name)
        if folded(firm_of(court)) == folded(step.performer):
            return replace(step, contacts=step.contacts or contacts_in({"performer": court}))
        cells = (
            {"performer": court} if "performer" in self._table.columns else {**row.cells, "performer": court}
        )
        return replace(step, performer=firm_of(court), contacts=contacts_in(cells))

    def _step(self, row: Row, deadline: Found | None) -> Step:
        cells = row.cells
        numbers = references(cells.get("references", ""))
        if (
            self._is_submittal and len(cells.get("number", "")) > 4
        ):  # Mail quotes "08 71 00-01", but not "12".
            numbers += (cells["number"],)
        return Step(
            key=row.key,
            title=cells.get("title") or cells.get("key", row.key),
            performer=firm_of(cells.get("performer", "")),
            contacts=contacts_in(cells),
            constraints=(Constraint(ConstraintType.DEADLINE, _end_of(deadline.day)),) if deadline else (),
            references=numbers,
            extra=row.extra,
        )

    def _finishing(self, step: Step, row: Row, start: Found | None, finish: Found) -> Step:
        if start and finish.day < start.day:
            self._values.remark(finish.column, "check {}: it finishes before it starts.", row.name)
            step = replace(step, actual_start=None)
        return replace(step, planned_finish=_end_of(finish.day), stored_finish=_end_of(finish.day))

    def _stage(self, row: Row) -> Stage | None:
        """A reviewer's verdict says more than Open or Closed, and a later verdict more than an earlier."""
        stages = []
        for column in self._table.columns_of(Meaning.STATUS):
            if (text := tidy(row.raw[column])) and "status" in row.cells:
                if not (stage := stage_of(text, self._is_submittal)):
                    self._values.remark(column, "I do not know {}, and read it as not yet done.", f'"{text}"')
                    continue
                if is_code(text) and self._is_submittal:
                    self._values.remark(
                        column,
                        "I read {}.",
                        f'"{text}" as {"approved" if stage is Stage.APPROVED else "to resubmit"}',
                    )
                stages.append(stage)
        telling = (Stage.CANCELLED, Stage.APPROVED, Stage.RESUBMIT)
        return next((stage for stage in stages if stage in telling), next(iter(stages), None))


def undated(steps: tuple[Step, ...], findings: Findings) -> str:
    """Word of the open items that the log gives no date for."""
    table = findings.table
    names = [f'"{s.title}"' for s in steps if s.is_open and s.duration is None and not s.planned_finish]
    sources = (*DELIVERY, Meaning.DUE_BACK, Meaning.LEAD_TIME, Meaning.REVIEW_TIME)
    columns = listed([table.name(n) for field in sources for n in table.columns_of(field)], "or")
    under = f"date to come under {columns}" if columns else "column of promised dates"
    return f"with no {under}, I count no time for {some(names, 20)}." if names else ""


def _lasting(step: Step, spans: tuple[Span, ...], start: Found | None) -> Step:
    """The time runs from the day after the start. Of a range, the longer end holds, as with a promise."""
    calendar = spans[-1].calendar
    if calendar == CALENDAR:
        spans = tuple(Span(_calendar_days(span, start and start.day)) for span in spans)
    lengths = [span.minutes(calendar) for span in spans]
    return replace(
        step,
        planned_start=_end_of(start.day) if start and not step.actual_start else None,
        duration=lengths[-1],
        three_point=(lengths[0], lengths[1], lengths[2]) if len(lengths) == 3 else None,
        calendar=calendar,
    )


def _calendar_days(span: Span, start: date | None) -> int:
    if span.unit == "month" and start and span.amount % 1 == 0:
        return (start + relativedelta(months=int(span.amount)) - start).days
    return round(span.days() * (1 if span.calendar == CALENDAR else 7 / 5))


def _subject(row: Row) -> tuple[str, str]:
    """What the revisions of one submittal share."""
    return folded(_REVISION.sub("", row.cells.get("title", row.key))), row.cells.get("performer", "")


def _end_of(day: date) -> datetime:
    return datetime.combine(day, DAY_END)
