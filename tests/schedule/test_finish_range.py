from datetime import date

import pytest

from bot.model.schedule import ReferenceProject, Status
from bot.schedule import finish_range
from tests.support.schedules import DAY, plan, promised, step

WAIT = plan(step("a", 5, performer="utility"))


def test_no_basis_gives_no_range():
    assert finish_range(WAIT, None, None) is None
    assert finish_range(plan(step("a", 5, expected=promised(12))), None, None) is None
    assert finish_range(plan(step("a", 5, status=Status.DONE, three_point=(1, 2, 3))), None, None) is None


def test_too_small_a_sample_is_no_basis():
    assert finish_range(WAIT, None, None, {"utility": [5, 9]}, [ReferenceProject("One", 10, 20)]) is None


def test_a_stated_range_is_spread_over_its_working_days():
    result = finish_range(plan(step("a", 5, expected=promised(11, 19))), None, date(2027, 1, 12))

    assert (result.p50, result.p80) == (date(2027, 1, 14), date(2027, 1, 18))
    assert result.chance == pytest.approx(2 / 7, abs=0.03)
    assert result.basis == ("1 step with a stated range of dates",)


def test_three_points_follow_the_triangular_distribution_and_repeat():
    schedule = plan(step("a", 5, three_point=(5 * DAY, 5 * DAY, 15 * DAY)))

    result = finish_range(schedule, None, date(2027, 1, 15))

    assert result.chance == pytest.approx(0.75, abs=0.03)
    assert result == finish_range(schedule, None, date(2027, 1, 15))


def test_parallel_risks_multiply():
    steps = [step(key, 5, three_point=(0, 5 * DAY, 10 * DAY)) for key in "ab"]

    assert finish_range(plan(*steps), None, date(2027, 1, 8)).chance == pytest.approx(0.25, abs=0.03)


def test_a_partys_record_moves_only_its_own_steps():
    result = finish_range(WAIT, None, None, {"utility": [0, 7, 14], "town": [90, 90, 90]})

    assert (result.p50, result.p80, result.chance) == (date(2027, 1, 15), date(2027, 1, 22), None)
    assert result.basis == ("utility's record on 3 past dates",)


def test_reference_projects_stretch_the_time_that_is_left():
    references = [ReferenceProject("Past", 100, actual) for actual in (100, 200, 300)]

    result = finish_range(plan(step("a", 10, calendar="calendar")), None, None, references=references)

    assert (result.p50, result.p80) == (date(2027, 1, 22), date(2027, 2, 1))
    assert result.basis == ("3 reference projects, which took 100% to 300% of the time planned",)
