"""CHASE THIS above a forward: offers to track what that mail is about."""

import re
from dataclasses import replace
from datetime import date

from bot.facts.dates import find_dates, fold
from bot.facts.meanings import Clock
from bot.model.errors import UserError
from bot.model.letter import Forward, Letter
from bot.model.project import Party, Project
from bot.model.schedule import Step
from bot.schedule import office_of
from bot.store.tables.mail import Message
from bot.store.tables.projects import ProjectRow
from bot.workflow.commands.base import CommandResult, Preview, Request
from bot.workflow.commands.holds import chase_step
from bot.workflow.commands.naming import only_project, own_projects, split_project
from bot.workflow.commands.owed import Owed, Who
from bot.workflow.commands.phrases import sentence_case, split_date
from bot.workflow.commands.starting.titles import bare_subject
from bot.workflow.commands.steps import propose_step
from bot.workflow.filing.filer import Filer
from bot.workflow.filing.refiling import file_thread
from bot.workflow.home.incoming import stored_incoming
from bot.workflow.home.plans import Plan, plan_of, today_of

UNDATED_WORKING_DAYS = 5
_PADDING = re.compile(r"^(?:(?:one|up|for me|for us|please|pls)\b[ ,:.!-]*)+", re.IGNORECASE)
_SEARCHED = 4000


def chase_this(request: Request) -> CommandResult | Preview:
    letter = request.letter
    if letter is None or not letter.forwarded:
        raise UserError("Write “chase this” above a mail that you forward to me. Without one, use ADD.")
    rows, words = split_project(own_projects(request), _PADDING.sub("", request.argument))
    tx, row = request.tx, only_project(_routed(request, rows), "chase this for {}")
    forward, address = _outsider(request, row.terms, letter)
    today, plan = today_of(tx, row), plan_of(tx, row)
    dated = split_date(words, request.day_written(row), row.terms.holidays)
    party = row.terms.party(request.app.directory(tx).party_in(row.key, address) or "")
    original = replace(letter, subject=forward.subject, new_text=forward.new_text)
    known = _step_about(plan, row.terms, original, party) if party and not dated.before else None
    if request.message:
        file_thread(request.app, tx, tx.one(Message, request.message), row.key, request.member)
    if known:
        return chase_step(tx, row, known)
    title = dated.before or bare_subject(forward.subject or letter.subject)
    if not title:
        raise UserError("What are you waiting for? Write it as: chase this: gas certificate by 12 March")
    their_name = forward.sender_name if address == forward.sender else ""
    name = party.name if party else their_name or address
    days, aside = dated.days or _promised(forward, today, row.terms.holidays), ""
    if days is None:
        due = office_of(row.terms).add_days(today, UNDATED_WORKING_DAYS)
        days, aside = (due, due), f"I found no date, so I allowed {UNDATED_WORKING_DAYS} working days. "
    aside += "For another title or date, forward it with: chase this: gas certificate by 12 March"
    who = Who(name, () if party and party.contacts else (address,))
    return propose_step(request, row, Owed(name, sentence_case(title)[:120], days), [who], aside)


def _routed(request: Request, rows: list[ProjectRow]) -> list[ProjectRow]:
    """The project that routing would file this mail under, if it is among `rows`; else all of them."""
    if len(rows) == 1 or request.message is None:
        return rows
    incoming = stored_incoming(request.tx, request.tx.one(Message, request.message))
    key = Filer(request.app, request.tx, [incoming]).route(incoming).project
    return [row for row in rows if row.key == key] or rows


def _outsider(request: Request, project: Project, letter: Letter) -> tuple[Forward, str]:
    """Who owes us: the latest outside author, or else whom we wrote to."""
    directory = request.app.directory(request.tx)
    authors = [(each, each.sender) for each in letter.forwarded]
    readers = [(each, address) for each in letter.forwarded for address in each.recipients]
    for forward, address in authors + readers:
        if address and not project.member(address) and directory.tag_of(address) is None:
            return forward, address
    raise UserError("I found no outside address in that mail. Use ADD, and say who owes what by when.")


def _step_about(plan: Plan, project: Project, letter: Letter, party: Party) -> Step | None:
    steps = (plan.steps[key] for key in plan.reader(project).steps_in(letter))
    return next((step for step in steps if step.is_open and party in project.route(step.performer)), None)


def _promised(forward: Forward, today: date, country: str) -> tuple[date, date] | None:
    """The date in their words, if they give just one that is still to come."""
    clock = Clock.of(forward.date.date() if forward.date else today, country)
    found = (when.resolve(clock) for when in find_dates(fold(" ".join(forward.new_text[:_SEARCHED].split()))))
    to_come = {days for days in found if days and days[1] > today}
    return to_come.pop() if len(to_come) == 1 else None
