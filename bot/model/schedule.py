"""A schedule: steps, their links and their calendars. Times are naive and local to the project.

Durations and lags are working minutes on a calendar. Where a file gives a day without a time, a start is
that day at `DAY_START` and a finish is that day at `DAY_END`.
"""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from enum import StrEnum

from bot.model.layout import Layout, SheetKind
from bot.model.project import Contact, DaysOff

Shifts = tuple[tuple[int, int], ...]  # A day's working periods, in minutes from midnight; 1440 at most.

DAY_START = time(8)
DAY_END = time(17)
MINUTES_PER_DAY = 480  # One day of duration or lag on `business` and `calendar`.
MINUTES_PER_ELAPSED_DAY = 1440  # One day on `elapsed`.
OFFICE_SHIFTS: Shifts = ((480, 720), (780, 1020))  # 08:00 to 17:00 with an hour for lunch.
MAX_STEPS = 100_000

BUSINESS = "business"  # Monday to Friday, less the schedule's holidays. `FS+15bd` is 15 * 480 on it.
CALENDAR = "calendar"  # The same hours on every day of the year. `FS+10cd` is 10 * 480 on it.
ELAPSED = "elapsed"  # Round the clock. MS Project's `FS+2ed` is 2 * 1440 on it.


@dataclass(frozen=True, slots=True)
class SpecialDays:
    """Days from `first` to `last` that work these shifts instead of the week's. No shifts: days off."""

    first: date
    last: date
    shifts: Shifts = ()


@dataclass(frozen=True, slots=True)
class CalendarSpec:
    key: str
    week: tuple[Shifts, ...]  # Seven days, Monday first.
    exceptions: tuple[SpecialDays, ...] = ()  # Where two overlap, the later one holds.
    observes_holidays: bool = False  # Whether the public holidays of `Schedule.holidays` are days off.
    minutes_per_day: int = MINUTES_PER_DAY  # What "a day" of duration or float means here.
    name: str = ""


BUILT_IN_CALENDARS = (
    CalendarSpec(BUSINESS, (OFFICE_SHIFTS,) * 5 + ((), ()), observes_holidays=True),
    CalendarSpec(CALENDAR, (OFFICE_SHIFTS,) * 7),
    CalendarSpec(ELAPSED, (((0, 1440),),) * 7, minutes_per_day=MINUTES_PER_ELAPSED_DAY),
)


class Status(StrEnum):
    NOT_STARTED = "not_started"
    IN_PROGRESS = "in_progress"
    DONE = "done"
    CANCELLED = "cancelled"  # Takes no time; what followed it still follows what came before it.


class StepKind(StrEnum):
    TASK = "task"  # With no duration, a milestone that sits wherever its predecessors put it.
    START_MILESTONE = "start_milestone"  # Sits at the start of a working period.
    FINISH_MILESTONE = "finish_milestone"  # Sits at the end of one.
    SUMMARY = "summary"  # Spans the steps that name it as `parent`. Its links bind them all.
    LEVEL_OF_EFFORT = "level_of_effort"  # Spans the steps that it is linked to, and drives none.


class LinkType(StrEnum):
    FS = "FS"
    SS = "SS"
    FF = "FF"
    SF = "SF"


@dataclass(frozen=True, slots=True)
class Link:
    predecessor: str
    type: LinkType = LinkType.FS
    lag: int = 0  # Working minutes; negative for a lead.
    calendar: str = ""  # The calendar that the lag is counted on. Empty: the successor's.


class ConstraintType(StrEnum):
    START_NO_EARLIER = "start_no_earlier"
    FINISH_NO_EARLIER = "finish_no_earlier"
    # These two cut float and move nothing, but see `Rules.dates_beat_links`.
    START_NO_LATER = "start_no_later"
    FINISH_NO_LATER = "finish_no_later"
    MUST_START = "must_start"  # These two hold whatever the links say.
    MUST_FINISH = "must_finish"
    DEADLINE = "deadline"  # Cuts float and never moves the step.


@dataclass(frozen=True, slots=True)
class Constraint:
    type: ConstraintType
    at: datetime


@dataclass(frozen=True, slots=True)
class Step:
    """One row of a schedule.

    Without a duration the planned dates give it, and a step with only a planned finish is a milestone on
    that date. A planned start means "not before". A step in progress finishes by the first of these that it
    has: `expected`, `remaining`, `planned_finish`, `percent_complete`, its start plus its duration.
    """

    key: str
    title: str
    performer: str = ""  # A party's key; empty for our own work.
    status: Status = Status.NOT_STARTED
    duration: int | None = None  # Working minutes on its calendar.
    planned_start: datetime | None = None
    planned_finish: datetime | None = None
    actual_start: datetime | None = None
    actual_finish: datetime | None = None
    links: tuple[Link, ...] = ()
    references: tuple[str, ...] = ()
    expected: tuple[date, date] | None = None  # Its confirmed finish dates: earliest and latest.
    calendar: str = ""  # A built-in calendar or one of the schedule's. Empty: `Schedule.calendar`.
    kind: StepKind = StepKind.TASK
    parent: str = ""  # The key of the summary that it sits under.
    constraints: tuple[Constraint, ...] = ()
    as_late_as_possible: bool = False
    remaining: int | None = None  # Working minutes left at `resume`, else at the data date.
    percent_complete: float | None = None  # 0 to 100.
    resume: datetime | None = None  # The remaining work starts no earlier.
    expected_finish: datetime | None = None  # P6's: the remaining work is stretched or cut to end then.
    delay: int = 0  # Elapsed minutes that it waits once it could start (a levelling delay).
    three_point: tuple[int, int, int] | None = None  # Least, likeliest and most working minutes.
    estimated: bool = False  # Its dates are somebody's guess rather than the performer's word.
    external: bool = False  # Belongs to another project, and stands here only for its links.
    extra: tuple[tuple[str, str], ...] = ()  # The file's other columns: header and value.
    stored_start: datetime | None = None  # What the file's own tool computed. No forecast reads it.
    stored_finish: datetime | None = None
    contacts: tuple[Contact, ...] = ()  # Whom its row names at the performer. Only a party's are written to.

    @property
    def is_open(self) -> bool:
        return self.status in (Status.NOT_STARTED, Status.IN_PROGRESS)

    @property
    def required(self) -> date | None:
        deadlines = (each.at.date() for each in self.constraints if each.type is ConstraintType.DEADLINE)
        return min(deadlines, default=None)

    @property
    def is_dated(self) -> bool:
        """If not, nothing says when it will come, and its forecast is only today."""
        dates = (self.planned_start, self.planned_finish, self.expected, self.expected_finish)
        is_fixed = any(each.type is not ConstraintType.DEADLINE for each in self.constraints)
        return any((*dates, self.duration, self.remaining, self.links, is_fixed))


# Ends a project that was set up from typed lines. It is nobody's work, so it is never late.
FINISH_MARKER = Step("finish", "Finish", duration=0)


class OutOfSequence(StrEnum):
    """What the rest of a step does when it started before its predecessor finished."""

    CARRY_ON = "carry_on"  # It goes on, but cannot finish before that predecessor.
    RETAINED_LOGIC = "retained_logic"  # It waits for the predecessor.
    PROGRESS_OVERRIDE = "progress_override"  # It ignores the link.


class FloatType(StrEnum):
    FINISH = "finish"  # Late finish less early finish.
    START = "start"
    SMALLEST = "smallest"


class Tool(StrEnum):
    """Whose habits to follow where scheduling tools differ and offer no setting."""

    NONE = ""
    P6 = "p6"
    MS_PROJECT = "ms_project"


@dataclass(frozen=True, slots=True)
class Rules:
    """The scheduling options that a P6 or MS Project file carries. The defaults suit a sheet."""

    tool: Tool = Tool.NONE
    out_of_sequence: OutOfSequence = OutOfSequence.CARRY_ON
    actual_dates: bool = False  # P6's third option: as retained logic, but finished steps pass nothing on.
    float_type: FloatType = FloatType.FINISH
    open_ends_critical: bool = False  # A step with no successor has no float.
    dates_beat_links: bool = False  # A "no later than" constraint holds a step back against its links.
    lag_from_actual_start: bool = True  # False: the unspent part of a start lag follows the remaining work.


@dataclass(frozen=True, slots=True)
class Schedule:
    name: str
    steps: tuple[Step, ...]
    finish_step: str = ""  # Empty: the last to finish.
    calendars: tuple[CalendarSpec, ...] = ()  # Beside the built-in ones, which a like key replaces.
    calendar: str = BUSINESS  # For steps that name none.
    holidays: str = ""  # A country, with an optional subdivision: "US", "GB-SCT".
    start: datetime | None = None  # Nothing starts earlier unless its own dates say so.
    data_date: datetime | None = None  # The moment up to which progress is recorded.
    must_finish_by: datetime | None = None  # Where set, float is measured to it.
    stored_finish: datetime | None = None  # The finish that the file's own tool computed.
    rules: Rules = Rules()
    notes: tuple[str, ...] = ()  # What the reader wants the user to know about the file.
    days_off: tuple[DaysOff, ...] = ()  # The site's own. Time that runs on every day runs on these too.
    layout: Layout | None = field(default=None, compare=False)  # How a sheet's columns were read.

    @property
    def is_log(self) -> bool:
        return self.layout is not None and self.layout.kind is not SheetKind.SCHEDULE

    def is_finish_marker(self, step: Step) -> bool:
        return step.key == self.finish_step and bool(step.links) and replace(step, links=()) == FINISH_MARKER


@dataclass(frozen=True, slots=True)
class ReferenceProject:
    """A finished project like this one: how long it was planned to take and how long it took."""

    name: str
    planned_days: float
    actual_days: float
    source: str = ""
