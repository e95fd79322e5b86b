"""LOOKAHEAD, WHAT IF, RECOVER and a party's STATUS. None of them changes anything."""

import re
from collections.abc import Sequence
from contextlib import suppress

from bot.model.errors import UserError
from bot.model.notice import Notice
from bot.model.project import Party
from bot.model.wording import NUMBER_WORDS, listed
from bot.store.tables.projects import ProjectRow
from bot.workflow.commands.base import CommandResult, Request
from bot.workflow.commands.lengths import in_weeks, spelt_out
from bot.workflow.commands.naming import MAX_CHOICES, named_step, own_projects, split_project
from bot.workflow.commands.parties import parties_named
from bot.workflow.commands.phrases import split_date, trimmed
from bot.workflow.commands.shifts import moved_to
from bot.workflow.home.members import named_project
from bot.workflow.reports.questions import lookahead as ahead
from bot.workflow.reports.questions import wording
from bot.workflow.reports.questions.party import party_status
from bot.workflow.reports.questions.recovery import recovery
from bot.workflow.reports.questions.what_if import what_if as suppose

_NUMBER = rf"\d{{1,4}}|{'|'.join(NUMBER_WORDS)}"
_WEEKS = re.compile(rf"(?:for )?(?:the )?(?:next )?(?<![\w-])({_NUMBER})(?:[ -]?(?:weeks?|wks?|w)\b|$)", re.I)
_FOR = re.compile(r"^(?:for|on) ", re.IGNORECASE)
_AND = re.compile(r";|,? and ", re.IGNORECASE)
_FORMS = (
    "Write it as one of these:",
    "WHAT IF oven slips 2 weeks",
    "WHAT IF oven comes on 3 May",
    "WHAT IF oven is a week early",
)


def _answer(notice: Notice) -> CommandResult:
    return CommandResult(notice.subject, notice.blocks)


def _projects(request: Request, words: str) -> list[ProjectRow]:
    rows, words = own_projects(request), _FOR.sub("", trimmed(words))
    return [named_project(rows, words)] if words else rows


def lookahead(request: Request) -> CommandResult:
    """A project's name may hold a number, so the words are first tried as a name."""
    words, weeks = trimmed(request.argument), ahead.DEFAULT_WEEKS
    rows = own_projects(request)
    is_name = any(words.casefold() in (row.key, row.terms.name.casefold()) for row in rows)
    words = words if is_name else in_weeks(words)
    found = _WEEKS.search(words) or re.match(rf"({_NUMBER})(?= )", words, re.IGNORECASE)
    if found and not is_name:
        number = found[1].lower()
        weeks = int(number) if number.isdigit() else NUMBER_WORDS.index(number)
        words = words[: found.start()] + words[found.end() :]
    try:
        rows = _projects(request, words)
    except UserError as error:
        raise UserError(*error.problems, "Give the time in weeks, as in: LOOKAHEAD 6.") from None
    answers = [ahead.lookahead(request.tx, row, weeks) for row in rows]
    return _answer(wording.lookahead_notice(answers, request.app.settings.public_url))


def recover(request: Request) -> CommandResult:
    answers = [recovery(request.tx, row) for row in _projects(request, request.argument)]
    return _answer(wording.recovery_notice(answers, request.app.settings.public_url))


def what_if(request: Request) -> CommandResult:
    rows, words = split_project(own_projects(request), trimmed(request.argument))
    words = spelt_out(words)
    clauses = _AND.split(words)
    if not all(
        split_date(each, request.day_written(rows[0]), rows[0].terms.holidays).days for each in clauses
    ):
        clauses = [words]  # The "and" is part of a title.
    dates = {}
    for clause in clauses:
        if not (moved := moved_to(request, rows, clause)):
            raise UserError(*_FORMS)
        (row, step), (_, when) = moved
        rows, dates[step.key] = [row], when
    return _answer(wording.what_if_notice(suppose(request.tx, rows[0], dates)))


def status_of_party(request: Request) -> CommandResult:
    """For the party that the words name, by its name, an address or one of its steps."""
    rows, words = split_project(own_projects(request), trimmed(request.argument))
    found = _parties(rows, words, exactly=True) or _parties(rows, words, exactly=False)
    if len(names := dict.fromkeys(party.name for _, party in found)) > 1:
        raise UserError(f"Which party is “{words}”? Name one of: {listed(names, 'or')}.")
    if not found:
        with suppress(UserError):
            row, step = named_step(request, words, lambda step: bool(step.performer), rows)
            found = [(row, party) for party in row.terms.parties if party.key == step.performer]
    if not found:
        projects = ", ".join(f"{row.key} ({row.terms.name})" for row in rows)
        parties = list(dict.fromkeys(party.name for row in rows for party in row.terms.parties))
        also = f"; or a party, such as {listed(parties[:MAX_CHOICES], 'or')}" if parties else ""
        raise UserError(f"I know no project or party “{words}”. Name one of: {projects}{also}.")
    answers = [party_status(request.tx, row, party) for row, party in found]
    return _answer(wording.party_notice(answers, request.app.settings.public_url))


def _parties(rows: Sequence[ProjectRow], words: str, exactly: bool) -> list[tuple[ProjectRow, Party]]:
    by_address = [(row, party) for row in rows if (party := row.terms.party_of(words.lower()))]
    return by_address or [(row, party) for row in rows for party in parties_named(row.terms, words, exactly)]
