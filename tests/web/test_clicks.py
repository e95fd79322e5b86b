"""Promise 5: a link alone approves nothing, and an enrolled approver needs one click."""

import sqlite3
from dataclasses import replace

import pytest

from bot.store.tables.approvals import Item
from bot.store.tables.projects import ProjectRow
from tests.support.browser import Visitor, links_in, words_of
from tests.support.world import ENGINEER, LEAD, SECOND, TOWN, VENDOR

AT_ONCE = 'id="at-once"'


def whole_database(world):
    with world.app.store.engine.connect() as connection:
        raw = connection.connection.driver_connection
        if not isinstance(raw, sqlite3.Connection):
            pytest.skip("only SQLite can dump itself")
        return list(raw.iterdump())


def approve(visitor, links):
    return visitor.press(visitor.get(links["Approve"]), "Approve")


def test_an_enrolled_approver_sends_it_once_after_the_undo_time(world, lead, links):
    assert "Approved." in words_of(approve(lead, links))
    assert not world.run()
    world.wait(minutes=2)
    assert len(world.to(TOWN)) == 1
    assert world.outbox(TOWN)[0]["approved_by"] == LEAD
    assert world.ledger("item.answered")[0]["body"]["via"] == "link"


def test_get_and_head_change_nothing(world, lead, stranger, links):
    before = whole_database(world)
    here = links["Approve"].removesuffix("/yes")
    for visitor in (lead, stranger):
        for url in (*links.values(), here, f"{here}/undo", "/", "/code", "/enrol", "/revoke?browser=1"):
            visitor.get(url)
            visitor.head(url)
    assert whole_database(world) == before


def test_the_page_shows_the_exact_mail_and_marks_only_the_clicked_answer(world, lead, links):
    page = lead.get(links["No"])
    assert " ".join(world.outbox(TOWN)[0]["body"].split()) in words_of(page)
    assert page.text.count(AT_ONCE) == 1
    assert f'/no" {AT_ONCE}' in page.text


def test_a_page_that_nobody_opened_does_not_submit_itself(lead, links):
    for headers in [
        {"Sec-Purpose": "prefetch"},
        {"Sec-Purpose": "prefetch;prerender"},
        {"Purpose": "prefetch"},
        {"Sec-Fetch-Dest": "iframe"},
    ]:
        assert AT_ONCE not in lead.get(links["Approve"], headers=headers).text


def test_a_weighty_item_takes_a_button_press(world, lead, links):
    with world.app.store.write() as tx:
        for item in tx.find(Item):
            item.weighty = True
    assert not any(AT_ONCE in lead.get(url).text for url in links.values())
    approve(lead, links)
    assert world.states(TOWN) == ["queued"]


@pytest.mark.parametrize("enrolled_for", [None, SECOND, ENGINEER])
def test_any_other_browser_sees_no_details_and_cannot_answer(world, stranger, links, enrolled_for):
    if enrolled_for:
        stranger.enrol(enrolled_for)
    page = stranger.get(links["Approve"])
    posted = stranger.post(links["Approve"], data={"csrf": stranger.csrf(page)})
    for each in (page, posted):
        assert "Mail me a code" in each.text
        assert not any(secret in each.text for secret in ("Town", "Quay", "permit", LEAD, AT_ONCE))
    assert world.states(TOWN) == ["held"]


def test_undo_opens_it_again_under_the_same_link(world, lead, links):
    undone = lead.press(approve(lead, links), "Undo")
    assert "It is open again" in words_of(undone)
    world.wait(minutes=5)
    assert (world.states(TOWN), world.to(TOWN)) == (["held"], [])
    approve(lead, links)
    world.wait(minutes=2)
    assert len(world.to(TOWN)) == 1


def test_a_tap_on_no_can_be_undone(world, lead, links):
    undone = lead.press(lead.press(lead.get(links["No"]), "No"), "Undo")
    lead.press(undone, "Approve")
    world.wait(minutes=2)
    assert world.states(TOWN) == ["rejected", "sent"]


def test_an_undo_link_never_submits_itself(lead, links):
    approve(lead, links)
    assert AT_ONCE not in lead.get(links["Approve"].replace("/yes", "/undo")).text


def test_a_late_undo_says_that_it_has_gone(world, lead, links):
    result = approve(lead, links)
    world.wait(minutes=3)
    late = lead.press(result, "Undo")
    assert f"Too late to undo. {LEAD} has approved this. It went to {TOWN}" in words_of(late)
    assert "write to them yourself" in words_of(late)
    assert "<button" not in late.text


def test_posting_again_decides_nothing_again(world, lead, links):
    page = lead.get(links["Approve"])
    lead.press(page, "Approve")
    assert "has approved this" in words_of(lead.press(page, "Approve"))
    assert [row["body"]["answer"] for row in world.ledger("item.answered")] == ["yes"]


def test_a_second_approver_is_told_the_outcome_and_can_stop_it_with_one_click(world, lead, links):
    second, theirs = Visitor(world).enrol(SECOND), links_in(world.ask("Chase Town Hall?", SECOND))
    approve(lead, links)
    late = second.get(theirs["Approve"])
    assert f"{LEAD} has approved this" in words_of(late)
    assert AT_ONCE not in late.text
    stop = second.get(theirs["No"])
    assert AT_ONCE in stop.text
    second.press(stop, "No")
    assert world.states(TOWN) == ["withdrawn"]


def test_an_item_that_expires_while_its_page_is_open_approves_nothing(world, lead, links):
    page = lead.get(links["Approve"])
    world.clock.now = world.clock.now.replace(day=8)
    assert "expired" in words_of(lead.press(page, "Approve"))
    assert not world.ledger("action.approved")


def test_a_reply_from_the_party_closes_the_page(world, lead, links):
    page = lead.get(links["Approve"])
    world.mail(TOWN, "We are looking at it.", subject="BP-27-118")
    assert "This is closed" in words_of(lead.press(page, "Approve"))
    assert not world.ledger("action.approved")


def test_a_member_who_has_left_the_team_sees_nothing(world, lead, links):
    with world.app.store.write() as tx:
        row = tx.one(ProjectRow, "cafe")
        row.terms = replace(row.terms, team=row.terms.team[1:])
    page = lead.get(links["Approve"])
    assert page.status_code == 403
    assert "Town" not in page.text


def test_a_damaged_link_says_so(world, lead, links):
    for tail in ["x/1/yes", "/99/yes", "/1/edit", "/1/sent", f"/{'9' * 30}/yes", "/%00/yes", "/-1"]:
        csrf = lead.csrf(lead.get("/"))
        url = links["Approve"].removesuffix("/1/yes") + tail
        assert "This link does not work" in lead.get(url).text
        assert lead.post(url, data={"csrf": csrf}).status_code in (404, 405)
        assert world.states(TOWN) == ["held"]


def test_a_reply_token_is_no_link(world, lead):
    token = str(world.last(LEAD, "Chase Town Hall?")["Reply-To"]).split("+")[1].split("@")[0]
    assert lead.get(f"/a/{token}/1/yes").status_code == 404


def test_a_fact_is_confirmed_by_link(world, lead):
    world.forward(VENDOR, "The oven will be delivered on 20 April.", "PO 4410")
    world.wait(days=1)
    confirm = links_in(world.last(LEAD, "Confirm"))["Confirm"]
    assert "Confirmed." in words_of(lead.press(lead.get(confirm), "Confirm"))
    world.wait(minutes=2)
    assert world.wait_for("oven")["promises"][-1]["confirmed"]


def test_a_dry_run_draft_is_marked_as_sent_beside_the_rest_of_its_mail(new_world, public_url):
    world = new_world(web={"public_url": public_url})
    world.add()
    world.run()
    sent, lead = links_in(world.last(LEAD, "for you to send"))["I sent it"], Visitor(world).enrol()
    result = words_of(lead.press(lead.get(sent), "I sent it"))
    assert "Noted as sent" in result
    assert "Still open in that mail 1. Chase Town Hall?" in result


def test_a_decision_wakes_the_daemon_and_a_look_does_not(world, links):
    woken = []
    lead = Visitor(world, lambda: woken.append(world.states(TOWN))).enrol()
    woken.clear()
    approve(lead, links)
    assert woken == [["queued"]]
