"""Tells a log from a schedule."""

import re

from bot.model.layout import Meaning, SheetKind
from bot.sites.sheet.columns import TIMING_FIELDS, Table
from bot.sites.sheet.log.columns import DATES, DELIVERY
from bot.sites.sheet.log.headings import as_date, as_text, words_of
from bot.sites.sheet.log.vocabulary import Event

_LINKS = {"predecessors", "successors"}
_STRUCTURE = {"key", "level", "wbs", "calendar", "estimated", *_LINKS}
_LEAD_TIME = re.compile(r"lead|liefer|delai|aro")


def is_log(log: Table, schedule: Table) -> bool:
    """Both are the same sheet, with its columns taken in the two ways."""
    has, own = log.filled_fields(), schedule.filled_fields()
    if not has:  # A header alone.
        return not schedule.columns.keys() & TIMING_FIELDS
    guesses = (as_date(log.headings[column]) for field in has for column in log.columns_of(field))
    events = {guess.event for guess in guesses if guess}
    if own >= {"start", "finish"}:
        return Event.DELIVER in events and _is_about_making(log, schedule)
    if has & {Meaning.ORDERED, Meaning.SUBMITTED} and "actual_start" not in own:
        return True
    if "start" in own:
        return False
    is_lead = Meaning.LEAD_TIME in has and _LEAD_TIME.search(words_of(log.heading(Meaning.LEAD_TIME)))
    if "duration" in own and not is_lead:
        return Event.DELIVER in events and not own & _LINKS
    if is_lead or events & {Event.ORDER, Event.DELIVER, Event.SITE, Event.SUBMIT}:
        return True
    dated = [column for field in has & {*DATES} for column in log.columns_of(field)]
    if not dated or not own & TIMING_FIELDS or any(column in log.said for column in dated):
        return bool(dated)
    if own & _STRUCTURE:
        return False
    is_bare = has & {*DATES, Meaning.STATUS} <= {*DELIVERY} and len(dated) == 1
    is_bare &= words_of(log.headings[dated[0]]) in ("due", "due date", "expected", "finish")
    has_vendor = as_text(log.heading(Meaning.PERFORMER)) and not is_bare
    has_order = as_text(log.heading(Meaning.REFERENCES))
    is_revised = has >= {Meaning.PROMISED, Meaning.FORECAST}
    return bool(has_vendor or has_order or is_revised or log.kind is SheetKind.SUBMITTALS)


def _is_about_making(log: Table, schedule: Table) -> bool:
    """Whether Start and Finish stand under a heading such as Fabrication."""
    guess = as_date(log.headings[schedule.columns["start"]])
    return bool(guess and guess.event is Event.OTHER)
