"""Backtests a past project through the real pipeline, by the rules, with a lead who confirms at once."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlmodel import col

from bot.approvals.answers import Answer, Verb
from bot.model.action import State
from bot.model.errors import UserError
from bot.model.fact import FactKind
from bot.model.letter import Letter
from bot.model.project import Sending
from bot.model.schedule import DAY_START, Status
from bot.model.site import Site
from bot.model.wording import day
from bot.schedule import with_facts
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.mail import Filed, Message
from bot.store.tables.projects import FactRow, ProjectRow
from bot.store.transaction import Tx
from bot.trials import hindsight
from bot.trials.script import Event, Script
from bot.trials.stage import Stage, temporary_stage
from bot.workflow.answers.console import say
from bot.workflow.answers.decisions import answer_item
from bot.workflow.filing.refiling import file_thread
from bot.workflow.home.plans import Plan, forecast_of, forecast_on, plan_of, today_of
from bot.workflow.statements.applying import confirm_told
from bot.workflow.statements.own_word import OwnWord

LONGEST = timedelta(days=3660)
_WARNINGS = (FactKind.BLOCKED, FactKind.WAITING, FactKind.NOT_BEFORE)
_ONE_DAY = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Slip:
    seen: date
    step: str
    title: str
    was: date
    now: date | None  # None: the date passed with no word.
    finish: date  # The project's, once this was known.
    first_known: date  # The day of the first sign: this word, earlier trouble, or the lapse.
    source: str = ""
    quote: str = ""

    @property
    def days_before(self) -> int:
        """How long before its date it was first known. Negative if only after."""
        return (self.was - self.first_known).days


@dataclass(frozen=True, slots=True)
class Point:
    on: date
    finish: date
    gate: str | None


@dataclass(slots=True)
class Backtest:
    outcome: date | None
    slips: list[Slip] = field(default_factory=list)
    forecasts: list[Point] = field(default_factory=list)  # The plan, and then each day on which it moved.
    chases: int = 0  # That it would have proposed.


def replay(site: Site, script: Script) -> Backtest:
    first, last = _span(site, script)
    zone = ZoneInfo(site.project.timezone)
    events = list(reversed(script.events))
    with temporary_stage(datetime.combine(first, DAY_START, zone), undo_seconds=0) as stage:
        player = _Player(stage, site, Backtest(script.outcome or _outcome(site)))
        for today in (first + _ONE_DAY * number for number in range((last - first).days + 2)):
            player.open_day(datetime.combine(today, DAY_START, zone))
            while events and events[-1].at.date() <= today:
                player.play(events.pop())
            player.close_day()
        with stage.app.store.read() as tx:
            player.found.chases = len(tx.find(Action, Action.state != State.DENIED))
    return player.found


def _span(site: Site, script: Script) -> tuple[date, date]:
    if not script.events:
        raise UserError("there is nothing to replay: put dated mail in the site's inbox/, or add events.yaml")
    happened = [*(event.at.date() for event in script.events), *hindsight.actual_days(site.schedule)]
    first = script.start or min(*happened, *hindsight.planned_days(site.schedule), date.max)
    last = max(*happened, script.outcome or first, first)
    if last - first > LONGEST:
        ends = f"{script.events[0].source} and {script.events[-1].source}"
        raise UserError(
            f"from {day(first)} to {day(last)} is over ten years; check the dates of {ends}, "
            "or set `start` in events.yaml"
        )
    return first, last


def _outcome(site: Site) -> date | None:
    """The finish that the file records, if it does."""
    days = hindsight.actual_days(site.schedule)
    if not days:
        return None
    ended = forecast_on(site.schedule, max(days))
    steps = {step.key: step for step in site.schedule.steps}
    last = steps[ended.critical_path[-1]] if ended.critical_path else None
    return last.actual_finish.date() if last and last.actual_finish else None


class _Player:
    def __init__(self, stage: Stage, site: Site, found: Backtest) -> None:
        self._stage, self._site, self.found = stage, site, found
        self._key, self._lead = site.project.key, site.project.lead.email
        self._overdue: dict[str, date] = {}
        self._first_sign: dict[str, date] = {}  # By step, since its last new date.
        project = replace(site.project, sending=Sending.DRY_RUN)
        stage.load(replace(site, project=project, schedule=hindsight.as_planned(site.schedule)))
        self.close_day()

    def open_day(self, morning: datetime) -> None:
        self._stage.clock.now = morning
        today = morning.date()
        with self._stage.app.store.write() as tx:
            row = tx.one(ProjectRow, self._key)
            known = plan_of(tx, row).schedule
            facts, final, yesterday = [], self._site.schedule, today - _ONE_DAY
            # What ended yesterday may have let another step start, or a milestone pass, yesterday too.
            while more := list(hindsight.come_to_pass(final, known, forecast_on(known, yesterday), today)):
                facts += more
                known = with_facts(known, more)
            for fact in facts:
                confirm_told(tx, row, fact, self._lead)
            self._note_lapses(tx, row, today)
        if today.weekday() < 5:  # Only mail makes anything happen at a weekend.
            self._stage.run()

    def play(self, event: Event) -> None:
        stage = self._stage
        stage.clock.now = max(stage.clock.now, event.at)
        with stage.app.store.read() as tx:
            before, last_item = plan_of(tx, tx.one(ProjectRow, self._key)), tx.last_id(Item)
            last_fact = tx.last_id(FactRow)
        if event.mail:
            stage.deliver(event.mail)
            stage.run()
        else:
            self._say(event)
        with stage.app.store.write() as tx:
            for message in tx.find(Message, Message.state == Filed.UNFILED):
                if message.state is Filed.UNFILED:  # It lay in this project's folder.
                    file_thread(stage.app, tx, message, self._key, self._lead)
            for stored in tx.find(FactRow, FactRow.id > last_fact, col(FactRow.kind).in_(_WARNINGS)):
                if stored.step:
                    self._first_sign.setdefault(stored.step, today_of(tx, tx.one(ProjectRow, self._key)))
            for item in OwnWord.find(tx, Item.id > last_item):
                self._note_slip(tx, item, before, event.source)
            kinds = (ItemKind.FACT, ItemKind.CHANGE) if event.command else (ItemKind.FACT,)
            for item in tx.find(Item, col(Item.kind).in_(kinds), state=ItemState.OPEN, choice=""):
                self._confirm(tx, item, event.source)

    def close_day(self) -> None:
        with self._stage.app.store.read() as tx:
            row = tx.one(ProjectRow, self._key)
            today, forecast = today_of(tx, row), forecast_of(tx, row)
        points = self.found.forecasts
        if not points or points[-1].finish != forecast.finish.date():
            points.append(Point(today, forecast.finish.date(), forecast.gate))

    def _say(self, event: Event) -> None:
        try:
            say(self._stage.app, Letter("", self._lead, "", event.at, event.command, event.command))
        except UserError as error:
            raise UserError(*(f"{event.source}: {problem}" for problem in error.problems)) from None

    def _confirm(self, tx: Tx, item: Item, source: str) -> None:
        before = plan_of(tx, tx.one(ProjectRow, self._key))
        answer_item(self._stage.app, tx, item, self._lead, Answer(Verb.YES), "replay")
        self._note_slip(tx, item, before, source)

    def _note_slip(self, tx: Tx, item: Item, plan: Plan, source: str) -> None:
        """`plan` is as it was before the item took effect."""
        row = tx.one(ProjectRow, self._key)
        today = today_of(tx, row)
        fact = tx.one(FactRow, item.fact).fact if item.fact and item.state is ItemState.DONE else None
        if not (fact and fact.kind is FactKind.EXPECTED and fact.step and fact.latest):
            return
        was = self._overdue.pop(fact.step, None) or plan.forecast(today).times[fact.step].finish.date()
        known = self._first_sign.pop(fact.step, today)
        if fact.latest > was:
            title = plan.title(fact.step)
            slip = Slip(today, fact.step, title, was, fact.latest, row.finish, known, source, fact.quote)
            self.found.slips.append(slip)

    def _note_lapses(self, tx: Tx, row: ProjectRow, today: date) -> None:
        plan = plan_of(tx, row)
        yesterday = plan.forecast(today - _ONE_DAY)
        for step in plan.schedule.steps:
            due = yesterday.times[step.key].finish.date()
            is_owed = step.is_open and step.performer and hindsight.may_start(step, plan.steps)
            is_in_hand = is_owed or step.status is Status.IN_PROGRESS
            if is_in_hand and due < today and step.key not in self._overdue:
                self._overdue[step.key] = due
                finish, known = (
                    plan.forecast(today).finish.date(),
                    self._first_sign.setdefault(step.key, today),
                )
                self.found.slips.append(Slip(today, step.key, step.title, due, None, finish, known))
