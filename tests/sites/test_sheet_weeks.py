from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.schedule import forecast
from tests.support.sheets import sheet


def exported(durations, week=range(5), off=(), first=date(2027, 3, 1), hours=("", "")):
    """A chain as a scheduling tool would date it, and each step's last day."""
    days = (first + timedelta(offset) for offset in range(3000))
    working = (day for day in days if day.weekday() in week and day not in off)
    lines, lasts = ["ID,Name,Duration,Start,Finish,Predecessors"], []
    for number, duration in enumerate(durations, 1):
        span = [next(working) for _ in range(duration)]
        lines.append(
            f"{number},Job {number},{duration} days,{span[0]}{hours[0]},{span[-1]}{hours[1]},{number - 1}"
        )
        lasts.append(span[-1])
    return "\n".join(lines), lasts


def finishes(schedule):
    return [times.finish.date() for times in forecast(schedule).times.values()]


@settings(max_examples=60)
@given(
    st.lists(st.integers(1, 25), min_size=1, max_size=12),
    st.sampled_from([range(5), range(6), range(7), (6, 0, 1, 2, 3)]),
)
def test_a_sheet_keeps_its_own_dates_whatever_its_week(tmp_path, durations, week):
    text, lasts = exported([*durations, 7, 8, 9], week)
    assert finishes(sheet(tmp_path, text)) == lasts


def test_days_that_the_dates_leave_out_are_days_off(tmp_path):
    shutdown = [date(2027, 12, 24) + timedelta(offset) for offset in range(10)]
    text, lasts = exported([3, 4, 5, 2, 6, 4], off=[date(2027, 11, 25), *shutdown], first=date(2027, 11, 23))
    schedule = sheet(tmp_path, text)
    assert finishes(schedule) == lasts
    assert "25 Nov 2027" in schedule.notes[0] or "24 Nov 2027" in schedule.notes[0]


def test_a_sheet_that_works_nine_to_six_does_not_spill_into_the_next_day(tmp_path):
    text, lasts = exported([3, 4], hours=(" 09:00", " 18:00"))
    assert forecast(sheet(tmp_path, text)).finish == datetime.fromisoformat(f"{lasts[-1]} 18:00")


def test_dates_win_where_the_durations_count_something_else(tmp_path):
    schedule = sheet(
        tmp_path,
        """
        Task,Start,End,Days
        Dig,2027-03-01,2027-03-04,3
        Fill,2027-03-04,2027-03-19,15
        Pave,2027-03-19,2027-04-11,23
        """,
    )
    assert [day.day for day in finishes(schedule)] == [4, 19, 11]


@pytest.mark.parametrize("country", ["", "US"])
def test_one_row_that_disagrees_with_its_dates_keeps_its_duration(tmp_path, country):
    text, _ = exported([5, 5, 5])
    assert finishes(sheet(tmp_path, f"{text}\n4,Slack,2,2027-03-22,2027-04-30,3", country))[-1].day == 23


def test_one_row_can_run_through_weekends(tmp_path):
    text, _ = exported([5, 6, 7])
    assert finishes(sheet(tmp_path, f"{text}\n4,Cure,14,2027-03-25,2027-04-07,3"))[-1] == date(2027, 4, 7)


def test_a_long_export_keeps_the_dates_of_a_row_that_it_cannot_explain(tmp_path):
    text, _ = exported([5] * 20)
    schedule = sheet(tmp_path, f"{text}\n21,Split,2,2027-07-19,2027-08-31,20")
    assert finishes(schedule)[-1] == date(2027, 8, 31)
    assert '"Split"' in schedule.notes[0]


def test_in_our_own_columns_a_duration_always_holds(tmp_path):
    text = "key,duration,planned_start,planned_finish\ndig,10,2027-03-01,2027-03-02\n"
    assert finishes(sheet(tmp_path, text)) == [date(2027, 3, 12)]


def test_one_row_can_work_saturdays(tmp_path):
    text, _ = exported([5, 6, 7])
    assert finishes(sheet(tmp_path, f"{text}\n4,Crane,4,2027-03-25,2027-03-29,3"))[-1] == date(2027, 3, 29)


def test_steps_that_start_at_midday_show_no_days_off(tmp_path):
    text, _ = exported([5, 5, 5])
    rows = "4,Half,0.5,2027-03-22,2027-03-22,3\n5,Next,3,2027-03-22,2027-03-25,4\n"
    rows += "6,Last,1,2027-03-25,2027-03-26,5"
    schedule = sheet(tmp_path, f"{text}\n{rows}")
    assert (finishes(schedule)[-1], schedule.notes) == (date(2027, 3, 26), ())
