"""The page on which a party answers a chase."""

import io
import re
import socket
from datetime import date
from zipfile import ZipFile

import pytest

from bot.gateway import preset_text
from bot.model.wording import day
from bot.store.tables.actions import Action
from bot.web import serving, site
from tests.support.browser import Visitor, chromium, words_of
from tests.support.commanding import do, say
from tests.support.world import LEAD, SCHEDULE, TOWN, VENDOR, text_of

TWO_WAITS = SCHEDULE + "hood,Extractor <hood>,ovens,in_progress,,2027-02-01,2027-03-26,,\n"


def link_in(mail):
    return re.search(r"http\S+/r/\w+", text_of(mail))[0]


@pytest.fixture
def world(new_world, public_url):
    world = new_world(web={"public_url": public_url})
    world.add(sending="live", schedule=TWO_WAITS)
    world.run()
    return world


@pytest.fixture
def link(world):
    return link_in(world.last(VENDOR))


@pytest.fixture
def send(world, link):
    def post(**fields):
        page = Visitor(world).post(link, data=fields)
        world.run()
        return page

    return post


def test_it_shows_only_what_the_chase_said_and_nothing_is_chosen(world, link, stranger):
    say(world, "NOTE we have a month in hand")
    records, page = world.ledger(), stranger.get(link)
    assert "Oven delivery (PO 4410)" in words_of(page) and "Extractor &lt;hood&gt;" in page.text
    private = [day(wait[key]) for wait in world.status()["waits"] for key in ("needed_by", "baseline")]
    assert not any(words in page.text for words in (*private, "permit", "in hand.", "month", " checked>"))
    assert "set-cookie" not in page.headers and "href" not in page.text.split("</style>")[1]
    assert world.ledger() == records


@pytest.mark.parametrize(
    ("fields", "standing", "told"),
    [
        ({"item0": "on_track"}, "on_track", None),
        ({"item0": "new_date", "date0": "2027-04-20"}, "late", "now expected on 20 Apr 2027"),
        ({"item0": "new_date", "date0": "2027-04-20", "note": "A strike."}, "late", "20 Apr 2027. A strike."),
        ({"item0": "waiting", "note": "Drawings?"}, "our_move", "waiting on you. Drawings?"),
        ({"item0": "problem"}, "blocked", "there is a problem"),
        ({"item0": "done"}, "delivered", "(PO 4410): done"),
        ({"item0": "on_track", "note": "Your account is on credit hold."}, "blocked", "credit hold"),
        ({"note": "Zorblat quennel vixum prandle, thrum oskel varn."}, "unclear", "Zorblat"),
    ],
)
def test_an_answer_is_a_statement_like_a_mail(world, send, fields, standing, told):
    finish, seen = world.status()["finish"], len(world.to(LEAD))
    assert send(**fields).status_code == 200
    assert (world.wait_for("oven")["standing"], world.status()["finish"]) == (standing, finish)
    assert world.wait_for("oven")["last_heard"] == date(2027, 3, 1)
    assert world.ledger("fact.read")[-1]["body"]["source"] == "on the answer page"
    world.days(1)
    assert world.to(LEAD, told) if told else not any("PO 4410" in text_of(m) for m in world.to(LEAD)[seen:])


def test_the_same_answer_to_each_check_in_counts_each_time(world):
    for _ in range(3):
        Visitor(world).post(link_in(world.last(VENDOR)), data={"item0": "on_track"})
        world.days(9)
    assert not world.to(VENDOR, "seen no reply")


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"item0": "", "item1": "yes", "wish": "", "note": " "},
        {"item0": "new_date"},
        {"item0": "on_track", "date0": "2027-04-20"},
        {"item0": "new_date", "date0": "2026-01-01"},
        {"item0": "new_date", "date0": "9999-12-31"},
        {"wish": "someone_else", "address": "a@b, c@d"},
        {"note": "x" * 2001},
    ],
)
def test_an_empty_or_doubtful_form_says_nothing_and_keeps_what_was_typed(world, send, fields):
    records = world.ledger()
    page = send(**fields)
    assert page.status_code == 422 and world.ledger() == records
    assert all(fields.get(name, "") in page.text for name in ("note", "date0", "address"))


def test_a_note_approves_and_commands_nothing(world, send):
    for note in ("YES ALL", "1 yes", "PAUSE", "DONE oven"):
        send(note=note)
    world.wait(minutes=5)
    assert world.states(TOWN) == ["held"] and not world.status()["paused"]
    assert world.wait_for("oven")


def test_stop_holds_and_someone_else_is_written_to_only_after_a_yes(world, send):
    send(wish="someone_else", address="Kim@ovens.example")
    world.days(9)
    assert len(world.outside) == 1 and world.to(LEAD, "Please write to kim@ovens.example")
    assert world.states("kim@ovens.example") == ["held"]


def test_the_link_is_limited_and_expires(world, link, send, stranger):
    assert [send(item0="on_track").status_code for _ in range(11)] == [200] * 10 + [429]
    assert stranger.get(link[:-1]).status_code == 404
    world.wait(days=22)
    assert stranger.get(link).status_code == send(item0="done").status_code == 404


def test_a_mandate_turns_the_link_off(world, link, stranger):
    assert "[their own link]" in text_of(world.ask("Chase Town Hall?"))
    do(world, "MANDATE", files=[("quiet.yaml", f"{preset_text('standard')}answer_link: off\n".encode())])
    world.days(9)
    assert len(world.to(VENDOR)) == 2 and "http" not in text_of(world.last(VENDOR))
    assert stranger.get(link).status_code == 404


def test_the_token_is_kept_nowhere_and_a_reply_that_quotes_it_is_still_evidence(world, link, send):
    token = link.rpartition("/")[2]
    world.reply(world.last(VENDOR), f"The oven will be delivered on 20 April, as I put on {link}")
    send(item1="problem", note=link)
    with world.app.store.read() as tx:
        assert token not in repr([*tx.find(Action), world.ledger(), *map(text_of, world.to(LEAD))])
    (file,) = say(world, "EVIDENCE").iter_attachments()
    with ZipFile(io.BytesIO(file.get_content())) as pack:
        texts = [pack.read(name).decode().replace("=\n", "").replace("=\r\n", "") for name in pack.namelist()]
    assert not any(token in text for text in texts)
    assert sum("delivered on 20 April" in text for text in texts) == 3  # The mail, chronology and ledger.
    assert any("Groundwork wrote this down" in text for text in texts)


class TestOnAPhone:
    @pytest.fixture
    def public_url(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            return f"http://127.0.0.1:{free.getsockname()[1]}/groundwork"

    def test_a_scanner_says_nothing_and_a_person_needs_two_taps(self, world, link, public_url):
        port, records = int(public_url.split(":")[2].split("/")[0]), world.ledger()
        with serving(site(world.app, lambda: None), "127.0.0.1", port), chromium() as browser:
            page = browser.new_page(viewport={"width": 390, "height": 844})
            page.goto(link)
            assert page.evaluate("document.documentElement.scrollWidth") == 390
            for button in range(page.locator("button").count()):
                page.goto(link)
                with page.expect_navigation():
                    page.evaluate(
                        """n => { document.querySelectorAll("input").forEach(each => each.click());
                                  document.querySelectorAll("button")[n].click(); }""",
                        button,
                    )
                assert "Nothing was chosen" in page.inner_text("main")
            assert world.ledger() == records

            page.goto(link)
            assert not page.is_visible("[name=date0]")
            page.click("fieldset >> text=A new date")
            assert page.is_visible("[name=date0]")
            page.goto(link)
            page.click("fieldset >> text=A problem")
            page.click("button >> visible=true")
            page.wait_for_selector("text=I have passed that on")
        assert world.wait_for("oven")["standing"] == "blocked"
