"""Lines of "who owes what by when", as people type them. Pure; what cannot be read is handed back."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date

from bot.model.errors import UserError
from bot.workflow.commands.phrases import sentence_case, split_addresses, split_date, stems, trimmed, without

MAX_LINES = 200
LONGEST_LINE = 400


@dataclass(frozen=True, slots=True)
class Owed:
    who: str  # Empty for our own work.
    what: str
    by: tuple[date, date] | None = None
    takes: str = ""  # A length of time, as typed.
    after: tuple[str, ...] = ()
    before: str = ""
    references: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Who:
    """What a line says about a party."""

    name: str
    addresses: tuple[str, ...] = ()
    label: str = ""  # "vendor", "landlord".
    via: str = ""


@dataclass(slots=True)
class Lines:
    owed: list[Owed] = field(default_factory=list)
    parties: list[Who] = field(default_factory=list)
    target: date | None = None
    unread: list[str] = field(default_factory=list)


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_BULLET = _pattern(r"^(?:[-*•·–—▪◦>]+ ?|\(?\d{1,3}[.)] |\[[ x]?\] )+")
_SETTING = _pattern(r"(?P<name>time ?zone|zone|country|holidays) ?[:=] ?(?P<value>.+)")
_CHATTER = _pattern(
    r"(?:hi|hello|dear|thanks|thank you|many thanks|cheers|regards|kind regards|best|best regards)"
    r"\b[\w ,]{0,20}[.!]?"
    r"|(?:please )?(?:see|find|schedule|file|plan)?\b.{0,20}\battached.{0,20}|[^@\d]{0,60}:|\W*"
    r"|(?:who|party)\W+(?:what|item)\W+(?:when|by when|date|due)\W*"
)
_SIGN_OFF = _pattern(r"(?:many )?thanks|thank you|cheers|(?:kind |best )?regards|best|sincerely")
_TARGET = _pattern(
    r"(?:(?:our |the )?(?:target|deadline|goal)(?: date| finish)?"
    r"|(?:we )?(?:(?:want|need|aim|plan|have) to |must )?"
    r"(?:open|finish|launch|move in|go live)|opening(?: day| date)?|finish date|handover|completion)"
)
_US = _pattern(r"we|us|i|me|our team|ourselves|our own work|own work")
_VERBS = (
    "deliver|send|issue|provide|supply|install|approve|sign|give|return|ship|connect|confirm|grant|get"
    "|complete|finish|do|inspect|fit|build|submit|review|release"
)
_HANDING = _pattern(r"^(?:deliver|send|issue|provide|supply|give|ship|grant|get|do)s? (?:us |me )?")
_WE = r"(?:(?:we|i)(?: are| am|['’]re|['’]m)? )?(?:still )?"
_WILL = r"(?:will|must|should|(?:is|are|has|have|needs?) (?:due |going )?to|to)"
_WAIT = r"wait(?:ing)? (?:on|for)"
_SENTENCES = (
    _pattern(r"(?P<who>.+?) (?:still )?(?:owes?|promised|has promised) (?:us |me )?(?P<what>.+)"),
    _pattern(rf"{_WE}{_WAIT} (?P<who>.+?) (?:for|to) (?P<what>.+)"),
    _pattern(rf"{_WE}(?:needs?|awaiting|expect(?:ing)?|{_WAIT}) (?P<what>.+) from (?P<who>.+)"),
    _pattern(rf"(?P<who>[^:|]+?) {_WILL} (?P<what>(?:{_VERBS})\b.+)"),
    _pattern(r"(?P<who>we|i) (?:will |then |need to )*(?P<what>\w.+)"),
)
_LOOSE_SENTENCES = (
    _pattern(r"(?P<what>.+?)(?: is| are)?(?: due| expected| owed)? (?:from|by) (?P<who>.+)"),
    _pattern(r"(?P<what>[^()]+) \((?P<who>[^()]+)\)"),
    _pattern(rf"(?P<who>.+?) (?P<what>(?:{_VERBS})s .+)"),
)
# Not within a number ("1,000", "1:50") or within brackets.
_SEPARATOR = _pattern(r" ?(?:[|;—→]|(?<!\d)[,:–]|[,:–](?!\d)|->| - | / |- )(?![^(]*\)) ?")
_LABEL = _pattern(r"\((routine|vendor|supplier|binding|landlord|utility|lender|regulator)\)")
_VIA = _pattern(r"[ ,(]+via ([^,;|()–—:]+?)(?:\)|(?= - |[,;|–—:]| owes?\b| by\b|$))")
_LINK = _pattern(
    r"(?:^|[ ,(]+)(?P<word>after|following|before|ahead of|blocks|holds up) (?P<steps>[^;|()]+)\)?"
)
_REFERENCE = re.compile(
    r"[ ,(]+(?:(?i:ref(?:erence)?)[.:]? (?P<bare>[\w/-]*\d[\w/-]*)"
    r"|(?P<code>PO ?#?\d{3,}|[A-Z]{2,4}-\d[\d-]{2,}))\)?"
)
_ARTICLE = re.compile(r"^(?!The [A-Z])(?i:the|a|an|our|their) ")  # "The Oven Company" is a name.
_THING = _pattern(
    r"\b(?:deliver(?:y|ies)|permits?|consents?|approvals?|licen[cs]es?|certificates?|inspections?|connections?"
    r"|drawings?|reports?|surveys?|install(?:ation)?|quotes?|sign-?off|agreements?|meters?|lease|letter|tests?)$"
)


def settings_in(text: str) -> dict[str, str]:
    """`zone` and `country`, where lines give them."""
    found = filter(None, (_SETTING.fullmatch(_tidy(line)) for line in text.splitlines()[:MAX_LINES]))
    return {"zone" if "zone" in each["name"].lower() else "country": each["value"].strip() for each in found}


def read_lines(text: str, today: date, country: str, known: Collection[str] = ()) -> Lines:
    """`known` holds the names of parties, which settles "oven - Oven Works" against "Oven Works - oven"."""
    lines = [line for line in map(_tidy, text.splitlines()) if line]
    if len(lines) > MAX_LINES:
        raise UserError(f"That is more than {MAX_LINES} lines. Attach them as a workbook or a .csv file.")
    found = Lines()
    for line in lines:
        if found.owed and _SIGN_OFF.fullmatch(line.strip(" ,.!")):
            break  # "Dana Ruiz | Project Manager" would read as a wait.
        # "Best Buy, TV, 3 May" looks like a sign-off but for its date.
        if _SETTING.fullmatch(line) or (_CHATTER.fullmatch(line) and not re.search(r"\d", line)):
            continue
        names = {stems(name) for name in (*known, *(party.name for party in found.parties))}
        if len(line) > LONGEST_LINE or not _read(line, today, country, names, found):
            found.unread.append(line[:LONGEST_LINE])
    return found


def _tidy(line: str) -> str:
    return _BULLET.sub("", " ".join(line.strip().replace("\t", " | ").split())).strip("| ")


def _read(line: str, today: date, country: str, known: Collection[frozenset[str]], found: Lines) -> bool:
    line, addresses = split_addresses(line)
    references = tuple(each["bare"] or each["code"] for each in _REFERENCE.finditer(line))
    label, via = _LABEL.search(line), _VIA.search(line)
    line = without(_VIA, without(_LABEL, without(_REFERENCE, line)))
    party = Who("", tuple(addresses), label[1].lower() if label else "", _name(via[1]) if via else "")
    dated = split_date(line, today, country)
    if dated.days and _TARGET.fullmatch(dated.before) and not dated.after:
        found.target = dated.days[1]
        return True
    rest = " ".join(" | ".join(filter(None, (dated.before, dated.after))).split())
    links = {each["word"].lower(): trimmed(each["steps"]) for each in _LINK.finditer(rest)}
    rest = trimmed(without(_LINK, rest))
    who, what = _who_and_what(rest, known)
    if party != Who("") and not dated.days and rest and (not what or _is_a_person(what, addresses)):
        found.parties.append(replace(party, name=_name(who or rest)))
        return True
    after = links.pop("after", "") or links.pop("following", "")
    if not what and dated.is_length and rest:
        who, what = "we", rest  # "Fit-out, 3 weeks".
    if not (who and what):
        return False
    who = "" if _US.fullmatch(who) else _name(who)
    takes = dated.phrase if dated.is_length and (after or not who) else ""
    what = _name(_HANDING.sub("", what) if who else what)
    earlier = tuple(filter(None, re.split(r", ?(?:and )?| and | & ", after)))
    later = next(iter(links.values()), "")
    found.owed.append(Owed(who, what, None if takes else dated.days, takes, earlier, later, references))
    if who:
        found.parties.append(replace(party, name=who))
    return True


def _who_and_what(words: str, known: Collection[frozenset[str]]) -> tuple[str, str]:
    parts = [part for part in map(trimmed, _SEPARATOR.split(words)) if part]
    for sentence in _SENTENCES if len(parts) > 1 else (*_SENTENCES, *_LOOSE_SENTENCES):
        if match := sentence.fullmatch(words):
            return trimmed(match["who"]), trimmed(match["what"].replace(" | ", ", "))
    if len(parts) < 2:
        return "", ""
    first, last = parts[0], parts[-1]
    thing_first = _THING.search(first) and not _THING.search(last)
    if (stems(last) in known or _US.fullmatch(last) or thing_first) and stems(first) not in known:
        return last, ", ".join(parts[:-1])
    return first, ", ".join(parts[1:])


def _is_a_person(words: str, addresses: Collection[str]) -> bool:
    """The "Sam Lee" of "Oven Works: Sam Lee <sam@ovens.example>"."""
    mailboxes = " ".join(address.partition("@")[0] for address in addresses)
    return words.istitle() and not _THING.search(words) and any(w in mailboxes for w in words.lower().split())


def _name(words: str) -> str:
    return sentence_case(trimmed(_ARTICLE.sub("", trimmed(words))))
