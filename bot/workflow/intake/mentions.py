"""The projects, parties and steps that a member's sentence mentions."""

import re
from collections.abc import Sequence
from typing import TypeVar

from bot.facts.dates import fold
from bot.model.letter import Letter
from bot.model.project import Party
from bot.store.tables.actions import Action
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.answers.replies import items_in
from bot.workflow.commands.naming import Named
from bot.workflow.commands.phrases import main_words
from bot.workflow.home.plans import plan_of
from bot.workflow.intake.whole_reply import token_cited

T = TypeVar("T")


def _most_named(names: Sequence[tuple[T, str]], words: str) -> list[T]:
    """Those with the most words of their name among the words."""
    said = main_words(words)
    counts = [(each, len(main_words(name) & said)) for each, name in names]
    most = max((count for _, count in counts), default=0)
    return [each for each, count in counts if count == most > 0]


def projects_in(rows: Sequence[ProjectRow], words: str) -> list[ProjectRow]:
    """Not by a party's name: Quay Estates is not the Quay Cafe."""
    for party in (party for row in rows for party in row.terms.parties):
        words = words.replace(fold(party.name), "")
    return _most_named(
        [(row, " ".join((row.key, row.terms.name, *row.terms.aliases))) for row in rows], words
    )


def _parties_in(rows: Sequence[ProjectRow], words: str) -> list[Party]:
    """By a name's first word at least, which is none of the project's: not by "power" or "works" alone."""
    said = main_words(words)
    names = [
        (party, party.name)
        for row in rows
        for party in row.terms.parties
        if main_words(party.name) <= said
        or main_words(party.name.split()[0]) & said - main_words(row.terms.name)
    ]
    return _most_named(names, words)


def party_in(rows: Sequence[ProjectRow], words: str, steps: Sequence[Named]) -> str:
    """The name of the one party that the words name, or else that owes the step."""
    owing = (row.terms.party(step.performer) for row, step in steps)
    names = {party.name for party in _parties_in(rows, words) or filter(None, owing)}
    return names.pop() if len(names) == 1 else ""


def steps_in(tx: Tx, rows: Sequence[ProjectRow], words: str) -> list[Named]:
    """The open steps that the words name, or else those of a party that they name."""
    plans = [(row, plan_of(tx, row)) for row in rows]
    named = [
        Named(row, plan.steps[key]) for row, plan in plans for key in plan.reader(row.terms).find_steps(words)
    ]
    if not named:
        parties = _parties_in(rows, words)
        named = [
            Named(row, step)
            for row, plan in plans
            for step in plan.schedule.steps
            if row.terms.party(step.performer) in parties
        ]
    return [each for each in named if each.step.is_open]


def step_asked_about(tx: Tx, letter: Letter, rows: Sequence[ProjectRow], words: str) -> list[Named]:
    """What "it" or "them" is, in a reply to an ask about one step."""
    token = token_cited(tx, letter) if re.search(r"\b(?:it|they|them)\b", words) else None
    items = list(items_in(tx, token).values()) if token else []
    if len(items) != 1 or not (row := next((row for row in rows if row.key == items[0].project), None)):
        return []
    keys = tx.one(Action, items[0].action).steps if items[0].action else [items[0].step]
    return [Named(row, step) for key in keys if (step := plan_of(tx, row).steps.get(key)) and step.is_open]
