"""Office hours: when people can be written to, and how many working days they have had."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache

from bot.model.project import DaysOff, Project
from bot.model.schedule import DAY_END, DAY_START, CalendarSpec
from bot.schedule.calendars import DAY, Calendar, calendar_for, clock_time, day_number, moment

_OPENS, _CLOSES = DAY_START.hour * 60, DAY_END.hour * 60
_LENGTH = _CLOSES - _OPENS
_OFFICE = CalendarSpec("office", (((_OPENS, _CLOSES),),) * 5 + ((), ()))


@dataclass(frozen=True, slots=True)
class OfficeCalendar:
    """Monday to Friday, 08:00 to 17:00, less public holidays and days off. Times are naive and local."""

    _calendar: Calendar

    def is_working_day(self, day: date) -> bool:
        return bool(self._calendar.shifts(day_number(day)))

    def is_open(self, when: datetime) -> bool:
        return self.is_working_day(when.date()) and DAY_START <= when.time() < DAY_END

    def next_open(self, when: datetime) -> datetime:
        """`when` itself if the office is open then."""
        if self.is_open(when):
            return when
        return clock_time(self._calendar.start_at(self._calendar.worked(moment(when))))

    def add_days(self, day: date, count: int) -> date:
        """The `count`th working day after `day`, or before it if negative."""
        if count == 0:
            return day
        before, through = self._days_before(day_number(day)), self._days_before(day_number(day) + 1)
        index = through + count - 1 if count > 0 else before + count
        return clock_time(self._calendar.start_at(index * _LENGTH)).date()

    def days_between(self, first: date, last: date) -> int:
        """Working days after `first`, up to and including `last`. Negative if `last` is the earlier."""
        return self._days_before(day_number(last) + 1) - self._days_before(day_number(first) + 1)

    def _days_before(self, day: int) -> int:
        return self._calendar.worked(day * DAY) // _LENGTH


@lru_cache(64)
def office_calendar(holidays: str, days_off: tuple[DaysOff, ...] = ()) -> OfficeCalendar:
    """`holidays` is a country with an optional subdivision ("US", "GB-SCT"), or empty for none."""
    return OfficeCalendar(calendar_for(_OFFICE, holidays, days_off))


def office_of(project: Project) -> OfficeCalendar:
    return office_calendar(project.holidays, project.days_off)
