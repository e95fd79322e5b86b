"""Puts typed lines, and waits found in mail, into a draft. A doubt stays on its own line. Pure."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from bot.model.errors import UserError
from bot.workflow.commands.drafting import step_for
from bot.workflow.commands.due_dates import split_due
from bot.workflow.commands.owed import Owed, Typed, Who
from bot.workflow.commands.phrases import sentence_case, stems
from bot.workflow.commands.starting.draft import Draft, Line
from bot.workflow.commands.starting.titles import is_same_thing

UNREAD = "I cannot tell who owes what"
_A_PERMIT = re.compile(r"\b(?:permits?|licen[cs]e|planning permission|of occupancy)\b", re.IGNORECASE)


def with_typed(draft: Draft, typed: Sequence[Typed], today: date) -> Draft:
    numbers, first = [], len(draft.lines) + 1
    for each in typed:
        draft, line = typed_line(draft, each, today)
        if line:
            twin = _twin(draft, line, among=range(1, first))
            number = twin or len(draft.lines) + 1
            draft = draft.with_line(number, _joined(line, draft.line(twin)) if twin else line)
            numbers.append(number)
    for number in numbers:
        draft = with_links(draft, number)
    return draft


def with_found(draft: Draft, found: Sequence[Line]) -> Draft:
    """Where the draft has the wait already, the newer word gives its date."""
    earlier = range(1, len(draft.lines) + 1)
    for line in found:
        if not (number := _twin(draft, line, earlier)):
            draft = draft.with_line(len(draft.lines) + 1, line)
        elif (old := draft.line(number)).written and line.written and old.written <= line.written:
            draft = draft.with_line(number, _joined(line, old))
    return draft


def typed_line(draft: Draft, typed: Typed, today: date) -> tuple[Draft, Line | None]:
    """None for a line that only tells of a party."""
    owed, doubt = typed.owed, typed.problem
    if who := typed.party:
        if owed and not who.label and _A_PERMIT.search(owed.what):
            who = replace(who, label="regulator")
        try:
            draft, party = draft.with_party(who)
        except UserError as error:
            doubt = str(error)
            try:
                draft, party = draft.with_party(Who(who.name, label=who.label))
            except UserError:
                return draft, Line(owed or Owed("", typed.text), typed.text, left_out=doubt)
        if owed is None:
            return draft, Line(Owed(party.name, typed.text), typed.text, left_out=doubt) if doubt else None
        owed = replace(owed, who=party.name)
    if owed is None:
        owed = Owed("", typed.text)
        with suppress(UserError):  # So that "4 is from Acme" is all that it takes.
            dated, needed = split_due(typed.text, today, draft.place.country)
            owed = Owed("", sentence_case(dated.before) or typed.text, dated.days, needed=needed)
        return draft, Line(owed, typed.text, doubt=doubt, left_out=UNREAD)
    try:
        step_for(owed, draft.project, ())
    except UserError as error:
        owed, doubt = replace(owed, takes=""), str(error)
    if typed.is_guess and not doubt:
        doubt = f"I took {owed.who} for the party. If that is the thing, reply “swap” and this line's number."
    return draft, Line(owed, typed.text, doubt=doubt)


def with_links(draft: Draft, number: int) -> Draft:
    """Those that its words state. Work with only a length follows all that is above it."""
    owed = draft.line(number).owed
    try:
        for words in owed.after:
            draft = draft.linked(line_named(draft, words, number), number)
        if owed.before:
            draft = draft.linked(number, line_named(draft, owed.before, number))
    except UserError as error:
        draft = draft.with_line(number, replace(draft.line(number), doubt=str(error)))
    if not owed.takes or owed.before or draft.line(number).after:
        return draft
    above = {each: line for each, line in draft.kept.items() if each < number}
    for each in above.keys() - {earlier for line in above.values() for earlier in line.after}:
        with suppress(UserError):  # It has been said to follow this one.
            draft = draft.linked(each, number)
    return draft.noting(f"{owed.what} starts once all that is listed above it is done.") if above else draft


def line_named(draft: Draft, words: str, by: int) -> int:
    if words.casefold() in ("that", "this", "it") and by > 1:
        return by - 1
    if numbered := re.fullmatch(r"(?:line |#)?(\d{1,3})", words):
        return int(numbered[1])
    found = [number for number in draft.named(words) if number != by]
    if len(found) != 1:
        doubt = "names several lines" if found else "names no other line"
        raise UserError(f"“{words}” {doubt}, so I made no link. Give its number: {by} after 1.")
    return found[0]


def _twin(draft: Draft, line: Line, among: range) -> int | None:
    """The one earlier line, from mail or a file, that is about the same thing."""
    theirs = {n: draft.line(n) for n in among if line.owed.who and draft.line(n).owed.who == line.owed.who}
    alike = [
        number
        for number, other in theirs.items()
        if stems(other.owed.what) == stems(line.owed.what)
        or ((other.source or line.source) and is_same_thing(other.owed.what, line.owed.what))
    ]
    alike = alike or [
        n for n, other in theirs.items() if set(other.owed.references) & {*line.owed.references}
    ]
    return alike[0] if len(alike) == 1 and (line.source or theirs[alike[0]].source or draft.file) else None


def _joined(new: Line, old: Line) -> Line:
    references = tuple(dict.fromkeys((*old.owed.references, *new.owed.references)))
    if not (new.owed.by or new.left_out):
        return replace(old, owed=replace(old.owed, references=references))
    owed = replace(new.owed, references=references, what=old.owed.what if new.source else new.owed.what)
    return replace(new, owed=owed, after=old.after, step=old.step, left_out=new.left_out or old.left_out)
