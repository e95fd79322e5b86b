"""Which clauses of a sentence assert something, seen beside the others."""

from bot.facts import fit
from bot.facts.claims import Claim, claim_of
from bot.facts.clauses import Clause
from bot.facts.lexicon import GUESSES
from bot.facts.meanings import Clock
from bot.facts.sentences import Sentence
from bot.facts.tokenizer import Term, cues_of, may_have

_CONTRASTS = frozenset({"but", "however", "though", "although", "than"})


def may_be_news(sentence: Sentence) -> bool:
    """Whether its dates and bare words leave room for a claim. Far cheaper than parsing it."""
    if sentence.is_question:
        return False
    words = sentence.words
    return bool(sentence.dates) or may_have(words, "action", also="past") or may_have(words, "state", "deed")


def is_guess(sentence: Sentence) -> bool:
    return bool(sentence.words & GUESSES and sentence.words & {"i", "my"})


def claims_of(sentence: Sentence, clauses: list[Clause], clock: Clock) -> list[Claim | None]:
    """One for each clause."""
    if _is_conditional(sentence):
        return [None] * len(clauses)
    claims: list[Claim | None] = []
    for clause in clauses:
        is_news = not _is_general(clause, clauses) and not fit.is_own_absence(clause, sentence.cues)
        claim = claim_of(clause, clock) if is_news else None
        follows_a_date = any(earlier and earlier.days for earlier in claims)
        is_sequel = claim and claim.shift and follows_a_date and _is_sequel(clause, sentence)
        claims.append(None if is_sequel else claim)
    return claims


def _is_sequel(clause: Clause, sentence: Sentence) -> bool:
    """In "half on Monday and the rest two days later", the days count from Monday, and nothing slips."""
    if not clause.cues.isdisjoint({"move", "new"}) or not _CONTRASTS.isdisjoint(sentence.words):
        return False
    return any(term.text in ("later", "earlier") for term in clause.terms)


def before_proviso(sentence: Sentence) -> list[Term]:
    """ "Friday, provided you sign by Monday" promises Friday. Empty if no proviso follows a date."""
    if not sentence.cues >= {"date", "proviso"}:
        return []
    terms = sentence.terms
    dated = next(at for at, term in enumerate(terms) if term.when)
    return terms[: next((at for at in range(dated, len(terms)) if "proviso" in terms[at].cues), 0)]


def _is_general(clause: Clause, clauses: list[Clause]) -> bool:
    """How things usually go, unlike the end of "we sign every Friday, so you will have it tomorrow"."""
    usual = next((each for each in clauses if "usual" in each.cues), None)
    if usual is None:
        return False
    return usual is clause or usual.is_label or not clause.cues >= {"future", "date"}


def _is_conditional(sentence: Sentence) -> bool:
    """An "if" governs its sentence, unless it trails a firm date: "..., say if that is a problem"."""
    terms = sentence.terms
    for at, term in enumerate(terms):
        if "if" in term.cues and not (at and term.text.startswith("had ")):
            return "date" not in cues_of(terms[:at]) or "maybe" in sentence.cues or "only" in sentence.folded
    return False
