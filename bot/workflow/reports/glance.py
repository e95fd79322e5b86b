"""Every project in one line, worst first: for the top of a mail, its subject, and the home page."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, TypeVar

from bot.model.notice import Score
from bot.model.pages import project_page
from bot.model.wording import count, day, movement
from bot.outbox.notices import LONGEST_SUBJECT
from bot.store.tables.projects import Movement, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.home.plans import due_date, needed_by_of, plan_of
from bot.workflow.reports.status import Status, missed_date, status_of, trouble_label
from bot.workflow.reports.timeline import finish_on

Ranked = TypeVar("Ranked")

_MAX_NAMED = 6
_COUNTED = {"late": "late", "watch": "to watch", "calm": "on time"}


@dataclass(frozen=True, slots=True)
class Glance:
    status: Status
    baseline: date  # Stands in for a target, where there is none.
    moves: Sequence[Movement]  # Of the finish, in the last two weeks.
    last_week: date | None
    own_overdue: int  # Steps of our own whose date has passed.

    @classmethod
    def of(cls, tx: Tx, row: ProjectRow) -> "Glance":
        status, steps = status_of(tx, row), plan_of(tx, row).steps
        today, waits = status.snapshot.today, {wait.step for wait in status.waits}
        own = (due_date(steps[key], status.forecast) for key in needed_by_of(tx, row) if key not in waits)
        moves = tx.find(Movement, Movement.at > tx.now - timedelta(weeks=2), project=row.key)
        last_week = finish_on(row, moves, today - timedelta(weeks=1))
        return cls(status, row.baseline_finish, moves, last_week, sum(due < today for due in own))

    @property
    def name(self) -> str:
        return self.status.snapshot.project.name

    @property
    def days_late(self) -> int:
        """Negative if it is early. Unconfirmed dates count only where they make it later."""
        return (self.status.position.latest_finish - self._goal).days

    @property
    def _goal(self) -> date:
        return self.status.snapshot.project.target or self.baseline

    @property
    def _may_slip(self) -> bool:
        return self.status.finish_if_confirmed > self.status.snapshot.finish

    @property
    def overdue(self) -> int:
        today = self.status.snapshot.today
        return sum(bool(missed_date(wait, today)) for wait in self.status.calm)

    @property
    def behind(self) -> list[str]:
        """What is wrong, though no party has said so. The worst comes first."""
        today, calm = self.status.snapshot.today, {wait.step for wait in self.status.calm}
        missing = sum(wait.step in calm and not missed_date(wait, today) for wait in self.status.too_late)
        signs = {
            f"{count(self.overdue, 'wait')} overdue": self.overdue,
            too_late_count(missing): missing,
            f"{count(self.own_overdue, 'step')} of ours overdue": self.own_overdue,
        }
        return [words for words, number in signs.items() if number]

    @property
    def slipped(self) -> int:
        return (self.status.snapshot.finish - self.last_week).days if self.last_week else 0

    @property
    def tone(self) -> Literal["late", "watch", "calm"]:
        if self.days_late > 0 and not self.status.is_finished:
            return "late"
        return "watch" if self.is_at_risk or self.slipped > 0 else "calm"

    @property
    def is_at_risk(self) -> bool:
        return bool(self.status.troubles or self.behind or self._may_slip)

    @property
    def gravity(self) -> tuple[int, ...]:
        late = self.days_late if self.tone == "late" else 0
        signs = (len(self.status.troubles_by_cause), self.overdue, self.is_at_risk, max(self.slipped, 0))
        return late, *signs, not self.status.is_finished, self.days_late

    @property
    def trouble_counts(self) -> list[str]:
        numbers = Counter(map(trouble_label, self.status.troubles))
        return [f"{count(number, 'wait')} {label}" for label, number in numbers.items()]

    def _lateness(self, late: str) -> str:
        """Such as "10 days late". Empty unless it is."""
        if self.tone != "late":
            return ""
        if (days := (self.status.snapshot.finish - self._goal).days) > 0:
            return f"{count(days, 'day')} {late}"
        return f"{count(self.days_late, 'day')} {late} if confirmed"

    @property
    def in_brief(self) -> str:
        """The worst that can be said of it."""
        if self.tone == "calm":
            return "finished" if self.status.is_finished else "on time"
        trouble = self.trouble_counts
        return (
            self._lateness("late")
            or (f"{len(self.status.troubles)} waits to watch" if len(trouble) > 1 else "".join(trouble))
            or next(iter(self.behind), "")
            or (f"{count(self.slipped, 'day')} later" if self.slipped > 0 else "later if confirmed")
        )

    @property
    def in_a_subject(self) -> str:
        """Where it is the only project."""
        finish = self.status.snapshot.finish
        is_told = self.slipped or not self._may_slip
        moved = movement(self.last_week, finish) if self.last_week and is_told else ""
        late = self._lateness("past target" if self.status.snapshot.project.target else "behind plan")
        dates = filter(None, (f"{self.status.finishes} {day(finish)}", moved, late))
        return "; ".join([*(self.trouble_counts or self.behind[:1]), ", ".join(dates)])

    def score(self, public_url: str, in_full: bool) -> Score:
        """It reassures only after it has named all that is in trouble."""
        status, finish = self.status, self.status.snapshot.finish
        names_all = in_full or len(status.troubles_by_cause) <= 1
        trouble = [status.warning] if names_all else self.trouble_counts
        trouble += self.behind
        may_reassure = names_all and not self._may_slip
        dates = [self._dated(finish, may_reassure)]
        if days := self.slipped:
            dates.append(f"{'slipped' if days > 0 else 'gained'} {count(abs(days), 'day')} this week")
        elif self.last_week and in_full and may_reassure:
            dates.append("unchanged this week")
        when = ", ".join(dates)
        if in_full or status.is_finished:
            when = f"{'Finished' if status.is_finished else 'Finishes'} {when}"
        sentences = ["; ".join(filter(None, trouble)), when]
        if self._may_slip:
            sentences.append(f"If confirmed, {self._dated(status.finish_if_confirmed, names_all)}")
        if status.paused:
            sentences.append("Paused")
        url = public_url and public_url + project_page(status.snapshot.project.key)
        return Score(self.name, " ".join(f"{each}." for each in sentences if each), self.tone, url)

    def _dated(self, finish: date, may_reassure: bool) -> str:
        days, has_target = (finish - self._goal).days, self.status.snapshot.project.target is not None
        if days > 0:
            return f"{day(finish)}, {count(days, 'day')} {'past the target' if has_target else 'behind plan'}"
        margin = f"{count(-days, 'day')} before" if days else "on"
        return f"{day(finish)}, {margin} the target" if has_target and may_reassure else day(finish)


def too_late_count(number: int) -> str:
    return f"{count(number, 'wait')} due after we need {'it' if number == 1 else 'them'}"


def worst_first(projects: Iterable[Ranked], glance: Callable[[Ranked], Glance]) -> list[Ranked]:
    return sorted(projects, key=lambda each: glance(each).gravity, reverse=True)


def nothing_asked(glances: Sequence[Glance]) -> str:
    """Trouble needs its manager, even when there is no question to put to them."""
    is_calm = all(glance.tone == "calm" for glance in glances)
    return "nothing needs you" if is_calm else "nothing to answer"


def subject_for(opening: str, glances: Sequence[Glance], needs: int) -> str:
    """`glances` are worst first. As many as fit are named, and the rest are counted."""
    ending = f"{needs} need{'s' if needs == 1 else ''} you" if needs else nothing_asked(glances)
    if len(glances) == 1:
        return f"{opening}: {glances[0].in_a_subject}; {ending}"
    for named in range(min(len(glances), _MAX_NAMED), -1, -1):
        rest = Counter(glance.tone for glance in glances[named:])
        parts = [f"{glance.name} ({glance.in_brief})" for glance in glances[:named]]
        told = {glance.tone for glance in glances[:named]}
        parts += [f"{n} {'more ' if tone in told else ''}{_COUNTED[tone]}" for tone, n in rest.items()]
        subject = f"{opening}: {'; '.join([*parts, ending])}"
        if len(subject) <= LONGEST_SUBJECT:
            break
    return subject
