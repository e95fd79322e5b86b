"""A project in a few figures, and a member's projects with the worst first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from bot.approvals import browsers
from bot.store.tables.approvals import Browser
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.pages.access import View
from bot.workflow.pages.cards import Cards, cards_of
from bot.workflow.reports.glance import Glance, worst_first
from bot.workflow.reports.status import Status


class Health(Enum):
    PAST_TARGET = auto()
    AT_RISK = auto()
    ON_TARGET = auto()
    NO_TARGET = auto()
    FINISHED = auto()


@dataclass(frozen=True, slots=True)
class Summary:
    row: ProjectRow
    glance: Glance

    @classmethod
    def of(cls, view: View) -> "Summary":
        return cls(view.row, Glance.of(view.as_of, view.row))

    @property
    def status(self) -> Status:
        return self.glance.status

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
        if self.glance.is_at_risk:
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
        worst_first(projects, lambda each: each.glance),
        [row for row in rows if row.archived],
        cards_of(tx, member),
        browsers.enrolled(tx, member),
        browsers.browser_at(tx, cookie),
    )
