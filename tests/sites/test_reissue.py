from dataclasses import replace
from datetime import date, datetime

from hypothesis import given
from hypothesis import strategies as st

from bot.model.project import Contact, Member, Party, Project, Sending
from bot.model.schedule import BUILT_IN_CALENDARS, Link, Schedule, Status, Step
from bot.schedule import faults
from bot.sites import project_changes, reissue
from tests.support.sheets import DAY, by_key

PROMISE = (date(2027, 3, 12), date(2027, 3, 12))
FIRST = Schedule(
    "Mill",
    (
        Step("main", "Gas main", "gas", duration=20 * DAY),
        Step("oven", "Oven", "ovens", duration=15 * DAY),
        Step("fit", "Fit out", duration=5 * DAY, links=(Link("main"),)),
    ),
)


def edited(key, schedule=FIRST, **values):
    return replace(schedule, steps=tuple(replace(s, **values) if s.key == key else s for s in schedule.steps))


def without(key):
    return replace(FIRST, steps=tuple(step for step in FIRST.steps if step.key != key))


def plus(step, schedule=FIRST):
    return replace(schedule, steps=(*schedule.steps, step))


def test_only_what_the_file_changed_is_applied():
    current = edited("main", expected=PROMISE, status=Status.IN_PROGRESS)
    result = reissue(FIRST, edited("fit", duration=8 * DAY), current)
    assert result.schedule == edited("fit", current, duration=8 * DAY)
    assert result.changes == ("Fit out (fit): now takes 8 days, not 5 days.",)
    assert result.conflicts == ()


def test_a_promise_outlives_a_new_planned_finish_and_the_conflict_is_listed():
    issued = edited("main", planned_finish=datetime(2027, 3, 1, 17))
    result = reissue(FIRST, issued, edited("main", expected=PROMISE))
    assert by_key(result.schedule)["main"].expected == PROMISE
    assert result.conflicts == (
        "Gas main (main): the file now has it finishing on 1 Mar 2027, "
        "but I kept the confirmed finish, 12 Mar 2027.",
    )


def test_a_file_that_catches_up_with_a_promise_is_no_conflict():
    issued = edited("main", planned_finish=datetime(2027, 3, 12, 17))
    assert reissue(FIRST, issued, edited("main", expected=PROMISE)).conflicts == ()


def test_a_confirmed_finish_is_not_reopened():
    current = edited("main", status=Status.DONE, actual_finish=datetime(2027, 2, 1, 17))
    result = reissue(FIRST, edited("main", status=Status.IN_PROGRESS, percent_complete=50.0), current)
    assert result.schedule == current
    assert "status is now in progress, but I kept done" in result.conflicts[0]


def test_the_file_may_finish_what_was_confirmed_as_started():
    result = reissue(FIRST, edited("main", status=Status.DONE), edited("main", status=Status.IN_PROGRESS))
    assert (by_key(result.schedule)["main"].status, result.conflicts) == (Status.DONE, ())


def test_added_and_removed_steps_are_listed():
    issued = plus(Step("sign", "Signage"), without("oven"))
    result = reissue(FIRST, issued, FIRST)
    assert (result.schedule, result.changes) == (issued, ("Added: Signage (sign).", "Removed: Oven."))


def test_a_removed_step_with_a_promise_is_kept():
    result = reissue(FIRST, without("oven"), edited("oven", expected=PROMISE))
    assert by_key(result.schedule)["oven"].expected == PROMISE
    assert "the file no longer has it" in result.conflicts[0]


def test_a_kept_step_keeps_a_calendar_that_the_file_dropped():
    crew = replace(BUILT_IN_CALENDARS[1], key="crew")
    first = replace(edited("oven", calendar="crew"), calendars=(crew,))
    assert reissue(first, without("oven"), edited("oven", first, expected=PROMISE)).schedule.calendars == (
        crew,
    )


def test_links_from_both_sides_hold():
    current = edited("fit", plus(Step("review", "Review")), links=(Link("main"), Link("review")))
    result = reissue(FIRST, edited("fit", links=(Link("oven"),)), current)
    assert by_key(result.schedule)["fit"].links == (Link("oven"), Link("review"))


def test_a_loop_made_by_both_sides_yields_to_the_files_links():
    issued = edited("main", links=(Link("oven"),))
    result = reissue(FIRST, issued, edited("oven", links=(Link("fit"),)))
    assert result.schedule == issued
    assert "cannot both hold" in result.conflicts[0]


def test_a_promise_follows_its_step_when_rows_are_renumbered():
    first = Schedule("Mill", (Step("1", "Gas main"), Step("2", "Oven", links=(Link("1"),))))
    issued = Schedule(
        "Mill", (Step("1", "Survey"), Step("2", "Gas main"), Step("3", "Oven", links=(Link("2"),)))
    )
    result = reissue(first, issued, edited("1", first, expected=PROMISE))
    assert result.schedule == edited("2", issued, expected=PROMISE)
    assert result.renamed == {"1": "2", "2": "3"}


@st.composite
def schedules(draw, confirmed=False):
    keys = draw(st.lists(st.sampled_from("abcde"), min_size=1, unique=True))
    titles = draw(st.permutations("ABCDE") | st.just([key.upper() for key in keys]))
    steps = [
        Step(
            key,
            titles[index],
            duration=draw(st.sampled_from([DAY, 2 * DAY])),
            status=draw(st.sampled_from(Status)),
            links=tuple(Link(before) for before in keys[:index] if draw(st.booleans())),
            expected=draw(st.sampled_from([None, PROMISE])) if confirmed else None,
        )
        for index, key in enumerate(keys)
    ]
    return Schedule("Mill", tuple(steps))


@given(schedules(), schedules(confirmed=True))
def test_loading_the_same_file_again_changes_nothing(previous, current):
    result = reissue(previous, previous, current)
    assert (by_key(result.schedule), result.changes, result.conflicts) == (by_key(current), (), ())


@given(schedules(), schedules())
def test_with_nothing_confirmed_the_result_is_the_new_file(previous, issued):
    result = reissue(previous, issued, previous)
    assert (result.schedule, result.conflicts) == (issued, ())


@given(schedules(), schedules(), schedules(confirmed=True))
def test_no_promise_is_lost_and_the_result_can_be_forecast(previous, issued, current):
    result = reissue(previous, issued, current)
    merged = by_key(result.schedule)
    assert all(merged[result.renamed.get(s.key, s.key)].expected for s in current.steps if s.expected)
    assert not any(fault.fatal for fault in faults(result.schedule))


def test_changes_to_a_project_are_put_in_plain_words():
    gas = Party("gas", "Vale Gas", contacts=(Contact("Desk", "desk@gas.example"),))
    old = Project("mill", "Mill", (Member("Ada", "ada@bakery.example"),), (gas,))
    moved = replace(gas, reached_via="landlord", contacts=(Contact("Bo", "bo@gas.example", senior=True),))
    assert project_changes(old, old) == ()
    assert project_changes(old, replace(old, sending=Sending.LIVE, parties=(moved,))) == (
        "The project: sending changed from dry-run to live.",
        "Vale Gas (gas): route changed from direct to through landlord.",
        "Added to the contacts at Vale Gas: Bo (bo@gas.example); standing: senior.",
        "Removed from the contacts at Vale Gas: desk@gas.example.",
    )
