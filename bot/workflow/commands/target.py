"""TARGET: the day by which a project should finish."""

from dataclasses import replace

from bot.model.errors import UserError
from bot.model.notice import Pairs
from bot.model.wording import day
from bot.workflow.commands.base import Preview, Request
from bot.workflow.commands.naming import only_project, own_projects, split_project
from bot.workflow.commands.phrases import split_date
from bot.workflow.commands.project_changes import TermsChange
from bot.workflow.home.members import named_project
from bot.workflow.home.plans import finish_of
from bot.workflow.reports.status import against_target


def target(request: Request) -> Preview:
    rows, words = split_project(own_projects(request), request.argument)
    named = split_date(words, request.day_written(rows[0]), rows[0].terms.holidays).before
    row = named_project(rows, named) if named else only_project(rows, f"TARGET {{}} {words}")
    days = split_date(words, request.day_written(row), row.terms.holidays).days
    if days is None:
        raise UserError("Name the date, as in: TARGET 14 May.")
    now = day(row.terms.target) if row.terms.target else "none"
    shown = Pairs((("Target now", now), ("Finish", against_target(finish_of(request.tx, row), days[1]))))
    change = TermsChange(word="TARGET", terms=(row.terms, replace(row.terms, target=days[1])))
    return Preview(row.key, f"Make {day(days[1])} the target?", (shown,), change)
