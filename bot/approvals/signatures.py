"""Tells what each line under a member's answer or command is. A line that is not recognised is a remark."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from hashlib import sha256
from itertools import pairwise

from bot.approvals.banners import banner_length, has_refusal
from bot.approvals.courtesies import WORDS, without_thanks

_LONGEST_LINE = 300
_LONGEST_SIGNATURE = 100  # Lines. Whatever follows is a remark.


class Line(Enum):
    COURTESY = auto()  # Thanks, a sign-off, a rule or a blank.
    NAME = auto()
    DETAIL = auto()  # A title, a company, or a way to reach them.
    BANNER = auto()
    REMARK = auto()


@dataclass(frozen=True, slots=True)
class Writer:
    """What is known of the member who wrote."""

    address: str = ""
    names: str = ""
    signature: frozenset[str] = frozenset()  # The `line_key` of each line that is known to be part of it.
    projects: str = ""  # Their names, which a title may hold.


def line_key(line: str) -> str:
    return sha256(" ".join(line.casefold().split()).encode(errors="replace")).hexdigest()[:16]


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_RULE = _pattern(r"[\s=~#+|*_–—-]*")
_PARTS = _pattern(r" ?(?:[|•·,;]| [–—/-] | at | @ ) ?")
_WORD = _pattern(r"[^\s.()/*_®™-]+")
_LABEL = (
    r"(?:(?:tel|telephone|phone|ph|mobile|mob|cell|office|direct|dial|line|desk|main|work|fax|ddi|e-?mail"
    r"|web|website|linkedin|[tpmcodfew])\b[ .:]*|[☎📞📱✉🌐\ufe0f] ?)"
)
_PHONE = (
    r"(?!\d{4}-\d\d-\d\d\b|\d\d?[.-]\d\d?[.-]\d{4}\b)\+?(?:[ ().-]{0,3}\d){7,15}(?: ?(?:x|ext\.?) ?\d{1,6})?"
)
_HOST = r"(?:[\w-]+\.)+[a-z]{2,}"
_CONTACT = _pattern(
    rf"{_LABEL}{{0,2}}[<\[]?(?:{_PHONE}|(?:mailto:)?(?P<mail>[\w.+'-]+@{_HOST})|(?:https?://|www\.)\S+"
    rf"|(?P<host>{_HOST})(?:/\S*)?)[>\]]?(?: ?\({_LABEL}\)| {_LABEL}$)?"
)
# A letter, or two that spell no word or note: not "NB", "PS" or "JK".
_ANY_INITIALS = _pattern(r"[b-hj-mo-pr-z]|(?!n|ps|pm|jk|cc|bc|fw|tm|wk|hr|bs)[b-df-hj-np-tv-xz]{2}")
_PRONOUNS = _pattern(r"\(?\b(?:she|he|they)(?: ?/ ?(?:hers?|him|his|they|them|theirs)){1,2}\)?")
_COMPANY_WORDS = WORDS["companies"] | WORDS["in_company_names"] | WORDS["fields"] | WORDS["streets"]
_PICTURE = _pattern(r"\[(?:(?:cid|image): ?[\w.@-]+|(?:[\w&]+ )?logo|image|linkedin|twitter|facebook)\]")
_UNIT = _pattern(
    r"(?:suite|ste\.?|unit|floor|level|building|p\.? ?o\.? box) #?\d+\w?|\d+(?:st|nd|rd|th) floor|#\d+"
)
_POSTCODE = re.compile(
    r"\b(?:(?:[A-Z]{2} )?\d{5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b"
)
_HOUSE_NUMBER = _pattern(r"(?:a: )?(?:\d{1,5}[a-z]?(?:-\d+)?|one) (?:[nsew]\.? )?(?:\d+(?:st|nd|rd|th) )?")
_COUNTRY = _pattern(r"usa?|u\.s\.a?\.?|uk|united (?:states|kingdom)|england|ireland|canada|australia")
_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?"
_HOUR = r"\d\d?(?:[:.]\d\d)? ?(?:[ap]m)?"
_WORKING_DAYS = _pattern(
    r"(?:please note:? (?:that )?)?(?:(?:my |our )?(?:normal |usual )?"
    r"(?:working|office) (?:days|hours)(?: are|:)"
    rf"|i (?:normally |usually )?work) (?:(?:{_DAY}|{_HOUR}|to|and|from|through)\b[ ,.&/–-]*+){{2,12}}"
)
_REGISTERED = _pattern(
    r"(?:(?P<company>[^.]{1,60}? (?:ltd|limited|plc|llp))[.,]? (?:is )?(?:a (?:limited )?company )?)?"
    r"registered in (?:england(?: (?:and|&) wales)?|scotland|(?:northern )?ireland)[.,]?"
    r"(?: (?:with |under )?(?:company |registered |registration )?"
    r"(?:no|number)[.:]* ?[a-z]{0,2}\d{5,8}[.,]?)?"
    r"(?: registered (?:office|address)(?: is| at)?:? (?P<office>.+?)\.?)?"
)


def classify(lines: Sequence[str], writer: Writer, trim: Callable[[str], str] = without_thanks) -> list[Line]:
    """Titles, companies and addresses count only below a name, where a signature has them."""
    lines = [" ".join(line.split()) for line in lines]
    kinds: list[Line] = []
    signed_off = named = False
    while (index := len(kinds)) < min(len(lines), _LONGEST_SIGNATURE):
        line = lines[index]
        rest = trim(line)
        signed_off = signed_off or bool(line.strip("*_") and line != rest)
        if _RULE.fullmatch(rest) or _is_bilingual_sign_off(line):
            kinds.append(Line.COURTESY)
        elif _is_registration(line, writer):
            kinds.append(Line.BANNER)
        elif length := banner_length(lines, index):
            kinds += [Line.BANNER] * length
        elif _PICTURE.fullmatch(line):
            kinds.append(Line.BANNER)
        else:
            below = lines[index + 1 : index + 3]
            above = lines[index - 1] if named else None
            kinds.append(_signature_line(rest, writer, above, below, signed_off or any(below)))
            if kinds[-1] is Line.REMARK and line_key(line) in writer.signature:
                kinds[-1] = Line.DETAIL
            named = named or kinds[-1] is not Line.REMARK
    return kinds + [Line.REMARK if line else Line.COURTESY for line in lines[len(kinds) :]]


def remarks_in(
    lines: Sequence[str], writer: Writer, trim: Callable[[str], str] = without_thanks
) -> list[str]:
    kinds = classify(lines, writer, trim)
    return [line.strip() for line, kind in zip(lines, kinds, strict=True) if kind is Line.REMARK]


def below_name(text: str, writer: Writer) -> list[str]:
    lines = text.splitlines()[1:]
    kinds = classify(lines, writer)
    return [line.strip() for line in lines[kinds.index(Line.NAME) + 1 :]] if Line.NAME in kinds else []


def may_instruct(line: str) -> bool:
    return not WORDS["never_in_a_name"].isdisjoint(_words(line))


def opens_with_sign_off(lines: Sequence[str], writer: Writer) -> bool:
    """Or with the member's own name. A name with a comma after it greets somebody."""
    first = next((line.strip() for line in lines if line.strip()), "")
    rest = without_thanks(first)
    if not rest:
        return True
    name = _PARTS.split(rest)[0]
    is_signed = rest != first or set(_words(name)) <= set(_words(writer.names))
    return is_signed and not rest.endswith((",", ":")) and _is_name(name, writer, in_place=True)


def _signature_line(
    line: str, writer: Writer, above: str | None, below: Sequence[str], in_place: bool
) -> Line:
    """`above` is the line before it, if the signature has begun."""
    named = above is not None
    if len(line) > _LONGEST_LINE:
        return Line.REMARK
    parts = [part for each in _PARTS.split(line) if (part := each.strip(" *_~"))] or [line]
    is_name = _is_name(parts[0], writer, in_place or len(parts) > 1)
    if not (is_name or named or line.lower() == writer.address):
        return Line.REMARK
    placed = _towns(parts, below) | _employers([_PARTS.split(above or "")[-1], *parts])
    if all(_is_detail(part, writer) or part in placed for part in parts[is_name:]):
        return Line.NAME if is_name and not named else Line.DETAIL
    return Line.DETAIL if _WORKING_DAYS.fullmatch(line) else Line.REMARK


def _is_bilingual_sign_off(line: str) -> bool:
    halves = line.split(" / ")
    return len(halves) == 2 and all(half[:1].isalpha() and not without_thanks(half) for half in halves)


def _is_registration(line: str, writer: Writer) -> bool:
    found = _REGISTERED.fullmatch(line) if len(line) <= _LONGEST_LINE and not has_refusal(line) else None
    if not found or (found["company"] and not _is_detail(found["company"], writer)):
        return False
    parts = _PARTS.split(found["office"]) if found["office"] else []
    return all(_is_address(part) or part in _towns(parts, ()) for part in parts)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'"))


def _is_name(text: str, writer: Writer, in_place: bool) -> bool:
    """Their own name or initials; or a common given name, with a surname only where a signature stands."""
    on_record = _words(writer.names)
    own = {*on_record, *_words(writer.address.partition("@")[0])}
    initials = {name[0] for name in own}
    text = _PRONOUNS.sub("", text)
    letters = "".join(_words(text))
    is_own_initials = 0 < len(letters) <= 3 and set(letters) <= initials
    if text.isupper() and (is_own_initials or _ANY_INITIALS.fullmatch(letters)):
        return letters not in WORDS["never_in_a_name"] and letters != "n"
    text = " ".join(word for word in _WORD.findall(text) if word.lower() not in WORDS["beside_a_name"])
    words = _words(text)
    if not words or not all(word.replace("'", "").isalpha() for word in words):
        return False
    if all(word in own or word in initials for word in words):
        return words != ["n"]
    given, *others = words
    surnames = [word for word in others if word not in own and len(word) > 1]
    if not (given in WORDS["given_names"] or given in own or _is_short_for(given, on_record)):
        return False
    return not others or (_is_proper(text) and len(surnames) <= in_place)


def _is_short_for(name: str, on_record: Sequence[str]) -> bool:
    """As Xio is for Xiomara, and Jordy for Jordan."""
    start = re.sub(r"(?:y|ie)$", "", name)
    return len(start) > 2 and not may_instruct(name) and "".join(on_record[:1]).startswith(start)


def _is_proper(text: str) -> bool:
    """A few capitalised words, as a surname, a company or a town has."""
    words = [word for word in _WORD.findall(text) if word not in ("&", "and", "of", "upon")]
    is_capitalised = all(re.fullmatch(r"[\w'’&]+", word) and word[0].isupper() for word in words)
    return len(words) <= 4 and is_capitalised and not may_instruct(text)


def _is_detail(text: str, writer: Writer) -> bool:
    words, domain = _words(text), writer.address.partition("@")[2]
    if not words:
        return False
    if (
        _PRONOUNS.fullmatch(text)
        or (len(words) > 1 and set(words) <= WORDS["slogans"])
        or "".join(words) in WORDS["beside_a_name"]
        or set(words) <= WORDS["beside_a_name"] | WORDS["roles"] | WORDS["fields"]
        or set(words) <= WORDS["fields"] | ({*_words(writer.projects)} - WORDS["never_in_a_name"])
    ):
        return True
    return _is_company(text, domain) or _is_address(text) or _is_contact(text, domain, writer.names)


def _is_company(text: str, domain: str) -> bool:
    """Named as their domain is, or one unknown word among those of a company: not "Rethink Acme Ltd"."""
    words, ours = [word for word in _words(text) if word != "&"], domain.partition(".")[0].replace("-", "")
    own_length = next((n for n in range(1, len(words) + 1) if "".join(words[:n]) == ours), 0)
    strange = [word for word in words[own_length:] if word not in _COMPANY_WORDS]
    if own_length:
        return not strange
    is_all_known = len(words) > 1 and not strange and words[0] in WORDS["in_company_names"]
    ends_as_one = is_all_known or (bool(words) and words[-1] in WORDS["companies"])
    has_one_name = len(strange) <= 1 + ("&" in text)
    return ends_as_one and has_one_name and _is_proper(text)


def _employers(parts: Sequence[str]) -> set[str]:
    """Just after a job title, a company may have any name."""
    after_title = (part for ahead, part in pairwise(parts) if WORDS["roles"] & {*_words(ahead)[-1:]})
    return {part for part in after_title if _is_proper(part) and WORDS["companies"] & {*_words(part)[-1:]}}


def _is_address(text: str) -> bool:
    return bool(_COUNTRY.fullmatch(text)) or _is_street(text) or _is_postal(text)


def _is_contact(text: str, domain: str, names: str) -> bool:
    """Someone else's address at another domain may be where they want the mail sent instead."""
    surnames = [name for name in _words(names)[1:] if len(name) > 3]
    for found in _CONTACT.finditer(text):
        host = (found["mail"] or found["host"] or domain).rpartition("@")[2].lower()
        is_web_site = found["host"] and re.search(r"\.(?:com|org|net|io|co|uk|example)$", host)
        is_theirs = any(name in (found["mail"] or "").lower().partition("@")[0] for name in surnames)
        if host != domain and not (is_web_site or is_theirs):
            return False
    return not _CONTACT.sub("", text).strip(" .")


def _is_street(text: str) -> bool:
    number = _HOUSE_NUMBER.match(text)
    street = _UNIT.sub("", text[number.end() :]) if number else ""
    return bool(_UNIT.fullmatch(text)) or (
        _is_proper(street) and not WORDS["streets"].isdisjoint(_words(street))
    )


def _is_postal(text: str) -> bool:
    return bool(_POSTCODE.search(text)) and _is_proper(_POSTCODE.sub("", text, count=1))


def _towns(parts: Sequence[str], below: Sequence[str]) -> set[str]:
    """A town stands just before a postcode, or is the one word after a street."""
    following = [*parts, *_PARTS.split(below[0])[:1]] if below else parts
    placed = {part for part, behind in pairwise(following) if _is_postal(behind)}
    placed |= {part for ahead, part in pairwise(parts) if _is_street(ahead) and " " not in part}
    return set(filter(_is_proper, placed))
