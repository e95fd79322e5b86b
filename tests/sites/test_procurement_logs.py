"""Logs of orders, whose dates have headings of their own; and word of the dates that go unused."""

from datetime import date, datetime

import pytest

from bot.model.schedule import Constraint, ConstraintType, Status
from bot.schedule import forecast
from bot.sites import load_site, read_schedules
from tests.support.commanding import do, told
from tests.support.sheets import sheet, write_site, write_xlsx

TODAY = datetime(2027, 2, 8, 8)


def finishes(schedule):
    times = forecast(schedule, TODAY).times
    return [times[step.key].finish.date() for step in schedule.steps]


def unused(schedule):
    return " ".join(note for note in schedule.notes if "I do not use the dates" in note)


@pytest.mark.parametrize(
    "header",
    [
        "RFQ No.,Description,PO Issued,Delivery To Site,Lead Time,ROS date,Float",
        "PO No,Item,Date Ordered,Confirmed Delivery Date,Lead time (days),Need Date,Slack",
        "Order No,Equipment,Order placed,Forecast Delivery,Days,Required on Job,Float",
    ],
)
def test_a_log_gives_its_own_dates(tmp_path, header):
    schedule = sheet(
        tmp_path,
        f"{header}\nR-01,Goods lift,2026-11-02,2027-05-03,182,2027-05-10,7\n"
        "R-02,Switchboard,2026-12-01,2027-03-01,90,2027-03-15,14\n",
    )
    assert finishes(schedule) == [date(2027, 5, 3), date(2027, 3, 1)]
    lift = schedule.steps[0]
    assert lift.constraints == (Constraint(ConstraintType.DEADLINE, datetime(2027, 5, 10, 17)),)
    assert (lift.status, lift.references, unused(schedule)) == (Status.IN_PROGRESS, ("R-01",), "")


def test_the_log_is_found_among_tabs_and_its_promise_beats_its_lead_time(tmp_path):
    header = [
        "Item #",
        "Description",
        "Vendor / Sub",
        "PO Date",
        "PO #",
        "Lead Time (wks)",
        "Promised Delivery",
    ]
    path = write_xlsx(
        tmp_path,
        Milestones=[["Milestone", "Date"], ["Energise", date(2027, 9, 1)]],
        Template=[["Task", "Start", "Finish", "Duration", "Predecessors"], ["Type here"]],
        Log=[
            ["Substation"],
            [*header, "Required on Site"],
            [15, "Switchgear", "Brandt", date(2027, 1, 11), "PO-6", 24, date(2027, 7, 2), date(2027, 7, 12)],
        ],
    )
    (schedule,) = read_schedules(path)
    assert finishes(schedule) == [date(2027, 7, 2)]
    assert (schedule.steps[0].performer, schedule.steps[0].references) == ("Brandt", ("PO-6",))
    assert schedule.notes == (
        'plan.xlsx, tab "Milestones": I left this tab out. To have it read instead, name it.',
    )


def test_each_row_goes_by_the_best_date_that_it_has(tmp_path):
    text = """
        Equipment,Date Ordered,Lead Time (weeks),Promised,Revised ETA,Date Delivered
        Chiller,1/15/2027,20,6/4/2027,6/25/2027,
        Doors,1/15/2027,6,5/14/2027,TBC,
        Fans,2/1/2027,20,,,
        Pumps,1/18/2027,8,3/15/2027,,2/5/2027
    """
    expected = [date(2027, 6, 25), date(2027, 5, 14), date(2027, 6, 21), date(2027, 2, 5)]
    assert finishes(sheet(tmp_path, text, "US")) == expected


def test_an_order_still_to_be_placed_waits_for_its_predecessor(tmp_path):
    text = """
        ID,Item,Status,Order Date,Lead time,Predecessors
        1,Submittal,Not started,2027-03-01,14,
        2,Gear,Not started,2027-03-10,2 weeks,1
    """
    assert finishes(sheet(tmp_path, text)) == [date(2027, 3, 15), date(2027, 3, 29)]


@pytest.mark.parametrize(
    "text",
    [
        "Item,Vendor,Required on Site\nSteel,Ironvale,2027-05-14\n",
        "Item,PO Date,Needed by\nSteel,2027-01-14,2027-05-14\n",
    ],
)
def test_the_day_that_it_is_needed_is_no_promise(tmp_path, text):
    schedule = sheet(tmp_path, text)
    (step,) = schedule.steps
    assert step.planned_finish is None and step.constraints[0].at == datetime(2027, 5, 14, 17)
    assert 'I count no time for "Steel"' in schedule.notes[0]


def test_a_deadline_is_the_finish_of_a_list_with_no_other(tmp_path):
    assert finishes(sheet(tmp_path, "Task,Date,Deadline\nSign,2027-02-01,2027-05-14\n")) == [
        date(2027, 5, 14)
    ]


def test_a_delivery_beside_a_tasks_own_dates_does_not_move_it(tmp_path):
    schedule = sheet(tmp_path, "Task,Start,Finish,ETA\nFit oven,2027-03-15,2027-03-19,2027-03-10\n")
    assert finishes(schedule) == [date(2027, 3, 19)] and '"ETA"' in unused(schedule)


def test_ticks_and_amounts_are_not_taken_for_dates(tmp_path):
    schedule = sheet(tmp_path, "key,title,Ordered,Forecast,Required,Due\na,Steel,Yes,45000,12,2027-04-01\n")
    assert finishes(schedule) == [date(2027, 4, 1)] and not schedule.notes


@pytest.mark.parametrize(
    "header",
    [
        "ID;Nom;Date de début;Date de fin;Durée;Avancement;Prédécesseurs",
        "Nr;Vorgang;Startdatum;Enddatum;Dauer;Fortschritt;Vorgänger",
        "ID;Tarea;Fecha de inicio;Fecha de fin;Duración;Avance;Predecesoras",
    ],
)
def test_date_headings_in_other_languages(tmp_path, header):
    rows = "0;Dépose;15/03/2027;19/03/2027;5;0;\n1;Plâtre;22/03/2027;26/03/2027;5;0;0\n"
    assert finishes(sheet(tmp_path, f"{header}\n{rows}"))[1] == date(2027, 3, 26)


def test_dates_under_completed_say_when(tmp_path):
    (step,) = sheet(tmp_path, "Task,Due,Completed\nSign,2027-02-01,2027-02-03\n").steps
    assert (step.status, step.actual_finish) == (Status.DONE, datetime(2027, 2, 3, 17))


@pytest.mark.parametrize(
    "cell",
    ["2027-05-14", "14/05/2027", "5/14", "14.05.27", "Fri 14 May", "May 14 2027", "14-mai-27", "46521"],
)
def test_every_unused_column_of_dates_is_named(tmp_path, cell):
    text = "Task,Days,Ship Date,Cost,Clause,Vendor Date,\n"
    text += f"Lift,5,{cell},45000,1.2.3,TBC,\nPump,5,,,,{cell},2027-01-04\n"
    assert 'under "Ship Date", "Vendor Date" and "column 7".' in unused(sheet(tmp_path, text))


def test_a_site_warns_of_unused_dates(tmp_path):
    folder = write_site(tmp_path, schedule="key,title,duration,Handover\nopen,Opening,5,2027-05-14\n")
    assert any('under "Handover"' in warning for warning in load_site(folder).warnings)


def test_excels_numbers_for_days_are_read_in_a_log(tmp_path):
    (step,) = sheet(tmp_path, "Item,PO Issued,ETA,Required on Site\nSteel,46401,46510,46521\n").steps
    days = (step.actual_start, step.planned_finish, step.constraints[0].at)
    assert [when.date() for when in days] == [date(2027, 1, 14), date(2027, 5, 3), date(2027, 5, 14)]


def test_whoever_mails_the_file_is_told_of_unused_dates(world):
    log = b"Item,Vendor,Lead time,Ex works\nSteel,Ironvale,20,2027-05-14\n"
    assert 'under "Ex works"' in do(world, "NEW Shop", files=[("log.csv", log)])
    assert 'under "Ex works"' in told(world, "UPDATE shop", files=[("log.csv", log.replace(b"05-", b"06-"))])
