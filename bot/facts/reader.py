"""Reads each voice in a letter (the sender, those forwarded, the attachments) and settles what stands."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property

from bot.facts.absence import absence_in
from bot.facts.concerns import STOP_WORDS, Concerns
from bot.facts.dates import fold
from bot.facts.doubts import is_doubtful
from bot.facts.lexicon import BULK_SENDERS
from bot.facts.meanings import Clock
from bot.facts.progress import Progress
from bot.facts.requests import is_another, requests_in
from bot.facts.sentences import LONGEST, Sentence, sentences_of
from bot.facts.steps import StepIndex, best, plainest
from bot.facts.tokenizer import may_have, words_of
from bot.facts.voices import MAX_READ, Voice, opening, voices_of
from bot.model.fact import Fact, FactKind
from bot.model.letter import Kind, Letter
from bot.model.project import Project
from bot.model.schedule import Schedule
from bot.schedule import forecast

_LAST_WORDS = (FactKind.EXPECTED, FactKind.DONE, FactKind.NOT_BEFORE, FactKind.BLOCKED, FactKind.UNCLEAR)


class FactReader:
    """Build one for each version of a project; reading changes nothing in it."""

    def __init__(
        self, project: Project, schedule: Schedule, finishes: Mapping[str, date] | None = None
    ) -> None:
        self._project = project
        self._schedule = schedule
        self._finishes = finishes or {}
        self._index = StepIndex(project, schedule)

    def read(
        self, letter: Letter, thread_steps: Sequence[str] = (), written_at: datetime | None = None
    ) -> tuple[Fact, ...]:
        """`written_at` stands in for a Date that is missing or lies ahead."""
        is_readable = letter.kind in (Kind.HUMAN, Kind.AUTO_REPLY)
        voices = voices_of(letter, self._project, written_at) if is_readable else []
        if voices and letter.kind is Kind.AUTO_REPLY:
            return self._with_concerns(self._automatic_reply(voices[0]), voices[:1], letter, thread_steps)
        facts = self._conversation([voice for voice in reversed(voices) if not voice.source], thread_steps)
        facts += (fact for voice in voices if voice.source for fact in self._voice(voice, thread_steps)[0])
        return self._with_concerns(_once_each(facts), voices, letter, thread_steps)

    def steps_in(self, letter: Letter) -> tuple[str, ...]:
        """The steps that the subject or the new text plainly names."""
        index, body = self._index, opening(letter.new_text, MAX_READ)
        found = dict.fromkeys(plainest(index.subject(letter.subject[:LONGEST])[1]))
        for sentence in sentences_of(body) if index.is_named_in(body) else ():
            marks = index.marks_in_part(sentence.text, body)
            if not index.may_name(sentence.words, marks) <= found.keys():
                found |= dict.fromkeys(plainest(index.matches_of(sentence.terms, marks)))
        return tuple(found)

    def find_steps(self, words: str) -> tuple[str, ...]:
        """The steps that a member's few words fit best: a key, a reference or words of a title."""
        wanted = fold(" ".join(words.split()))
        entries = self._index.entries
        exact = [key for key in entries if fold(key) == wanted]
        exact = exact or [key for key, entry in entries.items() if fold(entry.step.title) == wanted]
        return tuple(
            exact or best(self._index.matches(words[:LONGEST])) or self._index.titled(wanted[:LONGEST])
        )

    def _finish_of(self, key: str) -> date | None:
        step = self._index.entries[key].step
        if key in self._finishes:
            return self._finishes[key]
        if step.expected:
            return step.expected[1]
        if step.planned_finish:
            return step.planned_finish.date()
        return self._forecast_finishes.get(key)

    @cached_property
    def _forecast_finishes(self) -> dict[str, date]:
        return {key: times.finish.date() for key, times in forecast(self._schedule).times.items()}

    def _clock(self, voice: Voice) -> Clock:
        return Clock.of(voice.written, self._project.holidays)

    def _with_concerns(
        self, found: Sequence[Fact], voices: Sequence[Voice], letter: Letter, thread: Sequence[str]
    ) -> tuple[Fact, ...]:
        """Adds what each outside author says that the facts found do not account for."""
        facts = list(found)
        for at, voice in enumerate(voices):
            if self._project.member(voice.author) or self._is_bulk(voice):
                continue
            # A postscript may stand below the signature, and a bare file has only its subject.
            text = voice.text if at else opening(letter.quotable_text, MAX_READ)
            text = text or ("" if at or letter.forwarded else voice.subject)
            concerns = self._concerns(voice, thread, letter.kind is Kind.AUTO_REPLY)
            if not text or not (concerns.waits or STOP_WORDS.search(fold(text))):
                continue
            own = [f for f in facts if (f.author, f.origin) == (voice.author, voice.origin)]
            newer = {f.step for f in facts if f.kind in _LAST_WORDS and _is_after(f, voice)}
            is_superseded = bool(concerns.waits) and newer.issuperset(concerns.waits)
            is_told = voice.source and any(map(concerns.tells, own))
            if at and (is_superseded or is_told):
                continue
            weighed = {fact: concerns.weighed(fact, text, own) for fact in own}
            added = concerns.read(text, [weighed[f] if weighed[f].is_routine else f for f in own])
            facts = [weighed.get(fact, fact) for fact in facts]
            facts += (
                _signed(fact, voice)
                for fact in added
                if not (voice.source and fact.kind in (FactKind.ON_TRACK, FactKind.STOP))
            )
        return tuple(facts)

    def _concerns(self, voice: Voice, thread: Sequence[str], is_automatic: bool) -> Concerns:
        index = self._index
        party = index.party_at(voice.author)
        theirs = list(self._waits.get(party, ())) if party else []
        in_thread = [key for key in thread if key in self._waits[""]]
        pool = {*theirs, *in_thread} if party or in_thread else self._waits[""]

        def named_in(text: str) -> Sequence[str]:
            return index.plainly_named(text[:LONGEST], pool)

        is_ours = theirs or index.is_project_in(voice.subject) or index.marks_in(voice.subject)
        waits = in_thread or (named_in(voice.subject) if is_ours else ()) or theirs
        if not waits and (index.is_project_in(voice.text) or index.marks_in(voice.text[:LONGEST])):
            waits = named_in(voice.text)
        return Concerns(self._clock(voice), voice.subject, waits, named_in, self._finish_of, is_automatic)

    @cached_property
    def _waits(self) -> dict[str, dict[str, None]]:
        """The open waits that each party performs or passes word on, in order. All of them under ""."""
        waits: dict[str, dict[str, None]] = {"": {}}
        for key, entry in self._index.entries.items():
            route = self._project.route(entry.step.performer) if entry.step.is_open else ()
            for party in ("", *(party.key for party in route)) if route else ():
                waits.setdefault(party, {})[key] = None
        return waits

    def _is_bulk(self, voice: Voice) -> bool:
        return voice.author.partition("@")[0] in BULK_SENDERS and not self._project.party_of(voice.author)

    def _automatic_reply(self, voice: Voice) -> tuple[Fact, ...]:
        if self._project.member(voice.author):
            return ()
        sentences = [*sentences_of(voice.text), *sentences_of(voice.subject)]
        fact = absence_in(sentences, self._clock(voice), voice.author, automatic=True)
        return (_signed(fact, voice),) if fact else ()

    def _conversation(self, voices: Sequence[Voice], thread: Sequence[str]) -> list[Fact]:
        """Oldest first. A later word on a step replaces an earlier one, even if it only takes a date back."""
        facts: list[Fact] = []
        given, before = thread, None
        for voice in voices:
            if voice is not voices[0] and self._project.member(voice.author):
                facts = self._with_note(facts, voice)
                continue
            if before and voice is not voices[-1] and not self._goes_on(before, voice, thread):
                thread = given
            before = voice
            said, withdrawn = self._voice(voice, thread)
            steps = [fact.step for fact in said if fact.step]
            facts = [
                fact
                for fact in facts
                if fact.step not in steps and not (fact.kind is FactKind.EXPECTED and fact.step in withdrawn)
            ]
            facts += said
            thread = steps or thread
            if not thread and voice is not voices[-1]:
                thread = best(self._index.matches(voice.text[:LONGEST]))
        return facts

    def _goes_on(self, before: Voice, voice: Voice, steps: Sequence[str]) -> bool:
        """Mails that are forwarded together may have nothing to do with each other."""
        shorter, longer = sorted((fold(before.subject), fold(voice.subject)), key=len)
        party = self._index.party_at(voice.author)
        is_theirs = party and not self._waits.get(party, {}).keys().isdisjoint(steps)
        return shorter in longer or voice.author == before.author or bool(is_theirs)

    def _with_note(self, facts: list[Fact], note: Voice) -> list[Fact]:
        """A member's words above other mail must name their step, and replace only the member's own."""
        said, _ = self._voice(replace(note, subject=""), ())
        known = {_news(fact) for fact in facts}
        said = [fact for fact in said if self._index.is_named_in(fact.quote) and _news(fact) not in known]
        steps = {fact.step for fact in said}
        return [fact for fact in facts if fact.author != note.author or fact.step not in steps] + said

    def _voice(self, voice: Voice, thread: Sequence[str]) -> tuple[list[Fact], set[str]]:
        """What one author says, and the steps whose dates they take back."""
        if not voice.text or self._is_bulk(voice):
            return [], set()
        clock, party = self._clock(voice), self._index.party_at(voice.author)
        is_member = bool(self._project.member(voice.author))
        if not (party or thread or self._may_be_about_us(voice, is_member)):
            return [], set()
        sentences = sentences_of(voice.text)
        progress = Progress(self._index, self._finish_of, clock, party, voice.subject, thread)
        facts = _settled(self._beyond_doubt(progress.read(voice.text), sentences))
        facts = [
            replace(f, date=progress.past_days.get(f.step, voice.written))
            if f.kind is not FactKind.EXPECTED and not f.date
            else f
            for f in facts
        ]
        if not is_member:
            facts += self._beyond_doubt(requests_in(sentences, clock), sentences)
            may_be_away = not voice.source and may_have(words_of(voice.text), "away", "gone")
            if may_be_away and (absence := absence_in(sentences, clock, voice.author, automatic=False)):
                facts.append(absence)
            facts = [fact for fact in facts if self._is_credible(fact, voice)]
        return [_signed(fact, voice) for fact in facts], progress.withdrawn

    def _beyond_doubt(self, facts: Iterable[Fact], sentences: Sequence[Sentence]) -> Iterator[Fact]:
        by_quote = {sentence.quote: sentence for sentence in sentences}
        for fact in facts:
            title = self._index.entries[fact.step].step.title if fact.step else ""
            if not is_doubtful(fact, by_quote[fact.quote], sentences, title):
                yield fact

    def _is_credible(self, fact: Fact, voice: Voice) -> bool:
        return Concerns(
            self._clock(voice),
            voice.subject,
            fact.steps,
            lambda text: self._index.plainly_named(text, self._index.entries),
            self._finish_of,
        ).believes(fact, sentences_of(voice.text))

    def _may_be_about_us(self, voice: Voice, is_member: bool) -> bool:
        """For an author who performs no step, outside any thread. Most mail is done with here."""
        index = self._index
        if index.is_named_in(voice.text) or index.is_named_in(voice.subject):
            return True
        if is_member:
            return index.may_speak_of_party(words_of(voice.text))
        return index.is_project_in(voice.text) or index.is_project_in(voice.subject)


def _is_after(fact: Fact, voice: Voice) -> bool:
    return fact.origin is not None and fact.origin.at > voice.origin.at


def _settled(facts: Iterable[Fact]) -> list[Fact]:
    """One word on each step from one author: the last date, unless the step is done."""
    kept: dict[tuple[object, ...], Fact] = {}
    for fact in facts:
        key = (fact.kind, fact.step, fact.candidates)
        if (
            fact.kind is FactKind.EXPECTED
            or key not in kept
            or (fact.date or date.min) > (kept[key].date or date.min)
        ):
            kept[key] = fact
    for (kind, *step), fact in list(kept.items()):
        if kind is FactKind.DONE and (FactKind.EXPECTED, *step) in kept:
            # Done with a day given outweighs a date still to come; a bare "done" was a part of the work.
            del kept[(FactKind.EXPECTED if fact.date else kind, *step)]
    return list(kept.values())


def _signed(fact: Fact, voice: Voice) -> Fact:
    return replace(fact, author=voice.author, written=voice.written, source=voice.source, origin=voice.origin)


def _news(fact: Fact) -> tuple[object, ...]:
    return fact.kind, fact.step, fact.earliest, fact.latest


def _once_each(facts: Iterable[Fact]) -> tuple[Fact, ...]:
    """A body and its attachment often say the same."""
    alike: dict[Fact, list[Fact]] = {}
    kept = []
    for fact in facts:
        others = alike.setdefault(replace(fact, quote="", source="", hedge=""), [])
        if not others or (fact.kind is FactKind.REQUEST and is_another(fact, others)):
            others.append(fact)
            kept.append(fact)
    return tuple(kept)
