"""Knows a member's name as they sign it, and what may be the name of a firm or a town."""

import re
import unicodedata
from dataclasses import dataclass

from bot.approvals.courtesies import WORDS

PRONOUNS = re.compile(
    r"(?:pronouns:? )?\(?\b(?:she|he|they)(?: ?/ ?(?:hers?|him|his|they|them|theirs|elle|il)){1,2}\)?",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\s.()/*_®™-]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_DOTTED = re.compile(r"(?<=\b\w)\.(?=\w\b)")  # "L.L.C."
# A letter, or two that spell no word or note: not "NB", "PS" or "JK".
_ANY_INITIALS = re.compile(r"[b-hj-mo-pr-z]|(?!n|ps|pm|jk|cc|bc|fw|tm|wk|hr|bs)[b-df-hj-np-tv-xz]{2}")


@dataclass(frozen=True, slots=True)
class Writer:
    """What is known of the member who wrote."""

    address: str = ""
    names: str = ""  # One a line: the team's list and their own mail may differ.
    signature: frozenset[str] = frozenset()  # The `line_key` of each line that is known to be part of it.
    projects: str = ""  # Their names, which a title may hold.

    @property
    def domain(self) -> str:
        return self.address.partition("@")[2]

    def without_firm(self, words: list[str]) -> list[str]:
        """Less the first words, if they spell the start of their domain as "Bow Ridge" does."""
        domain = self.domain.replace("-", "")
        spelt = [end for end in range(2, len(words) + 1) if domain.startswith("".join(words[:end]))]
        return words[max(spelt, default=0) :]

    def is_named(self, word: str) -> bool:
        """It is in their name or their domain, as a firm's name mostly is."""
        is_in_domain = len(word) > 3 and word in self.domain.rpartition(".")[0]
        is_theirs = is_in_domain or word in (*words_of(self.names), *re.split("[.-]", self.domain)[:-1])
        return is_theirs and word not in WORDS["never_in_a_name"]


def words_of(text: str) -> list[str]:
    """In lower case and without accents, which an address and a directory often lack."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFD", text.lower().replace("’", "'")))
    return _WORD.findall(plain)


def undotted(text: str) -> str:
    return _DOTTED.sub("", text)


def may_instruct(text: str) -> bool:
    return not WORDS["never_in_a_name"].isdisjoint(re.findall(r"[\w']+", text.lower().replace("’", "'")))


def is_proper(text: str) -> bool:
    """A few capitalised words, as a surname, a company or a town has."""
    words = [word for word in _WORD.findall(text) if word not in ("&", "and", "of", "upon")]
    is_capitalised = all(re.fullmatch(r"[\w'’&]+", word) and word[0].isupper() for word in words)
    return len(words) <= 4 and is_capitalised and not may_instruct(text)


def is_name(text: str, writer: Writer, in_place: bool) -> bool:
    """Their own name or initials; or a common given name, with a surname only where a signature stands."""
    on_record = words_of(writer.names)
    own = {*on_record, *words_of(writer.address.partition("@")[0])}
    initials = {name[0] for name in own}
    text = PRONOUNS.sub("", text)
    letters = "".join(words_of(text))
    is_own_initials = 0 < len(letters) <= 3 and set(letters) <= initials
    if text.isupper() and (is_own_initials or _ANY_INITIALS.fullmatch(letters)):
        return letters not in WORDS["never_in_a_name"] and letters != "n"
    if is_own_initials and len(letters) > 1 and letters == "".join(name[0] for name in on_record[-2:]):
        return not may_instruct(letters) and letters not in ("nb", "nm", "jk")
    beside = WORDS["beside_a_name"] - {*on_record}
    text = " ".join(word for word in _WORD.findall(undotted(text)) if word.lower() not in beside)
    words = words_of(text)
    if not words or not all(word.replace("'", "").isalpha() for word in words):
        return False
    is_whole = bool(on_record) and on_record[-1] in words  # Beside their surname, any initial may stand.
    if all(word in own or word in initials or (is_whole and len(word) == 1) for word in words):
        return words != ["n"]
    given, *others = [word for word in words if len(word) > 1] or words
    surnames = [word for word in others if word not in own]
    if not (given in WORDS["given_names"] or given in own or _is_a_form_of(given, writer)):
        return False
    return len(words) == 1 or (is_proper(text) and len(surnames) <= in_place and given == words[0])


def _is_a_form_of(name: str, writer: Writer) -> bool:
    """As Xio and Xiomara are, and Jordy and Jordan."""
    start = re.sub(r"(?:y|ie|i|o)$", "", name)
    given = (word for each in writer.names.splitlines() for word in words_of(each)[:1])
    return len(start) > 2 and not may_instruct(name) and any(word.startswith(start) for word in given)
