"""A site's own days off, given by mail."""

from datetime import date

import pytest

from bot.model.errors import UserError
from bot.workflow.commands.days_off import closing_in, days_in
from tests.support.commanding import approve, do, say
from tests.support.world import LEAD, SCHEDULE, VENDOR, text_of

PAINTING = "NEW Shop\nWe paint, 10 working days"


def read(sentence):
    found = days_in(closing_in(sentence), date(2027, 1, 4), "US")
    return [f"{each.first:%m%d}-{each.last:%m%d}" for each in found]


@pytest.mark.parametrize(
    ("sentence", "days"),
    [
        ("We're closed Feb 15-19", ["0215-0219"]),
        ("The site is closed from Feb 15 through Feb 19 inclusive.", ["0215-0219"]),
        ("Winter shutdown: Dec 21 to Jan 8", ["1221-0108"]),
        ("No work on 15 Feb and 1 March", ["0215-0215", "0301-0301"]),
        ("closed 15 and 19 Feb", ["0215-0215", "0219-0219"]),
        ("We close 26 to 29 March for Easter", ["0326-0329"]),
    ],
)
def test_days_off_as_people_write_them(sentence, days):
    assert read(sentence) == days


@pytest.mark.parametrize(
    "days", ["Feb 15, 16 and 19", "2 weeks", "Feb 15 unless it rains", "except Feb 15", "1 March 2026"]
)
def test_days_that_would_be_half_read_are_refused(days):
    with pytest.raises(UserError):
        read(f"We are closed {days}")


@pytest.mark.parametrize("words", ["DAYS OFF 8 to 12 March", "We're closed March 8-12"])
def test_days_off_move_the_finish_after_a_yes_and_can_be_cleared(new_world, words):
    world = new_world(starters=[LEAD])
    do(world, PAINTING)
    before = world.status("shop")["finish"]
    shown = say(world, words)
    assert world.status("shop")["finish"] == before
    assert "7 days later" in text_of(shown)
    approve(world, shown)
    assert (world.status("shop")["finish"] - before).days == 7
    do(world, "DAYS OFF none")
    assert world.status("shop")["finish"] == before


def test_a_draft_takes_days_off_in_its_lines_and_by_reply(new_world):
    world = new_world(starters=[LEAD])
    shown = say(world, f"{PAINTING}\nWe're closed March 8-9")
    assert "Days off: 8 Mar 2027 to 9 Mar 2027" in text_of(shown)
    world.reply(shown, "Looks good, but we are closed on 10 March")
    world.wait(minutes=5)
    assert world.status("shop")["finish"].date() == date(2027, 3, 17)


def test_a_reissued_schedule_keeps_the_days_off(world):
    before = world.status()["finish"]
    do(world, "DAYS OFF 2 March to 30 June")
    later = world.status()["finish"]
    do(world, "UPDATE", files=[("schedule.csv", SCHEDULE.replace("Fit", "Full fit").encode())])
    assert before < later == world.status()["finish"]


def test_mail_that_was_approved_earlier_waits_out_a_new_day_off(live):
    live.wait(hours=10)
    do(live, "TELL Oven Works the site opens at 7")
    do(live, "DAYS OFF 2 March")
    live.wait(hours=18)
    assert not live.to(VENDOR, "opens at 7")
    live.days(1)
    assert len(live.to(VENDOR, "opens at 7")) == 1
