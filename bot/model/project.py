"""A project's people and terms."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

LONGEST_SHUTDOWN = 366  # Days.


class Role(StrEnum):
    APPROVER = "approver"
    COUNSEL = "counsel"


class PartyClass(StrEnum):
    ROUTINE = "routine"
    BINDING = "binding"
    REGULATOR = "regulator"


class Sending(StrEnum):
    DRY_RUN = "dry-run"
    LIVE = "live"


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    email: str
    roles: tuple[Role, ...] = ()
    timezone: str = ""  # Empty: the project's.


@dataclass(frozen=True, slots=True)
class Contact:
    name: str
    email: str
    senior: bool = False  # Written to only to escalate, after chases go unanswered.


@dataclass(frozen=True, slots=True)
class Party:
    key: str
    name: str
    party_class: PartyClass = PartyClass.ROUTINE
    contacts: tuple[Contact, ...] = ()
    reached_via: str = ""
    notice_days: int | None = None  # Days that the contract gives us to serve notice of their delay.


@dataclass(frozen=True, slots=True)
class DaysOff:
    """A time when the site does not work, such as a winter shutdown. Both days are included."""

    first: date
    last: date


@dataclass(frozen=True, slots=True)
class Project:
    key: str
    name: str
    team: tuple[Member, ...]
    parties: tuple[Party, ...] = ()
    aliases: tuple[str, ...] = ()
    timezone: str = "UTC"
    holidays: str = ""  # A country, with an optional subdivision: "US", "GB-SCT".
    target: date | None = None
    sending: Sending = Sending.DRY_RUN
    days_off: tuple[DaysOff, ...] = ()

    @property
    def lead(self) -> Member:
        return self.team[0]

    def member(self, address: str) -> Member | None:
        return next((member for member in self.team if member.email == address), None)

    def holders(self, role: Role) -> tuple[Member, ...]:
        """Those with the role; the lead stands in where nobody has it."""
        return tuple(member for member in self.team if role in member.roles) or (self.lead,)

    def party(self, key: str) -> Party | None:
        return next((party for party in self.parties if party.key == key), None)

    def party_of(self, address: str) -> Party | None:
        return next((p for p in self.parties if any(c.email == address for c in p.contacts)), None)

    def route(self, key: str) -> tuple[Party, ...]:
        """The parties from the one that we may write to, through to `key`. Empty if `key` is no party."""
        chain: list[Party] = []
        while (party := self.party(key)) and party not in chain:
            chain.insert(0, party)
            key = party.reached_via
        return tuple(chain)
