"""Stores a proposed change to a project's people, target or days off, and applies it after the yes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from bot.model.errors import UserError
from bot.model.project import Member, Party, Project
from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.change import Change
from bot.workflow.projects.lifecycle import set_terms

Entry = TypeVar("Entry", Member, Party)
_SETTINGS = ("target", "days_off")
_MOVED_ON = "That part of the project has changed since I showed you. Send the command again."


class TermsChange(Change):
    word: str = "TEAM"
    terms: tuple[Project, Project]  # As they were, and as shown.

    def apply_to(self, tx: Tx, row: ProjectRow, item: Item) -> str:
        from bot.sites import project_changes  # The readers are slow to import.

        terms = _changed_terms(row, *self.terms)
        changes = list(project_changes(row.terms, terms))
        set_terms(tx, row, terms, item.decided_by, changes)
        return " ".join(changes)


def _changed_terms(row: ProjectRow, old: Project, new: Project) -> Project:
    """The project with what was shown applied. Changes to its other people, made since, stand."""
    now = row.terms
    changed = {name: getattr(new, name) for name in _SETTINGS if getattr(old, name) != getattr(new, name)}
    if any(getattr(now, name) != getattr(old, name) for name in changed):
        raise UserError(_MOVED_ON)
    terms = replace(
        now,
        team=_merged(old.team, new.team, now.team),
        parties=_merged(old.parties, new.parties, now.parties),
        **changed,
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
