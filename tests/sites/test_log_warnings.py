"""What a log leaves out is named if it could matter, and only then."""

from datetime import date

import pytest

from bot.sites import read_schedules
from tests.sites.test_log_layouts import outcomes
from tests.support.sheets import problems_of, sheet, write_csv, write_xlsx

LOG = [
    ["Item", "Vendor", "PO", "Ordered", "ETA", "Need by"],
    ["Doors", "Doorco", "P-41", date(2027, 1, 4), date(2027, 4, 19), date(2027, 5, 3)],
]


def test_columns_that_change_nothing_raise_no_warning(tmp_path):
    text = """
        Item,Vendor,Deposit Paid,At Risk,Submitted,FAT,Ship Plan,ETA,ROS,Install,Last Contact,Notes
        Fans,Airco,Y,True,1/4/27,3/1/27,3/8/27,3/25/27,4/1/27,4/5/27,2/3/27,2/3: not yet on site
        Pumps,Flowco,Y,False,1/4/27,3/1/27,3/8/27,3/29/27,4/1/27,4/5/27,2/3/27,motor received at factory
    """
    assert sheet(tmp_path, text, "US").notes == ()


def test_one_warning_covers_the_order_of_day_and_month(tmp_path):
    text = "Item,Vendor,Ordered,ETA,Need by\nFans,Airco,1/2/27,3/4/27,5/4/27\n"
    (note,) = sheet(tmp_path, text, "GB").notes
    assert 'under "Ordered", "ETA" and "Need by", nothing shows whether the day' in note


def test_a_log_with_no_year_is_refused_once(tmp_path):
    text = "Item,Vendor,Ordered,ETA\nFans,Airco,14 Jan,11 March\nPumps,Flowco,8 Jan,19 Feb\n"
    (problem,) = problems_of(sheet, tmp_path, text)
    assert 'the dates under "Ordered" and "ETA" have no year' in problem
    assert [*outcomes(sheet(tmp_path, f"Updated 2027-02-05,,,\n{text}"))] == ["2027-03-11", "2027-02-19"]


def test_a_dated_row_with_no_title_is_named(tmp_path):
    text = "Item,Vendor,ETA,Received\nDoors,Doorco,3/25/27,\n,,,1/25/27\n"
    assert "I left out the dates on row 3" in " ".join(sheet(tmp_path, text, "US").notes)


def test_a_tab_of_what_has_come_joins_the_log_by_its_headings(tmp_path):
    received = [
        ["Item", "Ordered", "Vendor", "Date received"],
        ["Bolts", date(2027, 1, 4), "Ironvale", date(2027, 1, 25)],
    ]
    (schedule,) = read_schedules(write_xlsx(tmp_path, Received=received, Open=LOG))
    assert [*outcomes(schedule)] == ["2027-01-25 done", "2027-04-19"]
    assert [step.performer for step in schedule.steps] == ["Ironvale", "Doorco"]


def test_a_tab_whose_name_alone_says_done_is_left_out_and_named(tmp_path):
    done = [LOG[0], ["Bolts", *LOG[1][1:]]]
    (schedule,) = read_schedules(write_xlsx(tmp_path, Open=LOG, Complete=done))
    assert len(schedule.steps) == 1 and 'tab "Complete": I left this tab out' in schedule.notes[0]


def test_any_tab_with_a_date_beside_an_order_is_named(tmp_path):
    path = write_xlsx(
        tmp_path, Log=LOG, Gate=[["P-41", date(2027, 2, 1)]], Cover=[["As of", date(2027, 2, 5)]]
    )
    (schedule,) = read_schedules(path)
    assert schedule.notes == (
        'plan.xlsx, tab "Gate": I left this tab out. To have it read instead, name it.',
    )


def test_a_clean_log_raises_no_warning_for_what_only_looks_like_news(tmp_path):
    text = """
        Sr,Particulars,Qty,Location,Indent Dt.,Name of Party,PO No. & Dt.,ETA Port,EDD,Status,Remarks
        A,CIVIL WORKS,,,,,,,,,
        1,Bars,1 Set,Level 1/2,25.01.2027,Ambar,VI/311 dt. 28.01.2027,14.03.2027,25.03.2027,Advance paid,
        ,DIV 22/23/26 SERVICES,,,,,,,,,
        2,Pumps,1 Set,Roof,14.01.2027,Flowco,PO-4412 18.01.2027,,14.04.2027,Under mfg.,GA drg. received
        ,Prepared by: N. Rao,,,,,,,,,
    """
    schedule = sheet(tmp_path, text, "GB")
    assert schedule.notes == ()
    assert [step.performer for step in schedule.steps] == ["Ambar", "Flowco"]


def test_a_name_alone_is_named_unless_it_is_plainly_a_heading(tmp_path):
    text = "Item,S/C or Supplier,ETA\nMECHANICAL,,\nFans,Airco,3/25/27\nUPS,,\n"
    (note,) = sheet(tmp_path, text, "US").notes
    assert '"UPS"' in note and "MECHANICAL" not in note
    assert "MECHANICAL" in sheet(tmp_path, text.replace("Fans", "SUPPLY FANS"), "US").notes[0]


@pytest.mark.parametrize("heading, date", [("Promised", "5/14/27"), ("Delivery Date", "4/16/27")])
def test_a_plain_promise_or_one_that_fits_its_lead_time_is_not_doubted(tmp_path, heading, date):
    text = f"Item,Vendor,PO Date,Lead (wks),{heading}\nFans,Airco,1/18/27,10-12,{date}\n"
    assert sheet(tmp_path, text, "US").notes == ()


@pytest.mark.parametrize("start, end", [("Ordered", "Delivered"), ("Submitted", "Returned")])
def test_nothing_has_come_on_a_day_that_is_still_ahead(tmp_path, start, end):
    text = f"Item,Vendor,{start},{end}\nFans,Airco,1/18/27,4/22/27\nPumps,Flowco,1/15/27,2/5/27\n"
    (schedule,) = read_schedules(write_csv(tmp_path, text), "US", today=date(2027, 2, 8))
    assert [*outcomes(schedule)] == ["2027-04-22", "2027-02-05 done"]
    assert f'under "{end}", the date for "Fans" is still to come' in " ".join(schedule.notes)
