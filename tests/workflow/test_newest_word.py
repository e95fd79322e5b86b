"""Statements are told apart by their words and their mail, and ordered by when they were written."""

import random
from dataclasses import replace
from datetime import UTC, date, timedelta
from zoneinfo import ZoneInfo

import pytest

from bot.store.tables.approvals import Item, ItemKind, ItemState
from bot.store.tables.projects import FactRow, ProjectRow
from bot.workflow.statements.applying import confirm
from tests.support.world import AGENT, BOT, LANDLORD, LEAD, MONDAY, VENDOR, forward_of, text_of

APRIL_30, MARCH_12, JUNE_30 = date(2027, 4, 30), date(2027, 3, 12), date(2027, 6, 30)


def oven(day):
    return f"The oven will be delivered on {day.day} {day:%B}."


def copy_in(world, text, sender=VENDOR, **fields):
    return world.mail(sender, text, to=LEAD, cc=BOT, **fields)


def open_items(world, kind):
    with world.app.store.read() as tx:
        return [item.title for item in tx.find(Item, kind=kind, state=ItemState.OPEN)]


def asks(world):
    return open_items(world, ItemKind.FACT)


def answer(world, words="yes"):
    """To the one open ask about a date, as STATUS lists it."""
    [title] = asks(world)
    [status] = world.mail(LEAD, "STATUS")
    line = next(line for line in text_of(status).splitlines() if title in line)
    number = next(word for word in line.replace(".", " ").split() if word.isdigit())
    world.reply(status, f"{number} {words}")
    world.wait(minutes=2)


def forecast(world, step="oven"):
    return world.wait_for(step)["forecast"]


def test_a_date_given_again_after_another_is_news(world):
    for day in (APRIL_30, MARCH_12):
        copy_in(world, oven(day))
        answer(world)
    world.wait(days=1)
    copy_in(world, oven(APRIL_30))
    assert asks(world) == ["Confirm: Oven delivery expected 30 Apr 2027?"]


def test_the_same_holds_for_three_forwards_in_one_hour(world):
    for day in (APRIL_30, MARCH_12, APRIL_30):
        world.forward(VENDOR, oven(day))
        answer(world)
    assert forecast(world) == APRIL_30


def test_going_back_to_the_confirmed_date_withdraws_the_ask_about_a_slip(world):
    copy_in(world, oven(MARCH_12))
    answer(world)
    copy_in(world, oven(APRIL_30))
    world.wait(minutes=10)
    copy_in(world, oven(MARCH_12))
    assert asks(world) == []


def test_a_correction_stands_whatever_the_zones_of_the_two_mails(world):
    world.wait(hours=10, minutes=30)
    copy_in(world, oven(MARCH_12), at=world.clock.now.astimezone(UTC))
    world.wait(minutes=30)
    copy_in(world, f"Correction: {oven(JUNE_30)}")
    assert asks(world) == ["Confirm: Oven delivery expected 30 Jun 2027?"]


@pytest.mark.parametrize("is_forwarded", [False, True])
def test_a_mail_dated_a_month_ahead_silences_nothing(world, is_forwarded):
    ahead = MONDAY + timedelta(days=31)
    if is_forwarded:
        world.mail(
            LEAD, forward_of(VENDOR, "The oven arrives on Friday.", "Oven", ahead), subject="Fwd: Oven"
        )
    else:
        copy_in(world, "The oven arrives on Friday.", at=ahead)
    assert asks(world) == ["Confirm: Oven delivery expected 5 Mar 2027?"]
    world.wait(hours=1)
    copy_in(world, oven(JUNE_30))
    assert asks(world) == ["Confirm: Oven delivery expected 30 Jun 2027?"]


def test_a_forward_of_a_confirmed_slip_does_not_slip_it_again(world):
    words = "The consent for the flue slips two weeks."
    copy_in(world, words, LANDLORD)
    answer(world)
    world.mail(LEAD, forward_of(LANDLORD, words, "Flue", MONDAY), subject="Fwd: Flue")
    assert (asks(world), forecast(world, "consent")) == ([], date(2027, 4, 16))


def test_a_repeat_keeps_the_ask_that_was_mailed(world):
    copy_in(world, oven(APRIL_30))
    world.wait(hours=1)
    assert copy_in(world, "As I said, the oven arrives on 30 April.") == []
    world.reply(world.last(LEAD, "Confirm:"), "yes")
    world.wait(minutes=2)
    assert forecast(world) == APRIL_30


def test_a_later_date_takes_back_an_unconfirmed_done(world):
    copy_in(world, "The oven was delivered today.")
    world.wait(minutes=5)
    copy_in(world, f"Sorry, wrong customer. {oven(APRIL_30)}")
    assert asks(world) == ["Confirm: Oven delivery expected 30 Apr 2027?"]


def test_refusing_a_misread_date_brings_back_the_one_that_it_replaced(world):
    copy_in(world, oven(APRIL_30))
    world.wait(minutes=5)
    copy_in(world, oven(JUNE_30))
    answer(world, "no")
    assert asks(world) == ["Confirm: Oven delivery expected 30 Apr 2027?"]


@pytest.mark.parametrize("is_from_first_release", [False, True])
def test_confirming_older_word_after_newer_changes_nothing(world, is_from_first_release):
    copy_in(world, "We will give consent for the flue on 23 April.", LANDLORD)
    world.wait(hours=1)
    copy_in(world, "The landlord will give consent for the flue on 16 April.", AGENT)
    with world.app.store.write() as tx:
        row, (older, newer) = tx.one(ProjectRow, "cafe"), tx.find(FactRow)
        for each in (older, newer) if is_from_first_release else ():
            each.fact = replace(each.fact, origin=None)
        assert [confirm(tx, row, each, LEAD) for each in (newer, older)] == [True, False]
    assert forecast(world, "consent") == date(2027, 4, 16)


def test_two_invoices_are_two_to_dos_and_a_copy_is_none(world):
    first, second = (
        "Please pay invoice 1001 for $400 by Friday.",
        "Please pay invoice 2002 for $18,000 by Friday.",
    )
    copy_in(world, first)
    world.forward(VENDOR, first)
    world.forward(VENDOR, second)
    assert len(open_items(world, ItemKind.TODO)) == 2


def test_invoices_that_differ_only_in_their_subjects_are_two(world):
    for number in (1001, 2002):
        world.forward(VENDOR, "Please pay the attached invoice by Friday.", subject=f"Invoice {number}")
    assert len(open_items(world, ItemKind.TODO)) == 2


def test_two_invoices_in_one_mail_are_two(world):
    world.forward(VENDOR, "Please pay invoice 1001 by Friday. Please also pay invoice 2002 by Friday.")
    assert len(open_items(world, ItemKind.TODO)) == 2


@pytest.mark.parametrize("seed", range(12))
def test_the_forecast_follows_the_newest_statement_however_the_mail_arrives(world, seed):
    chance = random.Random(seed)
    zones = [UTC, *map(ZoneInfo, ("America/New_York", "America/Los_Angeles", "Asia/Kolkata", "Asia/Tokyo"))]
    minutes = sorted(chance.sample(range(7, 2 * 24 * 60, 7), 4))
    said = [(MONDAY + timedelta(minutes=m), chance.choice([APRIL_30, MARCH_12, JUNE_30])) for m in minutes]
    arrivals = [
        (*each, way) for each in said for way in chance.sample(["cc", "forward"], chance.randint(1, 2))
    ]
    chance.shuffle(arrivals)
    world.wait(days=2)
    for at, day, way in arrivals:
        zone = chance.choice(zones[way == "forward" :])
        if way == "cc":
            copy_in(world, oven(day), at=at.astimezone(zone))
        else:
            text = forward_of(VENDOR, oven(day), "Oven", at.astimezone(zone))
            world.mail(LEAD, text, subject="Fwd: Oven", at=world.clock.now.astimezone(zone))
        if asks(world) and chance.random() < 0.5:
            answer(world)
    if asks(world):
        answer(world)
    assert forecast(world) == said[-1][1]
