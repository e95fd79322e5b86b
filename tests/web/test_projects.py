"""The project's pages."""

import json
import re
from html import unescape

import pytest
from sqlalchemy import event

from bot.workflow.pages import lists
from tests.support.browser import Visitor, words_of
from tests.support.world import ENGINEER, LEAD, SCHEDULE, TOWN, text_of

PARTS = ("", "/timeline", "/steps", "/step?key=permit", "/outbox", "/ledger", "/ledger/1", "/check")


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
    for text in ["", "hello", "[" * 5000, "</textarea><b>"]:
        assert "Not checked" in check(lead, text)
    for text in ["{", '{"project": "cafe"}']:
        assert "No match" in check(lead, text)


def test_the_box_checks_no_other_projects_receipts(world, other):
    receipt = json.dumps(world.ledger(project="mill")[0])
    assert "Not checked" in check(Visitor(world).enrol(ENGINEER), receipt)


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


def test_steps_show_float_what_is_overdue_and_all_that_is_critical(world, lead):
    twin = "gas,Gas approval,town,in_progress,,2027-02-15,2027-04-02,,\n"
    world.add("twin", name="Twin", schedule=SCHEDULE.replace("consent,\n", "consent; gas,\n") + twin)
    words = words_of(lead.get("/p/twin/steps"))
    assert "1 Feb 2027 Overdue was due 26 Feb 2027 2 Apr 2027 24 working days" in words

    def shown(query):
        return re.findall(r"step\?key=(\w+)", lead.get(f"/p/twin/steps?{query}").text)

    assert shown("show=critical") == ["consent", "fit", "open", "gas"]
    assert shown("show=overdue") == ["oven", "permit"]
    assert shown("show=waits&find=TOWN+hall") == ["permit", "gas"]


def test_a_date_that_was_typed_in_new_is_the_waits_date(world, lead):
    world.mail(LEAD, "NEW Deli\nVale Gas owes the meter by 12 March")
    world.reply(world.last(LEAD), "yes")
    world.wait(minutes=3)
    assert "12 Mar 2027 in the schedule" in words_of(lead.get("/p/deli"))
    world.wait(days=14)
    assert "Not started Overdue was due 12 Mar 2027" in words_of(lead.get("/p/deli/steps"))


def test_the_timeline_has_every_open_step_with_today_the_target_and_the_finish(world, lead):
    more = "".join(f"s{n},Shelf {n},,not_started,{n + 1},,,,\n" for n in range(30))
    world.add("long", name="Long", schedule=SCHEDULE + more)
    page = lead.get("/p/long/timeline")
    assert "Today, 1 Mar 2027 Target, 14 May 2027 Finish, 3 May 2027" in words_of(page)
    lanes = re.findall(r'<li class="lane">.*?</li>', page.text, re.S)
    assert len(lanes) == 35
    [oven] = [lane for lane in lanes if "key=oven" in lane]
    at = {kind: float(x) for kind, x in re.findall(r'class="is-(\w+)" c?x1?="([\d.]+)%', oven)}
    assert at["baseline"] < at["today"] == at["float"] < at["finish"] < at["target"]


def test_days_of_drift_are_one_move_that_links_to_the_late_step(world, lead):
    world.add("slow", name="Slow", schedule=SCHEDULE.replace("oven; permit; consent", "oven"))
    world.days(3)
    moves = lead.get("/p/slow").text.partition('id="moves"')[2]
    assert moves.count("<li>") == 1 and "3 days later" in moves
    assert 'href="/p/slow/step?key=oven"' in moves


def test_ledger_rows_are_sentences_that_can_be_filtered_and_lead_somewhere(world, lead, slip):
    lead.press(lead.get("/"), "Confirm")
    world.wait(minutes=3)
    world.mail(LEAD, "NOTE the rent rises by 5%")

    def rows(query):
        found = re.findall(r'class="sentence">([^<]+)', lead.get(f"/p/cafe/ledger?{query}").text)
        return [unescape(each).strip() for each in found]

    [moved] = rows("show=finish")
    assert moved.startswith("The finish moved 21 days later, to 24 May 2027: Oven delivery expected")
    assert rows("find=RENT+%00+5%25") == [f"{LEAD} noted: “the rent rises by 5%”"]
    assert not rows("show=mail&find=rent")
    for words in ("oven delivery", "23 Apr", "Town Hall", "21 days later", "the operator", TOWN):
        saying = [each for each in rows("") if all(w in each.lower() for w in words.lower().split())]
        assert rows(f"find={words}") == saying != []
    links = set(
        re.findall(r'class="sentence">[^<]+<a class="link" href="([^"]+)', lead.get("/p/cafe/ledger").text)
    )
    assert {"/p/cafe/mail/1", "/p/cafe/outbox/1", "/p/cafe/step?key=permit"} <= links
    assert {lead.get(link).status_code for link in links} == {200}


def test_the_ledger_line_of_a_mail_is_checked(world, lead, other):
    mail = text_of(world.last(LEAD, "Chase Town Hall?"))
    line = re.search(r"ledger:\S+", mail)[0]
    for text in (line, f"> {line}\r\n", mail, f"> {line[:70]}\r\n> {line[70:]}\r\nBye"):
        assert "Match The ledger is unaltered up to record" in check(lead, text)
    for text in (line[:-1], line[:-8] + "0" * 8, f"{line[:-1]}\n{line}"):
        assert "No match" in check(lead, text)
    assert "Not checked" in check(lead, line.replace(":cafe:", ":mill:"))


def test_in_a_dry_run_no_page_says_that_a_chase_will_go(new_world, public_url):
    world = new_world(web={"public_url": public_url})
    world.add()
    lead = Visitor(world).enrol()
    lead.press(lead.get("/"), "Approve")
    assert world.states(TOWN) == ["queued"]
    assert "Dry run, will not be sent" in words_of(lead.get("/p/cafe/outbox"))
    for part in PARTS:
        assert not re.search("(?i)to go|not sent yet", words_of(lead.get(f"/p/cafe{part}")))


def test_a_request_to_sign_is_never_told_as_a_mail_of_ours(world, lead):
    world.mail(TOWN, "Please sign and return the declaration by 12 March.", subject="BP-27-118")
    [number] = [row["id"] for row in world.outbox() if row["state"] == "denied"]
    for part in ("outbox", f"outbox/{number}"):
        words = words_of(lead.get(f"/p/cafe/{part}"))
        assert f"Asked by {TOWN}" in words and "Left to a person" in words
    words = words_of(lead.get("/p/cafe/ledger?find=sign"))
    assert "Only a person can do that. See their request" in words and "Drafted" not in words


def test_an_archived_timeline_does_not_call_its_last_day_today(world, lead):
    world.mail(LEAD, "ARCHIVE cafe")
    world.wait(days=2)
    assert "Archived, 1 Mar 2027 Target" in words_of(lead.get("/p/cafe/timeline"))
