"""Gathers what is stored about a project into the snapshot that planners and reports read."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta

from sqlalchemy import bindparam, union_all
from sqlmodel import col, select

from bot.approvals.items import UNSETTLED
from bot.gateway import is_inert
from bot.model.action import State
from bot.model.fact import Fact, FactKind
from bot.model.notice import Quote
from bot.model.project import Sending
from bot.model.route_reason import RouteReason
from bot.model.schedule import Status, Step, StepKind
from bot.model.snapshot import Absence, Snapshot, Thread, Wait
from bot.planner.standing import Statement
from bot.schedule import office_of
from bot.store.newest import newest_of_each
from bot.store.tables.actions import Action
from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.mail import Message, Touch, TouchKind
from bot.store.tables.projects import AbsenceRow, FactState, Hold, HoldKind, ProjectRow
from bot.store.transaction import Tx
from bot.workflow.chasing.past_actions import IN_HAND, past_actions_of
from bot.workflow.home.plans import (
    due_date,
    finish_of,
    float_days_of,
    forecast_of,
    needed_by_of,
    plan_of,
    today_of,
)
from bot.workflow.statements.stories import Said, stories_of

LONGEST_QUOTE = 240
_LINK_OR_ADDRESS = re.compile(r"://|www\.|@")  # Forged mail could plant one, for us to send on.
_WORTH_QUOTING = set(FactKind) - {FactKind.UNCLEAR, FactKind.REMARK, FactKind.STOP}
_HANDS_OFF = {
    HoldKind.NEVER: "never chased, says {by}",
    HoldKind.MINE: "{by} is chasing this",
    HoldKind.REFUSED: "a chase was refused; not asking again until something changes",
}

_RECENTLY_CHASED = select(Action.recipient).where(
    Action.created_at > bindparam("since"),
    col(Action.state).in_((*IN_HAND, State.RECORDED, State.SENT)),
)
_HEARD, _WRITTEN = (
    newest_of_each(Touch, {"kind": kind}, ("party", "address"), "at")
    for kind in (TouchKind.HEARD, TouchKind.WRITTEN)
)
_LAST_TOUCHES = union_all(
    *(select(each.c.kind, each.c.party, each.c.address, each.c.at) for each in (_HEARD, _WRITTEN))
).order_by("at")
_SUPPLIED = select(Item.fact, Item.effective_at).where(
    Item.kind == ItemKind.TODO, Item.state == ItemState.DONE
)
_SENDERS = select(Message.id, Message.sender).where(Message.reason_code != RouteReason.ANSWER_PAGE)
_NEWEST_MAIL = newest_of_each(Touch, {"kind": TouchKind.THREAD}, ("step", "address"), "message")
_LATEST_THREADS = (
    select(Message.subject, Message.root, Message.message_id)
    .add_columns(_NEWEST_MAIL.c.step, _NEWEST_MAIL.c.address)
    .join(_NEWEST_MAIL, _NEWEST_MAIL.c.message == Message.id)
)


def snapshot_of(tx: Tx, row: ProjectRow) -> Snapshot:
    plan, today = plan_of(tx, row), today_of(tx, row)
    history = _History(tx, row)
    waits = (history.wait(plan.steps[key], days) for key, days in floats_of_waits(tx, row).items())
    return Snapshot(
        project=row.terms,
        version=row.version,
        today=today,
        watching_since=row.local(row.created_at).date(),
        finish=finish_of(tx, row),
        gate=plan.forecast(today).gate,
        waits=tuple(waits),
        absences={each.address: Absence(each.back, each.stand_in) for each in tx.find(AbsenceRow)},
        recent_chases=_recent_chases(tx, [c.email for party in row.terms.parties for c in party.contacts]),
        last_written={to: row.local(at).date() for to, at in history.actions.last_written.items()},
        slips=history.slips(),
        check_ins_agreed=history.actions.has_approved_check_in or not row.predates_check_ins,
    )


def floats_of_waits(tx: Tx, row: ProjectRow) -> dict[str, int]:
    outside = {party.key for party in row.terms.parties}
    steps = (s for s in plan_of(tx, row).schedule.steps if s.performer in outside and not s.external)
    return float_days_of(tx, row, (step.key for step in steps if step.kind is not StepKind.SUMMARY))


def _recent_chases(tx: Tx, addresses: Sequence[str]) -> Mapping[str, int]:
    chased = tx.among(_RECENTLY_CHASED, col(Action.recipient), addresses, since=tx.now - timedelta(days=7))
    return Counter(address for (address,) in chased)


class _History:
    """One project's contacts, chases, promises and holds, by step and by party."""

    def __init__(self, tx: Tx, row: ProjectRow) -> None:
        self._row, self._plan = row, plan_of(tx, row)
        self._needed_by = needed_by_of(tx, row)
        self._forecast = forecast_of(tx, row)
        self._routes = {p.key: [hop.key for hop in row.terms.route(p.key)] for p in row.terms.parties}
        touches = tx.run(_LAST_TOUCHES, project=row.key).all()
        self._touched = {(kind, party): at for kind, party, _, at in touches}
        self._threads = self._latest_threads(tx)
        self.actions, self._stories = past_actions_of(tx, row), stories_of(tx, row)
        items = tx.find(Item, UNSETTLED, project=row.key)
        self._to_do = frozenset(item.fact for item in items if item.fact)
        self._unread_mail = [item for item in items if item.outsider and not item.fact]
        stories = [each for each in self._stories.by_step.items() if each[0] in self._needed_by]
        self._last_words = {step: story.last_words(row.terms) for step, story in stories}
        self._last_news = {step: story.last_words(row.terms, but=FactKind.REMARK) for step, story in stories}
        last = [each for each in self._last_news.values() if each]
        self._senders = dict(tx.among(_SENDERS, col(Message.id), [each.message for each in last]))
        owed = [each.id for each in last if each.fact.kind in (FactKind.WAITING, FactKind.REQUEST)]
        self._supplied = dict(tx.among(_SUPPLIED, col(Item.fact), owed))
        self._holds: dict[str, dict[HoldKind, Hold]] = defaultdict(dict)
        for hold in tx.find(Hold, project=row.key):
            if hold.kind is HoldKind.SNOOZED or (hold.until or date.max) > self._day(tx.now):
                self._holds[hold.step][hold.kind] = hold

    def _unread(self, route: Sequence[str]) -> Iterator[Statement]:
        """Their mail that is not filed, or not wholly read, is unclear until a member has dealt with it."""
        for item in self._unread_mail:
            if item.outsider in route:
                quote = next((block.text for block in item.blocks if isinstance(block, Quote)), item.title)
                yield Statement(
                    Fact(FactKind.UNCLEAR, quote, written=self._day(item.created_at)), True, -item.id
                )

    def slips(self) -> dict[str, tuple[int, ...]]:
        found: dict[str, tuple[int, ...]] = {}
        office = office_of(self._row.terms)
        for key, story in sorted(self._stories.by_step.items()):
            if story.promises and (step := self._plan.steps.get(key)):
                finished = step.actual_finish if step.status is Status.DONE else None
                slips = story.slips(finished and finished.date(), office)
                found[step.performer] = found.get(step.performer, ()) + slips
        return found

    def _may_quote(self, words: Said) -> bool:
        """Only from their own mail: inside a forward, a member's remark can pass for the party's words."""
        fact = words.fact
        is_theirs = self._senders.get(words.message) == fact.author and not fact.source
        is_plain = len(fact.quote) <= LONGEST_QUOTE and not _LINK_OR_ADDRESS.search(fact.quote)
        is_read = fact.kind in _WORTH_QUOTING and words.state is not FactState.REFUSED
        return is_theirs and is_plain and is_read and is_inert(fact.quote)

    def wait(self, step: Step, float_days: int) -> Wait:
        times, route, holds = (
            self._forecast.times[step.key],
            self._routes[step.performer],
            self._holds[step.key],
        )
        chases, story = self.actions[step.key], self._stories[step.key]
        heard = _latest(self._touched.get((TouchKind.HEARD, party)) for party in route)
        written = [self._touched.get((TouchKind.WRITTEN, party)) for party in route]
        written += (self.actions.last_told.get(party) for party in route)
        # A date that a member heard by phone, or that a portal sent, answers a chase too.
        word = story.promises[-1].fact.written if story.promises else None
        unheard = chases.asked[bisect_right(chases.asked, heard) :] if heard else chases.asked
        unanswered = [at for at in unheard if not (word and self._day(at) < word)]
        standing, cause = story.standing(due_date(step, self._forecast), self._to_do, self._unread(route))
        before = [each for link in step.links if (each := self._plan.steps.get(link.predecessor))]
        begun = (step.actual_start or step.planned_start, *(each.actual_finish for each in before))
        words, news = self._last_words.get(step.key), self._last_news.get(step.key)
        return Wait(
            step=step.key,
            title=step.title,
            party=step.performer,
            references=step.references,
            baseline=self._plan.baseline.get(step.key, times.finish.date()),
            planned=self._plan.planned(step),
            needed_by=self._needed_by[step.key],
            forecast=times.finish.date(),
            float_days=float_days,
            ready=step.status is Status.IN_PROGRESS or not any(each.is_open for each in before),
            is_dated=step.is_dated,
            starts=times.start.date(),
            since=max((at.date() for at in begun if at), default=date.min),
            promises=story.promises,
            standing=standing,
            last_words=words.fact if words else cause if cause and not cause.author else None,
            last_news=news.fact if news else None,
            may_quote=bool(news and self._may_quote(news)),
            cause=cause,
            disputed=story.is_disputed,
            supplied=(at := self._supplied.get(words.id) if words else None) and self._day(at),
            last_heard=heard and self._day(heard),
            last_contact=(at := _latest([*written, chases.last])) and self._day(at),
            last_chased=chases.last and self._day(chases.last),
            last_asked=self._day(chases.asked[-1]) if chases.asked else None,
            unanswered=len(unanswered),
            escalated=HoldKind.ESCALATED in holds,
            held_until=holds[HoldKind.SNOOZED].until if HoldKind.SNOOZED in holds else None,
            hands_off=self._hands_off(step, route[0]),
            threads=self._threads[step.key] | chases.threads_since(heard),
        )

    def _hands_off(self, step: Step, first_hop: str) -> str:
        for kind, words in _HANDS_OFF.items():
            if hold := self._holds[step.key].get(kind):
                member = self._row.terms.member(hold.by)
                return words.format(by=member.name if member else hold.by)
        if state := self.actions[step.key].in_hand:
            is_dry = state is State.QUEUED and self._row.terms.sending is Sending.DRY_RUN
            return "a chase is drafted, and a dry run sends none" if is_dry else IN_HAND[state]
        return "waiting on another chase to the same party" if first_hop in self.actions.busy else ""

    def _day(self, moment: datetime) -> date:
        return self._row.local(moment).date()

    def _latest_threads(self, tx: Tx) -> dict[str, dict[str, Thread]]:
        threads: dict[str, dict[str, Thread]] = defaultdict(dict)
        for subject, root, own_id, step, address in tx.run(_LATEST_THREADS, project=self._row.key):
            threads[step][address] = Thread(subject, tuple(dict.fromkeys((root, own_id))))
        return threads


def _latest(moments: Iterable[datetime | None]) -> datetime | None:
    return max(filter(None, moments), default=None)
