"""Carries out a reply such as "3 is due 18 June, drop 5, all vendors" on a draft. Pure.

Each wish stands alone. One with a word that is not accounted for changes nothing, and is handed back.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial

from bot.model.errors import UserError
from bot.model.layout import Corrections
from bot.model.project import PartyClass
from bot.model.wording import day, listed
from bot.workflow.commands.columns import correction_in, is_plain, said_of, with_headings_quoted
from bot.workflow.commands.days_off import closing_in, days_in, days_shown, with_days_off
from bot.workflow.commands.owed import read_lines, settings_in
from bot.workflow.commands.parties import evident_class, may_bind, parties_named, with_party
from bot.workflow.commands.phrases import trimmed
from bot.workflow.commands.places import restated
from bot.workflow.commands.starting.adding import with_typed
from bot.workflow.commands.starting.draft import Draft
from bot.workflow.commands.starting.from_file import with_sheet
from bot.workflow.commands.starting.line_mends import DROP, KEEP, Mend, Subject, mend_lines
from bot.workflow.commands.starting.rereading import leaves_no_doubt
from bot.workflow.commands.wishes import first_clause, is_no, is_yes, numbers_opening, wishes_in

_LONGEST_SUBJECT = 8  # Words.


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_VERB_FIRST = _pattern(
    rf"(?:(?P<only>(?:keep|track) only|only keep|only)|(?P<drop>{DROP}|not(?= \d+$))|(?P<keep>{KEEP})"
    rf"|(?P<call>call|rename|name)"
    r"|(?P<swap>swap|flip)|(?P<done>done)|change|move|make|set|mark|put|push|update|expect|fix|contact|for"
    r"|on|re|(?:the )?(?:due date|date|e-?mail|address|contact)(?: address)? (?:for|on|of"
    r"|at))\b:? (?P<rest>.+)"
)
_OPENERS = ("ok", "okay", "right", "good", "fine")
_MEANT = _pattern(r"^drop\b|\b(?:column|line \d|vendors)\b")
_USE = _pattern(r"use (?P<address>.+@\S+) for (?P<subject>.+)")
_ADD = _pattern(r"(?:add|also add|missing|you missed|we also need|new line)\b:? ?(?P<line>.+)")
_NAME = _pattern(
    r"(?:(?:call|name|rename) (?:it|this|the project|project)(?: to)?|(?:the )?(?:project )?name(?: is"
    r"| should be|:)|(?:the )?project(?: is(?: called)?|:)|it['’]?s called) (?P<name>.+)"
)
_ALL = _pattern(
    r"(?:(?:make|mark|treat) )?(?:they(?: are|['’]re) |these are |them )?"
    r"(?:all(?: of them| the others| others| parties)?|every(?:one|body)(?: else)?|the (?:rest|others)|both)"
    r"(?: (?:but|except) (?P<first>.+?))?(?: are| is| as)?(?: an?| just)? (?P<label>vendors?|suppliers?"
    r"|routine|binding)(?:,? (?:but not|but|except(?: for)?|apart from|other than|not) (?P<last>.+))?"
)


@dataclass(slots=True)
class Mended:
    draft: Draft
    done: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    says_yes: bool = False
    is_about_lines: bool = False  # Something that failed was plainly meant for the draft.
    is_exact: bool = True  # No free text was taken, in which a "but wait" could hide.

    @property
    def may_start(self) -> bool:
        return self.says_yes and self.is_exact and not (self.problems or self.draft.obstacle)

    def take(self, wish: str, carry_out: Callable[[Draft], Mend | None]) -> None:
        try:
            made = carry_out(self.draft)
        except UserError as error:
            self.problems.append(f"“{wish}”: {error}")
            self.is_about_lines = True
            return
        if made:
            self.draft, self.is_exact = made.draft, self.is_exact and made.is_exact
            self.done += made.done
            return
        self.problems.append(f"I did not understand “{wish}”.")
        verb = _VERB_FIRST.fullmatch(wish)
        self.is_about_lines |= bool(
            _subject(self.draft, verb["rest"] if verb else wish) or _MEANT.search(wish)
        )


def mend(draft: Draft, wishes: Sequence[str], today: date) -> Mended:
    mended = Mended(draft, is_exact=not any("?" in wish or is_no(wish) for wish in wishes))
    # "OK, drop 5" only clears the throat.
    mended.says_yes = any(
        is_yes(wish) and (at or wish.lower() not in _OPENERS) for at, wish in enumerate(wishes)
    )
    wishes = [wish.rstrip("?") for wish in wishes if not (is_yes(wish) or is_no(wish))]
    columns = {wish: found for wish in wishes if (found := _correction(draft, wish))}
    # Numbers mean the lines as they were shown, and "all vendors" those of the sheet as it is now read.
    last = [wish for wish in wishes if _ALL.fullmatch(wish)]
    for wish in wishes:
        if wish not in columns and wish not in last:
            mended.take(wish, partial(_carry_out, wish=wish, today=today))
    if columns:
        mended.take(", ".join(columns), partial(_read_again, corrections=columns))
    for wish in last:
        mended.take(wish, partial(_carry_out, wish=wish, today=today))
    return mended


def is_general(draft: Draft, words: str) -> bool:
    """Whether it is a wish that needs no sight of the draft."""
    return bool(_ALL.fullmatch(words) or closing_in(words) or _correction(draft, words))


def _correction(draft: Draft, wish: str) -> Corrections | None:
    if draft.sheet is None or numbers_opening(wish)[0] or _ALL.fullmatch(wish):
        return None
    return correction_in(wish, draft.file.layout if draft.file else None)


def _read_again(draft: Draft, corrections: Mapping[str, Corrections]) -> Mend:
    """`corrections` are by the wish that made each."""
    assert draft.sheet is not None
    found, layout = list(corrections.values()), draft.file.layout if draft.file else None
    corrected = with_sheet(draft, draft.sheet.corrected(found))
    is_exact = all(is_plain(wish, layout) for wish in corrections)
    said = [line for each in found for line in said_of(each)]
    return Mend(corrected, said, is_exact and leaves_no_doubt(draft, corrected, found))


def wishes_for(draft: Draft, words: str) -> list[str]:
    def is_a_wish(before: str, rest: str) -> bool:
        if (names := _subject(draft, before)) and not names.rest:  # The first in a list of names.
            return False
        if _correction(draft, first_clause(rest)) or closing_in(first_clause(rest)):
            return True
        if any(each.match(rest) for each in (_ADD, _NAME, _ALL, _USE)) or re.match(
            r"(?i)(?:the )?target\b", rest
        ):
            return True
        if verb := _VERB_FIRST.match(rest):
            return verb["drop"] != "not" and _subject(draft, verb["rest"]) is not None
        subject = _subject(draft, rest)
        return subject is not None and bool(re.match(r"(?i)(?:is|are|should|will)\b", subject.rest))

    return wishes_in(with_headings_quoted(words, draft.file.layout if draft.file else None), is_a_wish)


def _carry_out(draft: Draft, wish: str, today: date) -> Mend | None:
    if stated := settings_in(wish):
        place = restated(draft.place, stated)
        project = replace(draft.project, timezone=place.zone, holidays=place.country)
        draft = replace(draft, place=place, project=project)
        draft = with_sheet(draft, draft.sheet) if draft.sheet else draft  # Its 03/04 may now be in April.
        return Mend(draft, ["The calendar is as you wrote."], is_exact=draft.sheet is None)
    if named := _NAME.fullmatch(wish):
        project = replace(draft.project, name=trimmed(named["name"]))
        is_a_name = all(not word.islower() for word in project.name.split()) or " " not in project.name
        return Mend(replace(draft, project=project), [f"It is called {project.name}."], is_a_name)
    if closing := closing_in(wish):
        days = days_in(closing, today, draft.place.country)
        project = with_days_off(draft.project, days)
        return Mend(replace(draft, project=project), [f"The site is closed on {days_shown(days)}."])
    if everyone := _ALL.fullmatch(wish):
        return _class_for_all(draft, everyone["label"], everyone["first"] or everyone["last"] or "")
    added = _ADD.fullmatch(wish)
    known = [party.name for party in draft.project.parties]
    lines = read_lines(added["line"] if added else wish, today, draft.place.country, known)
    if lines.target:
        project = replace(draft.project, target=lines.target)
        return Mend(replace(draft, project=project), [f"The target is {day(lines.target)}."])
    if made := _on_lines(draft, wish, today):
        return made
    is_a_wait = (
        any(each.who and each.by for each in lines.owed) and _subject(draft, wish, by_name=False) is None
    )
    if not (lines.typed and (added or is_a_wait)):
        return None
    larger = with_typed(draft, lines.typed, today)
    said = (
        f"I added line {len(larger.lines)}." if len(larger.lines) > len(draft.lines) else f"I took “{wish}”."
    )
    return Mend(larger, [said], is_exact=False)


def _on_lines(draft: Draft, wish: str, today: date) -> Mend | None:
    if use := _USE.fullmatch(wish):
        wish = f"{use['subject']} is {use['address']}"
    if (subject := _subject(draft, wish)) and (made := mend_lines(draft, subject, today)):
        return made
    verb = _VERB_FIRST.fullmatch(wish)
    if not verb or not (subject := _subject(draft, verb["rest"])):
        return None
    if verb["only"]:
        others = tuple(number for number in draft.kept if number not in subject.numbers)
        return None if subject.rest else mend_lines(draft, Subject(others, None, "drop"), today)
    if verb["call"]:
        rest = "called " + re.sub(r"(?i)^(?:to|as) ", "", subject.rest)
    else:
        rest = f"{next((each for each in ('drop', 'keep', 'swap', 'done') if verb[each]), '')} {subject.rest}"
    return mend_lines(draft, replace(subject, rest=rest.strip()), today)


def _subject(draft: Draft, words: str, by_name: bool = True) -> Subject | None:
    """The lines, or the party or parties, that the words begin with."""
    numbers, rest = numbers_opening(words)
    if numbers or not by_name:
        return Subject(tuple(numbers), None, rest) if numbers else None
    first = _named(draft, words)
    if not (first and first.numbers):
        return first
    rest = re.sub(r"^(?:and|&) ", "", first.rest)
    others = _subject(draft, rest) if words.removesuffix(rest).endswith((", ", " and ", " & ")) else None
    if not (others and others.numbers):
        return first
    return Subject(tuple(dict.fromkeys((*first.numbers, *others.numbers))), None, others.rest)


def _named(draft: Draft, words: str) -> Subject | None:
    parts = words.split()
    for end in range(min(len(parts), _LONGEST_SUBJECT), 0, -1):
        name, rest = re.sub(r"['’]s$", "", trimmed(" ".join(parts[:end]))), " ".join(parts[end:])
        if re.search(r"(?i)\b(?:the|an?|to|for|from|on|in|at|and)$|@| to ", name):
            continue
        parties, lines = parties_named(draft.project, name), draft.named(name)
        if len(parties) == 1:
            theirs = [n for n, line in enumerate(draft.lines, 1) if line.owed.who == parties[0].name]
            if set(lines) <= set(theirs):
                return Subject(tuple([n for n in theirs if n in draft.kept] or theirs), parties[0], rest)
        if len(lines) == 1:
            return Subject(tuple(lines), None, rest)
    return None


def _class_for_all(draft: Draft, label: str, but: str) -> Mend | None:
    """A city, a landlord or a utility is not loosened in passing: that takes its name or its number."""
    owed = [line.owed for line in draft.lines]
    spared = {*draft.evident, *(each.name for each in draft.project.parties if evident_class(each.name))}
    spared |= {
        party.name
        for party in draft.project.parties
        if party.party_class is PartyClass.BINDING
        and may_bind(party.name, (each.what for each in owed if each.who == party.name))
    }
    for words in filter(None, [but] if numbers_opening(but)[0] else re.split(r", | and ", but)):
        if not (subject := _subject(draft, words)) or subject.rest:
            return None
        spared |= {draft.line(number).owed.who for number in subject.numbers}
        spared |= {subject.party.name} if subject.party else set()
    project, kind = draft.project, evident_class(label)
    assert kind is not None
    left = []
    for party in project.parties:
        if party.party_class is PartyClass.REGULATOR or (party.name in spared and party.party_class != kind):
            left.append(f"{party.name} ({party.party_class})")
        else:
            project = with_party(project, replace(party, party_class=kind))
    said = f"All parties are {kind}{f', except {listed(left)}' if left else ''}."
    return Mend(replace(draft, project=project), [said])
