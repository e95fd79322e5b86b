"""The outside firms in some mail: their names, their people and, where it shows, their class. Pure."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from bot.model.letter import Forward
from bot.workflow.commands.names import firm_at, home_of, is_a_firm, is_at_domain, is_persons_address
from bot.workflow.commands.owed import Who
from bot.workflow.commands.parties import evident_class, may_bind
from bot.workflow.commands.phrases import stems, trimmed

MAX_CONTACTS = 4
_SIGNATURE_LINES = 12
_NO_REPLY = re.compile(r"no[._-]?reply|do[._-]?not[._-]?reply|notifications?@|mailer-daemon|postmaster")
_CAPITALISED = r"[A-Z][\w'’&-]*"
_PROPER_NAME = re.compile(rf"{_CAPITALISED}(?: (?:(?:of|&|and|\d+) )?{_CAPITALISED}){{0,5}}")
_AUTHORITY = re.compile(rf"\b(?:City|Town|County|Borough|Village|Township) of {_CAPITALISED}")
_DESK = re.compile(
    r"(?: (?:sales|orders?|desk|team|support|accounts|billing|logistics|dispatch|office|scheduling|customer"
    r"|service|e?permits|portal|notifications?))+$",
    re.IGNORECASE,
)
_JOB = re.compile(
    r"\b(?:manager|director|engineer|coordinator|technician|examiner|inspector|officer|rep|representative|owner"
    r"|president|estimator|planner|specialist|executive|assistant|thanks|regards|best|cheers|sincerely|sent|hi"
    r"|hello|dear)\b",
    re.IGNORECASE,
)
_A_UNIT = re.compile(r"\w+ (?:Department|Dept|Services|Engineering|Operations|Division)")
_GOVERNMENT = re.compile(r"\.(?:gov|gouv)(?:\.|$)")


def firm_of(addresses: Sequence[str], mails: Sequence[Forward]) -> list[Who]:
    """One for each contact, the last to write first. `mails` are the firm's own, oldest first."""
    name = _name(addresses[0], mails)
    label = _label(name, addresses[0], mails)
    people = {each.sender: each.sender_name for each in mails}
    named = (found for each in mails for found in re.findall(r"[\w.+-]+@[\w.-]+\w", each.text.lower()))
    theirs = [each for each in named if home_of(each) == home_of(addresses[0])]
    ordered = dict.fromkeys((*(each.sender for each in reversed(mails)), *addresses))
    contacts = [each for each in ordered if not _NO_REPLY.search(each)]
    contacts = contacts or [each for each in theirs if not _NO_REPLY.search(each)][:1]
    found = [Who(name, (each,), label, person=_person(people.get(each, ""), name)) for each in contacts]
    return found[:MAX_CONTACTS] or [Who(name, label=label)]


def _person(shown: str, firm: str) -> str:
    if _DESK.search(f" {shown}") or _JOB.search(re.split(r" [|(–-]", shown)[0]) or is_a_firm(shown):
        return ""
    last, comma, first = re.split(r" [|(–-]| (?:at|from|via) ", shown)[0].partition(", ")
    name = f"{first} {last}" if comma and " " not in last else last
    return "" if stems(name) & stems(firm) else name


def _name(address: str, mails: Sequence[Forward]) -> str:
    is_own_domain = home_of(address) != address
    scores: Counter[str] = Counter()
    for mail in mails[-10:]:
        for words, stands_alone in _proper_names(mail):
            authority = _AUTHORITY.search(words)
            name = authority[0] if authority else _DESK.sub("", words).removeprefix("The ")
            is_theirs = is_own_domain and is_at_domain(name, address)
            if _A_UNIT.fullmatch(name) and not is_theirs:
                continue
            is_firm = bool(authority) or is_a_firm(name)
            is_person = is_persons_address(name, [mail.sender]) or (name == mail.sender_name and not is_firm)
            if _JOB.search(name) or (is_person and not (is_firm or (is_theirs and name != mail.sender_name))):
                continue
            is_half = " " not in name and len(name) < len(firm_at(address))  # The "Tile" of "Tile order".
            if (is_theirs and not is_half) or (stands_alone and (is_theirs or is_firm or " " in name)):
                score = 4 * is_theirs + 2 * is_firm + 2 * stands_alone + (" " in name) + bool(authority)
                scores[name] = max(scores[name], score)
    shown = next((each.sender_name for each in reversed(mails) if each.sender_name), "")
    best, score = next(iter(scores.most_common(1)), ("", 0))
    if score > 3 or (best and not is_own_domain):
        return best
    names_it = shown and (not is_own_domain or is_at_domain(shown, address))
    return _DESK.sub("", shown) if names_it else firm_at(address)


def _proper_names(mail: Forward) -> Iterator[tuple[str, bool]]:
    """Each with whether it stands by itself in the From line or the signature."""
    for line in (mail.sender_name, *_signature(mail)):
        for part in re.split(r"[|,·•()]| [–—-] | (?:at|from) ", line):
            if _PROPER_NAME.fullmatch(name := trimmed(part.strip())):
                yield name, True
    for name in _PROPER_NAME.findall(f"{mail.subject}\n{mail.new_text[:2000]}"):
        yield name, False


def _signature(mail: Forward) -> list[str]:
    """The lines at the end of their own words, and those that were cut off below."""
    own = mail.new_text.strip().splitlines()
    below = mail.text.partition(own[-1])[2] if own else mail.text
    below = re.split(r"(?m)^(?:>|From:|On .* wrote:|-{3,} ?\w)", below)[0]
    return [*own[1:][-4:], *list(filter(None, below.splitlines()))[:_SIGNATURE_LINES]]


def _label(name: str, address: str, mails: Sequence[Forward]) -> str:
    """Never "vendor": only a member's word lets mail go to a party unasked."""
    signed = (line for each in mails[-3:] for line in _signature(each) if len(line) < 80)
    if _GOVERNMENT.search(address):
        return "regulator"
    if evident_class(name):
        return "binding" if evident_class(name) == evident_class("vendor") else ""
    return "binding" if any(map(may_bind, (name, *signed))) else ""
