"""A submittal log's row as a step: the wait for its approval, from whoever has it now."""

import re
from dataclasses import replace
from datetime import date, timedelta

from bot.model.layout import Meaning
from bot.model.schedule import Status, Step
from bot.sites.sheet.contacts import contacts_in, firm_of
from bot.sites.sheet.log.headings import as_text
from bot.sites.sheet.log.items import begun, calendar_days, done, doubt_need, finishing, lasting, undated_step
from bot.sites.sheet.log.sections import SECTIONS
from bot.sites.sheet.log.statuses import Stage
from bot.sites.sheet.log.values import Found, Values
from bot.sites.sheet.rows import Row
from bot.sites.text import folded

_REVISION = re.compile(r"(?i)[\s(,-]*\b(rev(ision)?\.? ?\w{1,2}|r\d|resubmi\w+( \d)?)\)?$")
_SUBMITTER = {"sub", "subcontractor", "vendor", "supplier"}
_REVIEWER = {"architect", "arch", "ae", "engineer", "reviewer", "consultant"}
_UNNAMED_REVIEWER = "Reviewer"
_SHORTEST_REFERENCE = 5  # Mail quotes "08 71-01", but "12" may be anything.


def read_submittals(rows: list[Row], values: Values) -> list[Step]:
    live = (row for row in rows if not row.is_withdrawn and values.stage(row) is not Stage.CANCELLED)
    newest = {_subject(row): row for row in sorted(live, key=lambda row: _last_sent(row, values))}
    return [_submittal(row, values, is_newest=newest.get(_subject(row)) is row) for row in rows]


def _last_sent(row: Row, values: Values) -> date:
    """A revision that has not gone in yet is the newest."""
    return max((found.day for found in values.dates(row, Meaning.SUBMITTED)), default=date.max)


def _subject(row: Row) -> tuple[str, str]:
    """What the revisions of one submittal share."""
    return folded(_REVISION.sub("", row.name.strip('"'))), row.cells.get(Meaning.PERFORMER, "")


def _submittal(row: Row, values: Values, is_newest: bool) -> Step:
    stage = values.stage(row)
    sent = max(values.dates(row, Meaning.SUBMITTED), default=None)
    returned, ahead = values.outcome(row, Meaning.RETURNED)
    if sent and returned and returned.day < sent.day:  # It has gone in again.
        returned, stage = None, Stage.OPEN if stage is Stage.RESUBMIT else stage
    step = undated_step(row, _approval_needed(row, values))
    if len(number := row.cells.get(Meaning.NUMBER, "")) >= _SHORTEST_REFERENCE:
        step = replace(step, references=(*step.references, number))
    if stage is Stage.CANCELLED:
        return replace(step, status=Status.CANCELLED)
    if ahead:
        return _with_court(finishing(begun(step, sent), ahead, row, values), row, values, bool(sent))
    is_replaced = stage is Stage.RESUBMIT and not is_newest
    if stage in (Stage.APPROVED, Stage.DONE) or is_replaced or (returned and Meaning.STATUS not in row.cells):
        if returned and (not stage or row.cells[Meaning.STATUS].casefold() == "returned"):
            values.remark(
                returned.column, "{} has come back with no verdict. I take that as approval.", row.name
            )
        step = begun(step, sent)
        return done(step if returned else _under_review(step, row, values, sent), returned)
    if stage is Stage.RESUBMIT:
        last = returned or sent
        return _with_court(_to_submit(step, row, values, last.day if last else date.min), row, values, False)
    if returned:
        values.remark(
            returned.column, "{} has come back, but no status says approved. It stays open.", row.name
        )
    if sent and stage is not Stage.TO_COME:
        return _with_court(_under_review(begun(step, sent), row, values, sent), row, values, not returned)
    due = values.first(row, Meaning.DUE_BACK)
    step = finishing(step, due, row, values) if due else _to_submit(step, row, values, date.min)
    return _with_court(step, row, values, False)


def _under_review(step: Step, row: Row, values: Values, sent: Found | None) -> Step:
    """A date due back from before it last went in belongs to an earlier round."""
    dates = [*values.dates(row, Meaning.DUE_BACK)]
    if due := next((found for found in dates if not sent or found.day >= sent.day), None):
        if sent and step.is_open:
            doubt_need(row, values, Meaning.REVIEW_TIME, sent, due)
        return finishing(step, due, row, values)
    if dates and step.is_open:
        values.remark(dates[0].column, "I pass over the date for {}: it is before it went in.", row.name)
    spans = values.spans(row, Meaning.REVIEW_TIME)
    return lasting(step, spans, sent) if spans else step


def _to_submit(step: Step, row: Row, values: Values, after: date) -> Step:
    start = next((found for found in values.dates(row, Meaning.SUBMIT_BY) if found.day > after), None)
    if spans := values.spans(row, Meaning.REVIEW_TIME):
        if not start:
            column = values.table.columns[Meaning.REVIEW_TIME]
            values.remark(column, "I count from today for {}, as no date is set for it to go in.", row.name)
        return lasting(step, spans, start)
    if start:
        values.remark(start.column, "I take this as the finish of {}, with no time for the review.", row.name)
    return finishing(step, start, row, values) if start else step


def _approval_needed(row: Row, values: Values) -> Found | None:
    """Goods that are needed on site must be approved a lead time before."""
    if stated := values.first(row, Meaning.APPROVE_BY):
        return stated
    needed = values.first(row, Meaning.DEADLINE)
    if not needed or not (spans := values.spans(row, Meaning.LEAD_TIME)):
        return needed
    values.remark(needed.column, "I take off the lead time of {} to find when approval is needed.", row.name)
    return needed._replace(day=needed.day - timedelta(calendar_days(spans[-1])))


def _with_court(step: Step, row: Row, values: Values, is_in_review: bool) -> Step:
    """The row's contact is the submitter's, who owes nothing while the reviewer has the ball."""
    court, reviewer = row.cells.get(Meaning.BALL_IN_COURT, ""), row.cells.get(Meaning.REVIEWER, "")
    heading = values.table.heading(Meaning.PERFORMER)
    names_submitter = heading == SECTIONS or as_text(heading) is not None
    if folded(court) in _REVIEWER or (not court and is_in_review):
        court = reviewer or court
    if not court and is_in_review and step.performer and names_submitter:
        what = f'I wait on "{_UNNAMED_REVIEWER}" for {{}}, as no column says who reviews.'
        values.remark(values.table.columns[Meaning.PERFORMER], what, row.name)
        court = _UNNAMED_REVIEWER
    if not court or (step.performer and folded(firm_of(court)) in (*_SUBMITTER, folded(step.performer))):
        return step
    own = {} if Meaning.PERFORMER in values.table.columns else row.cells
    return replace(step, performer=firm_of(court), contacts=contacts_in({**own, "performer": court}))
