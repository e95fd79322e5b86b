"""A project in a few figures, and a member's projects with the worst first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import IntEnum

from bot.approvals import browsers
from bot.store.tables.approvals import Browser
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import due_date, needed_by_of, plan_of
from bot.workflow.pages.access import View
from bot.workflow.pages.cards import Cards, cards_of
from bot.workflow.reports.status import Status, status_of


class Health(IntEnum):
    """Worst first."""

    PAST_TARGET = 0
    AT_RISK = 1  # Something is blocked, ours to move, unclear or overdue, or a slip awaits a yes.
    ON_TARGET = 2
    NO_TARGET = 3
    FINISHED = 4


@dataclass(frozen=True, slots=True)
class Summary:
    row: ProjectRow
    status: Status
    overdue: int  # Open steps whose date has passed.

    @classmethod
    def of(cls, view: View) -> "Summary":
        tx, row = view.as_of, view.row
        status, steps = status_of(tx, row), plan_of(tx, row).steps
        due = (due_date(steps[key], status.forecast) for key in needed_by_of(tx, row))
        return cls(row, status, sum(each < status.snapshot.today for each in due))

    @property
    def finish(self) -> date:
        return self.status.snapshot.finish

    @property
    def pending(self) -> date | None:
        """The finish, if it would move once all that was said is confirmed."""
        return later if (later := self.status.finish_if_confirmed) != self.finish else None

    @property
    def margin(self) -> int | None:
        """Days from the finish to the target."""
        return (target - self.finish).days if (target := self.row.terms.target) else None

    @property
    def health(self) -> Health:
        if self.status.is_finished:
            return Health.FINISHED
        if (self.margin or 0) < 0:
            return Health.PAST_TARGET
        if self.status.troubles or self.overdue or self.status.finish_if_confirmed > self.finish:
            return Health.AT_RISK
        return Health.NO_TARGET if self.margin is None else Health.ON_TARGET


@dataclass(frozen=True, slots=True)
class Home:
    projects: Sequence[Summary]
    archived: Sequence[ProjectRow]
    cards: Cards
    browsers: Sequence[Browser]
    this_browser: Browser | None


def home_of(tx: Tx, member: str, cookie: str) -> Home:
    rows = [row for row in tx.find(ProjectRow) if row.terms.member(member)]
    projects = [Summary.of(View(tx, member, row, tx)) for row in rows if not row.archived]
    return Home(
        sorted(projects, key=_worst_first),
        [row for row in rows if row.archived],
        cards_of(tx, member),
        browsers.enrolled(tx, member),
        browsers.browser_at(tx, cookie),
    )


def _worst_first(each: Summary) -> tuple[Health, int, date]:
    latest = max(each.finish, each.status.finish_if_confirmed)
    return each.health, ((each.row.terms.target or date.max) - latest).days, latest
