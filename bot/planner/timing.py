"""When each wait is next chased, and through whom. Plans and status lines both read this."""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from functools import lru_cache

from bot.model.fact import Fact, FactKind
from bot.model.project import Party
from bot.model.snapshot import Absence, Snapshot, Wait
from bot.schedule import OfficeCalendar, office_of

QUIET_DAYS = 5  # Working days, as are the next two.
LONG_SILENCE = 10
SHORT_FLOAT = 10
CHASES_BEFORE_ESCALATING = 2
WEEKLY_CAP = 3  # Chases to one person, over all projects.


class Reason(Enum):
    """Why a wait is chased on a given day, or not at all."""

    PROMISE = auto()
    PLAN = auto()
    SILENCE = auto()
    REPLIED = auto()
    CONTACTED = auto()
    SNOOZED = auto()
    AWAY = auto()
    CAPPED = auto()
    HANDS_OFF = auto()
    NOT_READY = auto()
    NO_ADDRESS = auto()
    ESCALATED = auto()


@dataclass(slots=True)
class Move:
    wait: Wait
    reason: Reason
    on: date | None = None  # None: not until something changes.
    to: str = ""  # Empty when the next move is to ask the lead to escalate.


def standing_promise(wait: Wait) -> Fact | None:
    """The newest promise. An unconfirmed earlier date does not count, so nobody is chased too soon."""
    newest = None
    for promise in reversed(wait.promises):
        fact = promise.fact
        if fact.latest is None:  # "Not before" has taken back the dates before it.
            return newest
        newest = newest or fact
        if promise.confirmed:
            return fact if fact.latest > (newest.latest or date.min) else newest
    return newest


@lru_cache(maxsize=8192)
def _working_day_after(office: OfficeCalendar, start: date, days: int) -> date:
    return office.add_days(start, days)


class Timing:
    """The rules of chasing, applied to one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        project = snapshot.project
        self._office = office_of(project)
        routes = {key: project.route(key) for key in {wait.party for wait in snapshot.waits}}
        # A route that goes round in a circle has no first hop.
        self.hops = {key: route[0] for key, route in routes.items() if route and not route[0].reached_via}
        self._contacted: dict[str, date] = {}  # By party written to, so that its waits share one chase.
        for wait in snapshot.waits:
            if wait.last_contact and (hop := self.hops.get(wait.party)):
                self._contacted[hop.key] = max(wait.last_contact, self._contacted.get(hop.key, date.min))

    def move(self, wait: Wait, *, early: bool = False) -> Move:
        """With `early`, it need not be overdue or long silent. Every other rule still applies."""
        if wait.hands_off:
            return Move(wait, Reason.HANDS_OFF)
        hop = self.hops.get(wait.party)
        if hop is None:
            return Move(wait, Reason.NO_ADDRESS)
        exhausted = wait.unanswered >= CHASES_BEFORE_ESCALATING
        if exhausted and wait.escalated:
            return Move(wait, Reason.ESCALATED)
        move = self._due(wait, early)
        if move.on is None:
            return move
        for reason, until in self._quiet_times(wait, hop):
            if until > move.on:
                move.reason, move.on = reason, until
        return move if exhausted else self._addressed(move, move.on, hop)

    def is_due(self, move: Move) -> bool:
        return move.on is not None and move.on <= self._snapshot.today

    def senior(self, hop: Party) -> str:
        addresses = (contact.email for contact in hop.contacts if contact.senior)
        return next((a for a in addresses if not self._absence(a) and not self._is_capped(a)), "")

    def _due(self, wait: Wait, early: bool) -> Move:
        if (promise := standing_promise(wait)) and promise.latest:
            return Move(wait, Reason.PROMISE, self._after(promise.latest, 1))
        if not (wait.ready or wait.planned):
            return Move(wait, Reason.NOT_READY)
        lapse = self._after(wait.planned or wait.baseline, 1)
        if not wait.ready and wait.starts and wait.starts > self._after(self._snapshot.today, 1):
            lapse = max(lapse, wait.starts)  # Nobody is late with what they cannot begin yet.
        silence = self._end_of_silence(wait, early)
        if silence and silence < lapse and lapse > self._snapshot.today:
            return Move(wait, Reason.SILENCE, silence)
        return Move(wait, Reason.PLAN, lapse)

    def _end_of_silence(self, wait: Wait, early: bool) -> date | None:
        if not wait.ready:
            return None
        if early:
            return self._snapshot.today
        if wait.float_days > SHORT_FLOAT:
            return None
        if wait.unanswered and wait.last_asked:  # An unanswered chase is followed up sooner.
            return wait.last_asked
        since = max(self._snapshot.watching_since, wait.last_heard or date.min, wait.last_contact or date.min)
        return self._after(since, LONG_SILENCE)

    def _quiet_times(self, wait: Wait, hop: Party) -> list[tuple[Reason, date]]:
        """Each reason to keep quiet, with the first day on which a chase may go again."""
        times = []
        if wait.last_heard:
            times.append((Reason.REPLIED, self._after(wait.last_heard, QUIET_DAYS + 1)))
        if contacted := self._contacted.get(hop.key):
            times.append((Reason.CONTACTED, self._after(contacted, QUIET_DAYS + 1)))
        if (cause := wait.cause) and cause.written and not wait.standing.is_calm:
            quiet = self._after(cause.written, QUIET_DAYS + 1)
            bound = cause.earliest if cause.kind is FactKind.NOT_BEFORE else None
            times.append((Reason.REPLIED, max(quiet, bound or quiet)))
        if wait.held_until:
            times.append((Reason.SNOOZED, wait.held_until))
        return times

    def _addressed(self, move: Move, due: date, hop: Party) -> Move:
        due = max(due, self._snapshot.today)
        away = []
        for contact in hop.contacts:
            if contact.senior:
                continue
            absence = self._absence(contact.email, due)
            if absence is None:
                return self._within_cap(move, contact.email)
            away.append((absence, contact.email))
        stand_in = next((a.stand_in for a, _ in away if self._may_stand_in(a.stand_in, hop, due)), None)
        returns = [(absence.back, address) for absence, address in away if absence.back]
        if returns:
            back, address = min(returns)
            days_lost = self._office.days_between(due, back)
            if not stand_in or days_lost <= move.wait.float_days:
                return Move(move.wait, Reason.AWAY, back, address)
        return self._within_cap(move, stand_in) if stand_in else Move(move.wait, Reason.NO_ADDRESS)

    def _may_stand_in(self, address: str | None, hop: Party, on: date) -> bool:
        """An absence notice is outside mail: it cannot point a chase at our team or at another party."""
        project = self._snapshot.project
        if not address or self._absence(address, on) or project.member(address):
            return False
        return project.party_of(address) in (None, hop)

    def _within_cap(self, move: Move, address: str) -> Move:
        if self._is_capped(address) and self.is_due(move):
            return Move(move.wait, Reason.CAPPED, to=address)
        move.to = address
        return move

    def _is_capped(self, address: str) -> bool:
        return self._snapshot.recent_chases.get(address, 0) >= WEEKLY_CAP

    def _absence(self, address: str, on: date | None = None) -> Absence | None:
        absence = self._snapshot.absences.get(address)
        if absence and absence.back and absence.back <= (on or self._snapshot.today):
            return None
        return absence

    def _after(self, start: date, days: int) -> date:
        return _working_day_after(self._office, start, days)
