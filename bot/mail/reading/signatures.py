"""Trims what a program or a lawyer added to the author's words. Whatever is in doubt is kept."""

import re

from bot.mail.reading.languages import any_of, words

_TAIL = 40  # Lines in which a signature is looked for.
_LONGEST_NOTICE = 3000
_CLOSINGS = words("closing")
_SENT_FROM = tuple(words("sent_from"))
_DEVICE_LINES = words("device")
_DEVICE = re.compile(
    rf"{any_of('sent_from')}\b[^,.]{{0,40}}?(?:ipad|android|blackberry|samsung|galaxy|huawei|outlook"
    r"|windows|yahoo|gmail|proton|phone|mobil|device|tablet|ios\b|mailbox)[\w']*(?: [\w®™-]+){0,4}"
    r"(?:[.,] (?:please )?(?:excuse|forgive|pardon) [a-z ]{1,25})?\.?\s?(?:<\S+>)?",
    re.IGNORECASE,
)
_CONTACT = re.compile(r"\d[\d ().-]{8}\d|@\w|www\.|https?:")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_NEWS = re.compile(  # What a name, a title or an address does not hold, in lower case.
    r"\?$|\b(?:(?:p\.?\s?s|i|we|it|is|are|was|will|has|have|not|by|until|due|now|please|done|next)\b"
    rf"|\d\d?(?:(?:st|nd|rd|th)? {_MONTH}|\d\d-\d\d-\d\d|[/.]\d\d?[/.]\d{{2,4}}\b)|{_MONTH}\w* \d)"
)
_POSTSCRIPT = re.compile(r"p\.?\s?s\b", re.IGNORECASE)
_DISCLAIMER = re.compile(
    r"[\s*_]*+(?:confidential|disclaimer|(?:important |legal )?notice|privileged|diese (?:e-?mail|nachricht)"
    r"|this (?:e-?mail|message|communication|transmission)|the (?:information|contents?)"
    r"|ce (?:message|courriel)|este (?:mensaje|correo)|if you (?:are not|have received))",
    re.IGNORECASE,
)
_FOR_WHOM = re.compile(
    r"intended (?:recipient|solely|only)|addressee|received (?:this|it)[\w -]{0,20} (?:in error|by mistake)"
    r"|richtige adressat|irrtümlich|destinataires?\b.{0,200}\bconfidenti|confiden[tc]i.{0,200}\bdestinat",
    re.IGNORECASE,
)
_GATEWAY_WARNING = re.compile(
    r"\W{0,5}(?:(?:caution|warning|attention|external(?: e-?mail| sender)?)\W{1,5}){0,2}"
    r"(?:this (?:e-?mail|message) (?:originated|was sent|came|is) from (?:outside|an external)"
    r"|you don.t often get email from)|\W{1,5}external(?: e-?mail| sender)?\W{1,5}$",
    re.IGNORECASE,
)
_WARNING_GOES_ON = re.compile(r"click|attachment|sender|is safe|learn why", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n\n\n+")


def own_words(lines: list[str]) -> str:
    text = "\n".join(["" if line.isspace() else line for line in lines])
    lines = (_BLANK_LINES.sub("\n\n", text) if "\n\n\n" in text else text).strip("\n").split("\n")
    _drop_gateway_warning(lines)
    _drop_disclaimers(lines)
    del lines[_signature_start(lines) :]
    _drop_trailing_rules(lines)
    return "\n".join(lines).strip().lstrip("\ufeff")


def _drop_gateway_warning(lines: list[str]) -> None:
    """It would stand where a command is looked for, on the first line."""
    if _GATEWAY_WARNING.match(lines[0][:200]):
        end = 1
        while end < min(len(lines), 4) and _WARNING_GOES_ON.search(lines[end]):
            end += 1
        del lines[:end]


def _drop_trailing_rules(lines: list[str]) -> None:
    while lines and not lines[-1].strip(" \t\xa0\ufeff-—_=*"):
        lines.pop()


def _drop_disclaimers(lines: list[str]) -> None:
    """Closing paragraphs that open as a legal notice does and speak of their intended reader."""
    _drop_trailing_rules(lines)
    for index in range(len(lines) - 1, max(len(lines) - _TAIL, 0), -1):
        if index >= len(lines):
            continue  # It went with a notice below.
        if not lines[index]:
            return
        if _DISCLAIMER.match(lines[index]) and _FOR_WHOM.search(" ".join(lines[index:])[:_LONGEST_NOTICE]):
            del lines[index:]
            _drop_trailing_rules(lines)


def _signature_start(lines: list[str]) -> int:
    for index in range(max(len(lines) - _TAIL, 1), len(lines)):
        line = lines[index].strip()
        if not line or len(line) > 90:
            continue
        if lines[index] == "-- " and not any(map(_POSTSCRIPT.match, lines[index:])):
            return index
        lowered = line.lower()
        is_device = lowered in _DEVICE_LINES or (lowered.startswith(_SENT_FROM) and _DEVICE.fullmatch(line))
        if (line == "--" or is_device) and _holds_no_news(lines[index + 1 :]):
            return index
        if line.startswith("__") and "".join(lines[index + 1 : index + 2]).endswith(" mailing list"):
            return index
        if lowered.rstrip(",.!") in _CLOSINGS:
            card = index + 2 + (lines[index + 1 : index + 2] == [""])  # The sign-off and the name stay.
            if _holds_no_news(lines[card:]) and any(map(_CONTACT.search, lines[card:])):
                return card
    return len(lines)


def _holds_no_news(lines: list[str]) -> bool:
    return not any(len(line) > 200 or _is_sentence(line) or _NEWS.search(line.lower()) for line in lines)


def _is_sentence(line: str) -> bool:
    pieces = line.split()
    return len(pieces) > 3 and sum(word.isalpha() and word.islower() for word in pieces) > 3
