"""An index of a project's steps by title words, acronyms, references and performers."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse

from bot.facts.dates import fold, plain_words
from bot.facts.lexicon import ACTIONS, PAPERS
from bot.facts.tokenizer import NONE, WORD, Term, cues_of, stem, terms_of, words_of
from bot.model.project import Project
from bot.model.schedule import Schedule, Status, Step

COMMON = 60  # A word in more titles than this finds no step alone.
KINDS = frozenset(ACTIONS) - {"finish", "start"}

_GRAMMAR = frozenset(
    {"filler", "article", "pause", "person", "pronoun", "aux", "old", "new", "ongoing", "break"}
)
_CAPITALS = re.compile(r"[A-Z](?<!\w.)(?:[A-Z]{1,4}| of [A-Z]|o[A-Z])(?=s?\b)")
_CODE = re.compile(r"[^\W_]{1,20}(?:[-/.][^\W_]{1,20}){0,6}")
_MODIFIER = re.compile(r"\b([a-z]{2,20})-[a-z]")  # The "short" of "short-circuit" names nothing.
_PUNCTUATION = re.compile(r"[-/.]")
_LONG_NUMBER = re.compile(r"\d{4,20}")
_DIGIT = re.compile(r"[0-9]")
_LINKS = ("of", "and", "for", "to", "the")
_SHARED_HOSTS = frozenset(
    {"gmail", "googlemail", "outlook", "hotmail", "live", "yahoo", "icloud", "aol", "gmx"}
)


@dataclass(frozen=True, slots=True)
class Entry:
    step: Step
    names: frozenset[str]  # Stems, acronyms and references that say which thing it is.
    words: frozenset[str]  # The stems of its whole title.
    kinds: frozenset[str]  # The actions that finish it.


def stems_of(terms: Iterable[Term]) -> set[str]:
    return {each for term in terms for each in term.stems}


def names_in(terms: Iterable[Term]) -> set[str]:
    return {each for term in terms for each in term.names}


def _codes(folded: str) -> Iterable[str]:
    """Reference numbers whatever their punctuation, and their long parts: "#ir4471", "#4471"."""
    for code in _CODE.findall(folded):
        if not code.isalpha():
            yield "#" + _PUNCTUATION.sub("", code)
            yield from ("#" + digits for digits in _LONG_NUMBER.findall(code) if not _is_year(digits))


def _is_year(digits: str) -> bool:
    return len(digits) == 4 and digits.startswith("20")


def _acronyms(title: str) -> Iterable[str]:
    words = [word for word in WORD.findall(title) if word.isalpha()]
    initials = "".join(word[0] for word in words if word not in _LINKS)[:8].upper()
    yield from (initials[at : at + n] for n in (3, 4) for at in range(len(initials) - n + 1))
    if len(initials) == 2:
        yield initials
    if "of" in words[1:-1]:
        at = words.index("of", 1)
        yield f"{words[at - 1][0]}O{words[at + 1][0]}".upper()


class StepIndex:
    def __init__(self, project: Project, schedule: Schedule) -> None:
        self.project = project
        self.subject = lru_cache(maxsize=512)(self._subject)  # A thread repeats its subject.
        # Reading one mail asks these several times about its subject, its text and its dated sentences.
        self._names_in = lru_cache(maxsize=16)(self._known_names)
        self._marks_in_whole = lru_cache(maxsize=16)(self.marks_in)
        self._party_words = {
            party.key: stems_of(
                t for t in terms_of(fold(f"{party.key} {party.name}")) if t.text == party.key or not t.cues
            )
            for party in project.parties
        }
        self.party_words: set[str] = set().union(*self._party_words.values())
        self._hosts: defaultdict[str, set[str]] = defaultdict(set)
        for party in project.parties:
            for contact in party.contacts:
                self._hosts[contact.email.partition("@")[2]].add(party.key)
        self._project_words = stems_of(terms_of(fold(" ".join((project.name, *project.aliases)))))
        self._project_names = [plain_words(fold(n)) for n in (project.name, *project.aliases)]
        self.entries = {s.key: self._entry(s) for s in schedule.steps if s.status is not Status.CANCELLED}
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._by_action: defaultdict[str, list[str]] = defaultdict(list)
        self.by_performer: defaultdict[str, list[str]] = defaultdict(list)
        for key, entry in self.entries.items():
            self.by_performer[entry.step.performer].append(key)
            for word in entry.words - entry.names:
                self._by_action[word].append(key)
            for name in entry.names:
                self._by_name[name].add(key)
        self.kinds = NONE.union(*(entry.kinds for entry in self.entries.values()))
        self._has_codes = any(name[0] == "#" for name in self._by_name)

    def _entry(self, step: Step) -> Entry:
        title = fold(step.title[:300])
        terms = [term for term in terms_of(title) if term.cues.isdisjoint(_GRAMMAR)]
        things = stems_of(term for term in terms if "action" not in term.cues) - self._project_words
        papers = stems_of(term for term in terms if term.text in PAPERS)
        things -= {stem(word) for word in _MODIFIER.findall(title)} if len(things) > 2 else set()
        names = (things | papers) or stems_of(terms)
        names.update(_acronyms(title), _codes(fold(" ".join(step.references))))
        names.update("#" + "".join(WORD.findall(fold(reference))) for reference in step.references)
        if not step.key.isalpha() and not step.key.isdigit() and len(step.key) > 3:
            names.add("#" + "".join(WORD.findall(fold(step.key))))
        return Entry(step, frozenset(names), frozenset(stems_of(terms)), cues_of(terms) & KINDS)

    def party_at(self, address: str) -> str:
        """The key of the party that writes from this address or its domain; empty if none does."""
        host = address.partition("@")[2]
        keys = self._hosts.get(host) or self._hosts.get(host.partition(".")[2], set())
        if len(keys) == 1 and host.partition(".")[0] not in _SHARED_HOSTS:
            return next(iter(keys))
        party = self.project.party_of(address) if keys else None
        return party.key if party else ""

    def parties_in(self, stems: set[str]) -> set[str]:
        return {key for key, words in self._party_words.items() if not (words & stems) <= self._project_words}

    def may_speak_of_party(self, words: set[str]) -> bool:
        """By name, or as "they" who do what only one step's title says."""
        stems = set(map(stem, words))
        if "they" in words and self.alone_in(stems):
            return True
        return not (self.party_words & stems) <= self._project_words

    def marks_in_part(self, part: str, whole: str) -> set[str]:
        """Looks in a sentence only for the sorts of mark that its whole text holds."""
        marks = self._marks_in_whole(whole)
        return self.marks_in(part, codes=min(marks)[0] == "#") if marks else set()

    def marks_in(self, text: str, codes: bool = True) -> set[str]:
        """The references and acronyms of steps that a text holds."""
        marks = {found.replace(" of ", "O").upper() for found in _CAPITALS.findall(text)}
        if codes and self._has_codes and _DIGIT.search(text):
            numbered = filter(_DIGIT.search, filterfalse(str.isalpha, text.split()))
            marks.update(_codes(fold(" ".join(numbered))))
        return self._by_name.keys() & marks

    def is_named_in(self, text: str) -> bool:
        """Whether the text holds a name, an acronym or a reference of any step."""
        return bool(self._names_in(text))

    def _known_names(self, text: str) -> set[str]:
        return (self._by_name.keys() & map(stem, words_of(text))) | self._marks_in_whole(text)

    def is_project_in(self, text: str) -> bool:
        return any(name <= words_of(text) for name in self._project_names)

    def has_name(self, words: set[str]) -> bool:
        return not self._by_name.keys().isdisjoint(map(stem, words))

    def may_name(self, words: set[str], marks: set[str]) -> set[str]:
        """The steps that bare words and marks could name plainly. A number alone names none."""
        names = (self._by_name.keys() & map(stem, words)) | marks
        return set() if all(map(str.isdigit, names)) else self.named_by(names)

    def named_by(self, names: set[str]) -> set[str]:
        """Steps that have any of these names; where all the names are common, those that have most."""
        if not (known := self._by_name.keys() & names):
            return set()
        lists = sorted((self._by_name[name] for name in sorted(known)), key=len)
        if len(lists[0]) <= COMMON:
            return set().union(*(keys for keys in lists if len(keys) <= COMMON))
        found = lists[0]
        for keys in lists[1:]:
            found = (found & keys) or found
        return found if len(found) <= COMMON else set()

    def alone_in(self, stems: set[str]) -> set[str]:
        """Steps whose action ("energize") is in no other title, so that it names them."""
        return {keys[0] for word in stems if len(keys := self._by_action.get(word, [])) == 1}

    def weight(self, entry: Entry, names: set[str]) -> float:
        """How plainly these names point at the step: 1 for a word that no other step has."""
        return sum(
            (2 if name[0] == "#" or name.isupper() else 0.4 if name.isdigit() or len(name) < 2 else 1)
            * (0.5 + 0.5 / len(self._by_name[name]))
            for name in entry.names & names
        )

    def matches(self, text: str) -> dict[str, float]:
        """Each step that a few words name, with how well."""
        return self.matches_of(terms_of(fold(text)), self._marks_in_whole(text))

    def plainly_named(self, text: str, among: Collection[str]) -> Sequence[str]:
        if all(self._by_name[name].isdisjoint(among) for name in self._names_in(text)):
            return []
        return plainest({key: score for key, score in self.matches(text).items() if key in among})

    def matches_of(self, terms: list[Term], marks: set[str]) -> dict[str, float]:
        names, cues = names_in(terms) | marks, cues_of(terms)
        entries = (self.entries[key] for key in sorted(self.named_by(names)))
        return {
            entry.step.key: self.weight(entry, names)
            + 0.5 * bool(entry.kinds & cues)
            + 0.3 * len((entry.words - entry.names) & names)
            for entry in entries
        }

    def _subject(self, subject: str) -> tuple[list[Term], dict[str, float]]:
        terms = terms_of(fold(subject))
        return terms, self.matches_of(terms, self.marks_in(subject))

    def titled(self, folded: str) -> list[str]:
        """The steps whose titles hold all these words, even if they name only an action."""
        stems = stems_of(term for term in terms_of(folded) if term.cues.isdisjoint(_GRAMMAR))
        return [key for key, entry in self.entries.items() if stems and stems <= entry.words]


def plainest(matches: dict[str, float]) -> Sequence[str]:
    return best({key: score for key, score in matches.items() if score >= 1}, 0.3)


def best(scores: dict[str, float], margin: float = 0.01) -> Sequence[str]:
    top = max(scores.values(), default=0)
    return [key for key, score in scores.items() if score > top - margin]
