from datetime import date, datetime

import pytest

from bot.model.errors import UserError
from bot.model.fact import Fact, FactKind
from bot.model.schedule import Constraint, ConstraintType, Status, StepKind
from bot.schedule import forecast, with_facts
from bot.schedule.calendars import public_holidays
from tests.support.schedules import DAY, MONDAY, jan, link, plan, promised, step

UNDER_WAY = {"status": Status.IN_PROGRESS, "planned_start": MONDAY, "planned_finish": jan(15)}


@pytest.mark.parametrize(
    ("after", "start", "finish"),
    [
        (link("a"), jan(11, 8), jan(12)),
        (link("a", "FS", 2), jan(13, 8), jan(14)),
        (link("a", "FS", 2, "calendar"), jan(11, 8), jan(12)),
        (link("a", "FS", -1), jan(8, 8), jan(11)),
        (link("a", "SS", 1), jan(5, 8), jan(6)),
        (link("a", "FF", 1), jan(8, 8), jan(11)),
        (link("a", "SF", 4), jan(6, 8), jan(7)),
    ],
)
def test_links_and_lags(after, start, finish):
    assert forecast(plan(step("a", 5), step("b", 2, after))).times["b"][:2] == (start, finish)


def test_float_and_needed_by_come_from_the_finish():
    result = forecast(plan(step("long", 5), step("short", 2), step("end", 1, "long", "short")))

    assert (result.critical_path, result.gate) == (("long", "end"), "long")
    assert result.times["short"][2:] == (jan(8), 3 * DAY)


def test_work_after_the_finish_step_does_not_set_the_date():
    result = forecast(plan(step("open", 5), step("snags", 10, "open"), step("sign", 1), finish_step="open"))

    assert (result.finish, result.critical_path) == (jan(8), ("open",))
    assert (result.times["sign"].late_finish, result.times["open"].float_minutes) == (jan(8), 0)


def test_public_holidays_stop_business_days_only():
    steps = step("office", 11), step("cure", 15, calendar="calendar")
    times = forecast(plan(*steps, holidays="US")).times

    assert (times["office"].finish, times["cure"].finish) == (jan(19), jan(18))


def test_a_planned_start_means_not_before():
    dated = step("b", None, "a", planned_start=jan(11, 8), planned_finish=jan(12))

    assert forecast(plan(step("a", 1), dated)).finish == jan(12)
    assert forecast(plan(step("a", 7), dated)).finish == jan(14)


def test_a_row_with_only_a_finish_is_a_milestone_even_on_a_day_off():
    assert forecast(plan(step("a", planned_finish=jan(9)))).times["a"][:2] == (jan(9), jan(9))


def test_work_in_progress_keeps_its_planned_finish_until_that_passes():
    schedule = plan(step("a", **UNDER_WAY), step("b", 1, "a"))

    assert forecast(schedule, jan(13, 8)).times["a"][:2] == (MONDAY, jan(15))
    assert forecast(schedule, jan(20, 8)).finish == jan(20)


def test_remaining_work_counts_from_the_data_date_and_does_not_drift():
    schedule = plan(step("a", 9, status=Status.IN_PROGRESS, remaining=4 * DAY), data_date=jan(11, 8))

    assert forecast(schedule).finish == forecast(schedule, jan(13, 8)).finish == jan(14)


def test_work_that_has_not_started_is_pushed_by_the_clock():
    assert forecast(plan(step("a", 2)), jan(9)).finish == jan(12)


def test_work_started_out_of_turn_cannot_finish_before_its_predecessor():
    assert forecast(plan(step("a", 15), step("b", None, "a", **UNDER_WAY))).times["b"].finish == jan(22)


def test_a_lag_runs_from_the_actual_finish():
    done = step("a", 5, status=Status.DONE, actual_finish=jan(5))
    result = forecast(plan(done, step("b", 1, link("a", "FS", 5))), jan(7, 8))

    assert (result.finish, result.critical_path, result.gate) == (jan(13), ("a", "b"), "b")
    assert result.times["a"].float_minutes is None


@pytest.mark.parametrize("day", [8, 23, 27])
def test_a_promise_beats_the_plan(day):
    assert forecast(plan(step("a", expected=promised(6, day), **UNDER_WAY))).finish == jan(day)


def test_a_promise_shortens_work_that_follows_a_predecessor():
    result = forecast(plan(step("a", 5), step("b", 10, "a", expected=promised(13))))

    assert (result.finish, result.critical_path) == (jan(13), ("a", "b"))


def test_a_promise_that_a_predecessor_has_overtaken_is_set_aside():
    assert forecast(plan(step("a", 10), step("b", 3, "a", expected=promised(13)))).finish == jan(20)


def test_a_lapsed_promise_slips_day_by_day():
    assert forecast(plan(step("a", 20, expected=promised(13))), jan(15, 8)).finish == jan(15, 8)


def test_a_lapsed_promise_falls_back_to_a_planned_finish_that_is_still_ahead():
    assert forecast(plan(step("a", expected=promised(6), **UNDER_WAY)), jan(8, 8)).finish == jan(15)


def test_a_cancelled_step_takes_no_time_but_keeps_the_order():
    result = forecast(plan(step("a", 2), step("b", 9, "a", status=Status.CANCELLED), step("c", 1, "b")))

    assert (result.finish, result.critical_path) == (jan(6), ("a", "c"))


def test_links_on_a_summary_bind_its_children():
    result = forecast(
        plan(
            step("permit", 2),
            step("works", None, "permit", kind=StepKind.SUMMARY),
            step("dig", 3, parent="works"),
            step("fence", 1, parent="works"),
            step("watch", 1, link("works", "SS")),
            step("open", 1, "works"),
        )
    )

    assert result.times["works"] == (jan(6, 8), jan(8), jan(8), 0)
    assert result.times["watch"].start == jan(6, 8)
    assert result.critical_path == ("permit", "dig", "open")


def test_a_deadline_cuts_float_and_moves_nothing():
    due = Constraint(ConstraintType.DEADLINE, jan(6))

    assert forecast(plan(step("a", 5, constraints=(due,)))).times["a"][1:] == (jan(8), jan(6), -2 * DAY)


def test_a_chain_of_centuries_needs_no_recursion():
    steps = [step("0", 5), *(step(str(number), 5, str(number - 1)) for number in range(1, 6000))]

    assert (forecast(plan(*steps)).finish - jan(8)).days == 5999 * 7


def test_a_schedule_without_dates_needs_a_day_to_count_from():
    with pytest.raises(UserError, match="--as-of"):
        forecast(plan(step("a", 1), start=None))


def said(kind, key="a", **fields):
    return Fact(FactKind(kind), "quote", step=key, **fields)


def test_the_last_word_on_a_step_holds():
    facts = [said("expected", latest=date(2027, 1, day)) for day in (29, 20)]

    assert forecast(with_facts(plan(step("a", 5)), facts)).finish == jan(20)


def test_a_done_step_is_not_reopened_by_a_promise():
    facts = [said("done", date=date(2027, 1, 6)), said("expected", latest=date(2027, 1, 29))]

    assert forecast(with_facts(plan(step("a", 5)), facts), jan(7)).finish == jan(6)


def test_a_late_start_moves_the_finish():
    schedule = plan(step("a", planned_start=MONDAY, planned_finish=jan(8)))
    started = with_facts(schedule, [said("started", date=date(2027, 1, 7))])

    assert forecast(started, datetime(2027, 1, 11)).times["a"][:2] == (jan(7, 8), jan(13))


def test_other_facts_and_unknown_steps_change_nothing():
    schedule = plan(step("a", 5))

    assert with_facts(schedule, [said("request"), said("done", "gone"), said("done", None)]) == schedule


def test_a_country_whose_holidays_are_known_for_fewer_years_prints_no_warning(recwarn):
    assert date(2027, 1, 26) in public_holidays("IN")
    assert not recwarn
