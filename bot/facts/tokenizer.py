"""A sentence as a list of terms: dates, known phrases and other words, each with its cues."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from bot.facts import lexicon
from bot.facts.dates import When, fold, plain_words

WORD = re.compile(
    r"\d{1,3}(?:,\d{3}){1,4}\b|n't|[^\W_]{1,40}?(?=n't)|'(?:ll|s|re|ve|m|d)\b|[^\W_]{1,40}|[,;:()|%$£€]|(?<!\S)-|-(?!\S)"
)
WORDS_KEPT = 4000  # By each cache of words. Room for more would fill with numbers that come only once.
NONE: frozenset[str] = frozenset()
DATE = frozenset({"date"})
_OBJECTS = ("it", "them", "now", "since")  # They may part a phrase: "dropped them off", "has now left".
_CONTRACTED = {"wo": "will", "ca": "can"}
_ENDINGS = ("ations", "ation", "ings", "ing", "ies", "ied", "ers", "er", "ed", "es", "al", "s", "e", "y")


@dataclass(slots=True)
class Term:
    """Shared between sentences, so never changed."""

    text: str
    cues: frozenset[str]
    when: When | None = None
    stems: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # The stems that can name a thing.


def cues_of(terms: Iterable[Term]) -> frozenset[str]:
    return NONE.union(*[term.cues for term in terms])


@lru_cache(maxsize=WORDS_KEPT)
def stem(word: str) -> str:
    """Enough to make "penetration" meet "penetrations", and "energise" meet "energization"."""
    if not word.isalpha():
        return word
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= (3 if ending == "s" else 4):
            word = word.removesuffix(ending)
            break
    return word.replace("iz", "is").replace("fibr", "fib").replace("metr", "meter").rstrip("s") or word


def _inflected(verbs: str, *cues: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    for verb in verbs.split(", "):
        head, space, rest = verb.partition(" ")
        # Forms that English does not have are harmless: nobody writes them.
        roots = (head.removesuffix("e"), head + head[-1], head.removesuffix("y") + "i")
        past = lexicon.IRREGULAR[head].split() if head in lexicon.IRREGULAR else [r + "ed" for r in roots]
        for form in (head, head + "s", *(root + ending for root in roots for ending in ("es", "ing"))):
            yield form + space + rest, (*cues, "verb")
        for form in past:
            yield form + space + rest, (*cues, "verb", "past")


@cache
def _phrases() -> tuple[dict[str, frozenset[str]], frozenset[str]]:
    """Each phrase's cues, and every proper beginning of a phrase."""
    entries = [
        *_inflected(lexicon.MOVING_VERBS, "move"),
        *_inflected(lexicon.EARLIER_VERBS, "move", "earlier"),
    ]
    for action, (verbs, nouns) in lexicon.ACTIONS.items():
        entries += _inflected(verbs, action, "action")
        entries += ((noun, (action, "action")) for noun in nouns.split(", "))
    entries += ((phrase, (cue,)) for cue, phrases in lexicon.CUES.items() for phrase in phrases.split(", "))
    entries += ((form, ("aside", "talk")) for form, _ in _inflected(lexicon.TALKING_VERBS))
    entries.append((",", ("pause",)))
    cues: defaultdict[str, set[str]] = defaultdict(set)
    for phrase, names in entries:
        cues[" ".join(_words(phrase))].update(names)
    beginnings = {phrase[:at] for phrase in cues for at, letter in enumerate(phrase) if letter == " "}
    return {phrase: frozenset(names) for phrase, names in cues.items()}, frozenset(beginnings)


@lru_cache(maxsize=4)
def words_of(text: str) -> set[str]:
    """The bare words of a whole text, which several early exits look at. Do not change the set."""
    return plain_words(fold(text))


def may_have(words: set[str], *cues: str, also: str = "") -> bool:
    """Whether a text's bare words could spell a phrase with any of these cues (and `also`). Cheap."""
    keywords, phrases = _by_longest_word(cues, also)
    for word in keywords & words:  # A loop costs half of what `any` does, and every sentence comes here.
        for phrase in phrases[word]:
            if phrase <= words:
                return True
    return False


@cache
def _by_longest_word(cues: tuple[str, ...], also: str) -> tuple[frozenset[str], dict[str, list[set[str]]]]:
    phrases: dict[str, list[set[str]]] = {}
    for phrase, has in _phrases()[0].items():
        if has.isdisjoint(cues) or (also and also not in has):
            continue
        # Bare words cut "don't" elsewhere than terms do, so what stands before "n't" cannot be asked for.
        if words := plain_words(phrase.rpartition("n't")[2]):
            phrases.setdefault(max(sorted(words), key=len), []).append(words)
    return frozenset(phrases), phrases


def _words(folded: str) -> list[str]:
    words: list[str] = []
    for run in folded.split():
        if run.isalpha() and len(run) <= 40:  # Most are, and the pattern is slow.
            words.append(run)
        else:
            words += WORD.findall(run)
    return [_CONTRACTED.get(word, word) for word in words] if "n't" in folded else words


def _is_parted_verb(words: list[str], known: dict[str, frozenset[str]]) -> bool:
    """ "Turned the circuit up"."""
    if len(words) < 4 or words[3] not in ("up", "off", "over") or words[1] not in ("the", "your"):
        return False
    return "verb" in known.get(f"{words[0]} {words[3]}", NONE)


@lru_cache(maxsize=WORDS_KEPT)
def _term(phrase: str) -> Term:
    cues, stems = _phrases()[0].get(phrase, NONE), tuple(map(stem, phrase.split()))
    # The "service" of "in service" names nothing, and "planned" does not name "planning".
    is_signal = (cues and " " in phrase) or ("future" in cues and phrase.endswith("ed"))
    return Term(phrase, cues, None, stems, () if is_signal else stems)


@cache
def _openings() -> frozenset[tuple[str, ...]]:
    """The pairs of words with which a phrase can begin, whole or parted."""
    phrases = [(phrase.split(), cues) for phrase, cues in _phrases()[0].items() if " " in phrase]
    pairs = {(words[0], second) for words, _ in phrases for second in (words[1], *_OBJECTS)}
    verbs = {words[0] for words, cues in phrases if "verb" in cues}
    return frozenset(pairs | {(verb, article) for verb in verbs for article in ("the", "your")})


def _word_terms(folded: str) -> list[Term]:
    words, openings = _words(folded), _openings()
    terms: list[Term] = []
    done = 0
    for at in [at for at, pair in enumerate(pairwise(words)) if pair in openings]:
        if at >= done:
            terms += map(_term, words[done:at])
            phrase, done = _longest_phrase(words, at)
            terms.append(_term(phrase))
    terms += map(_term, words[done:])
    return terms


def _longest_phrase(words: list[str], at: int) -> tuple[str, int]:
    """The known phrase or the one word that begins here, and the place after it."""
    known, beginnings = _phrases()
    if _is_parted_verb(words[at : at + 4], known):
        words[at + 1 : at + 4] = words[at + 3], words[at + 1], words[at + 2]
    best = phrase = words[at]
    end = ahead = at + 1
    while phrase in beginnings and ahead < len(words):
        ahead += words[ahead] in _OBJECTS and " ".join((phrase, *words[ahead + 1 : ahead + 2])) in known
        phrase += " " + words[min(ahead, len(words) - 1)]
        ahead += 1
        if phrase in known:
            best, end = phrase, ahead
    return best, end


def terms_of(folded: str, dates: Sequence[When] = ()) -> list[Term]:
    terms: list[Term] = []
    at = 0
    for when in dates:
        terms += _word_terms(folded[at : when.start].removesuffix("" if when.is_length else " the "))
        terms.append(Term(folded[when.start : when.end], DATE, when))
        at = when.end
    terms += _word_terms(folded[at:])
    if "due to " in folded:  # "Due to finish" is a plan; "due to rain" is a reason.
        for place, (term, following) in enumerate(pairwise(terms)):
            if (
                term.text == "due to"
                and following.cues & {"verb", "aux"}
                and not following.text.endswith(("ing", "s", "ed"))
            ):
                terms[place] = Term("due", frozenset({"future"}), None, ("due",), ("due",))
    return terms
