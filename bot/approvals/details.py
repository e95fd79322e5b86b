"""Knows what stands under a name in a signature: a title, a company, an address, a way to reach them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from bot.approvals.courtesies import WORDS
from bot.approvals.names import PRONOUNS, Writer, is_proper, undotted, words_of


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_PARTS = _pattern(r" ?(?:[|•·,;¦◦▪]| [–—/.-] | // | :: | at | @ ) ?")
_LABEL = (
    r"(?:\b(?:t[eé]l|telephone|phone|ph|mobile|mob|cell|cel|office|off|direct|dir|dial|line|desk|main|work|fax"
    r"|ddi|did|dd|gsm|hp|toll|free|text|switchboard|whatsapp|wechat|teams|site|shop|e-?mail|web|website"
    r"|linkedin|[tpmcodfew])\b[ .:/#-]*|[☎📞📱✉🌐📧📠\ufe0f] ?)"
)
_EXTENSION = r"(?:x|ext|extn|extension|poste)[.:]? ?\d{1,6}"
_PHONE = r"(?!\d{4}-\d\d-\d\d\b|\d\d?[.-]\d\d?[.-]\d{4}\b)\+?(?:[ ().–-]{0,3}\d){7,15}"
_HOST = r"(?:[\w-]+\.)+[a-z]{2,}"
_CONTACT = _pattern(
    rf"{_LABEL}{{0,2}}[<\[(]?(?:{_PHONE}|\b{_EXTENSION}|(?:mailto:)?(?P<mail>[\w.+'-]+@{_HOST})"
    rf"|(?:https?://|www\.)\S+|(?P<host>{_HOST})(?:/\S*)?)[>\]]?(?: ?\({_LABEL}\)| {_LABEL}$)?"
)
_WEB_SITE = re.compile(r"\.(?:com|org|net|io|co|uk|ca|au|nz|ie|za|example)$")
_REGISTRATION = _pattern(
    rf"\b(?:(?:{'|'.join(WORDS['registers'])})\b[.:]? ?){{1,3}}(?:(?:no|number)[.:]* ?|# ?)?"
    r"(?:[a-z]{1,4}[ -]?)?"
    r"\d(?:[\d :/-]{2,18}\d|\d(?=[A-Z]{5}))(?-i:[A-Z\d]{0,20})|\b(?:an )?ISO \d{4,5}(?::\d{4})?"
    r"|\b(?-i:[A-Z]{2,4})\d{6,8}\b|#\d{4,}|\b[ABC]-\d\d?\b"
)
_BOAST = _pattern(
    r"\b(?:(?:safety|people|quality|clients?) (?:first|always)|100% (?=employee.owned)"
    r"|an? (?=certified\b|[\w -]+.owned\b)|b corp\w*"
    r"|(?:est|established|since)\.? (?:19\d\d|20[01]\d)|in.charge)\b"
    rf"|^(?:follow|find|connect with) (?:us|me) on (?=(?:{'|'.join(WORDS['media'])})\b)"
)
_UNIT = _pattern(
    r"\b(?:suite|ste|unit|floor|fl|level|lvl|building|bldg|block|tower|plot|room|p\.? ?o\.? box|box"
    r"|private bag|sector)\.? #?(?:\d+\w?|[a-h])\b|\b\d+(?:st|nd|rd|th) (?:floor|fl)\b|\b\d\d?/f\b|#\d+"
    r"|\b(?:ground|first|second|third) floor\b"
)
_STATE = "|".join(WORDS["states"]).upper()
_POSTCODE = re.compile(
    rf"\b(?:(?:{_STATE}) {{1,2}}\d{{4}}"
    r"|(?:[A-Z]{2} {1,2})?(?:\d{5}(?:-\d{4}|\d)?|[A-Z]\d[A-Z] ?\d[A-Z]\d)"
    r"|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[\dW] [A-Z\d]{4})\b"
)
_DISTRICT = re.compile(rf" (?:{_STATE}|\d{{1,4}})$")  # "Toronto ON", "Dublin 2".
_HOUSE_NUMBER = _pattern(
    r"(?:(?:a|add|address|registered office): |no\. ?(?=\d))?"
    r"(?:(?:\d{1,5}[a-z]?(?:[/–-]\d+)?|one) )?"
    r"(?:(?:[nsew]\.?|north|south|east|west) )?(?:\d+(?:st|nd|rd|th) )?"
)
_ROAD = _pattern(
    r"\w (?:road|street|avenue|boulevard|highway|house|(?:business|industrial) (?:park|estate))$"
)
_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?"
_HOUR = r"\d\d?(?:[:.]\d\d)? ?(?:[ap]m)?"
WORKING_DAYS = _pattern(
    r"(?:please note:? (?:that )?)?(?:(?:my |our )?(?:normal |usual )?"
    r"(?:working|office) (?:days|hours)(?: are|:)"
    rf"|i (?:normally |usually )?work) (?:(?:{_DAY}|{_HOUR}|to|and|from|through)\b[ ,.&/–-]*+){{2,12}}"
)
PLACES = WORDS["regions"] | WORDS["towns"]
_TITLE_WORDS = WORDS["beside_a_name"] | WORDS["roles"] | WORDS["fields"] | WORDS["media"] | PLACES
_FIRMS = WORDS["companies"] | WORDS["legal_forms"]
_KNOWN = _TITLE_WORDS | _FIRMS | WORDS["in_company_names"] | WORDS["streets"]


def parts_of(line: str) -> list[str]:
    return [part for each in _PARTS.split(line) if (part := each.strip(" *_~"))] or [line]


def are_details(parts: Sequence[str], writer: Writer, above: str, below: str) -> bool:
    """The lines above and below tell a company or a town by its place."""
    placed = _towns([*parts, *parts_of(below)[:1]]) | _employers([parts_of(above)[-1], *parts])
    return _is_slogan(" ".join(parts)) or all(part in placed or _is_detail(part, writer) for part in parts)


def _is_slogan(text: str) -> bool:
    words = words_of(text)
    return len(words) > 1 and WORDS["slogans"].issuperset(words)


def _is_detail(text: str, writer: Writer) -> bool:
    if _is_street(text) or _is_postal(text) or not without_contacts(text, writer).strip(" ."):
        return True
    rest = _UNIT.sub("", _REGISTRATION.sub("", PRONOUNS.sub("", undotted(text))))
    rest = _BOAST.sub("", rest)
    words = words_of(rest)
    if not words:
        return rest != text
    if "".join(words) in _TITLE_WORDS or _is_slogan(rest):
        return True
    projects = {*words_of(writer.projects)} - WORDS["never_in_a_name"]
    unknown = (word for word in writer.without_firm(words) if word not in _KNOWN and word not in projects)
    strange = [word for word in unknown if not writer.is_named(word)]
    if not strange:
        return len(words) > 1 or words[0] not in WORDS["in_company_names"] | WORDS["streets"]
    # One word of a firm's name may be unknown, but not beside its own name: "Rethink Acme Ltd".
    is_a_firm = words[-1] in _FIRMS and not any(map(writer.is_named, words[1:-1]))
    return is_a_firm and len(strange) <= 1 + ("&" in text) and is_proper(rest)


def _employers(parts: Sequence[str]) -> set[str]:
    """Just after a job title, "Ltd" and its like may follow any name."""
    after_title = (part for ahead, part in pairwise(parts) if WORDS["roles"] & {*words_of(ahead)[-1:]})
    return {part for part in after_title if is_proper(part) and WORDS["legal_forms"] & {*words_of(part)[-1:]}}


def without_contacts(text: str, writer: Writer, stand_in: str = "") -> str:
    return _CONTACT.sub(lambda found: stand_in if _is_theirs(found, writer) else found[0], text)


def _is_theirs(contact: re.Match[str], writer: Writer) -> bool:
    """Someone else's address at another domain may be where they want the mail sent instead."""
    mailbox, _, host = (contact["mail"] or contact["host"] or writer.domain).lower().rpartition("@")
    has_surname = any(len(name) > 3 and name in mailbox for name in words_of(writer.names)[1:])
    return host == writer.domain or has_surname or bool(not mailbox and _WEB_SITE.search(host))


def _is_street(text: str) -> bool:
    """Without a house number, "Close" and "Park" may be verbs."""
    street = _HOUSE_NUMBER.sub("", _UNIT.sub("", text).strip(), count=1)
    words = words_of(street)
    is_numbered = street != text and not WORDS["streets"].isdisjoint(words)
    return is_proper(street) and (is_numbered or bool(_ROAD.search(street)))


def _is_postal(text: str) -> bool:
    town, has_postcode = _POSTCODE.subn("", text, count=1)
    if has_postcode:
        return is_proper(town)
    town, has_district = _DISTRICT.subn("", f" {text}")
    return bool(has_district) and not text.isdigit() and PLACES.issuperset(words_of(town))


def _towns(parts: Sequence[str]) -> set[str]:
    """A town stands just before its postcode, state or country, or is the one word after a street."""
    placed = {
        ahead for ahead, part in pairwise(parts) if _is_postal(part) or part.lower() in WORDS["regions"]
    }
    placed |= {part for ahead, part in pairwise(parts) if _is_street(ahead) and " " not in part}
    return set(filter(is_proper, placed))
