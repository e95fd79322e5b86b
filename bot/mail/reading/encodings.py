"""Bytes to text that can be stored."""

import codecs
import re
import string
from binascii import a2b_base64, a2b_qp, a2b_uu
from contextlib import suppress
from io import BytesIO
from itertools import takewhile

import webencodings

from bot.model.text import decode

# Labels that mail still carries and that browsers have dropped or never had.
_MAIL_LABELS = ("utf-7", "unicode-1-1-utf-7", "iso-2022-kr", "hz-gb-2312", "cp932", "cp936", "cp949", "cp850")
_MAIL_ONLY = {label: webencodings.Encoding(label, codecs.lookup(label)) for label in _MAIL_LABELS}
_NOT_BASE64 = bytes(set(range(256)) - set(f"{string.ascii_letters}{string.digits}+/=".encode()))
_PADDING = re.compile(b"=")
_SOME_LINES = re.compile(rb"(?s:.{1,100000}+).*+\n?")


def to_text(data: bytes, charset: str = "") -> str:
    """Reads the label as browsers do. "us-ascii" and "latin-1" are often defaults, and count as none."""
    encoding = _MAIL_ONLY.get(charset.lower()) or webencodings.lookup(charset)
    if encoding is None or encoding.name == "windows-1252":
        return storable(data.decode() if data.isascii() else decode(data))
    return storable(webencodings.decode(data, encoding)[0])


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which databases refuse."""
    return text.encode(errors="replace").decode().replace("\x00", "")


def one_line(text: str) -> str:
    return " ".join(text.split())


def from_quoted_printable(data: bytes | memoryview) -> bytes:
    """In pieces, since the decoder holds its result twice."""
    decoded = BytesIO()
    decoded.writelines(a2b_qp(lines[0]) for lines in _SOME_LINES.finditer(data))
    return decoded.getvalue()


def from_base64(data: bytes | memoryview) -> bytes:
    """Whatever can be decoded, even if it is cut short or was padded line by line."""
    if not _PADDING.search(data, 0, len(data) - 4):
        with suppress(ValueError):
            return a2b_base64(data)
    letters = bytes(data).translate(None, _NOT_BASE64) + b"="
    decoded, start = bytearray(), 0
    while (end := letters.find(b"=", start)) >= 0:
        lone_letter = (end - start) % 4 == 1  # Too little for a byte.
        decoded += a2b_base64(letters[start : end - lone_letter] + b"==")
        start = end + 1
    return bytes(decoded)


def from_uuencode(data: bytes) -> bytes:
    """The lines between "begin" and "end", or `data` itself if it is not uuencoded after all."""
    lines = takewhile(lambda line: line.strip() != b"end", data.partition(b"begin ")[2].splitlines()[1:])
    try:
        # A line's first character gives its length. Some encoders write padding past that.
        return b"".join(a2b_uu(line[: ((line[0] - 32) % 64 * 4 + 5) // 3]) for line in lines if line) or data
    except ValueError:
        return data
