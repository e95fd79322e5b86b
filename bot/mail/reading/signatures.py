"""Removes signatures and legal notices from the author's words. Whatever is in doubt is kept."""

import re

from bot.mail.reading.gateways import without_warning
from bot.mail.reading.languages import words
from bot.mail.reading.taglines import without_tagline
from bot.model.months import SHORT_MONTHS

_TAIL = 40  # Lines in which a signature is looked for.
_LONGEST_NOTICE = 3000
_CLOSINGS = words("closing")
_CONTACT = re.compile(r"\d[\d ().-]{8}\d|@\w|www\.|https?:")
_MONTH = f"(?:{'|'.join(SHORT_MONTHS)})"
_DATE = re.compile(
    rf"\b(?:\d\d?(?:(?:st|nd|rd|th)? {_MONTH}|\d\d-\d\d-\d\d|[/.]\d\d?[/.]\d{{2,4}}\b)|{_MONTH}\w* \d)",
    re.IGNORECASE,
)
_SENTENCE_WORD = re.compile(  # What a name, a title or an address does not hold.
    r"\?$|\b(?:i|we|it|is|are|was|will|has|have|not|by|until|due|now|please|done|next)\b", re.IGNORECASE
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
# How mail programs write a link's target or a picture into plain text. Nobody types these.
_LINK_OR_PICTURE = re.compile(r"(?<=\S)<(?:https?|mailto|tel):[^\s<>]++>|\[cid:[^\s\[\]]++\]")
_BLANK_LINES = re.compile(r"\n\n\n+")


def typed_text(lines: list[str]) -> str:
    """Removes only what a program surely added. A yes is judged on this, so the signature stays."""
    kept = _without_warnings(lines)
    kept[-_TAIL:] = map(without_tagline, kept[-_TAIL:])
    text = "\n".join(kept)
    return _tidied(_LINK_OR_PICTURE.sub("", text).split("\n") if "<" in text or "[" in text else kept)


def without_signature(lines: list[str]) -> str:
    """Removes gateway warnings, legal notices, the signature and a closing tagline."""
    lines = _without_warnings(lines)
    _drop_disclaimers(lines)
    del lines[_signature_start(lines) :]
    return _tidied(lines)


def _without_warnings(lines: list[str]) -> list[str]:
    text = without_warning("\n".join(["" if line.isspace() else line for line in lines]))
    return _BLANK_LINES.sub("\n\n", text).split("\n")


def _tidied(lines: list[str]) -> str:
    _drop_trailing_rules(lines)
    while lines and (kept := without_tagline(lines[-1])) != lines[-1]:
        lines[-1] = kept
        _drop_trailing_rules(lines)
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()


def _drop_trailing_rules(lines: list[str]) -> None:
    while lines and not lines[-1].strip(" \t\xa0\ufeff-—_=*"):
        lines.pop()


def _drop_disclaimers(lines: list[str]) -> None:
    """Removes closing paragraphs that start like a legal notice and mention the intended recipient."""
    _drop_trailing_rules(lines)
    for index in range(len(lines) - 1, max(len(lines) - _TAIL, 0), -1):
        if index >= len(lines):
            continue  # Already removed with a notice below it.
        if not lines[index]:
            return
        if _DISCLAIMER.match(lines[index]) and _FOR_WHOM.search(" ".join(lines[index:])[:_LONGEST_NOTICE]):
            if any(map(_is_afterthought, lines[index:])):
                return
            del lines[index:]
            _drop_trailing_rules(lines)


def _signature_start(lines: list[str]) -> int:
    for index in range(max(len(lines) - _TAIL, 1), len(lines)):
        line = lines[index].strip()
        if not line or len(line) > 90:
            continue
        if lines[index] == "-- " and not any(map(_is_afterthought, lines[index:])):
            return index
        if line == "--" and _holds_no_news(lines[index + 1 :]):
            return index
        if line.startswith("__") and "".join(lines[index + 1 : index + 2]).endswith(" mailing list"):
            return index
        if line.lower().rstrip(",.!") in _CLOSINGS:
            card = index + 2 + (lines[index + 1 : index + 2] == [""])  # The sign-off and the name stay.
            if _holds_no_news(lines[card:]) and any(map(_CONTACT.search, lines[card:])):
                return card
    return len(lines)


def _is_afterthought(line: str) -> bool:
    """A postscript or a date, which may be news wherever it stands."""
    return bool(_POSTSCRIPT.match(line) or _DATE.search(line, 0, _LONGEST_NOTICE))


def _holds_no_news(lines: list[str]) -> bool:
    return not any(len(line) > 200 or _is_sentence(line) or _is_afterthought(line) for line in lines)


def _is_sentence(line: str) -> bool:
    lower_case_words = sum(word.isalpha() and word.islower() for word in line.split())
    return lower_case_words > 3 or _SENTENCE_WORD.search(line) is not None
