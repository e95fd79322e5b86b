"""Working time.

A *moment* is a count of minutes on the wall clock. A calendar turns it into the working minutes that have
passed by then, where adding a duration is plain addition, and back. Friday 17:00 and Monday 08:00 have the
same count, so there are two ways back: `finish_at` gives the first and `start_at` the second.
"""

import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import accumulate

from bot.model.errors import UserError
from bot.model.project import DaysOff
from bot.model.schedule import (
    BUILT_IN_CALENDARS,
    CALENDAR,
    DAY_END,
    ELAPSED,
    CalendarSpec,
    Schedule,
    Shifts,
    SpecialDays,
)

DAY = 1440
LONG_AGO = 0
FAR_OFF = (date.max.toordinal() - 1) * DAY
HOLIDAY_YEARS = range(1990, 2101)
_EXCEPTION_YEARS = (date(1900, 1, 1), date(2200, 1, 1))  # Files write "for ever" as the year 9999.
_REMEMBERED = 1 << 15


def day_number(day: date) -> int:
    """Day 0 is a Monday."""
    return day.toordinal() - 1


def moment(when: datetime) -> int:
    return (when.toordinal() - 1) * DAY + when.hour * 60 + when.minute


@lru_cache(_REMEMBERED)
def clock_time(at: int) -> datetime:
    return datetime.min + timedelta(minutes=min(max(at, LONG_AGO), FAR_OFF))


def merged(shifts: Iterable[tuple[int, int]]) -> Shifts:
    """The same working time as shifts that are in order and do not touch."""
    result: list[tuple[int, int]] = []
    for start, end in sorted(shifts):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        elif start < end:
            result.append((start, end))
    return tuple(result)


def special_days(spec: CalendarSpec) -> dict[int, Shifts]:
    """The shifts of each day that does not follow the week, by day number."""
    days: dict[int, Shifts] = {}
    for special in spec.exceptions:
        first, last = max(special.first, _EXCEPTION_YEARS[0]), min(special.last, _EXCEPTION_YEARS[1])
        days |= dict.fromkeys(range(day_number(first), day_number(last) + 1), merged(special.shifts))
    return days


def _length(shifts: Shifts) -> int:
    return sum(end - start for start, end in shifts)


class Calendar:
    """A repeating week and a sorted list of the days that differ, so any date costs the same to look up."""

    def __init__(self, spec: CalendarSpec, holidays: Iterable[date] = ()) -> None:
        self.minutes_per_day = spec.minutes_per_day
        self._week = [merged(shifts) for shifts in spec.week]
        self._before_weekday = [0, *accumulate(map(_length, self._week))]
        if not self._before_weekday[7]:
            raise UserError(f"The calendar {spec.name or spec.key} has no working time. Give it some.")
        self._special: dict[int, Shifts] = dict.fromkeys(map(day_number, holidays), ()) | special_days(spec)
        self._days = sorted(self._special)
        gains = (_length(self._special[day]) - _length(self._week[day % 7]) for day in self._days)
        self._gained = [0, *accumulate(gains)]
        self._before_special = [self._worked(day * DAY) for day in self._days]
        # A schedule asks about the same few moments again and again.
        self.worked = lru_cache(_REMEMBERED)(self._worked)
        self.start_at = lru_cache(_REMEMBERED)(self._start_at)
        self.finish_at = lru_cache(_REMEMBERED)(self._finish_at)

    def shifts(self, day: int) -> Shifts:
        return self._special.get(day, self._week[day % 7])

    def is_day_lost(self, day: int) -> bool:
        """Whether the week works this day but a holiday or an exception takes it."""
        return bool(self._week[day % 7]) and not self.shifts(day)

    def end_of(self, day: date) -> int:
        """When work stops on a day, short of midnight; on a day off, when an office would."""
        if shifts := self.shifts(day_number(day)):
            return day_number(day) * DAY + min(shifts[-1][1], DAY - 1)
        return moment(datetime.combine(day, DAY_END))

    def between(self, start: int, finish: int) -> int:
        return self.worked(finish) - self.worked(start)

    def after(self, at: int, minutes: int) -> int:
        return self.finish_at(self.worked(at) + minutes) if minutes else at

    def _worked(self, at: int) -> int:
        day, minute = divmod(at, DAY)
        weeks, weekday = divmod(day, 7)
        total = weeks * self._before_weekday[7] + self._before_weekday[weekday]
        for start, end in self.shifts(day):
            if minute > start:
                total += (minute if minute < end else end) - start
        return total + self._gained[bisect_left(self._days, day)]

    def _start_at(self, worked: int) -> int:
        passed = bisect_right(self._before_special, worked)
        if passed:
            day, left = self._days[passed - 1], worked - self._before_special[passed - 1]
        if not passed or left >= _length(self._special[day]):
            weeks, left = divmod(worked - self._gained[passed], self._before_weekday[7])
            weekday = bisect_right(self._before_weekday, left) - 1
            day, left = weeks * 7 + weekday, left - self._before_weekday[weekday]
        for start, end in self.shifts(day):
            if left < end - start:
                break
            left -= end - start
        return day * DAY + start + left

    def _finish_at(self, worked: int) -> int:
        return self._start_at(worked - 1) + 1


@lru_cache(64)
def public_holidays(place: str) -> frozenset[date]:
    if not place:
        return frozenset()
    import holidays  # Slow to import, and a country need not be named.

    country, _, subdivision = place.strip().upper().partition("-")
    try:
        spelt = {name.upper(): name for name in holidays.country_holidays(country).subdivisions}
        region = spelt.get(subdivision, subdivision) or None
        with warnings.catch_warnings(action="ignore"):  # India's moving feasts are known only until 2035.
            return frozenset(holidays.country_holidays(country, region, years=HOLIDAY_YEARS))
    except NotImplementedError as error:
        raise UserError(
            f"holidays: no public holidays are known for {place!r}. "
            "Give a country's two-letter code, with a subdivision if you like: US, GB-SCT, DE-BY."
        ) from error


@lru_cache(256)
def calendar_for(spec: CalendarSpec, place: str = "", days_off: tuple[DaysOff, ...] = ()) -> Calendar:
    closed = (SpecialDays(each.first, each.last) for each in days_off)
    return Calendar(replace(spec, exceptions=(*spec.exceptions, *closed)), public_holidays(place))


class Calendars(dict[str, Calendar]):
    """A schedule's calendars by key, each built when first used. The empty key is its default."""

    def __init__(self, schedule: Schedule) -> None:
        self._specs = {spec.key: spec for spec in (*BUILT_IN_CALENDARS, *schedule.calendars)}
        self._schedule = schedule

    def __missing__(self, key: str) -> Calendar:
        name = key or self._schedule.calendar
        if not (spec := self._specs.get(name)):
            raise UserError(f"There is no calendar {name!r}. Use one of: {', '.join(self._specs)}.")
        # Lead times and curing run through a shutdown. The site's own week stops, even one of seven days.
        is_own_week = name == self._schedule.calendar and name != ELAPSED and key != CALENDAR
        stops = is_own_week or not all(spec.week)
        holidays = self._schedule.holidays if spec.observes_holidays else ""
        self[key] = calendar_for(spec, holidays, self._schedule.days_off if stops else ())
        return self[key]
