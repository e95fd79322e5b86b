"""Sorts a message's parts into its body, its files and the messages attached to it."""

import re
from dataclasses import dataclass, field

from bot.mail.reading.isolation import isolated
from bot.mail.reading.limits import Allowance, Unreadable
from bot.mail.reading.markup import html_to_text
from bot.mail.reading.parts import Part, parse

_BODY_TYPES = ("text/plain", "text/html", "text/enriched", "text/richtext")
_REPORT_TYPES = ("delivery-status", "disposition-notification", "feedback-report")
_RUN_ON_BLOCK = re.compile(r"---- ?\w{1,12}\s?: ")
_ONLY_A_POINTER = re.compile(r"\bhtml\b.*\b(?:view|client|reader)|\b(?:view|client|reader|support).*\bhtml\b")


@dataclass(slots=True)
class Contents:
    texts: list[str] = field(default_factory=list)
    files: list[Part] = field(default_factory=list)
    messages: list[tuple[Part, int]] = field(default_factory=list)  # Each with its depth.


def contents_of(message: Part, allowance: Allowance, depth: int) -> Contents:
    contents = Contents()
    _sort(message, contents, allowance, depth, wants_text=True)
    return contents


def _sort(part: Part, contents: Contents, allowance: Allowance, depth: int, wants_text: bool) -> None:
    if part.media_type == "multipart/alternative":
        # Plain text is the quickest to read. The others may still hold files.
        before = len(contents.texts)
        for child in sorted(part.children, key=lambda child: child.media_type != "text/plain"):
            is_richer = child.media_type in ("text/html", "multipart/related", "multipart/mixed")
            held = len(contents.texts)
            is_poor = is_richer and _is_poor_stand_in("".join(contents.texts[before:]))
            _sort(child, contents, allowance, depth + 1, wants_text and (held == before or is_poor))
            if len(contents.texts) > held:
                del contents.texts[before:held]
    elif part.children:
        for child in part.children:
            _sort(child, contents, allowance, depth + 1, wants_text)
    elif _is_body(part, depth):
        if wants_text and (text := _body_text(part)).strip():
            contents.texts.append(text)
    elif part.media_type in ("message/rfc822", "message/global", "application/vnd.ms-outlook") or (
        part.filename.lower().endswith((".eml", ".msg"))
    ):
        contents.messages.append((part, depth + 1))
    elif winmail := _unpacked_winmail(part, allowance, depth):
        _sort(winmail, contents, allowance, depth + 1, wants_text=not contents.texts)
    elif not part.media_type.endswith(_REPORT_TYPES):
        contents.files.append(part)


def _is_body(part: Part, depth: int) -> bool:
    """A text with a file name is a file, even if it is shown inline: its words are not the sender's."""
    if part.media_type not in _BODY_TYPES:
        return False
    return not part.is_attached and (depth == 0 or not part.filename)


def _is_poor_stand_in(text: str) -> bool:
    """Plain text that only points to the HTML, or whose line breaks Yahoo's or Samsung's program dropped."""
    if len(text) < 120 and _ONLY_A_POINTER.search(text.lower()):
        return True
    return _RUN_ON_BLOCK.search(text) is not None


def _unpacked_winmail(part: Part, allowance: Allowance, depth: int) -> Part | None:
    if "tnef" not in part.media_type and part.filename.lower() != "winmail.dat":
        return None
    try:
        mime = isolated("outlook", "winmail_as_mime", part.content(), allowance)
    except Unreadable:
        return None  # It is listed as a file that was not read.
    return parse(mime, allowance, depth + 1)


def _body_text(part: Part) -> str:
    text = part.text().replace("\r\n", "\n").replace("\r", "\n")
    if part.media_type != "text/plain":
        return html_to_text(text)
    if part.parameters.get("format", "").lower() == "flowed":
        return _unflowed(text, deletes_space=part.parameters.get("delsp", "").lower() == "yes")
    return text


def _unflowed(text: str, deletes_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next one of the same quote depth."""
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth, words = len(line) - len(words), words.removeprefix(" ")
        if depth != open_depth or words == "-- ":
            pieces.append(f"\n{'>' * depth} " if depth else "\n")
        flows = words.endswith(" ") and words != "-- " and not words.isspace()
        pieces.append(words[:-1] if flows and deletes_space else words)
        open_depth = depth if flows else None
    return "".join(pieces)[1:]
