"""A message's MIME tree.

The standard library decodes parameters and transfer encodings. Parts are found here, by searching for their
boundaries, because its parser visits every line in Python and cannot stop at a limit.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from email.utils import decode_params, unquote
from functools import lru_cache

from bot.mail.reading.encodings import from_base64, from_quoted_printable, from_uuencode, to_text
from bot.mail.reading.headers import decoded
from bot.mail.reading.limits import MAX_HEADER_BYTES, Allowance, Unreadable

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # Opens a .msg, and any old Office file.

_BLANK_LINE = re.compile(rb"\n\r?\n")
_FIELD = re.compile(rb"^([!-9;-~]++)[ \t]*+:(.*+(?:\n[ \t].*+)*+)", re.MULTILINE)
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")
_PARAMETER = re.compile(r'[;\s]([\w*-]++)\s*+=\s*+("(?:[^"\\]|\\.)*+"|[^;]*+)')
_LONGEST_PARAMETERS = 8000
_DELIMITER_END = re.compile(rb"(--)?[ \t\r]*+(?:\n|\Z)")


@dataclass(slots=True)
class Part:
    fields: dict[str, list[bytes]]  # By lower-case name, topmost first, still folded.
    body: bytes | memoryview = b""  # Not yet copied or decoded: most alternatives are never needed.
    media_type: str = "text/plain"
    parameters: Mapping[str, str] = field(default_factory=dict)
    children: list["Part"] = field(default_factory=list)

    def headers(self, name: str) -> list[str]:
        return list(map(_unfolded, self.fields[name])) if name in self.fields else []

    def header(self, name: str) -> str:
        return _unfolded(self.fields[name][0]) if name in self.fields else ""

    @property
    def filename(self) -> str:
        if "content-disposition" not in self.fields and "name" not in self.parameters:
            return ""
        disposition = parameters_of(self.header("content-disposition"))
        return decoded(disposition.get("filename") or self.parameters.get("name", ""))

    @property
    def is_attached(self) -> bool:
        return self.header("content-disposition").lower().startswith("attachment")

    def content(self) -> bytes:
        encoding = self.header("content-transfer-encoding").lower()
        if "base64" in encoding:
            return from_base64(self.body)
        if "uue" in encoding:
            return from_uuencode(bytes(self.body))
        return from_quoted_printable(self.body) if "quoted" in encoding else bytes(self.body)

    @property
    def charset(self) -> str:
        return self.parameters.get("charset", "")

    def walk(self) -> Iterator["Part"]:
        """This message's parts, without those of messages attached to it."""
        yield self
        for child in self.children:
            yield from child.walk()


def _unfolded(value: bytes) -> str:
    text = (value.decode() if value.isascii() else to_text(value)).strip()
    if text.isprintable():
        return text
    return "".join(text.replace("\x00", "").splitlines()).replace("\t", " ").strip()


def parse(raw: bytes, allowance: Allowance, depth: int = 0) -> Part:
    return _parse(raw, 0, len(raw), allowance, depth, "text/plain")


def _parse(raw: bytes, start: int, end: int, allowance: Allowance, depth: int, default_type: str) -> Part:
    allowance.admit_part(depth)
    fields, body_start = split_head(raw, start, min(end, start + MAX_HEADER_BYTES + 1))
    if body_start - start > MAX_HEADER_BYTES:
        raise Unreadable(f"The message's header is larger than the limit of {MAX_HEADER_BYTES >> 20} MB.")
    start = body_start
    part = Part(fields)
    named, part.parameters = _content_type(part.header("content-type")[:_LONGEST_PARAMETERS])
    part.media_type = named or default_type
    if part.media_type.startswith("multipart/"):
        inner_type = "message/rfc822" if part.media_type == "multipart/digest" else "text/plain"
        spans = _between(part.parameters.get("boundary", "").encode(), raw, start, end)
        part.children = [_parse(raw, *span, allowance, depth + 1, inner_type) for span in spans]
        if part.children:
            return part
        part.media_type = "text/plain"  # The boundary was never found, so keep the whole body as text.
    part.body = memoryview(raw)[start:end]
    return part


@lru_cache(maxsize=64)  # Nearly every text part has one of a few.
def _content_type(value: str) -> tuple[str, Mapping[str, str]]:
    named = _MEDIA_TYPE.match(value)
    return named[0].lower() if named else "", parameters_of(value)


def split_head(raw: bytes, start: int, end: int) -> tuple[dict[str, list[bytes]], int]:
    """The header fields, and where the body starts. A broken line hides none of the fields below it."""
    fields: dict[str, list[bytes]] = {}
    if _FIELD.match(raw, start, end):
        blank = _BLANK_LINE.search(raw, start, end)
        for found in _FIELD.finditer(raw, start, blank.start() if blank else end):
            fields.setdefault(found[1].lower().decode(), []).append(found[2])
        start = found.end() + 1
    gap = 2 if raw.startswith(b"\r\n", start) else raw.startswith(b"\n", start)
    return fields, min(start + gap, end)


def _between(boundary: bytes, raw: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The span of each part (RFC 2046, 5.1.1). A missing last boundary loses nothing."""
    delimiter = b"\n--" + boundary
    opened = None
    position = max(start - 1, 0)
    while boundary and (found := raw.find(delimiter, position, end)) >= 0:
        position = found + len(delimiter)
        if not (rest := _DELIMITER_END.match(raw, position, end)):
            continue  # A longer boundary that begins like this one.
        if opened is not None:
            yield opened, max(opened, found - raw.endswith(b"\r", 0, found))
        if rest[1]:
            return
        opened = rest.end()
    if opened is not None and opened < end:
        yield opened, end


def parameters_of(value: str) -> dict[str, str]:
    """With RFC 2231's pieces joined, then decoded."""
    if "=" not in value:
        return {}
    pairs = [(name.lower(), text.strip()) for name, text in _PARAMETER.findall(value[:_LONGEST_PARAMETERS])]
    if "*" not in value:
        return {name: unquote(text) for name, text in reversed(pairs)}
    # Treat "name*" as "name*0*": decode_params fails on a mix of the two forms.
    pairs = [(re.sub(r"^([^*]+)\*$", r"\1*0*", name), text) for name, text in pairs if len(name) < 40]
    parameters = {}
    for name, joined in decode_params([("", ""), *pairs])[1:]:
        if isinstance(joined, tuple):
            parameters[name] = to_text(unquote(joined[2]).encode("raw-unicode-escape"), joined[0] or "")
        else:
            parameters[name] = unquote(joined)
    return parameters
