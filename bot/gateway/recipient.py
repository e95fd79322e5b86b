"""Who an address is to a project."""

import re
from dataclasses import dataclass

from bot.gateway.clauses import To, Traits
from bot.model.action import ActionKind, Author
from bot.model.addresses import is_free_mail
from bot.model.project import Party, Project

MAX_ADDRESS = 254  # RFC 5321, 4.5.3.1.3.

# Narrower than RFC 5322 on purpose: no name, list, quoting, or relaying by % and !.
_ADDRESS = re.compile(r"[\w'+&=#/$*~-]+(\.[\w'+&=#/$*~-]+)*@[\w-]+(\.[\w-]+)*")


@dataclass(frozen=True, slots=True)
class Recipient:
    standing: To  # TEAM, USUAL_CONTACT, SENIOR_CONTACT or NEW_ADDRESS.
    party: Party | None = None

    def traits(self, kind: ActionKind, author: Author) -> Traits:
        """What a mandate's clauses see of such an action to this recipient."""
        to: set[To] = {self.standing} if self.standing is To.TEAM else {self.standing, To.OUTSIDER}
        if self.party:
            to.add(To.INDIRECT_PARTY if self.party.reached_via else To.DIRECT_PARTY)
        return {
            "kind": frozenset([kind]),
            "to": frozenset(to),
            "class": frozenset([self.party.party_class] if self.party else []),
            "party": frozenset([self.party.key.lower()] if self.party else []),
            "written_by": frozenset([author]),
        }


def identify(project: Project, address: str) -> list[Recipient]:
    """Each thing that the address is, since two parties can list it. Empty unless it is one clean address."""
    if len(address) > MAX_ADDRESS or not _ADDRESS.fullmatch(address):
        return []
    plain_letters = address.isascii()
    if plain_letters:  # Lowering other scripts could turn a look-alike into a known address.
        address = address.lower()
    if project.member(address):
        return [Recipient(To.TEAM)]
    known = [
        Recipient(To.SENIOR_CONTACT if contact.senior else To.USUAL_CONTACT, party)
        for party in project.parties
        for contact in party.contacts
        if contact.email == address
    ]
    if known or not plain_letters:
        return known
    return [Recipient(To.NEW_ADDRESS, p) for p in _employers(project, address)] or [Recipient(To.NEW_ADDRESS)]


def _employers(project: Project, address: str) -> list[Party]:
    """The parties that an unknown address belongs with: writing to a colleague is writing to the party."""
    kinship = [(_kinship(address, c.email), party) for party in project.parties for c in party.contacts]
    closest = max((degree for degree, _ in kinship), default=0)
    if closest <= max((_kinship(address, member.email) for member in project.team), default=0):
        return []
    parties = [party for degree, party in kinship if degree == closest]
    return [party for party in parties if not party.reached_via] or parties


def _kinship(address: str, known: str) -> int:
    """How closely an address belongs with a known one: its mailbox, its domain, a parent domain, or 0."""
    (local, _, domain), (known_local, _, known_domain) = address.rpartition("@"), known.rpartition("@")
    if domain == known_domain and local.partition("+")[0] == known_local.partition("+")[0]:
        return MAX_ADDRESS
    within = domain == known_domain or domain.endswith(f".{known_domain}")
    return len(known_domain) if within and not is_free_mail(known_domain) else 0
