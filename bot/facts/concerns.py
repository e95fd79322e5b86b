"""What is left of a party's words once dates and requests are read. It is harmless only if it earns that."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import filterfalse, pairwise

from bot.facts.bounds import bound_in
from bot.facts.doubts import PARTIAL, is_reply_time
from bot.facts.invoices import is_routine_invoice
from bot.facts.meanings import Clock
from bot.facts.sentences import Sentence, sentences_of
from bot.facts.verdicts import NEWS, Chances, Verdict, risk_of, trained
from bot.facts.wording import REASSURING, Features, setting_of, wording_of
from bot.model.fact import Fact, FactKind

MAX_SENTENCES = 60  # More than this is never harmless, so the rest need no reading.
MAX_QUOTE = 300
HARMLESS = 0.2  # A lower risk than this needs nobody. docs/facts.md has what it costs.
WRONG_CHASE = 0.7  # Extra weight for news after which a chase would be rude.
EVEN, LIKELY, SURE = 0.5, 0.6, 0.8
MIN_STOP_WORDS = 12  # The model alone takes too many short orders for a stop.
ALARMING = 0.95  # One such sentence outweighs the rest of the mail.

_MAIL = (
    r"(?:e-?mail|mail|messag|remind|chas|nudg|writ|contact|correspond|send|communicat|notific|automat|robot"
    r"|bot|these|them|list|thread|follow-?up)"
)
# Each names both an end and what is to end, so "stop work" and "do not contact the landlord" are none.
# For folded text: ignoring case would make it much slower.
STOP_WORDS = re.compile(
    r"\b(?:unsubscribe|opt(?:ed)?[ -](?:me |us )?out|(?:stop|remove)(?:,? (?:it|please))?(?:[.!]|$)"
    r"|(?:stop|quit|cease|end|refrain|desist|disable|discontinue|enough|no (?:more|further)|switch|turn off)"
    rf"\W(?:\S{{1,20}} ){{0,3}}{_MAIL}|{_MAIL}\w{{0,9}} (?:\S{{1,20}} ){{0,3}}(?:stop|cease|end|off)\b"
    r"|(?:take|drop|leave|cross|delete|strike|remove|erase) "
    r"(?:(?:me|us)\b(?! an? | off hold)|(?:my|our|this) (?:address|name|e-?mail|details))"
    r"|(?<!to the )wrong (?:person|address|company|firm|contact|guy|bloke|man|woman|email)"
    r"|not the right (?:person|contact)"
    r"|(?:not|don'?t|never) (?:\w{1,30} ){0,3}(?:(?:e-?mail|contact|write|send|message|copy) (?:to )?"
    r"(?:me|us|again|any|th[ei]s)|(?:want|wish) (?:to )?(?:be contacted|receive|hear|get|these|any)))"
)
_PROVISO = re.compile(r"\b(?:provided|providing|assuming|(?:as|so) long as|subject to|unless|only if)\b")
_HELD_UP = re.compile(
    r"\b(?:until|before (?:we|i|it)|so (?:that )?(?:we|i) can|can(?:no|['’])?t"
    r"|on hold|waiting|awaiting|without"
    r"|once (?:we|you|i)|as soon as (?:we|you|i)|provided|as long as|to (?:proceed|release|continue))\b",
    re.IGNORECASE,
)
_FORMERLY = re.compile(
    r"\b(?:was|were) (?:originally|going to|supposed to|meant to|due|planned|scheduled|promised)\b"
)
_TO_US = re.compile(r"\b(?:please|kindly|your?)\b")
_SALUTATION = re.compile(r"\w{1,30}(?: \w{1,30})?,")  # A line such as "Hi Ana," or "Best regards,".
_STAGES = frozenset({"ship", "start", "en route"})
_AFFIRMING = REASSURING | {"DAY", "group:good", "no:trouble", "no:slip"}
_KINDS = {"blocked": FactKind.BLOCKED, "our_move": FactKind.WAITING}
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
    # Steps by the quote of their good news.
    holding: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # By text, and whether it is in `holding`. A copy with another `holding` shares them.
    _verdicts: dict[tuple[str, bool], Verdict] = field(default_factory=dict)

    def read(self, text: str, known: Sequence[Fact]) -> list[Fact]:
        """The facts to add to those `known`."""
        sentences = sentences_of(text)[:MAX_SENTENCES]
        stop = self._stop(sentences)
        if not self.waits:
            return stop
        routine = [fact for fact in known if fact.is_routine]  # The rest must be harmless without them.
        known = [fact for fact in known if not fact.is_routine]
        told = [fact for fact in known if self.tells(fact)]
        absences = [fact for fact in known if fact.kind in (FactKind.AWAY, FactKind.LEFT)]
        accounted = {fact.quote for fact in (*told, *stop, *absences, *routine)}
        accounted.update(self._former_dates(sentences, known))
        left = [
            s for s in sentences if not (s.quote in accounted or (self.is_automatic and is_reply_time(s)))
        ]
        gone = next((fact for fact in known if fact.kind is FactKind.LEFT and not fact.stand_in), None)
        if gone and not (told or stop):
            return [self.placed(Fact(FactKind.UNCLEAR, gone.quote))]  # Nobody is left to ask.
        if not left:
            return stop
        if told or stop or (absences and self.is_automatic):
            return stop + self._besides(left, text, told, is_explained=bool(told or stop))
        holding = {f.quote: f.steps for f in known if f not in absences}
        return replace(self, holding=holding)._unless_harmless(left, text)

    def _unless_harmless(self, left: Sequence[Sentence], text: str) -> list[Fact]:
        chances = self._together(left)
        undercut = next((s for s in left if self._undercuts(s, chances)), None)
        # A date that holds or a start is half understood already, if nothing beside it sounds like news.
        others = (
            risk_of(self._alone(s)) for s in left if not (s.quote in self.holding or self._is_a_name(s))
        )
        limit = LIKELY if self.holding and all(risk < EVEN for risk in others) else HARMLESS
        is_beyond_us = len(sentences_of(text)) > MAX_SENTENCES or trained().is_foreign(
            set().union(*(sentence.words for sentence in left))
        )
        risk = risk_of(chances) + WRONG_CHASE * (chances["our_move"] + chances["delivered"] + chances["stop"])
        if risk >= limit or undercut or is_beyond_us:
            return [self._concern(left, text, chances, undercut)]
        if not self.holding and chances["fine"] >= SURE:
            calmest = max(left, key=lambda sentence: self._alone(sentence)["fine"])
            if self._alone(calmest)["fine"] >= SURE and self._features(calmest).every & _AFFIRMING:
                return [self.placed(Fact(FactKind.ON_TRACK, _passage(text, calmest)))]
        return []

    def believes(self, fact: Fact, sentences: Sequence[Sentence]) -> bool:
        """The rules can find a date or a verb in any words, even in a circular or in small talk."""
        sentences = sentences[:MAX_SENTENCES]
        own = [sentence for sentence in sentences if sentence.quote == fact.quote]
        if not own or fact.kind not in _TOLD_BY:
            return True
        if self._alone(own[0])["noise"] >= LIKELY and self._together(sentences)["noise"] >= SURE:
            return False
        if fact.kind is FactKind.REQUEST:
            # "Please stop sending these" and "Sign went up today" ask for nothing.
            chances = self._alone(own[0])
            is_report = chances["delivered"] > max(chances["our_move"], EVEN)
            return not (self._stop(own) or (is_report and not _TO_US.search(own[0].folded)))
        dated = (s for s in sentences if s.dates and set(self.named_in(s.text)) <= set(self.waits))
        if fact.kind is FactKind.DONE and any("PLANNED" in self._features(each).every for each in dated):
            chances = self._together(sentences)
            return chances["fine"] <= chances["delivered"]  # Else only a stage is done.
        return True

    def tells(self, fact: Fact) -> bool:
        """Whether it brings the mail before the manager."""
        if fact.kind is not FactKind.EXPECTED:
            return fact.kind not in (FactKind.STARTED, FactKind.AWAY, FactKind.LEFT, FactKind.ON_TRACK)
        planned = self._planned(fact.steps)
        return not planned or (fact.latest or date.max) > min(planned)

    def placed(self, fact: Fact) -> Fact:
        return fact.placed(self.named_in(fact.quote) or self.waits)

    def weighed(self, fact: Fact, text: str, said: Sequence[Fact]) -> Fact:
        """A request has a step only where the mail says that something waits for it."""
        if fact.kind is not FactKind.REQUEST or fact.step:
            return fact
        if _HELD_UP.search(text):
            return replace(fact, step=self.placed(fact).step)
        sentences = sentences_of(text)
        if len(sentences) > MAX_SENTENCES or not is_routine_invoice(
            fact, said, sentences, self.clock.written
        ):
            return fact
        read = {each.quote for each in said}
        others = (each for each in sentences if not (each.quote in read or self._is_a_name(each)))
        return replace(fact, is_routine=all(self._alone(each)["our_move"] < HARMLESS for each in others))

    def _former_dates(self, sentences: Sequence[Sentence], known: Sequence[Fact]) -> Iterator[str]:
        """As in "It was going to be 5 May, but the plant pushed us. Now 19 May": the new date answers it."""
        dates = {fact.quote: fact for fact in known if fact.kind is FactKind.EXPECTED and fact.step}
        for former, new in pairwise(sentences):
            if (fact := dates.get(new.quote)) and "now" in new.words and _FORMERLY.search(former.folded):
                days = [each.resolve(self.clock) for each in former.dates]
                is_earlier = len(days) == 1 and days[0] and days[0][1] < (fact.latest or date.min)
                is_same_step = set(self.named_in(former.text)) <= {fact.step}
                if is_earlier and is_same_step and self._alone(former)["our_move"] < HARMLESS:
                    yield former.quote

    def _planned(self, steps: Sequence[str]) -> tuple[date, ...]:
        return tuple(filter(None, map(self.finish_of, steps)))

    def _verdict(self, sentence: Sentence) -> Verdict:
        if (key := (sentence.text, sentence.quote in self.holding)) not in self._verdicts:
            steps = self.holding.get(sentence.quote) or (sentence.dates and self.named_in(sentence.text))
            planned = self._planned(steps or self.waits)
            self._verdicts[key] = trained().verdict(wording_of(sentence, self.clock, planned))
        return self._verdicts[key]

    def _features(self, sentence: Sentence) -> Features:
        return self._verdict(sentence).features

    def _alone(self, sentence: Sentence) -> Chances:
        return self._verdict(sentence).alone

    def _together(self, sentences: Sequence[Sentence]) -> Chances:
        setting = setting_of(self.subject, " ".join(each.text for each in sentences), self.named_in)
        return trained().together([self._verdict(each) for each in sentences], setting)

    def _is_a_name(self, sentence: Sentence) -> bool:
        """A line of a signature, such as "Meter Services". Alone, the model can only guess at it."""
        is_bare = sentence.text.istitle() and sentence.text[-1].isalpha() and not sentence.dates
        return is_bare and all(sense.startswith("cue:") for sense in self._features(sentence).senses)

    def _stop(self, sentences: Sequence[Sentence]) -> list[Fact]:
        """It holds on every project, so the model needs the plain words or a fuller mail."""
        said = [sentence for sentence in sentences if STOP_WORDS.search(sentence.folded)]
        is_long_enough = self.waits and sum(len(each.words) for each in sentences) >= MIN_STOP_WORDS
        among = said or (sentences if is_long_enough else ())
        plainest = max(among, key=lambda sentence: self._alone(sentence)["stop"], default=None)
        alone, whole = (EVEN, EVEN) if said else (SURE, LIKELY)
        if plainest and self._alone(plainest)["stop"] >= alone and self._together(sentences)["stop"] >= whole:
            return [Fact(FactKind.STOP, plainest.quote)]
        return []

    def _undercuts(self, sentence: Sentence, chances: Chances) -> bool:
        """Reassurance is void beside an alarm, a condition, a part, a mere stage or a later day."""
        if risk_of(self._alone(sentence)) >= ALARMING:
            return True
        if chances["noise"] > chances["fine"]:
            return False
        is_qualified = _PROVISO.search(sentence.folded) or PARTIAL.search(sentence.folded)
        features = self._features(sentence).every
        is_only_a_stage = "PLANNED" in features and len(sentence.dates) == 1 and sentence.cues & _STAGES
        return bool(is_qualified or is_only_a_stage) or not features.isdisjoint({"LATER", "DATE"})

    def _concern(self, left: Sequence[Sentence], text: str, chances: Chances, worst: Sentence | None) -> Fact:
        likeliest = max(NEWS, key=chances.__getitem__)
        if bound := bound_in(left, self.clock):
            bound = self.placed(bound)
            planned = self._planned(bound.steps)
            is_late = all((bound.earliest or day) >= day for day in planned)
            if is_late and (likeliest == "late" or chances[likeliest] < LIKELY):
                return replace(bound, quote=_passage(text, next(s for s in left if s.quote == bound.quote)))
        kind = _KINDS.get(likeliest) if chances[likeliest] >= LIKELY else None
        worst = worst or max(left, key=lambda sentence: risk_of(self._alone(sentence)))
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
        for sentence in filterfalse(self._is_a_name, left):
            chances = self._alone(sentence)
            if any(fact.step for fact in told) and set(self.named_in(sentence.text)) - steps:
                is_news = risk_of(chances) >= HARMLESS
            elif is_explained:
                is_news = any(chances[label] >= SURE for label in NEWS if label not in said)
            else:
                is_news = risk_of(chances) >= SURE or any(chances[label] >= LIKELY for label in NEWS)
            if is_news:
                return [self._concern([sentence], text, chances, None)]
        return []


def _passage(text: str, heart: Sentence) -> str:
    """The sentence with as many of its neighbours as fit, since one alone is often a riddle."""
    sentences, source = sentences_of(text)[:MAX_SENTENCES], "".join(text.split())
    first = last = middle = sentences.index(heart)
    words = heart.quote
    for at in sorted(range(len(sentences)), key=lambda at: (abs(at - middle), -at)):
        if _SALUTATION.fullmatch(sentences[at].quote):
            continue
        wider = f"{words} {sentences[at].quote}" if at > last else f"{sentences[at].quote} {words}"
        if at in (first - 1, last + 1) and len(wider) <= MAX_QUOTE and "".join(wider.split()) in source:
            first, last, words = min(first, at), max(last, at), wider
    return shortened(words)


def shortened(words: str) -> str:
    return words if len(words) <= MAX_QUOTE else words[:MAX_QUOTE].rsplit(" ", 1)[0]
