"""Where a project stands: its date, what sets it, and what it waits on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from bot.gateway import decide, parse_mandate
from bot.model.action import Proposal, Verdict
from bot.model.fact import Fact, FactKind
from bot.model.forecast import Forecast
from bot.model.notice import Pairs
from bot.model.project import Sending
from bot.model.snapshot import Snapshot, Wait
from bot.model.standing import Standing
from bot.model.wording import count, day, listed, span
from bot.planner.chases import next_step
from bot.planner.timing import Timing, has_date, standing_promise
from bot.schedule import office_of
from bot.store.tables.projects import ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.snapshots import snapshot_of
from bot.workflow.home.plans import Plan, needed_by_of, plan_of
from bot.workflow.statements.order import unconfirmed

MAX_TROUBLES_NAMED = 10
MAX_TITLES = 3
LONGEST_WORDS = 200


@dataclass(frozen=True, slots=True)
class Position:
    """A project's dates, with the trouble that a report names before them."""

    key: str
    name: str
    today: date
    warning: str
    finish: date
    finish_if_confirmed: date
    target: date | None
    is_finished: bool

    @property
    def latest_finish(self) -> date:
        return max(self.finish, self.finish_if_confirmed)


@dataclass(frozen=True, slots=True)
class DueWait:
    wait: Wait
    party_name: str
    on: date  # The date that it missed; or else its forecast, or a later date that is not confirmed yet.
    next_step: str

    @property
    def label(self) -> str:
        return f"{self.wait.title} ({self.party_name})"


@dataclass(frozen=True)
class Status:
    snapshot: Snapshot
    forecast: Forecast
    forecast_if_confirmed: Forecast
    gate_title: str
    is_finished: bool
    paused: bool
    archived: bool
    mandate: str
    plan: Plan
    _next_steps: dict[str, str] = field(default_factory=dict, init=False, compare=False)

    @property
    def finish_if_confirmed(self) -> date:
        return self.forecast_if_confirmed.finish.date()

    @cached_property
    def too_late(self) -> Sequence[Wait]:
        """Due after a required date: their own, or that of a step that follows."""
        snapshot = self.snapshot
        late = [wait for wait in snapshot.waits if wait.forecast > wait.needed_by]
        if late and snapshot.finish > (snapshot.project.target or date.max):  # Some miss only the target.
            required = self.plan.required_by(self.forecast.as_of, snapshot.finish)
            late = [wait for wait in late if wait.forecast > required[wait.step]]
        return sorted(late, key=lambda wait: wait.float_days)

    @cached_property
    def waits(self) -> list[Wait]:
        """Those with the least float first."""
        return sorted(self.snapshot.waits, key=lambda wait: (wait.float_days, wait.forecast))

    @property
    def finishes(self) -> str:
        """The project's name and the verb that leads to its date."""
        return f"{self.snapshot.project.name} {'finished' if self.is_finished else 'finishes'}"

    @cached_property
    def timing(self) -> Timing:
        return Timing(self.snapshot)

    @cached_property
    def troubles(self) -> list[Wait]:
        """The waits that a report must name before it says anything that reassures."""
        return [wait for wait in self.waits if not wait.standing.is_calm or wait.disputed]

    @cached_property
    def troubles_by_cause(self) -> list[list[Wait]]:
        """One mail can hold up several waits, and is told once."""
        groups: dict[object, list[Wait]] = defaultdict(list)
        for wait in self.troubles:
            groups[trouble_label(wait), wait.cause or wait.step].append(wait)
        return list(groups.values())

    @cached_property
    def calm(self) -> list[Wait]:
        troubled = {wait.step for wait in self.troubles}
        return [wait for wait in self.waits if wait.step not in troubled]

    @property
    def warning(self) -> str:
        """Such as "Oven delivery is blocked; Permit is our move". Empty if all is calm."""
        groups = self.troubles_by_cause
        named = [
            f"{self.titles(waits)} {'is' if len(waits) == 1 else 'are'} {trouble_label(waits[0])}"
            for waits in groups[:MAX_TROUBLES_NAMED]
        ]
        others = Counter(trouble_label(wait) for waits in groups[MAX_TROUBLES_NAMED:] for wait in waits)
        return "; ".join([*named, *(f"{number} more {label}" for label, number in others.items())])

    def titles(self, waits: Sequence[Wait]) -> str:
        if len(waits) <= MAX_TITLES:
            return listed(wait.title for wait in waits)
        return f"{len(waits)} waits on {listed(dict.fromkeys(map(self.party_name, waits)))}"

    @property
    def position(self) -> Position:
        project, today, finish = self.snapshot.project, self.snapshot.today, self.snapshot.finish
        dates = (finish, self.finish_if_confirmed, project.target)
        return Position(project.key, project.name, today, self.warning, *dates, self.is_finished)

    def due(self, wait: Wait) -> DueWait:
        promise = standing_promise(wait)
        on = missed_date(wait, self.snapshot.today) or max(
            wait.forecast, (promise and promise.latest) or date.min
        )
        return DueWait(wait, self.party_name(wait), on, self.next_step(wait))

    def due_by(self, until: date) -> tuple[DueWait, ...]:
        """Those forecast, promised or needed by then, or overdue, soonest first; then those with no date."""

        def is_due(wait: Wait) -> bool:
            said = [promise.fact.latest for promise in wait.promises[-1:]]
            dates = (wait.forecast, wait.needed_by, missed_date(wait, self.snapshot.today), *said)
            return min(filter(None, dates)) <= until

        due = map(self.due, filter(is_due, self.waits))
        return tuple(sorted(due, key=lambda each: (not has_date(each.wait), each.on)))

    def next_step(self, wait: Wait) -> str:
        if self.archived:
            return "nothing: the project is archived"
        if self.paused:
            return "paused"
        if wait.step not in self._next_steps:
            self._next_steps[wait.step] = next_step(self.snapshot, wait, self.timing, self._verdict)
        return self._next_steps[wait.step]

    def _verdict(self, proposal: Proposal) -> Verdict:
        return decide(parse_mandate(self.mandate), self.snapshot.project, proposal).verdict

    def party_name(self, wait: Wait) -> str:
        party = self.snapshot.project.party(wait.party)
        return party.name if party else wait.party


def status_of(tx: Tx, row: ProjectRow) -> Status:
    plan, snapshot = plan_of(tx, row), snapshot_of(tx, row)
    hoped = plan.forecast_with(supposed_facts(tx, row, snapshot), snapshot.today)
    is_finished = not needed_by_of(tx, row)
    return Status(
        snapshot,
        plan.forecast(snapshot.today),
        hoped,
        plan.title(snapshot.gate),
        is_finished,
        row.paused,
        row.archived,
        row.mandate,
        plan,
    )


def supposed_facts(tx: Tx, row: ProjectRow, snapshot: Snapshot) -> list[Fact]:
    """What the finish "if confirmed" adds to the schedule."""
    return [*_held_up(snapshot), *(each.fact for each in unconfirmed(tx, row))]


def _held_up(snapshot: Snapshot) -> Iterator[Fact]:
    """A step that waits on us comes at least as much later as we have kept it waiting."""
    office = office_of(snapshot.project)
    for wait in snapshot.waits:
        if wait.standing is Standing.OUR_MOVE and wait.cause and wait.cause.step and wait.cause.written:
            lost = office.days_between(wait.cause.written, snapshot.today)
            if lost > 0 and wait.forecast > snapshot.today:  # What is overdue slides by itself.
                yield Fact(
                    FactKind.NOT_BEFORE, "", step=wait.step, earliest=office.add_days(wait.forecast, lost)
                )


def trouble_label(wait: Wait) -> str:
    if not wait.disputed:
        return wait.standing.label
    return f"{'late' if wait.standing.is_calm else wait.standing.label} and disputed"


def quoted(words: str) -> str:
    words = " ".join(words.split())
    return f"“{words}”" if len(words) <= LONGEST_WORDS else f"“{words[:LONGEST_WORDS]}…”"


def last_words(wait: Wait) -> str:
    if (said := wait.last_words) is None:
        return ""
    return quoted(said.quote) + (f" ({day(said.written)})" if said.written else "")


def missed_date(wait: Wait, today: date) -> date | None:
    promise = standing_promise(wait)
    given = (promise and promise.latest) or wait.planned
    return given if given and given < today else None


def standing_words(wait: Wait, today: date) -> str:
    """A date that has lapsed, or that is later than we need, is never "on track" or just "no word"."""
    if wait.standing.is_calm and missed_date(wait, today):
        return "overdue"
    if wait.disputed:
        return f"{'late' if wait.standing.is_calm else wait.standing.label}, and we dispute the new date"
    if wait.standing.is_calm and wait.forecast > wait.needed_by:
        return "due after we need it"
    return "no news" if wait.standing is Standing.NO_WORD and wait.last_words else wait.standing.label


def standing_line(wait: Wait, today: date) -> str:
    said = f" They last said: {last_words(wait)}" if wait.last_words else ""
    return f"{standing_words(wait, today).capitalize()}.{said}"


def against_target(finish: date, target: date | None) -> str:
    if target is None:
        return day(finish)
    days = (finish - target).days
    margin = f"{count(abs(days), 'day')} {'after' if days > 0 else 'before'}" if days else "on"
    return f"{day(finish)}, {margin} the target of {day(target)}"


def promised(wait: Wait) -> str:
    """The dates that they last promised; empty if there are none."""
    if not wait.promises or not ((fact := wait.promises[-1].fact).earliest and fact.latest):
        return ""
    if wait.disputed:
        return f"{span(fact.earliest, fact.latest)} (disputed)"
    doubt = f" (says {fact.author}, who is not on the project)" if fact.from_stranger else " (unconfirmed)"
    return span(fact.earliest, fact.latest) + ("" if wait.promises[-1].confirmed else doubt)


def dates_line(due: DueWait, today: date) -> str:
    wait, said = due.wait, promised(due.wait)
    if said:
        when = f"Promised {said}"
        if today <= (wait.promises[-1].fact.latest or date.max) < wait.forecast:
            when += f", but forecast {day(wait.forecast)}"
    elif not has_date(wait):
        when = "It has no date"
    else:
        when = f"Was due {day(due.on)}" if due.on < today else f"Forecast {day(due.on)}"
    return f"{when}; needed by {day(wait.needed_by)}."


def finish_rows_of(position: Position, dates: Sequence[tuple[str, str]] = ()) -> list[tuple[str, str]]:
    """Trouble comes first. `dates` take the place of the plain finish."""
    rows = [("Watch", position.warning)] if position.warning else []
    rows += dates or [("Finish", against_target(position.finish, position.target))]
    if position.finish_if_confirmed != position.finish:
        rows.append(("If confirmed", against_target(position.finish_if_confirmed, position.target)))
    return rows


def finish_rows(status: Status, dates: Sequence[tuple[str, str]] = ()) -> list[tuple[str, str]]:
    rows = finish_rows_of(status.position, dates)
    ungated = "nothing: all steps are done" if status.is_finished else "work that is already done"
    return [*rows, ("Set by", status.gate_title or ungated)]


def headline(status: Status, dates: Sequence[tuple[str, str]] = ()) -> Pairs:
    is_live = status.snapshot.project.sending is Sending.LIVE
    sending = "live" if is_live else "dry run: nothing goes outside the team"
    sending = "paused: RESUME starts it again" if status.paused else sending
    sending = "archived: nothing is chased or filed" if status.archived else sending
    return Pairs((*finish_rows(status, dates), ("Sending", sending)))
