"""A wait's page, its buttons, and the mail and files behind it."""

import re
from html import unescape

import pytest

from bot.model.pages import step_page
from tests.support.browser import Visitor, links_in, words_of
from tests.support.world import AGENT, ENGINEER, LEAD, SCHEDULE, VENDOR, text_of
from tests.web.conftest import SLIP

OVEN, CONSENT = "/p/cafe/step?key=oven", "/p/cafe/step?key=consent"


def follow(visitor, page, label):
    return visitor.get(unescape(re.search(rf'href="([^"]+)"[^>]*>{label}</a>', page.text)[1]))


def test_it_shows_the_standing_the_promises_and_the_conversation(world, lead, slip):
    world.wait(days=1)
    world.forward(VENDOR, "The oven will now be delivered on 30 April.", "PO 4410")
    page = lead.get(OVEN)
    words = words_of(page)
    assert "Oven delivery Late" in words and "Baseline 26 Feb 2027" in words
    assert re.search(
        "23 Apr 2027 56 days later than the baseline replaced by newer word .* "
        "30 Apr 2027 7 days later not confirmed",
        words,
    )
    assert re.findall("<mark>(.*?)</mark>", page.text, re.S) == [
        "The oven will now be delivered on 30 April.",
        SLIP,
    ]
    assert f"Forwarded, as written by {VENDOR}" in words and f"To {VENDOR} Sent" in words


def test_an_asks_mail_links_to_the_wait_even_by_way_of_a_code(world, slip, stranger):
    link = links_in(world.last(LEAD, "Confirm: Oven"))["See the whole story"]
    assert link in text_of(world.last(LEAD, "Confirm: Oven"))
    asked = stranger.press(stranger.get(link), "Mail me a code", address=LEAD)
    world.run()
    code = re.search(r"code is (\d+)", text_of(world.last(LEAD)))[1]
    assert SLIP in words_of(stranger.press(asked, "Enrol this browser", code=code))


def test_a_confirmed_slip_shows_how_far_why_the_quote_and_the_mail(world, lead, slip):
    lead.press(lead.get(OVEN), "Confirm")
    world.wait(minutes=3)
    for path in ("/p/cafe", "/p/cafe/timeline"):
        page = lead.get(path)
        moved = words_of(page).partition("21 days later , from 3 May 2027 to 24 May 2027")[2]
        assert f"from {VENDOR}" in moved and SLIP in moved
        assert f"From {VENDOR}" in words_of(follow(lead, page, "Read the mail"))


@pytest.mark.parametrize(
    ("label", "date", "command"),
    [
        ("Mark done", "2027-02-26", "DONE consent 26 February"),
        ("Set new date", "2027-04-23", "EXPECT consent 23 April"),
        ("Snooze", "2027-04-12", "SNOOZE consent until 12 April"),
    ],
)
@pytest.mark.parametrize("member", [LEAD, ENGINEER])
def test_a_button_does_what_its_command_does_by_mail(new_world, world, member, label, date, command):
    def effect(world):
        waits = [{**wait, "promises": len(wait["promises"])} for wait in world.status()["waits"]]
        return world.status()["finish"], waits, [row["type"] for row in world.ledger(project="cafe")]

    by_mail = new_world()
    by_mail.add(sending="live", second="approver")
    by_mail.run()
    by_mail.mail(member, command)
    visitor = Visitor(world).enrol(member)
    page = visitor.press(visitor.get(CONSENT), label, date=date)
    world.run()
    assert effect(world) == effect(by_mail)
    assert by_mail.last(member)["Subject"].partition(" [gw")[0] in words_of(page)


def test_done_can_be_undone(world, lead):
    assert "Applied: Oven delivery done on 1 Mar 2027" in words_of(lead.press(lead.get(OVEN), "Mark done"))
    world.wait(hours=3)
    assert "Oven delivery is as it was" in words_of(lead.press(lead.get(OVEN), "Undo"))
    assert world.wait_for("oven")


def test_a_snooze_ends_on_an_approvers_yes(world, lead):
    page = lead.press(lead.get(CONSENT), "Snooze", date="2027-04-12")
    lead.press(lead.press(page, "End the snooze"), "Yes")
    world.wait(minutes=3)
    assert world.ledger("hold.lifted")


def test_a_bad_date_changes_nothing_and_says_why(world, lead):
    before, page = world.ledger(), lead.get(OVEN)
    for date in [
        "",
        "soon",
        "2027-02-30",
        "2026-01-01",
        "0001-01-01",
        "0027-06-01",
        "2207-06-01",
        "9999-12-31",
    ]:
        for label in ("Set new date", "Snooze"):
            assert "Nothing has changed" in words_of(lead.press(page, label, date=date))
    assert world.ledger() == before


def test_done_in_a_mistyped_year_changes_nothing(world, lead):
    for date in ("0027-02-01", "1927-02-01", "2207-02-01"):
        assert "cannot be the year" in words_of(lead.press(lead.get(OVEN), "Mark done", date=date))
    assert not world.ledger("fact.told")


@pytest.mark.parametrize("date", ["1 June 27", "1 June 2207", "June 1, 20277"])
def test_by_mail_too_a_doubtful_year_gets_a_question(world, date):
    world.mail(LEAD, f"EXPECT oven {date}")
    assert "year" in text_of(world.last(LEAD)) and not world.ledger("fact.told")


def test_the_first_day_that_a_date_box_offers_is_taken(world, lead):
    for name, label in (("snooze", "Snooze"), ("expect", "Set new date")):
        page = lead.get(CONSENT)
        first = re.search(rf'id="{name}"[^>]* min="([^"]+)', page.text)[1]
        assert "Nothing has changed" not in words_of(lead.press(page, label, date=first))


@pytest.mark.parametrize(
    ("words", "ask"),
    [
        ("CHASE consent", "consent for the flue again?"),
        ("Please hold off on the landlord consent", "Do you mean"),
        ("CANCEL consent", "Cancel Landlord consent"),
    ],
)
def test_an_ask_about_one_step_is_on_its_page_and_links_there(world, lead, words, ask):
    world.mail(LEAD, "SNOOZE consent")
    world.mail(LEAD, words)
    assert ask in words_of(lead.get(CONSENT)) and ask not in words_of(lead.get(OVEN))
    assert CONSENT in text_of(world.last(LEAD, ask))


def test_a_page_that_was_left_open_changes_no_finished_step_or_archived_project(world, lead):
    oven, consent = lead.get(OVEN), lead.get(CONSENT)
    lead.press(oven, "Mark done")
    assert "which is done" in words_of(lead.press(oven, "Set new date", date="2027-04-23"))
    world.mail(LEAD, "ARCHIVE cafe")
    assert "has been archived" in words_of(lead.press(consent, "Mark done"))


@pytest.mark.parametrize("key", ["../a/b?c#d&e", "12 March", "é 1+1%20"])
def test_any_key_names_its_own_step_and_no_other(world, lead, key):
    world.add("odd", name="Odd", schedule=SCHEDULE.replace("oven,", f"{key},").replace("oven; ", ""))
    lead.press(lead.get(step_page("odd", key)), "Set new date", date="2027-04-23")
    assert [(row["project"], row["body"]["step"]) for row in world.ledger("fact.told")] == [("odd", key)]


def test_a_file_is_only_ever_saved(world, lead, slip):
    file = follow(lead, lead.get(OVEN), "order.html")
    assert file.content == b"<h1>Order</h1>"
    assert file.headers["content-type"] == "application/octet-stream"
    assert file.headers["content-disposition"] == "attachment; filename*=UTF-8''order.html"
    assert file.headers["x-content-type-options"] == "nosniff"
    assert {lead.get(f"/p/cafe/mail/{at}").status_code for at in ("1/0", "1/2", "9/1", "x", "9" * 30)} == {
        404
    }


def test_a_mail_is_text_and_shows_no_token(world, lead):
    token = re.search(r"\[(gw\w+)\]", world.last(LEAD, "Chase Town Hall?")["Subject"])[1]
    text = f"<img src=x> The oven will now be delivered on 23 April <b>.\n{token}"
    world.mail(VENDOR, text, subject="PO 4410 <img>", files=[("<img>/../\u202egpj.exe", b"1")])
    for path in (OVEN, "/p/cafe/mail/1", "/p/cafe/ledger"):
        page = lead.get(path).text
        assert "&lt;img" in page and "<img" not in page and token not in page
    assert "&lt;img&gt;_..__gpj.exe" in lead.get(OVEN).text


def test_mail_and_files_are_only_for_the_team_of_the_project_that_has_them_now(world, slip, other, stranger):
    engineer, paths = Visitor(world).enrol(ENGINEER), ("/mail/1", "/mail/1/1")
    assert all(engineer.get(f"/p/cafe{path}").status_code == 200 for path in paths)
    assert all("Mail me a code" in stranger.get(f"/p/cafe{path}").text for path in paths)
    world.mail(LEAD, "MOVE PO 4410 to mill")
    world.reply(world.last(LEAD), "yes")
    world.wait(minutes=3)
    assert world.inbox()[0]["project"] == "mill"
    theirs = next(row["id"] for row in world.outbox() if row["project"] == "mill")
    for path in (*paths, "/mail/2", f"/outbox/{theirs}"):
        assert {engineer.get(f"/p/{key}{path}").status_code for key in ("cafe", "mill")} == {404}
    assert "order.html" not in engineer.get(OVEN).text


def test_chase_now_goes_through_the_gateway(world, lead):
    page = lead.press(lead.get(CONSENT), "Chase now")
    world.wait(minutes=3)
    assert world.states(AGENT) == ["held"] and f"To: {AGENT}" in words_of(page)
    lead.press(lead.press(page, "Chase now"), "Approve")
    world.wait(minutes=3)
    assert world.states(AGENT) == ["sent"]


def test_a_date_that_was_pushed_back_on_shows_as_disputed(world, lead, slip):
    lead.press(lead.get(OVEN), "Push back")
    world.wait(minutes=3)
    assert "23 Apr 2027 56 days later than the baseline not confirmed disputed" in words_of(lead.get(OVEN))
    assert f"{LEAD} pushed back on a date: Oven delivery expected" in words_of(lead.get("/p/cafe/ledger"))


def test_a_file_that_we_sent_can_be_saved(world, lead):
    world.mail(LEAD, "TELL Oven Works here is the plan", files=[("plan.pdf", b"%PDF plan")])
    path = f"/p/cafe/outbox/{world.outbox()[-1]['id']}"
    assert follow(lead, lead.get(path), "plan.pdf").content == b"%PDF plan"
    assert lead.get(f"{path}/2").status_code == 404
