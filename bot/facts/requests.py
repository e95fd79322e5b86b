"""What an outside party needs from us: a signature, a payment, or papers and information."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from itertools import pairwise

from bot.facts.clauses import Clause
from bot.facts.meanings import Clock
from bot.facts.sentences import Sentence
from bot.facts.tokenizer import Term, cues_of, may_have
from bot.model.fact import Asks, Fact, FactKind

_ASKS = {"signing": Asks.SIGN, "paying": Asks.PAY, "giving": Asks.PROVIDE}
_DEADLINES = frozenset({"by", "before", "within", "no later than", "not later than", "on or before", "due"}
                       | {"deadline", "prior", "until", "till", "latest"})  # fmt: skip
_YOU = frozenset({"you", "your", "yours", "applicant"})
_NEEDS_TO_HAVE = [["to", verb] for verb in ("know", "see", "have", "receive", "get", "hear")]
_ALWAYS_OF_US = ("required", "needed", "requests")
_MORE_TIME = [[word] for word in ("until", "till", "longer", "another", "more")]
_NOTHING_OWED = re.compile(r"[$£€ ]0(?:[.,]00)?(?![\d.,]\d|\d)")
_MONEY_OWED = frozenset(
    {"due", "payable", "overdue", "past due", "unpaid", "outstanding", "owed", "owing", "should be paid"}
)


def requests_in(sentences: Sequence[Sentence], clock: Clock) -> Iterator[Fact]:
    """One request of each kind and due date: a mail says the same need in several sentences."""
    found: list[Fact] = []
    since = 0
    for sentence in sentences:
        asked = list(_asked(sentence, clock))
        since = 0 if asked else since + 1
        found += asked
        if found and not found[-1].due and 0 < since <= 3 and (due := _deadline_alone(sentence, clock)):
            found[-1] = replace(found[-1], due=due)
    kept: list[Fact] = []
    for fact in sorted(found, key=lambda each: not each.due):
        alike = [each for each in kept if each.asks is fact.asks and fact.due in (None, each.due)]
        if is_another(fact, alike):
            kept.append(fact)
    yield from kept


def is_another(request: Fact, alike: Sequence[Fact]) -> bool:
    """Whether it differs from each by a number in the same place: "invoice 1001", "invoice 2002"."""
    ours = _numbers(request.quote)
    theirs = (_numbers(each.quote) for each in alike)
    return all(
        any(ours[word].isdisjoint(each[word]) for word in ours.keys() & each.keys()) for each in theirs
    )


@lru_cache(maxsize=4096)
def _numbers(quote: str) -> dict[str, set[str]]:
    """Those that are no dates, by the word or sign before them."""
    found: dict[str, set[str]] = {}
    for before, term in pairwise(Sentence(quote, quote).terms):
        if term.text[0].isdigit() and not term.when:
            found.setdefault(before.text, set()).add(term.text.replace(",", ""))
    return found


def _asked(sentence: Sentence, clock: Clock) -> Iterator[Fact]:
    if not _may_ask(sentence):
        return
    if "usual" in sentence.cues or ("if" in sentence.terms[0].cues and "could" not in sentence.folded[:16]):
        return
    clauses = sentence.clauses
    earlier: Asks | None = None
    for at, clause in enumerate(clauses):
        asks = _asks(clause, sentence, follows=earlier is not None)
        if asks is None or (asks is Asks.PROVIDE and earlier and "date" not in clauses[at - 1].cues):
            continue
        earlier = asks
        rest = [term for later in clauses[at + 1 :] for term in later.terms]
        due = _due(clause.terms, clock) or _due(rest, clock, marked=True)
        yield Fact(FactKind.REQUEST, sentence.quote, asks=asks, due=due)


def _may_ask(sentence: Sentence) -> bool:
    """By its bare words first, which costs least; then by its terms."""
    words = sentence.words
    if not (may_have(words, "lack") or (may_have(words, "ask", "order") and may_have(words, *_ASKS))):
        return False
    cues = sentence.cues
    return "lack" in cues or "order" in cues or ("ask" in cues and not cues.isdisjoint(_ASKS))


def _asks(clause: Clause, sentence: Sentence, follows: bool) -> Asks | None:
    terms, cues = clause.terms, clause.cues
    words = [term.text for term in terms]
    for at, term in enumerate(terms):
        if "ask" in term.cues:
            for place, verb in enumerate(terms[at : at + 6], at):
                if not verb.cues.isdisjoint(
                    {"courtesy", "not", "if", "date"} - ({"if"} if place == at else set())
                ):
                    break
                if not verb.cues.isdisjoint(_ASKS):
                    return _kind(terms[place:])
    first = next((at for at, term in enumerate(terms) if term.text not in ("just", "also", "now")), 0)
    if words[0] in ("to", "in") and "," in words[:-1]:  # "To proceed, sign ..."
        first = words.index(",") + 1
    if "order" in terms[first].cues and (
        follows or not cues & {"aux", "future"} or words[1:2] in (["me"], ["us"], ["the"], ["your"])
    ):
        return _kind(terms[first:]) if _has_object(terms[first + 1 :]) else None
    lacks = next((at for at, term in enumerate(terms) if "lack" in term.cues), None)
    if lacks is None or sentence.is_question or "not" in cues or "if" in cues_of(terms[:lacks]):
        return None
    return _lacking(terms, words, lacks, sentence)


def _has_object(rest: list[Term]) -> bool:
    """Unlike "Return: ..." and "give us two weeks"."""
    if not rest or rest[0].text == ":":
        return False
    return not (rest[0].when and rest[0].when.is_length)


def _lacking(terms: list[Term], words: list[str], at: int, sentence: Sentence) -> Asks | None:
    """A need put as a statement: "the fee is due", "we need your drawings", "an officer must sign"."""
    cues = cues_of(terms)
    if any(words in sentence.folded for words in ("was paid", "been paid", "paid in full", "thank you for")):
        return None
    if "paying" in cues and not _MONEY_OWED.isdisjoint(words):
        return None if _NOTHING_OWED.search(sentence.text) else Asks.PAY
    after = terms[at + 1 :]
    if words[at + 1 : at + 2] in (["to be"], ["be"]) and not cues_of(after[1:3]).isdisjoint(_ASKS):
        return None if {"our", "us"} & set(words[at:]) and "giving" not in cues else _kind(after[1:])
    if any(term.when and term.when.is_length for term in after[:3]) and "within" not in words:
        return None  # "We need another week".
    if words[at + 1 : at + 3] in _NEEDS_TO_HAVE and "your" in words[at:]:
        return _kind(after)
    if words[at] in ("due", "has to", "have to") or (
        after and after[0].text == "to" and _YOU.isdisjoint(words[:at])
    ):
        return None  # "We need to check" is their own work.
    if words[at] == "must":
        ours = not {"we", "i", "our"}.isdisjoint(words[:at]) and "receive" not in words
        return (
            None
            if ours or ("paying" not in cues and cues_of(after).isdisjoint({*_ASKS, "aside"}))
            else _kind(terms)
        )
    if not _YOU.isdisjoint(" ".join(words).split()):
        return _kind(terms)
    # A person needs something of us; a machine that "needs a new seal" does not.
    is_person = not {"we", "i"}.isdisjoint(words[:at]) or "staff" in cues_of(terms[:at])
    needs = ((at == 0 or is_person) and bool(after)) or words[at] in _ALWAYS_OF_US
    if not needs or words[at].startswith(("wait", "await")) or "time" in words or "signing" in terms[at].cues:
        return None
    return _kind(terms) if words[at + 1 : at + 2] not in _MORE_TIME else None


def _kind(terms: list[Term]) -> Asks:
    """To send a deposit is to pay, and to return it signed is to sign; proof of payment is neither."""
    words = {term.text for term in terms}
    if words.isdisjoint({"proof", "details", "copy of", "evidence", "stamped", "sealed", "number"}):
        for term in terms:
            if term.text in ("so", "before", "for", "to") and "giving" in terms[0].cues:
                break
            if "signing" in term.cues:
                return Asks.SIGN
            if "paying" in term.cues:
                return Asks.PAY
    first = terms[0].cues
    return Asks.SIGN if "signing" in first else Asks.PAY if "paying" in first else Asks.PROVIDE


def _due(terms: list[Term], clock: Clock, marked: bool = False) -> date | None:
    """The deadline among the terms: a date after "by" or the like, else any that lies ahead."""
    found = []
    for at, term in enumerate(terms):
        days = term.when.resolve(clock) if term.when else None
        before = terms[max(0, at - 3) : at]
        is_marked = any(t.text in _DEADLINES for t in before)
        if not days or not term.when or (marked and not is_marked):
            continue
        lead = cues_of(before[-1:])
        is_ahead = days[1] >= clock.written and lead.isdisjoint({"old", "ongoing"})
        if is_marked or (is_ahead and (not term.when.is_length or "within" in lead)):
            found.append((not is_marked, at, days[1]))
    return min(found)[2] if found else None


def _deadline_alone(sentence: Sentence, clock: Clock) -> date | None:
    """ "We need it by Friday", "Due date: 3 May", "Tomorrow is fine"."""
    if not sentence.dates:
        return None
    terms = sentence.terms
    is_bare = len(terms) < 5 and sentence.cues.isdisjoint({"future", "action", "person", "not"})
    opens_with_date = bool(terms) and (terms[0].text == "by" or (is_bare and bool(terms[0].when)))
    is_need = sentence.cues & {"wish", "lack", "ask", "paying"} or sentence.words & {"expires", "due"}
    return _due(terms, clock) if opens_with_date or is_need else None
