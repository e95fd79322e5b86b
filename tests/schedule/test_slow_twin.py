"""A scheduler that walks the clock hour by hour, sharing no code with the engine, must agree with it."""

from datetime import date, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.model.schedule import CalendarSpec, Link, LinkType, Schedule, SpecialDays, Step
from bot.schedule import forecast

HOUR = timedelta(hours=1)
START = datetime(2027, 1, 4, 8)
NAMES = ("one", "two", "three")


def works(spec, at):
    shifts = spec.week[at.weekday()]
    for special in spec.exceptions:
        if special.first <= at.date() <= special.last:
            shifts = special.shifts
    return any(start <= at.hour * 60 < end for start, end in shifts)


def walk(spec, at, minutes):
    while minutes > 0:
        minutes -= 60 * works(spec, at)
        at += HOUR
    while minutes < 0:
        at -= HOUR
        minutes += 60 * works(spec, at)
    return at


def next_work(spec, at):
    while not works(spec, at):
        at += HOUR
    return at


def last_work(spec, at):
    while not works(spec, at - HOUR):
        at -= HOUR
    return at


def slow_early(schedule, specs):
    dates = {}
    for step in schedule.steps:
        spec = specs[step.calendar]
        start, finishes = max(START, step.planned_start or START), []
        for link in step.links:
            at = walk(specs[link.calendar], dates[link.predecessor][link.type[0] == "F"], link.lag)
            if link.type[1] == "S":
                start = max(start, at)
            else:
                finishes.append(last_work(specs[link.calendar], at) if link.lag else at)
        start = next_work(spec, start)
        while any(walk(spec, start, step.duration) < last_work(spec, at) for at in finishes):
            start = next_work(spec, start + HOUR)
        dates[step.key] = (start, max([walk(spec, start, step.duration), *finishes]))
    return dates


def slow_float(schedule, specs, early):
    end = max(finish for _, finish in early.values())
    late, slack = {}, {}
    for step in reversed(schedule.steps):
        spec, finish = specs[step.calendar], end
        for after in schedule.steps:
            for link in (link for link in after.links if link.predecessor == step.key):
                at = late[after.key][link.type[1] == "F"]
                if link.lag:
                    at = next_work(specs[link.calendar], walk(specs[link.calendar], at, -link.lag))
                finish = min(finish, at if link.type[0] == "F" else walk(spec, at, step.duration))
        finish = last_work(spec, finish)
        own = early[step.key][1]
        hours = range(abs(finish - own) // HOUR)
        worked = sum(works(spec, min(finish, own) + HOUR * hour) for hour in hours)
        slack[step.key] = 60 * (worked if finish > own else -worked)
        late[step.key] = (walk(spec, finish, -step.duration), finish if worked else max(finish, own))
    return slack


shifts = st.sampled_from(
    [(), ((480, 720), (780, 1020)), ((420, 1020),), ((480, 720),), ((0, 1440),), ((0, 360), (1320, 1440))]
)
days = st.dates(date(2026, 12, 28), date(2027, 2, 15))
specials = st.builds(
    lambda first, more, hours: SpecialDays(first, first + timedelta(more), hours),
    days,
    st.integers(0, 3),
    shifts,
)
weeks = st.tuples(*[shifts] * 7).filter(lambda week: sum(map(bool, week)) > 2)


@st.composite
def schedules(draw):
    calendars = tuple(
        CalendarSpec(name, draw(weeks), tuple(draw(st.lists(specials, max_size=4)))) for name in NAMES
    )
    steps = []
    for number in range(draw(st.integers(2, 8))):
        links = st.builds(
            Link,
            st.sampled_from([step.key for step in steps] or [""]),
            st.sampled_from(LinkType),
            st.sampled_from([0, 0, 60, 240, 960, -120, -480]),
            st.sampled_from(NAMES),
        )
        steps.append(
            Step(
                f"s{number}",
                "",
                duration=60 * draw(st.integers(1, 30)),
                planned_start=draw(st.none() | st.integers(0, 400).map(lambda hours: START + HOUR * hours)),
                links=tuple(draw(st.lists(links, max_size=3))) if steps else (),
                calendar=draw(st.sampled_from(NAMES)),
            )
        )
    return Schedule("Random", tuple(steps), calendars=calendars)


@settings(max_examples=200)
@given(schedules())
def test_engine_agrees_with_the_slow_scheduler(schedule):
    specs = {spec.key: spec for spec in schedule.calendars}
    early = slow_early(schedule, specs)

    result = forecast(Schedule("Shuffled", schedule.steps[::-1], calendars=schedule.calendars), START)

    assert {key: (times.start, times.finish) for key, times in result.times.items()} == early
    assert {key: times.float_minutes for key, times in result.times.items()} == slow_float(
        schedule, specs, early
    )
    assert result.times[result.critical_path[-1]].finish == result.finish
