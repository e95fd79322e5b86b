"""Short ways to write schedules. January 2027 begins on a Friday, so the 4th is a Monday."""

from datetime import date, datetime

from bot.model.schedule import Link, LinkType, Schedule, Step

DAY = 480


def jan(day, hour=17):
    return datetime(2027, 1, day, hour)


MONDAY = jan(4, 8)


def promised(earliest, latest=None):
    return (date(2027, 1, earliest), date(2027, 1, latest or earliest))


def link(predecessor, kind="FS", days=0, calendar=""):
    return Link(predecessor, LinkType(kind), days * DAY, calendar)


def step(key, days=None, *after, **fields):
    links = tuple(link(each) if isinstance(each, str) else each for each in after)
    return Step(key, key.title(), duration=None if days is None else round(days * DAY), links=links, **fields)


def plan(*steps, **fields):
    return Schedule("Plan", steps, **{"start": MONDAY} | fields)
