"""Tells a firm from a person, a thing and an order number, by how each is written. Pure."""

import re
from collections.abc import Iterable

from bot.model.addresses import domain_of, is_free_mail

THING = re.compile(
    r"\b(?:deliver(?:y|ies)|permits?|consents?|approvals?|licen[cs]es?|certificates?|inspections?"
    r"|connections?|drawings?|reports?|surveys?|install(?:ation)?|quotes?|sign-?off|agreements?|meters?"
    r"|lease|letter|tests?|review|permission|submittals?|plans|circuit|upgrade|easement|wayleave|study|calcs"
    r"|hook-?up)$",
    re.IGNORECASE,
)
# Weaker than THING: a firm may be called "Bright Signs".
GOODS = re.compile(
    r"(?:\w+ )?(?:(?:window|door|counter|countertop|cabinet|tile|sign|light|fixture|oven|hood|cooler|freezer"
    r"|chair|elevator|lift|generator|transformer|panel|pump|boiler|chiller|sprinkler|alarm|appliance|unit)s?"
    r"|\w+ing|internet|fib(?:er|re)|furniture|millwork|signage|steel|glass|equipment|switchgear|hvac|carpet"
    r"|concrete)",
    re.IGNORECASE,
)
_FIRM = re.compile(
    r"\b(?:city|town|county|borough|village|state|township) of\b|\b(?:&|and) sons?\b"
    r"|\b(?:inc|llc|llp|ltd|limited|plc|gmbh|co|corp|corporation|company|group|bros|brothers|partners"
    r"|associates|council|county|authority|department|dept|district|marshal|landlord|properties|estates"
    r"|realty|holdings|management|bank|utilities|energy|electric|power|gas|water|telecom|communications"
    r"|networks|supply|supplies|systems|services|solutions|industries|works|engineering|engineers|architects"
    r"|consulting|contractors|construction|builders|mechanical|manufacturing|studio)\.?$",
    re.IGNORECASE,
)
_CODE = r"(?=[\w/.-]*\d\d)(?=[\w/.-]{3})[A-Za-z0-9]+(?:[/.-][A-Z0-9]+)*"
REFERENCE = re.compile(
    r"(?:^|[ ,(\[]+)(?:"
    r"(?P<order>(?:(?:P\.?O\.?|SO|WO|WR|SR) ?#?|[A-Z]{2,3}#) ?\d{3,}(?:-\d+)*\b)"
    rf"|(?i:ref(?:erence)?[.:]?|(?:order|application|case|ticket|job|record|quote|confirmation)? ?"
    rf"(?:no\.|number(?: is)?:?|ref\b\.?|#)) ?#?(?P<bare>{_CODE})"
    r"|(?:(?i:order|ticket|case|job) |#)(?P<number>\d{4,}(?:-\d+)*)\b(?![/.]\d)"
    r"|(?P<code>[A-Z]{1,5}\d{0,4}-(?:[A-Z]{1,4}-)?\d[\d-]{2,}[A-Z]?|[A-Z]{2,4}\d{5,}"
    r"|\d\d/\d{4,5}/[A-Z]{2,4})\b)[)\]]?"
)
_NO_FIRM = re.compile(r"(?:co|com|org|net|gov|ac|ci|[a-z]{2})")  # The "co" of acme.co.uk.


def references_in(words: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each[each.lastgroup or 0] for each in REFERENCE.finditer(words)))


def is_a_firm(words: str) -> bool:
    """ "Gas" alone is a thing, and so is "temporary power"; "Vale Gas" is a firm."""
    *others, last = words.split() or [""]
    is_named = bool(others) and (words.islower() or not last.islower() or " of " in words)
    return bool(_FIRM.search(words)) and (is_named or last.lower() in ("landlord", "council", "county"))


def home_of(address: str) -> str:
    """What colleagues' addresses share: the domain without its subdomains. At free mail, the address."""
    domain = domain_of(address)
    if is_free_mail(domain):
        return address
    labels = domain.split(".")
    at = max(len(labels) - 2, 0)
    while at and len(labels[-1]) == 2 and _NO_FIRM.fullmatch(labels[at]):
        at -= 1
    return ".".join(labels[at:])


def firm_at(address: str) -> str:
    """A name for want of a better one: "Oven Works" for sam@oven-works.example."""
    return re.sub(r"[-_]", " ", re.split(r"[.@]", home_of(address))[0]).title()


def is_at_domain(name: str, address: str) -> bool:
    """Whether the domain spells the name, a main word of it or its initials."""
    label, words = _letters(firm_at(address)), [_letters(word) for word in name.split()]
    if len(label) > 2 and (label in "".join(words) or label == "".join(word[:1] for word in words)):
        return len(label) > 3 or label in words or len(words) == len(label)
    return bool(words) and len(words[0]) > 3 and label.startswith(words[0])


def is_persons_address(name: str, addresses: Iterable[str]) -> bool:
    """Whether the words are a person's name that one of the mailboxes spells."""
    words = [_letters(word) for word in name.split()]
    if not name.istitle() or len(words) > 3 or THING.search(name) or is_a_firm(name):
        return False
    mailboxes = [
        each.partition("@")[0] for each in addresses if not is_at_domain(name, each) or "@" in home_of(each)
    ]
    return any(len(word) > 1 and word in mailbox for word in words for mailbox in mailboxes)


def _letters(word: str) -> str:
    return re.sub(r"[\W_]", "", word.casefold())
