"""What a bounce says: who was not reached, whether for good, and which message it was."""

import re

from bot.mail.reading.encodings import one_line, to_text
from bot.mail.reading.headers import ADDRESS, ids_in
from bot.mail.reading.parts import Part, split_head
from bot.model.letter import STAMP_HEADER, Bounce

_LONGEST_REPORT = 200_000
_RETURNED_TYPES = ("rfc822", "rfc822-headers", "message/global", "global-headers")
_COPY_STARTS = re.compile(
    r"^(?:return-path|received|message-id|dkim-signature|from):|original message|copy of \w+ message",
    re.IGNORECASE | re.MULTILINE,
)
_STILL_TRYING = re.compile(
    r"\(delay\)|\bdelayed\b|warning (?:message )?only|not yet been delivered|do not need to resend"
    r"|will (?:be )?(?:retr(?:y|ied)|keep trying|continue)|still (?:undelivered|being)|^warning:",
    re.IGNORECASE,
)
_GAVE_UP = re.compile(r"permanent|giv(?:en|ing) up|gave up|will not be retried", re.IGNORECASE)
_SMTP_REPLY = re.compile(r"\b[45]\d\d[ -].{0,300}")
_STATUS = re.compile(r"(?<![\w.])[45]\.\d{1,3}\.\d{1,3}(?!\.?\d)")  # RFC 3463, and no part of an IP address.


def read_bounce(message: Part, subject: str, text: str, own_addresses: tuple[str, ...]) -> Bounce:
    text = text[:_LONGEST_REPORT]
    copy = _COPY_STARTS.search(text)
    notice, returned = (text[: copy.start()], text[copy.start() :]) if copy else (text, "")
    for part in message.walk():
        if part.media_type.endswith(_RETURNED_TYPES):
            attached = to_text(part.content()[:_LONGEST_REPORT]).replace("\r", "")
            returned = attached.lstrip().partition("\n\n")[0]
            break
    if recipients := _recipients(message):
        failed = [each for each in recipients if _action(each) == "failed"]
        addresses = [_recipient_address(each) for each in failed]
        delayed = not failed and any(_action(each) == "delayed" for each in recipients)
        report = (failed or recipients)[0]
        diagnostic = report.header("diagnostic-code").split(";", 1)[-1].strip() or report.header("status")
        codes = _STATUS.findall(f"{report.header('status')} {diagnostic}")
    else:
        delayed = bool(_STILL_TRYING.search(f"{subject}\n{notice}")) and not _GAVE_UP.search(notice)
        named = ADDRESS.findall(message.header("x-failed-recipients") or notice)
        addresses = [] if delayed else _addressed(named, returned, own_addresses)
        diagnostic = reply[0] if (reply := _SMTP_REPLY.search(notice)) else ""
        codes = _STATUS.findall(f"{diagnostic} {notice}")
    ids = ids_in(_field("message-id", returned)) or ids_in(message.header("in-reply-to"))
    return Bounce(
        failed=tuple(dict.fromkeys(filter(None, addresses))),
        delayed=delayed,
        message_id=ids[0] if ids else "",
        stamp=_field(STAMP_HEADER, returned),
        diagnostic=one_line(diagnostic)[:500],
        # Relays report "5.0.0" when the code that they were given is only in the diagnostic.
        status=min(codes, key=lambda code: code.endswith(".0.0"), default=""),
    )


def only_reports_success(message: Part) -> bool:
    actions = {_action(recipient) for recipient in _recipients(message)}
    return bool(actions) and actions <= {"delivered", "deliverable", "relayed", "expanded"}


def _recipients(message: Part) -> list[Part]:
    """RFC 3464: one block of fields a recipient."""
    reports = [part for part in message.walk() if part.media_type.endswith("delivery-status")]
    data = reports[0].content()[:_LONGEST_REPORT].replace(b"\r", b"") if reports else b""
    blocks = (Part(split_head(block, 0, len(block))[0]) for block in map(bytes.strip, data.split(b"\n\n")))
    return [block for block in blocks if "action" in block.fields]


def _action(recipient: Part) -> str:
    action = recipient.header("action").lower().partition(" ")[0]
    return "failed" if action in ("failure", "expired") else action


def _recipient_address(recipient: Part) -> str:
    """The address that was written to, before any alias was followed."""
    found = ADDRESS.search(f"{recipient.header('original-recipient')} {recipient.header('final-recipient')}")
    return found[0].lower() if found else ""


def _addressed(named: list[str], returned: str, own_addresses: tuple[str, ...]) -> list[str]:
    """A notice in prose names help desks too, so prefer those to whom the returned message was sent."""
    named = [address for address in map(str.lower, named) if address not in own_addresses]
    sent_to = set(ADDRESS.findall(f"{_field('to', returned)} {_field('cc', returned)}".lower()))
    others = [address for address in named if not address.startswith(("postmaster@", "mailer-daemon@"))]
    return [address for address in named if address in sent_to] or others[:1]


def _field(name: str, copy: str) -> str:
    found = re.search(rf"(?im)^[> \t]{{0,8}}{name}:(.*+(?:\n[ \t][^:\n]*+$)*+)", copy)
    return one_line(found[1]) if found else ""
