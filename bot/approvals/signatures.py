"""Tells what each line under a member's answer or command is. A line that is not recognised is a remark."""

import re
from collections.abc import Callable, Sequence
from enum import Enum, auto
from hashlib import sha256

from bot.approvals.banners import banner_length
from bot.approvals.courtesies import without_thanks
from bot.approvals.details import WORKING_DAYS, are_details, parts_of
from bot.approvals.names import Writer, is_name, words_of

_LONGEST_LINE = 300
_LONGEST_SIGNATURE = 100  # Lines. Whatever follows is a remark.
_RULE = re.compile(r"[\s=~#+|*_–—-]*")
_PICTURE = re.compile(
    r"(?:\[(?:(?:cid|image): ?[\w.@-]+|(?:[\w&]+ ){0,3}logo|image|linkedin|twitter|facebook|instagram)\] ?"
    r"|<image\d+\.\w{3,4}> ?)+",
    re.IGNORECASE,
)


class Line(Enum):
    COURTESY = auto()  # Thanks, a sign-off, a rule or a blank.
    NAME = auto()
    DETAIL = auto()  # A title, a company, or a way to reach them.
    BANNER = auto()
    REMARK = auto()


def line_key(line: str) -> str:
    return sha256(" ".join(line.casefold().split()).encode(errors="replace")).hexdigest()[:16]


def classify(lines: Sequence[str], writer: Writer, trim: Callable[[str], str] = without_thanks) -> list[Line]:
    """Titles, companies and addresses count only below a name, where a signature has them."""
    lines = [" ".join(line.split()) for line in lines]
    kinds: list[Line] = []
    signed_off = named = False
    while (index := len(kinds)) < min(len(lines), _LONGEST_SIGNATURE):
        line = lines[index]
        rest = trim(line)
        signed_off = signed_off or bool(line.strip("*_") and line != rest)
        if _RULE.fullmatch(rest):
            kinds.append(Line.COURTESY)
        elif length := banner_length(lines, index, writer):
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


def opens_with_sign_off(lines: Sequence[str], writer: Writer) -> bool:
    """Or with the member's own name. A name with a comma after it greets somebody."""
    first = next((line.strip() for line in lines if line.strip()), "")
    rest = without_thanks(first)
    if not rest:
        return True
    name = parts_of(rest)[0]
    is_signed = rest != first or set(words_of(name)) <= set(words_of(writer.names))
    return is_signed and not rest.endswith((",", ":")) and is_name(name, writer, in_place=True)


def _signature_line(
    line: str, writer: Writer, above: str | None, below: Sequence[str], in_place: bool
) -> Line:
    """`above` is the line before it, if the signature has begun."""
    named = above is not None
    if len(line) > _LONGEST_LINE:
        return Line.REMARK
    if named and WORKING_DAYS.fullmatch(line):
        return Line.DETAIL
    parts = parts_of(line)
    is_signed = is_name(parts[0], writer, in_place or len(parts) > 1)
    if not (is_signed or named or line.lower() == writer.address):
        return Line.REMARK
    if not are_details(parts[is_signed:], writer, above or "", "".join(below[:1])):
        return Line.REMARK
    return Line.NAME if is_signed and not named else Line.DETAIL
