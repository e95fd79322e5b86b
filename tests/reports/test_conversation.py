"""A step's conversation, and what needs a member."""

import pytest

from bot.store.tables.projects import ProjectRow
from bot.workflow.reports.conversation import Chase, Word, conversation_of
from bot.workflow.reports.mails import Mail
from bot.workflow.reports.needs import needs_of
from tests.support.world import ENGINEER, LEAD, TOWN, VENDOR

SLIP = "The oven will now be delivered on 23 April."


@pytest.fixture
def world(new_world):
    world = new_world()
    world.add(sending="live")
    world.run()
    world.wait(hours=1)
    return world


def conversation(world, step, **which):
    with world.app.store.read() as tx:
        return conversation_of(tx, tx.one(ProjectRow, "cafe"), step, **which)


def test_it_holds_chases_replies_and_a_members_word_newest_first(world):
    world.reply(world.last(VENDOR), SLIP, VENDOR)
    world.mail(TOWN, "The building permit will be issued on 9 April.", subject="BP-27-118")
    world.wait(hours=1)
    world.mail(LEAD, "EXPECT oven 26 April")
    word, mail, chase = conversation(world, "oven").entries
    assert (type(word), type(mail), type(chase)) == (Word, Mail, Chase)
    assert word.reading.words == "Oven delivery expected 26 Apr 2027"
    assert [(each.author, each.text) for each in mail.passages] == [(VENDOR, SLIP)]
    assert [each.fact.quote for each in mail.readings] == [SLIP]
    assert (chase.fate, chase.went) == ("sent", True)
    some = conversation(world, "oven", start=1, limit=1)
    assert (some.entries, some.total) == ([mail], 3)


def test_a_forward_that_says_nothing_new_is_in_it_with_its_author(world):
    world.forward(
        VENDOR, "Thank you for your order.", "PO 4410", note="For the file.", files=[("a.txt", b"1")]
    )
    mail = conversation(world, "oven").entries[0]
    assert [(each.author, each.is_forwarded) for each in mail.passages] == [(LEAD, False), (VENDOR, True)]
    assert [(each.name, each.size) for each in mail.files] == [("a.txt", 1)]
    assert not conversation(world, "ove").entries


def test_needs_are_a_members_own_and_name_their_cause(world):
    world.mail(VENDOR, SLIP, subject="PO 4410")
    with world.app.store.read() as tx:
        assert not needs_of(tx, ENGINEER) and not needs_of(tx, LEAD, "mill")
        assert {need.steps: need.cause.url for need in needs_of(tx, LEAD)} == {
            ("oven",): "/p/cafe/step?key=oven#mail-1",
            ("permit",): "/p/cafe/step?key=permit",
        }
