"""Whether a clause's words and date suit a step, whatever was said before it."""

import re
from collections.abc import Iterable
from datetime import date

from bot.facts.claims import Claim
from bot.facts.clauses import Clause
from bot.facts.days import Range
from bot.facts.lexicon import AKIN, PAPERS
from bot.facts.steps import KINDS, Entry, stems_of
from bot.facts.tokenizer import Term, cues_of
from bot.model.fact import FactKind

# Promises cluster around the date already planned, and slip further than they gain.
DAYS_EARLY, DAYS_LATE = 14, 28
_OF_PEOPLE = re.compile("office|vacation|holiday|leave|pto|last day")  # Goods, too, can "be out" by Friday.
_HANDING_OVER = frozenset(
    {"by", "come", "you", "your", "yours", "have", "ready", "give", "grant", "send", "get"}
    | {"date", "eta", "target", "due", "track", "expect", "expected"}
    | {"available", "coming", "follow", "furnish", "mailed", "realistic", "thinking", "become", "reset"}
)


def is_near(days: Range | None, finish: date | None) -> bool:
    if not days or not finish:
        return False
    return (finish - days[1]).days <= DAYS_EARLY and (days[0] - finish).days <= DAYS_LATE


def is_own_absence(clause: Clause, sentence_cues: frozenset[str]) -> bool:
    """ "I am away next week, back on the 22nd", "Our office is closed on Friday"."""
    if sentence_cues.isdisjoint({"away", "gone"}) or "action" in clause.cues:
        return False
    if any(_OF_PEOPLE.search(term.text) for term in clause.terms if term.cues & {"away", "gone"}):
        return True
    is_theirs = "away" in clause.cues and clause.terms[0].text == "i"
    return is_theirs or ("back" in clause.cues and "away" in sentence_cues)


def is_aside(clause: Clause, entries: Iterable[Entry], cue: str) -> bool:
    """The clause's date belongs to a meeting, an invoice or the like, which no title here names."""
    if cue not in clause.cues:
        return False
    titles = set().union(*(entry.words for entry in entries))
    terms = clause.terms
    last = max((at for at, term in enumerate(terms) if term.when), default=len(terms))
    reach = last + 1 if "verb" in cues_of(terms[:last]) else len(terms)
    if "deed" in clause.cues:
        reach = next(at for at, term in enumerate(terms) if "deed" in term.cues) + 6
    return any(
        cue in term.cues and not stems_of([term]) <= titles and not _is_setting(terms, at)
        for at, term in enumerate(terms[:reach])
    )


def _is_setting(terms: list[Term], at: int) -> bool:
    """It says only where or how: "at their meeting", "by phone", "I write to say that it was issued"."""
    if terms[at].text == "away":
        return at > 0 and "date" in terms[at - 1].cues  # "Ten weeks away".
    if "talk" in terms[at].cues:
        return not cues_of(terms[at + 1 :]).isdisjoint({"aux", "future"})
    if (
        "aside" in terms[at].cues
        and terms[at].text.endswith("ed")
        and sum("date" in term.cues for term in terms[at:]) > 1
    ):
        return "date" in cues_of(terms[at + 1 : at + 3])  # "The plans filed on 3 May were approved today".
    before = [term.text for term in terms[max(0, at - 2) : at] if "article" not in term.cues]
    return bool(before) and before[-1] in ("at", "by", "per", "during", "recap", "from", "following")


def may_finish(claim: Claim, kinds: frozenset[str]) -> bool:
    """A date for a start finishes nothing, and one for a dispatch only a step that is a dispatch."""
    return not (claim.verb and claim.kind is FactKind.EXPECTED) or "ship" in kinds & claim.verb.cues


def verb_fits(entry: Entry, clause: Clause, claim: Claim) -> bool:
    """Whether what is done in the clause is what finishes the step: a delivery does not finish a test."""
    if claim.verb and claim.kind is FactKind.EXPECTED:
        return may_finish(claim, entry.kinds)
    if _stops_short(clause.terms):
        return False
    if not entry.kinds <= {"grant", "sign"} and any(
        term.text in ("send", "email", "share") for term in clause.terms
    ):
        return False  # Only a paper is finished by sending it.
    verbs = claim.verb.cues if claim.verb else cues_of(t for t in clause.terms if "verb" in t.cues)
    done = verbs & KINDS
    if not done or not entry.kinds or done & entry.kinds:
        return "ship" not in done or "ship" in entry.kinds or not claim.verb
    if claim.kind is not FactKind.DONE and entry.kinds & clause.cues:
        return True
    akin = {kind for own in entry.kinds for kind in AKIN[own].split()}
    if not entry.kinds.isdisjoint({"grant", "sign"}):
        akin.add("deliver")  # Papers arrive.
    return bool(done & akin)


def _stops_short(terms: list[Term]) -> bool:
    """Something arrives, but at the maker's or at a port."""
    return any(
        "en route" in term.cues and "deliver" in cues_of(terms[:at][-3:]) for at, term in enumerate(terms)
    )


def sounds_like_promise(clause: Clause, entry: Entry) -> bool:
    """It speaks of a plan or of finishing, or holds no word that we do not know."""
    return not clause.cues.isdisjoint({"future", "action", "move", "new"}) or clause.unknown <= entry.words


def is_loose(entry: Entry, clause: Clause, claim: Claim, parties: set[str]) -> bool:
    """A date among words that say nothing of finishing: "the board takes up the turbine on 1 April"."""
    cues, others = clause.cues, stems_of(term for term in clause.terms if not term.cues) - entry.words
    if cues.isdisjoint({"future", "action", "move", "aux", "later", "wish", "void"}) and len(others) > 2:
        return True
    # The "agreement" of a title names the step, and does not say that it is being signed.
    said = cues_of(t for t in clause.terms if t.text not in PAPERS)
    if (
        claim.kind is not FactKind.EXPECTED
        or claim.shift
        or said & {"action", "move", "state", "later", "new"}
    ):
        return False
    others = {word for word in others - parties if len(word) > 2 and word.upper() not in entry.names}
    words = {word for term in clause.terms for word in term.text.split()}
    return len(others) > (0 if words.isdisjoint(_HANDING_OVER) else 3)


def is_adjective(clause: Clause, claim: Claim, from_party: bool) -> bool:
    """The word for "done" only describes the noun after it: "self-signed certificates", "done ratio"."""
    if claim.is_dated or claim.verb is None or "deed" in clause.cues:
        return False
    at = clause.terms.index(claim.verb)
    before, after = clause.terms[:at], clause.terms[at + 1 : at + 2]
    if not (after and after[0].text.isalpha() and cues_of(before).isdisjoint({"aux", "person", "pronoun"})):
        return False
    word, cues = after[0].text, after[0].cues
    is_noun = "action" in cues and "past" not in cues if cues else not word.endswith("ly")
    # A party may write in headlines: "Oven passed inspection".
    is_headline = "to" not in (term.text for term in before[-3:]) if before else "past" in claim.verb.cues
    return is_noun and word != "attached" and not (from_party and is_headline)


def is_other_work(entry: Entry, clause: Clause, claim: Claim, named: bool, theirs: bool) -> bool:
    """ "We poured the pad" does not finish a tank, and what a performer receives is not their delivery."""
    if claim.kind is not FactKind.DONE or not claim.verb:
        return False
    if any(term.text in ("application", "request") for term in clause.terms):
        return "grant" not in claim.verb.cues or claim.verb.text == "accepted"
    if claim.verb.text == "received":
        return theirs or not named
    if not named and clause.terms[clause.terms.index(claim.verb) - 1].text == "you":
        return True
    if named or not claim.verb.cues.isdisjoint({"deliver", "sign"}):
        return False
    after = clause.terms[clause.terms.index(claim.verb) + 1 :][:2]
    return len(after) == 2 and "article" in after[0].cues and not after[1].cues
