"""The lines by which a mail program opens an earlier message: a banner, a header block or "Ann wrote:"."""

import re
from dataclasses import dataclass, field

from bot.mail.reading.blocks import CLOCK, INVISIBLE, Fields, header_block, run_on_fields
from bot.mail.reading.headers import ADDRESS
from bot.mail.reading.languages import any_of
from bot.mail.reading.notes import notes_header

_LONGEST_LINE = 400  # Of a banner or an attribution. No pattern below sees more, so all stay linear.
_COLONS = (":", "：")
_RULES = "-_=—–‐*#"
_BANNER = re.compile(
    rf"(?P<rule>[{_RULES}]++\s?)?(?:(?P<forwarded>{any_of('forwarded')}|forwarded by\b.*?(?=--|$))"
    rf"|{any_of('original')})(?: from (?P<author>.*?)(?=\s--))?\s?(?:[:：]|[{_RULES}]++|$)\s*+",
    re.IGNORECASE,
)
_ANY_BANNER = re.compile(r"-{3,}+[^-].{3,80}---")
_WROTE = re.compile(rf"(?<![a-z]){any_of('wrote')}(?![a-z]| to | that | back)", re.IGNORECASE)
_ENDS_IN_WROTE = re.compile(rf"{_WROTE.pattern}$", re.IGNORECASE)
_ON = re.compile(rf"[-\s]*+{any_of('on')}[\s,\d]", re.IGNORECASE)
_DATED = re.compile(r"[0-9](?:(?<=[12])[09]\d\d(?!\d)|[-/.] ?\d\d?[-/.] ?\d\d|:\d\d)")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_ENDS_IN_ADDRESS = re.compile(r"@[\w.-]++[\s>)\]]*+[:：]?$")
_GROUPWISE = re.compile(r">>> [^>]{1,150}(?:> )?[\d/.-]{6,10} [\d:]{4,8}(?: [AP]M)? >>>")
_REPLY_ABOVE = re.compile(
    r"\W++(?:please )?(?:type your |write your )?reply above this line\W+", re.IGNORECASE
)
_QUOTE_MARK = re.compile(rf"(?!{_GROUPWISE.pattern}) {{0,4}}>(?!From )")  # ">From " is an mbox's escape.
_JOINED_ON = re.compile(
    r"(\bOn (?:\w{3,9},? ){0,2}\d[^<>]{5,100}<[^<> ]{3,100}> ?wrote:"
    r"|(?<!-)-{5,10} ?Original message ?-----.*)"
)


@dataclass(slots=True)
class Opening:
    end: int  # The first line after it.
    fields: Fields = field(default_factory=dict)
    attribution: str = ""
    says_forwarded: bool = False


def is_quoted(line: str) -> bool:
    return ">" in line and _QUOTE_MARK.match(line) is not None


def unjoined(line: str) -> list[str]:
    """Some phones run the sender's words, the opening and the earlier words together in one line."""
    if is_quoted(line):
        return [line]
    pieces = _JOINED_ON.split(line, maxsplit=1)
    is_joined = len(pieces) > 1 and any(piece.strip(_RULES + INVISIBLE) for piece in pieces[::2])
    return [piece for piece in pieces if piece.strip()] if is_joined else [line]


def next_filled(lines: list[str], index: int) -> int:
    while index < len(lines) and not lines[index].strip(INVISIBLE):
        index += 1
    return index


def opening_at(lines: list[str], index: int) -> Opening | None:
    line = lines[index].strip(INVISIBLE)
    if not line:
        return None
    has_colon = ":" in line or "：" in line
    if (has_colon or line[0] in _RULES) and (banner := _banner(line, lines, index)):
        return banner
    if has_colon and (block := header_block(lines, index)):
        return Opening(block[1], block[0])
    if len(line) > _LONGEST_LINE:
        return None
    if ("@" in line or "/" in line) and line[-1] not in ":." and (block := notes_header(lines, index)):
        return Opening(block[1], block[0])
    if _DATED.search(line):
        return _dated_attribution(line, lines, index)
    if not line.endswith(_COLONS):
        is_ruled = line.startswith("----") and line.endswith("----")
        is_sure = is_ruled and _ENDS_IN_WROTE.search(line.strip("- :")) is not None
        return Opening(index + 1, attribution=line.strip("- ")) if is_sure else None
    is_marked = _quote_follows(lines, index + 1)
    if _WROTE.search(line):
        is_sure = is_marked or ("<" in line and "@" in line)
    else:
        is_sure = is_marked and line.count(" ") < 6 and _ENDS_IN_ADDRESS.search(line) is not None
    return Opening(index + 1, attribution=line) if is_sure else None


def _banner(line: str, lines: list[str], index: int) -> Opening | None:
    if _GROUPWISE.match(line):
        return Opening(index + 1, attribution=line.strip("> "))
    if _REPLY_ABOVE.fullmatch(line, 0, _LONGEST_LINE):
        return Opening(index + 1)
    banner = _BANNER.match(line, 0, _LONGEST_LINE)
    if not banner and not _ANY_BANNER.match(line):
        return None
    says_forwarded = bool(banner and banner["forwarded"])
    rest = line[banner.end() :] if banner else ""
    if len(fields := run_on_fields(rest)) > 1:
        return Opening(index + 1, fields, says_forwarded=says_forwarded)
    if rest and line[0] not in _RULES:
        return None  # "Forwarded message: see below" is the sender's.
    if block := header_block(lines, next_filled(lines, index + 1), announced=banner is not None):
        return Opening(block[1], block[0], says_forwarded=says_forwarded)
    if not banner or not (line.startswith(("--", "__", "==", "—", "‐‐")) or (says_forwarded and not rest)):
        return None
    fields = {"from": banner["author"]} if banner["author"] else {}
    return Opening(index + 1, fields, rest[:_LONGEST_LINE], says_forwarded)


def _dated_attribution(line: str, lines: list[str], index: int) -> Opening | None:
    may_wrap = _ON.match(line) or CLOCK.search(line) or "<" in line or _WROTE.search(line)
    for end in range(index + 1, min(index + 6, len(lines) + 1)):
        wraps = may_wrap and end < len(lines) and _wraps_onto(line, lines, end)
        if not (wraps and line.count("<") > line.count(">")) and _is_attribution(line, lines, end):
            return Opening(end, attribution=line)
        if not wraps:
            break
        line = f"{line} {lines[end].strip(INVISIBLE)}"
    return None


def _wraps_onto(line: str, lines: list[str], index: int) -> bool:
    following = lines[index].strip(INVISIBLE)
    if len(line) + len(following) > _LONGEST_LINE or line.endswith(("?", "!", ":")):
        return False
    is_begun = _ON.match(line) and CLOCK.search(line) and _YEAR.search(line)
    if not following:
        below = "".join(lines[index + 1 : index + 2])[:_LONGEST_LINE]
        return below == "<" or bool(is_begun and _WROTE.search(below) and not _DATED.search(below))
    if is_quoted(following):
        return line.count("<") > line.count(">")  # The address's closing bracket, not a quote.
    if line.endswith(".") and following[0].isupper() and not (is_begun and "@" in following):
        return False
    if not _DATED.search(following):
        return "<" in following or "@" in following or len(following) < 50
    # Two dated lines are one attribution only if the second cannot stand alone.
    has_year = _YEAR.search(ADDRESS.sub("", following))
    return not (_ON.match(following) or (has_year and (_YEAR.search(line) or not _WROTE.search(line))))


def _is_attribution(line: str, lines: list[str], end: int) -> bool:
    """Cutting at an unmarked quote takes all that follows, so that asks for more proof."""
    if not line.endswith((*_COLONS, "--")):
        if line.endswith(">"):
            return _ENDS_IN_ADDRESS.search(line) is not None and _quote_follows(lines, end)
        is_sure = "@" in line or _quote_follows(lines, end)
        return is_sure and _ENDS_IN_WROTE.search(line[-20:]) is not None
    is_timed = CLOCK.search(line) is not None
    if _WROTE.search(line):
        stands_apart = _ON.match(line) and not "".join(lines[end : end + 1]).strip()
        return is_timed or "@" in line or bool(stands_apart) or _quote_follows(lines, end)
    if _ENDS_IN_ADDRESS.search(line):
        return is_timed or _quote_follows(lines, end)
    return is_timed and "<" in line and "@" in line and _quote_follows(lines, end)


def _quote_follows(lines: list[str], index: int) -> bool:
    index = next_filled(lines, index)
    return index < len(lines) and (is_quoted(lines[index]) or lines[index].startswith("| "))


def attributed_name(attribution: str) -> str:
    """What is left of an attribution without its date, its address and its verb."""
    if quoted := re.search(r'["«„“]([^"»“”]+)["»“”]', attribution):
        return quoted[1].strip()
    before_address = re.split(r"[<(\[]|\S+@", attribution)[0]
    after_date = re.split(r"\d(?:\s?[AP]M\b)?(?:\s?[A-Z]{3,4}\b)?", before_address)[-1]
    return _WROTE.sub("", after_date).strip(" ,.:：-")
