"""Home: the projects, worst first, and what needs the member."""

import re

import pytest

from tests.support.browser import Visitor, words_of
from tests.support.world import ENGINEER, LEAD, SECOND, TOWN, VENDOR, forward_of

CALM = "key,title,status,duration,planned_start\nopen,Opening,not_started,1,{}\n"


def test_projects_come_worst_first_and_trouble_is_never_on_target(world, lead):
    for key, start in (("early", "2027-04-01"), ("late", "2027-06-01"), ("near", "2027-05-13")):
        world.add(key, name=key.title(), schedule=CALM.format(start))
    words = words_of(lead.get("/"))
    assert re.findall(r"(Early|Late|Near|Quay Cafe) (?:Live|Dry run)", words) == [
        "Late",
        "Quay Cafe",
        "Near",
        "Early",
    ]
    assert "1 Jun 2027 18 days late Target 14 May 2027 Past target" in words
    assert "11 days to spare Target 14 May 2027 At risk 2 waits overdue" in words
    assert "1 day to spare Target 14 May 2027 On target" in words


def test_a_pending_slip_and_a_request_to_sign_are_on_home_and_on_the_project(world, lead, slip):
    world.mail(TOWN, "Please sign and return the declaration by 12 March.", subject="BP-27-118")
    assert "24 May 2027 if confirmed 11 days to spare 10 days late if confirmed" in words_of(lead.get("/"))
    assert "If confirmed 24 May 2027 21 days later, and past the target" in words_of(lead.get("/p/cafe"))
    for path in ("/", "/p/cafe"):
        assert "Town Hall asks us to sign by 12 Mar 2027" in words_of(lead.get(path))


def test_an_answer_waits_out_the_undo_time_and_can_be_undone_after_a_reload(world, lead):
    assert "You have 2 minutes to undo it" in words_of(lead.press(lead.get("/"), "Approve"))
    assert world.states(TOWN) == ["queued"]
    undone = lead.press(lead.get("/"), "Undo")
    assert world.states(TOWN) == ["held"] and "Hello" in words_of(undone)
    lead.press(undone, "Approve")
    world.wait(minutes=3)
    assert len(world.to(TOWN)) == 1
    assert {(row["body"]["by"], row["body"]["via"]) for row in world.ledger("item.answered")} == {
        (LEAD, "page")
    }
    assert "Undo" not in words_of(lead.get("/"))


def test_a_latecomer_is_told_the_outcome(world, lead):
    second = Visitor(world).enrol(SECOND)
    theirs = second.get("/")
    lead.press(lead.get("/"), "No")
    assert f"{LEAD} has said no to this" in words_of(second.press(theirs, "Approve"))
    assert world.states(TOWN) == ["rejected"]


def test_only_one_who_may_answer_sees_an_ask_or_can_answer_it(world, lead, stranger):
    engineer, page = Visitor(world).enrol(ENGINEER), lead.get("/")
    assert "Nothing needs you now" in words_of(engineer.get("/"))
    assert engineer.press(page, "Approve", csrf=engineer.csrf(engineer.get("/"))).status_code == 404
    assert "Mail me a code" in stranger.press(page, "Approve", csrf=stranger.csrf(stranger.get("/"))).text
    for wrong in ({"answer": "edit"}, {"answer": ""}, {"item": "99"}, {"item": "9" * 30}):
        assert lead.press(page, "Approve", **wrong).status_code == 404
    assert world.states(TOWN) == ["held"]


def test_a_yes_never_confirms_a_date_that_the_page_did_not_show(world, lead):
    world.mail(VENDOR, "The oven will now be delivered on 12 March.", subject="PO 4410")
    page = lead.get("/")
    world.wait(minutes=10)
    world.mail(VENDOR, "The oven will now be delivered on 23 April.", subject="PO 4410")
    words = words_of(lead.press(page, "Confirm"))
    assert "Newer word has come" in words and "Confirm: Oven delivery expected 23 Apr 2027?" in words
    world.wait(minutes=3)
    assert not world.ledger("fact.confirmed")


def test_an_archived_project_can_be_reached_and_promises_nothing(world, lead):
    before = words_of(lead.get("/p/cafe/steps"))
    world.mail(LEAD, "ARCHIVE cafe")
    world.wait(days=200)
    assert "Archived Quay Cafe" in words_of(lead.get("/"))
    words = words_of(lead.get("/p/cafe"))
    assert "Finish 3 May 2027" in words and not re.search("(?i)chase (on|now|is about)", words)
    assert words_of(lead.get("/p/cafe/steps")).endswith(before.partition("All Open")[2])
    assert "<button" not in lead.get("/p/cafe/step?key=oven").text


def test_mail_that_belongs_to_no_project_can_be_dismissed(world, lead, other):
    world.mail(LEAD, forward_of("joe@roofers.example", "The trusses come on 10 April.", "Elm St"), subject="")
    assert world.to(LEAD, "Which project is this mail about")
    for key in ("cafe", "mill"):
        lead.press(lead.get(f"/p/{key}"), "Not this project")
    world.wait(minutes=3)
    assert "File under" not in words_of(lead.get("/")) and world.inbox()[-1]["project"] is None


@pytest.mark.parametrize("first", [[], ["Approve"]])
def test_in_a_dry_run_a_chase_can_be_marked_as_sent_by_hand(new_world, public_url, first):
    world = new_world(web={"public_url": public_url})
    world.add()
    lead = Visitor(world).enrol()
    page = lead.get("/p/cafe/step?key=permit")
    for label in (*first, "I sent it"):
        page = lead.press(page, label)
    world.wait(minutes=3)
    assert [row["body"]["to"] for row in world.ledger("action.sent_by_member")] == [TOWN]
    assert "Sent by a member" in words_of(lead.get("/p/cafe/outbox"))
