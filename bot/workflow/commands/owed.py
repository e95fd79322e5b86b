"""Lines of "who owes what by when", as people type them. Pure; what cannot be read is handed back."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from bot.model.errors import UserError
from bot.workflow.commands.due_dates import is_talk, split_due, without_dates
from bot.workflow.commands.fields import (
    PERSON,
    SEPARATOR,
    US,
    fields_of,
    who_and_what,
    without_person,
)
from bot.workflow.commands.names import (
    REFERENCE,
    THING,
    firm_at,
    references_in,
)
from bot.workflow.commands.phrases import sentence_case, split_addresses, split_date, stems, trimmed, without

MAX_LINES = 200
LONGEST_LINE = 400
_WRAPPED_AT = (68, 80)


@dataclass(frozen=True, slots=True)
class Owed:
    who: str  # Empty for our own work.
    what: str
    by: tuple[date, date] | None = None
    takes: str = ""  # A length of time, as typed.
    after: tuple[str, ...] = ()
    before: str = ""
    references: tuple[str, ...] = ()
    needed: date | None = None  # Our deadline, which is nobody's promise.


@dataclass(frozen=True, slots=True)
class Who:
    """What a line says about a party."""

    name: str
    addresses: tuple[str, ...] = ()
    label: str = ""  # "vendor", "landlord".
    via: str = ""
    person: str = ""  # Whose the first address is.


@dataclass(frozen=True, slots=True)
class Typed:
    """One line, and what it says: a wait, a party, both or neither."""

    text: str
    owed: Owed | None = None
    party: Who | None = None
    problem: str = ""  # What is wrong in it. The rest may still have been read.
    is_guess: bool = False  # Nothing shows which of its fields is the party.


@dataclass(slots=True)
class Lines:
    typed: list[Typed] = field(default_factory=list)
    target: date | None = None

    @property
    def owed(self) -> list[Owed]:
        return [each.owed for each in self.typed if each.owed]

    @property
    def parties(self) -> list[Who]:
        return [each.party for each in self.typed if each.party]

    @property
    def unread(self) -> list[str]:
        return [each.text for each in self.typed if not (each.owed or each.party)]


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_BULLET = _pattern(r"^(?:[-*•·–—▪◦>]+ ?|\(?\d{1,3}[.)] |\[[ x]?\] )+")
_SETTING = _pattern(r"(?P<name>time ?zone|zone|country|holidays) ?[:=] ?(?P<value>.+)")
_CHATTER = _pattern(
    r"(?:hi|hello|dear|thanks|thank you|many thanks|cheers|regards|kind regards|best|best regards)"
    r"\b[\w ,]{0,20}[.!]?"
    r"|(?:(?:hi|hello|hey)\b[^@]{0,12}[,.!] )?(?:here['’]?s|here (?:is|are)|these are|let me know) [^@:]*"
    r"|(?:please )?(?:see|find|schedule|file|plan)?\b.{0,20}\battached.{0,20}|[^@\d]{0,60}:|\W*"
    r"|(?:who|party)\W+(?:what|item)\W+(?:when|by when|date|due)\W*"
)
_TARGET = _pattern(
    r"(?:(?:our |the )?(?:target|deadline|goal)(?: date| finish)?"
    r"|(?:(?:we|i)(?: are|['’]re)? )?(?:(?:want|need|aim|plan|hope|have|\w+ing) to |must )?(?:be )?"
    r"(?:open|finish|launch|move[ -]in|go[ -]live)|(?:(?:target|grand|store|planned) )?"
    r"(?:opening|handover|completion)(?: day| date)?|(?:finish|target open) date)"
)
_HANDING = _pattern(r"^(?:deliver|send|issue|provide|supply|give|ship|grant|get|do)s? (?:us |me )?")
_LABELS = "routine|vendor|supplier|binding|landlord|utility|lender|regulator|authority"
_LABEL = _pattern(
    rf"\((?:our |the |a )?({_LABELS})\)|(?<=\w),? (?:is|are) (?:our|the|a) ({_LABELS})\b(?! \w)"
    r"|(?:,| [-–—|]) (vendor|supplier)(?=,| [-–—|]|$)"
)
_VIA = _pattern(r"[ ,(]+via ([^,;|()–—:]+?)(?:\)|(?= - |[,;|–—:]| owes?\b| by\b|$))")
_LINK = _pattern(
    r"(?:^|[ ,(]+)(?P<word>after|following|before|ahead of|blocks|holds up) (?P<steps>[^;|()]+)\)?"
)
_PHONE = _pattern(
    r"(?:\b(?:tel|ph|phone|cell|mobile)\b[.:]? ?)?\+?(?<![\w-])\(?\d{3,5}\)?[ .-]\d{3}[ .-]?\d{3,4}\b"
)
_CONTACT = re.compile(rf"(?i:contact(?: is)?|attn|ask for|talk to|speak to|c/o|rep(?: is)?)[.:]? ({PERSON})")
_PERSON_AFTER_LABEL = re.compile(rf"((?i:\((?:{_LABELS})\))) (?=(?:{PERSON}) \S+@)")
_PERSON_AT = re.compile(rf"(?P<person>{PERSON}) (?:at|@|from) (?P<firm>.+)")
_LEGAL_FORM = _pattern(r", (?=(?:inc|llc|ltd|llp|co)\b)")
_ARTICLE = re.compile(r"^(?!The [A-Z])(?i:the|a|an|our|their) ")  # "The Oven Company" is a name.
_ASIDE = _pattern(r"^(?:(?:i|we) (?:think|believe|guess|hope)|also|and|oh and|plus|fyi),? ")
# Small letters only: "Once Upon a Tile" is a name.
_REMARK = re.compile(
    r" (?:some ?time|soon|eventually|probably|hopefully|maybe|no (?:date|eta|idea|word)|not (?:sure|yet)"
    r"|tb[cd]|once|when|whenever|if|but|though|because|which|who|they|(?:in|by|around|this|next|early|late)"
    r"(?: the)? (?:spring|summer|autumn|fall|winter|(?:new )?year))\b.*"
)
_RUNS_ON = re.compile(r"[A-Z]\S*(?: [a-z]\S*){3,}$")
_ROLE_FIRST = _pattern(
    rf"^(?:the |our )?(?P<role>{_LABELS}) \((?P<firm>[^(),]+)(?:, (?P<person>[^(),]+))?,? ?\)"
)
_SENT_TO = _pattern(
    r",? (?:was |were )?(?P<verb>submitted|filed|ordered|applied for|requested|sent) (?:to|with|from|at) "
    r"(?P<who>[^,;|\d]+?)(?: on | (?=\d)|(?=[,;|])|$)"
)


def settings_in(text: str) -> dict[str, str]:
    """`zone` and `country`, where lines give them."""
    found = filter(None, (_SETTING.fullmatch(_tidy(line)) for line in text.splitlines()[:MAX_LINES]))
    return {"zone" if "zone" in each["name"].lower() else "country": each["value"].strip() for each in found}


def read_lines(text: str, today: date, country: str, known: Collection[str] = ()) -> Lines:
    """`known` holds the names of parties, which settles "oven - Oven Works" against "Oven Works - oven"."""
    lines = [line for line in map(_tidy, _unwrapped(text, today, country)) if line]
    if len(lines) > MAX_LINES:
        raise UserError(f"That is more than {MAX_LINES} lines. Attach them as a workbook or a .csv file.")
    found = Lines()
    for line in lines:
        # "Best Buy, TV, 3 May" looks like a sign-off but for its date.
        if _SETTING.fullmatch(line) or (_CHATTER.fullmatch(line) and not re.search(r"\d", line)):
            continue
        if len(line) > LONGEST_LINE:
            found.typed.append(Typed(line[:LONGEST_LINE], problem="It is too long to read as one wait."))
        elif target := _target(line, today, country):
            found.target = target
        else:
            names = {stems(name) for name in (*known, *(party.name for party in found.parties))}
            found.typed.append(_read(line, today, country, names, thing_first=False))
    sure = [(each.text.casefold(), each.owed) for each in found.typed if each.owed and not each.is_guess]
    thing_first = sum(text.find(o.what.casefold()) < text.find(o.who.casefold()) for text, o in sure if o.who)
    if 2 * thing_first > len(sure):  # People keep to one order.
        found.typed = [_read(e.text, today, country, (), True) if e.is_guess else e for e in found.typed]
    return found


def _unwrapped(text: str, today: date, country: str) -> list[str]:
    """Mail programs break a long line at about 72 characters. Its tail is too slight to be a wait."""
    lines: list[str] = []
    last = ""
    for line in map(str.strip, text.splitlines()):
        is_full = len(last) <= _WRAPPED_AT[1] and len(f"{last} {line.partition(' ')[0]}") > _WRAPPED_AT[0]
        may_go_on = line and is_full and not (_BULLET.match(line) or _SETTING.fullmatch(line))
        if may_go_on and _is_a_tail(last, line, bool(_target(line[:LONGEST_LINE], today, country))):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
        last = line
    return lines


def _is_a_tail(last: str, line: str, is_target: bool) -> bool:
    rest = without_dates(re.sub(r"\S+@\S+", "", without(REFERENCE, f" {line}")))
    is_unfinished = re.search(r"(?:[,(-]| (?:by|the|of|from|for|to|and|should|have|it|due))$", last)
    if is_target:  # "…, due June 4," may go on with "deadline July 2".
        return bool(is_unfinished) and line[0].islower()
    return bool(is_unfinished) or all(map(is_talk, re.split(r"[,;()\d]", rest)))


def _tidy(line: str) -> str:
    return _BULLET.sub("", " ".join(line.strip().replace("\t", " | ").split())).strip("| ")


def _target(line: str, today: date, country: str) -> date | None:
    with suppress(UserError):
        dated = split_date(line, today, country)
        if dated.days and _TARGET.fullmatch(dated.before) and is_talk(dated.after):
            return dated.days[1]
    return None


def _read(
    text: str, today: date, country: str, known: Collection[frozenset[str]], thing_first: bool
) -> Typed:
    problem = ""
    try:
        line, addresses = split_addresses(_PERSON_AFTER_LABEL.sub(r"\1 contact ", _ASIDE.sub("", text)))
    except UserError as error:
        line, addresses, problem = re.sub(r"[<(]?[^\s(]+@[^\s,]+", "", text), [], str(error)
    references = references_in(line)
    line = _SENT_TO.sub(r", \g<who>, \g<verb> ", _ROLE_FIRST.sub(_role_last, line))
    line = _LEGAL_FORM.sub(" ", without(_PHONE, without(REFERENCE, line)))
    label, via, contact = _LABEL.search(line), _VIA.search(line), _CONTACT.search(line)
    if label:
        known = {*known, stems(SEPARATOR.split(line[: label.start()])[-1])}
    line = without(_CONTACT, without(_VIA, without(_LABEL, line)))
    party = Who(
        "",
        tuple(addresses),
        label[label.lastindex or 0].lower() if label else "",
        _name(via[1]) if via else "",
    )
    try:
        dated, needed = split_due(line, today, country)
    except UserError as error:
        dated, needed, problem = split_due(without_dates(line), today, country)[0], None, str(error)
    rest = " ".join(" | ".join(filter(None, (dated.before, dated.after))).split())
    links = {each["word"].lower(): trimmed(each["steps"]) for each in _LINK.finditer(rest)}
    parts, person = without_person(fields_of(trimmed(without(_LINK, rest))), addresses)
    who, what, is_guess = who_and_what(parts, known, addresses, thing_first)
    if at := _PERSON_AT.fullmatch(who):
        who, person = at["firm"], at["person"]
    party = replace(party, person=contact[1] if contact else person)
    if not what and parts:
        name, is_dated = ", ".join(parts), bool(dated.days or needed)
        if party != Who("") and not is_dated and not THING.search(name):
            return Typed(text, None, replace(party, name=_name(name)), problem)
        if addresses:
            who, what = firm_at(addresses[0]), name
        elif dated.is_length:
            who, what = "we", name  # "Fit-out, 3 weeks".
    who, what = _REMARK.sub("", who), _REMARK.sub("", what)
    if _RUNS_ON.search(who) and not problem:
        problem = f"I took all of “{who}” for the party's name."
    who, what = _name(who), _name(_HANDING.sub("", what) if not US.fullmatch(who) else what)
    if not (who and what) or (is_talk(who) and not US.fullmatch(who)):
        return Typed(text, problem=problem)
    who = "" if US.fullmatch(who) else who
    after = links.pop("after", "") or links.pop("following", "")
    takes = dated.phrase if dated.is_length and (after or not who) else ""
    earlier = tuple(filter(None, re.split(r", ?(?:and )?| and | & ", after)))
    later = next(iter(links.values()), "")
    owed = Owed(who, what, None if takes else dated.days, takes, earlier, later, references, needed)
    return Typed(text, owed, replace(party, name=who) if who else None, problem, is_guess)


def _role_last(match: re.Match[str]) -> str:
    """Turns "Landlord (Quay Estates, Pat Doyle)" into the usual order."""
    return f"{match['firm']} ({match['role']})" + (f" contact {match['person']}" if match["person"] else "")


def _name(words: str) -> str:
    return sentence_case(trimmed(_ARTICLE.sub("", trimmed(words))))
