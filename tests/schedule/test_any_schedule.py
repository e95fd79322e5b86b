"""What holds for every schedule, however its fields are combined."""

from dataclasses import replace
from datetime import timedelta

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from bot.model.schedule import (
    Constraint,
    ConstraintType,
    Link,
    LinkType,
    Rules,
    Schedule,
    Status,
    Step,
    StepKind,
)
from bot.schedule import explain, faults, finish_range, forecast
from tests.support.schedules import MONDAY

STORED = TypeAdapter(Schedule)
moments = st.integers(-500, 1500).map(lambda hours: MONDAY + timedelta(hours=hours))
minutes = st.sampled_from([0, 90, 480, 2400])
calendars = st.sampled_from(["", "", "calendar", "elapsed"])


def sometimes(values, otherwise=None):
    return st.integers(0, 3).flatmap(lambda roll: values if roll == 3 else st.just(otherwise))


@st.composite
def schedules(draw):
    steps = []
    for number in range(draw(st.integers(1, 6))):
        earlier = st.sampled_from([step.key for step in steps] or [""])
        links = st.builds(
            Link, earlier, st.sampled_from(LinkType), st.sampled_from([0, 480, -480]), calendars
        )
        step = st.builds(
            Step,
            key=st.just(f"s{number}"),
            title=st.just("Step"),
            performer=st.sampled_from(["", "utility"]),
            status=sometimes(st.sampled_from(Status), Status.NOT_STARTED),
            kind=sometimes(st.sampled_from(StepKind), StepKind.TASK),
            parent=sometimes(earlier, ""),
            duration=st.none() | minutes,
            links=st.lists(links, max_size=2 if steps else 0).map(tuple),
            calendar=calendars,
            constraints=sometimes(
                st.tuples(st.builds(Constraint, st.sampled_from(ConstraintType), moments)), ()
            ),
            expected=sometimes(moments.map(lambda at: (at.date(), at.date() + timedelta(4)))),
            as_late_as_possible=sometimes(st.booleans(), False),
            remaining=sometimes(minutes),
            percent_complete=sometimes(st.just(40.0)),
            three_point=sometimes(st.just((480, 960, 2400))),
            **{
                name: sometimes(moments)
                for name in (
                    "planned_start",
                    "planned_finish",
                    "actual_start",
                    "actual_finish",
                    "resume",
                    "expected_finish",
                    "stored_finish",
                )
            },
        )
        steps.append(draw(step))
    schedule = Schedule(
        "Any",
        tuple(steps),
        finish_step=draw(sometimes(st.sampled_from([step.key for step in steps]), "")),
        rules=draw(st.builds(Rules, **dict.fromkeys(Rules.__slots__, ...))),
        **{
            name: draw(sometimes(moments))
            for name in ("start", "data_date", "must_finish_by", "stored_finish")
        },
    )
    assume(not any(fault.fatal for fault in faults(schedule)))
    return schedule


@settings(max_examples=150)
@given(schedules(), moments)
def test_a_schedule_without_fatal_faults_has_a_sound_forecast(schedule, as_of):
    result = forecast(schedule, as_of)
    spread = finish_range(schedule, as_of, as_of.date(), {"utility": [-2, 0, 9]})

    assert list(result.times) == [step.key for step in schedule.steps]
    assert all(abs(at.year - 2027) <= 1 for times in result.times.values() for at in times[:3])
    assert explain(schedule, result).critical_path == result.critical_path
    assert spread is None or spread.p50 <= spread.p80
    assert STORED.validate_json(STORED.dump_json(schedule)) == schedule
    summaries = {step.parent for step in schedule.steps}
    for step in schedule.steps:
        if step.is_open and step.key not in summaries and step.kind is not StepKind.LEVEL_OF_EFFORT:
            assert as_of == schedule.start or result.times[step.key].finish >= as_of
            assert result.times[step.key].start <= result.times[step.key].finish or step.actual_start


@settings(max_examples=40)
@given(schedules(), moments)
def test_a_simulation_in_which_nothing_varies_gives_the_forecast(schedule, as_of):
    steps = (
        replace(
            step,
            three_point=None,
            as_late_as_possible=False,
            expected=step.expected and (step.expected[1],) * 2,
        )
        for step in schedule.steps
    )
    schedule = replace(schedule, steps=tuple(steps))

    spread = finish_range(schedule, as_of, None, {"utility": [0, 0, 0]})

    assume(spread)
    assert spread.p50 == spread.p80 == forecast(schedule, as_of).finish.date()
