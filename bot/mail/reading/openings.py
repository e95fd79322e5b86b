"""The lines by which a mail program opens an earlier message: a banner, a header block or "Ann wrote:"."""

import re

from bot.mail.reading.attributions import attribution_at
from bot.mail.reading.header_blocks import header_block, run_on_fields
from bot.mail.reading.languages import any_of, words
from bot.mail.reading.limits import MAX_OPENING_CHARACTERS
from bot.mail.reading.lotus_notes import notes_header
from bot.mail.reading.marks import GROUPWISE, INVISIBLE, Opening, is_quoted, next_filled

_RULES = "-_=—–‐*#"
_RULE_STARTS = ("--", "- -", "__", "==", "—", "‐‐")
_BANNER = re.compile(
    rf"(?:[{_RULES}]++\s?)*+(?:(?P<forwarded>{any_of('forwarded')}|forwarded by\b.*?(?=--|$))"
    rf"|{any_of('original')})(?: from (?P<author>.*?)(?=\s--))?\s?(?:[:：]|[{_RULES}]++|$)\s*+",
    re.IGNORECASE,
)
_BARE_BANNERS = words("original") - {"original"}
_ANY_BANNER = re.compile(r"-{3,}+[^-].{3,80}---")
_REPLY_ABOVE = re.compile(
    r"\W++(?:please )?(?:type your |write your )?reply above this line\W+", re.IGNORECASE
)
_JOINED_ON = re.compile(
    r"(\bOn (?:\w{3,9},? ){0,2}\d[^<>]{5,100}<[^<> ]{3,100}> ?wrote:"
    r"|(?<!-)-{5,10} ?Original message ?-----.*)"
)


def unjoined(line: str) -> list[str]:
    """Some phones run the sender's words, the opening and the earlier words together in one line."""
    if is_quoted(line):
        return [line]
    pieces = _JOINED_ON.split(line, maxsplit=1)
    is_joined = len(pieces) > 1 and any(piece.strip(_RULES + INVISIBLE) for piece in pieces[::2])
    return [piece for piece in pieces if piece.strip()] if is_joined else [line]


def opening_at(lines: list[str], index: int) -> Opening | None:
    line = lines[index].strip(INVISIBLE)
    if not line:
        return None
    has_colon = ":" in line or "：" in line
    may_be_banner = has_colon or line[0] in _RULES or line.lower() in _BARE_BANNERS
    if may_be_banner and (opening := _banner(line, lines, index)):
        return opening
    if has_colon and (opening := header_block(lines, index)):
        return opening
    if len(line) > MAX_OPENING_CHARACTERS:
        return None
    if ("@" in line or "/" in line) and line[-1] not in ":." and (opening := notes_header(lines, index)):
        return opening
    return attribution_at(lines, index)


def _banner(line: str, lines: list[str], index: int) -> Opening | None:
    if GROUPWISE.match(line):
        return Opening(index + 1, attribution=line.strip("> "))
    if _REPLY_ABOVE.fullmatch(line, 0, MAX_OPENING_CHARACTERS):
        return Opening(index + 1, is_reply_marker=True)
    banner = _BANNER.match(line, 0, MAX_OPENING_CHARACTERS)
    if not banner and not _ANY_BANNER.match(line):
        return None
    says_forwarded = bool(banner and banner["forwarded"])
    rest = line[banner.end() :] if banner else ""
    if len(fields := run_on_fields(rest)) > 1:
        return Opening(index + 1, fields, says_forwarded=says_forwarded)
    if rest and line[0] not in _RULES:
        return None  # "Forwarded message: see below" is the sender's.
    if block := header_block(lines, next_filled(lines, index + 1), announced=banner is not None):
        return Opening(block.end, block.fields, says_forwarded=says_forwarded)
    if not banner or not (line.lstrip("*").startswith(_RULE_STARTS) or (says_forwarded and not rest)):
        return None
    fields = {"from": banner["author"]} if banner["author"] else {}
    return Opening(index + 1, fields, rest[:MAX_OPENING_CHARACTERS], says_forwarded)
