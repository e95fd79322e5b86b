"""Steps with their dates and float, as a list, as a timeline and one at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from bot.model.fact import FactKind
from bot.model.schedule import Step, StepKind
from bot.model.snapshot import Wait
from bot.schedule import office_of
from bot.workflow.chasing.records import records_of
from bot.workflow.commands.holds import SNOOZE_WORKING_DAYS
from bot.workflow.home.plans import (
    due_date,
    finish_of,
    float_days_of,
    forecast_of,
    needed_by_of,
    plan_of,
    today_of,
)
from bot.workflow.pages.access import NoSuchPage, View
from bot.workflow.pages.cards import Cards, cards_of
from bot.workflow.pages.paging import Paging
from bot.workflow.reports.conversation import Entry, conversation_of
from bot.workflow.reports.mails import Reading
from bot.workflow.reports.status import Status, promised, standing_words, status_of

STEPS_A_PAGE = 200
ENTRIES_A_PAGE = 20


class StepLine(NamedTuple):
    step: Step
    party: str  # Its name; empty for our own work.
    start: date
    finish: date
    baseline: date
    needed_by: date | None  # None, like its float, once it is no longer to be done.
    float_days: int | None  # Working days; negative if it comes too late.
    missed: date | None  # The date that it was due, if that has passed.
    is_critical: bool


class WaitLine(NamedTuple):
    line: StepLine
    wait: Wait
    standing: str
    promised: str
    planned: date | None  # The date that the schedule gives it.
    next: str


@dataclass(frozen=True, slots=True)
class StepList:
    lines: Sequence[StepLine]
    paging: Paging


@dataclass(frozen=True, slots=True)
class Timeline:
    lines: Sequence[StepLine]
    paging: Paging
    today: date
    finish: date
    first: date  # The same on every page, as is `last`.
    last: date


@dataclass(frozen=True, slots=True)
class StepPage:
    line: StepLine
    wait: WaitLine | None
    record: str  # How its party has kept its promises; empty unless it is a wait.
    takes_commands: bool
    today: date
    snooze_until: date
    cards: Cards
    promises: Sequence[Reading]  # Oldest first.
    entries: Sequence[Entry]
    paging: Paging

    @property
    def tomorrow(self) -> date:
        return self.today + timedelta(days=1)


FILTERS: dict[str, Callable[[StepLine], object]] = {
    "open": lambda line: line.step.is_open,
    "critical": lambda line: line.is_critical,
    "overdue": lambda line: line.missed,
    "waits": lambda line: line.step.is_open and line.party,
}


def lines_of(view: View, steps: Sequence[Step]) -> list[StepLine]:
    tx, row = view.as_of, view.row
    forecast, needed_by, today = forecast_of(tx, row), needed_by_of(tx, row), today_of(tx, row)
    baseline, sets_the_finish = plan_of(tx, row).baseline, set(forecast.critical_path)
    floats = float_days_of(tx, row, (step.key for step in steps))
    names = {party.key: party.name for party in row.terms.parties}

    def line(step: Step) -> StepLine:
        times, needed, due = forecast.times[step.key], needed_by.get(step.key), due_date(step, forecast)
        finish, spare = times.finish.date(), floats.get(step.key)
        return StepLine(
            step=step,
            party=names.get(step.performer, step.performer),
            start=times.start.date(),
            finish=finish,
            baseline=baseline.get(step.key, finish),
            needed_by=needed,
            float_days=spare,
            missed=due if needed and due < today else None,
            is_critical=spare is not None and (spare <= 0 or step.key in sets_the_finish),
        )

    return [line(step) for step in steps]


def wait_lines(view: View, status: Status, waits: Sequence[Wait]) -> list[WaitLine]:
    steps = plan_of(view.tx, view.row).steps
    return [
        WaitLine(
            line,
            wait,
            standing_words(wait, status.snapshot.today),
            promised(wait),
            line.step.expected[1] if line.step.expected else wait.planned,
            status.next_step(wait),
        )
        for wait, line in zip(waits, lines_of(view, [steps[wait.step] for wait in waits]), strict=True)
    ]


def step_list(view: View, show: str, words: str, page: int) -> StepList:
    wanted = words.casefold().split()

    def fits(line: StepLine) -> bool:
        text = " ".join((line.step.key, line.step.title, line.party, *line.step.references)).casefold()
        return all(word in text for word in wanted)

    lines = [
        line for line in _all_lines(view) if FILTERS.get(show, bool)(line) and (not wanted or fits(line))
    ]
    paging = Paging.over(len(lines), STEPS_A_PAGE, page)
    return StepList(paging.of(lines), paging)


def timeline(view: View, page: int) -> Timeline:
    lines = [line for line in _all_lines(view) if line.needed_by and line.step.kind is not StepKind.SUMMARY]
    lines.sort(key=lambda line: (line.start, line.finish))
    today, finish = today_of(view.as_of, view.row), finish_of(view.as_of, view.row)
    dates = [today, finish, view.row.terms.target or finish]
    dates += (each for line in lines for each in (line.finish, line.baseline))
    paging = Paging.over(len(lines), STEPS_A_PAGE, page)
    return Timeline(paging.of(lines), paging, today, finish, min(dates), max(dates))


def step_page(view: View, key: str, page: int) -> StepPage:
    tx, row = view.tx, view.row
    if (step := plan_of(tx, row).steps.get(key)) is None:
        raise NoSuchPage
    status, today = status_of(view.as_of, row), today_of(tx, row)
    waits = wait_lines(view, status, [wait for wait in status.snapshot.waits if wait.step == key])
    said = conversation_of(tx, row, key, (max(page, 1) - 1) * ENTRIES_A_PAGE, ENTRIES_A_PAGE)
    return StepPage(
        line=lines_of(view, [step])[0],
        wait=next(iter(waits), None),
        record=records_of(view.as_of, row, status.snapshot)[step.performer].in_words() if waits else "",
        takes_commands=step.is_open and is_work(view, step) and not row.archived,
        today=today,
        snooze_until=office_of(row.terms).add_days(today, SNOOZE_WORKING_DAYS),
        cards=cards_of(tx, view.member, row.key, key),
        promises=[r for r in said.readings if r.fact.kind in (FactKind.EXPECTED, FactKind.NOT_BEFORE)],
        entries=said.entries,
        paging=Paging.over(said.total, ENTRIES_A_PAGE, page),
    )


def is_work(view: View, step: Step) -> bool:
    """Rather than a step whose dates only follow from others."""
    is_marker = plan_of(view.tx, view.row).schedule.is_finish_marker(step)
    return step.kind not in (StepKind.SUMMARY, StepKind.LEVEL_OF_EFFORT) and not is_marker


def _all_lines(view: View) -> list[StepLine]:
    schedule = plan_of(view.tx, view.row).schedule
    return lines_of(view, [step for step in schedule.steps if not schedule.is_finish_marker(step)])
