import json

import pytest
from rich.cells import cell_len

from bot.cli import main
from tests.sites.test_xer import link, task, xer
from tests.support.sheets import SCHEDULE, SITE, write_csv, write_site


@pytest.fixture
def inspect(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def run(path, *options, code=0):
        assert main(["inspect", str(path), *options]) == code
        return capsys.readouterr()

    return run


def test_json_gives_the_finish_gate_path_and_float(inspect, tmp_path):
    said = json.loads(inspect(write_site(tmp_path), "--as-of", "2027-02-01", "--json").out)
    assert (said["project"], said["finish"], said["target"]) == ("mill", "2027-03-05T17:00", "2027-04-30")
    assert (said["gate"], said["critical_path"], said["problems"]) == ("main", ["main", "fit", "open"], [])
    assert said["steps"][1] == {
        "key": "oven",
        "title": "Oven delivery",
        "start": "2027-02-01T08:00",
        "finish": "2027-02-19T17:00",
        "float_hours": 40,
    }


def test_the_report_explains_the_date(inspect, tmp_path):
    report = inspect(write_site(tmp_path), "--as-of", "2027-03-22").out
    assert "Mon 26 Apr 2027, 4 days earlier than its target" in report
    assert "Gas main (main), with Vale Gas" in report
    assert "Oven delivery: can slip 5 working days" in report
    assert "loses 1 working day" in report
    assert "One date only" in report


def test_a_range_comes_with_its_basis(inspect, tmp_path):
    (tmp_path / "reference_projects.csv").write_text("name,planned,actual\nA,10,12\nB,10,15\nC,10,10\n")
    report = inspect(write_site(tmp_path), "--as-of", "2027-02-01").out
    assert "P80" in report and "100% chance" in report and "3 reference projects" in report


def test_a_lone_sheet_is_read_as_of_its_first_date_and_compared_with_its_own_finish(inspect, tmp_path):
    text = "id,name,start,finish,predecessors\n1,Dig,2019-03-04,2019-03-08,\n2,Fill,2019-03-11,2019-03-12,1\n"
    assert "Your file says 12 Mar 2019, and so do I" in inspect(write_csv(tmp_path, text)).out


def test_a_country_settles_a_lone_sheets_dates(inspect, tmp_path):
    path = write_csv(tmp_path, "Task,Due\nPermit,02/03/2027\n")
    assert "--country" in inspect(path, code=1).err
    assert "Tue 2 Mar 2027" in inspect(path, "--country", "gb").out


def test_the_timeline_fits_the_terminal_and_its_bars_follow_one_another(inspect, tmp_path):
    path = write_csv(tmp_path, SCHEDULE.replace("Gas main", "\x1b[2J燃气总管" * 9))
    report = inspect(path, "--as-of", "2027-02-01").out
    axis, gas, fit, opening = report.partition("Critical path\n")[2].splitlines()[:4]
    assert {cell_len(line) for line in (axis, gas, fit, opening)} == {80}
    assert cell_len(gas.rpartition("█")[0]) < fit.index("▒") < opening.index("◆")
    assert "\x1b" not in report


def test_a_long_critical_path_is_shortened(inspect, tmp_path):
    rows = "".join(f"{number},1,{number - 1}\n" for number in range(1, 101))
    assert "60 more steps" in inspect(write_csv(tmp_path, f"id,days,predecessors\n{rows}")).out


def test_problems_go_to_standard_error_one_a_line(inspect, tmp_path):
    write_site(tmp_path, SITE.replace("GB", "XX"), SCHEDULE.replace("gas,20,", "gas,20,open"))
    said = inspect(tmp_path, "--json", code=1)
    country, loop = said.err.splitlines()
    assert not said.out and "site.yaml, line 4" in country and "schedule.csv, row" in loop


def test_an_unknown_project_is_told_what_the_file_holds(inspect, tmp_path):
    assert 'It holds "plan"' in inspect(write_csv(tmp_path, SCHEDULE), "--project", "other", code=1).err


@pytest.mark.parametrize(("heading", "warnings"), [("Resource Names", 0), ("Vendor", 1)])
def test_a_lone_files_resources_are_not_taken_for_waits(inspect, tmp_path, heading, warnings):
    path = write_csv(tmp_path, f"ID,Days,Predecessors,{heading}\n1,1,,\n2,1,1,Vale\n3,5,1,\n")
    assert len(json.loads(inspect(path, "--json").out)["problems"]) == warnings


def test_another_projects_activities_are_left_out_of_the_json(inspect, tmp_path):
    path = tmp_path / "depot.xer"
    path.write_text(xer([task("A", 1), task("Pave", 5, proj_id=2)], [link("Pave", "A")]), newline="")
    said = json.loads(inspect(path, "--project", "Depot", "--json").out)
    assert [step["key"] for step in said["steps"]] == said["critical_path"] == [said["gate"]] == ["A"]


@pytest.mark.parametrize(
    ("opening", "as_of", "said"),
    [
        ("2027-02-17", "2027-02-01", "Your file says 17 Feb 2027, and so do I.\n"),
        ("2027-02-19", "2027-02-01", "Your file says 19 Feb 2027; I make it 17 Feb 2027."),
        ("2027-02-17", "2027-03-01", "so do I as of its own date. As things stand I make it 17 Mar 2027."),
    ],
)
def test_the_file_is_compared_at_the_finish_step_though_work_follows_it(
    inspect, tmp_path, opening, as_of, said
):
    schedule = f"""\
key,title,performer,duration,planned_start,planned_finish,predecessors
main,Gas main,gas,10,2027-02-01,2027-02-12,
open,Opening,,3,2027-02-15,{opening},main
snags,Snagging,,,2027-07-05,2027-07-09,open
"""
    report = inspect(write_site(tmp_path, schedule=schedule), "--as-of", as_of).out
    assert said in report and "9 Jul" not in report


def test_a_finish_step_with_no_date_of_its_own_is_not_compared_with_later_work(inspect, tmp_path):
    schedule = """\
key,title,performer,duration,planned_start,planned_finish,predecessors
main,Gas main,gas,10,2027-02-01,2027-02-12,
open,Opening,,0,,,main
snags,Snagging,,,2027-07-05,2027-07-09,open
"""
    assert (
        "Your file says" not in inspect(write_site(tmp_path, schedule=schedule), "--as-of", "2027-02-01").out
    )


def test_an_unused_column_of_dates_is_among_the_things_to_check(inspect, tmp_path):
    report = inspect(write_csv(tmp_path, "Task,Days,Wrap-up\nDig,5,2027-05-14\n")).out
    assert 'I do not use the dates under "Wrap-up"' in report


def test_a_delivery_dated_after_the_day_asked_about_is_named(inspect, tmp_path):
    path = write_csv(tmp_path, "Item,Vendor,Ordered,Delivered\nFans,Airco,2027-01-18,2027-04-22\n")
    assert '"Fans" is still to come' in inspect(path, "--as-of", "2027-03-01").out
    assert "No problems found" in inspect(path, "--as-of", "2027-05-03").out
