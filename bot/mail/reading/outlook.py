"""Outlook's own formats, .msg and winmail.dat, turned into MIME. These run in the isolated process."""

import re
import struct
from base64 import encodebytes
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from hashlib import sha256
from typing import Any
from urllib.parse import quote

from bot.mail.reading.documents import rtf_pages
from bot.mail.reading.encodings import one_line, storable, to_text
from bot.mail.reading.limits import Unreadable

# Property ids, from [MS-OXPROPS].
_CLASS, _SUBJECT, _SENT, _HEADERS, _MESSAGE_ID, _REFERENCES = 0x001A, 0x0037, 0x0039, 0x007D, 0x1035, 0x1039
_TEXT, _RTF, _HTML, _HTML_CODEPAGE, _CODEPAGE = 0x1000, 0x1009, 0x1013, 0x3FDE, 0x3FFD
_SENDER_NAME, _SENDER_ADDRESSES = 0x0C1A, (0x5D02, 0x5D01, 0x0065, 0x0C1F)
_RECIPIENT_KIND, _RECIPIENT_ADDRESSES = 0x0C15, (0x39FE, 0x3003)
_DATA, _NAMES = 0x3701, (0x3707, 0x3704, 0x3001)
_STREAM = re.compile(r"__substg1\.0_([0-9A-F]{4})(001E|001F|0102)")
_CHARSETS = {65001: "utf-8", 50220: "iso-2022-jp", 950: "big5", 874: "tis-620"}
_CONTENT_FIELD = re.compile(r"^content-.*\n(?:[ \t].*\n)*", re.IGNORECASE | re.MULTILINE)


def winmail_as_mime(data: bytes) -> bytes:
    from tnefparse import TNEF

    return _winmail(TNEF(data, do_checksum=False))


def _winmail(winmail: Any) -> bytes:
    charset = winmail.codepage or ""
    text, html = (_as_text(body, charset) for body in (winmail.body, winmail.htmlbody))
    parts = [_body(text, html, b"" if text or html else winmail.rtfbody or b"")]
    for file in winmail.attachments:
        name = _as_text(file.long_filename(), charset)
        if hasattr(file, "embed"):
            parts.append(_leaf("message/rfc822", _winmail(file.embed), name))
        else:
            parts.append(_leaf("application/octet-stream", file.data, name or "attachment"))
    values = {each.name: each.data for each in winmail.mapiprops}
    return _message(_head({key: value for key, value in values.items() if isinstance(value, str)}), parts)


def msg_as_mime(data: bytes) -> bytes:
    from olefile import OleFileIO

    with OleFileIO(data) as file:
        return _msg(file, [], file.root, 32)


def _msg(file: Any, path: list[str], storage: Any, preamble: int) -> bytes:
    values = _properties(file, path, storage, preamble)
    if not values.keys() & {_CLASS, _SUBJECT, _TEXT}:
        raise Unreadable("it is an Office file, not an Outlook message")
    rtf = b""
    if _RTF in values and _TEXT not in values and _HTML not in values:
        from compressed_rtf import decompress

        rtf = decompress(values[_RTF])
    html = _as_text(values.get(_HTML), _charset(values.get(_HTML_CODEPAGE, 65001)))
    parts, head = [_body(values.get(_TEXT, ""), html, rtf)], _head(values)
    for child in storage.kids:
        inside = [*path, child.name]
        if child.name.startswith("__recip"):
            recipient = _properties(file, inside, child, 8)
            if label := {1: "To", 2: "Cc"}.get(recipient.get(_RECIPIENT_KIND, 1)):
                head += f"{label}: {_address(recipient, _RECIPIENT_ADDRESSES)}\n"
        elif child.name.startswith("__attach"):
            parts.append(_msg_attachment(file, inside, child))
    # Prefer the original Internet headers. A draft or an internal mail has none.
    arrived = values.get(_HEADERS, "").replace("\r", "").strip() + "\n"
    first = re.search(r"^[\w-]+:", arrived, re.MULTILINE)
    if first and re.search(r"^from:", arrived, re.IGNORECASE | re.MULTILINE):
        head = _CONTENT_FIELD.sub("", arrived[first.start() :].partition("\n\n")[0].rstrip() + "\n")
    return _message(head, parts)


def _msg_attachment(file: Any, path: list[str], storage: Any) -> bytes:
    values = _properties(file, path, storage, 8)
    name = next((values[key] for key in _NAMES if values.get(key)), "attachment")
    for child in storage.kids:
        if child.name == "__substg1.0_3701000D":
            with suppress(Unreadable):  # An embedded object of another kind.
                return _leaf("message/rfc822", _msg(file, [*path, child.name], child, 24), name)
    return _leaf("application/octet-stream", values.get(_DATA, b""), name)


def _properties(file: Any, path: list[str], storage: Any, preamble: int) -> dict[int, Any]:
    """[MS-OXMSG] 2.4: numbers share one stream, after a preamble; each text has a stream to itself."""
    values: dict[int, Any] = {}
    if file.exists(table := [*path, "__properties_version1.0"]):
        for kind, key, _, number in struct.iter_unpack("<HHIQ", file.openstream(table).read()[preamble:]):
            if kind in (0x0003, 0x0040):
                values[key] = number & 0xFFFFFFFF if kind == 0x0003 else number
    charsets = {"001F": "utf-16le", "001E": _charset(values.get(_CODEPAGE, 1252))}
    for child in storage.kids:
        if stream := _STREAM.fullmatch(child.name):
            data = file.openstream([*path, child.name]).read()
            values[int(stream[1], 16)] = to_text(data, charsets[stream[2]]) if stream[2] in charsets else data
    return values


def _charset(codepage: int) -> str:
    return _CHARSETS.get(codepage, f"cp{codepage}")


def _as_text(value: str | bytes | None, charset: str) -> str:
    return to_text(value, charset) if isinstance(value, bytes) else storable(value or "")


def _address(values: dict[int, Any], keys: tuple[int, ...]) -> str:
    """Inside Exchange the first of these may be a directory path."""
    return next((one_line(values[key]) for key in keys if "@" in values.get(key, "")), "")


def _head(values: dict[int, Any]) -> str:
    name = re.sub(r'["\\]', "", values.get(_SENDER_NAME, ""))
    fields = {
        "From": f'"{name}" <{_address(values, _SENDER_ADDRESSES)}>',
        "Subject": values.get(_SUBJECT, ""),
        "Message-ID": values.get(_MESSAGE_ID, ""),
        "References": values.get(_REFERENCES, ""),
    }
    if ticks := values.get(_SENT):
        fields["Date"] = format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7))
    return "".join(f"{label}: {one_line(value)}\n" for label, value in fields.items())


def _body(text: str, html: str, rtf: bytes) -> bytes:
    if html and not text.strip():
        return _leaf("text/html", html.encode())
    return _leaf("text/plain", storable(rtf_pages(rtf)[0] if rtf else text).encode())


def _leaf(media_type: str, data: bytes, name: str = "") -> bytes:
    head = f"Content-Type: {media_type}\nContent-Transfer-Encoding: base64\n"
    if name:
        head += f"Content-Disposition: attachment; filename*=utf-8''{quote(name)}\n"
    return f"{head}\n".encode() + encodebytes(data)


def _message(head: str, parts: list[bytes]) -> bytes:
    boundary = sha256(head.encode()).hexdigest()
    head += f"Content-Type: multipart/mixed; boundary={boundary}\n"
    return f"\n--{boundary}\n".encode().join([head.encode(), *parts]) + f"\n--{boundary}--\n".encode()
