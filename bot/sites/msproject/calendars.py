"""MS Project calendars: each laid over its base calendar's, and combined for a task's resources."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from functools import lru_cache
from itertools import islice

from dateutil import rrule

from bot.model.schedule import MINUTES_PER_DAY, OFFICE_SHIFTS, CalendarSpec, Shifts, SpecialDays
from bot.schedule.calendars import merged, special_days
from bot.sites.msproject.elements import Record
from bot.sites.text import tidy

_STANDARD_WEEK: tuple[Shifts, ...] = (OFFICE_SHIFTS,) * 5 + ((), ())
_LAST_DAY = datetime(2149, 12, 31)  # MS Project's own limit.
_FIRST_DAY = datetime(1984, 1, 1)
_DAILY, _YEARLY_BY_DATE, _YEARLY_BY_POSITION, _MONTHLY_BY_DATE = 1, 2, 3, 4
_MONTHLY_BY_POSITION, _WEEKLY, _EVERY_FEW_DAYS, _WEEKDAYS = 5, 6, 7, 8
# By MonthItem: any day, a weekday, a weekend day, then Sunday to Saturday.
_MONTH_ITEMS = (range(7), range(5), (5, 6), (6,), (0,), (1,), (2,), (3,), (4,), (5,))


class ProjectCalendars(dict[str, CalendarSpec]):
    """By UID, each read when first used."""

    def __init__(self, project: Record) -> None:
        self.records = {record["UID"]: record for record in project.all("Calendars", "Calendar")}
        self._minutes_per_day = max(project.number("MinutesPerDay") or MINUTES_PER_DAY, 1)

    def __missing__(self, uid: str) -> CalendarSpec:
        lineage = [uid]
        while (base := self.records[lineage[0]]["BaseCalendarUID"]) in self.records and base not in lineage:
            lineage.insert(0, base)
        layers = [self.records[each] for each in lineage]
        week = _STANDARD_WEEK
        for layer in layers:
            days = _weekdays(layer.all("WeekDays", "WeekDay"), week)
            week = tuple(days.get(weekday, shifts) for weekday, shifts in enumerate(week))
        special = [each for layer in layers for each in _work_weeks(layer, week)]
        special += [each for layer in layers for each in _exceptions(layer)]
        name = tidy(layers[-1]["Name"])
        key, length = f"{name} ({uid})", self._minutes_per_day
        self[uid] = CalendarSpec(key, week, tuple(special), minutes_per_day=length, name=name)
        return self[uid]


def _weekdays(days: Iterable[Record], inherited: tuple[Shifts, ...]) -> dict[int, Shifts]:
    """By weekday, Monday first. The file counts from Sunday, as 1; its 0 is an exception."""
    stated = (day for day in days if day.number("DayType") and day["DayWorking"])
    numbered = {(day.number("DayType") - 2) % 7: day for day in stated}
    return {weekday: _shifts(day, inherited[weekday]) for weekday, day in numbered.items()}


def _shifts(day: Record, usual: Shifts = ()) -> Shifts:
    if not day.flag("DayWorking"):
        return ()
    periods = [each for each in day.all("WorkingTimes", "WorkingTime") if each["FromTime"] and each["ToTime"]]
    shifts = tuple((_minute(period, "FromTime"), _minute(period, "ToTime") or 1440) for period in periods)
    return shifts or usual or OFFICE_SHIFTS


def _minute(period: Record, name: str) -> int:
    try:
        clock = time.fromisoformat(period[name].replace("24:00:00", "00:00:00"))
    except ValueError:
        raise period.error(name, "a time like 08:00:00") from None
    return clock.hour * 60 + clock.minute


def _period(record: Record) -> tuple[datetime, datetime] | None:
    for period in record.all("TimePeriod"):
        if (first := period.time("FromDate")) and (last := period.time("ToDate")):
            return max(datetime.combine(first, time()), _FIRST_DAY), min(last, _LAST_DAY)
    return None


def _work_weeks(calendar: Record, week: tuple[Shifts, ...]) -> Iterator[SpecialDays]:
    for work_week in calendar.all("WorkWeeks", "WorkWeek"):
        if not (period := _period(work_week)):
            continue
        days = _weekdays([*work_week.all("WeekDays", "WeekDay"), *work_week.all("WeekDay")], week)
        for day in rrule.rrule(rrule.DAILY, period[0], until=period[1]):
            if (shifts := days.get(day.weekday())) not in (None, week[day.weekday()]):
                yield SpecialDays(day.date(), day.date(), shifts or ())


def _exceptions(calendar: Record) -> list[SpecialDays]:
    """Files since 2007 also repeat their exceptions in the older form, as week days of type 0."""
    records = calendar.all("Exceptions", "Exception") or calendar.all("WeekDays", "WeekDay")
    recurring, single = [], []
    for record in records:
        if not (period := _period(record)):
            continue
        if (days := _occurrences(record, *period)) is None:
            single.append(SpecialDays(period[0].date(), period[1].date(), _shifts(record)))
        else:
            recurring += [SpecialDays(day, day, _shifts(record)) for day in days]
    return recurring + single


def _occurrences(record: Record, first: datetime, last: datetime) -> list[date] | None:
    """None for an exception that is one run of days."""
    kind, every = record.number("Type"), max(record.number("Period"), 1)
    rule = rrule.rrule(rrule.MONTHLY, first, interval=every, until=last)
    if kind in (_YEARLY_BY_DATE, _YEARLY_BY_POSITION):
        rule = rule.replace(freq=rrule.YEARLY, interval=1, bymonth=record.number("Month") % 12 + 1)
    if kind in (_YEARLY_BY_DATE, _MONTHLY_BY_DATE):
        # The 31st means the last day of a shorter month.
        day = min(max(record.number("MonthDay"), 1), 31)
        rule = rule.replace(bymonthday=range(min(day, 28), day + 1), bysetpos=-1)
    elif kind in (_YEARLY_BY_POSITION, _MONTHLY_BY_POSITION):
        position = record.number("MonthPosition")
        weekdays = _MONTH_ITEMS[record.number("MonthItem") % len(_MONTH_ITEMS)]
        rule = rule.replace(byweekday=weekdays, bysetpos=position + 1 if 0 <= position < 4 else -1)
    elif kind == _WEEKLY:
        ticked = [(bit - 1) % 7 for bit in range(7) if record.number("DaysOfWeek") >> bit & 1]
        rule = rule.replace(freq=rrule.WEEKLY, byweekday=ticked or None, wkst=rrule.SU)
    elif kind == _WEEKDAYS:
        rule = rule.replace(freq=rrule.DAILY, byweekday=range(5))
    elif kind in (_DAILY, _EVERY_FEW_DAYS) and every > 1:
        rule = rule.replace(freq=rrule.DAILY)
    else:
        return None
    count = record.number("Occurrences") if record.flag("EnteredByOccurrences") else 0
    return [day.date() for day in islice(rule, count if count > 0 else None)]


def crew_calendar(resources: Sequence[CalendarSpec], own: CalendarSpec | None = None) -> CalendarSpec:
    """Works whenever any of the resources does, within the task's own calendar if it has one."""
    crew, *others = sorted(set(resources), key=lambda spec: spec.key)
    for other in others:
        crew = _combined(crew, other, "or")
    if own is None:
        return crew
    shared = _combined(own, crew, "and")
    return shared if any(shared.week) else own


def _either(one: Shifts, other: Shifts) -> Shifts:
    return merged(one + other)


def _both(one: Shifts, other: Shifts) -> Shifts:
    return merged((max(a[0], b[0]), min(a[1], b[1])) for a in one for b in other)


@lru_cache(256)
def _combined(one: CalendarSpec, other: CalendarSpec, word: str) -> CalendarSpec:
    combine = {"or": _either, "and": _both}[word]
    if (one.week, one.exceptions) == (other.week, other.exceptions):
        return one
    ones, others = special_days(one), special_days(other)
    exceptions = []
    for number in sorted(ones.keys() | others.keys()):
        day, weekday = date.fromordinal(number + 1), number % 7
        shifts = combine(ones.get(number, one.week[weekday]), others.get(number, other.week[weekday]))
        exceptions.append(SpecialDays(day, day, shifts))
    key, week = f"({one.key} {word} {other.key})", tuple(map(combine, one.week, other.week))
    return replace(one, key=key, name="", week=week, exceptions=tuple(exceptions))
