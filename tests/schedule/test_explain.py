from bot.schedule import explain, forecast
from tests.support.schedules import jan, plan, promised, step


def explained(schedule, as_of=None):
    return explain(schedule, forecast(schedule, as_of))


def test_the_runner_up_is_the_chain_with_the_least_room():
    result = explained(
        plan(step("a", 10), step("b", 3), step("c", 4, "b"), step("d", 1), step("end", 1, "a", "c", "d"))
    )

    assert (result.gate, result.runner_up, result.margin_days) == ("a", ("b", "c"), 3)


def test_work_that_cannot_move_the_finish_step_is_no_runner_up():
    result = explained(plan(step("end", 5), step("snags", 1, "end"), finish_step="end"))

    assert (result.runner_up, result.margin_days) == ((), None)


def test_a_holiday_between_two_critical_steps_is_counted_once():
    schedule = plan(step("a", 10), step("b", 3, "a"), holidays="US")

    assert explained(schedule).holiday_days == 1
    assert explained(schedule, jan(19, 8)).holiday_days == 0


def test_a_file_without_a_finish_is_not_compared():
    assert explained(plan(step("a", 5))).agreement == ""


def test_agreement_is_said():
    assert (
        explained(plan(step("a", 5), stored_finish=jan(8))).agreement
        == "Your file says 8 Jan 2027, and so do I."
    )


def test_a_promise_made_since_is_no_disagreement():
    said = explained(plan(step("a", 5, expected=promised(20)), stored_finish=jan(8))).agreement

    assert "so do I as of its own date" in said and "20 Jan 2027" in said


def test_disagreement_names_the_first_step_that_differs():
    steps = (
        step("c", 1, "b", stored_finish=jan(12)),
        step("b", 2, "a", stored_finish=jan(11)),
        step("a", 1, stored_finish=jan(4)),
    )

    assert explained(plan(*steps, stored_finish=jan(12))).agreement == (
        "Your file says 12 Jan 2027; I make it 7 Jan 2027. The first step that differs is b (B): "
        "your file finishes it on 11 Jan 2027, I on 6 Jan 2027."
    )
