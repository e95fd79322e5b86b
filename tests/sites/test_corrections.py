"""The report of which column was taken for what, and corrections to it."""

import json
from datetime import date

import pytest

from bot.cli import main
from bot.model.layout import Corrections, Meaning
from bot.model.schedule import Schedule
from bot.sites import load_site, read_meaning, read_schedules
from bot.store.columns import JsonText
from tests.support.sheets import SITE, problems_of, write_csv, write_site, write_xlsx

LOG = """\
Item,Vendor,PO Date,Lead time,Promised,Install,Cost
Oven,Ember Ovens,2027-01-15,6,,2027-05-20,9000
Hood,Vale Gas,2027-01-15,30,2027-02-15,2027-05-21,800
"""
POLISH = """\
Zamówienia
Nazwa;Dostawca;Kiedy;Potrzebne
Piec;Ember Ovens;14.05.2027;21.05.2027
"""
NO_FINISH = SITE.replace("step: open, ", "")


def read(path, *columns, **others):
    (schedule,) = read_schedules(path, "", Corrections(columns, **others))
    return schedule


def test_the_layout_says_what_was_taken_and_left(tmp_path):
    layout = read(write_csv(tmp_path, LOG)).layout
    assert layout.summary == "a procurement log"
    assert layout.lines() == (
        '"Item": title',
        '"Vendor": who it is from',
        '"PO Date": order date',
        '"Lead time": lead time',
        '"Promised": promised date',
        'Left out: "Install" (dates) and "Cost"',
    )
    assert layout.column("column f") == layout.column("INSTALL") == layout.left[0]


@pytest.mark.parametrize("meaning", Meaning)
def test_each_meaning_is_known_by_the_name_that_is_shown(meaning):
    assert read_meaning(f"the {meaning.label}") is meaning


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        ("Vendor", Meaning.PERFORMER),
        ("is the delivery date", Meaning.PROMISED),
        ("required on site", Meaning.DEADLINE),
        ("needed by", Meaning.DEADLINE),
        ("revised ETA", Meaning.FORECAST),
        ("lead time in weeks", Meaning.LEAD_TIME),
        ("order number", Meaning.REFERENCES),
        ("e-mail", Meaning.ADDRESS),
        ("start date", Meaning.START),
        ("leave it out", Meaning.IGNORE),
        ("not the delivery date", None),
        ("purple", None),
        ("", None),
    ],
)
def test_a_meaning_in_the_users_words(words, meaning):
    assert read_meaning(words) is meaning


def test_corrections_change_the_dates(tmp_path):
    path = write_csv(tmp_path, LOG)
    schedule = read(
        path, ("lead time", "lead time in weeks"), ("Install", "needed by"), ("column E", "ignore")
    )
    assert [step.duration // 480 for step in schedule.steps] == [42, 210]
    assert schedule.steps[0].constraints[0].at.date() == date(2027, 5, 20) and not schedule.notes


def test_a_schedules_columns_are_corrected_too(tmp_path):
    path = write_csv(tmp_path, "Task,Start,Finish,Handover\nFit,2027-03-01,2027-03-05,2027-03-12\n")
    schedule = read(path, ("Handover", "finish"))
    assert schedule.steps[0].planned_finish.date() == date(2027, 3, 12)
    assert [column.heading for column in schedule.layout.left] == ["Finish"]


def test_a_tab_can_be_chosen(tmp_path):
    rows = [["Item", "ETA"], ["Oven", date(2027, 5, 14)]]
    path = write_xlsx(tmp_path, Kitchen=rows, Shop=[rows[0], ["Till", date(2027, 4, 1)]])
    schedule = read(path, tab="shop")
    assert (schedule.steps[0].title, schedule.layout.tab, schedule.layout.other_tabs) == (
        "Till",
        "Shop",
        ("Kitchen",),
    )
    assert problems_of(lambda: read(path, tab="Yard")) == (
        'plan.xlsx: it has no tab "Yard". It has "Kitchen" and "Shop".',
    )


def test_a_correction_must_fit_unless_it_was_made_for_an_earlier_issue(tmp_path):
    path = write_csv(tmp_path, LOG)
    assert 'it has no column "Fitting". It has "Item"' in problems_of(read, path, ("Fitting", "ignore"))[0]
    assert 'what kind of column "purple"' in problems_of(read, path, ("Install", "purple"))[0]
    earlier = read(path, ("Install", "needed by")).layout.corrections
    (later,) = read_schedules(write_csv(tmp_path, LOG.replace("Install", "Fitting")), "", earlier)
    assert not later.steps[0].constraints and 'under "Fitting"' in later.notes[0]


def test_site_yaml_opens_a_log_in_another_language(tmp_path):
    assert (
        '"Nazwa", "Dostawca", "Kiedy"' in problems_of(load_site, write_site(tmp_path, NO_FINISH, POLISH))[0]
    )
    columns = "{Nazwa: title, Dostawca: vendor, Kiedy: promised date, Potrzebne: required on site}"
    site = load_site(write_site(tmp_path, f"{NO_FINISH}schedule:\n  columns: {columns}\n", POLISH))
    (step,) = site.schedule.steps
    assert (step.title, step.performer, step.planned_finish.date()) == ("Piec", "ovens", date(2027, 5, 14))
    assert step.constraints[0].at.date() == date(2027, 5, 21) and not site.warnings


def test_site_yaml_settles_the_order_of_day_and_month(tmp_path):
    folder = write_site(
        tmp_path, f"{NO_FINISH}schedule: {{dates: month first}}\n", "Item,ETA\nOven,03/04/2027\n"
    )
    assert load_site(folder).schedule.steps[0].planned_finish.date() == date(2027, 3, 4)


def test_an_unknown_meaning_in_site_yaml_names_its_line(tmp_path):
    folder = write_site(tmp_path, f"{NO_FINISH}schedule:\n  columns:\n    Install: purple\n", LOG)
    assert problems_of(load_site, folder)[0].startswith("site.yaml, line 18: I do not know what kind")


def test_corrections_are_stored_with_the_schedule(tmp_path):
    schedule, stored = read(write_csv(tmp_path, LOG), ("Install", "needed by")), JsonText(Schedule)
    again = stored.process_result_value(stored.process_bind_param(schedule, None), None)
    assert (again, again.layout) == (schedule, schedule.layout)


def test_inspect_and_add_show_the_columns(tmp_path, capsys, monkeypatch):
    folder = str(write_site(tmp_path, NO_FINISH, LOG))
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GROUNDWORK_ADDRESS", "bot@bakery.example")
    for command in ("inspect", "add"):
        assert main([command, folder]) == 0
        shown = capsys.readouterr().out
        assert '"PO Date": order date' in shown and 'Left out: "Install" (dates)' in shown
    main(["inspect", folder, "--json"])
    column = json.loads(capsys.readouterr().out)["layout"]["columns"][4]
    assert column == {"letter": "E", "heading": "Promised", "meaning": "promised", "holds_dates": True}
