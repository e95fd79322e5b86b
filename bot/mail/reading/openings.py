"""The lines by which a mail program opens an earlier message: a banner, a header block or "Ann wrote:"."""

import re
from dataclasses import dataclass, field

from bot.mail.reading.encodings import one_line
from bot.mail.reading.headers import ADDRESS
from bot.mail.reading.languages import any_of, words

_LONGEST_LINE = 400  # Of a banner or an attribution. No pattern below sees more, so all stay linear.
_LONGEST_BLOCK = 60  # Lines.
_FIELDS = ("other", "to", "subject", "date", "from")
_FIELD_OF_LABEL = {label: name for name in _FIELDS for label in words(name)}
_LABEL = re.compile(r"[\s*]{0,12}+([^:：*]{1,24})\*?\s?[:：]\*{0,2}")
_RUN_ON_LABEL = re.compile(rf"({any_of(*_FIELDS)})\s?[:：]", re.IGNORECASE)
_RULE = r"[-_=—–*]"
_BANNER = re.compile(
    rf"(?P<rule>{_RULE}++\s?)?(?:(?P<forwarded>{any_of('forwarded')}|forwarded by\b[^\n]*?(?=--|$))"
    rf"|{any_of('original')})(?: from (?P<author>[^\n]*?)(?=\s--))?\s?(?:[:：]|{_RULE}++|$)\s*+",
    re.IGNORECASE,
)
_WROTE = re.compile(rf"(?<![a-z]){any_of('wrote')}(?![a-z])", re.IGNORECASE)
_ON = re.compile(rf"[-\s]*+{any_of('on')}[\s,\d]", re.IGNORECASE)
_DATED = re.compile(r"\d(?:(?<=[12])[09]\d\d(?!\d)|[-/.] ?\d\d?[-/.] ?\d\d|:\d\d)")
_CLOCK = re.compile(r"\d:\d\d|\s\d\d?[.h]\d\d(?![.\d]\d{3})")
_ENDS_IN_ADDRESS = re.compile(r"@[\w.-]++[\s>)\]]*+[:：]?$")
_QUOTE_MARK = re.compile(r" {0,4}>")
_INVISIBLE = " \t\xa0\ufeff\u200b\u200e\u200f\u202a\u202b\u202c"


@dataclass(slots=True)
class Opening:
    end: int  # The first line after it.
    fields: dict[str, str] = field(default_factory=dict)  # Of a header block: from, date, subject, to.
    attribution: str = ""
    says_forwarded: bool = False


def is_quoted(line: str) -> bool:
    return _QUOTE_MARK.match(line) is not None and not line.startswith(">From ")  # An mbox's escape.


def next_filled(lines: list[str], index: int) -> int:
    while index < len(lines) and not lines[index].strip(_INVISIBLE):
        index += 1
    return index


def opening_at(lines: list[str], index: int) -> Opening | None:
    line = lines[index].strip(_INVISIBLE)
    if not line:
        return None
    return _banner(line, lines, index) or _header_block(lines, index) or _attribution(line, lines, index)


def _banner(line: str, lines: list[str], index: int) -> Opening | None:
    if not (line[0] in "-_=—–*" or len(line) < 60) or not (banner := _BANNER.match(line[:_LONGEST_LINE])):
        return None
    below = next_filled(lines, index + 1)
    if rest := line[banner.end() :]:
        fields = _run_on_fields(rest)
        opening = Opening(index + 1, fields) if len(fields) > 1 else None
        if banner["rule"] and _WROTE.search(rest[:_LONGEST_LINE]):
            opening = Opening(index + 1, attribution=rest[:_LONGEST_LINE])
    else:
        opening = _header_block(lines, below, announced=True)
        is_sure = banner["rule"] or (banner["forwarded"] and line.endswith((":", "：")))
        if not opening and is_sure:
            opening = Opening(index + 1, {"from": banner["author"]} if banner["author"] else {})
    if opening:
        opening.says_forwarded = bool(banner["forwarded"])
    return opening


def _run_on_fields(line: str) -> dict[str, str]:
    """Yahoo's plain text joins the whole block into one line, without so much as a space."""
    fields: dict[str, str] = {}
    labels = []
    for label in _RUN_ON_LABEL.finditer(line[:20_000]):
        labels.append(label)
        if _FIELD_OF_LABEL.get(label[1].lower()) == "subject":
            break  # It comes last, and may hold anything.
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        name = _FIELD_OF_LABEL.get(label[1].lower(), "other")
        fields[name] = one_line(
            f"{fields.get(name, '')} {line[label.end() : following and following.start()]}"
        )
    return fields


def _labelled(line: str) -> tuple[str, str] | None:
    label = _LABEL.match(line)
    name = label and _FIELD_OF_LABEL.get(label[1].strip(_INVISIBLE).lower())
    return (name, line[label.end() :]) if label and name else None


def _header_block(lines: list[str], index: int, announced: bool = False) -> Opening | None:
    if index >= len(lines) or not (labelled := _labelled(lines[index])):
        return None
    if labelled[0] in ("to", "other") and not announced and "@" not in labelled[1]:
        return None  # The sender's own "When: Monday", just above a real block.
    fields: dict[str, str] = {}
    name, last = "", min(index + _LONGEST_BLOCK, len(lines))
    while index < last:
        if labelled := _labelled(lines[index]):
            name, value = labelled
            if name in fields and name not in ("to", "other"):
                break
        elif _continues(lines, index, name, fields):
            value = lines[index]
        else:
            break
        fields[name] = f"{fields.get(name, '')} {value}"
        index += 1
    fields = {name: one_line(value) for name, value in fields.items()}
    is_block = len(fields) > 1 or "from" in fields if announced else _is_mail_header(fields)
    return Opening(index, fields) if is_block else None


def _continues(lines: list[str], index: int, name: str, fields: dict[str, str]) -> bool:
    """Whether an unlabelled line is inside the block: a wrapped value, or a gap between its fields."""
    coming = lines[index + 1 : index + 6]
    is_whole = {"from", "subject", "date"} <= fields.keys()
    if not lines[index].strip():
        return not is_whole and any(_labelled(line) for line in coming[:1])
    for line in coming:
        if not line.strip():
            break
        if labelled := _labelled(line):
            return labelled[0] not in fields or (name != "subject" and labelled[0] == "to") or not is_whole
    if name == "subject":
        return len(fields[name]) > 60 and lines[index][0].islower() and not "".join(coming[:1]).strip()
    return name == "to" and (fields[name].rstrip().endswith((",", ";", "<")) or lines[index].endswith(">"))


def _is_mail_header(fields: dict[str, str]) -> bool:
    """ "From: the depot, To: the site, Date: 3 March" is a delivery note, and the sender's own."""
    if "from" not in fields:
        return False
    if "@" in fields["from"]:
        return len(fields.keys() - {"other"}) > 1
    is_timed = _CLOCK.search(fields.get("date", "")[:_LONGEST_LINE]) is not None
    return "subject" in fields and (is_timed or {"to", "date"} <= fields.keys())


def _attribution(line: str, lines: list[str], index: int) -> Opening | None:
    if len(line) > _LONGEST_LINE:
        return None
    if not _DATED.search(line):
        is_candidate = line.endswith((":", "：")) and _WROTE.search(line)
        is_sure = is_candidate and (_quote_follows(lines, index + 1) or ("<" in line and "@" in line))
        return Opening(index + 1, attribution=line) if is_sure else None
    may_wrap = _ON.match(line) or _CLOCK.search(line) or "<" in line or _WROTE.search(line)
    for end in range(index + 1, min(index + 6, len(lines) + 1)):
        if _is_attribution(line, _quote_follows(lines, end)):
            return Opening(end, attribution=line)
        if end == len(lines) or not may_wrap or not _wraps_onto(line, lines, end):
            break
        line = f"{line} {lines[end].strip(_INVISIBLE)}"
    return None


def _wraps_onto(line: str, lines: list[str], index: int) -> bool:
    following = lines[index].strip(_INVISIBLE)
    if len(line) + len(following) > _LONGEST_LINE or line.endswith(("?", "!", ":")):
        return False
    if not following:
        return lines[index + 1 : index + 2] == ["<"]
    if is_quoted(following):
        return line.count("<") > line.count(">")  # The address's closing bracket, not a quote.
    if line.endswith(".") and following[0].isupper():
        return False
    stands_alone = _ON.match(following) or (_WROTE.search(following) and "@" in following and "@" in line)
    is_whole = re.search(r"(?<!\d)20\d\d(?!\d)", ADDRESS.sub("", following)) and not _WROTE.search(line)
    return not (_DATED.search(following) and (stands_alone or is_whole))


def _is_attribution(line: str, quote_follows: bool) -> bool:
    """Cutting at an unmarked quote takes all that follows, so that asks for more proof."""
    if not line.endswith((":", "：", "--")):
        if not quote_follows:
            return False
        return bool(_ENDS_IN_ADDRESS.search(line) and line.endswith(">")) or bool(_WROTE.fullmatch(line[-5:]))
    if _WROTE.search(line):
        return quote_follows or "@" in line or _CLOCK.search(line) is not None
    if quote_follows:
        return "@" in line or _CLOCK.search(line) is not None
    return _ENDS_IN_ADDRESS.search(line) is not None and _CLOCK.search(line) is not None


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
