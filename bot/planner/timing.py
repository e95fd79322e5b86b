"""When each wait is next chased, and through whom. Plans and status lines both read this."""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from functools import lru_cache

from bot.model.fact import Fact, FactKind
from bot.model.project import Party, Sending
from bot.model.snapshot import Absence, Snapshot, Wait
from bot.model.standing import Standing
from bot.planner.record import Record
from bot.schedule import OfficeCalendar, office_of

# Working days.
QUIET_DAYS = 5
LONG_SILENCE = 10
SHORT_FLOAT = 10
SETTLING_IN = 2  # On a new project, members first forward the mail that they have.
LONG_LEAD = 15  # The least gap between an early check-in and the words or the check-in on either side.
MAIN_CHECK_IN = 12  # Before the date, so that the answer is in hand with ten days to go.
MAX_EARLIER = 10  # For a party that slips.
FINAL_CHECK_IN = 3
LAST_CHECK_IN = 2  # Any later, and it would only put off the chase after the date.
STILL_FRESH = 2  # Word this shortly before a check-in answers it.

_NEVER = date(1970, 1, 1)
CHASES_BEFORE_ESCALATING = 2
WEEKLY_CAP = 3  # Chases to one person, over all projects.


class Reason(Enum):
    """Why a wait is chased on a given day, or not at all."""

    DUE = auto()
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
    is_check_in: bool = False  # It comes before the date.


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


def date_due(wait: Wait) -> date:
    """The date that they are held to."""
    promise = standing_promise(wait)
    return (promise and promise.latest) or wait.planned or wait.baseline


def _has_promise(wait: Wait) -> bool:
    return standing_promise(wait) is not None


def has_date(wait: Wait) -> bool:
    return wait.is_dated or _has_promise(wait)


def _last_word(wait: Wait) -> date:
    """When anyone last said where it stands."""
    said = (wait.cause, wait.promises[-1].fact if wait.promises else None)
    return max((fact.written for fact in said if fact and fact.written), default=_NEVER)


@lru_cache(maxsize=8192)
def _working_day_after(office: OfficeCalendar, start: date, days: int) -> date:
    return office.add_days(start, days)


class Timing:
    """The rules of chasing, applied to one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        project = snapshot.project
        self._office = office_of(project)
        self.is_live = project.sending is Sending.LIVE
        routes = {key: project.route(key) for key in {wait.party for wait in snapshot.waits}}
        # A route that goes round in a circle has no first hop.
        self.hops = {key: route[0] for key, route in routes.items() if route and not route[0].reached_via}
        self._contacted: dict[str, date] = {}  # By party written to, so that its waits share one chase.
        for wait in snapshot.waits:
            if wait.last_contact and (hop := self.hops.get(wait.party)):
                self._contacted[hop.key] = max(wait.last_contact, self._contacted.get(hop.key, date.min))

    def move(self, wait: Wait, *, early: bool = False) -> Move:
        """With `early`, a wait with no promise need not be due a check-in. Every other rule still applies."""
        if wait.hands_off:
            return Move(wait, Reason.HANDS_OFF)
        hop = self.hops.get(wait.party)
        if hop is None:
            return Move(wait, Reason.NO_ADDRESS)
        exhausted = wait.unanswered >= CHASES_BEFORE_ESCALATING
        if exhausted and wait.escalated:
            return Move(wait, Reason.ESCALATED)
        if not (_has_promise(wait) or wait.ready or wait.planned):
            return Move(wait, Reason.NOT_READY)
        today, due = self._snapshot.today, date_due(wait)
        why_quiet, quiet = max(
            self._quiet_times(wait, hop), key=lambda time: time[1], default=(Reason.DUE, date.min)
        )
        asked = today if early and wait.ready and not _has_promise(wait) else self._check_in(wait, due)
        is_check_in = asked is not None and max(asked, quiet, today) <= self._after(due, -LAST_CHECK_IN)
        on = asked if asked and is_check_in else self._lapse(wait, due)
        move = Move(wait, why_quiet if quiet > on else Reason.DUE, max(on, quiet), is_check_in=is_check_in)
        return move if exhausted else self._addressed(move, max(on, quiet), hop)

    def is_due(self, move: Move) -> bool:
        return move.on is not None and move.on <= self._snapshot.today

    def may_add(self, wait: Wait, hop: Party) -> bool:
        """Whether a mail that goes to `hop` today can ask about this wait as well."""
        today = self._snapshot.today
        if self.hops.get(wait.party) != hop or wait.hands_off or not wait.standing.is_calm:
            return False
        is_quiet = (wait.held_until or today) > today or self._after(_last_word(wait), QUIET_DAYS) >= today
        is_under_way = _has_promise(wait) or (wait.ready and wait.since <= today)
        return is_under_way and not is_quiet and wait.unanswered < CHASES_BEFORE_ESCALATING

    def senior(self, hop: Party) -> str:
        addresses = (contact.email for contact in hop.contacts if contact.senior)
        return next((a for a in addresses if not self.absence(a) and not self.is_capped(a)), "")

    def _lapse(self, wait: Wait, due: date) -> date:
        is_held_up = not (_has_promise(wait) or wait.ready)
        if is_held_up and wait.starts and wait.starts > self._after(self._snapshot.today, 1):
            return max(self._after(due, 1), wait.starts)  # Nobody is late with what they cannot begin yet.
        return self._after(due, 1)

    def _check_in(self, wait: Wait, due: date) -> date | None:
        """The next day on which to ask before the date. Word from them, or a chase, stands in for one."""
        if not (wait.ready or _has_promise(wait)):
            return None
        patience = QUIET_DAYS + 1 if wait.float_days <= SHORT_FLOAT else LONG_SILENCE
        if wait.standing is Standing.BLOCKED or wait.disputed:
            return self._after(max(_last_word(wait), wait.last_chased or _NEVER), patience)
        if not wait.standing.is_calm:
            return None
        chased = self._last_chase(wait)
        last = max(_last_word(wait), chased)
        if wait.supplied and wait.supplied >= chased:
            return wait.supplied
        record = Record(self._snapshot.slips.get(wait.party, ()))
        main = self._after(due, -MAIN_CHECK_IN - min(record.days_slipped, MAX_EARLIER))
        if wait.unanswered and wait.last_asked:
            if wait.unanswered >= CHASES_BEFORE_ESCALATING:
                return main  # A call can wait until the date is near.
            return min(self._after(last, patience), main if main > last else date.max)
        days = [main, *self._early(wait, main)]
        if wait.float_days <= SHORT_FLOAT or record.days_slipped:
            days.append(self._after(due, -FINAL_CHECK_IN))
        on = min((each for each in days if each > self._after(last, STILL_FRESH)), default=None)
        return on and max(on, self._after(self._snapshot.watching_since, SETTLING_IN))

    def _last_chase(self, wait: Wait) -> date:
        """A dry run drafts each check-in once. On a live project, one that never went is still owed."""
        return (wait.last_asked if self.is_live else wait.last_chased) or _NEVER

    def _early(self, wait: Wait, main: date) -> list[date]:
        """Soon after the work can begin; or, once they have given word, halfway to the main check-in."""
        if (word := _last_word(wait)) == _NEVER:
            begun = self._after(max(wait.since, self._snapshot.watching_since), SETTLING_IN)
            return [begun] if self._last_chase(wait) == _NEVER else []
        days_left = self._office.days_between(word, main)
        return [self._after(word, days_left // 2)] if days_left >= 2 * LONG_LEAD else []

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
            absence = self.absence(contact.email, due)
            if absence is None:
                return self._within_cap(move, contact.email)
            away.append((absence, contact.email))
        stand_in = next((a.stand_in for a, _ in away if self._may_stand_in(a.stand_in, hop, due)), None)
        returns = [(absence.back, address) for absence, address in away if absence.back]
        if returns:
            back, address = min(returns)
            days_lost = self._office.days_between(due, back)
            if not stand_in or days_lost <= move.wait.float_days:
                return Move(move.wait, Reason.AWAY, back, address, move.is_check_in)
        return self._within_cap(move, stand_in) if stand_in else Move(move.wait, Reason.NO_ADDRESS)

    def _may_stand_in(self, address: str | None, hop: Party, on: date) -> bool:
        """An absence notice is outside mail: it cannot point a chase at our team or at another party."""
        project = self._snapshot.project
        if not address or self.absence(address, on) or project.member(address):
            return False
        return project.party_of(address) in (None, hop)

    def _within_cap(self, move: Move, address: str) -> Move:
        if self.is_capped(address) and self.is_due(move):
            return Move(move.wait, Reason.CAPPED, to=address)
        move.to = address
        return move

    def is_capped(self, address: str) -> bool:
        return self._snapshot.recent_chases.get(address, 0) >= WEEKLY_CAP

    def absence(self, address: str, on: date | None = None) -> Absence | None:
        absence = self._snapshot.absences.get(address)
        if absence and absence.back and absence.back <= (on or self._snapshot.today):
            return None
        return absence

    def _after(self, start: date, days: int) -> date:
        return _working_day_after(self._office, start, days)
