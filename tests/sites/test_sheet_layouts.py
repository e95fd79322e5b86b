from datetime import date, datetime

import pytest
import xlsxwriter

from bot.model.schedule import Link, LinkType, Status, StepKind
from bot.schedule import forecast
from bot.sites import read_schedules
from tests.support.sheets import DAY, by_key, problems_of, sheet, write_xlsx

CLEAN = "key,title,duration,predecessors\na,Café façade,2,\nb,Müller’s £5 fee,3,a\n"


@pytest.mark.parametrize(
    "saved",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace(",", separator).encode() for separator in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", ending).encode() for ending in ("\r\n", "\r", "\n\n", ",\n")),
        f"Plan for the shop, second issue\nOwner:,Ada\n\n{CLEAN},,,\n,Total,5,\n".encode(),
        f"sep=;\n{CLEAN.replace(',', ';')}".encode(),
        CLEAN.replace("key,title,duration,predecessors", " ID ,Task_Name,DURATION,Depends on").encode(),
        CLEAN.replace("é", "e\u0301").replace(" f", "\xa0f").rstrip().encode(),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert sheet(tmp_path, saved) == sheet(tmp_path, CLEAN)


def test_another_script_in_a_legacy_encoding_is_pointed_out(tmp_path):
    assert "CSV UTF-8" in sheet(tmp_path, "Task,Days\nМонтаж,2\n".encode("cp1251")).notes[0]


def test_a_bare_list_of_waits_keeps_who_and_the_other_columns(tmp_path):
    schedule = sheet(
        tmp_path,
        """
        What,Vendor,Email,Due
        Waits on others,,,
        Gas main,Vale Gas,connect@gas.example,2027-03-13
        Sign permit,Town,,TBD
        """,
    )
    gas, permit = schedule.steps
    assert (gas.key, gas.performer, gas.extra) == (
        "gas-main",
        "Vale Gas",
        (("Email", "connect@gas.example"),),
    )
    assert permit.planned_finish is None
    assert forecast(schedule, datetime(2027, 3, 1)).finish == datetime(2027, 3, 13, 17)
    heading, unlinked, undated = schedule.notes
    assert "Waits on others" in heading and "list of dates" in unlinked and "Sign permit" in undated


def test_a_wait_whose_date_is_still_unknown_is_kept(tmp_path):
    assert len(sheet(tmp_path, "Task,Due\nLease,2027-03-01\nPermit,TBD\n").steps) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Name,Days,Outline Level\nShell,9,1\nWalls,2,2\nRoof,3,2\nPaint,1,1\n",
        "Name,Days,WBS\nShell,9,1\nWalls,2,1.1\nRoof,3,1.2\nPaint,1,2\n",
        "Name,Days\nShell,9\n   Walls,2\n   Roof,3\nPaint,1\n",
    ],
)
def test_summary_rows_are_found_by_level_number_or_indent(tmp_path, text):
    steps = sheet(tmp_path, text).steps
    assert [step.parent for step in steps] == ["", "shell", "shell", ""]
    assert (steps[0].kind, steps[0].duration) == (StepKind.SUMMARY, None)


def test_a_row_that_an_indented_one_waits_for_is_no_summary(tmp_path):
    steps = sheet(tmp_path, "id,name,days,predecessors\n1,Order,9,\n2,   Deliver,2,1\n").steps
    assert (steps[0].duration, steps[1].parent) == (9 * DAY, "")


def test_ms_project_keys_are_unique_ids_while_its_links_are_row_ids(tmp_path):
    steps = sheet(tmp_path, "ID,Unique ID,Name,Duration,Predecessors\n1,2,Dig,1,\n2,1,Fill,1,1\n").steps
    assert [(step.key, step.links) for step in steps] == [("2", ()), ("1", (Link("2"),))]


def test_successors_give_the_links_where_there_are_no_predecessors(tmp_path):
    steps = sheet(tmp_path, "id,duration,successors\na,1,b SS+1\nb,1,\n").steps
    assert steps[1].links == (Link("a", LinkType.SS, DAY),)


def test_smartsheet_links_by_position_and_groups_its_rows(tmp_path):
    def group(tab):
        for row in (2, 3):
            tab.set_row(row, None, None, {"level": 1})

    rows = [
        ["Task Name", "Duration", "Predecessors", "% Complete"],
        ["Shell", "5d"],
        ["Walls", "2d", "", 1],
        ["Roof", "3d", 2, 0.25],
        ["Paint", "1d", "1FS +2d"],
    ]
    steps = by_key(read_schedules(write_xlsx(tmp_path, group, Plan=rows))[0])
    assert (steps["roof"].parent, steps["roof"].links) == ("shell", (Link("walls"),))
    assert (steps["walls"].status, steps["roof"].percent_complete) == (Status.DONE, 25)
    assert steps["paint"].links == (Link("shell", lag=2 * DAY),)


def test_p6_writes_two_headers_and_its_links_on_another_tab(tmp_path):
    tasks = [
        ["task_code", "status_code", "task_name", "target_drtn_hr_cnt"],
        ["Activity ID", "Activity Status", "Activity Name", "Original Duration(h)"],
        ["A10", "Not Started", "Dig", 16],
        ["A20", "Not Started", "Fill", 8],
    ]
    links = [
        ["pred_task_id", "task_id", "pred_type", "lag_hr_cnt"],
        ["Predecessor", "Successor", "Relationship Type", "Lag(h)"],
        ["A10", "A20", "SS", -4],
    ]
    (schedule,) = read_schedules(write_xlsx(tmp_path, TASKPRED=links, TASK=tasks))
    assert [(s.duration, s.links) for s in schedule.steps] == [(960, ()), (480, (Link("A10", "SS", -240),))]


def test_asana_links_by_name_and_has_long_ids(tmp_path):
    rows = [
        ["Task ID", "Created At", "Name", "Assignee", "Due Date", "Blocked By (Dependencies)"],
        [1209876543210123, date(2026, 1, 1), "Dig", "Ada", date(2027, 3, 4)],
        [1209876543210124, date(2026, 1, 1), "Fill", "Bo", date(2027, 3, 7), "Dig"],
    ]
    (schedule,) = read_schedules(write_xlsx(tmp_path, About=[["Read me"]], Tasks=rows))
    assert schedule.steps[1].links == (Link("1209876543210123"),)
    assert forecast(schedule).finish == datetime(2027, 3, 7, 17)


def test_a_merged_cell_holds_for_each_row_beside_it(tmp_path):
    rows = [["Task", "Days", "Owner"], ["Dig", 1], ["Fill", 2]]
    path = write_xlsx(tmp_path, lambda tab: tab.merge_range("C2:C3", "Acme"), Plan=rows)
    assert [step.performer for step in read_schedules(path)[0].steps] == ["Acme", "Acme"]


def test_a_broken_formula_is_not_read_as_empty(tmp_path):
    rows = [["Task", "Days"], ["Dig"]]
    path = write_xlsx(tmp_path, lambda tab: tab.write_formula("B2", "=1/0", None, "#DIV/0!"), Plan=rows)
    assert 'row 2: Days "#DIV/0!"' in problems_of(read_schedules, path)[0]


def test_a_row_of_groups_tells_planned_dates_from_actual_ones(tmp_path):
    text = ",Actual,,Planned,\nTask,Start,Finish,Start,Finish\nDig,2027-03-02,,2027-03-01,2027-03-05\n"
    (step,) = sheet(tmp_path, text).steps
    assert (step.planned_start.day, step.actual_start.day, step.planned_finish.day) == (1, 2, 5)


def test_the_data_date_is_read_from_above_the_header(tmp_path):
    assert sheet(tmp_path, "Data Date:,04-Jan-27\nTask,Days\nDig,1\n").data_date == datetime(2027, 1, 4, 8)


def test_every_problem_is_listed_at_once_with_its_row(tmp_path):
    text = """
        Plan

        key,title,duration,planned_start,planned_finish,predecessors
        dig,Dig,long,,,fill
        fill,Fill,1,,,dig
        pave,Pave,1,2027-03-05,2027-03-01,
        dig,Dig again,1,,,
        seed,Seed,1,,,pavee,dig
        """
    problems = problems_of(sheet, tmp_path, text)
    for row, words in [(4, "duration"), (6, "before it starts"), (7, "also on row 4"), (8, "more cells")]:
        assert any(f"plan.csv, row {row}: " in problem and words in problem for problem in problems)
    assert any('Did you mean "pave"?' in problem for problem in problems)
    assert "dig" in problems[-1] and "fill" in problems[-1]


@pytest.mark.parametrize("header", ["Activity,Description", "Task,Task Name", ",Work package"])
def test_the_column_that_links_name_holds_the_keys(tmp_path, header):
    steps = sheet(tmp_path, f"{header},Time,Preceded by\nA,Dig,2,-\nB,Fill,1,A\n").steps
    assert [(s.key, s.title, s.links) for s in steps] == [("A", "Dig", ()), ("B", "Fill", (Link("A"),))]


def test_day_numbers_are_not_taken_for_dates(tmp_path):
    schedule = sheet(tmp_path, "Task,Duration,Early Start\nDig,2,0\nFill,1,2\n")
    assert schedule.steps[1].planned_start is None
    assert "Early Start holds numbers, not dates" in schedule.notes[0]


def test_a_templates_empty_rows_are_no_steps(tmp_path):
    text = "No,Task,Start,End,Days\n1,Dig,2027-03-01,2027-03-02,2\n2,,,1/0/1900,0\nInsert rows above,,,,\n"
    assert [step.title for step in sheet(tmp_path, text).steps] == ["Dig"]


def test_links_that_p6_lists_without_a_type_take_it_from_the_dates(tmp_path):
    schedule = sheet(
        tmp_path,
        """
        Activity ID,Activity Name,Original Duration,Start,Finish,Predecessors
        A10,Dig,10,01-Mar-27 A,12-Mar-27,
        A20,Fill,10,03-Mar-27,16-Mar-27,A10
        """,
    )
    assert schedule.steps[1].links == (Link("A10", LinkType.SS),)
    assert forecast(schedule).finish == datetime(2027, 3, 16, 17)


def test_a_manually_scheduled_task_stays_where_it_was_put(tmp_path):
    schedule = sheet(
        tmp_path,
        """
        ID,Task Mode,Name,Duration,Start,Predecessors
        1,Auto Scheduled,Dig,5 days,2027-03-01,
        2,Manually Scheduled,Fill,5 days,2027-03-02,1
        """,
    )
    assert forecast(schedule).finish == datetime(2027, 3, 8, 17)


@pytest.mark.parametrize(
    "headings", ["Predecessor 1,Predecessor 2", "Predecessors,", "Blocked by,Blocked by"]
)
def test_predecessors_may_have_a_column_each(tmp_path, headings):
    plan = sheet(tmp_path, f"ID,Name,Days,{headings}\n1,Dig,5,,\n2,Order,9,,\n3,Lay,5,1,2\n")
    assert plan.steps[2].links == (Link("1"), Link("2"))


def test_a_column_of_link_types_is_known_by_its_cells(tmp_path):
    plan = sheet(tmp_path, "ID,Name,Days,Predecessor,Type,Lag\n1,Dig,5,,,\n2,Lay,5,1,SS,2\n")
    assert plan.steps[1].links == (Link("1", LinkType.SS, 2 * DAY),)


def test_a_column_of_lags_that_is_not_read_is_pointed_out(tmp_path):
    plan = sheet(tmp_path, "ID,Name,Days,Predecessor 1,Lag 1\n1,Dig,5,,\n2,Lay,5,1,2\n")
    assert '"Lag 1"' in plan.notes[0]


@pytest.mark.parametrize(("unit", "days"), [("weeks", 10), ("m", 2)])
def test_a_column_of_units_is_applied_to_durations(tmp_path, unit, days):
    assert sheet(tmp_path, f"Unit,Task,Duration\n{unit},Dig,2\n").steps[0].duration == days * DAY


def test_a_list_of_what_is_waited_on_and_from_whom_is_read(tmp_path):
    plan = sheet(tmp_path, "Waiting on,From,Expected\nMeter,Vale Gas,2027-03-15\n")
    assert (plan.steps[0].title, plan.steps[0].performer, plan.notes) == ("Meter", "Vale Gas", ())


def test_p6s_mark_on_a_date_shows_what_has_happened(tmp_path):
    plan = sheet(
        tmp_path,
        """
        Activity ID,Activity Name,Original Duration,Start,Finish
        A1,Award,0,04-Jan-27 A,
        A2,Clear,5,04-Jan-27 A,08-Jan-27 A
        A3,Dig,5,11-Jan-27 A,15-Jan-27
        A4,Pour,5,18-Jan-27*,22-Jan-27
        """,
    )
    assert [step.status for step in plan.steps] == ["done", "done", "in_progress", "not_started"]


def test_excels_indents_show_the_summaries(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "plan.xlsx") as book:
        tab = book.add_worksheet()
        tab.write_column("B1", ["Days", 5, 5, 1])
        for row, (title, indent) in enumerate([("Task", 0), ("Shell", 0), ("Roof", 1), ("Open", 0)]):
            tab.write(row, 0, title, book.add_format({"indent": indent}))
    (plan,) = read_schedules(tmp_path / "plan.xlsx")
    assert [step.parent for step in plan.steps] == ["", "shell", ""]


def test_a_tools_task_in_progress_began_on_its_start(tmp_path):
    text = "ID,Start,Finish,% Complete\n1,2027-01-04,2027-01-08,100%\n2,2027-01-11,2027-01-22,50%\n"
    assert forecast(sheet(tmp_path, text)).times["2"].start == datetime(2027, 1, 11, 8)
