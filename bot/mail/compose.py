"""An `Outgoing` to bytes: 7-bit, with CRLF line ends, so that no relay has reason to recode it.

The header lines are written here because `EmailMessage` encodes long ids in References, which breaks
threading, and parses every value that it is given, which is most of the cost of a send.
"""

import base64
import binascii
import re
import secrets
from email.header import Header
from email.utils import encode_rfc2231, format_datetime, formataddr

from bot.model.letter import STAMP_HEADER, Attachment, Outgoing

MAX_REFERENCES = 20
_MAX_LINE = 900  # RFC 5322, 2.1.1 allows 998, with the header's name.
_BREAKS = re.compile(r"[\x00-\x20\x7f\x85\u2028\u2029]+")
_LINE_END = re.compile(rb"\r\n?")
_NEEDS_ENCODING = re.compile(rb"[^\t\n -~]|^.{%d}" % _MAX_LINE, re.MULTILINE)
_USABLE_ID = re.compile(rf"[!-;=?-~]{{1,{_MAX_LINE}}}")
_LEAF_TYPE = re.compile(r"(?!multipart/)[\w.+-]+/[\w.+-]+(; ?[\w-]+=[\w.-]+)*", re.ASCII)


def new_message_id(address: str) -> str:
    """A fresh id, without angle brackets, that tells nothing about the machine."""
    return f"{secrets.token_hex(16)}@{address.rpartition('@')[2]}"


def ascii_domain(address: str) -> str:
    """Spell an international domain in ASCII, so that only a foreign local part needs SMTPUTF8."""
    if address.isascii():
        return address
    import idna

    local, _, domain = address.rpartition("@")
    try:
        return f"{local}@{idna.encode(domain, uts46=True).decode()}"
    except idna.IDNAError:
        return address


def compose(outgoing: Outgoing, *, to_outsider: bool = False) -> bytes:
    body = _text_part("plain", outgoing.text)
    if outgoing.html:
        body = _multipart("alternative", [body, _text_part("html", outgoing.html)])
    if outgoing.attachments:
        body = _multipart("mixed", [body, *map(_file_part, outgoing.attachments)])
    subject, references = _one_line(outgoing.subject), _references(outgoing.references)
    headers = {
        "From": _named(outgoing.sender_name, outgoing.sender),
        "To": _address(outgoing.to),
        "Cc": _address(outgoing.cc),
        "Reply-To": _address(outgoing.reply_to),
        "Subject": subject if _is_plain(subject) else _encoded(subject, "Subject"),
        "Date": format_datetime(outgoing.date),
        "Message-ID": f"<{_one_line(outgoing.message_id).strip('<>')}>",
        "In-Reply-To": "".join(references[-1:]),
        "References": "\r\n ".join(references),
        STAMP_HEADER: _one_line(outgoing.stamp),
        **_automatic_replies(outgoing, to_outsider),
        "MIME-Version": "1.0",
    }
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value).encode() + body


def _automatic_replies(outgoing: Outgoing, to_outsider: bool) -> dict[str, str]:
    """Which may come back. Never Exchange's "All", which withholds bounces too."""
    receipts = "DR, RN, NRN"
    if to_outsider:
        # No Auto-Submitted: absence replies skip such mail (RFC 3834, 2), and help desks may discard it.
        # No loop can start, because the bot never answers an outsider's mail.
        return {"X-Auto-Response-Suppress": receipts}
    # The bot does answer members, so their robots must keep quiet.
    return {
        "Auto-Submitted": "auto-replied" if outgoing.is_answer else "auto-generated",
        "X-Auto-Response-Suppress": f"{receipts}, OOF, AutoReply",
    }


def _one_line(value: str) -> str:
    return _BREAKS.sub(" ", value).strip().encode(errors="replace").decode()


def _address(address: str) -> str:
    return ascii_domain(_one_line(address))


def _is_plain(text: str) -> bool:
    # Text that merely looks like an encoded word is encoded, or a reader would decode it.
    return text.isascii() and "=?" not in text and len(text) <= _MAX_LINE


def _encoded(text: str, header: str) -> str:
    return Header(text, "utf-8", 76, header).encode(linesep="\r\n")


def _named(name: str, address: str) -> str:
    name, address = _one_line(name), _address(address)
    if _is_plain(name) and address.isascii():
        return formataddr((name, address))
    return f"{_encoded(name, 'From')} <{address}>".lstrip()


def _references(ids: tuple[str, ...]) -> list[str]:
    """The thread's first id and its latest ones (RFC 5537, 3.4.4), each once, the one answered last."""
    unfolded = (_BREAKS.sub("", each).strip("<>") for each in reversed(ids))
    usable = [f"<{each}>" for each in dict.fromkeys(unfolded) if _USABLE_ID.fullmatch(each)][::-1]
    return usable[:1] + usable[1:][1 - MAX_REFERENCES :]


def _text_part(subtype: str, text: str) -> bytes:
    data, encoding = _LINE_END.sub(b"\n", text.encode(errors="replace")), "7bit"
    if not data.endswith(b"\n"):
        data += b"\n"
    if _NEEDS_ENCODING.search(data):
        data, encoding = binascii.b2a_qp(data), "quoted-printable"
    return _part(f"text/{subtype}; charset=utf-8", encoding, data)


def _file_part(attachment: Attachment) -> bytes:
    media_type = attachment.media_type
    # A message/* part may not be base64 (RFC 2046, 5.2.1), and only base64 keeps its bytes exact.
    if not _LEAF_TYPE.fullmatch(media_type) or media_type.startswith("message/"):
        media_type = "application/octet-stream"
    name = _one_line(attachment.name)
    if len(name) > 70:  # Short enough for one line in any script; the end holds the file's type.
        name = f"{name[:55]}...{name[-12:]}"
    plain = re.fullmatch(r"[\w .,()+-]*", name, re.ASCII)
    parameter = f'filename="{name}"' if plain else f"filename*={encode_rfc2231(name, 'utf-8')}"
    disposition = f"Content-Disposition: attachment;\r\n {parameter}\r\n"
    return disposition.encode() + _part(media_type, "base64", base64.encodebytes(attachment.data))


def _part(media_type: str, encoding: str, lines: bytes) -> bytes:
    head = f"Content-Type: {media_type}\r\nContent-Transfer-Encoding: {encoding}\r\n\r\n"
    return head.encode() + lines.replace(b"\n", b"\r\n")


def _multipart(subtype: str, parts: list[bytes]) -> bytes:
    boundary = f"=_{secrets.token_hex(12)}"
    head = f'Content-Type: multipart/{subtype}; boundary="{boundary}"\r\n'
    opening = f"\r\n--{boundary}\r\n".encode()
    return head.encode() + opening + opening.join(parts) + f"\r\n--{boundary}--\r\n".encode()
