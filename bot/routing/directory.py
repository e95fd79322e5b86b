"""Who and what belongs to which project, indexed so that a look-up does not grow with their number."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from bot.model.addresses import domain_of, is_free_mail
from bot.model.project import Project

_WORD = re.compile(r"[^\W\d_]+|\d+")  # "HP-5", "HP 5" and "HP5" are the same two words.
_SHORTEST_REFERENCE = 4


class Directory:
    def __init__(
        self,
        own_address: str,
        projects: Iterable[Project],
        references: Mapping[str, Iterable[str]],
        retired: Collection[str] = (),
    ) -> None:
        self.projects = {project.key: project for project in projects}
        self._own_local, _, self._own_domain = own_address.rpartition("@")
        self._references = references
        self.retired = retired  # Members of archived projects, who may still ask to reopen them.
        self._teams: dict[str, set[str]] = defaultdict(set)
        self._contacts: dict[str, dict[str, str]] = defaultdict(dict)
        self._domains: dict[str, dict[str, str]] = defaultdict(dict)
        for project in self.projects.values():
            self._index(project)

    def _index(self, project: Project) -> None:
        parties_at: dict[str, set[str]] = defaultdict(set)
        for member in project.team:
            self._teams[member.email].add(project.key)
            parties_at[domain_of(member.email)].add("")
        for party in project.parties:
            for contact in party.contacts:
                self._contacts[contact.email][project.key] = party.key
                parties_at[domain_of(contact.email)].add(party.key)
        for domain, (only, *others) in parties_at.items():
            if only and not others and not is_free_mail(domain):
                self._domains[domain][project.key] = only

    def tag_of(self, address: str) -> str | None:
        """What follows the plus in one of the bot's addresses; None for anyone else's."""
        local, _, domain = address.rpartition("@")
        name, _, tag = local.partition("+")
        return tag if (name, domain) == (self._own_local, self._own_domain) else None

    def has_own(self, addresses: Iterable[str]) -> bool:
        return any(self.tag_of(address) is not None for address in addresses)

    def teams_of(self, address: str) -> set[str]:
        return self._teams.get(address) or set()

    def parties_of(self, address: str) -> Mapping[str, str]:
        """By project, the party of a contact or of a colleague at the contact's domain."""
        return self._contacts.get(address) or self._domains.get(domain_of(address)) or {}

    def knows(self, address: str) -> bool:
        """Whether it is a member's or a party's, on any project."""
        return bool(self.teams_of(address) or self.parties_of(address) or address in self.retired)

    def party_in(self, project: str, address: str) -> str | None:
        listed = self._contacts.get(address, {})
        return listed.get(project) or self._domains.get(domain_of(address), {}).get(project)

    def mentions(self, text: str) -> dict[str, str]:
        """By project, the name, alias or reference number of it that the text holds."""
        words = _WORD.findall(text.casefold())
        found: dict[str, str] = {}
        lengths, phrases = self._phrases
        covered_to = 0
        for start, word in enumerate(words):
            for length in lengths.get(word, ()):
                # "Hall 5" inside "Hall 5 Annex" is no mention of its own.
                if start + length > covered_to and (hit := phrases.get(tuple(words[start : start + length]))):
                    found, covered_to = hit | found, start + length
        return found

    @cached_property
    def _phrases(self) -> tuple[dict[str, list[int]], dict[tuple[str, ...], dict[str, str]]]:
        phrases: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        for key, project in self.projects.items():
            numbers = (each for each in self._references.get(key, ()) if len(each) >= _SHORTEST_REFERENCE)
            for name in (project.name, *project.aliases, *numbers):
                if words := tuple(_WORD.findall(name.casefold())):
                    phrases[words][key] = name
        lengths: dict[str, set[int]] = defaultdict(set)
        for words in phrases:
            lengths[words[0]].add(len(words))
        return {word: sorted(each, reverse=True) for word, each in lengths.items()}, dict(phrases)
