"""A reply that corrects how a log was read."""

import re

import pytest

from tests.support.commanding import do, say, waits
from tests.support.world import LEAD, text_of

LOG = b"""Item,Vendor,Email,PO #,Promised,Xyz,Required on site,Abc,Qrs
Switchboard,Voltmere,al@voltmere.example,88213,2027-04-12,2027-04-26,2027-05-10,2027-04-20,Volt Two
Goods lift,Apex Lifts,mia@apex.example,88214,2027-05-03,2027-05-17,2027-05-24,soon,Apex Two
"""


@pytest.fixture
def fresh(new_world):
    return new_world(starters=[LEAD])


def replied(world, words, log=LOG):
    [answer] = world.reply(say(world, "NEW Depot", files=[("log.csv", log)]), words)
    world.wait(minutes=3)
    return text_of(answer)


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("Column F is the promised date, otherwise looks good, go ahead", "04-26"),
        ("column F is ignore\nYES", "04-12"),
        ("Yes, but ignore Xyz and Abc", "04-12"),
        ("Use Xyz instead of Promised. Go ahead.\n\nThanks\nDana", "04-26"),
        ("F is the forecast date, all vendors, yes", "04-26"),
        ("Qrs is the vendor. Yes", "04-12"),
        ("dates are day first, yes", "04-12"),
    ],
)
def test_a_correction_with_a_yes_starts_the_project(fresh, words, due):
    assert "I am starting Depot" in replied(fresh, words)
    assert f"{waits(fresh, 'depot')['switchboard']['forecast']:%m-%d}" == due


@pytest.mark.parametrize(
    "words",
    [
        "Column F is the promised date",
        "Column F is the promised date? Yes",
        "Column F is the promised date, not sure though. Yes",
        "Column F is the promised date maybe. Yes",
        "Column F is probably the promised date. Yes",
        "Column F is the promised date. Yes, once Bob agrees",
        "Column F is the promised date\nColumn Z is the vendor\nYES",
        "Column H is the promised date, go ahead",  # One of its cells is no date.
        "ignore Promised\nYES",  # No date is left.
        "Qrs is the title\nYES",
    ],
)
def test_a_correction_that_leaves_a_doubt_starts_nothing(fresh, words):
    replied(fresh, words)
    assert not fresh.ledger("project.added")


def test_a_sheet_that_was_never_shown_needs_a_yes_of_its_own(fresh):
    words = "Zbozi is the title, Kdo is the vendor\nKdy = promised date\nYES"
    assert "I have not started it yet" in replied(fresh, words, b"Zbozi;Kdo;Kdy\nPec;Oven Works;2027-04-12\n")
    assert not fresh.ledger("project.added")


def test_a_corrected_update_says_that_it_is_not_loaded(fresh):
    do(fresh, "NEW Depot", files=[("log.csv", LOG)])
    shown = say(fresh, "UPDATE", files=[("log.csv", LOG)])
    assert "I have not loaded it yet" in text_of(fresh.reply(shown, "Xyz is the promised date, yes")[0])


@pytest.mark.parametrize(
    ("log", "examples"),
    [
        (LOG, ["Xyz is the promised date", "ignore Required on site"]),
        (b"Item,Vendor,PO #,Promised\nFans,Airco,7001,2027-04-12\n", ["ignore Promised"]),
    ],
)
def test_each_example_of_a_correction_would_change_something(fresh, log, examples):
    shown = " ".join(text_of(say(fresh, "NEW Depot", files=[("log.csv", log)])).split())
    assert re.findall("“(.+?)”", re.search(r"To correct that, .+?”\.", shown)[0]) == examples
