from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model.schedule import Link, LinkType, Status
from bot.sites.dates import BadDate, read_moment
from bot.sites.durations import read_estimate
from tests.support.sheets import DAY, by_key, problems_of, sheet


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-15", "2027/3/15", "20270315", "2027年3月15日", "15/03/2027", "3/15/27", "15.03.27"),
        *("15-Mar-27", "15-Mar-27 A", "15-Mar-27*", "Mar 15 '27", "Mon 3/15/27", "Mo 15.03.27", "46461"),
        *("March 15, 2027 5:00 PM", "Monday 15th March 2027", "15. März 2027", "15 de marzo de 2027"),
        "2027-03-15T17:00:00",
    ],
)
def test_a_date_reads_the_same_however_it_is_spelled(tmp_path, text):
    (step,) = sheet(tmp_path, f'Task,Due\nPermit,"{text}"\n').steps
    assert step.planned_finish == datetime(2027, 3, 15, 17)


@pytest.mark.parametrize("text", ["15 March", "March 2027", "Q3 2027"])
def test_a_partial_date_is_named(tmp_path, text):
    (problem,) = problems_of(sheet, tmp_path, f"Task,Due\nPermit,{text}\n")
    assert problem.startswith(f'plan.csv, row 2: Due "{text}" is not a whole date')


def test_an_ambiguous_date_is_named_not_guessed(tmp_path):
    (problem,) = problems_of(sheet, tmp_path, "Task,Due\nLease,02/02/2027\nPermit,03/04/2027\n")
    assert 'row 3: "03/04/2027" may be 3 April or 4 March' in problem


@pytest.mark.parametrize(
    ("text", "country", "month"),
    [
        ("Task,Due\nPermit,03/04/2027\n", "GB", 4),
        ("Task,Due\nPermit,03/04/2027\n", "US", 3),
        ("Task,Due\nPermit,03/04/2027\nLease,25/04/2027\n", "US", 4),
        ("Task,Due\nPermit,Thu 03/04/2027\n", "", 3),
        ("Task,Due\nPermit,03.04.2027\n", "", 4),
        ("Task,Start,Due,Days\nPermit,03/01/2027,03/04/2027,4\n", "", 3),
    ],
)
def test_the_order_of_day_and_month_comes_from_the_file_then_the_country(tmp_path, text, country, month):
    assert sheet(tmp_path, text, country).steps[0].planned_finish.month == month


def test_dates_in_both_orders_are_refused(tmp_path):
    assert problems_of(sheet, tmp_path, "Task,Due\nPermit,25/04/2027\nLease,04/26/2027\n", "GB")


@given(st.dates(date(1971, 1, 1), date(2068, 1, 1)), st.sampled_from(["%d/%m/%y", "%d-%b-%y", "%b %d, %Y"]))
def test_any_date_survives_being_written(when, pattern):
    assert read_moment(when.strftime(pattern), day_first=True).date() == when


@given(st.text("0123456789/.-: ,'TAPMarmonZ+e", max_size=24) | st.text(max_size=12))
def test_any_text_is_a_plausible_date_or_is_refused(text):
    try:
        year = read_moment(text, day_first=False).year
    except BadDate as error:
        assert text in str(error)
    else:
        assert 1950 <= year < 2200


@given(st.text("0123456789,.-() dwhe/to?", max_size=16))
def test_any_estimate_that_is_read_runs_from_least_to_most(text):
    lengths = [span.minutes() for span in read_estimate(text) or ()]
    assert len(lengths) in (0, 1, 3)
    assert lengths == sorted(lengths)


@pytest.mark.parametrize(
    ("heading", "text", "minutes", "calendar"),
    [
        ("Duration", "5", 5 * DAY, ""),
        ("Duration", "1,5 Tage", 720, ""),
        ("Duration", "1,200", 1200 * DAY, ""),
        ("Duration", "2 wks", 10 * DAY, ""),
        ("Duration", "1 mon", 20 * DAY, ""),
        ("Duration", "4h", 240, ""),
        ("Duration", "3 days?", 3 * DAY, ""),
        ("Duration", "2 edays", 2880, "elapsed"),
        ("Duration", "10 calendar days", 10 * DAY, "calendar"),
        ("Duration (weeks)", "3", 15 * DAY, ""),
        ("Original Duration(h)", "16", 2 * DAY, ""),
        ("Calendar days", "9", 9 * DAY, "calendar"),
    ],
)
def test_a_duration_takes_its_unit_from_the_cell_or_the_heading(tmp_path, heading, text, minutes, calendar):
    (step,) = sheet(tmp_path, f'Task,{heading}\nCure,"{text}"\n').steps
    assert (step.duration, step.calendar) == (minutes, calendar)


@pytest.mark.parametrize(
    ("heading", "text", "days"),
    [
        ("Duration", '"(3, 4, 6)"', (3, 4, 6)),
        ("Duration", "3/4/6", (3, 4, 6)),
        ("Duration", "4-6 weeks", (20, 25, 30)),
        ("Optimistic,Most likely,Pessimistic", "3,4,6", (3, 4, 6)),
    ],
)
def test_a_range_of_durations_is_kept_and_its_likeliest_used(tmp_path, heading, text, days):
    (step,) = sheet(tmp_path, f"Task,{heading}\nCure,{text}\n").steps
    assert (step.three_point, step.duration) == (tuple(DAY * n for n in days), DAY * days[1])


@pytest.mark.parametrize("text", ["-3", "soon", "(6, 4, 3)", "5 parsecs", "9" * 400])
def test_an_unreadable_duration_is_named(tmp_path, text):
    (problem,) = problems_of(sheet, tmp_path, f'Task,Duration\nCure,"{text}"\n')
    assert f'row 2: Duration "{text}" is not a duration' in problem


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("1,A-2", [Link("1"), Link("A-2")]),
        ("1 and A-2", [Link("1"), Link("A-2")]),
        ("1FS-7 days", [Link("1", lag=-7 * DAY)]),
        ("1SS+50%", [Link("1", LinkType.SS, 2 * DAY)]),
        ("1AA+1,5 Tage;staff", [Link("1", LinkType.SS, 720), Link("staff")]),
        ("A-2: FF 5", [Link("A-2", LinkType.FF, 5 * DAY)]),
        ("A-2 (SF)", [Link("A-2", LinkType.SF)]),
        ("staff+2d", [Link("staff", lag=2 * DAY)]),
        ("STAFF FS+15bd", [Link("staff", lag=15 * DAY, calendar="business")]),
        ("1FS+2 edays", [Link("1", lag=2880, calendar="elapsed")]),
        ("Dig, then fill, Hire", [Link("A-2"), Link("staff")]),
        ("1.0", [Link("1")]),
        ("none", []),
        ("0", []),
    ],
)
def test_links_are_read_as_each_tool_writes_them(tmp_path, text, links):
    rows = 'id,name,duration,predecessors\n1,Survey,4,\nA-2,"Dig, then fill",1,\nstaff,Hire,1,\n'
    rows += f'z,End,1,"{text}"\n'
    assert list(by_key(sheet(tmp_path, rows))["z"].links) == links


def test_a_missing_key_with_a_dash_is_not_taken_for_a_lead(tmp_path):
    (problem,) = problems_of(sheet, tmp_path, "id,duration,predecessors\nA,1,\nB,1,A-10\n")
    assert 'row 3: predecessors names "A-10", which is no step' in problem


def test_a_bad_lag_is_named(tmp_path):
    (problem,) = problems_of(sheet, tmp_path, "id,duration,predecessors\nA,1,\nB,1,A FS+3 naps\n")
    assert "link type or lag" in problem


@pytest.mark.parametrize(
    ("heading", "text", "status"),
    [
        ("Status", "Not Started", Status.NOT_STARTED),
        ("Status", "In-Progress", Status.IN_PROGRESS),
        ("Status", "Complete.", Status.DONE),
        ("Status", "canceled", Status.CANCELLED),
        ("% Complete", "40%", Status.IN_PROGRESS),
        ("% Complete", "1%", Status.IN_PROGRESS),
        ("% Complete", "100", Status.DONE),
        ("Completed At", "2027-01-05", Status.DONE),
        ("Active", "No", Status.CANCELLED),
    ],
)
def test_status_comes_from_words_percentages_or_actual_dates(tmp_path, heading, text, status):
    assert sheet(tmp_path, f"Task,Duration,{heading}\nCure,2,{text}\n").steps[0].status is status


def test_an_unknown_status_stops_our_own_sheet_but_is_a_note_in_another_tools(tmp_path):
    (problem,) = problems_of(sheet, tmp_path, "key,duration,status\na,1,dnoe\n")
    assert 'Did you mean "done"?' in problem
    assert '"Amber"' in sheet(tmp_path, "Task,Duration,Status\nCure,1,Amber\n").notes[0]


def test_a_number_that_may_be_a_thousand_or_a_fraction_is_named(tmp_path):
    (problem,) = problems_of(sheet, tmp_path, "Task;Days\nPermit;1.200\n")
    assert 'row 2: Days "1.200" may be 1200 or a fraction' in problem
