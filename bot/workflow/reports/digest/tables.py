"""The digest's workbook, which has all that the mail leaves out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import ne

from bot.model.snapshot import Wait
from bot.notices.workbook import Cell, Sheet, as_workbook
from bot.workflow.reports.digest.blind_spots import unheard_from
from bot.workflow.reports.digest.week import Week
from bot.workflow.reports.status import last_words, promised, standing_words

_WAITS = {
    "Project": 24, "Step": 12, "Waiting on": 40, "From": 26, "Baseline": 13, "Promised": 28, "Forecast": 13,
    "Needed by": 13, "Float, working days": 20, "Last heard": 13, "Times moved": 14, "Next step": 44,
    "Standing": 20, "Last words": 60,
}  # fmt: skip
_PROJECTS = {
    "Project": 24, "Watch": 44, "Target": 13, "Baseline": 13, "Last week": 13, "Finish": 13,
    "If confirmed": 13, "Set by": 40, "Sending": 10,
}  # fmt: skip
_PARTIES = {
    "Project": 24, "Party": 26, "Open waits": 13, "Promises come due": 20, "Kept": 8,
    "Mean slip, working days": 25, "Mails sent": 13, "Answered": 12, "Median working days to answer": 31,
}  # fmt: skip
_WEEK = {"Project": 24, "Kind": 14, "What": 120}


def workbook_of(weeks: Sequence[Week]) -> bytes:
    return as_workbook(
        Sheet("Waits", _WAITS, (row for week in weeks for row in _waits(week))),
        Sheet("Projects", _PROJECTS, map(_project, weeks)),
        Sheet("Parties", _PARTIES, (row for week in weeks for row in _parties(week))),
        Sheet("This week", _WEEK, (row for week in weeks for row in _events(week))),
    )


def _waits(week: Week) -> Iterator[Sequence[Cell]]:
    status = week.status
    for wait in status.waits:
        who = (week.row.terms.name, wait.step, wait.title, status.party_name(wait))
        baseline, forecast = (wait.baseline, wait.forecast) if wait.is_dated else (None, "no date")
        when = (baseline, promised(wait), forecast, wait.needed_by, wait.float_days)
        how = (status.next_step(wait), standing_words(wait, status.snapshot.today), last_words(wait))
        yield (*who, *when, wait.last_heard, _times_moved(wait), *how)


def _times_moved(wait: Wait) -> int:
    dates = [promise.fact.latest for promise in wait.promises]
    return sum(map(ne, [wait.baseline, *dates], dates))


def _project(week: Week) -> Sequence[Cell]:
    now, row = week.status.position, week.row
    dates = (now.target, row.baseline_finish, week.glance.last_week, now.finish, now.finish_if_confirmed)
    return (
        now.name,
        now.warning,
        *dates,
        week.status.gate_title,
        "paused" if row.paused else row.terms.sending.value,
    )


def _parties(week: Week) -> Iterator[Sequence[Cell]]:
    """A figure that rests on no case is left empty."""
    open_waits = Counter(wait.party for wait in week.status.waits)
    for party in week.row.terms.parties:
        record = week.records[party.key]
        promises = (len(record.slips), record.kept, record.days_slipped or None)
        mails = (len(record.answers) + record.unanswered, len(record.answers), record.days_to_answer)
        yield (week.row.terms.name, party.name, open_waits[party.key], *promises, *mails)


def _events(week: Week) -> Iterator[Sequence[Cell]]:
    parts = {
        "Changed": week.changes,
        "I did": [each.words for each in week.deeds],
        "Blind spot": [*week.blind_spots, *unheard_from(week.status)],
    }
    return ((week.row.terms.name, kind, line) for kind, lines in parts.items() for line in lines)
