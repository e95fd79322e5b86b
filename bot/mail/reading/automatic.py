"""Whether a program wrote a message, and what kind of message it is."""

import re

from bot.mail.reading.bounces import only_reports_success
from bot.mail.reading.gateways import without_warning
from bot.mail.reading.languages import any_of
from bot.mail.reading.parts import Part
from bot.mail.reading.subjects import TAGS, says_forward, says_reply
from bot.model.letter import Kind


def _opens_with(key: str) -> re.Pattern[str]:
    """The prefix that a program puts before the subject that it answers."""
    return re.compile(rf"{TAGS}\[?{any_of(key)}\s?(?:(?P<colon>[:：\]])|$|\b)", re.IGNORECASE)


_AUTO_REPLY, _UNDELIVERED, _READ = map(_opens_with, ("auto_reply", "undelivered", "read"))
_SAYS_AUTOMATIC = re.compile(r"\bauto(?:mat\w+)?[ -]?(?:reply|respon[sd]\w*)\b", re.IGNORECASE)
_NO_REPLY = re.compile(r"(?:^|[._+-])(?:no[._-]?reply|do[._-]?not[._-]?reply|ne-pas-repondre)")
_DAEMON = re.compile(r"mailer[._-]?daemon|mail[._-]?delivery[._ -]?(?:sub)?system|^mdaemon@")
_POSTMASTER = re.compile(r"post[._-]?master@|microsoftexchange[0-9a-f]{32}@")
_MAIL_FAILED = re.compile(
    r"undeliver(?:able|ed)|returned (?:e-?)?mail|mail delivery|delivery status notification"
    r"|(?:message|e-?mail|recipients?)\b[^.]{0,80}(?:not be(?:en)?|n't(?: be)?|not) (?:delivered|reached)"
    r"|(?:unable to|could not|cannot|failed to) (?:deliver|send) (?:\w+ ){0,2}(?:message|e-?mail)"
    r"|(?:user|recipient|host) unknown|unknown (?:user|recipient)|no such user|\bmail system error"
    r"|mailbox (?:is )?(?:full|unavailable)|delivery to the following recipient|did not reach the following"
    r"|\b[45]\d\d[ -]#?[45]\.\d\.\d|notificationtype\W{1,8}bounce|送信できません",
    re.IGNORECASE,
)
_TROUBLE = re.compile(r"deliver|fail|return|error|reject|bounce|warning|delay", re.IGNORECASE)
_ABSENCE = re.compile(
    r"\b(?:i am|i'm|i’m|i will be) (?:currently |now )?"
    r"(?:out of (?:the )?office|away|on (?:\w+ )?(?:leave|holiday|vacation))"
    r"|\bis no longer with\b|no longer (?:works?|working|employed) (?:at|for|with|by|here)\b"
    r"|ha(?:s|ve) left (?:the )?(?:company|firm|organi)",
    re.IGNORECASE,
)
_EMOJI = r"[^\w\s\x00-\x7f]{1,12}"
_REACTION = re.compile(  # Outlook's line in any language, then the English of Outlook and Gmail.
    r"\[(?:like|heart|celebrate|laugh|surprised|sad)\]\s.{1,150}:[ \t]*+$"
    rf"|(?:\[.{{1,40}}\]|{_EMOJI})\s++.{{1,100}} reacted (?:to your message:?|via Gmail)\s*?(?:<\S+>)?$",
    re.MULTILINE,
)
_RESPONDER_FIELDS = {"x-autoreply", "x-autorespond", "x-autoresponder", "x-autoreply-from", "x-vacation"}
_LIST_FIELDS = {"list-id", "list-unsubscribe"}
_OPENING = 1500  # Characters of the body in which a notice says what it is.


def classify(message: Part, sender: str, subject: str, text: str) -> tuple[Kind, bool]:
    """Its kind, and whether it is automatic. People's mail has X-Auto-Response-Suppress too."""
    automatic = _is_automatic(message, sender)
    subject, text = subject[:300], text[:_OPENING]
    kind = _reported_kind(message) or _written_kind(message, sender, subject, text, automatic)
    return kind, automatic or kind in (Kind.AUTO_REPLY, Kind.BOUNCE, Kind.RECEIPT)


def _is_automatic(message: Part, sender: str) -> bool:
    return (
        any(not re.match(r"no\b", value.lower()) for value in message.headers("auto-submitted"))
        or _has_null_path(message)
        or not _LIST_FIELDS.isdisjoint(message.fields)
        or message.header("precedence").lower() in ("bulk", "junk", "list")
        or "x-ms-exchange-inbox-rules-loop" in message.fields
        or _NO_REPLY.search(sender.partition("@")[0]) is not None
    )


def _has_null_path(message: Part) -> bool:
    return message.header("return-path").replace(" ", "").lower() in ("<>", "<mailer-daemon>")


def _reported_kind(message: Part) -> Kind | None:
    """The kind that its MIME types and headers show, whatever its language."""
    for part in message.walk():
        label = part.parameters.get("report-type", part.media_type).lower()
        if label.endswith("delivery-status"):
            return Kind.RECEIPT if only_reports_success(message) else Kind.BOUNCE
        if label.endswith(("disposition-notification", "feedback-report")):
            return Kind.RECEIPT
        if label.endswith("email-reaction+json") or part.header("content-disposition").lower() == "reaction":
            return Kind.RECEIPT  # An emoji reaction: Gmail's, or that of RFC 9078.
        if label == "text/calendar" and ("method" in part.parameters or not part.filename):
            return Kind.CALENDAR
    return Kind.BOUNCE if "x-failed-recipients" in message.fields else None


def _written_kind(message: Part, sender: str, subject: str, text: str, automatic: bool) -> Kind:
    if _REACTION.match(without_warning(text)):
        return Kind.RECEIPT
    responder = _AUTO_REPLY.match(subject)
    # A person may well write "Out of office next week", or "Auto: the quote".
    is_prefix = responder and responder["colon"] and not subject.lower().startswith("auto:")
    if is_prefix or (responder and (automatic or _SAYS_AUTOMATIC.match(subject))):
        return Kind.AUTO_REPLY
    if _is_bounce(message, sender, subject, text):
        return Kind.BOUNCE
    if _has_null_path(message) and (receipt := _READ.match(subject)) and receipt["colon"]:
        return Kind.RECEIPT
    if (
        message.header("auto-submitted").lower().startswith("auto-replied")
        or not _RESPONDER_FIELDS.isdisjoint(message.fields)
        or "auto_reply" in (message.header("precedence").lower(), message.header("x-precedence").lower())
        or message.header("x-apple-action").lower() == "vacation"
    ):
        return Kind.AUTO_REPLY
    is_notice = automatic and _LIST_FIELDS.isdisjoint(message.fields) and not says_forward(subject)
    if is_notice and (_SAYS_AUTOMATIC.search(subject) or _ABSENCE.search(text[:400])):
        return Kind.AUTO_REPLY
    return Kind.HUMAN


def _is_bounce(message: Part, sender: str, subject: str, text: str) -> bool:
    """A vendor's "Delivery delayed" is news, so words count only from a mail system or about mail."""
    author = message.header("from").lower()[:300]
    if _DAEMON.search(author):
        return True
    if _POSTMASTER.match(sender) or (not sender and "from" in message.fields):
        return bool(_has_null_path(message) or _TROUBLE.search(subject) or _MAIL_FAILED.search(text))
    if _UNDELIVERED.match(subject):
        return _has_null_path(message) or _MAIL_FAILED.search(text) is not None
    if _has_null_path(message) or (_NO_REPLY.match(sender) and not says_reply(subject)):
        return bool(_MAIL_FAILED.search(subject) or (_MAIL_FAILED.search(text) and "@" in text))
    return False
