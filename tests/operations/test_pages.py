"""What the pages say of a send, and what their Undo stops, against real IMAP and SMTP."""

import pytest

from tests.operations.test_sending import report_on
from tests.support.browser import PUBLIC_URL, Visitor, words_of
from tests.support.world import TOWN, VENDOR


@pytest.fixture
def world(on_lab):
    return on_lab(web={"public_url": PUBLIC_URL})


def fate_is_told(world, lead, fate):
    [chase] = world.outbox(VENDOR)
    for path in ("/outbox", f"/outbox/{chase['id']}", "/step?key=oven"):
        words = words_of(lead.get(f"/p/cafe{path}"))
        assert fate in words and " Sent" not in words.partition("What happened")[0]
    return words_of(lead.get(f"/p/cafe/outbox/{chase['id']}"))


def test_undo_keeps_an_approved_mail_from_the_server_until_it_has_gone(world):
    lead = Visitor(world).enrol()
    approved = lead.press(lead.get("/"), "Approve")
    world.wait(seconds=119)
    lead.press(approved, "Undo")
    world.wait(minutes=10)
    assert not world.lab.messages(TOWN) and world.states(TOWN) == ["held"]
    approved = lead.press(lead.get("/"), "Approve")
    world.wait(seconds=121)
    assert "Too late to undo" in words_of(lead.press(approved, "Undo"))
    assert len(world.lab.messages(TOWN)) == 1 and world.states(TOWN) == ["sent"]


def test_a_refused_mail_shows_the_servers_words(lab, world):
    lab.fail_next("550 5.1.1 No such user", to=VENDOR)
    assert "No such user" in fate_is_told(world, Visitor(world).enrol(), "Refused by the mail server")


def test_a_bounced_mail_no_longer_shows_as_sent(world):
    lead = Visitor(world).enrol()
    assert " Sent" in words_of(lead.get("/p/cafe/outbox"))
    world.deliver(report_on(world.last(VENDOR), "failed", "5.1.1"))
    world.run()
    assert f"{VENDOR} has not been asked" in fate_is_told(world, lead, "Bounced, not delivered")


def test_a_send_that_was_cut_off_is_in_doubt_until_a_member_decides(lab, world):
    lab.fail_next("drop", to=VENDOR)
    lead = Visitor(world).enrol()
    fate_is_told(world, lead, "May or may not have gone")
    lead.press(lead.get("/p/cafe/step?key=oven"), "Send again")
    world.wait(minutes=3)
    assert len(world.to(VENDOR)) == 2 and " Sent" in words_of(lead.get("/p/cafe/outbox"))
