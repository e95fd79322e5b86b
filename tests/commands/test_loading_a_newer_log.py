"""UPDATE with a newer log: what its preview says, and which waiting mail outlives it."""

import pytest

from tests.support.commanding import approve, do, say
from tests.support.world import LEAD, SCHEDULE, SECOND, TOWN, VENDOR, text_of

LOG = """Item,Vendor,Email,PO #,Ordered,Lead time,Promised,Required on site,Delivered
Switchboard,Voltmere,al@voltmere.example,88213,2027-02-15,8-10 weeks,,2027-05-10,
Goods lift,Apex Lifts,mia@apex.example,88214,2027-01-11,,2027-05-03,2027-05-24,
Fans,Airco,jo@airco.example,88215,2027-01-11,,2027-04-05,2027-04-01,
"""
MORE = "Pumps,Flowco,pat@flow.example,88216,2027-02-01,,2027-04-20,2027-04-19,\n"


def previewed(new_world, newer):
    world = new_world(starters=[LEAD])
    do(world, "NEW Depot", files=[("log.csv", LOG.encode())])
    shown = say(world, "UPDATE", files=[("log.csv", newer.encode())])
    approve(world, shown)
    assert world.ledger("schedule.reissued")
    return " ".join(text_of(shown).split())


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("weeks,,", "weeks,2027-04-26,", "Switchboard: now due 26 Apr 2027."),
        ("8-10 weeks", "9 weeks", "Switchboard: now takes 63 calendar days, not 56 to 70 calendar days."),
        ("05-03", "05-10", "Goods lift: now due 10 May 2027, not 3 May 2027 (7 days later)."),
        ("04-05", "04-02", "Fans: now due 2 Apr 2027, not 5 Apr 2027 (3 days earlier)."),
        ("05-24", "05-31", "Goods lift: now required by 31 May 2027, not 24 May 2027."),
        ("05-10,", "05-10,2027-02-26", "Switchboard: now done on 26 Feb 2027."),
        ("Apex Lifts,mia@apex", "Rise Ltd,mia@rise", "Goods lift: now from Rise Ltd, not Apex Lifts."),
        ("Item,", "Data date: 2027-02-26\nItem,", "Only details changed, such as the file's own date"),
    ],
)
def test_the_preview_says_each_change_in_one_plain_line(new_world, old, new, line):
    shown = previewed(new_world, LOG.replace(old, new))
    assert f"What changes - {line}" in shown
    assert "changed from" not in shown and "too late" not in shown


def test_the_preview_names_what_will_now_come_after_it_is_required(new_world):
    shown = previewed(new_world, LOG.replace("weeks,,", "weeks,2027-05-17,") + MORE)
    assert (
        "Will come too late - Switchboard is now expected on 17 May 2027, 7 days after it is required on "
        "site (10 May 2027). - Pumps is now expected on 20 Apr 2027, 1 day after it is required on site "
        "(19 Apr 2027). I read it"
    ) in shown
    assert "Added: Pumps, from Flowco, due 20 Apr 2027, required by 19 Apr 2027." in shown


@pytest.fixture
def evening(live):
    """What is approved now waits for the morning."""
    live.wait(hours=10)
    return live


def loaded(world, schedule):
    do(world, "UPDATE", files=[("plan.csv", schedule.encode())])
    assert world.ledger("schedule.reissued")
    world.wait(hours=14)


@pytest.mark.parametrize(
    "schedule",
    [
        SCHEDULE.replace("04-02", "04-16"),
        SCHEDULE + "sign,Sign,Bright Signs jo@signs.example,in_progress,,2027-02-01,2027-04-20,,\n",
        SCHEDULE.replace("oven,", "range,").replace("oven;", "range;"),
    ],
)
def test_an_approved_message_outlives_a_schedule_that_does_not_touch_its_party(evening, schedule):
    do(evening, "TELL Oven Works the site opens at 7")
    loaded(evening, schedule)
    assert len(evening.to(VENDOR, "site opens at 7")) == 1
    assert not evening.to(LEAD, "has not gone")


@pytest.mark.parametrize(
    ("party", "old", "new", "title"),
    [
        ("Oven Works", "02-26,,PO", "03-26,,PO", "Oven delivery"),
        ("Oven Works", "delivery,ovens", "delivery,agent", "Oven delivery"),
        ("Letting Agent", "04-02", "04-16", "Landlord consent for the flue"),
    ],
)
def test_a_message_that_the_schedule_touches_is_withdrawn_and_its_writer_told(
    evening, party, old, new, title
):
    do(evening, f"TELL {party} the site opens at 7")
    loaded(evening, SCHEDULE.replace(old, new))
    assert not any("site opens at 7" in text_of(mail) for mail in evening.outside)
    [notice] = evening.to(LEAD, "has not gone")
    assert f"the new schedule changes {title}." in " ".join(text_of(notice).split())


@pytest.mark.parametrize(
    ("old", "new", "goes"), [("04-02", "04-16", True), ("02-26,,BP", "03-26,,BP", False)]
)
def test_an_approved_chase_goes_unless_its_step_changes(evening, old, new, goes):
    approve(evening, say(evening, "CHASE permit NOW", by=SECOND))
    loaded(evening, SCHEDULE.replace(old, new))
    assert (len(evening.to(TOWN)), len(evening.to(SECOND, "has not gone"))) == (goes, not goes)


def test_whoever_approved_the_bots_own_chase_is_told_when_it_is_withdrawn(evening):
    approve(evening, evening.ask(TOWN))
    loaded(evening, SCHEDULE.replace("02-26,,BP", "03-26,,BP"))
    assert (len(evening.to(TOWN)), len(evening.to(LEAD, "has not gone"))) == (0, 1)


@pytest.mark.parametrize(
    ("words", "goes"),
    [
        ("TARGET 21 May", True),
        ("CONTACT Oven Works sam@ovens.example senior", True),
        ("CONTACT Town Hall sam@town.example", True),
        ("CONTACT Oven Works sam@ovens.example", False),
        ("CONTACT Oven Works is binding", False),
    ],
)
def test_a_change_of_terms_withdraws_only_what_it_touches(evening, words, goes):
    do(evening, "TELL Oven Works the site opens at 7")
    do(evening, words)
    evening.wait(hours=14)
    assert (len(evening.to(VENDOR, "opens at 7")), len(evening.to(LEAD, "has not gone"))) == (goes, not goes)


@pytest.mark.parametrize(
    ("words", "file", "is_loaded"),
    [
        ("EXPECT Fans 12 April", None, True),
        ("EXPECT Goods lift 17 May", None, False),
        ("UPDATE", LOG + MORE, False),
    ],
)
def test_a_yes_loads_nothing_once_the_difference_is_another(new_world, words, file, is_loaded):
    world = new_world(starters=[LEAD])
    do(world, "NEW Depot", files=[("log.csv", LOG.encode())])
    shown = say(world, "UPDATE", files=[("log.csv", LOG.replace("05-03", "05-10").encode())])
    if file:
        do(world, words, files=[("log.csv", file.encode())])
    else:
        say(world, words)
    before = len(world.ledger("schedule.reissued"))
    approve(world, shown)
    assert len(world.ledger("schedule.reissued")) - before == is_loaded
    assert bool(world.to(LEAD, "Mail UPDATE again")) != is_loaded
