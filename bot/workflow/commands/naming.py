"""Finds the step or the project that a member's few words name, among that member's own projects."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from bot.model.errors import UserError
from bot.model.schedule import Step, StepKind
from bot.store.tables.projects import ProjectRow
from bot.workflow.commands.base import Request
from bot.workflow.commands.phrases import main_words, stems, trimmed
from bot.workflow.home.members import named_projects, projects_of
from bot.workflow.home.plans import plan_of

MAX_CHOICES = 8
_LONGEST_NAME = 8  # Words.
_JOINT = re.compile(r"(?:^|[ ,(]+)(?:for|on|in|to|at|under)$", re.IGNORECASE)


class Named(NamedTuple):
    row: ProjectRow
    step: Step


def own_projects(request: Request) -> list[ProjectRow]:
    return projects_of(request.tx, request.member) or [request.project("")]  # The latter raises.


def split_project(rows: Sequence[ProjectRow], words: str) -> tuple[list[ProjectRow], str]:
    """The project that opens the words ("cafe: …") or ends them ("… for cafe"), and the rest.

    All of the rows, if the words name none.
    """
    head, colon, rest = words.partition(":")
    if colon and (found := named_projects(rows, head)):
        return found, rest.strip()
    parts = words.split()
    for start in range(max(0, len(parts) - _LONGEST_NAME), len(parts)):
        before = " ".join(parts[:start])
        if _JOINT.search(before) and (found := named_projects(rows, " ".join(parts[start:]))):
            return found, _JOINT.sub("", before)
    return list(rows), words


def only_project(rows: Sequence[ProjectRow], form: str) -> ProjectRow:
    """`form` is the command as it should be written, with {} for the project's key."""
    if len(rows) > 1:
        raise UserError("Which project? Send one of:", *(form.replace("{}", row.key, 1) for row in rows))
    return rows[0]


def named_step(
    request: Request,
    words: str,
    suits: Callable[[Step], bool] = lambda step: step.is_open,
    rows: Sequence[ProjectRow] = (),
) -> Named:
    """Every word must fit, so that a sentence which merely mentions a step names none."""
    rows, words = rows or own_projects(request), trimmed(words)
    if not (words or request.step):
        raise UserError("Which step? Name it by its key or a few words of its title. STATUS lists the waits.")
    fits = [[Named(*request.step)]] if request.step else _fitting(request, rows, words)
    found = next((suited for rank in fits if (suited := [each for each in rank if suits(each.step)])), [])
    if len(found) == 1:
        return found[0]
    if found:
        raise UserError(f"Which step is “{words}”? Send it again with one of these:", *_choices(found))
    if unsuited := next(filter(None, fits), None):
        step = unsuited[0].step
        standing = "our own work" if step.is_open and not step.performer else step.status.replace("_", " ")
        raise UserError(f"That does not apply to {step.title}, which is {standing}.")
    near = _near(request, rows, words)
    hint = "Did you mean:" if near else "Name it by its key or a few words of its title."
    raise UserError(f"I know no step “{words}”. {hint}", *_choices(near))


def _fitting(request: Request, rows: Sequence[ProjectRow], words: str) -> list[list[Named]]:
    """The best fits first: the key or the whole title; words of the title; of its party too; an acronym.

    A title that fits only by its stem ("Finish" for "finishes") is no better than one that holds the word.
    """
    typed, wanted = main_words(words), stems(words)
    exact, close, titled, loose = ranks = tuple(list[Named]() for _ in range(4))
    for row in rows:
        schedule = plan_of(request.tx, row).schedule
        names = " ".join((row.key, row.terms.name, *row.terms.aliases))
        project, project_words = stems(names), main_words(names)
        parties = {party.key: stems(f"{party.key} {party.name}") for party in row.terms.parties}
        for step in schedule.steps:
            if step.kind in (StepKind.SUMMARY, StepKind.LEVEL_OF_EFFORT):
                continue
            key, title = stems(step.key), stems(step.title)
            own = key | title | stems(" ".join(step.references))
            if not wanted <= own | project | parties.get(step.performer, frozenset()):
                continue
            spelt = main_words(step.key), main_words(step.title)
            if _is_whole(typed, spelt, project_words):
                exact.append(Named(row, step))
            elif schedule.is_finish_marker(step):
                continue
            elif _is_whole(wanted, (key, title), project) or typed <= spelt[1]:
                close.append(Named(row, step))
            elif wanted & own and wanted <= own | project:
                titled.append(Named(row, step))
            elif wanted - project:
                loose.append(Named(row, step))
    return [*ranks, _near(request, rows, words) if words.isupper() and words.isalpha() else []]


def _is_whole(words: frozenset[str], names: Iterable[frozenset[str]], project: frozenset[str]) -> bool:
    """Whether the words are all of one name, with nothing else but the project's."""
    return any(name <= words and words - name <= project for name in names if name)


def _near(request: Request, rows: Sequence[ProjectRow], words: str) -> list[Named]:
    plans = ((row, plan_of(request.tx, row)) for row in rows)
    return [
        Named(row, plan.steps[key]) for row, plan in plans for key in plan.reader(row.terms).find_steps(words)
    ]


def _choices(found: Sequence[Named]) -> Iterable[str]:
    for row, step in found[:MAX_CHOICES]:
        yield f"{row.key} {step.key} ({step.title}, on {row.terms.name})"
    if len(found) > MAX_CHOICES:
        yield f"And {len(found) - MAX_CHOICES:,} more."
