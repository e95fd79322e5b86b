"""Tells a routine invoice, which holds nothing up, from a payment that is or may be a condition."""

import re
from collections.abc import Sequence
from datetime import date

from bot.facts.sentences import Sentence
from bot.model.fact import Asks, Fact, FactKind

# An invoice is routine only if its sentence has no other words than these, numbers and dates.
_PLAIN_WORDS = (
    "invoice inv no number is the our your this a an it and for of on by in to at due payable payment pay "
    "please kindly remit attached enclosed find see here 's also fyi ps btw reminder just note that net days "
    "terms usual as amount total po order , : - ( ) $ £ €"
)
_PLAIN = frozenset(_PLAIN_WORDS.split())
_MAY_DEPEND = re.compile(
    r"\b(?:if|once|when|after|afterwards|upon|until|till|before|then|first|prior|pending|provid(?:ed|ing)"
    r"|unless|otherwise|or else|subject|contingent|(?:long|soon) as|receipt|clear(?:s|ed|ance)?|held|credit"
    r"|money|cod|pro ?-?forma|(?:assum|depend|condition|receiv|releas|hold|account|prepa|need"
    r"|requir)\w{0,9})\b"
)


def is_routine_invoice(
    request: Fact, said: Sequence[Fact], sentences: Sequence[Sentence], written: date
) -> bool:
    """It is not overdue, and stands beside a date on which the rest of the mail puts no condition."""
    if request.asks is not Asks.PAY or request.step or (request.due or written) < written:
        return False
    if not any(fact.kind is FactKind.EXPECTED and fact.step for fact in said):
        return False
    invoices = {fact.quote for fact in said if fact.asks is Asks.PAY}
    return all(
        _is_plain(each) if each.quote in invoices else not _may_set_a_condition(each) for each in sentences
    )


def _is_plain(sentence: Sentence) -> bool:
    others = (term.text for term in sentence.terms if not (term.when or term.text[-1].isdigit()))
    return "invoice" in sentence.words and all(_PLAIN.issuperset(each.split()) for each in others)


def _may_set_a_condition(sentence: Sentence) -> bool:
    return "paying" in sentence.cues or bool(_MAY_DEPEND.search(sentence.folded))
