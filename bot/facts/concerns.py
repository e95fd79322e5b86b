"""What is left of a party's words once dates and requests are read. It is harmless only if it earns that."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from bot.facts.bounds import bound_in
from bot.facts.doubts import PARTIAL
from bot.facts.meanings import Clock
from bot.facts.sentences import Sentence, sentences_of
from bot.facts.wording import NEWS, Verdict, features_of, setting_of, trained
from bot.model.fact import Fact, FactKind

MAX_SENTENCES = 60  # More than this is never harmless, so the rest need no reading.
MAX_QUOTE = 300
HARMLESS = 0.25  # A lower risk than this needs nobody. docs/facts.md has what it costs.
CREDIBLE = 0.1  # A fact that the rules found is dropped if the model gives it less.
EVEN, LIKELY, SURE = 0.5, 0.6, 0.8
ALARMING = 0.95  # One such sentence outweighs the rest of the mail.

STOP_WORDS = re.compile(
    r"\b(?:stop|unsubscribe|remove|cease|refrain|opt(?:ed)? (?:me )?out|(?:take|drop|leave) (?:me|us)"
    r"|wrong (?:person|address|company|contact|guy|bloke|man|woman|email)|no more|not the right"
    r"|(?:not|n't|dont|never) (?:\w{1,30} ){0,3}(?:e-?mail|contact|write|send|receive|get))",
    re.IGNORECASE,
)
_PROVISO = re.compile(r"\b(?:provided|providing|assuming|(?:as|so) long as|subject to|unless|only if)\b")
_HELD_UP = re.compile(
    r"\b(?:until|before (?:we|i|it)|so (?:that )?(?:we|i) can|can(?:no|['’])?t"
    r"|on hold|waiting|awaiting|without"
    r"|once (?:we|you|i)|as soon as (?:we|you|i)|provided|as long as|to (?:proceed|release|continue))\b",
    re.IGNORECASE,
)
_STAGES = frozenset({"ship", "start", "en route"})
_KINDS = {"blocked": FactKind.BLOCKED, "our_move": FactKind.WAITING}
_SOUNDS_LIKE = {
    FactKind.EXPECTED: ("late", "fine"),
    FactKind.DONE: ("delivered",),
    FactKind.REQUEST: ("our_move",),
}
_TOLD_BY = {FactKind.REQUEST: "our_move", FactKind.DONE: "delivered", FactKind.EXPECTED: "late"}


@dataclass(frozen=True, slots=True)
class Concerns:
    """For one author's words."""

    clock: Clock
    subject: str
    waits: Sequence[str]  # The open waits that the words could be about, unless they name one.
    named_in: Callable[[str], Sequence[str]]
    finish_of: Callable[[str], date | None]
    is_automatic: bool = False  # An automatic reply, whose text is the same for everyone.
    holding: Mapping[str, Sequence[str]] = field(
        default_factory=dict
    )  # Steps by the quote of their good news.

    def read(self, text: str, known: Sequence[Fact]) -> list[Fact]:
        """The facts to add to those `known`."""
        sentences = sentences_of(text)[:MAX_SENTENCES]
        stop = self._stop(sentences)
        if not self.waits:
            return stop
        told = [fact for fact in known if self.tells(fact)]
        absences = [fact for fact in known if fact.kind in (FactKind.AWAY, FactKind.LEFT)]
        accounted = {fact.quote for fact in (*told, *stop, *absences)}
        left = [sentence for sentence in sentences if sentence.quote not in accounted]
        gone = next((fact for fact in known if fact.kind is FactKind.LEFT and not fact.stand_in), None)
        if gone and not (told or stop):
            return [self.placed(Fact(FactKind.UNCLEAR, gone.quote))]  # Nobody is left to ask.
        if not left:
            return stop
        if told or stop or (absences and self.is_automatic):
            return stop + self._besides(left, text, told, is_explained=bool(told or stop))
        holding = {f.quote: [f.step] if f.step else f.candidates for f in known if f not in absences}
        return replace(self, holding=holding)._unless_harmless(left, text)

    def _unless_harmless(self, left: Sequence[Sentence], text: str) -> list[Fact]:
        verdict = self._judge(left, self.subject)
        undercut = next((s for s in left if self._undercuts(s, verdict)), None)
        # A date that holds or a start is half understood already, if nothing beside it sounds like news.
        is_read = self.holding and all(s.quote in self.holding or self._judge([s]).risk < EVEN for s in left)
        is_beyond_us = len(sentences_of(text)) > MAX_SENTENCES or trained().is_foreign(
            set().union(*(sentence.words for sentence in left))
        )
        if verdict.risk >= (LIKELY if is_read else HARMLESS) or undercut or is_beyond_us:
            return [self._concern(left, text, verdict, undercut)]
        if not self.holding and verdict.chances["fine"] >= LIKELY:
            return [self.placed(Fact(FactKind.ON_TRACK, _passage(text, self._calmest(left))))]
        return []

    def believes(self, fact: Fact, sentences: Sequence[Sentence]) -> bool:
        """The rules can find a date or a verb in any words. These must also sound like what was found."""
        dated = (s for s in sentences if s.dates and set(self.named_in(s.text)) <= set(self.waits))
        if fact.kind is FactKind.DONE and any("PLANNED" in self._features(each) for each in dated):
            chances = self._judge(sentences[:MAX_SENTENCES]).chances
            if chances["fine"] > chances["delivered"]:
                return False  # A stage is done, and the step is still to come on its day.
        labels = _SOUNDS_LIKE.get(fact.kind)
        chances = self._judge([Sentence(fact.quote, fact.quote)]).chances if labels else {}
        return not labels or sum(chances[label] for label in labels) >= CREDIBLE

    def tells(self, fact: Fact) -> bool:
        """Whether it brings the mail before the manager."""
        if fact.kind is not FactKind.EXPECTED:
            return fact.kind not in (FactKind.STARTED, FactKind.AWAY, FactKind.LEFT, FactKind.ON_TRACK)
        planned = self._planned([fact.step] if fact.step else fact.candidates)
        return not planned or (fact.latest or date.max) > min(planned)

    def placed(self, fact: Fact) -> Fact:
        steps = self.named_in(fact.quote) or self.waits
        return replace(fact, step=steps[0]) if len(steps) == 1 else replace(fact, candidates=tuple(steps))

    def with_step(self, fact: Fact, text: str) -> Fact:
        """A request holds up a step only where the mail says that something waits for it."""
        if fact.kind is not FactKind.REQUEST or fact.step or not _HELD_UP.search(text):
            return fact
        return replace(fact, step=self.placed(fact).step)

    def _planned(self, steps: Sequence[str]) -> list[date]:
        return [day for day in map(self.finish_of, steps) if day]

    def _features(self, sentence: Sentence) -> set[str]:
        named = self.named_in(sentence.text) if sentence.dates else ()
        steps = self.holding.get(sentence.quote) or named or self.waits
        return features_of(sentence, self.clock, self._planned(steps))

    def _judge(self, sentences: Sequence[Sentence], subject: str | None = None) -> Verdict:
        """With a subject, they are judged as a whole mail."""
        text = " ".join(sentence.text for sentence in sentences)
        setting = set() if subject is None else setting_of(subject, text, self.named_in)
        return trained().judge([self._features(sentence) for sentence in sentences], setting)

    def _calmest(self, sentences: Sequence[Sentence]) -> Sentence:
        return max(sentences, key=lambda sentence: self._judge([sentence]).chances["fine"])

    def _stop(self, sentences: Sequence[Sentence]) -> list[Fact]:
        """It holds on every project, so both the plain words and the model must say so."""
        for sentence in sentences:
            if STOP_WORDS.search(sentence.folded) and self._judge([sentence]).chances["stop"] >= SURE:
                is_meant = self._judge(sentences).chances["stop"] >= LIKELY
                return [Fact(FactKind.STOP, sentence.quote)] if is_meant else []
        return []

    def _undercuts(self, sentence: Sentence, verdict: Verdict) -> bool:
        """Reassurance is void beside an alarm, a condition, a part, a mere stage or a later day."""
        if self._judge([sentence]).risk >= ALARMING:
            return True
        if verdict.chances["noise"] > verdict.chances["fine"]:
            return False
        is_qualified = _PROVISO.search(sentence.folded) or PARTIAL.search(sentence.folded)
        features = self._features(sentence)
        is_only_a_stage = "PLANNED" in features and len(sentence.dates) == 1 and sentence.cues & _STAGES
        return bool(is_qualified or is_only_a_stage) or not features.isdisjoint({"LATER", "DATE"})

    def _concern(self, left: Sequence[Sentence], text: str, verdict: Verdict, worst: Sentence | None) -> Fact:
        likeliest = max(NEWS, key=verdict.chances.__getitem__)
        if bound := bound_in(left, self.clock):
            bound = self.placed(bound)
            planned = self._planned([bound.step] if bound.step else bound.candidates)
            is_late = all((bound.earliest or day) >= day for day in planned)
            if is_late and (likeliest == "late" or verdict.chances[likeliest] < LIKELY):
                return replace(bound, quote=_passage(text, next(s for s in left if s.quote == bound.quote)))
        kind = _KINDS.get(likeliest) if verdict.chances[likeliest] >= LIKELY else None
        worst = worst or left[int(verdict.by_sentence.sum(axis=1).argmax())]
        fact = self.placed(Fact(kind or FactKind.UNCLEAR, worst.quote))
        return replace(fact, quote=_passage(text, worst))

    def _besides(
        self, left: Sequence[Sentence], text: str, told: Sequence[Fact], is_explained: bool
    ) -> list[Fact]:
        """Beside news, most words only give its reasons. Other news must be plain, or name another wait."""
        steps = {step for fact in told for step in (fact.step, *fact.candidates)}
        said = {_TOLD_BY.get(fact.kind) for fact in told}
        said |= {"blocked", "late"} if said & {"late", "our_move"} else set()
        said |= {"delivered"} if any(fact.source for fact in told) else set()  # "See attached."
        for sentence in left:
            verdict = self._judge([sentence])
            if any(fact.step for fact in told) and set(self.named_in(sentence.text)) - steps:
                is_news = verdict.risk >= HARMLESS
            elif is_explained:
                is_news = any(verdict.chances[label] >= SURE for label in NEWS if label not in said)
            else:
                is_news = verdict.risk >= SURE or any(verdict.chances[label] >= LIKELY for label in NEWS)
            if is_news:
                return [self._concern([sentence], text, verdict, None)]
        return []


def _passage(text: str, heart: Sentence) -> str:
    """The sentence with as many of its neighbours as fit, since one alone is often a riddle."""
    sentences, source = sentences_of(text)[:MAX_SENTENCES], "".join(text.split())
    first = last = middle = sentences.index(heart)
    words = heart.quote
    for at in sorted(range(len(sentences)), key=lambda at: (abs(at - middle), -at)):
        wider = f"{words} {sentences[at].quote}" if at > last else f"{sentences[at].quote} {words}"
        if at in (first - 1, last + 1) and len(wider) <= MAX_QUOTE and "".join(wider.split()) in source:
            first, last, words = min(first, at), max(last, at), wider
    return words if len(words) <= MAX_QUOTE else words[:MAX_QUOTE].rsplit(" ", 1)[0]
