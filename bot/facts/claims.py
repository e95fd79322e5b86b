"""What one clause claims, before it is tied to a step: a finish date, a slip, a start or a completion."""

import re
from dataclasses import dataclass
from datetime import timedelta

from bot.facts import meanings
from bot.facts.clauses import Clause
from bot.facts.dates import When
from bot.facts.days import Range
from bot.facts.meanings import Clock
from bot.facts.tokenizer import Term, cues_of
from bot.model.fact import FactKind

_BETWEEN = frozenset({"article", "hedge"})
_HISTORY = frozenset({"was", "were", "had", "originally", "original", "previously", "previous", "baseline"}
                     | {"supposed to", "meant to", "initially", "old", "formerly"})  # fmt: skip
_UNSIGNED = ("agreement", "contract", "lease", "deed", "review", "sign", "signature", "wayleave", "easement")
_LONG_AGO = timedelta(365)  # What was done before this is history, and no report.
_ENCLOSED = re.compile("attached|enclosed")
_ANCHORS = ("after", "from", "of", "following", "once", "before", "prior", "upon")


@dataclass(frozen=True, slots=True)
class Claim:
    kind: FactKind | None  # None: a date is taken back, and no other is given.
    days: Range | None = None
    shift: When | None = None  # Counts from the step's current finish...
    direction: int = 1  # ...in this direction.
    verb: Term | None = None  # The word that reports a start or a completion.
    hedge: str = ""
    is_dated: bool = True
    is_record: bool = False  # "Issue date: 8 March" dates a completion, but does not prove one.


def claim_of(clause: Clause, clock: Clock) -> Claim | None:
    terms, cues = clause.terms, clause.cues
    if "elsewhere" in cues:
        return None
    at = _news_date(terms)
    if _is_denied(clause, at):
        return Claim(None) if "date" in cues and not cues.isdisjoint({"not", "void"}) else None
    if began := _at_work_since(terms, clock):
        return began
    is_dated = at is not None and terms[at].text != "today" and terms[at - 1].text != "dated"
    if verb := _reported(clause, is_dated):
        kind = FactKind.STARTED if "start" in verb.cues else FactKind.DONE
        if at and terms[at - 1].text == "in" and (when := terms[at].when) and when.is_length:
            return None  # "Was approved in two weeks" tells of another time.
        if at is None or not (when := terms[at].when) or when.is_length:
            return None if "partly" in cues else Claim(kind, (clock.written,) * 2, verb=verb, is_dated=False)
        days = when.resolve(clock.looking_back())
        if days and days[1] < clock.written - _LONG_AGO:
            return None
        if days and days[0] <= clock.written:
            day = min(days[1], clock.written)
            return None if "partly" in cues else Claim(kind, (day, day), verb=verb)
        if "start" not in verb.cues and terms[at - 1].text in ("until", "through", "till", "from"):
            return None  # "Granted until June" is how long it lasts.
    return None if at is None else _expectation(clause, at, clock)


def _at_work_since(terms: list[Term], clock: Clock) -> Claim | None:
    """ "We have been testing since Monday"."""
    for at, term in enumerate(terms[1:], 1):
        if term.when and terms[at - 1].text == "since" and not term.when.is_length:
            rest = " ".join(t.text for t in terms[:at]).partition("been ")[2]
            acts = [t for t in terms[:at] if "action" in t.cues and t.text in rest]
            works = (acts or "ing " in rest or rest.startswith(("on it", "at it"))) and "wait" not in rest
            days = term.when.resolve(clock.looking_back())
            if works and days and cues_of(acts).isdisjoint({"past", "state"}):
                return Claim(FactKind.STARTED, days)
    return None


def _news_date(terms: list[Term]) -> int | None:
    """Where the date stands that the clause asserts: the last that is not history, a day before a length."""
    found = [at for at, term in enumerate(terms) if term.when and not _is_history(terms, at)]
    days = [at for at in found if (when := terms[at].when) and not when.is_length]
    # "Told us this morning that it lands Friday", but "lands Friday, as agreed today".
    far = [at for at in days if not terms[at].text.startswith(("today", "this morning", "yesterday"))]
    return max(far or days or found, default=None)


def _is_history(terms: list[Term], at: int) -> bool:
    before = [term for term in terms[:at] if term.cues.isdisjoint(_BETWEEN) and term.text not in (":", "on")]
    if not before:
        return at == 0 and any(term.text == "was" for term in terms[1:2])
    last = before[-1]
    if last.text == "dated" and any("deed" in term.cues and _ENCLOSED.search(term.text) for term in terms):
        return False  # The paper's own date.
    if last.text in ("as of", "as at", "since", "from"):
        cues = cues_of(terms)
        alone = sum(1 for term in terms if term.when) == 1
        return not (
            alone and "future" not in cues and "move" not in cues and not cues.isdisjoint({"past", "state"})
        )
    if "old" in last.cues:
        return True
    for term in reversed(before):
        if term.when or not term.cues.isdisjoint({"new", "move"}) or term.text in ("will", "'ll", "is"):
            return False
        if term.text in _HISTORY:
            return term.text not in ("was", "were", "had") or _was_only_planned(terms, term, at)
    return False


def _was_only_planned(terms: list[Term], auxiliary: Term, at: int) -> bool:
    """ "Was due Friday" and "had told you Friday", against "was issued Friday"."""
    return cues_of(terms[terms.index(auxiliary) : at]).isdisjoint({"past", "state"})


def _is_denied(clause: Clause, at: int | None) -> bool:
    terms = clause.terms
    if "void" in clause.cues or _is_wish(terms, at) or _was_only_tried(clause):
        return True
    if "maybe" in clause.cues and not any(term.text in ("expect", "estimate", "say") for term in terms):
        return True
    if at and "until" in terms[at - 1].cues:
        return False  # "Not until Friday" is Friday.
    return "not" in clause.inherits or any(
        "not" in term.cues and not _denies_other_date(terms, place, at) for place, term in enumerate(terms)
    )


def _was_only_tried(clause: Clause) -> bool:
    """ "We tried to deliver it today", "delivery was attempted"."""
    terms = clause.terms
    return any(
        term.text in ("tried", "attempted") and "action" in cues_of(terms[max(0, at - 2) : at + 3])
        for at, term in enumerate(terms)
    )


def _denies_other_date(terms: list[Term], place: int, news: int | None) -> bool:
    """ "Friday, not on Monday" and "not this week but Friday"."""
    if news is None or terms[place].text != "not":
        return False
    return (
        any(term.when for term in terms[place + 1 : place + (3 if news < place else 2)]) and news != place + 1
    )


def _is_wish(terms: list[Term], at: int | None) -> bool:
    """Unlike "it will be a week later than I told you", where the promise comes first."""
    before = cues_of(terms[:at])
    is_wished = "wish" in before or ("wish" in cues_of(terms) and "future" not in before)
    return is_wished and not _needs_more_time(terms, at)


def _needs_more_time(terms: list[Term], at: int | None) -> bool:
    if not at or not (when := terms[at].when):
        return False
    if cues_of(terms[:at]) >= {"move", "person"} and terms[0].text in ("we", "i"):
        return True  # "We need to push it to Friday".
    more = "later" in terms[at - 1].cues or _says_more(terms[at])
    return (when.is_length and more) or terms[at - 1].text in ("until", "till")


def _says_more(length: Term) -> bool:
    return any(word in length.text for word in ("more", "another", "extra", "further", "additional"))


def _reported(clause: Clause, is_dated: bool) -> Term | None:
    """The verb that says that something has happened, unless the words before it make it a plan."""
    if "future" in clause.inherits:
        return None
    terms = clause.terms
    if "deed" in clause.cues and not is_dated and clause.cues.isdisjoint({"future", "lack", "ask"}):
        papers = (t for t in terms if t.cues & {"grant", "sign"} and (t.text not in _UNSIGNED))
        if paper := next(papers, None):
            return paper
    found = None
    for at, term in enumerate(terms):
        before = terms[at - 1] if at else None

        if "future" in term.cues and not (found and before and before.text in ("as", "than", "on")):
            return found if found and not any(t.when for t in terms[at:]) else None
        if found and "start" not in found.cues:
            continue
        if before and before.text in ("be", "being", "gets", "get", "getting", "once", "when", "until"):
            continue
        if _is_participle(terms, at) or _is_state(terms, at) or _is_given(terms, at):
            found = found or term
    return found


def _is_participle(terms: list[Term], at: int) -> bool:
    term = terms[at]
    if not term.cues >= {"past", "action"}:
        return False
    before = [t for t in terms[:at] if t.text not in ("fully", "formally", "newly")]
    if before and ("article" in before[-1].cues or before[-1].text in ("to", "for", "of", "with")):
        return any(t.text in ("attached", "enclosed", "status") for t in terms)  # "The approved drawings".
    if (
        len(before) > 1
        and "person" in before[-1].cues
        and not before[-2].cues
        and "aux" in cues_of(terms[at:])
    ):
        return False  # "The pump we fitted last week had a fault" is about the fault.
    if term.text.split()[0] in ("set", "put", "cut"):  # Their past is their present.
        return bool(before and "aux" in before[-1].cues) or any(t.when for t in terms)
    return not any(t.text in ("once", "when", "until", "before") for t in before)


def _is_given(terms: list[Term], at: int) -> bool:
    """ "Gave his consent", "delivery was made"."""
    if "action" in terms[at].cues and [term.text for term in terms[at + 1 : at + 3]] == ["was", "made"]:
        return True
    if "grant" not in terms[at].cues or terms[at].text in _UNSIGNED:
        return False
    return any(term.text in ("gave", "obtained", "provided") for term in terms[:at][-3:])


def _is_state(terms: list[Term], at: int) -> bool:
    """ "Is complete", "Status: live", "it's in"."""
    term, before = terms[at], terms[max(0, at - 2) : at]
    linked = any(
        t.text in ("is", "are", "'s", "was", "were", "now", "went", "been", "got", ":") for t in before
    )
    if term.text in ("in", "up"):
        ends = all("pause" in t.cues or t.text in ("and", "as of", "now") for t in terms[at + 1 : at + 2])
        return linked and "aux" in before[-1].cues and ends
    if "state" not in term.cues:
        return False
    if "deliver" in term.cues:  # People are on site too.
        return linked and cues_of(terms[:at]).isdisjoint({"person"})
    return linked or not any(t.cues & {"ongoing", "article", "ask", "person"} for t in before)


def _expectation(clause: Clause, at: int, clock: Clock) -> Claim | None:
    terms, when = clause.terms, clause.terms[at].when
    if when is None or _is_order(clause) or _looks_back(clause, when):
        return None
    actions = [term for term in terms[:at] if "action" in term.cues] or terms[at:]
    leading = cues_of(actions)
    if not leading.isdisjoint({"start", "ship"}) and not _ends_too(actions, terms, at):
        return Claim(
            FactKind.EXPECTED,
            when.resolve(clock),
            verb=next(t for t in actions if t.cues & {"start", "ship"}),
        )
    hedges = [term.text for term in terms if "hedge" in term.cues or (term.when is when and when.is_vague)]
    hedge = ", ".join(hedges)
    if when.is_length:
        return _length_claim(clause, at, when, clock, hedge)
    days = when.resolve(clock)
    if days is None:
        return None
    if days[1] < clock.written:
        is_field = len(terms) == 1 or (terms[0].text in ("date", "status") and not clause.subject)
        is_record = ("action" in clause.cues or is_field) and "future" not in clause.cues
        return Claim(FactKind.DONE, days, is_record=True) if is_record else None
    if days[1] == clock.written and "aux" in clause.cues and "future" not in clause.cues:
        return None
    if days[1] == clock.written and clause.cues.isdisjoint({"future", "verb"}):
        return None
    if "past" in clause.cues and clause.cues.isdisjoint({"future", "move", "aux"}) and when.is_vague:
        return None
    if terms[at - 1].text == "from" or (
        at and terms[at - 1].text == "to" and when.until and "move" in clause.cues
    ):
        days = days[1], days[1]
    return Claim(FactKind.EXPECTED, days, hedge=hedge)


def _is_order(clause: Clause) -> bool:
    """Its date is a deadline for us."""
    if clause.cues >= {"paying", "lack"}:
        return True
    if "future" in clause.cues:
        return False
    if "order" in clause.terms[0].cues and len(clause.terms) > 2 and "pause" not in clause.terms[1].cues:
        return clause.cues.isdisjoint({"aux", "move"})
    return "ask" in clause.cues and "courtesy" not in clause.cues


def _looks_back(clause: Clause, when: When) -> bool:
    """In "she sent it on Monday", Monday has been, although it would resolve to one to come."""
    if when.form not in (meanings.weekday, meanings.ordinal) or when.parts.get("which") == "next":
        return False
    if not clause.cues.isdisjoint({"future", "move", "new", "action"}):
        return False
    return any("bygone" in term.cues or (not term.cues and term.text.endswith("ed")) for term in clause.terms)


def _ends_too(actions: list[Term], terms: list[Term], at: int) -> bool:
    """The date is an end although a start is spoken of: "ship it to arrive Friday"."""
    last = max(place for place, term in enumerate(actions) if term.cues & {"start", "ship"})
    ends = (
        "finish" in t.cues or ("deliver" in t.cues and "ship" in actions[last].cues)
        for t in actions[last + 1 :]
    )
    return any(ends) or (at > 0 and terms[at - 1].text in ("until", "through"))


def _length_claim(clause: Clause, at: int, when: When, clock: Clock, hedge: str) -> Claim | None:
    terms = clause.terms
    before = terms[at - 1] if at else Term("", frozenset())
    after = " ".join(term.text for term in terms[at + 1 : at + 3])
    near = cues_of(terms[max(0, at - 1 - (before.text == "by")) : at + 2])
    from_now = (
        after.startswith(("from now", "from your", "out", "away", "time")) and "move" not in clause.cues
    )
    if before.text not in ("in", "within") or "earlier" in clause.cues:
        more = _says_more(terms[at]) or before.text == "back"
        if not from_now and ("move" in clause.cues or more or not near.isdisjoint({"later", "earlier"})):
            direction = -1 if "earlier" in clause.cues else 1
            return Claim(FactKind.EXPECTED, shift=when, direction=direction, hedge=hedge)
    if not from_now and after.startswith(_ANCHORS) and not after.startswith("of this"):
        return None  # It counts from something that has no date.
    if (
        any(term.text in ("take", "takes", "took", "lasts", "once", "after") for term in terms)
        or before.text == "for"
    ):
        return None
    if from_now or "within" in before.cues or "future" in clause.cues or when.parts["most"]:
        return Claim(FactKind.EXPECTED, when.resolve(clock), hedge=hedge)
    return None
