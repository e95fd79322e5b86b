"""The week, days off and hours that a sheet's dates and durations show between them."""

from calendar import day_name
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from bot.model.schedule import (
    MINUTES_PER_DAY,
    OFFICE_SHIFTS,
    Shifts,
    Step,
)

Week = frozenset[int]  # The days that are worked; Monday is 0.

OFFICE_WEEK, SIX_DAYS, EVERY_DAY = (frozenset(range(days)) for days in (5, 6, 7))
WEEKS = {  # The commonest come first, and win a tie.
    OFFICE_WEEK: "Monday to Friday",
    EVERY_DAY: "every day",
    **{
        frozenset((first + offset) % 7 for offset in range(length)): (
            f"{day_name[first]} to {day_name[(first + length - 1) % 7]}"
        )
        for first in (0, 6, 5, 1, 2, 3, 4)
        for length in (6, 5, 4)
    },
}
_FEWEST_TO_JUDGE = 3  # Rows. With fewer, one typo would set the working week.
_MAX_DAYS_OFF = 400


class Sample(NamedTuple):
    """A row that gives both dates and a duration in whole days."""

    first: date
    last: date
    days: int

    def surplus(self, week: Week) -> int:
        """The working days between its dates that its duration does not account for."""
        weeks, rest = divmod((self.last - self.first).days + 1, 7)
        odd = sum((self.first.weekday() + offset) % 7 in week for offset in range(rest))
        return weeks * len(week) + odd - self.days

    def fits(self, week: Week) -> bool:
        return self.ends_within(week) and self.surplus(week) == 0

    def nearly_fits(self, week: Week) -> bool:
        """Whether it fits, allowing for a holiday or two."""
        return self.ends_within(week) and 0 <= self.surplus(week) <= 1 + self.days // 5

    def ends_within(self, week: Week) -> bool:
        return self.first.weekday() in week and self.last.weekday() in week

    def dates(self) -> Iterator[date]:
        return (self.first + timedelta(offset) for offset in range((self.last - self.first).days + 1))


def sample_of(step: Step) -> Sample | None:
    start, finish = step.planned_start, step.planned_finish
    if step.calendar or not (start and finish and step.duration) or step.duration % MINUTES_PER_DAY:
        return None
    if start.hour >= 12 or finish.hour <= 12 or finish < start:  # A part day at either end.
        return None
    return Sample(start.date(), finish.date(), step.duration // MINUTES_PER_DAY)


def week_shown(samples: set[Sample]) -> Week | None:
    """None where the durations count something other than the working days between the dates."""
    if len(samples) < _FEWEST_TO_JUDGE:
        return OFFICE_WEEK
    fits = {week: sum(sample.fits(week) for sample in samples) for week in WEEKS}
    # A holiday or two can look like a week without Mondays, so such a week needs a clear lead.
    week = max(fits, key=lambda week: fits[week] - (_FEWEST_TO_JUDGE - 1 if week < OFFICE_WEEK else 0))
    near = sum(sample.nearly_fits(week) for sample in samples)
    return week if 2 * near >= len(samples) and 4 * fits[week] >= len(samples) else None


def days_off_shown(samples: set[Sample], week: Week) -> list[date]:
    """The fewest days that account for the rows that run longer than their durations."""
    surplus = {s: s.surplus(week) for s in sorted(samples) if s.ends_within(week) and s.surplus(week) > 0}
    fitting = [sample for sample in samples if sample.fits(week)]
    if not surplus or len(fitting) < _FEWEST_TO_JUDGE:
        return []
    worked = {end for sample in samples for end in (sample.first, sample.last)}
    reached = date.min
    for sample in sorted(fitting):
        worked.update(sample._replace(first=max(sample.first, reached)).dates())
        reached = max(reached, sample.last)
    free = {s: {d for d in s.dates() if d.weekday() in week} - worked for s in surplus}
    # A long gap in a short task is slack in a typed plan, unless another row has that gap too.
    votes = Counter(d for sample, days in free.items() if len(days) >= surplus[sample] for d in days)
    off: set[date] = set()
    for sample in sorted(free, key=lambda sample: len(free[sample])):
        wanted = surplus[sample] - len(off & free[sample])
        likeliest = sorted(free[sample] - off - worked, key=lambda d: (not _is_feast(d), -votes[d], d))
        chosen = likeliest[: max(wanted, 0)]
        if len(chosen) == wanted and (
            sample.nearly_fits(week) or all(votes[d] > 1 or _is_feast(d) for d in chosen)
        ):
            off.update(chosen)
        if surplus[sample] <= len(off & free[sample]):
            worked |= free[sample] - off
    return sorted(off) if len(off) <= _MAX_DAYS_OFF else []


def _is_feast(when: date) -> bool:
    return (when.month, when.day) >= (12, 24) or (when.month, when.day) == (1, 1)


def shifts_shown(steps: tuple[Step, ...]) -> Shifts:
    """Eight hours, between the commonest time to start and the commonest to finish."""
    opens = _commonest([step.planned_start for step in steps if step.duration])
    closes = _commonest([step.planned_finish for step in steps if step.duration])
    if opens is None or closes is None or closes - opens < MINUTES_PER_DAY:
        return OFFICE_SHIFTS
    half = MINUTES_PER_DAY // 2
    return ((opens, opens + half), (closes - half, closes))


def _commonest(moments: list[datetime | None]) -> int | None:
    minutes = Counter(when.hour * 60 + when.minute for when in moments if when)
    return minutes.most_common(1)[0][0] if minutes else None
