"""The habits of other programs' exports."""

import random
from datetime import date, datetime

import pytest

from bot.model.errors import UserError
from bot.model.schedule import Link, LinkType
from bot.schedule import default_as_of, forecast
from bot.sites import read_schedules
from tests.support.sheets import DAY, by_key, problems_of, sheet, write_xlsx

OUTLINE = """\
{},Activity,Duration,Start Date,End date,Predecessors
1,Design,5 days,2027-03-01,2027-03-05,
1.1,Survey,2 days,2027-03-01,2027-03-02,
1.2,Drawings,3 days,2027-03-03,2027-03-05,2
2,Build,10 days,2027-03-08,2027-03-19,
2.1,Walls,5 days,2027-03-08,2027-03-12,3
2.2,Roof,5 days,2027-03-15,2027-03-19,5
3,Finish,5 days,2027-03-22,2027-03-26,
3.1,Paint,5 days,2027-03-22,2027-03-26,6
"""
GANTTPROJECT = """\
ID,Name,Begin date,End date,Duration,Predecessors,Resources
0,Strip out,3/1/27,3/5/27,5,,Ola
1,First fix,3/5/27,3/18/27,10,0-FS=P-1D,Ola
2,Plaster,3/24/27,3/26/27,3,1-FS>P3D,
3,Paint,3/24/27,3/30/27,5,2-SS;0,
"""
XER = """\
ERMHDR\t20.12
%T\tPROJECT
%F\tproj_id\tproj_short_name\tplan_start_date\tlast_recalc_date
%R\t1\tMILL\t{start}\t{start}
%T\tTASK
%F\ttask_id\tproj_id\ttask_code\ttask_name\tstatus_code\ttarget_drtn_hr_cnt\tremain_drtn_hr_cnt
%R\t1\t1\tA10\tCafé “front”\tTK_NotStart\t80\t80
%T\tOBS
%F\tobs_name
%R\t~
%E
"""


def finish(schedule):
    return forecast(schedule, default_as_of(schedule)).finish.date()


def xer(tmp_path, start="2027-03-01 08:00", stray=b"~"):
    path = tmp_path / "plan.xer"
    path.write_bytes(XER.format(start=start).encode("cp1252").replace(b"~", stray))
    return read_schedules(path)[0]


@pytest.mark.parametrize("heading", ["N", "ID", "Code", "WBS"])
def test_links_by_row_are_not_taken_for_outline_numbers(tmp_path, heading):
    schedule = sheet(tmp_path, OUTLINE.format(heading))
    titles = {step.key: step.title for step in schedule.steps}
    before = [titles[link.predecessor] for step in schedule.steps for link in step.links]
    assert before == ["Survey", "Drawings", "Walls", "Roof"] and finish(schedule) == date(2027, 3, 26)


def test_links_between_phases_stay_outline_numbers(tmp_path):
    text = "No,Task,Days,After\n1,Design,,\n1.1,Draw,2,\n2,Build,,1\n2.1,Walls,3,\n3,Paint,1,2\n"
    assert by_key(sheet(tmp_path, text))["3"].links == (Link("2"),)


def test_ganttprojects_links_keep_their_types_and_lags(tmp_path):
    schedule = sheet(tmp_path, GANTTPROJECT)
    assert [step.links for step in schedule.steps[1:]] == [
        (Link("0", lag=-DAY),),
        (Link("1", lag=3 * DAY),),
        (Link("2", LinkType.SS), Link("0")),
    ]
    assert finish(schedule) == date(2027, 3, 30) and not schedule.notes


@pytest.mark.parametrize(
    "second",
    ["ID,Name,e-mail,Phone,Role\n0,Ola,ola@crew.example,,Default:0\n", "ID,Name,Due\n9,Pay,3/30/27\n"],
)
def test_a_second_table_is_left_out_with_a_word(tmp_path, second):
    schedule = sheet(tmp_path, f"{GANTTPROJECT}\n\n{second}")
    assert len(schedule.steps) == 4
    assert schedule.notes == ("plan.csv: I left out the second table, which begins on row 8.",)


def test_a_gap_and_the_same_header_go_on_with_the_table(tmp_path):
    assert len(sheet(tmp_path, "Task,Days\nDig,1\n\nTask,Days\nFill,2\n\nTask,3\n").steps) == 3


@pytest.mark.parametrize(
    ("merged", "below"), [(4, ["", "", "", "", "Mon"]), (3, ["", "", "", "days", "Mon"])]
)
def test_a_header_merged_over_two_rows_is_no_step(tmp_path, merged, below):
    header = ["Task", "Start Date", "Due Date", "Length", "Week 1"]

    def merge(tab):
        for column in range(merged):
            tab.merge_range(0, column, 1, column, header[column])

    rows = [header, below, ["Strip out", date(2027, 3, 15), date(2027, 3, 19), 5]]
    (schedule,) = read_schedules(write_xlsx(tmp_path, merge, Plan=rows))
    assert [step.title for step in schedule.steps] == ["Strip out"]


@pytest.mark.parametrize("start", ["2027-3-1 08:00", "2027-3-01 8:00", "2027-3-1 8:00:00", "2027-3-1"])
def test_an_xer_date_needs_no_leading_zeros(tmp_path, start):
    assert finish(xer(tmp_path, start)) == date(2027, 3, 12)


@pytest.mark.parametrize("stray", [b"\xca\xe0\xf2A\x81H", b"\x9d", b"\x00"])
def test_a_stray_byte_in_an_xer_refuses_nothing(tmp_path, stray):
    assert xer(tmp_path, stray=stray).steps[0].title == "Café “front”"


@pytest.mark.parametrize("title", ["憋栋雇梗" * 5, "Ремонт", "é"])
def test_utf8_is_read_as_utf8(tmp_path, title):
    schedule = sheet(tmp_path, f"Task,Days\n{title},2\n")
    assert schedule.steps[0].title == title and not schedule.notes


def test_titles_that_were_saved_garbled_are_pointed_out(tmp_path):
    assert "CSV UTF-8" in sheet(tmp_path, "Task,Days\nCafÃ©,2\n").notes[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("22/03/3027", "is in the year 3027"),
        ("22 March 1027", "is in the year 1027"),
        ("31/02/2027", "is no day or time in the calendar"),
        ("2027-13-01", "is no day or time in the calendar"),
    ],
)
def test_a_bad_date_says_what_is_wrong_with_it(tmp_path, text, words):
    (problem,) = problems_of(sheet, tmp_path, f"Task,Start Date\nDig,15/03/2027\nFill,{text}\n")
    assert problem.startswith(f'plan.csv, row 3: Start Date "{text}" {words}')


def test_any_mix_of_headings_is_refused_or_has_each_date_used_or_named(tmp_path):
    headings = [
        "Start",
        "Finish",
        "Due",
        "ETA",
        "Forecast",
        "Promised",
        "ROS",
        "Deadline",
        "Ordered",
        "Date",
        "Shipped",
        "Completed",
        "PO",
        "Status",
    ]
    dice = random.Random(1)
    for _ in range(300):
        chosen = dice.sample(headings, dice.randint(1, 5))
        days = [datetime(2027, 3, day) for day in sorted(dice.sample(range(1, 29), len(chosen)))]
        try:
            schedule = sheet(tmp_path, f"Task,{','.join(chosen)}\nDig,{','.join(f'{d:%F}' for d in days)}\n")
        except UserError:
            continue
        (step,) = schedule.steps
        own = (step.planned_start, step.planned_finish, step.actual_start, step.actual_finish)
        used = {when.date() for when in (*own, *(each.at for each in step.constraints)) if when}
        notes = " ".join(schedule.notes)
        lost = [
            name
            for name, day in zip(chosen, days, strict=True)
            if day.date() not in used and f'"{name}"' not in notes
        ]
        # In a log, the newest word on the delivery stands in for the others.
        outdated = {
            c.heading for c in schedule.layout.taken if c.meaning in ("promised", "forecast", "shipped")
        }
        assert (
            not lost
            or ({*lost} <= outdated and (step.planned_finish or step.actual_finish))
            or "before it starts" in notes
        ), chosen
