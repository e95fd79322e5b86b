"""The words that sheets use for a status, a calendar or a constraint. Look them up `folded`."""

from typing import TypeVar

from bot.model.schedule import BUSINESS, CALENDAR, ELAPSED, ConstraintType, Status
from bot.sites.text import folded

Meaning = TypeVar("Meaning")


def _words(meanings: dict[Meaning, str]) -> dict[str, Meaning]:
    return {folded(word): meaning for meaning, words in meanings.items() for word in words.split(", ")}


STATUSES = _words(
    {
        Status.NOT_STARTED: "not started, not yet started, to do, new, planned, scheduled, future task, "
        "upcoming, backlog, open, pending, on hold, deferred, blocked, incomplete, not done, no, false",
        Status.IN_PROGRESS: "in progress, started, active, ongoing, under way, doing, wip, working on it, "
        "in review, under review, waiting, submitted, requested, ordered, on schedule, on track, at risk, "
        "off track, late, behind, delayed, overdue, stuck, released, in fabrication, in production, "
        "in manufacture, on order, shipped, in transit",
        Status.DONE: "done, complete, completed, finished, closed, resolved, received, delivered, yes, true",
        Status.CANCELLED: "cancelled, canceled, dropped, abandoned, inactive, not needed, not required",
    }
)
CALENDARS = _words(
    {
        BUSINESS: "business, business days, working, working days, work days, weekdays, 5 day, bd, wd",
        CALENDAR: "calendar, calendar days, 7 day, 7 days, 7 day week, 7 day workweek, every day, cd",
        ELAPSED: "elapsed",
        "": "standard, default, project",
    }
)
# Those left out move nothing: a planned start already means "not before".
CONSTRAINTS = _words(
    {
        ConstraintType.START_NO_EARLIER: "start no earlier than, start on or after, snet",
        ConstraintType.FINISH_NO_EARLIER: "finish no earlier than, finish on or after, fnet",
        ConstraintType.START_NO_LATER: "start no later than, start on or before, snlt",
        ConstraintType.FINISH_NO_LATER: "finish no later than, finish on or before, fnlt",
        ConstraintType.MUST_START: "must start on, mandatory start, mso",
        ConstraintType.MUST_FINISH: "must finish on, mandatory finish, mfo",
    }
)
YES = {"yes", "y", "true", "1", "x", "done", "complete", "completed", "estimated", "ja", "oui", "sí", "wahr"}
NO = {"no", "n", "false", "0", "nein", "non", "falsch"}


def is_total(name: str) -> bool:
    """Whether a row of this name only sums up the others."""
    return len(name) < 14 and folded(name) in ("total", "totals", "subtotal", "grandtotal", "sum", "average")
