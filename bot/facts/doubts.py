"""Reasons not to report a date, a completion or a request. What is held back is judged in `concerns`."""

import re
from collections.abc import Sequence

from bot.facts.sentences import Sentence
from bot.model.fact import Fact, FactKind

PARTIAL = re.compile(
    r"\b(?:\d{1,20} (?:out )?of (?:the |your )\d{1,20}|the (?:rest|remainder|remaining|others)"
    r"|balance to follow"
    r"|partial (?:delivery|shipment)|first (?:batch|half(?! of)|lot|load|pair))\b"
)
FLOOR = re.compile(
    r"(?:\bnot|n't|\bnothing|\bno)\b[^,;]{0,40}\b(?:before|(?:earlier|sooner) than)\b|\bat the earliest\b"
)
_OFFER = re.compile(
    r"\b(?:for an? (?:extra|additional|premium|fee)|(?:can|could|would) (?:\w{1,30} ){0,3}"
    r"(?:recover|expedite|accelerate|save|gain|shave|improve|make up)"
    r"|(?:offer\w{0,9}|propos\w{1,30}|option) to)\b"
)
_PRICE = re.compile(r"[$£€] ?\d|\b(?:premium|overtime|surcharge|bonus)\b")
_COURTESY = re.compile(
    r"\b(?:(?:any|have|with|further|your) (?:\w{1,30} )?(?:questions?|queries|concerns|thoughts)"
    r"|hesitate|feel free"
    r"|(?:me|us) a (?:call|ring|shout|buzz)|need (?:anything|any|further|more|additional)"
    r"|(?:my|our) (?:regards|best|thanks|apologies)"
    r"|in error|intended recipient"
    r"|your (?:patience|understanding)"
    r"|(?:forward|share|pass) (?:this|it) (?:on|along|to|with) (?!me|us)"
    r"|for your (?:information|records|files))"
)
_TALK = re.compile(
    r"\b(?:voice ?mail|e-?mail(?:ed)?|memo|fax(?:ed)?|message|conversation|discussion|meeting"
    r"|call(?:ed)?(?! it)|spoke|talked|discussed|mentioned|met)\b"
)
_REPLY_TIME = re.compile(r"\b(?:answer|respond|reply|get back to you|be in touch)\b[^,.;]{0,30}\bwithin\b")
_EARLY_STAGE = re.compile(r"\b(?:(draft|redline|mark-?up)|the (form) of|my (review) of)\b")
_LEAD_IN = 50  # Characters before a date in which a word for talking claims it.


def is_doubtful(fact: Fact, sentence: Sentence, sentences: Sequence[Sentence], title: str) -> bool:
    if fact.kind is FactKind.REQUEST:
        return not fact.due and bool(_COURTESY.search(sentence.folded))
    if (stage := _EARLY_STAGE.search(sentence.folded)) and stage[stage.lastindex or 0] not in title.lower():
        return "final" not in sentence.words
    if fact.kind is FactKind.DONE:
        return bool(PARTIAL.search(sentence.folded)) and "future" in sentence.cues
    if fact.kind is not FactKind.EXPECTED:
        return False
    return (
        _is_dateline(sentence, sentences)
        or _is_offer(sentence)
        or is_reply_time(sentence)
        or _dates_talk(sentence)
        or is_chain(sentence)
        or bool(PARTIAL.search(sentence.folded))
        or is_floor(sentence)
    )


def is_reply_time(sentence: Sentence) -> bool:
    return bool(_REPLY_TIME.search(sentence.folded))


def is_floor(sentence: Sentence) -> bool:
    """ "Not before 1 June", "1 June at the earliest"."""
    found = FLOOR.search(sentence.folded)
    return bool(found) and any(
        found and (0 <= when.start - found.end() <= 5 or "earliest" in found[0]) for when in sentence.dates
    )


def is_chain(sentence: Sentence) -> bool:
    """One length of time after another, with no day to end on."""
    dates = sentence.dates
    return len(dates) > 1 and all(when.is_length for when in dates) and "old" not in sentence.cues


def _is_dateline(sentence: Sentence, sentences: Sequence[Sentence]) -> bool:
    """A date on a line of its own is an answer only where little else is said."""
    words = {term.text for term in sentence.terms if not term.when and term.text.isalpha()}
    is_bare = words <= {"date", "sent", "am", "pm", "at", "on"}
    return is_bare and not sentence.quote.endswith((".", "!")) and len(sentences) > 3


def _is_offer(sentence: Sentence) -> bool:
    is_priced = _PRICE.search(sentence.folded) and sentence.words & {"can", "could", "would", "if"}
    return bool(is_priced or _OFFER.search(sentence.folded))


def _dates_talk(sentence: Sentence) -> bool:
    """Every date follows a call, a message or a meeting, with no word of finishing in between."""
    for when in sentence.dates:
        talk = list(_TALK.finditer(sentence.folded, max(0, when.start - _LEAD_IN), when.start))
        between = sentence.folded[talk[-1].end() : when.start] if talk else ""
        if not talk or "," in between or ":" in between or "action" in Sentence(between, between).cues:
            return False
    return bool(sentence.dates)
