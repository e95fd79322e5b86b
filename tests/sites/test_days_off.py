"""A site's own days off."""

from datetime import date, datetime

import pytest

from bot.model.project import DaysOff
from bot.schedule import forecast, needed_by
from bot.sites import load_site, project_changes
from tests.support import world as cafe
from tests.support.sheets import SITE, problems_of, write_site

TODAY = datetime(2027, 2, 1, 8)


def site_with(folder, days_off, **files):
    return load_site(write_site(folder, f"{SITE}days_off: {days_off}\n", **files))


@pytest.mark.parametrize(
    "written",
    [
        "2027-03-01 to 2027-03-05",
        "[01/03/2027 - 05/03/2027]",
        "[1 Mar 2027..5 Mar 2027]",
        "[{name: Shutdown, from: 2027-03-01, to: 2027-03-05}]",
    ],
)
def test_a_shutdown_moves_the_finish(tmp_path, written):
    site = site_with(tmp_path, written)
    assert site.project.days_off == (DaysOff(date(2027, 3, 1), date(2027, 3, 5)),)
    assert forecast(site.schedule, TODAY).finish.date() == date(2027, 3, 12)  # Without it, 5 March.


def test_a_lead_time_runs_through_a_shutdown_and_is_needed_before_it(tmp_path):
    schedule = "key,title,duration,predecessors\noven,Oven,14 calendar days,\nopen,Fit,5,oven\n"
    site = site_with(tmp_path, "[2027-02-08 to 2027-02-19, 2027-02-23]", schedule=schedule)
    times = forecast(site.schedule, TODAY).times
    assert [times[key].finish.date() for key in ("oven", "open")] == [date(2027, 2, 14), date(2027, 3, 1)]
    assert needed_by(site.schedule, TODAY, date(2027, 2, 26))["oven"] == date(2027, 2, 4)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("2027-12-24 to 2027-01-03", "cannot run from 24 Dec 2027 to 3 Jan 2027"),
        ("[24 December]", "is not a whole date"),
        ("[{to: 2027-12-24}]", "from is missing"),
    ],
)
def test_a_fault_names_its_line(tmp_path, written, words):
    (problem,) = problems_of(site_with, tmp_path, written)
    assert problem.startswith("site.yaml, line 16: ") and words in problem


def test_a_change_is_listed(tmp_path):
    old, new = load_site(write_site(tmp_path)).project, site_with(tmp_path, "2027-03-01").project
    assert project_changes(old, new) == ("The project: days off changed from none to 1 Mar 2027.",)


def test_nobody_is_chased_during_a_shutdown(new_world):
    world = new_world()
    folder = cafe.write_site(world.folder / "cafe", sending="live")
    with (folder / "site.yaml").open("a") as file:
        file.write("days_off: 2027-03-01 to 2027-03-05\n")
    world.add(site=folder)
    world.run()
    world.days(6)
    assert not world.outside
    world.days(1)
    assert [mail["To"].addresses[0].addr_spec for mail in world.outside] == ["orders@ovens.example"]
