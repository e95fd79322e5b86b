"""The steps that a changed schedule brings in after the day on which they are required. Pure."""

from collections.abc import Iterator, Mapping
from datetime import date

from bot.model.layout import SheetKind
from bot.model.schedule import Schedule
from bot.model.wording import count, day
from bot.workflow.home.plans import forecast_on


def newly_late(old: Schedule, new: Schedule, renamed: Mapping[str, str], today: date) -> Iterator[str]:
    """Those that were in time, or are later still. The worst come first."""
    before = {renamed.get(key, key): (due - needed).days for key, (due, needed) in _late(old, today).items()}
    is_delivery = new.layout is not None and new.layout.kind is SheetKind.PROCUREMENT
    titles, need = {s.key: s.title for s in new.steps}, "required on site" if is_delivery else "needed"
    for key, (due, needed) in sorted(_late(new, today).items(), key=lambda each: each[1][1] - each[1][0]):
        if (days := (due - needed).days) > before.get(key, 0):
            late = f"{count(days, 'day')} after it is {need} ({day(needed)})"
            yield f"{titles[key]} is now expected on {day(due)}, {late}."


def _late(schedule: Schedule, today: date) -> dict[str, tuple[date, date]]:
    """By step: when it is forecast, and when it is required."""
    required = {s.key: s.required for s in schedule.steps if s.required and s.is_open and s.is_dated}
    times = forecast_on(schedule, today).times if required else {}
    return {key: (due, last) for key, last in required.items() if (due := times[key].finish.date()) > last}
