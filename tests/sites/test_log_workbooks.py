"""Logs as workbooks, and the people and deadlines in their rows."""

import random
from datetime import date, datetime, timedelta

import pytest

from bot.model.errors import UserError
from bot.model.project import Contact
from bot.schedule import forecast
from bot.sites import load_site, read_schedules
from tests.sites.test_log_layouts import LOGS, TODAY, outcomes
from tests.support.sheets import SITE, problems_of, sheet, write_site, write_xlsx

PAT = Contact("Pat Lee", "pat@kessler.example")


def test_a_merged_heading_covers_its_own_columns_only(tmp_path):
    def merge(tab):
        tab.merge_range("A1:F1", "Long lead items")
        tab.merge_range("A3:A4", "Item")
        tab.merge_range("B3:B4", "Vendor")
        tab.merge_range("C3:D3", "Order")
        tab.merge_range("A5:F5", "Electrical")
        tab.merge_range("B6:B7", "Kessler")

    rows = [[], [], [], ["", "", "No.", "Date", "Forecast", "Required"], []]
    rows += [["Breakers", "", 4410, date(2027, 1, 15), date(2027, 5, 14), date(2027, 6, 1)]]
    rows += [["Relays", "", 4411, date(2027, 1, 15), "mid June", date(2027, 7, 1)]]
    (schedule,) = read_schedules(write_xlsx(tmp_path, merge, Log=rows))
    assert [*outcomes(schedule)] == ["2027-05-14", "2027-06-20"]
    assert [(step.performer, step.references) for step in schedule.steps] == [
        ("Kessler", ("4410",)),
        ("Kessler", ("4411",)),
    ]


def test_the_current_log_is_read_and_the_other_tabs_are_named(tmp_path):
    header = ["Item", "Vendor", "PO Date", "ETA", "ROS"]
    path = write_xlsx(
        tmp_path,
        Cover=[["Project", "Mill"], ["Issued", date(2027, 2, 1)]],
        Vendors=[["Vendor", "Contact", "Email"], ["Kessler", "Pat Lee", PAT.email]],
        Old=[header, ["Breakers", "Kessler", date(2027, 1, 4), date(2027, 4, 1), date(2027, 6, 1)]],
        Log=[header, ["Breakers", "Kessler", date(2027, 1, 4), date(2027, 5, 14), date(2027, 6, 1)]],
    )
    (schedule,) = read_schedules(path)
    assert [*outcomes(schedule)] == ["2027-05-14"]
    assert schedule.layout.summary == 'a procurement log, on the tab "Log"'
    assert schedule.notes == (
        'plan.xlsx, tab "Old": I left this tab out. To have it read instead, name it.',
        'plan.xlsx, tab "Vendors": I take addresses from this tab.',
    )
    assert schedule.steps[0].contacts == (PAT,)


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("Vendor,Contact,E-mail", "Kessler,Pat Lee,PAT@kessler.example"),
        ("Vendor,Contact", "Kessler,Pat Lee <pat@kessler.example>"),
        ("Vendor,Vendor contact info", 'Kessler,"Pat Lee\n(555) 010-0199\npat@kessler.example"'),
        ("Vendor,Contact / Email", "Kessler,pat@kessler.example (Pat Lee)"),
        ("Vendor,Contact,Address", "Kessler,Pat Lee - tel 555-010-0199,mailto:pat@kessler.example"),
        ("Vendor / Contact", "Kessler - Pat Lee - pat@kessler.example"),
        ("Vendor", '"Kessler, Pat Lee, pat@kessler.example"'),
        ("Vendor,Buyer email,Contact", "Kessler,us@owner.example,Pat Lee pat@kessler.example"),
    ],
)
def test_the_contact_and_address_in_one_cell_or_several(tmp_path, headings, cells):
    (step,) = sheet(tmp_path, f"Item,ETA,{headings}\nBreakers,2027-05-14,{cells}\n").steps
    assert (step.performer, step.contacts) == ("Kessler", (PAT,))


def test_a_known_address_ties_a_vendor_to_its_party(tmp_path):
    log = "Item,Vendor,Email,ETA\nOven,Ember Ltd,orders@ovens.example,2027-05-14\n"
    site = load_site(write_site(tmp_path, SITE.replace("step: open, ", ""), log))
    assert site.schedule.steps[0].performer == "ovens"


@pytest.mark.parametrize(
    ("cells", "performer", "contacts"),
    [
        ("2027-02-01,,Under review,Arc Studio,", "Arc Studio", ()),
        ("2027-02-01,,Under review,Arc Studio,Architect", "Arc Studio", ()),
        ("2027-02-01,,Under review,,", "Reviewer", ()),
        ("2027-02-01,2027-02-05,Revise and resubmit,Arc Studio,", "Kessler", (PAT,)),
        ("2027-02-01,2027-02-05,R&R,Arc Studio,Sub", "Kessler", (PAT,)),
        (",,Not submitted,Arc Studio,", "Kessler", (PAT,)),
    ],
)
def test_a_submittal_is_awaited_from_whoever_has_the_ball(tmp_path, cells, performer, contacts):
    header = "Submittal,Subcontractor,Contact,Submitted,Returned,Status,Reviewer,Ball in court"
    (step,) = sheet(tmp_path, f"{header}\nBreakers,Kessler,Pat Lee <{PAT.email}>,{cells}\n").steps
    assert (step.is_open, step.performer, step.contacts) == (True, performer, contacts)


def test_approval_is_needed_a_lead_time_before_the_goods(tmp_path):
    text = "Submittal,Submitted,Due back,Lead time (wks),ROS\nDoors,2027-02-01,2027-02-15,8,2027-05-14\n"
    assert sheet(tmp_path, text).steps[0].constraints[0].at == datetime(2027, 3, 19, 17)


def test_dates_that_nothing_settles_are_refused_by_their_column(tmp_path):
    (problem,) = problems_of(sheet, tmp_path, "Item,Vendor,ETA\nOven,Ember,03/04/2027\n")
    assert 'under "ETA", "03/04/2027" may be 3 April or 4 March' in problem


def test_the_order_of_the_columns_and_the_spelling_of_dates_change_nothing(tmp_path):
    dice = random.Random(1)
    names = [
        ("Item", "Description", "Equipment"),
        ("Vendor", "Supplier name"),
        ("PO Date", "Date ordered", "ORDER PLACED"),
        ("Promised", "Original delivery date", "Committed on site"),
        ("Revised ETA", "Current forecast", "New delivery date"),
        ("R.O.S.", "Need by", "Req'd delivery"),
        ("Install", "Invoice due", "Last update"),
    ]
    for _ in range(150):
        days = [date(2027, 1, 15) + timedelta(dice.randint(40, 300) * bool(n)) for n in range(5)]
        style = dice.choice(["%F", "%d/%m/%Y", "%m/%d/%y", "%d-%b-%y", "%B %d %Y", "%a %d.%m.%Y"])
        columns = [
            *zip(map(dice.choice, names), ["Oven", "Ember", *(f"{day:{style}}" for day in days)], strict=True)
        ]
        dice.shuffle(columns)
        (step,) = sheet(tmp_path, "".join(",".join(row) + "\n" for row in zip(*columns, strict=True))).steps
        read = (step.actual_start, step.planned_finish, step.constraints[0].at)
        assert [when.date() for when in read] == [days[0], days[2], days[3]], columns


def test_a_mangled_log_opens_or_is_refused_in_words(tmp_path):
    dice = random.Random(2)
    texts = [log.partition("\n")[2].partition("-> ")[0] for log in LOGS]
    cells = [cell for text in texts for cell in text.replace('"', "").replace("\n", ",").split(",")]
    opened = 0
    for _ in range(300):
        rows = [line.split(",") for line in dice.choice(texts).replace('"', "").splitlines()]
        for row in dice.choices(rows, k=4):
            at = dice.randrange(len(row))
            row[at : at + dice.randint(0, 2)] = dice.choices(cells, k=dice.randint(0, 1))
            row.append("")
        try:
            schedule = sheet(tmp_path, "".join(",".join(row) + "\n" for row in rows), "US")
            opened += len(forecast(schedule, TODAY).times) == len(schedule.steps)
        except UserError:
            continue
    assert opened > 100
