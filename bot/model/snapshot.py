"""A project at one moment, as a planner sees it. Private: outside text is built from `Brief` alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from bot.model.fact import Fact
from bot.model.project import Project
from bot.model.standing import Standing


@dataclass(frozen=True, slots=True)
class Promise:
    fact: Fact
    confirmed: bool
    message: int | None = None  # The stored mail; None for what a member heard.
    seen_by: tuple[str, ...] = ()  # Who sent or received that mail; a chase may repeat the date to them.
    disputed: bool = False


@dataclass(frozen=True, slots=True)
class Thread:
    """A conversation that one address sent or received."""

    subject: str
    references: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Wait:
    """An open step whose performer is an outside party."""

    step: str
    title: str
    party: str
    references: tuple[str, ...]
    baseline: date
    planned: date | None  # The schedule's own finish for it, where it states one.
    needed_by: date
    forecast: date
    float_days: int  # Working days from `forecast` to `needed_by`; negative if it will come too late.
    ready: bool  # Under way, or nothing that it waits on is still open.
    is_dated: bool = True  # False if the schedule gives it none, so that `forecast` is only today.
    starts: date | None = None  # The earliest that the steps before it allow.
    since: date = date.min  # When the last step before it ended, or its own planned start if later.
    promises: tuple[Promise, ...] = ()  # Oldest first; refused ones are left out.
    standing: Standing = Standing.NO_WORD
    last_words: Fact | None = None  # The party's own.
    last_news: Fact | None = None  # The same, passing over remarks, which may be on any matter.
    may_quote: bool = False  # Whether a chase may repeat that news to its author.
    cause: Fact | None = None  # The words that its standing rests on.
    disputed: bool = False  # A member has pushed back on their newest date.
    supplied: date | None = None  # When we gave them what they last asked for.
    last_heard: date | None = None  # A human mail from anyone along its route.
    last_contact: date | None = None  # Our last chase (recorded and expired ones too) or a member's mail.
    last_chased: date | None = None  # Our last chase about it (recorded and expired ones too).
    last_asked: date | None = None  # Our last chase that really went.
    unanswered: int = 0  # Chases that really went since we last heard.
    escalated: bool = False  # The lead has been asked to call since we last heard.
    held_until: date | None = None  # Snoozed.
    hands_off: str = ""  # Why the bot must leave it: an open chase, a refusal, MINE or NEVER.
    threads: Mapping[str, Thread] = field(default_factory=dict)  # By address: its latest mail on this step.


@dataclass(frozen=True, slots=True)
class Absence:
    back: date | None  # None: gone for good, or the address bounces.
    stand_in: str | None = None


@dataclass(frozen=True, slots=True)
class Snapshot:
    project: Project
    version: int
    today: date
    watching_since: date
    finish: date
    gate: str | None
    waits: tuple[Wait, ...]
    absences: Mapping[str, Absence] = field(default_factory=dict)  # By address.
    recent_chases: Mapping[str, int] = field(default_factory=dict)  # By address: 7 days, all projects.
    last_written: Mapping[str, date] = field(default_factory=dict)  # By address: mail that really went.
    slips: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # By party, as in its record.
    check_ins_agreed: bool = True  # False if it went live before there were any, until one is approved.
