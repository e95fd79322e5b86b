"""A change to a project's people or target, carried from its showing to its yes; and TARGET."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import TypeAdapter

from bot.model.errors import UserError
from bot.model.notice import Pairs
from bot.model.project import Member, Party, Project
from bot.model.wording import day
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.app import App
from bot.workflow.commands.naming import only_project, own_projects, split_project
from bot.workflow.commands.phrases import split_date
from bot.workflow.commands.words import Change, Request
from bot.workflow.people import named_project
from bot.workflow.plans import finish_of, today_of
from bot.workflow.projects import set_terms
from bot.workflow.status import against_target

Entry = TypeVar("Entry", Member, Party)
_MOVED_ON = "That part of the project has changed since I showed you. Send the command again."


def terms_payload(row: ProjectRow, terms: Project) -> dict[str, Any]:
    return {"terms": TypeAdapter(tuple[Project, Project]).dump_json((row.terms, terms)).decode()}


def changed_terms(row: ProjectRow, item: Item) -> Project:
    """The project with what was shown applied. Changes to its other people, made since, stand."""
    old, new = TypeAdapter(tuple[Project, Project]).validate_json(item.payload["terms"])
    now = row.terms
    if old.target != new.target and now.target != old.target:
        raise UserError(_MOVED_ON)
    terms = replace(
        now,
        team=_merged(old.team, new.team, now.team),
        parties=_merged(old.parties, new.parties, now.parties),
        target=now.target if old.target == new.target else new.target,
    )
    if _shared_addresses(terms) > _shared_addresses(now):
        raise UserError(_MOVED_ON)
    return terms


def _merged(old: Sequence[Entry], new: Sequence[Entry], now: Sequence[Entry]) -> tuple[Entry, ...]:
    before, after, current = (
        {each.key if isinstance(each, Party) else each.email: each for each in roll}
        for roll in (old, new, now)
    )
    for key in before | after:
        if before.get(key) == after.get(key):
            continue
        if current.get(key) not in (before.get(key), after.get(key)):
            raise UserError(_MOVED_ON)
        if key in after:
            current[key] = after[key]
        else:
            current.pop(key, None)
    return tuple(current.values())


def _shared_addresses(project: Project) -> int:
    addresses = [member.email for member in project.team]
    addresses += [contact.email for party in project.parties for contact in party.contacts]
    return len(addresses) - len(set(addresses))


def apply_terms(app: App, tx: Tx, item: Item) -> str:
    from bot.sites import project_changes  # The readers are slow to import.

    row = tx.one(ProjectRow, item.project)
    terms = changed_terms(row, item)
    changes = list(project_changes(row.terms, terms))
    set_terms(tx, row, terms, item.decided_by, changes)
    return " ".join(changes)


def target(request: Request) -> Change:
    rows, words = split_project(own_projects(request), request.argument)
    named = split_date(words, today_of(request.tx, rows[0]), rows[0].terms.holidays).before
    row = named_project(rows, named) if named else only_project(rows, f"TARGET {{}} {words}")
    days = split_date(words, today_of(request.tx, row), row.terms.holidays).days
    if days is None:
        raise UserError("Name the date, as in: TARGET 14 May.")
    shown = Pairs(
        (
            ("Target now", day(row.terms.target) if row.terms.target else "none"),
            ("Finish", against_target(finish_of(request.tx, row), days[1])),
        )
    )
    payload = terms_payload(row, replace(row.terms, target=days[1]))
    return Change(row.key, f"Make {day(days[1])} the target?", (shown,), payload)
