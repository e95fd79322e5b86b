"""Calendars, the critical path and the forecast. Pure: no clock, no files."""

from bot.schedule.calendars import Calendars
from bot.schedule.checks import faults
from bot.schedule.explanation import explain
from bot.schedule.forecasting import forecast
from bot.schedule.needed import needed_by
from bot.schedule.network import default_as_of
from bot.schedule.office import OfficeCalendar, office_calendar, office_of
from bot.schedule.progress import with_facts
from bot.schedule.ranges import finish_range

__all__ = [
    "Calendars",
    "OfficeCalendar",
    "default_as_of",
    "explain",
    "faults",
    "finish_range",
    "forecast",
    "needed_by",
    "office_calendar",
    "office_of",
    "with_facts",
]
