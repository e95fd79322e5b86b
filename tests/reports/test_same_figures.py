"""The finish and "needed by" are right, and the same wherever they are shown."""

from datetime import date, datetime, timedelta

import pytest

from bot.model.wording import day
from tests.support.commanding import do, say, told, waits
from tests.support.world import LEAD, VENDOR, ZONE, text_of

HEADER = "key,title,performer,status,duration,planned_start,planned_finish,predecessors\n"
LATE_PERMIT = f"""{HEADER}permit,Building permit,town,in_progress,,2027-02-01,2027-02-26,
open,Opening,,not_started,5,,,permit
"""
LATE_WITH_FLOAT = f"""{HEADER}permit,Building permit,town,in_progress,,2027-02-01,2027-02-26,
shell,Shell,,in_progress,,2027-02-01,2027-03-15,
open,Opening,,not_started,5,,,permit; shell
"""
SHOP = """NEW Shop
Seat Co owes the chairs by 1 June
We fit out, 5 days, after chairs
Target: 2 July
"""


def tell(world, words):
    """A member's word on a step, confirmed."""
    shown = say(world, words)
    if "Confirm:" in shown["Subject"]:
        world.reply(shown, "yes")
    world.wait(minutes=3)


def finish(world, project="shop"):
    return world.status(project)["finish"].date()


def at(world, day_of_march, hour):
    world.clock.now = datetime(2027, 3, day_of_march, hour, tzinfo=ZONE)
    return world.run()


@pytest.mark.parametrize(
    "lines",
    [
        "Volt owes the generator by 10 March\nWe test, 4 days, after generator and shell",
        "Volt owes the generator by 8 March to 10 March, before test\nWe test, 2 weeks, after shell",
    ],
)
def test_expecting_a_wait_on_its_needed_by_day_keeps_the_finish(world, lines):
    do(world, f"NEW Shop\nBuild Co owes the shell by 26 March\n{lines}")
    before, needed = finish(world), waits(world, "shop")["generator"]["needed_by"]
    assert needed == date(2027, 3, 26)
    tell(world, f"EXPECT generator {day(needed)}")
    assert (waits(world, "shop")["generator"]["forecast"], finish(world)) == (needed, before)
    tell(world, "EXPECT generator 29 March")
    assert finish(world) > before


def test_a_wait_that_slips_past_the_target_is_still_needed_in_time_for_it(world):
    do(world, SHOP)
    tell(world, "EXPECT chairs 2 August")
    assert waits(world, "shop")["chairs"]["needed_by"] == date(2027, 6, 25)
    assert "Promised 2 Aug 2027; needed by 25 Jun 2027" in told(world, "STATUS Shop")


def test_a_new_target_changes_needed_by_at_once_and_it_may_be_past(world):
    assert world.wait_for("consent")["needed_by"] == date(2027, 4, 2)
    do(world, "TARGET 19 March")
    assert world.wait_for("consent")["needed_by"] == date(2027, 2, 18)
    assert world.wait_for("consent")["float_days"] == -31


@pytest.mark.parametrize(
    ("lines", "commands"),
    [
        ("", ["DONE chairs"]),
        ("Lux owes the lamps by 9 March", ["DONE lamps 26 Feb", "DONE chairs"]),
        ("Lux owes the lamps by 9 March", ["CANCEL lamps", "DONE chairs"]),
    ],
)
def test_a_project_is_finished_when_its_last_wait_is_done(world, lines, commands):
    do(world, f"NEW Shop\nSeat Co owes the chairs by 5 March\n{lines}\nTarget: 12 March")
    for command in commands:
        (do if command.startswith("CANCEL") else tell)(world, command)
    at(world, 22, 9)
    assert (finish(world), world.status("shop")["gate"]) == (date(2027, 3, 1), None)
    assert "nothing: all steps are done" in told(world, "STATUS Shop")
    assert "Shop finished 1 Mar 2027" in told(world, "DIGEST Shop")


def test_a_finished_project_opens_again_with_a_new_wait(world):
    do(world, "NEW Shop\nSeat Co owes the chairs by 5 March")
    tell(world, "DONE chairs")
    do(world, "ADD shop: Lux owes the lamps by 9 March")
    assert (finish(world), world.status("shop")["gate"]) == (date(2027, 3, 9), "lamps")


def test_a_late_wait_is_not_called_done_because_another_came_today(world):
    do(world, "NEW Shop\nSeat Co owes the chairs by 5 March\nLux owes the lamps by 26 Feb")
    tell(world, "DONE chairs")
    assert "all steps are done" not in told(world, "STATUS Shop")


def test_a_reminder_gives_the_float_of_its_own_day(new_world):
    world = new_world()
    world.add(schedule=LATE_WITH_FLOAT)
    world.run()
    assert "needed by 15 Mar 2027, so it can slip 10 working days" in text_of(world.last(LEAD, "Town Hall?"))
    at(world, 3, 9)
    reminder = text_of(world.last(LEAD, "Reminder"))
    assert "can slip 8 working days" in reminder
    assert reminder.count("can slip") == 1


def test_an_ask_in_the_digest_gives_the_digests_finish(new_world):
    world = new_world(now=datetime(2027, 3, 5, 9, tzinfo=ZONE))
    world.add(schedule=LATE_PERMIT)
    world.run()
    assert "moves the finish, now 11 Mar 2027" in text_of(world.last(LEAD, "Town Hall?"))
    at(world, 8, 7)
    digest = world.last(LEAD, "Weekly digest")
    assert "finishes 12 Mar 2027" in digest["Subject"]
    assert "moves the finish, now 12 Mar 2027" in text_of(digest)
    assert "now 11 Mar" not in text_of(digest)


def test_target_shows_the_finish_of_the_day_at_a_weekend(new_world):
    world = new_world(now=datetime(2027, 3, 5, 9, tzinfo=ZONE))
    world.add(schedule=LATE_PERMIT)
    world.run()
    world.clock.now += timedelta(days=1)
    assert "12 Mar 2027, on the target" in told(world, "TARGET 12 March")


@pytest.mark.parametrize(
    ("sender", "words", "due"),
    [
        (VENDOR, "Thanks for your patience.", "9 Mar 2027"),
        (LEAD, "SNOOZE oven until 11 March", "11 Mar 2027"),
    ],
)
def test_the_digest_lists_a_chase_whose_quiet_time_ends_that_week(world, sender, words, due):
    world.mail(sender, words)
    at(world, 8, 7)
    digest = text_of(world.last(LEAD, "Weekly digest"))
    assert f"Next: quiet until {due}" in digest and "I draft mail for you to send about Oven" in digest


def test_an_ask_under_status_gives_the_finish_of_the_day_at_a_weekend(new_world):
    world = new_world(now=datetime(2027, 3, 5, 9, tzinfo=ZONE))
    world.add(schedule=LATE_PERMIT)
    world.run()
    world.clock.now += timedelta(days=1)
    status = told(world, "STATUS")
    assert "moves the finish, now 12 Mar 2027" in status
    assert "11 Mar" not in status


def test_a_dry_run_draft_says_what_is_at_stake(new_world):
    world = new_world()
    world.add(schedule=LATE_PERMIT.replace("town", "ovens"))
    world.run()
    assert "moves the finish, now 5 Mar 2027" in text_of(world.last(LEAD, "for you to send"))
