"""Projects, and what is known about them."""

from datetime import date, datetime
from enum import StrEnum
from zoneinfo import ZoneInfo

from sqlalchemy import Index
from sqlmodel import Field

from bot.model.fact import Fact, FactKind
from bot.model.project import Project
from bot.model.schedule import ReferenceProject, Schedule
from bot.store.columns import Table, as_json, as_key, as_revision, as_text, own_id


class ProjectRow(Table, table=True):
    __tablename__ = "project"

    key: str = Field(primary_key=True)
    terms: Project = as_json(Project, remember=512)
    mandate: str
    # What the site folder last said, so that loading it again changes only what its author changed.
    loaded_terms: Project = as_json(Project, remember=512)
    loaded_mandate: str
    revision: str  # Of its PlanRow; random, so that a cache never takes a rolled-back one for another.
    version: int = 1  # Rises with anything that makes a proposal stale.
    paused: bool = False
    archived: bool = False
    predates_check_ins: bool = False  # It went live on a preview that showed none.
    created_at: datetime
    round_due_at: datetime = Field(index=True)
    baseline_finish: date
    finish: date

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.terms.timezone))


class PlanRow(Table, table=True):
    """The large part of a project."""

    __tablename__ = "plan"

    project: str = Field(primary_key=True)
    schedule: Schedule = as_json(Schedule)  # The file, with confirmed facts and members' edits.
    loaded: Schedule = as_json(Schedule)
    baseline: dict[str, date] = as_json(dict[str, date])  # Each step's finish when it was first seen.
    reference_projects: tuple[ReferenceProject, ...] = as_json(tuple[ReferenceProject, ...])


class FactState(StrEnum):
    UNCONFIRMED = "unconfirmed"
    CONFIRMED = "confirmed"
    REFUSED = "refused"  # A member said that it was misread, or it was filed to the wrong project.
    SUPERSEDED = "superseded"  # Its author has said something newer.
    NOTED = "noted"  # Nothing to confirm.


class FactRow(Table, table=True):
    """A newer statement is a new row. This one's state can change, and so can the step that it is about."""

    __tablename__ = "fact"
    __table_args__ = (
        Index("ix_fact_project_state", "project", "state"),
        Index("ix_fact_project_revision", "project", "revision"),
        Index("ix_fact_message_project", "message", "project"),
    )

    id: int = own_id()
    revision: int = as_revision("fact")
    project: str
    message: int | None = None
    kind: FactKind = as_text(FactKind)
    step: str | None
    fact: Fact = as_json(Fact)
    state: FactState = as_text(FactState)
    created_at: datetime
    decided_by: str = ""
    disputed_by: str = ""  # The member who pushed back on this date.


class Movement(Table, table=True):
    """One move of the forecast finish."""

    id: int = own_id()
    project: str = Field(index=True)
    at: datetime
    before: date
    after: date
    cause: str
    message: int | None = None


class HoldKind(StrEnum):
    SNOOZED = "snoozed"
    MINE = "mine"
    NEVER = "never"
    REFUSED = "refused"  # Like ESCALATED, it lasts until something changes.
    ESCALATED = "escalated"


class Hold(Table, table=True):
    """A reason not to chase a step."""

    project: str = Field(primary_key=True)
    step: str = Field(primary_key=True)
    kind: HoldKind = as_text(HoldKind, primary_key=True)
    party: str = ""  # The performer, whose reply lifts it.
    by: str = ""
    until: date | None = None


class AbsenceReason(StrEnum):
    """The values are stored, and each completes a sentence about the address."""

    AWAY = "is away"
    LEFT = "has left"
    BOUNCES = "cannot be reached"
    STOPPED = "wants no more mail"


class AbsenceRow(Table, table=True):
    """An outside address that is away, gone or bouncing, on every project."""

    __tablename__ = "absence"

    address: str = as_key(primary_key=True)
    reason: AbsenceReason = as_text(AbsenceReason)
    since: datetime
    back: date | None
    stand_in: str | None = None
    message: int | None = None


class Cover(Table, table=True):
    """A member is away, and a deputy answers in their own name."""

    member: str = Field(primary_key=True)
    deputy: str
    since: datetime
    until: datetime
