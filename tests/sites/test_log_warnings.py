"""What a log leaves out is named if it could matter, and only then."""

from datetime import date

from bot.sites import read_schedules
from tests.sites.test_log_layouts import outcomes
from tests.support.sheets import problems_of, sheet, write_xlsx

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
