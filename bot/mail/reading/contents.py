"""Sorts a message's parts into its body, its files and the messages attached to it."""

import re
from dataclasses import dataclass, field

from bot.mail.reading.encodings import to_text
from bot.mail.reading.excerpts import excerpt_of
from bot.mail.reading.html_text import html_to_text
from bot.mail.reading.isolation import isolated
from bot.mail.reading.limits import Allowance, Unreadable
from bot.mail.reading.parts import Part, parse
from bot.mail.reading.placeholders import fuller_text, may_be_placeholder

_BODY_TYPES = ("text/plain", "text/html", "text/enriched", "text/richtext")
_REPORT_TYPES = ("delivery-status", "disposition-notification", "feedback-report")
_MESSAGE_TYPES = ("message/rfc822", "message/global", "application/vnd.ms-outlook")
_RICH_TYPES = ("text/html", "multipart/related", "multipart/mixed")
_UUENCODED_FILE = re.compile(
    rb"(?m)begin(?<=^begin) [0-7]{3,4} ([^\r\n]{1,200})\r?\n(?:[ -`]{0,62}\r?\n)++end(?=\r?$)"
)


@dataclass(slots=True)
class Contents:
    allowance: Allowance
    texts: list[str] = field(default_factory=list)
    files: list[Part] = field(default_factory=list)
    messages: list[tuple[Part, int]] = field(default_factory=list)  # Each with its depth.
    reports: list[str] = field(default_factory=list)  # The fields of a delivery or read report.
    rest: bytes = b""  # The hashes of what its texts hold past the limit.

    def add(self, part: Part, depth: int, wants_text: bool) -> None:
        if part.media_type == "multipart/alternative":
            self._add_alternatives(part, depth, wants_text)
        elif part.children:
            for child in part.children:
                # A report's first part is its notice for people, even if it is named like a file (RFC 6522).
                is_notice = part.media_type == "multipart/report" and child is part.children[0]
                if is_notice and child.media_type in _BODY_TYPES:
                    self.texts.append(self._body_text(child, child.content()))
                else:
                    self.add(child, depth + 1, wants_text)
        elif _is_body(part, depth):
            if wants_text and (text := self._body_text(part, self._without_uuencoded_files(part))).strip():
                self.texts.append(text)
        elif part.media_type in _MESSAGE_TYPES or part.filename.lower().endswith((".eml", ".msg")):
            self.messages.append((part, depth + 1))
        elif winmail := _unpacked_winmail(part, self.allowance, depth):
            self.add(winmail, depth + 1, wants_text=not self.texts)
        elif part.media_type.endswith(_REPORT_TYPES):
            self.reports.append(self._text(part, part.content()).replace("\r", ""))
            if part.filename:
                self.files.append(part)
        else:
            self.files.append(part)

    def _add_alternatives(self, part: Part, depth: int, wants_text: bool) -> None:
        """Plain text comes first, since it is the quickest to read. The others may still hold files."""
        before, text = len(self.texts), ""
        for child in sorted(part.children, key=lambda child: child.media_type != "text/plain"):
            is_needed = not text or (child.media_type in _RICH_TYPES and may_be_placeholder(text))
            self.add(child, depth + 1, wants_text and is_needed)
            if found := self.texts[before:]:
                text = fuller_text(text, "\n".join(found))
                del self.texts[before:]
        if text:
            self.texts.append(text)

    def _text(self, part: Part, data: bytes) -> str:
        text, rest = excerpt_of(data, part.charset, self.allowance)
        self.rest += rest
        return text

    def _body_text(self, part: Part, data: bytes) -> str:
        text = self._text(part, data).replace("\r\n", "\n").replace("\r", "\n")
        if part.media_type != "text/plain":
            return html_to_text(text)
        if part.parameters.get("format", "").lower() == "flowed":
            return _unflowed(text, deletes_space=part.parameters.get("delsp", "").lower() == "yes")
        return text

    def _without_uuencoded_files(self, part: Part) -> bytes:
        """Scripts and old systems put files straight into the body."""
        return _UUENCODED_FILE.sub(self._take_file, part.content())

    def _take_file(self, found: re.Match[bytes]) -> bytes:
        self.allowance.admit_part(depth=0)
        fields = {"content-transfer-encoding": [b"uuencode"]}
        self.files.append(Part(fields, found[0], "application/octet-stream", {"name": to_text(found[1])}))
        return b""


def contents_of(message: Part, allowance: Allowance, depth: int) -> Contents:
    contents = Contents(allowance)
    contents.add(_unwrapped_smime(message, allowance, depth), depth, wants_text=True)
    return contents


def _is_body(part: Part, depth: int) -> bool:
    """A text with a file name is a file, even if it is shown inline: its words are not the sender's."""
    return part.media_type in _BODY_TYPES and not part.is_attached and (depth == 0 or not part.filename)


def _unwrapped_smime(message: Part, allowance: Allowance, depth: int) -> Part:
    """Only a whole message is unwrapped: the words in a signed file are not the sender's."""
    if not message.media_type.endswith("pkcs7-mime"):
        return message
    try:
        mime = isolated("smime", "signed_content", message.content(), allowance)
    except Unreadable:
        return message  # It is listed as a file that was not read.
    signed = parse(mime, allowance, depth)
    return signed if "content-type" in signed.fields else message


def _unpacked_winmail(part: Part, allowance: Allowance, depth: int) -> Part | None:
    if "tnef" not in part.media_type and part.filename.lower() != "winmail.dat":
        return None
    try:
        mime = isolated("outlook", "winmail_as_mime", part.content(), allowance)
    except Unreadable:
        return None  # It is listed as a file that was not read.
    return parse(mime, allowance, depth + 1)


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
