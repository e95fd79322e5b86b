"""What a mandate is made of, and what its clauses can see of an action."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from bot.model.action import ActionKind, Author, Verdict
from bot.model.project import PartyClass, Project


class To(StrEnum):
    """What a recipient is to the project. An outsider is several of these at once."""

    TEAM = "team"
    OUTSIDER = "outsider"
    USUAL_CONTACT = "usual_contact"
    SENIOR_CONTACT = "senior_contact"
    NEW_ADDRESS = "new_address"
    DIRECT_PARTY = "direct_party"
    INDIRECT_PARTY = "indirect_party"


# Each condition that a clause can set, and its values. `party` takes any party's key.
CONDITIONS: Mapping[str, type[StrEnum] | None] = {
    "kind": ActionKind,
    "to": To,
    "class": PartyClass,
    "party": None,
    "written_by": Author,
}
PRECEDENCE = (Verdict.DENY, Verdict.ASK, Verdict.ALLOW)

# Values by condition: those that a clause accepts, or those that an action has.
Traits = Mapping[str, frozenset[str]]


def _meets(action: Traits, conditions: Traits) -> bool:
    return all(not accepted.isdisjoint(action[name]) for name, accepted in conditions.items())


@dataclass(frozen=True)
class Clause:
    verdict: Verdict
    words: str
    when: Traits
    exceptions: tuple[Traits, ...] = ()

    def covers(self, action: Traits) -> bool:
        return _meets(action, self.when) and not any(_meets(action, case) for case in self.exceptions)


@dataclass(frozen=True)
class Mandate:
    name: str
    clauses: tuple[Clause, ...]  # In order of precedence.
    text: str = field(repr=False)
    answer_link: bool = True  # Whether a chase may link to a page on which to answer it.

    @cached_property
    def version(self) -> str:
        """Changes with a clause's words or reach, but not with comments, layout or the mandate's name."""
        meaning: list[object] = [(c.verdict, c.words, c.when, c.exceptions) for c in self.clauses]
        meaning += [] if self.answer_link else ["no answer link"]
        return hashlib.sha256(json.dumps(meaning, sort_keys=True, default=sorted).encode()).hexdigest()[:12]

    def clause_for(self, action: Traits) -> Clause | None:
        return next((clause for clause in self.clauses if clause.covers(action)), None)

    def stray_parties(self, project: Project) -> list[str]:
        """Keys that a denial or an ask names and the project lacks. Misspelt, they would guard nothing."""
        guards = (clause for clause in self.clauses if clause.verdict is not Verdict.ALLOW)
        named = {key for clause in guards for key in clause.when.get("party", ())}
        return sorted(named and named - {party.key.lower() for party in project.parties})
