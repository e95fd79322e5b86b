"""DAYS OFF: when the site does not work."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from bot.facts.dates import find_dates, fold
from bot.facts.meanings import Clock
from bot.model.errors import UserError
from bot.model.notice import Pairs, Text
from bot.model.project import LONGEST_SHUTDOWN, DaysOff, Project
from bot.model.wording import day, listed, movement, span
from bot.workflow.commands.base import Preview, Request
from bot.workflow.commands.naming import only_project, own_projects, split_project
from bot.workflow.commands.project_changes import TermsChange
from bot.workflow.home.plans import finish_of, forecast_on, plan_of, today_of

_CLOSED = re.compile(
    r"(?:(?:we|(?:the |our )?(?:site|office))(?: are|['’]re| is| will be|['’]ll be)? "
    r"(?:closed|closes?|shuts?(?: down)?)|closed|no work|(?:\w+ )?shutdown|days? off)"
    r"(?: for (?:the )?[a-z]+)?(?: is| are)?:? (?P<days>.+?)(?: for (?:the )?[a-z]+)?\.?",
    re.IGNORECASE,
)
_UNTIL = re.compile(r" ?(?:to|until|till|through|thru|[-–]) ?")
_BETWEEN_DAYS = re.compile(r"(?:\W|\b(?:and|from|on|the|inclusive)\b)*")
_FORM = "Write each day in full, as in: DAYS OFF 24 December to 3 January, 15 February."


def days_off(request: Request) -> Preview:
    rows, words = split_project(own_projects(request), request.argument)
    tx, row = request.tx, only_project(rows, f"DAYS OFF {{}}: {words}")
    if words.lower().strip(" .") == "none":
        terms, title = replace(row.terms, days_off=()), "Clear the site's days off?"
    else:
        found = days_in(words, request.day_written(row), row.terms.holidays)
        terms, title = with_days_off(row.terms, found), f"Count no work on {days_shown(found)}?"
    schedule = replace(plan_of(tx, row).schedule, days_off=terms.days_off)
    finish = forecast_on(schedule, today_of(tx, row)).finish.date()
    moved = f"{day(finish)}, {movement(finish_of(tx, row), finish)}"
    shown = (("Days off", days_shown(terms.days_off)), ("Finish", moved))
    effect = Text("Work stops and I send no chase on a day off. Promised dates and lead times stay.", "muted")
    change = TermsChange(word="DAYS OFF", terms=(row.terms, terms))
    return Preview(row.key, title, (Pairs(shown), effect), change)


def closing_in(sentence: str) -> str:
    """The days of "We're closed Feb 15-19", as typed."""
    found = _CLOSED.fullmatch(sentence.strip())
    return found["days"] if found and find_dates(fold(found["days"])) else ""


def days_in(words: str, today: date, country: str) -> list[DaysOff]:
    """Every word must be accounted for: "15, 16 and 19 Feb" is refused rather than half read."""
    folded, clock, at = fold(words), Clock.of(today, country), 0
    found: list[DaysOff] = []
    for when in find_dates(folded):
        gap, at = folded[at : when.start], when.end
        is_its_end = bool(found and _UNTIL.fullmatch(gap))
        days = when.resolve(clock.on(found[-1].first) if is_its_end else clock)
        if not days or when.is_length or not (is_its_end or _BETWEEN_DAYS.fullmatch(gap)):
            raise UserError(_FORM)
        if " and " in folded[when.start : when.end]:  # Two days, and not those between them.
            found += (DaysOff(each, each) for each in days)
        else:
            found.append(DaysOff(found.pop().first if is_its_end else days[0], days[1]))
    if not (found and _BETWEEN_DAYS.fullmatch(folded, at)):
        raise UserError(_FORM)
    for each in found:
        if each.last < today or not 0 <= (each.last - each.first).days <= LONGEST_SHUTDOWN:
            raise UserError(f"I read {days_shown([each])}, which is past or too long. Give the years.")
    return found


def with_days_off(project: Project, more: list[DaysOff]) -> Project:
    days = sorted({*project.days_off, *more}, key=lambda each: (each.first, each.last))
    return replace(project, days_off=tuple(days))


def days_shown(days: Iterable[DaysOff]) -> str:
    return listed(span(each.first, each.last) for each in days) or "none"
