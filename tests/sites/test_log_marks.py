"""Rows that are struck out or hidden, vendors in section rows, and a log on several tabs."""

from datetime import date

import pytest
import xlsxwriter

from bot.model.layout import Corrections
from bot.model.project import Contact
from bot.sites import read_schedules
from bot.sites.files import read_file
from tests.sites.test_log_layouts import outcomes
from tests.support.sheets import problems_of, sheet, write_csv, write_xlsx

HEADER = ["Item", "Vendor", "PO Date", "Promised", "Revised ETA", "Status"]
OVEN = ["Oven", "Hearth", "2027-01-18", "2027-08-20", "", "Ordered"]
MIXER = ["Mixer", "BakeTech", "2027-01-20", "2027-03-10", "2027-03-24", "Ordered"]


def marked(folder, rows, touch, **options):
    """A cell or a part of one that begins with ~ is struck out."""
    with xlsxwriter.Workbook(folder / "log.xlsx", options) as book:
        tab, struck = book.add_worksheet(), book.add_format({"font_strikeout": True})
        touch(tab)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if isinstance(cell, tuple):
                    parts = (each for p in cell for each in ((struck, p[1:]) if p[0] == "~" else (p,)))
                    tab.write_rich_string(row, column, *parts)
                else:
                    tab.write(row, column, cell.lstrip("~"), struck if cell[:1] == "~" else None)
    (schedule,) = read_schedules(folder / "log.xlsx")
    return schedule


def untouched(tab):
    pass


def test_a_struck_row_is_cancelled_or_stays_done_and_its_successor_has_its_key(tmp_path):
    came = ["~Hood", "Airco", "2027-01-04", "2027-02-01", "", "Delivered"]
    again = [*OVEN[:3], "2027-04-14", "", ""]
    schedule = marked(tmp_path, [HEADER, [f"~{cell}" for cell in OVEN], came, again], untouched)
    assert [*outcomes(schedule)] == ["cancelled", "2027-02-01 done", "2027-04-14"]
    assert schedule.steps[2].key == "oven"
    assert schedule.notes == ('log.xlsx: I count what is struck out as cancelled: "Oven".',)


@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize(
    ("cell", "finish"), [("~2027-03-24", "2027-03-10"), (("~2027-06-01", " 2027-04-15"), "2027-04-15")]
)
def test_a_struck_date_does_not_count(tmp_path, cell, finish, inline):
    schedule = marked(tmp_path, [HEADER, [*MIXER[:4], cell, ""]], untouched, constant_memory=inline)
    assert [*outcomes(schedule)] == [finish]
    assert 'under "Revised ETA", I pass over what is struck out for "Mixer"' in schedule.notes[-1]


def filtered(tab):
    tab.autofilter("A1:F3")
    tab.filter_column("B", "x == BakeTech")
    tab.set_row(1, options={"hidden": True})


@pytest.mark.parametrize(
    ("touch", "oven", "note"),
    [
        (
            lambda tab: tab.set_row(1, options={"hidden": True}),
            "cancelled",
            'hidden rows as cancelled: "Oven"',
        ),
        (filtered, "2027-08-20", 'hidden or filtered out: "Oven"'),
        (lambda tab: tab.set_row(1, options={"hidden": True, "level": 1}), "2027-08-20", ""),
        (lambda tab: tab.set_column("E:E", options={"hidden": True}), "2027-08-20", 'under "Revised ETA"'),
    ],
)
def test_only_a_row_hidden_by_hand_is_out_of_a_log(tmp_path, touch, oven, note):
    schedule = marked(tmp_path, [HEADER, OVEN, MIXER], touch)
    assert [*outcomes(schedule)] == [oven, "2027-03-24"]
    assert note in " ".join(schedule.notes)


def test_in_a_schedule_a_hidden_step_holds_and_a_struck_one_does_not(tmp_path):
    rows = [["ID", "Task", "Duration", "Predecessors"], ["1", "Dig", "5", ""], ["2", "~Pile", "20", "1"]]
    schedule = marked(
        tmp_path, [*rows, ["3", "Pour", "5", "2"]], lambda tab: tab.set_row(1, options={"hidden": True})
    )
    assert [*outcomes(schedule)] == ["2027-02-12", "cancelled", "2027-02-19"]
    assert 'hidden or filtered out: "Dig"' in " ".join(schedule.notes)


SECTIONS = "Item,PO,ETA\n{}\nChairs,11,2027-04-16\nStools,12,2027-04-23\n{}\nLamps,13,2027-03-26\nTotal,,\n"


def vendors(schedule):
    return [step.performer for step in schedule.steps]


@pytest.mark.parametrize(
    "first",
    [
        "Vendor: Marlow Inc,,",
        "Supplier:,Marlow Inc,",
        "Marlow Inc,,",
        "Marlow Inc,,dana@marlow.example",
        "FURNITURE,,\nMarlow Inc,,",
        "Marlow Inc,,\nSeating,,",
    ],
)
def test_a_vendor_in_a_section_row_owes_what_is_under_it(tmp_path, first):
    schedule = sheet(tmp_path, SECTIONS.format(first, "Brightline,,"))
    assert vendors(schedule) == ["Marlow Inc", "Marlow Inc", "Brightline"]
    assert '"Section rows": who it is from' in schedule.layout.lines()
    address = (Contact("", "dana@marlow.example"),) * ("@" in first)
    assert [step.contacts for step in schedule.steps] == [address, address, ()]


def test_a_vendor_may_head_its_items_in_its_own_column(tmp_path):
    text = "Vendor,Email,Item,ETA\nMarlow,dana@marlow.example,,\n,,Chairs,2027-04-16\n,,Stools,2027-04-23\n"
    schedule = sheet(tmp_path, text + "Brightline,,Lamps,2027-03-26\n")
    assert vendors(schedule) == ["Marlow", "Marlow", "Brightline"]
    assert [len(step.contacts) for step in schedule.steps] == [1, 1, 0]


def test_sections_that_may_be_trades_are_vendors_only_if_the_user_says_so(tmp_path):
    def read(first, words):
        path = write_csv(tmp_path, SECTIONS.format(first, "Brightline,,"))
        return read_file(path, "", Corrections((("section rows", words),) if words else ()))[0].schedule

    assert vendors(unsure := read("Marlow,,", "")) == ["", "", ""]
    assert 'say that "Section rows" is the vendor' in " ".join(unsure.notes)
    assert vendors(read("Marlow,,", "the vendors")) == ["Marlow", "Marlow", "Brightline"]
    assert vendors(read("Marlow Inc,,", "ignore")) == ["", "", ""]


def test_tabs_with_the_same_headings_and_other_items_are_one_log(tmp_path):
    header = ["#", "Item", "Vendor", "ETA", "Revised ETA"]
    path = write_xlsx(
        tmp_path,
        Electrical=[["Title"], header, [1, "Generator", "Volt", date(2027, 7, 6)]],
        Mechanical=[
            header,
            [2, "Chiller", "Cool", date(2027, 6, 1), date(2027, 7, 19)],
            [3, "Fan", "Air", "x1"],
        ],
        Archive=[header, [1, "Boiler", "Heat", date(2027, 9, 1)]],
        January=[header, [1, "Generator", "Volt", date(2027, 5, 1)]],
    )
    (schedule,) = read_schedules(path)
    assert [*outcomes(schedule)] == ["2027-07-06", "2027-07-19", "undated"]
    assert [step.key for step in schedule.steps] == ["1", "chiller", "fan"]
    assert schedule.layout.summary == 'a procurement log, on the tabs "Electrical" and "Mechanical"'
    assert schedule.layout.other_tabs == ("Archive", "January")
    assert '"x1" (row 3 of "Mechanical")' in " ".join(schedule.notes)
    assert len(read_file(path, "", Corrections(tab="Electrical"))[0].schedule.steps) == 1


def test_a_log_without_titles_is_refused_and_says_why(tmp_path):
    for text, why in (
        ("Item,Vendor,ETA\n,Volt,2027-07-06\n", 'nothing stands under "Item"'),
        ("Vendor,Email,ETA\nVolt,al@volt.example,2027-07-06\n", "is the title"),
    ):
        assert why in " ".join(problems_of(sheet, tmp_path, text))


def test_item_numbers_are_no_titles(tmp_path):
    text = "Purch.Doc.,Item,Short Text,Vendor,Deliv. Date\n45001,10,Valve,Valvex,2027-05-14\n"
    (step,) = sheet(tmp_path, text).steps
    assert (step.title, step.references) == ("Valve", ("45001",))


def test_a_submittal_that_was_issued_is_with_the_reviewer(tmp_path):
    text = "Title,Originator,Reviewer,Date Issued,Response Due\nDampers,Mechserv,KPA,2027-02-01,2027-02-15\n"
    assert vendors(sheet(tmp_path, text)) == ["KPA"]


@pytest.mark.parametrize(
    ("headings", "part", "whole"),
    [
        (["Qty Ordered", "Qty Rec'd"], ["40", "12"], ["2", "2"]),
        (["Quantity", "Qty Delivered"], ["1,200", "900"], ["2", "3"]),
        (["Qty", "Qty Outstanding"], ["40", "28"], ["2", "0"]),
    ],
)
def test_a_part_delivery_is_still_awaited(tmp_path, headings, part, whole):
    rows = [
        ["Item", "Vendor", "PO Date", "Promised", "Date Received", *headings],
        ["Doors", "Joinery", "2026-11-02", "2027-03-10", "2026-12-14", *part],
        ["Mixer", "BakeTech", "2026-11-02", "2026-12-10", "2026-12-14", *whole],
    ]
    assert [step.is_open for step in marked(tmp_path, rows, untouched).steps] == [True, False]
