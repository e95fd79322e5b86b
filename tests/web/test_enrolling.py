"""Codes, their limits, and revoking browsers."""

import json
import re
from contextlib import nullcontext
from datetime import timedelta

import pytest

from bot.approvals import browsers
from bot.cli import main
from tests.support.browser import Visitor, links_in, mailed_code
from tests.support.world import LEAD, SECOND, TOWN, text_of

ASK, ENROL = "Mail me a code", "Enrol this browser"


def ask_by_link(visitor, url):
    return visitor.press(visitor.get(url), ASK)


def ask_by_address(visitor, address=LEAD):
    return visitor.press(visitor.get("/p/cafe"), ASK, address=address)


def codes_mailed(world):
    world.run()
    return len([mail for mail in world.sent if "Your code is" in text_of(mail)])


def is_enrolled(visitor):
    return "Your browsers" in visitor.get("/").text


def wrong(code):
    return f"{(int(code) + 1) % 10**6:06}"


def test_enrolling_from_a_link_leads_to_its_item_and_decides_nothing(world, stranger, links):
    page = stranger.press(ask_by_link(stranger, links["Approve"]), ENROL, code=mailed_code(world))
    assert "Chase Town Hall?" in page.text
    assert 'id="at-once"' not in page.text
    assert world.states(TOWN) == ["held"]


def test_a_code_can_be_typed_after_its_page_was_closed(world, links):
    for url, typed in ((links["Approve"], {}), ("/", {"address": LEAD})):
        phone = Visitor(world)
        phone.press(phone.get(url), ASK, **typed)
        again = re.search(r'href="([^"]+)">I have a code', phone.get(url).text)[1]
        phone.press(phone.get(again), ENROL, code=mailed_code(world), **typed)
        assert is_enrolled(phone)


def test_enrolling_replaces_the_cookie(world, stranger):
    asked, before = ask_by_address(stranger), dict(stranger.cookies)
    stranger.press(asked, ENROL, code=mailed_code(world))
    assert is_enrolled(stranger)
    assert not is_enrolled(Visitor(world, cookies=before))


@pytest.mark.parametrize("typed", [" {} ", "Your code is {}", "{}\u200b"])
def test_a_code_and_an_address_work_as_people_paste_them(world, stranger, typed):
    asked = ask_by_address(stranger, f" {LEAD.upper()} ")
    stranger.press(asked, ENROL, code=typed.format(mailed_code(world)))
    assert is_enrolled(stranger)


def test_a_code_works_only_in_the_browser_that_asked(world, stranger):
    ask_by_address(Visitor(world))
    code = mailed_code(world)
    assert stranger.press(ask_by_address(stranger), ENROL, code=code).status_code == 400


@pytest.mark.parametrize(("misses", "works"), [(4, True), (5, False)])
def test_a_code_allows_five_tries(world, stranger, misses, works):
    asked, code = ask_by_address(stranger), mailed_code(world)
    for _ in range(misses):
        assert "wrong or used up" in stranger.press(asked, ENROL, code=wrong(code)).text
    stranger.press(asked, ENROL, code=code)
    assert is_enrolled(stranger) is works


def test_a_scanners_wrong_codes_do_not_spend_the_members(world, stranger, links):
    asked, code, scanner = ask_by_link(stranger, links["No"]), mailed_code(world), Visitor(world)
    theirs = ask_by_link(scanner, links["No"])
    for _ in range(6):
        scanner.press(theirs, ENROL, code="")
    stranger.press(asked, ENROL, code=code)
    assert is_enrolled(stranger)


def test_a_code_expires(world, stranger):
    asked, code = ask_by_address(stranger), mailed_code(world)
    world.wait(minutes=15)
    assert stranger.press(asked, ENROL, code=code).status_code == 400


def test_a_code_works_once(world, stranger):
    asked, before, code = ask_by_address(stranger), dict(stranger.cookies), mailed_code(world)
    stranger.press(asked, ENROL, code=code)
    assert Visitor(world, cookies=before).press(asked, ENROL, code=code).status_code == 400


def test_a_double_press_mails_one_code(world, stranger, links):
    for _ in range(2):
        assert "on its way" in ask_by_link(stranger, links["Approve"]).text
    assert codes_mailed(world) == 1


def test_a_scanner_neither_floods_a_member_nor_locks_them_out(world, stranger, links):
    for _ in range(10):
        ask_by_link(Visitor(world), links["Approve"])
    assert codes_mailed(world) == browsers.CODES_BY_ONE_LINK
    asked = stranger.press(ask_by_link(stranger, links["Approve"]), ASK, address=LEAD)
    assert "Chase Town Hall?" in stranger.press(asked, ENROL, code=mailed_code(world)).text


def test_many_links_share_one_daily_limit(world):
    for key in ("one", "two", "three"):
        world.add(key)
        world.wait(days=1)
    urls = [url for mail in world.to(LEAD) for url in list(links_in(mail).values())[:1]]
    assert len(urls) > 2
    for url in urls * 2:
        ask_by_link(Visitor(world), url)
    assert codes_mailed(world) == browsers.CODES_BY_LINKS


def test_typing_an_address_is_limited_by_the_day_and_leaves_links_working(world, stranger, links):
    for _ in range(8):
        ask_by_address(Visitor(world))
    assert codes_mailed(world) == browsers.CODES_BY_ADDRESS
    ask_by_link(stranger, links["Approve"])
    assert codes_mailed(world) == browsers.CODES_BY_ADDRESS + 1
    world.clock.now += timedelta(days=1)
    assert is_enrolled(Visitor(world).enrol())


def test_a_typed_address_gets_the_same_page_whoever_it_is(world, stranger):
    member, outsider = ask_by_address(stranger), ask_by_address(stranger, TOWN)
    assert member.text.replace(LEAD, TOWN) == outsider.text
    assert [mail["To"] for mail in world.run()] == [LEAD]


def test_what_a_browser_calls_itself_stays_out_of_mail(world):
    ask_by_address(Visitor(world, headers={"user-agent": "Firefox/140 (Windows) ring 555-0100"}))
    text = text_of(world.run()[0])
    assert "Firefox on Windows" in " ".join(text.split())
    assert "555-0100" not in text


@pytest.mark.parametrize(
    "back", ["//other.example", "https://other.example", "/p/../..//other.example", "/p/cafe\n"]
)
def test_a_form_leads_back_only_to_our_own_pages(world, stranger, back):
    page = stranger.press(ask_by_address(stranger), ENROL, code=mailed_code(world), back=back)
    assert page.history[0].headers["location"] == "/"


def test_an_enrolment_lasts_a_year(world, lead):
    world.clock.now += timedelta(days=364)
    assert is_enrolled(lead)
    world.clock.now += timedelta(days=1)
    assert not is_enrolled(lead)


def test_a_member_revokes_their_own_browsers_and_nobody_elses(world, lead):
    lost, second = Visitor(world).enrol(), Visitor(world).enrol(SECOND)
    home = lead.get("/")
    assert home.text.count(">Revoke<") == 2
    for number in ("2", "3", "none"):
        lead.post("/revoke", data={"csrf": lead.csrf(home), "browser": number})
    assert [is_enrolled(each) for each in (lead, lost, second)] == [True, False, True]
    assert [row["body"]["browser"] for row in world.ledger("browser.revoked")] == [2]


def test_a_browser_that_changes_hands_loses_its_first_enrolment(world, lead):
    before, theirs = dict(lead.cookies), links_in(world.ask("Chase Town Hall?", SECOND))["Approve"]
    lead.press(ask_by_link(lead, theirs), ENROL, code=mailed_code(world, SECOND))
    assert SECOND in lead.get("/").text
    assert not is_enrolled(Visitor(world, cookies=before))


def test_the_operator_lists_and_revokes_browsers(world, lead, monkeypatch, capsys):
    second = Visitor(world).enrol(SECOND)
    monkeypatch.setattr("bot.cli.browsers.open_app", lambda: nullcontext(world.app))
    assert main(["browsers", "--json"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["id"], row["member"], "hash" in row) for row in rows] == [
        (1, LEAD, False),
        (2, SECOND, False),
    ]
    assert main(["browsers", "--revoke", LEAD.upper()]) == 0
    assert [is_enrolled(lead), is_enrolled(second)] == [False, True]
    assert main(["browsers", "--revoke", "1"]) == 1
    assert "no enrolled browser" in capsys.readouterr().err
    assert main(["browsers"]) == 0
    assert SECOND in capsys.readouterr().out
