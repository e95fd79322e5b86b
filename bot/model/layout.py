"""How a sheet was read: which column was taken for what, and a user's corrections to that."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto

from bot.model.wording import listed


class SheetKind(StrEnum):
    SCHEDULE = "schedule"
    PROCUREMENT = "procurement log"
    SUBMITTALS = "submittal log"


class Meaning(StrEnum):
    """What a column holds."""

    IGNORE = auto()
    KEY = auto()
    NUMBER = auto()
    TITLE = auto()
    PERFORMER = auto()
    CONTACT = auto()
    ADDRESS = auto()
    REFERENCES = auto()
    STATUS = auto()
    DEADLINE = auto()
    ACTUAL_FINISH = auto()
    PREDECESSORS = auto()
    SUCCESSORS = auto()
    # In a schedule.
    START = auto()
    FINISH = auto()
    ACTUAL_START = auto()
    DURATION = auto()
    UNIT = auto()
    REMAINING = auto()
    SHORTEST = auto()
    LIKELY = auto()
    LONGEST = auto()
    PERCENT = auto()
    LINK_TYPE = auto()
    LAG = auto()
    CALENDAR = auto()
    ESTIMATED = auto()
    LEVEL = auto()
    WBS = auto()
    ACTIVE = auto()
    MODE = auto()
    CONSTRAINT = auto()
    CONSTRAINT_DATE = auto()
    DATA_DATE = auto()
    # In a procurement log.
    ORDER_BY = auto()
    ORDERED = auto()
    LEAD_TIME = auto()
    SHIPPED = auto()
    TRANSIT = auto()
    PROMISED = auto()
    FORECAST = auto()
    # In a submittal log.
    SUBMIT_BY = auto()
    SUBMITTED = auto()
    REVIEW_TIME = auto()
    DUE_BACK = auto()
    RETURNED = auto()
    APPROVE_BY = auto()
    REVIEWER = auto()
    BALL_IN_COURT = auto()

    @property
    def label(self) -> str:
        return _LABELS.get(self, self.replace("_", " "))


_LABELS = {
    Meaning.NUMBER: "item number",
    Meaning.PERFORMER: "who it is from",
    Meaning.ADDRESS: "email address",
    Meaning.REFERENCES: "order or reference number",
    Meaning.DEADLINE: "required date",
    Meaning.ACTUAL_FINISH: "date done or delivered",
    Meaning.REMAINING: "remaining duration",
    Meaning.SHORTEST: "shortest duration",
    Meaning.LIKELY: "likeliest duration",
    Meaning.LONGEST: "longest duration",
    Meaning.PERCENT: "percent complete",
    Meaning.LEVEL: "outline level",
    Meaning.WBS: "outline number",
    Meaning.MODE: "task mode",
    Meaning.ORDER_BY: "planned order date",
    Meaning.ORDERED: "order date",
    Meaning.SHIPPED: "ship date",
    Meaning.TRANSIT: "transit time",
    Meaning.PROMISED: "promised date",
    Meaning.FORECAST: "forecast date",
    Meaning.SUBMIT_BY: "date to submit by",
    Meaning.SUBMITTED: "date submitted",
    Meaning.DUE_BACK: "date due back",
    Meaning.RETURNED: "date returned",
    Meaning.APPROVE_BY: "date approval is needed",
}


@dataclass(frozen=True, slots=True)
class Corrections:
    columns: tuple[tuple[str, str], ...] = ()  # A heading or "column F", and its meaning in the user's words.
    tab: str = ""
    day_first: bool | None = None  # Whether 03/04 is in April.
    are_remembered: bool = False  # Made for an earlier issue of the file, so they need not all fit this one.

    def plus(self, later: "Corrections") -> "Corrections":
        day_first = self.day_first if later.day_first is None else later.day_first
        kept = () if self.tab and later.tab not in ("", self.tab) else self.columns
        return Corrections((*kept, *later.columns), later.tab or self.tab, day_first)


NO_CORRECTIONS = Corrections()


@dataclass(frozen=True, slots=True)
class Column:
    letter: str
    heading: str
    meaning: Meaning | None = None  # None: it was left.
    holds_dates: bool = False

    @property
    def name(self) -> str:
        return f'"{self.heading}"' if self.heading else f"column {self.letter}"

    def is_called(self, words: str) -> bool:
        return _plain(words) in (_plain(self.heading) or None, f"column{self.letter.lower()}")


def _plain(heading: str) -> str:
    """`PO #` is not `PO`, but letter case, spaces and other marks do not count."""
    return re.sub(r"[^\w#%]|_", "", heading.casefold())


@dataclass(frozen=True, slots=True)
class Layout:
    kind: SheetKind
    columns: tuple[Column, ...]
    tab: str = ""
    other_tabs: tuple[str, ...] = ()
    corrections: Corrections = NO_CORRECTIONS
    more_tabs: tuple[str, ...] = ()  # Those on which the same log goes on.

    @property
    def taken(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.meaning)

    @property
    def left(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if not column.meaning)

    @property
    def summary(self) -> str:
        if self.more_tabs:
            return f"a {self.kind}, on the tabs " + listed(f'"{tab}"' for tab in (self.tab, *self.more_tabs))
        return f'a {self.kind}, on the tab "{self.tab}"' if self.other_tabs else f"a {self.kind}"

    def column(self, words: str) -> Column | None:
        return next((column for column in self.columns if column.is_called(words)), None)

    def lines(self) -> tuple[str, ...]:
        lines = [f"{column.name}: {column.meaning.label}" for column in self.columns if column.meaning]
        if left := [column.name + " (dates)" * column.holds_dates for column in self.left]:
            lines.append(f"Left out: {listed(left)}")
        if tabs := [f'"{tab}"' for tab in self.other_tabs]:
            lines.append(f"Other tabs: {listed(tabs)}")
        return tuple(lines)
