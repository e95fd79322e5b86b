"""The header that old Lotus Notes copies: an author and a time without labels, then labels without colons."""

import re

from bot.mail.reading.header_blocks import CLOCK, field_named
from bot.mail.reading.marks import Opening

_LONGEST_HEADER = 24  # Lines.
_LONGEST_LINE = 200
_AUTHOR = re.compile(r"(?P<author>[^:@/]{1,80}+[@/][^:]{1,120}?)(?: on (?P<date>\d.{10,30}))?")
_TIME = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4} ")


def notes_header(lines: list[str], start: int) -> Opening | None:
    if not (author := _AUTHOR.fullmatch(lines[start][:_LONGEST_LINE].strip())):
        return None
    below = [line[:_LONGEST_LINE].strip() for line in lines[start : start + _LONGEST_HEADER]]
    date = author["date"] or next(filter(_TIME.match, below[1:3]), "")
    if not CLOCK.search(date):
        return None
    fields, name = {"from": author["author"], "date": date}, ""
    for index, line in enumerate(below[1:], start + 1):
        label, _, value = line.partition(":")
        if labelled := field_named(label):
            name, line = labelled, value.strip()
        if name == "from" or (not name and index > start + 6):
            return None
        if name == "subject" and (line or not labelled):
            return Opening(index + 1, fields | {name: line}) if "to" in fields else None
        if name == "to":
            fields[name] = f"{fields.get(name, '')} {line}".strip()
    return None
