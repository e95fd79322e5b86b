"""The project's pages."""

import json
import re
from html import unescape

import pytest
from sqlalchemy import event

from bot.workflow.pages import lists
from tests.support.browser import Visitor, words_of
from tests.support.world import ENGINEER, SCHEDULE, TOWN, write_site

PARTS = ("", "/timeline", "/steps", "/step?key=permit", "/outbox", "/ledger", "/ledger/1", "/check")


@pytest.fixture
def other(world):
    """A project that the engineer is not on."""
    folder = write_site(world.folder / "mill", "mill", "Old Mill")
    terms = folder / "site.yaml"
    terms.write_text(terms.read_text().replace(ENGINEER, "miller@owner.example"))
    world.add(site=folder)


def check(visitor, text):
    return words_of(visitor.press(visitor.get("/p/cafe/ledger"), "Check", receipt=text))


def test_the_overview_shows_the_finish_and_each_wait(world, lead):
    words = words_of(lead.get("/p/cafe"))
    assert "Margin to target 11 days to spare Target 14 May 2027" in words
    for wait in world.status()["waits"]:
        assert wait["title"] in words
        assert wait["next"][1:] in words


def test_the_steps_include_our_own_work(lead):
    assert "Kitchen installation fit critical Our team Not started" in words_of(lead.get("/p/cafe/steps"))


def test_the_outbox_never_shows_a_dry_run_as_sent(new_world, public_url):
    world = new_world(web={"public_url": public_url})
    world.add()
    lead = Visitor(world).enrol()
    page = lead.get("/p/cafe/outbox")
    assert sorted(re.findall(r'class="tag \w*">([^<]+)', page.text)) == [
        "Awaits approval",
        "Dry run, not sent",
    ]
    [chase] = world.outbox(TOWN)
    assert chase["clause"] in words_of(lead.get(f"/p/cafe/outbox/{chase['id']}"))


def test_to_a_non_member_a_project_does_not_exist(world, other, stranger):
    engineer = Visitor(world).enrol(ENGINEER)
    for part in PARTS:
        theirs, none = engineer.get(f"/p/mill{part}"), engineer.get(f"/p/none{part}")
        assert (theirs.status_code, theirs.text) == (404, none.text)
        assert "Old Mill" not in engineer.get("/").text + engineer.get(f"/p/cafe{part}").text
        assert (
            stranger.get(f"/p/mill{part}").text.replace("/mill", "/none")
            == stranger.get(f"/p/none{part}").text
        )


def test_a_receipt_from_the_page_matches_and_an_altered_one_does_not(lead):
    receipt = unescape(re.search(r'class="code receipt">([^<]+)', lead.get("/p/cafe/ledger").text)[1])
    assert "Match It matches cafe record" in check(lead, receipt)
    assert "No match" in check(lead, receipt.replace("2027", "2026", 1))


def test_what_is_no_receipt_does_not_match(lead):
    for text in ["", "hello", "{", "[" * 5000, '{"project": "cafe"}', "</textarea><b>"]:
        assert "No match" in check(lead, text)


def test_the_box_checks_no_other_projects_receipts(world, other):
    receipt = json.dumps(world.ledger(project="mill")[0])
    assert "No match" in check(Visitor(world).enrol(ENGINEER), receipt)


def test_a_schedules_text_stays_text(world, lead):
    schedule = SCHEDULE.replace("Building permit", "<img src=x>permit")
    world.add("odd", name="'<img src=x>'", schedule=schedule)
    world.wait(days=1)
    for path in ("/", *(f"/p/odd{part}" for part in PARTS)):
        page = lead.get(path).text
        assert "&lt;img src=x&gt;" in page
        assert "<img" not in page


def test_paging_shows_every_record_once_newest_first(world, lead, monkeypatch):
    monkeypatch.setattr(lists, "RECORDS_A_PAGE", 4)
    seen, query = [], ["", "/p/cafe/ledger"]
    while query:
        page = lead.get(query[1]).text
        seen += map(int, re.findall(r">Record (\d+)<", page))
        query = re.search(r'href="([^"]+)" rel="next"', page)
    assert seen == [row["seq"] for row in reversed(world.ledger(project="cafe"))]


def test_any_page_number_gives_a_page(lead):
    for number in ["0", "-3", "x", "999", "9" * 5000]:
        assert "Opening" in lead.get(f"/p/cafe/steps?page={number}").text


def test_no_page_scans_a_table_that_grows_with_the_mail(world, lead, links):
    engine, queries = world.app.store.engine, []
    if engine.name != "sqlite":
        pytest.skip("reads SQLite's query plans")
    event.listen(engine, "before_cursor_execute", lambda *call: queries.append(call[2:4]))
    lead.press(lead.press(lead.get(links["Approve"]), "Approve"), "Undo")
    for part in PARTS:
        lead.get(f"/p/cafe{part}")
    reads = [(sql, values) for sql, values in queries if sql.startswith("SELECT")]
    with engine.connect() as connection:
        plans = [
            row[-1] for sql, v in reads for row in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", v)
        ]
    scanned = {plan.split()[1] for plan in plans if plan.startswith("SCAN")}
    assert plans
    assert not scanned & {
        "message",
        "raw_mail",
        "record",
        "notice",
        "token",
        "offer",
        "item",
        "action",
        "touch",
    }


def test_the_home_page_and_the_overview_give_one_finish_at_a_weekend(new_world, public_url):
    world = new_world(web={"public_url": public_url})
    world.add(schedule="key,title,performer,status,planned_finish\nopen,Permit,town,in_progress,2027-02-26\n")
    lead = Visitor(world).enrol()
    world.days(5)
    for page in ("/", "/p/cafe"):
        assert "8 Mar 2027" in words_of(lead.get(page))
