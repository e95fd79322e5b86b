"""Reads "the oven slips two weeks". Such a length counts from when the step is now expected."""

import re
from collections.abc import Sequence

from bot.facts.days import Range
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.commands.base import Request
from bot.workflow.commands.naming import Named, named_step
from bot.workflow.commands.phrases import split_date
from bot.workflow.reports.questions.what_if import expected_day
from bot.workflow.reports.status import status_of

_LATER = (
    r"slip(?:s|ped)?|slides?|late|later|delayed|longer|behind|(?:pushed|moves?|moved) (?:back|out)|pushed"
)
_EARLIER = r"early|earlier|sooner|ahead|(?:brought|pulled|moves?|moved) (?:forward|up)|pulled in"
_PLAIN = (
    r"is|are|was|were|gets?|runs?|takes?|comes?(?: in)?|came|arrives?|arrived|lands?|moves?|moved|only|by"
    r"|(?:is|are) (?:done|ready|delivered|issued|finished)|finishes|another"
)
_HOW = rf"(?P<later>{_LATER})|(?P<earlier>{_EARLIER})"
_LAST_WORD = re.compile(rf" (?:{_HOW}|{_PLAIN})$", re.IGNORECASE)
_AFTER = re.compile(rf"(?:{_HOW})(?: than (?:planned|expected|promised|forecast))?|instead|", re.IGNORECASE)
_WE_GET = re.compile(r"^(?:we|i|they) (?:only )?(?:get|got|receive|have|deliver|issue) ", re.IGNORECASE)
_NOT_UNTIL = re.compile(
    r" (?:does|do|is|are|wo|will) ?n['’o]?t (?:be )?"
    r"(?:come|coming|arrive|land|ready|done|here|delivered|issued)(?: in)? (?:un)?till? ",
    re.IGNORECASE,
)
_MINUS = re.compile(r" -\d")  # "Slips -1 week" may mean either way.
_WAY = re.compile(rf"\b(?:{_HOW})\b", re.IGNORECASE)
_FROM_NOW = re.compile(r"\b(?:in|within) ", re.IGNORECASE)


def ways_in(words: str) -> set[str]:
    """Which of "later" and "earlier" the words speak of."""
    return {found.lastgroup or "" for found in _WAY.finditer(words)}


def shifted(tx: Tx, named: Named, length: str, is_earlier: bool) -> Range | None:
    start = expected_day(status_of(tx, named.row), named.step.key)
    return split_date(length + " ago" * is_earlier, start, named.row.terms.holidays).days


def moved_to(request: Request, rows: Sequence[ProjectRow], words: str) -> tuple[Named, Range] | None:
    """None if words are left over, or if it is not plain which way it moves."""
    words = _NOT_UNTIL.sub(" comes on ", _WE_GET.sub("", words))
    dated = split_date(words, request.day_written(rows[0]), rows[0].terms.holidays)
    after = _AFTER.fullmatch(dated.after)
    if dated.days is None or after is None or _MINUS.search(words):
        return None
    name, ways = dated.before, {after.lastgroup}
    while last := _LAST_WORD.search(name):
        name = name[: last.start()]
        ways.add(last.lastgroup)
    ways.discard(None)
    named = named_step(request, name, rows=rows)
    if len(ways) > 1 or (dated.is_length and not (ways or _FROM_NOW.search(words, len(name)))):
        return None
    if dated.is_length and ways:
        days = shifted(request.tx, named, dated.phrase, "earlier" in ways)
    else:
        days = split_date(dated.phrase, request.day_written(named.row), named.row.terms.holidays).days
    return (named, days) if days else None
