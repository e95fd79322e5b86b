"""The From, Date, To and Subject lines that a mail program copies above an earlier message."""

import re

from bot.mail.reading.encodings import one_line
from bot.mail.reading.languages import any_of, words
from bot.mail.reading.marks import INVISIBLE, Fields, Opening

CLOCK = re.compile(r"\d:\d\d|\s\d\d?[.h]\d\d(?![.\d]\d{3})")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202c]")  # Windows puts them around each piece of a date.
_NAMES = ("other", "to", "subject", "date", "from")
_NAME_OF_LABEL = {label: name for name in _NAMES for label in words(name)}
_LABEL = re.compile(r"[\s*_]{0,12}+([^:：*_<>@]{1,24}+)[*_]{0,2}\s?[:：](?:[*_]{1,2}| \*(?= ))?")
_RUN_ON_LABEL = re.compile(rf"({any_of(*_NAMES)})\s?[:：]|(?<=[A-Z\d])(Assunto) ", re.IGNORECASE)
_MAILBOX = re.compile(r"[^<\[]{0,100}+[<\[][^@]{1,100}+@\S+[>\]]")
_LONGEST_BLOCK = 60  # Lines.
_MAX_LABELS = 12


def header_block(lines: list[str], start: int, *, announced: bool = False) -> Opening | None:
    """Fewer fields are enough if a banner above has `announced` it."""
    if start >= len(lines) or not (first := _labelled(lines[start])):
        return None
    if not first[0]:
        return _in_unknown_language(lines, start)
    if first[0] in ("to", "other") and not announced and "@" not in first[1]:
        return None  # The sender's own "When: Monday", just above a real block.
    fields, end = _read_fields(lines, start)
    if len(fields) == 1:
        fields, end = _run_on_block(lines, start) or (fields, end)
    is_block = (len(fields) > 1 or "from" in fields) if announced else _is_mail_header(fields)
    return Opening(end, fields) if is_block else None


def _run_on_block(lines: list[str], start: int) -> tuple[Fields, int] | None:
    """A block that lost its line breaks, and may have been wrapped again."""
    for end in range(start + 1, start + 5):
        if not "".join(lines[end - 1 : end]).strip():
            break
        if "subject" in (fields := run_on_fields(" ".join(lines[start:end]).replace("*", ""))):
            return fields, end
    return None


def run_on_fields(line: str) -> Fields:
    """Yahoo's plain text joins the whole block into one line, and in Portugal drops the last colon."""
    fields: Fields = {}
    name, position = "", 0
    for label in _RUN_ON_LABEL.finditer(line, 0, 20_000):
        if name:
            fields[name] = f"{fields.get(name, '')} {line[position : label.start()]}"
        name, position = _NAME_OF_LABEL.get((label[1] or label[2]).lower(), "other"), label.end()
        if name == "subject":
            break  # It comes last, and may hold anything.
    return _tidied(fields | {name: f"{fields.get(name, '')} {line[position:]}"}) if name else {}


def field_named(label: str) -> str:
    return _NAME_OF_LABEL.get(label.strip(INVISIBLE).lower(), "")


def _labelled(line: str) -> tuple[str, str] | None:
    """A line's field and value. The field is empty if the label is not in the table."""
    label = _LABEL.match(line)
    return (field_named(label[1]), line[label.end() :]) if label else None


def _name(line: str) -> str:
    labelled = _labelled(line)
    return labelled[0] if labelled else ""


def _tidied(fields: Fields) -> Fields:
    return {name: one_line(_DIRECTION_MARKS.sub("", value)) for name, value in fields.items()}


def _read_fields(lines: list[str], index: int) -> tuple[Fields, int]:
    fields: Fields = {}
    name, labels, last = "", 0, min(index + _LONGEST_BLOCK, len(lines))
    while index < last and labels < _MAX_LABELS:
        labelled = _labelled(lines[index])
        if labelled and labelled[0]:
            name, value = labelled
            labels += 1
            if name in fields and name not in ("to", "other"):
                break
        elif not _continues(lines, index, name, fields):
            break
        elif labelled and "@" in labelled[1] and "mailto:" not in lines[index][:10]:
            name, value = "other", ""  # Such as a Reply-To that the table lacks.
        else:
            value = lines[index]
        fields[name] = f"{fields.get(name, '')} {value}"
        index += 1
    return _tidied(fields), index


def _continues(lines: list[str], index: int, name: str, fields: Fields) -> bool:
    """Whether a line without a known label is inside the block: a wrapped value, or a gap between fields."""
    line, coming = lines[index], lines[index + 1 : index + 6]
    is_whole = {"from", "subject", "date"} <= fields.keys()
    if not line.strip():
        below = next(filter(str.strip, coming), "")
        awaits_value = name != "subject" and not fields[name].strip()
        return not is_whole and (awaits_value or _name(below) not in ("", *fields))
    if not fields[name].strip() and not lines[index - 1].strip():
        return True  # A table's cells, each a paragraph: the value stands below its label.
    for each in coming:
        if not each.strip():
            break
        if below := _name(each):
            return below not in fields or (name != "subject" and below == "to")
    if name == "subject":
        return len(fields[name]) > 60 and line[0].islower() and not "".join(coming[:1]).strip()
    if "@" not in line:
        return False
    return fields[name].rstrip().endswith((",", ";", "<")) or line.rstrip().endswith((">", "]"))


def _is_mail_header(fields: Fields) -> bool:
    """A delivery note's "From: the depot", "To: the site" and "Date: 3 March" are the sender's own words."""
    if "from" not in fields:
        return False
    if "@" in fields["from"]:
        return len(fields.keys() - {"other"}) > 1 or _MAILBOX.fullmatch(fields["from"][:300]) is not None
    is_timed = CLOCK.search(fields.get("date", "")[:200]) is not None
    if "subject" in fields:
        return is_timed or {"to", "date"} <= fields.keys()
    # Outlook names colleagues without their addresses, and leaves out an empty subject.
    has_year_and_time = re.search(r"\d{4}\D{1,6}\d\d?:\d\d", fields.get("date", "")) is not None
    return {"to", "date"} <= fields.keys() and ("@" in fields["to"] or has_year_and_time)


def _in_unknown_language(lines: list[str], start: int) -> Opening | None:
    """By Outlook's shape alone: a rule, a mailbox, a date with its time, recipients, and last the subject."""
    if not start or not lines[start - 1].startswith("_____"):
        return None
    values: list[str] = []
    for line in lines[start : start + 6]:
        if not (labelled := _labelled(line)) or not (values or _MAILBOX.fullmatch(labelled[1].strip()[:300])):
            break
        values.append(labelled[1])
    if len(values) < 4 or not CLOCK.search(values[1][:200]):
        return None
    fields = {"from": values[0], "date": values[1], "to": " ".join(values[2:-1]), "subject": values[-1]}
    return Opening(start + len(values), _tidied(fields))
