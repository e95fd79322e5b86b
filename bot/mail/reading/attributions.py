"""The line above a quote that says who wrote it: "On 3 May 2027, Ann wrote:". It may be wrapped."""

import re

from bot.mail.reading.header_blocks import CLOCK
from bot.mail.reading.headers import ADDRESS
from bot.mail.reading.languages import any_of
from bot.mail.reading.limits import MAX_OPENING_CHARACTERS
from bot.mail.reading.marks import INVISIBLE, Opening, is_quoted, quote_follows

_MAX_LINES = 5
_COLONS = (":", "：")
_EMPHASIS = "*_"
_WROTE = re.compile(rf"(?<![a-z]){any_of('wrote')}(?![a-z]| to | that | back)", re.IGNORECASE)
_ENDS_IN_WROTE = re.compile(rf"{_WROTE.pattern}(?:\.\.\.)?$", re.IGNORECASE)
_ADDRESS_THEN_VERB = re.compile(
    rf"@[\w.-]++[>)\]*]*+ (?:{any_of('wrote', 'said')}[:：]|wrote in message(?: news:\S+)?)$", re.IGNORECASE
)
_ON = re.compile(rf"[-\s]*+{any_of('on')}(?:[\s,\d]|$)", re.IGNORECASE)
_DATED = re.compile(r"[0-9](?:(?<=[12])[09]\d\d(?!\d)|[-/.] ?\d\d?[-/.] ?\d\d|:\d\d)")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_ENDS_IN_ADDRESS = re.compile(r"@[\w.-]++[\s>)\]]*+[:：]?$")
_NAME = r"[\"']?[^\W\da-z][^\s<:]*+(?: [^\s\da-z<:][^\s<:]*+){0,4}"  # Capitalised words.
_DATE_FIRST = re.compile(rf"{_ON.pattern}|\d|[^\s\d]{{1,12}}[,.] \d|[^\x00-\x7f]", re.IGNORECASE)
_MAILBOX_FIRST = re.compile(r"(?:\* |[Ii]n article )?(?:[^a-z<][^<]{0,60})?<(?:$|\s?[^\s<>]+@)")
_NAME_ONLY = re.compile(_NAME)
# Forms without a verb that only a program writes: Gmail's old ones, and mutt's.
_VERBLESS = re.compile(
    r"20\d\d-\d\d-\d\d \d\d?:\d\d GMT[+-]\d\d:\d\d [^.!?]{1,60}(?:<[^<>]+>)?:?"
    r"|20\d\d/\d\d?/\d\d?,? [^<>]{1,60}<[^<>]+@[^<>]+>:?"
    r"|\*? ?[^<>]{1,60}<[^<>]+@[^<>]+> [\[(][^\[(]{0,10}\d{2}[^\[(]{4,40}[\])]:"
)
_TIME_THEN_NAME = re.compile(rf"\d:\d\d(?: ?[AaPp][Mm]| [+-]\d{{4}})?,? {_NAME}:$")
_QUOTING = re.compile(rf"(?:Quoting|Excerpts from) {_NAME}.{{0,20}}20\d\d-\d\d-\d\d [\d:+ -]{{5,15}}[):]+")


def attribution_at(lines: list[str], index: int) -> Opening | None:
    first = line = _bare(lines[index])
    is_dated = _DATED.search(line)
    may_wrap = _may_wrap_dated(line) if is_dated else _may_wrap_undated(line, lines, index)
    if not (may_wrap or is_dated or line.endswith((*_COLONS, "--"))):
        return None
    for end in range(index + 1, index + 1 + _MAX_LINES):
        wraps = may_wrap and end < len(lines) and _wraps_onto(line, lines, end)
        is_open = line.count("<") > line.count(">") or line.endswith("in message")
        if not (wraps and is_open) and _is_attribution(line, lines, end):
            return Opening(end, attribution=line.strip("- "), is_certain=_is_certain(line, first))
        if not wraps:
            break
        line = f"{line} {_bare(lines[end])}"
    return None


def attributed_name(attribution: str) -> str:
    """What is left of an attribution without its date, its address and its verb."""
    if quoted := re.search(r'["«„“]([^"»“”]+)["»“”]', attribution):
        return quoted[1].strip()
    before_address = re.split(r"[<(\[]|\S+@", attribution)[0]
    after_date = re.split(r"\d(?:\s?[AP]M\b)?(?:\s?[A-Z]{3,4}\b)?", before_address)[-1]
    return _WROTE.sub("", after_date).strip(" ,.:：-")


def _bare(line: str) -> str:
    """Bold and italic text has stars or underscores around it in the plain part."""
    return line.strip(INVISIBLE + _EMPHASIS)


def _may_wrap_dated(line: str) -> bool:
    return bool(_ON.match(line) or CLOCK.search(line) or "<" in line or _WROTE.search(line))


def _may_wrap_undated(line: str, lines: list[str], index: int) -> bool:
    if len(line) > 100 or index + 1 == len(lines):
        return False
    below = lines[index + 1][:MAX_OPENING_CHARACTERS].strip()
    if "<" in line:  # The mailbox comes first, or is cut in two. A signature's last line is neither.
        goes_on = line.endswith(("<", ",")) or _WROTE.search(line) or _WROTE.match(below)
        return bool(goes_on and (_MAILBOX_FIRST.match(line) or _ON.match(line)))
    if below.startswith("<") and index and not lines[index - 1].strip():
        return " " in line and _NAME_ONLY.fullmatch(line) is not None
    # "On Wed, Mar 3," above the rest of its date.
    return bool(line.count(" ") < 4 and _ON.match(line) and _YEAR.search(below[:20]) and not _ON.match(below))


def _wraps_onto(line: str, lines: list[str], index: int) -> bool:
    following = _bare(lines[index])
    if len(line) + len(following) > MAX_OPENING_CHARACTERS or line.endswith(("?", "!", ":")):
        return False
    is_begun = _ON.match(line) and CLOCK.search(line) and _YEAR.search(line)
    if not following:
        below = "".join(lines[index + 1 : index + 2])[:MAX_OPENING_CHARACTERS]
        return below == "<" or bool(is_begun and _WROTE.search(below) and not _DATED.search(below))
    if is_quoted(following):
        return line.count("<") > line.count(">")  # The address's closing bracket, not a quote.
    if line.endswith(".") and following[0].isupper():
        return bool(is_begun and ("@" in following or line.endswith((" Dr.", " Mr.", " Mrs.", " Ms."))))
    if not _DATED.search(following):
        return "<" in following or "@" in following or len(following) < (80 if is_begun else 50)
    # Two dated lines are one attribution only if the second cannot stand alone.
    has_year = _YEAR.search(ADDRESS.sub("", following))
    has_date = _DATED.search(line) and (_YEAR.search(line) or not _WROTE.search(line))
    return not (_ON.match(following) or (has_year and has_date))


def _is_attribution(line: str, lines: list[str], end: int) -> bool:
    """Without ">" marks below it, all that follows is cut, so more evidence is needed."""
    is_marked = quote_follows(lines, end)
    if not _DATED.search(line):
        return _is_undated_attribution(line, is_marked)
    if _VERBLESS.fullmatch(line) or _ADDRESS_THEN_VERB.search(line):
        return True
    if is_marked and (_QUOTING.fullmatch(line) or (_DATE_FIRST.match(line) and _TIME_THEN_NAME.search(line))):
        return True
    if not line.endswith((*_COLONS, "--")):
        if line.endswith(">"):
            return is_marked and _ENDS_IN_ADDRESS.search(line) is not None
        return ("@" in line or is_marked) and _ENDS_IN_WROTE.search(line[-20:]) is not None
    is_timed = CLOCK.search(line) is not None
    if _WROTE.search(line):
        stands_apart = _ON.match(line) and not "".join(lines[end : end + 1]).strip()
        return is_timed or "@" in line or bool(stands_apart) or is_marked
    if _ENDS_IN_ADDRESS.search(line):
        return is_timed or is_marked
    return is_timed and "@" in line and is_marked and bool("<" in line or _DATE_FIRST.match(line))


def _is_undated_attribution(line: str, is_marked: bool) -> bool:
    if _is_ruled(line):
        return _ENDS_IN_WROTE.search(line.strip("- :")) is not None
    if _ADDRESS_THEN_VERB.search(line) and (line.count(" ") == 1 or _MAILBOX_FIRST.match(line)):
        return True
    if not line.endswith(_COLONS):
        return False
    if _WROTE.search(line):
        return is_marked or ("<" in line and "@" in line) or (" via " in line and line.count(" ") < 7)
    return is_marked and line.count(" ") < 6 and _ENDS_IN_ADDRESS.search(line) is not None


def _is_ruled(line: str) -> bool:
    return line.startswith("----") and line.endswith("----")


def _is_certain(line: str, first_line: str) -> bool:
    """Whether it starts as a program's does, and has two of a time, a mailbox and a verb."""
    if _is_ruled(line) or _VERBLESS.fullmatch(line):
        return True
    starts_with_date = _DATE_FIRST.match(line) and (line == first_line or _YEAR.search(first_line))
    verb = _WROTE.search(line) or _ADDRESS_THEN_VERB.search(line)
    signs = (CLOCK.search(line), "<" in line and "@" in line, verb)
    return bool(starts_with_date or _MAILBOX_FIRST.match(first_line)) and sum(map(bool, signs)) > 1
