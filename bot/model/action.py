"""Proposed actions and the gateway's decisions on them."""

from dataclasses import dataclass
from enum import StrEnum

from bot.model.project import Role


class ActionKind(StrEnum):
    """In rising order of gravity."""

    RECORD = "record"
    REMIND = "remind"
    ESCALATE = "escalate"
    STATUS_REQUEST = "status_request"
    PRESS = "press"  # Asks one party to press a further one.
    MESSAGE = "message"  # A member's own words, passed on.
    COMMIT = "commit"  # Commits money, or accepts a date or terms.
    LEGAL = "legal"  # Waives a right or gives notice.
    PAY = "pay"
    SIGN = "sign"
    DELETE = "delete"


class Author(StrEnum):
    """Who wrote the text. Set by the code that obtained it, never by a planner's own claim."""

    TEMPLATE = "template"
    MODEL = "model"
    MEMBER = "member"


class Verdict(StrEnum):
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


class HeldBy(StrEnum):
    """Whose words an ask's clause is. A checker's concern is private, and a mandate's clause is not."""

    MANDATE = "mandate"
    CHECKER = "checker"
    STANDING = "standing"


class State(StrEnum):
    PROPOSED = "proposed"
    DENIED = "denied"
    HELD = "held"
    QUEUED = "queued"
    REJECTED = "rejected"
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"
    RECORDED = "recorded"
    SENDING = "sending"
    SENT = "sent"
    FAILED = "failed"
    UNKNOWN = "unknown"
    BOUNCED = "bounced"


@dataclass(frozen=True, slots=True)
class Enclosure:
    """A file that goes with a mail. Its bytes are stored apart, under their hash."""

    name: str
    media_type: str
    size: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Proposal:
    kind: ActionKind  # A claim: it can make the decision stricter, never looser.
    to: str
    subject: str
    body: str
    author: Author
    steps: tuple[str, ...] = ()
    performers: tuple[str, ...] = ()  # The parties that perform those steps.
    why: str = ""  # For members only.
    quote: str = ""  # The words that prompted it.
    held_back: str = ""  # Why it may not go unasked, whatever the mandate allows.
    references: tuple[str, ...] = ()  # Mail that the recipient sent or received, to thread on.
    labels: tuple[str, ...] = ()  # What a template's text calls each of its steps.
    files: tuple[Enclosure, ...] = ()
    is_check_in: bool = False  # No date has passed.
    is_push_back: bool = False
    asked_by: str = ""  # The member whose command it is.

    @property
    def is_their_request(self) -> bool:
        """No mail at all: a party's request to pay or sign, proposed only so that its denial is on record."""
        return self.kind in (ActionKind.PAY, ActionKind.SIGN) and self.author is Author.TEMPLATE


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Verdict
    kind: ActionKind  # What the gateway found the action to be.
    clause: str
    role: Role = Role.APPROVER  # Who answers an ask.
    weighty: bool = False  # Money, legal text or prose: never approved in bulk, nor without a button press.
    held_by: HeldBy | None = None  # None unless it asks, and in what earlier releases stored.
