"""The confidentiality notices and warnings that a company's server adds to its mail."""

import re
from collections.abc import Sequence
from itertools import takewhile

from bot.approvals.courtesies import without_thanks
from bot.approvals.names import Writer
from bot.approvals.stock import is_stock
from bot.mail.reading.gateways import without_insertions, without_warning

_LONGEST = 40  # Lines.
_LONGEST_TEXT = 3000
_LONGEST_SENTENCE = 600
_SHORTEST_WRAPPED = 40  # A shorter line does not run on into the next.
_HEADING = re.compile(
    r"\W*(?:(?:confidential(?:ity)?|privileged|legal|important|e-?mail|disclaimer|notice|note|statement|and"
    r"|warning|caution|external|wire|fraud|alert|cybercrime)\b\W*)+",
    re.IGNORECASE,
)
_LABEL = re.compile(rf"^{_HEADING.pattern}(?<=[:–—-] )", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<!\bInc)(?<!\bLtd)(?<!\b[Nn]o)[.!]+(?!\w)[\s,;]*")
# A "no" or a "not" that is in none of the phrases in which such notices use it.
_REFUSAL = re.compile(
    r"\bno\b(?![.:]* ?[a-z]{0,2}\d|\s+(?:liability|responsibility|warrant|guarantee|represent|employee|other"
    r"|way|longer|contract|right|action|confidentiality|privilege\b|virus))"
    r"|\b(?:do\s+not|don['’]t)\b(?!,?\s+(?:click|open|copy|read|disclose|use|forward|distribute|disseminate"
    r"|print|expect|feel|necessarily|accept|constitute|represent|reflect|guarantee|rely|retain|share|reply|respond|review"
    r"|take|store|save|provide|give|enter|know|recogni[sz]e|trust|often|usually|consent))",
    re.IGNORECASE,
)
_PROOFPOINT = re.compile(r"pfptBannerStart(.{0,2000}?)pfptBannerEnd", re.DOTALL)


def refusals_in_warnings(text: str) -> list[str]:
    """A "No" typed inside a gateway's warning, which is taken out of the text before it is read."""
    plain = without_insertions(text)
    warnings = [*_PROOFPOINT.findall(text), *plain.split(without_warning(plain) or "\0", 1)]
    return [found[0] for each in warnings for found in _REFUSAL.finditer(each)]


def banner_length(lines: Sequence[str], start: int, writer: Writer) -> int:
    """How many lines from `start` are a banner, which may be wrapped. 0 if none starts there."""
    if _HEADING.fullmatch(lines[start]):
        below = next((index for index in (start + 1, start + 2) if any(lines[index : index + 1])), None)
        length = _paragraph_length(lines[below : below + _LONGEST], writer) if below else 0
        return below - start + length if below and length else 0
    return _paragraph_length(lines[start : start + _LONGEST], writer)


def _paragraph_length(lines: Sequence[str], writer: Writer) -> int:
    """Up to the last line at which every sentence so far is a stock one."""
    length, unfinished = 0, ""
    for number, line in enumerate(takewhile(bool, lines), 1):
        text = f"{unfinished} {line}{'' if len(line) > _SHORTEST_WRAPPED else '.'}".strip()
        if len(text) > _LONGEST_TEXT:
            break
        *finished, unfinished = _SENTENCE_END.split(_LABEL.sub("", text))
        stated = [each for each in finished if without_thanks(each) and not _HEADING.fullmatch(each)]
        if len(unfinished) > _LONGEST_SENTENCE or not all(is_stock(each, writer) for each in stated):
            break
        if is_stock(unfinished, writer) if unfinished else stated or length:
            length = number
    return 0 if _REFUSAL.search("\n".join(lines[:length])) else length
