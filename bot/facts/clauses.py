"""A sentence to clauses, so that a negation, a date and a step's name bind only what they stand with."""

from dataclasses import dataclass
from functools import cached_property

from bot.facts.tokenizer import Term, cues_of, stem

_FINITE = frozenset({"aux", "future", "past", "maybe"})
_OPENERS = frozenset({"person", "pronoun", "article"})
_EMPTY = frozenset({"date", "filler", "article", "pause", "old", "within", "ongoing"})
_TELLING = ("says", "said", "tells", "told", "confirmed")
_PREPOSITIONS = ("due to", "owing to", "as a result of", "on account of", "thanks to")
_PREDICATES = _FINITE | {"state", "verb", "date", "person"}


@dataclass
class Clause:
    terms: list[Term]
    is_reason: bool = False  # "because the parts are late": it explains the news, and is rarely the news.
    inherits: frozenset[str] = frozenset()  # The tense of "will be delivered Monday and fitted Tuesday".

    def __post_init__(self) -> None:
        self.cues = cues_of(self.terms) | self.inherits

    @cached_property
    def subject(self) -> set[str]:
        """Stems of what it is about ("the paving"); none for "it", "we", "the date" or one who only tells."""
        stems: set[str] = set()
        for term in self.terms:
            if term.text in _TELLING:
                stems.clear()
            elif not term.cues.isdisjoint(_PREDICATES):
                return set() if "person" in term.cues else stems
            elif not term.cues and term.text.isalpha():
                stems.add(stem(term.text))
        return stems

    @cached_property
    def unknown(self) -> set[str]:
        """Stems of the words that signal nothing."""
        return {stem(term.text) for term in self.terms if not term.cues and term.text.isalpha()}

    @property
    def is_label(self) -> bool:
        return self.cues.isdisjoint(_PREDICATES - {"verb"}) and len(self.terms) < 7


def clauses_of(terms: list[Term]) -> list[Clause]:
    clauses: list[Clause] = []
    if terms and terms[-1].text == "then":  # "She is back tomorrow and will sign it then."
        terms = terms[:-1] + [term for term in terms if term.when][-1:]
    for joint, piece in _pieces(terms):
        last = clauses[-1] if clauses else None
        if last is None or joint is None:
            clauses.append(Clause(piece, is_reason=bool(joint and "reason" in joint.cues)))
        elif _stands_alone(last, joint, piece):
            shares_verb = (
                joint.text == "and"
                and "verb" in piece[0].cues
                and cues_of(piece).isdisjoint({"aux", "future", "person"})
            )
            tense = last.cues & {"future", "not", "maybe"} if shares_verb else frozenset()
            clauses.append(Clause(piece, "reason" in joint.cues or joint.text in ("as", "since"), tense))
        else:
            clauses[-1] = Clause([*last.terms, joint, *piece], last.is_reason, last.inherits)
    return clauses


def _pieces(terms: list[Term]) -> list[tuple[Term | None, list[Term]]]:
    """The runs of terms between the words and marks that may part clauses, each with the one before it."""
    pieces: list[tuple[Term | None, list[Term]]] = [(None, [])]
    for term in terms:
        opener, piece = pieces[-1]
        in_reason = opener and opener.text in _PREPOSITIONS and piece
        if in_reason and ("person" in term.cues or ("article" in term.cues and not piece[-1].cues)):
            pieces.append((None, [term]))  # "Due to rain we are late" has no comma to end its reason.
        elif term.cues.isdisjoint({"break", "reason", "pause"}) and term.text not in (
            "and",
            "as",
            "since",
            "with",
        ):
            pieces[-1][1].append(term)
        elif pieces[-1][1]:
            pieces.append((term, []))
        elif "pause" not in term.cues:
            pieces[-1] = (term, [])
    return [piece for piece in pieces if piece[1]]


def _stands_alone(left: Clause, joint: Term, right: list[Term]) -> bool:
    if joint.text == "which":
        return left.cues.isdisjoint({"aside", "event"}) or cues_of(right) >= {"finish", "past"}
    if joint.text in ("however", "therefore", "though", "meanwhile") and left.is_label:
        return False  # "Delivery, however, slips".
    if not joint.cues.isdisjoint({"break", "reason"}):
        return True
    cues = cues_of(right)
    has_verb = not cues.isdisjoint(_FINITE)
    if joint.text in ("as", "since"):
        return has_verb and "verb" not in right[0].cues and "date" not in right[0].cues
    if all(not term.cues.isdisjoint(_EMPTY) for term in left.terms):
        return False  # "On Friday, ..." belongs to what follows.
    if left.is_reason and joint.text == ",":
        return True
    if joint.text == "and" and "past" in right[0].cues and "action" not in left.cues and "date" not in cues:
        return "date" not in left.cues  # "We came on Monday and finished it" has one date for both.
    if "date" in left.cues:
        return not _is_bare_date(right) and (joint.text != "with" or "date" in cues)
    if joint.text != "with" and "person" in right[0].cues and len(right) > 2:
        return True
    if joint.text == "with" or not has_verb:
        return False
    if joint.text == "and" and "past" in right[0].cues and "action" not in left.cues:
        return left.cues.isdisjoint({"future", "aux"})
    if joint.text == "and":
        return not left.cues.isdisjoint(_FINITE) and ("verb" not in right[0].cues or "aux" in cues)
    if joint.text in (":", "-"):
        return "aux" in cues or not right[0].cues.isdisjoint(_OPENERS) or right[0].text in ("will", "should")
    return not right[0].cues.isdisjoint(_OPENERS) or (not right[0].cues and joint.text == ",")


def _is_bare_date(terms: list[Term]) -> bool:
    return "date" in cues_of(terms) and all(not term.cues.isdisjoint(_EMPTY) for term in terms)
