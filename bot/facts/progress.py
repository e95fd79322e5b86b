"""Reads one author's words for news of steps, following what they are talking about from clause to clause."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from bot.facts import fit
from bot.facts.assertions import before_proviso, claims_of, is_guess, may_be_news
from bot.facts.claims import Claim
from bot.facts.clauses import Clause, clauses_of
from bot.facts.meanings import Clock, counted_from
from bot.facts.sentences import Sentence, sentences_of
from bot.facts.steps import COMMON, KINDS, Entry, StepIndex, best, names_in, stems_of
from bot.facts.tokenizer import cues_of, may_have
from bot.model.fact import Fact, FactKind

UNSURE = 0.45  # Steps that score within this of the best are put to a member.
MAX_CANDIDATES = 5


@dataclass
class Progress:
    index: StepIndex
    finish_of: Callable[[str], date | None]
    clock: Clock
    party: str  # The author's; empty for a member or a stranger.
    subject: str
    thread: Sequence[str]
    withdrawn: set[str] = field(default_factory=set)  # Steps whose date the author takes back.
    past_days: dict[str | None, date] = field(default_factory=dict)
    _labelled: Sequence[str] = ()  # Steps named by a label that opens this sentence: "Roof: ...".
    _topic: Sequence[str] | None = ()  # The steps last spoken of; None after a change of subject.
    _old_dates: set[date] = field(default_factory=set)

    def __post_init__(self) -> None:
        terms, matches = self.index.subject(self.subject)
        titles = set().union(*(self.index.entries[key].words for key in matches))
        off_topic = any(t.cues & {"event", "elsewhere"} and not stems_of([t]) <= titles for t in terms)
        top = max(matches.values(), default=1)
        self._in_subject = {} if off_topic else {key: score / top for key, score in matches.items()}
        self._subject_cues = cues_of(terms)
        self._subject_stems = stems_of(terms)
        self._topic = None if off_topic else ()
        own = self.index.by_performer.get(self.party, []) if self.party else []
        self._own = own if len(own) <= COMMON else []
        self._own_kinds = {kind for key in self._own for kind in self.index.entries[key].kinds}

    def read(self, text: str) -> Iterator[Fact]:
        """Most mail holds no news, so steps are looked for only as far as the last claim."""
        sentences, names_a_step = sentences_of(text), self.index.is_named_in(text)
        if not (names_a_step or any(map(self._may_be_tied, sentences))):
            return
        last = next((at for at in reversed(range(len(sentences))) if self._claims(sentences[at])), -1)
        for sentence in sentences[: last + 1]:
            marks = self.index.marks_in_part(sentence.text, text)
            is_named = marks or (names_a_step and self.index.has_name(sentence.words))
            if is_named or (_may_matter(sentence) and self._may_be_tied(sentence)):
                yield from self._read(sentence, marks)

    def _claims(self, sentence: Sentence) -> bool:
        claims = (claim for _, claim in self._parsed(sentence) if claim) if may_be_news(sentence) else ()
        return any(fit.may_finish(claim, self.index.kinds) for claim in claims)

    def _parsed(self, sentence: Sentence) -> list[tuple[Clause, Claim | None]]:
        whole = clauses_of(firm) if (firm := before_proviso(sentence)) else sentence.clauses
        clauses = [part for clause in whole for part in self._by_subject(clause)]
        if (not self.party and is_guess(sentence)) or not may_be_news(sentence):
            return [(clause, None) for clause in clauses]
        return list(zip(clauses, claims_of(sentence, clauses, self.clock), strict=True))

    def _may_be_tied(self, sentence: Sentence) -> bool:
        if self._topic or self._in_subject or self.thread:
            return True
        if self.index.may_speak_of_party(sentence.words) or self._own_kinds & self._subject_cues:
            return may_be_news(sentence)
        if not self._own or not may_be_news(sentence):
            return False
        if may_have(sentence.words, "start", "finish", "move", *sorted(self._own_kinds)):
            return True
        dates = [when.resolve(self.clock) for when in sentence.dates]
        return any(fit.is_near(days, self.finish_of(key)) for days in dates for key in self._own)

    def _read(self, sentence: Sentence, marks: set[str]) -> Iterator[Fact]:
        resolved = (when.resolve(self.clock) for when in sentence.dates if not when.is_length)
        self._old_dates.update(days[1] for days in resolved if days)
        parsed = self._parsed(sentence)
        self._labelled = ()
        for at, (clause, claim) in enumerate(parsed):
            names = names_in(clause.terms) | {m for m in marks if len(parsed) == 1 or _holds(clause, m)}
            steps = self._steps(clause, names, claim)
            if at == 0 and clause.is_label:
                self._labelled = steps
            if claim and claim.is_record and claim.days:
                self.past_days.update(dict.fromkeys(steps, claim.days[1]))
            elif claim and steps and claim.kind is None:
                self.withdrawn.update(steps)
            elif claim and steps and (fact := self._fact(claim, steps, sentence)):
                yield fact

    def _by_subject(self, clause: Clause) -> list[Clause]:
        """ "The permit and the survey are late" as one clause for each step."""
        terms = clause.terms
        verb = next((at for at, term in enumerate(terms) if term.cues & {"aux", "future", "move"}), 0)
        joint = next((at for at in range(verb) if terms[at].text == "and"), 0)
        if not joint:
            return [clause]
        subjects = terms[:joint], terms[joint + 1 : verb]
        first, second = (best(self.index.matches(" ".join(t.text for t in part))) for part in subjects)
        if len(first) != 1 or len(second) != 1 or first == second:
            return [clause]
        return [Clause(part + terms[verb:], clause.is_reason, clause.inherits) for part in subjects]

    def _steps(self, clause: Clause, names: set[str], claim: Claim | None) -> Sequence[str]:
        """The steps that the clause is about, best first. Updates the topic."""
        named = self.index.named_by(names)
        if claim is None and not named and clause.cues.isdisjoint({"event", "elsewhere"}):
            return ()
        performers = self.index.parties_in(names)
        pool = named
        if claim and not clause.is_reason:
            others = [key for party in performers for key in self.index.by_performer.get(party, [])[:COMMON]]
            relayed = self.index.alone_in(names) if "person" in clause.cues and "they" in names else set()
            performers = performers | {self.index.entries[key].step.performer for key in relayed} - {""}
            pool = named.union(relayed, self._topic or (), self._in_subject, self.thread, self._own, others)
        entries = (self.index.entries[key] for key in sorted(pool) if key in self.index.entries)
        scores = {e.step.key: s for e in entries if (s := self._score(e, clause, names, performers, claim))}
        steps = best(scores, UNSURE)
        chosen = [self.index.entries[key] for key in steps]
        if "elsewhere" in clause.cues or fit.is_aside(clause, chosen, "event"):
            if not clause.cues.isdisjoint({"date", "move", "elsewhere"}) and "not" not in clause.cues:
                self._topic = None
            return ()
        if steps and not clause.is_reason and (claim or not self._is_passing(steps)):
            self._topic = steps
        return () if fit.is_aside(clause, chosen, "aside") else steps

    def _is_passing(self, steps: Sequence[str]) -> bool:
        """Another party's step, named in a mail about one of the author's own."""
        about_own = any(key in self._in_subject for key in self._own)
        return about_own and not any(key in self._own or key in self._in_subject for key in steps)

    def _score(
        self, entry: Entry, clause: Clause, names: set[str], performers: set[str], claim: Claim | None
    ) -> float:
        """How well the step fits the clause; 0 if nothing but a guess ties them."""
        step, key = entry.step, entry.step.key
        weight = self.index.weight(entry, names)
        acts = bool(entry.kinds & clause.cues)
        theirs = bool(self.party) and step.performer == self.party
        spoken_of = key in (self._topic or ())
        context = 1.6 * spoken_of + 1.5 * self._in_subject.get(key, 0) + 1.2 * (key in self.thread)
        if claim and not fit.verb_fits(entry, clause, claim):
            return 0
        slips = bool(claim and claim.shift and context and self._topic is not None)  # Whoever is late, it is.
        performs = theirs or step.performer in performers
        is_near = bool(claim and fit.is_near(claim.days, self.finish_of(key)))
        if not (
            weight
            or slips
            or self._is_implied(entry, clause, acts, context, performs)
            or (claim and performs and self._is_presumed(entry, clause, claim, bool(context), is_near))
        ):
            return 0
        is_implied = (context or (theirs and acts)) and not clause.subject - self.index.party_words
        if claim and claim.kind is FactKind.DONE and not (claim.is_dated or weight or is_implied):
            return 0
        if claim and (
            fit.is_loose(entry, clause, claim, self.index.party_words)
            or fit.is_adjective(clause, claim, bool(self.party))
            or fit.is_other_work(entry, clause, claim, bool(weight), theirs)
        ):
            return 0
        own_topic = (clause.subject - entry.words - self.index.party_words) & self._subject_stems
        if claim and own_topic and clause.cues.isdisjoint({"action", "move", "new"}) and 0 < weight < 1.5:
            return 0  # "Meter reading" shares a word with a meter's step, and nothing else.
        if (
            weight
            and entry.names >= entry.words
            and entry.words <= stems_of(t for t in clause.terms if "verb" in t.cues)
        ):
            weight /= 2  # "Commissioning" is named by a verb that serves for other steps too.
        is_relayed = "telling" in clause.cues or self._may_report(entry)
        if weight and claim and not (acts or performs or context or weight > 1 or is_relayed):
            return 0
        return (
            2.6 * weight
            + 1.7 * acts
            - 1.0 * (not acts and bool(entry.kinds) and bool(clause.cues & KINDS))
            - 1.0 * (bool(self.party) and not step.performer)
            + 0.6 * len((entry.words - entry.names) & names)
            + context
            + 1.5 * theirs
            + 0.5 * (step.performer in performers)
            + 0.5 * bool(entry.kinds & self._subject_cues)
            + 1.0 * step.is_open
            + 0.6 * is_near
            + 0.8 * (bool(self._old_dates) and self.finish_of(key) in self._old_dates)
        )

    def _may_report(self, entry: Entry) -> bool:
        route = self.index.project.route(entry.step.performer)
        return not self.party or any(party.key == self.party for party in route)

    def _is_implied(self, entry: Entry, clause: Clause, acts: bool, context: float, theirs: bool) -> bool:
        """Whether a clause that does not name the step can still be about it."""
        if self._topic is None:
            return acts and entry.step.key in self._in_subject
        if entry.step.key in self._labelled:
            return True
        foreign = clause.subject - self.index.party_words
        if context:
            return acts or not foreign
        if not theirs or not entry.step.is_open:
            return False
        if acts:
            # Goods go by many names ("the gear"); other work that the subject line names is other work.
            opening = stems_of(t for t in clause.terms[:3] if t.cues <= {"action", "verb", *KINDS})
            other = foreign | (opening - entry.words - self.index.party_words if clause.unknown else set())
            return "deliver" in entry.kinds or not other & self._subject_stems
        if foreign or self._in_subject or self._topic or self.thread:
            return False
        return self.finish_of(entry.step.key) in self._old_dates or bool(entry.kinds & self._subject_cues)

    def _is_presumed(self, entry: Entry, clause: Clause, claim: Claim, in_focus: bool, is_near: bool) -> bool:
        """The default, whatever the wording: a performer's date near their step's finish is that step's."""
        if self._topic is None or not entry.step.is_open or clause.is_reason:
            return False
        foreign = clause.subject - self.index.party_words
        if (foreign if in_focus else clause.unknown) & self._subject_stems:
            return False  # The subject line names the other thing that this is about.
        if in_focus:
            return is_near and claim.kind is FactKind.EXPECTED and fit.sounds_like_promise(clause, entry)
        if self._in_subject or self._topic or self.thread:
            return False
        if claim.kind is FactKind.EXPECTED and not claim.shift:
            is_for_us = not foreign and any(term.text in ("you", "your", "yours") for term in clause.terms)
            is_plain = len(clause.unknown) < 2 or ("finish" in clause.cues and len(self._own) == 1)
            return is_near and (is_for_us or (is_plain and fit.sounds_like_promise(clause, entry)))
        is_change = claim.shift or (claim.verb and claim.verb.cues & {"start", "finish"})
        return bool(is_change) and not foreign and self._own == [entry.step.key]

    def _fact(self, claim: Claim, steps: Sequence[str], sentence: Sentence) -> Fact | None:
        if claim.kind is None or len(steps) > MAX_CANDIDATES:
            return None
        step, candidates = (steps[0], ()) if len(steps) == 1 else (None, tuple(steps))
        days = claim.days
        if claim.shift and step and (finish := self.finish_of(step)):
            days = counted_from(claim.shift.parts, self.clock.on(finish), claim.direction)
        if days is None:
            return None
        if claim.kind is FactKind.EXPECTED:
            return Fact(
                claim.kind, sentence.quote, step=step, candidates=candidates,
                earliest=days[0], latest=days[1], hedge=claim.hedge,
            )  # fmt: skip
        if not claim.is_dated and not any(self.index.entries[key].step.is_open for key in steps):
            return None  # A mention of what is long done must not move its date to today.
        return Fact(
            claim.kind,
            sentence.quote,
            step=step,
            candidates=candidates,
            date=days[1] if claim.is_dated else None,
        )


def _may_matter(sentence: Sentence) -> bool:
    """Without naming a step, it can still give news, recall a date or change the subject."""
    return bool(sentence.dates) or may_be_news(sentence) or may_have(sentence.words, "event", "elsewhere")


def _holds(clause: Clause, mark: str) -> bool:
    spelled = "".join(term.text for term in clause.terms).replace(" ", "")
    if mark[0] == "#":
        return mark[1:] in spelled
    return (
        any(term.text.removesuffix("s") == mark.lower() for term in clause.terms)
        or f"{mark[0]}of{mark[-1]}".lower() in spelled
    )
