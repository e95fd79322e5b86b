"""Needed by is the last day on which a step can come, judged by applying that word as EXPECT and DONE do."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from random import Random

import pytest

from bot.model.fact import Fact, FactKind
from bot.model.schedule import CalendarSpec, Constraint, ConstraintType, Status, StepKind
from bot.schedule import Calendars, forecast, needed_by, with_facts
from bot.schedule.calendars import day_number
from tests.support.schedules import jan, link, plan, promised, step

TODAY = datetime(2027, 1, 4)
CALENDARS = ("", "", "", "calendar", "elapsed", "short")
SHORT_WEEK = CalendarSpec("short", ((), *(((360, 900),),) * 3, (), ((480, 720),), ()))
KINDS = (StepKind.TASK,) * 4 + (StepKind.START_MILESTONE, StepKind.FINISH_MILESTONE)


def some_day(random):
    return jan(4) + timedelta(random.randrange(40))


def some_schedule(random, promises):
    steps = []
    for number in range(random.randint(1, 7)):
        before = random.sample(steps, min(len(steps), random.randint(0, 2)))
        links = (
            link(
                each.key,
                random.choice(["FS", "FS", "FS", "SS", "FF"]),
                random.choice([0, 0, 1, 6, -1]),
                random.choice(CALENDARS),
            )
            for each in before
        )
        deadline = Constraint(ConstraintType.DEADLINE, some_day(random))
        steps.append(
            step(
                f"s{number}",
                random.choice([0, 0.5, 1, 3, 10]),
                *links,
                calendar=random.choice(CALENDARS),
                kind=random.choice(KINDS),
                planned_start=some_day(random).replace(hour=8) if random.random() < 0.2 else None,
                constraints=(deadline,) if random.random() < 0.1 else (),
                expected=(some_day(random).date(),) * 2 if promises and random.random() < 0.4 else None,
            )
        )
    finish_step = ""
    if random.random() < 0.5:
        steps.append(step("end", random.choice([0, 1]), *(each.key for each in steps)))
        finish_step = "end"
    return plan(*steps, finish_step=finish_step, holidays="US", calendars=(SHORT_WEEK,))


def delivered(schedule, key, day, kind=FactKind.EXPECTED):
    fact = Fact(kind, "", step=key, earliest=day, latest=day, date=day)
    return forecast(with_facts(schedule, [fact]), TODAY)


def missed(schedule, result, target):
    late = {s.key for s in schedule.steps for limit in s.constraints if result.times[s.key].finish > limit.at}
    return late | ({"target"} if target and result.finish.date() > target else set())


@pytest.mark.parametrize("promises", [False, True])
def test_delivering_on_the_needed_by_day_never_moves_the_finish(promises):
    for seed in range(400):
        random = Random(seed)
        schedule = some_schedule(random, promises)
        before = forecast(schedule, TODAY)
        target = random.choice([None, before.finish.date() + timedelta(random.randint(-9, 9))])
        given = {each.key: each.expected[1] for each in schedule.steps if each.expected}
        for key, day in needed_by(schedule, TODAY, target).items():
            if key in given and day < given[key]:
                continue  # Its predecessors may rule that day out, and then its promise is lost too.
            for kind in (FactKind.EXPECTED, FactKind.DONE):
                after = delivered(schedule, key, day, kind)
                assert after.finish.date() <= before.finish.date(), (seed, key, kind)
                assert missed(schedule, after, target) <= missed(schedule, before, target), (seed, key, kind)


def test_delivering_a_working_day_later_moves_the_finish_or_misses_a_date():
    for seed in range(400):
        random = Random(seed)
        schedule = some_schedule(random, promises=False)
        before, calendars = forecast(schedule, TODAY), Calendars(schedule)
        target = random.choice([None, before.finish.date() + timedelta(random.randint(-9, 9))])
        needed = needed_by(schedule, TODAY, target)
        for each in schedule.steps:
            later = (needed[each.key] + timedelta(days) for days in range(1, 9))
            day = next(day for day in later if calendars[each.calendar].shifts(day_number(day)))
            after = delivered(schedule, each.key, day)
            moved = after.finish.date() > before.finish.date()
            assert moved or missed(schedule, after, target) or missed(schedule, before, target), (
                seed,
                each.key,
            )


def test_a_milestone_is_needed_the_working_day_before_what_follows_it():
    schedule = plan(step("permit", 0), step("shell", 5), step("fit", 3, "permit", "shell"))
    assert needed_by(schedule, TODAY, None)["permit"] == date(2027, 1, 8)


def test_the_earliest_of_finish_target_and_deadline_counts():
    deadline = (Constraint(ConstraintType.DEADLINE, jan(6)),)
    schedule = plan(
        step("a", 1), step("b", 1, constraints=deadline), step("c", 8), step("d", 2, "a", "b", "c")
    )
    days = [needed_by(schedule, TODAY, date(2027, 1, target)) for target in (29, 12, 5)]
    assert [(each["a"], each["b"]) for each in days] == [
        (date(2027, 1, 13), date(2027, 1, 6)),
        (date(2027, 1, 8), date(2027, 1, 6)),
        (date(2027, 1, 1), date(2027, 1, 1)),
    ]


def test_a_promise_on_the_next_step_does_not_squeeze_its_work():
    schedule = plan(step("oven", 1), step("fit", 5, "oven", expected=promised(22)))
    assert needed_by(schedule, TODAY, None)["oven"] == date(2027, 1, 15)


def test_a_step_that_does_not_lead_to_the_finish_is_needed_when_the_project_ends():
    steps = step("sign", 1), step("hang", 2, "sign"), step("open", 10), step("old", 1, status=Status.DONE)
    needed = needed_by(plan(*steps, finish_step="open"), TODAY, None)
    assert needed == {"sign": date(2027, 1, 13), "hang": date(2027, 1, 15), "open": date(2027, 1, 15)}


def test_a_promise_on_a_round_the_clock_calendar_falls_on_its_own_day():
    schedule = plan(replace(step("cure", 3, expected=promised(12)), calendar="elapsed"))
    assert (
        forecast(schedule, TODAY).finish.date() == needed_by(schedule, TODAY, None)["cure"] == jan(12).date()
    )
