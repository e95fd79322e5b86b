import pytest

from bot.model.errors import UserError
from bot.model.schedule import CalendarSpec, Status
from bot.schedule import faults, forecast
from tests.support.schedules import plan, step


def test_a_cycle_is_named_with_its_path():
    schedule = plan(step("after", 1, "c"), step("a", 1, "c"), step("b", 1, "a"), step("c", 1, "b"))

    (fault,) = faults(schedule)

    assert fault.fatal and "c -> a -> b -> c" in fault.message
    with pytest.raises(UserError, match="c -> a -> b -> c"):
        forecast(schedule)


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        (plan(step("a", 1, "gone")), "follows gone"),
        (plan(step("a", 1), step("a", 2)), "2 steps have the key a"),
        (plan(step("a", 1), finish_step="z"), "finish step z"),
        (plan(step("a", 1, calendar="lunar")), "no calendar 'lunar'"),
        (plan(step("a", 1, calendar="x"), calendars=(CalendarSpec("x", ((),) * 7),)), "no working time"),
        (plan(step("a", 1), holidays="Narnia"), "Narnia"),
        (plan(step("a", -1)), "below zero"),
        (plan(step("all"), step("a", 1, "all", parent="all")), "cycle"),
    ],
)
def test_what_prevents_a_date_is_fatal(schedule, words):
    assert [(words in fault.message, fault.fatal) for fault in faults(schedule)] == [(True, True)]


def test_a_wait_that_leads_nowhere_is_a_warning():
    schedule = plan(step("a", 1), step("meter", 1, performer="utility"), step("tidy", 1), step("end", 1, "a"))

    assert [(fault.step, fault.fatal) for fault in faults(schedule)] == [("meter", False)]


def test_the_last_step_and_a_bare_list_need_no_successors():
    assert not faults(plan(step("a", 1), step("b", 1, "a", performer="town")))
    assert not faults(plan(step("a", 1, performer="town"), step("b", 1, performer="town")))


def test_a_step_done_before_its_predecessor_is_a_warning():
    (fault,) = faults(plan(step("a", 1), step("b", 1, "a", status=Status.DONE)))

    assert (fault.step, fault.fatal) == ("b", False)


def test_many_waits_with_no_successor_are_one_warning():
    waits = (step(f"w{number}", 1, "a", performer="town") for number in range(9))
    (fault,) = faults(plan(step("a", 1), *waits))

    assert fault.message.startswith("9 waits have no successor")
