"""What a re-issued file changes about a step, as a manager would say it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bot.model.schedule import CALENDAR, MINUTES_PER_DAY, ConstraintType, Link, LinkType, Status, Step
from bot.model.wording import day, listed, movement, span
from bot.sites.labels import in_days, label, plain
from bot.sites.text import folded

_CUT_KEY = 20  # A key that was made from a long title is only its beginning.
_STATES = {
    Status.NOT_STARTED: "not started",
    Status.IN_PROGRESS: "under way",
    Status.DONE: "done",
    Status.CANCELLED: "cancelled",
}
_LIMITS = {
    ConstraintType.DEADLINE: "required by",
    ConstraintType.START_NO_EARLIER: "starts no earlier than",
    ConstraintType.FINISH_NO_EARLIER: "finishes no earlier than",
    ConstraintType.START_NO_LATER: "must start by",
    ConstraintType.FINISH_NO_LATER: "must finish by",
    ConstraintType.MUST_START: "must start on",
    ConstraintType.MUST_FINISH: "must finish on",
}
_TIES = {
    LinkType.FS: "{}",
    LinkType.SS: "the start of {}",
    LinkType.FF: "{} (to finish)",
    LinkType.SF: "the start of {} (to finish)",
}


def name_of(step: Step) -> str:
    """Its key is left out where that only repeats the title."""
    key, title = folded(step.key), folded(step.title)
    is_made = key == title or (len(key) >= _CUT_KEY and title.startswith(key))
    return step.title if is_made and step.title else label(step)


@dataclass(frozen=True, slots=True)
class Teller:
    lengths: Mapping[str, int]  # Minutes in a day, by calendar.
    titles: Mapping[str, str]  # By step.
    parties: Mapping[str, str]  # Names, by key.

    def added(self, step: Step) -> str:
        state = [] if step.is_open else [_state(step)]
        details = (*state, step.performer and f"from {self.party(step)}", *self._due(step, None))
        return ", ".join(filter(None, (name_of(step), *details, *self._limits(step, None))))

    def changes(self, was: Step, now: Step) -> list[str]:
        """Empty if only a scheduler would care."""
        said = [f"renamed from “{was.title}”"] if was.title != now.title else []
        if was.performer != now.performer:
            said += _change("from", self.party(was), self.party(now))
        if was.status is not now.status or (not now.is_open and was.actual_finish != now.actual_finish):
            is_reopened = now.is_open and not was.is_open
            said.append(f"{'open again, and' if is_reopened else 'now'} {_state(now)}")
        if now.is_open:  # The plan for what is done or cancelled matters to nobody.
            said += (*self._due(now, was), *self._timing(was, now), *self._limits(now, was))
            said += _change("follows", self._links(was), self._links(now))
            said += _change("has the reference", listed(was.references), listed(now.references))
        return said

    def party(self, step: Step) -> str:
        return self.parties.get(step.performer, step.performer) or "our own team"

    def _due(self, now: Step, was: Step | None) -> Iterator[str]:
        old, new = (each and (each.expected_finish or each.planned_finish) for each in (was, now))
        if was is None:
            yield from [f"due {day(new)}"] if new and now.is_open else []
        elif old and new and old.date() != new.date():
            yield f"now due {day(new)}, not {day(old)} ({movement(old.date(), new.date())})"
        elif new and not old:
            yield f"now due {day(new)}"
        elif old and not new:
            yield f"no longer has a due date (it was {day(old)})"

    def _timing(self, was: Step, now: Step) -> Iterator[str]:
        if now.expected != was.expected:
            yield from _change("expected", *(span(*s.expected) if s.expected else "" for s in (was, now)))
        if now.duration is not None or not now.planned_finish:  # A date takes the place of a lead time.
            yield from _change("takes", self._length(was), self._length(now))
        if now.actual_start and was.actual_start != now.actual_start and was.status is now.status:
            yield f"started on {day(now.actual_start)}"
        if now.status is Status.NOT_STARTED and now.planned_start:
            starts = (day(each.planned_start) if each.planned_start else "" for each in (was, now))
            yield from _change("starts", *starts)
        if now.percent_complete and now.percent_complete != was.percent_complete:
            yield f"{plain(now.percent_complete)}% done"
        if now.status is Status.IN_PROGRESS and now.remaining and now.remaining != was.remaining:
            yield f"{self._days(now.remaining, now.calendar)} of work left"

    def _limits(self, now: Step, was: Step | None) -> Iterator[str]:
        for kind, verb in _LIMITS.items():
            old, new = (
                listed(day(each.at) for each in step.constraints if each.type is kind) if step else ""
                for step in (was, now)
            )
            yield from _change(verb, old, new) if was else [f"{verb} {new}"] * bool(new)

    def _length(self, step: Step) -> str:
        if step.duration is None:
            return ""
        least, _, most = step.three_point or (step.duration,) * 3
        length = self._days(most, step.calendar)
        if least != most:
            length = f"{self._days(least, step.calendar).split()[0]} to {length}"
        if step.duration not in (least, most):
            length += f" (likely {self._days(step.duration, step.calendar).split()[0]})"
        return length.replace(" day", " calendar day") if step.calendar == CALENDAR else length

    def _days(self, minutes: int, calendar: str) -> str:
        return in_days(minutes, self.lengths.get(calendar, MINUTES_PER_DAY))

    def _links(self, step: Step) -> str:
        return listed(sorted(self._link(link, step) for link in step.links))

    def _link(self, link: Link, step: Step) -> str:
        words = _TIES[link.type].format(self.titles.get(link.predecessor) or link.predecessor)
        lag = self._days(abs(link.lag), link.calendar or step.calendar)
        return f"{words} {'plus' if link.lag > 0 else 'less'} {lag}" if link.lag else words


def _state(step: Step) -> str:
    when = {Status.DONE: step.actual_finish, Status.IN_PROGRESS: step.actual_start}.get(step.status)
    return _STATES[step.status] + (f" {'since' if step.is_open else 'on'} {day(when)}" if when else "")


def _change(verb: str, old: str, new: str) -> list[str]:
    if old == new:
        return []
    return [f"now {verb} {new}{f', not {old}' if old else ''}" if new else f"no longer {verb} {old}"]
