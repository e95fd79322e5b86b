"""Whose fault it is that a message was not delivered, by its enhanced status code (RFC 3463)."""

import re
from enum import StrEnum


class Blame(StrEnum):
    RECIPIENT = "recipient"  # The address does not exist, or takes no mail from outsiders.
    OUR_ACCOUNT = "our account"  # Our mailbox, domain or server is refused, whoever it writes to.
    DELAY = "delay"  # It may go later, or ran out of time.
    UNKNOWN = "unknown"  # Such as a spam filter, a size limit or a full mailbox.


_CODE = re.compile(
    r"\s*(?:smtp;\s*)?(?:(?P<reply>\d{3})\b[ -]*)?#?(?P<status>\d\.\d{1,3}\.\d{1,3}(?![.\d]))?", re.I
)
_RECIPIENT = re.compile(r"5\.1\.(1|2|3|6|10)|5\.2\.1|5\.4\.(4|310)|5\.7\.(12|13[3-6]|50[45])")
_OUR_REPLIES = ("421", "530", "535")
_OUR_ACCOUNT = re.compile(
    r"5\.1\.(7|8|90)|5\.2\.25[12]|5\.4\.5|5\.7\.(8|2[3-7]|57|60|23[23]|50[1-39]|51[15]|6[0-4]\d|7[0-5]\d)"
)
# Exchange refuses a submission with codes that elsewhere speak of the recipient's mailbox.
_SUBMISSION = re.compile(r"STOREDRV\.Submission|SubmissionQuotaExceeded|SendAsDenied", re.I)
# Postfix and others give recipient codes for a sender that they cannot verify.
_ABOUT_THE_SENDER = re.compile(r"(?<![\w@.-])sender (address|verif|rejected|domain)", re.I)


def blame(status_or_reply: str) -> Blame:
    """Judge a status ("5.1.1") or a reply ("550 5.1.1 No such user"). Unknown codes blame nobody."""
    found = _CODE.match(status_or_reply)
    assert found  # Every part is optional.
    reply, status = found["reply"] or "", found["status"] or ""
    if reply in _OUR_REPLIES or _OUR_ACCOUNT.fullmatch(status) or _SUBMISSION.search(status_or_reply):
        return Blame.OUR_ACCOUNT
    if reply.startswith("4") or status.startswith("4"):
        return Blame.DELAY
    if _RECIPIENT.fullmatch(status) and not _ABOUT_THE_SENDER.search(status_or_reply):
        return Blame.RECIPIENT
    return Blame.UNKNOWN


def is_too_large(reply: str) -> bool:
    """With another status, 552 may mean a full mailbox."""
    found = _CODE.match(reply)
    assert found
    return found["status"] in ("5.2.3", "5.3.4") if found["status"] else found["reply"] == "552"
