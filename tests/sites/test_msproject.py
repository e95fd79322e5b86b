import contextlib
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model.errors import UserError
from bot.schedule import Calendars, faults, forecast
from bot.schedule.calendars import day_number
from bot.sites.msproject.reader import read_msproject
from tests.support.schedules import DAY, jan, promised


def at(day, hour=17):
    return jan(day, hour).isoformat()


def tag(name, *inside, **fields):
    values = "".join(f"<{key}>{value}</{key}>" for key, value in fields.items())
    return f"<{name}>{values}{''.join(inside)}</{name}>"


def task(uid, days, *links, **fields):
    return tag("Task", *links, **{"UID": uid, "ID": uid, "Duration": f"PT{days * 8}H0M0S"} | fields)


def after(uid, kind=1, lag=0, form=7):
    return tag("PredecessorLink", PredecessorUID=uid, Type=kind, LinkLag=lag, LagFormat=form)


def period(first, last):
    return tag("TimePeriod", FromDate=f"{first}T00:00:00", ToDate=f"{last}T23:59:00")


def days_off(first, last, **fields):
    return tag("Exceptions", tag("Exception", period(first, last), DayWorking=0, **fields))


def project(*tasks, calendar="", calendars="", more="", **fields):
    all_calendars = tag("Calendars", tag("Calendar", calendar, UID=1, Name="Standard"), calendars)
    text = tag(
        "Project", all_calendars, tag("Tasks", *tasks), more, StartDate=at(4, 8), CalendarUID=1, **fields
    )
    return text.replace("<Project>", '<Project xmlns="http://schemas.microsoft.com/project">')


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(text, encoding="utf-8"):
        path = tmp_path_factory.getbasetemp() / "depot.xml"
        path.write_bytes(text.encode(encoding))
        return read_msproject(path)[0]

    return read


@pytest.fixture
def times(read):
    return lambda *tasks, **named: forecast(read(project(*tasks, **named))).times


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_blank_rows_and_the_project_row_are_no_steps(read, encoding):
    schedule = read(
        project(task(0, 9), task(1, 0, IsNull=1), task(7, 1, Name="Café &amp; bar"), Title="Depot"), encoding
    )

    assert (schedule.name, [(step.key, step.title) for step in schedule.steps]) == (
        "Depot",
        [("7", "Café & bar")],
    )


@pytest.mark.parametrize(
    ("link", "finish"),
    [
        (after(1, 0), jan(8)),
        (after(1, 1, 4800), jan(13)),
        (after(1, 2), jan(4, 8)),
        (after(1, 3), jan(5)),
        (after(1, 1, 28800, form=8), jan(12)),
        (after(1, 1, 40, form=19), jan(14)),
        (after(1, 1, -40, form=51), jan(8)),
    ],
)
def test_link_types_and_lag_formats(times, link, finish):
    assert times(task(1, 5), task(2, 2, link))["2"].finish == finish


def test_an_elapsed_duration_runs_through_the_weekend(times):
    assert times(task(1, 5), task(2, 6, after(1), DurationFormat=8))["2"].finish == jan(10)


@pytest.mark.parametrize(
    ("kind", "date", "finish", "slack"),
    [
        (1, "NA", 29, 0),
        (2, at(13, 8), 14, 0),
        (2, at(7, 8), 8, -2),
        (3, at(20), 20, 0),
        (4, at(13, 8), 14, 11),
        (5, at(7, 8), 8, -2),
        (6, at(20), 20, 7),
        (7, at(14), 12, 2),
    ],
)
def test_constraints(times, kind, date, finish, slack):
    result = times(task(1, 5), task(2, 2, after(1), ConstraintType=kind, ConstraintDate=date), task(3, 20))[
        "2"
    ]

    assert (result.finish, result.float_minutes) == (jan(finish), slack * DAY)


def test_links_beat_constraints_in_a_file_that_lets_them(times):
    late = task(2, 2, after(1), ConstraintType=2, ConstraintDate=at(5, 8), Start=at(11, 8))

    assert times(task(1, 5), late)["2"].finish == jan(12)


def test_a_deadline_cuts_slack(times):
    assert times(task(1, 5, Deadline=at(7)))["1"].float_minutes == -DAY


def test_the_outline_passes_a_summarys_links_down(times):
    rows = task(1, 5), task(2, 0, after(1), Summary=1), task(3, 2, OutlineLevel=2), task(4, 1, after(2))

    assert times(*rows)["4"].finish == jan(13)


def test_an_inactive_task_takes_no_time(times):
    result = times(
        task(1, 2),
        task(2, 9, after(1), Active=0),
        task(3, 1, after(2)),
        task(4, 1, Active=0),
        task(5, 1, after(4)),
    )

    assert (result["3"].finish, result["5"].finish) == (jan(6), jan(4))


def test_a_manual_task_that_defies_its_link_stays_put(times):
    assert times(task(1, 5), task(2, 1, after(1), Manual=1, Start=at(5, 8), Finish=at(5)))["2"].finish == jan(
        5
    )


def test_a_manual_task_does_not_hide_a_later_slip(read):
    schedule = read(project(task(1, 5), task(2, 1, after(1), Manual=1, Start=at(13, 8), Finish=at(13))))
    slipped = replace(schedule, steps=(replace(schedule.steps[0], expected=promised(20)), schedule.steps[1]))

    assert (forecast(schedule).finish, forecast(slipped).finish) == (jan(13), jan(21))


@pytest.mark.parametrize(("resume", "finish"), [({}, 8), ({"Resume": at(18, 8)}, 20)])
def test_remaining_work_follows_what_is_done_and_not_the_status_date(times, resume, finish):
    row = task(1, 5, ActualStart=at(4, 8), RemainingDuration="PT24H0M0S", **resume)

    assert times(row, StatusDate=at(13))["1"].finish == jan(finish)


def test_a_levelling_delay_holds_a_task_back(times):
    assert times(task(1, 1, LevelingDelay=28800))["1"].finish == jan(6)


def test_a_split_task_keeps_its_gap(times):
    gap = tag("Assignments", tag("Assignment", tag("TimephasedData", Type=1, Value="PT0H0M0S"), TaskUID=2))

    assert times(task(1, 5), task(2, 2, after(1), Start=at(4, 8), Finish=at(7)), more=gap)["2"].finish == jan(
        14
    )


@pytest.mark.parametrize(
    ("fields", "finish"),
    [({}, 12), ({"CalendarUID": 1}, 12), ({"CalendarUID": 1, "IgnoreResourceCalendar": 1}, 11)],
)
def test_a_resources_leave_is_added_to_the_base_calendars_holidays(times, fields, finish):
    leave = tag("Calendar", days_off("2027-01-05", "2027-01-05"), UID=2, BaseCalendarUID=1)
    crew = tag("Resources", tag("Resource", UID=1, Name="Fitter", CalendarUID=2))
    crew += tag("Assignments", tag("Assignment", TaskUID=1, ResourceUID=1))

    result = times(
        task(1, 5, **fields), calendar=days_off("2027-01-06", "2027-01-06"), calendars=leave, more=crew
    )

    assert result["1"].finish == jan(finish)


def test_a_dated_work_week_adds_a_saturday_morning(times):
    morning = tag("WorkingTimes", tag("WorkingTime", FromTime="08:00:00", ToTime="12:00:00"))
    week = tag(
        "WorkWeek",
        period("2027-01-04", "2027-01-10"),
        tag("WeekDays", tag("WeekDay", morning, DayType=7, DayWorking=1)),
    )

    assert times(task(1, 11), calendar=tag("WorkWeeks", week))["1"].finish == jan(18, 12)


def test_an_exception_in_the_older_form_is_read(times):
    holiday = tag("WeekDays", tag("WeekDay", period("2027-01-05", "2027-01-06"), DayType=0, DayWorking=0))

    assert times(task(1, 3), calendar=holiday)["1"].finish == jan(8)


@pytest.mark.parametrize(
    ("rule", "lost"),
    [
        ({"Type": 2, "Month": 1, "MonthDay": 10}, [(2, 10)]),
        ({"Type": 3, "Month": 0, "MonthItem": 4, "MonthPosition": 2}, [(1, 18)]),
        ({"Type": 4, "MonthDay": 5}, [(1, 5), (2, 5)]),
        ({"Type": 5, "MonthItem": 8, "MonthPosition": 4}, [(1, 29), (2, 26)]),
        ({"Type": 6, "DaysOfWeek": 32, "Period": 3}, [(1, 8), (1, 29), (2, 19)]),
        ({"Type": 7, "Period": 7, "EnteredByOccurrences": 1, "Occurrences": 2}, [(1, 4), (1, 11)]),
    ],
)
def test_recurring_exceptions(read, rule, lost):
    calendar = Calendars(read(project(task(1, 1), calendar=days_off("2027-01-04", "2027-02-28", **rule))))[""]

    found = filter(calendar.is_day_lost, range(day_number(date(2027, 1, 1)), day_number(date(2028, 1, 1))))

    assert list(found) == [day_number(date(2027, *day)) for day in lost]


WHOLE = project(
    task(1, 5, Name="&amp;"), task(2, 2, after(1)), calendar=days_off("2027-01-04", "2027-02-28", Type=4)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not XML"),
        (WHOLE[:-20], "cut short"),
        ('<?xml version="1.0" encoding="klingon"?><Project/>', "not XML"),
        ("<html/>", "not an MS Project"),
        ("<APIBusinessObjects/>", "as XER"),
        (project(), "no tasks"),
        (project(task(3, 1, Duration="long")), "task UID 3: Duration is 'long'"),
        ('<!DOCTYPE Project [<!ENTITY big "text">]>' + WHOLE.replace("&amp;", "&big;"), "entities"),
    ],
)
def test_a_wrong_file_gets_one_message(read, text, words):
    with pytest.raises(UserError, match=f"depot.xml.*{words}"):
        read(text)


@given(
    st.sampled_from([at for at, letter in enumerate(WHOLE) if letter.isdigit()]),
    st.text("09-.e:x", max_size=12),
)
def test_a_damaged_value_gives_a_date_or_a_message(read, position, noise):
    with contextlib.suppress(UserError):
        schedule = read(WHOLE[:position] + noise + WHOLE[position + 1 :])
        assert any(fault.fatal for fault in faults(schedule)) or forecast(schedule, jan(4)).times
