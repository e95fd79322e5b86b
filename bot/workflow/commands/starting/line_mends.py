"""What a reply says about certain lines of a draft, or about one of its parties. Pure."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from bot.model.errors import UserError
from bot.model.project import Contact, Party, PartyClass
from bot.model.wording import day, listed, span
from bot.workflow.commands.drafting import step_for
from bot.workflow.commands.due_dates import split_due
from bot.workflow.commands.names import REFERENCE, references_in
from bot.workflow.commands.owed import Who, read_lines
from bot.workflow.commands.parties import (
    evident_class,
    parties_named,
    party_line,
    party_named,
    with_parties,
    with_party,
)
from bot.workflow.commands.phrases import sentence_case, split_addresses, trimmed, without
from bot.workflow.commands.starting.adding import UNREAD, line_named, typed_line, with_links
from bot.workflow.commands.starting.draft import DROPPED, Draft
from bot.workflow.commands.wishes import NUMBERS, numbers_opening

DROP = (
    "drop|remove|delete|cancel|skip|ignore|forget(?: about)?|scrap|scratch|strike|lose|take out|leave out"
    "|get rid of|(?:we )?(?:don['’]?t|do not|no longer) (?:need|track)|without"
)
KEEP = "keep|(?:don['’]?t|do not) drop|restore|include|bring back|put back|add back"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_IS = (
    r"(?:(?:is|are|was|were|has|have|should|can|will|be|been|it['’]?s|it|that['’]?s|that|now|actually|really"
    r"|all|both)\b,? ?)*"
)
_OUT = (
    rf"{DROP}|no|out|go|gone|dropped|removed|deleted|cancell?ed|(?:already )?(?:done|delivered|here|finished"
    rf"|complete"
    r"|completed|arrived|issued|received|came)(?: already)?|(?:not|no longer|isn['’]t|aren['’]t) (?:needed"
    r"|relevant"
    rf"|ours|mine|a wait|(?:for |part of )?this (?:project|job))|(?:an? )?(?:duplicate|dupe?"
    rf"|repeat)(?: of {NUMBERS})?|(?:the )?same(?: thing)? as {NUMBERS}|(?:for |from )?(?:another"
    rf"|a different) (?:project|job)|junk|spam"
)
_DROPS = _pattern(
    rf"{_IS}(?:{_OUT})(?: it| them)?(?:[ ,(-]+(?:as |since |because )?{_IS}(?:we |they )?{_IS}(?:{_OUT})\)?)?"
)
_KEEPS = _pattern(
    rf"{_IS}(?:{KEEP}|yes|ok|okay|fine|good|right|correct|back|still (?:open|needed)"
    rf"|not done(?: yet)?)(?: it)?"
)
_SWAPS = _pattern(rf"{_IS}(?:swap|swapped|backwards?|reversed|the (?:wrong|other) way a?round)")
_OURS = _pattern(rf"{_IS}(?:ours|us|mine|me|on us|our own(?: work)?|our work|in[ -]house)")
_UNDATED = _pattern(rf"{_IS}(?:no date(?: yet)?|undated|tb[cd]|date (?:is )?unknown)")
_CALLED = _pattern(
    rf"{_IS}(?:called|named|say|read|title:?) (?P<title>.+)|{_IS}(?:to )?(?P<quoted>[\"“].+[\"”])"
)
_THE_THING = _pattern(
    rf"(?=is|should){_IS}the (?P<title>(?!wrong|same|one|other|right|only)[^,]+?)(?:,? not .+)?"
)
_FROM = _pattern(
    r"\b(?:(?:comes? |coming )?from|with|(?:vendor|supplier|party|company|firm|contractor) is"
    r"(?: just| actually| really| called)*) (?P<who>[^,]+?)(?:,? not [^,]+)?(?:,|$)"
)
_CLASS = _pattern(
    r"\b(?P<not>not (?:an? )?)?(?P<label>vendor|supplier|routine|binding|landlord|utility|lender"
    r"|regulator)s?\b"
)
_VIA = _pattern(r"\b(?:reached |goes |go )?(?:via|through) (?P<who>[^,]+)")
_LINK = _pattern(
    r"\b(?:(?P<after>after|follows?|depends on|waits for)|(?:needed )?before|blocks|holds up)"
    r" (?P<lines>[^;]+)"
)
_PERSON = re.compile(r"[A-Z][a-z'’-]+(?: [A-Z][\w'’-]+)?(?=(?: at)?\W*$)")
_ON_WHOSE_WORD = re.compile(r"[ ,(]+(?:per|according to|says) [A-Z]\w+\)?$")
_FILLER = _pattern(
    r"(?:\W|\b(?:is|are|was|should|will|be|has|it|its|s|a|an|the|our|their|to|as|and|both|all|now|actually"
    r"|really|instead|just|also|due|date|on|by|at|for|contact|e-?mail|address|use|write|moved?|changed?"
    r"|comes?|goes|has)\b)*"
)


@dataclass(frozen=True, slots=True)
class Subject:
    numbers: tuple[int, ...]
    party: Party | None  # Where it was the party that they named.
    rest: str  # What they say about it.


@dataclass(frozen=True, slots=True)
class Mend:
    draft: Draft
    done: list[str]
    is_exact: bool = True


def mend_lines(draft: Draft, subject: Subject, today: date) -> Mend | None:
    """None unless every word is accounted for."""
    for number in subject.numbers:
        draft.line(number)
    work, words = _Work(draft, subject, today), subject.rest
    if _DROPS.fullmatch(words):
        work.drop()
    elif _KEEPS.fullmatch(words):
        work.keep()
    elif _SWAPS.fullmatch(words):
        work.swap()
    elif _OURS.fullmatch(words):
        work.set("is our own work", who="")
    elif _UNDATED.fullmatch(words):
        work.set("has no date", by=None)
    elif called := _CALLED.fullmatch(words):
        work.rename(called["title"] or called["quoted"])
    elif not work.take_details(words):
        work = _Work(draft, subject, today)
        if not work.retype(words):
            return None
    return Mend(work.draft, work.done, work.is_exact)


class _Work:
    def __init__(self, draft: Draft, subject: Subject, today: date) -> None:
        self.draft, self.is_exact = draft, True
        self.done: list[str] = []
        self._numbers, self._party, self._today = subject.numbers, subject.party, today

    def set(self, said: str, **fields: Any) -> None:
        """A line that is mended is wanted, and no longer in doubt."""
        for number in self._numbers:
            line = self.draft.line(number)
            stays_out = UNREAD if line.left_out == UNREAD and "who" not in fields else ""
            line = replace(line, owed=replace(line.owed, **fields), doubt="", left_out=stays_out)
            line = replace(line, is_redated=line.is_redated or "by" in fields)
            self.draft = self.draft.with_line(number, line)
            self.done.append(f"{number} ({line.owed.what}) {said}.")

    def drop(self) -> None:
        for number in self._numbers:
            line = self.draft.line(number)
            self.draft = self.draft.with_line(number, replace(line, left_out=DROPPED))
            self.done.append(f"{number} ({line.owed.what}) is dropped.")
        if self._party and not self._numbers:
            others = tuple(each for each in self.draft.project.parties if each != self._party)
            if any(each.reached_via == self._party.key for each in others):
                raise UserError(f"Another party is reached through {self._party.name}.")
            self.draft = replace(self.draft, project=replace(self.draft.project, parties=others))
            self.done.append(f"{self._party.name} is dropped.")

    def keep(self) -> None:
        if unread := [each for each in self._numbers if self.draft.line(each).left_out == UNREAD]:
            raise UserError(
                f"Who owes it? Reply “{unread[0]} is from” and the party, or “{unread[0]} is ours”."
            )
        self.set("is kept")

    def swap(self) -> None:
        owed = self.draft.line(self._only_line()).owed
        old = party_named(self.draft.project, owed.who)
        if old is None or sum(line.owed.who == owed.who for line in self.draft.lines) > 1:
            raise UserError("Please type that line again after its number.")
        self._rename_party(old, owed.what)
        self.set(f"is from {owed.what}", what=owed.who)

    def rename(self, words: str) -> None:
        name, self.is_exact = sentence_case(re.sub(r"^the ", "", trimmed(words))), False
        if self._party:
            self._rename_party(self._party, name)
            self.done.append(f"{self._party.name} is now called {name}.")
        else:
            self._only_line()
            self.set("has its new name", what=name)

    def take_details(self, words: str) -> bool:
        """Any of a date, a reference, a party, an address, a class and a link."""
        words, addresses = split_addresses(_ON_WHOSE_WORD.sub("", words))
        if references := references_in(words):
            self.set(f"has the reference {listed(references)}", references=references)
        words = (
            re.sub(r"(?i)\b(?:po|order|reference|ref)(?: number)?\b", "", without(REFERENCE, words))
            if references
            else words
        )
        words = self._take_dates(words)
        takers: tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], None]], ...] = (
            (_LINK, self._link), (_VIA, self._via), (_FROM, self._from), (_CLASS, self._class),
        )  # fmt: skip
        for pattern, take in takers:
            if found := pattern.search(words):
                take(found)
                words = without(pattern, words)
        if addresses:
            person = _PERSON.search(words)
            is_named = person and not _FILLER.fullmatch(person[0])
            self._address(addresses, person[0] if person and is_named else "")
            words = _PERSON.sub("", words)
        return bool(self.done and _FILLER.fullmatch(words))

    def retype(self, words: str) -> bool:
        """The whole line again, a party that the draft knows, or another name for the thing."""
        if len(self._numbers) != 1 or self._party:
            return False
        draft, number = self.draft, self._numbers[0]
        bare = re.sub(rf"(?i)^{_IS}(?:to )?", "", words)
        if len(named := parties_named(draft.project, bare)) == 1:
            self.set(f"is from {named[0].name}", who=named[0].name)
            return True
        known = [party.name for party in draft.project.parties]
        typed = read_lines(bare, self._today, draft.place.country, known).typed
        if typed and (owed := typed[0].owed) and (owed.by or owed.takes or re.search(r" owes? | - ", bare)):
            draft, line = typed_line(draft, typed[0], self._today)
            assert line is not None
            old = draft.line(number)
            self.draft = with_links(
                draft.with_line(number, replace(line, step=old.step, after=old.after)), number
            )
            self.done.append(f"{number} is as you wrote it.")
            self.is_exact = False
        elif thing := _THE_THING.fullmatch(words):
            self.rename(thing["title"])
        return bool(self.done)

    def _only_line(self) -> int:
        if len(self._numbers) != 1:
            raise UserError("Which line do you mean? Give one number.")
        return self._numbers[0]

    def _parties(self) -> list[Party]:
        names = [self._party.name] if self._party else [self.draft.line(n).owed.who for n in self._numbers]
        found = [party_named(self.draft.project, name) for name in dict.fromkeys(names)]
        if None in found:
            raise UserError("That line has no outside party. Say first whom it is from.")
        return list(filter(None, found))

    def _store(self, party: Party) -> None:
        self.draft = replace(self.draft, project=with_party(self.draft.project, party))
        self.done = [each for each in self.done if not each.startswith(f"{party.name}: ")]
        self.done.append(f"{party_line(self.draft.project, party)}.")

    def _rename_party(self, party: Party, name: str) -> None:
        if set(parties_named(self.draft.project, name, exactly=True)) - {party}:
            raise UserError(f"The draft has {name} already. Say which lines are from them.")
        self.draft = self.draft.with_party_renamed(party, name)

    def _take_dates(self, words: str) -> str:
        dated, needed = split_due(f"it {words}", self._today, self.draft.place.country)
        if not (dated.days or needed):
            return words
        if self._party:
            self._only_line()
        if dated.is_length and re.search(r"(?i)\btakes?\b", words):
            self.set(f"takes {dated.phrase}", by=None, takes=dated.phrase)
            for number in self._numbers:
                if self.draft.line(number).step:
                    raise UserError("For a line of your file, give the date.")
                step_for(self.draft.line(number).owed, self.draft.project, ())
        elif dated.days:
            # "Not 18 June" gives no date, and "two weeks later" none that can be counted from today.
            is_denied = re.search(rf"(?i)(?:\bnot|n['’]t)\b[a-z ]{{0,20}}{re.escape(dated.phrase)}", words)
            if is_denied or (dated.is_length and not re.search(r"(?i)\b(?:in|within) ", words)):
                raise UserError("Please give the date on which it is due.")
            self.set(f"is due {span(*dated.days)}", by=dated.days, takes="")
        if needed:
            self.set(f"is required by {day(needed)}", needed=needed)
        return f"{dated.before}, {dated.after}".removeprefix("it")

    def _link(self, found: re.Match[str]) -> None:
        for number in self._numbers:
            numbers, rest = numbers_opening(found["lines"])
            names = re.split(r", ?(?:and )?| and ", found["lines"])
            others = numbers if numbers and not rest else [line_named(self.draft, n, number) for n in names]
            for other in others:
                self.draft = self.draft.linked(*((other, number) if found["after"] else (number, other)))
            self.done.append(
                f"{number} comes {'after' if found['after'] else 'before'} {listed(map(str, others))}."
            )

    def _via(self, found: re.Match[str]) -> None:
        for party in self._parties():
            self.draft, party = self.draft.with_party(Who(party.name, via=self._name(found["who"])))
            self._store(party)

    def _from(self, found: re.Match[str]) -> None:
        self.draft, party = self.draft.with_party(Who(self._name(found["who"])))
        self.set(f"is from {party.name}", who=party.name)
        self._party = None

    def _name(self, words: str) -> str:
        name = sentence_case(re.sub(r"^the ", "", trimmed(words)))
        is_proper = all(not word.islower() or word in ("of", "and") for word in name.split())
        self.is_exact &= is_proper or bool(parties_named(self.draft.project, name))
        return name

    def _class(self, found: re.Match[str]) -> None:
        kind = evident_class(found["label"])
        if found["not"] and kind is not PartyClass.ROUTINE:
            raise UserError("What is it instead? Say vendor, landlord, utility or regulator.")
        for party in self._parties():
            self._store(replace(party, party_class=PartyClass.BINDING if found["not"] or not kind else kind))
            self.draft = replace(self.draft, evident=(*self.draft.evident, party.name))

    def _address(self, addresses: list[str], person: str) -> None:
        """It goes first, since I write to the first address."""
        party, *others = self._parties()
        if others:
            raise UserError("An address can have one party. Give one number.")
        project = with_parties(
            self.draft.project, [Who(party.name, tuple(addresses))], self.draft.own_address
        )
        names = {each.email: each.name for each in party.contacts} | (
            {addresses[0]: person} if person else {}
        )
        ordered = dict.fromkeys((*addresses, *names))
        self.draft = replace(self.draft, project=project)
        self._store(replace(party, contacts=tuple(Contact(names.get(each, ""), each) for each in ordered)))
