"""The confidentiality notices and warnings that a company's server adds to its mail."""

import re
from collections.abc import Sequence
from itertools import takewhile

from bot.approvals.courtesies import WORDS
from bot.mail.reading.gateways import without_insertions, without_warning

_LONGEST = 40  # Lines.
_LONGEST_TEXT = 3000
_LONGEST_SENTENCE = 600
_SHORTEST_WRAPPED = 40  # A shorter line does not run on into the next.
_HEADING = re.compile(
    r"\W*(?:(?:confidential(?:ity)?|privileged|legal|important|e-?mail|disclaimer|notice|note|statement|and"
    r"|warning|caution|external)\b\W*)+",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"\W*(?:this|the|if you|any|please (?:consider|note|notify)|registered|confidential|privileged|legal"
    r"|notice|important|disclaimer|warning|caution|external|e-?mail|it (?:is|may)|unauthori|we "
    r"|[\w&., ]{1,60} registered)",
    re.IGNORECASE,
)
_STOCK_PHRASE = re.compile(
    r"intended (?:recipient|solely|only|for|exclusively|addressee)|addressee|sole use|in error|by mistake"
    r"|(?:may (?:also )?(?:be|contain)|contains?|is|are)(?: \w+,?){0,3} (?:confidential|privileged)"
    r"|prohibited|forbidden|unlawful|unauthori[sz]ed|(?:notify|contact|inform) the sender|virus|liability"
    r"|legally binding|if you are not the"
    r"|(?:delete|destroy) (?:it|this (?:e-?mail|message)) (?:from|immediately)"
    r"|(?:views|opinions) (?:expressed|presented)|registered (?:in|office|number)|consider the environment"
    r"|originated (?:from )?outside|click (?:on )?(?:any )?links|(?:delete|destroy) (?:all|any) copies"
    r"|(?:copy|disclose|distribute|disseminate),? (?:or |\w+, )",
    re.IGNORECASE,
)
# A person may well type "This is confidential".
_ABOUT_MAIL = re.compile(
    r"mail|message|communication|transmission|recipient|sender|registered", re.IGNORECASE
)
_COMPANY = re.compile(r"(?:[A-Z][\w'’]*,? (?:& )?){1,3}(?:Ltd|Limited|Inc|LL[CP]|PLC|plc|Corp\w*|Group)\b")
_SENTENCE_END = re.compile(r"(?<!\bInc)(?<!\bLtd)(?<!\bNo)[.!]+(?!\w)[\s,;]*")
_WORD = re.compile(r"[^\W\d_]+|[?👎❌⛔🛑🚫]")
# A "no" or a "not" that is in none of the phrases in which such notices use it.
_REFUSAL = re.compile(
    r"\bno\b(?![.:]* ?[a-z]{0,2}\d|\s+(?:liability|responsibility|warrant|guarantee|represent|employee|other"
    r"|way|longer|contract|right|action|confidentiality|privilege\b|virus))"
    r"|\b(?:do\s+not|don['’]t)\b(?!,?\s+(?:click|open|copy|read|disclose|use|forward|distribute|disseminate"
    r"|print|necessarily|accept|constitute|represent|reflect|guarantee|rely|retain|share|reply|respond|review"
    r"|take|store|save|provide|give|enter|know|recogni[sz]e|trust|often|usually|consent))",
    re.IGNORECASE,
)
_PROOFPOINT = re.compile(r"pfptBannerStart(.{0,2000}?)pfptBannerEnd", re.DOTALL)


def refusals_in_warnings(text: str) -> list[str]:
    """A "No" typed inside a gateway's warning, which is taken out of the text before it is read."""
    plain = without_insertions(text)
    warnings = [*_PROOFPOINT.findall(text), *plain.split(without_warning(plain) or "\0", 1)]
    return [found[0] for each in warnings for found in _REFUSAL.finditer(each)]


def has_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text))


def banner_length(lines: Sequence[str], start: int) -> int:
    """How many lines from `start` are a banner, which may be wrapped. 0 if none starts there."""
    if not _OPENING.match(lines[start]):
        return 0
    if _HEADING.fullmatch(lines[start]):
        below = next((index for index in (start + 1, start + 2) if any(lines[index : index + 1])), None)
        length = _paragraph_length(lines[below : below + _LONGEST]) if below else 0
        return below - start + length if below and length else 0
    return _paragraph_length(lines[start : start + _LONGEST])


def _paragraph_length(lines: Sequence[str]) -> int:
    """Up to the last line at which every sentence so far is a stock one."""
    length, unfinished, is_about_mail = 0, "", False
    for number, line in enumerate(takewhile(bool, lines), 1):
        text = f"{unfinished} {line}{'' if len(line) > _SHORTEST_WRAPPED else '.'}".strip()
        if len(text) > _LONGEST_TEXT:
            break
        *finished, unfinished = _SENTENCE_END.split(text)
        stated = [
            each
            for each in finished
            if each.lower() not in ("", "thank you") and not _HEADING.fullmatch(each)
        ]
        if len(unfinished) > _LONGEST_SENTENCE or not all(map(_is_stock, stated)):
            break
        is_about_mail = is_about_mail or any(map(_ABOUT_MAIL.search, (*stated, unfinished)))
        if is_about_mail and (not unfinished or _is_stock(unfinished)):
            length = number
    return 0 if has_refusal("\n".join(lines[:length])) else length


def _is_stock(sentence: str) -> bool:
    """It has a stock phrase, and every word but a company's name is one that such notices use."""
    words = _WORD.findall(_COMPANY.sub("", sentence).lower())
    return bool(_STOCK_PHRASE.search(sentence)) and WORDS["notices"].issuperset(words)
