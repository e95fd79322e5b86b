"""Claude's statements to facts. What may matter and fails a check becomes `unclear`, never silence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.claude.answer import UnusableError
from bot.claude.sources import Passage, holder
from bot.claude.statements import BOUNDS, Stated, Statement, Wanted
from bot.facts.concerns import shortened
from bot.facts.sentences import sentences_of
from bot.facts.steps import StepIndex
from bot.model.fact import Asks, Fact, FactKind
from bot.model.project import Project
from bot.model.schedule import Schedule

ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}")
_DATED = (FactKind.EXPECTED, FactKind.NOT_BEFORE, FactKind.DONE, FactKind.STARTED)


@dataclass(frozen=True, slots=True)
class Checker:
    """For the statements about one letter."""

    project: Project
    schedule: Schedule
    source: Sequence[Passage]
    is_automatic: bool
    dropped: list[str]  # Gains the reason for each statement that fails.

    def facts(self, statements: Sequence[Statement]) -> Iterator[Fact]:
        keys = {step.key for step in self.schedule.steps if step.is_open}
        is_stopped = any(statement.kind is Stated.STOP for statement in statements)
        for statement in statements:
            steps = tuple(key for key in dict.fromkeys(statement.steps) if key in keys)
            try:
                fact = self._fact(statement, steps)
            except UnusableError as error:
                self.dropped.append(str(error))
                if statement.kind is not Stated.ON_TRACK:
                    yield from self._unclear(statement, steps)
                continue
            yield fact
            if fact.kind is FactKind.REQUEST and len(steps) > 1:  # A request can hold up only one step.
                yield replace(fact, kind=FactKind.WAITING, asks=None, due=None).placed(steps)
            if fact.kind is FactKind.LEFT and not (fact.stand_in or is_stopped):  # Nobody is left to ask.
                yield from self._unclear(statement, steps)

    def _fact(self, statement: Statement, steps: tuple[str, ...]) -> Fact:
        passage = holder(statement.quote, self.source)
        if passage is None:
            raise UnusableError("a quote that is not in the mail")
        fact = _said(FactKind(statement.kind), statement.quote, passage)
        if fact.kind in (FactKind.AWAY, FactKind.LEFT):
            address = statement.stand_in.strip().lower()
            is_named = address in ADDRESS.findall(passage.text.lower())
            back = statement.date if fact.kind is FactKind.AWAY else None
            return replace(fact, back=back, stand_in=address if is_named else None)
        if passage.source and fact.kind in (FactKind.STOP, FactKind.ON_TRACK):
            raise UnusableError("a file's words taken for the sender's")
        if self.is_automatic and fact.kind in _DATED:
            raise UnusableError("a date from an automatic reply")
        if fact.kind is FactKind.STOP:
            return fact
        if set(statement.steps) - set(steps):
            raise UnusableError("an unknown step")
        if fact.kind is FactKind.REQUEST:
            if statement.asks is Wanted.NOTHING:
                raise UnusableError("a request for nothing")
            step = steps[0] if len(steps) == 1 else None
            return replace(fact, step=step, asks=Asks(statement.asks), due=statement.date)
        if not steps:
            raise UnusableError("news about no step")
        return _with_dates(fact.placed(steps), statement)

    def _unclear(self, statement: Statement, steps: tuple[str, ...]) -> Iterator[Fact]:
        passage = holder(statement.quote, self.source)
        passage, words = (passage, statement.quote) if passage else _nearest(statement.quote, self.source)
        if words and (steps := steps or self._waits_of(passage.author, bool(statement.steps))):
            yield _said(FactKind.UNCLEAR, shortened(words), passage).placed(steps)

    def _waits_of(self, author: str, is_about_a_step: bool) -> tuple[str, ...]:
        """Those that their party performs or passes word on. A stranger's news may be about any wait."""
        party = StepIndex(self.project, replace(self.schedule, steps=())).party_at(author)
        routes = {s.key: self.project.route(s.performer) for s in self.schedule.steps if s.is_open}
        if party:
            return tuple(key for key, route in routes.items() if party in (each.key for each in route))
        return tuple(key for key, route in routes.items() if route and is_about_a_step)


def _said(kind: FactKind, quote: str, passage: Passage) -> Fact:
    return Fact(kind, " ".join(quote.split()), passage.author, passage.written, passage.source)


def _with_dates(fact: Fact, statement: Statement) -> Fact:
    earliest = statement.earliest or statement.date
    if fact.kind is FactKind.EXPECTED:
        if not (earliest and statement.date and earliest <= statement.date):
            raise UnusableError("a promise without a usable date")
        hedge = statement.hedge if statement.hedge in fact.quote else ""
        return replace(fact, earliest=earliest, latest=statement.date, hedge=hedge)
    if fact.kind is FactKind.NOT_BEFORE:
        if not earliest:
            raise UnusableError("a bound without a date")
        why = statement.hedge.lower()
        return replace(fact, earliest=earliest, hedge=why if why in BOUNDS else BOUNDS[0])
    if fact.kind in (FactKind.DONE, FactKind.STARTED):
        if statement.date and fact.written and statement.date > fact.written:
            raise UnusableError("a report of a day still to come")
        return replace(fact, date=statement.date or fact.written)
    return fact


def _nearest(misquote: str, source: Sequence[Passage]) -> tuple[Passage, str]:
    """The real words from the sentence on that is most like a quote which was not found."""
    wanted = set(re.findall(r"\w+", misquote.casefold()))
    passage, sentence = max(
        ((passage, each.quote) for passage in source for each in sentences_of(passage.text)),
        key=lambda pair: len(wanted.intersection(re.findall(r"\w+", pair[1].casefold()))),
        default=(source[0], ""),
    )
    text = " ".join(passage.text.split()) or passage.subject
    return passage, text[max(text.find(" ".join(sentence.split())), 0) :]
