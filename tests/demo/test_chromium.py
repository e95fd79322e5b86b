"""The served demo in a real browser."""

import re
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from bot.demo import limits, story
from bot.demo.sandboxes import Sandboxes
from bot.demo.server import HOST, free_port, served
from tests.support.browser import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@contextmanager
def started(browser, is_public=False, width=1200):
    port, complaints = free_port(), []
    url = f"http://{HOST}:{port}{'/try' * is_public}"
    with (
        served(Sandboxes(url, limits.PUBLIC if is_public else limits.PRIVATE), port, is_public),
        browser.new_context(base_url=f"{url}/", viewport={"width": width, "height": 800}) as context,
    ):
        page = context.new_page()
        page.on("console", lambda m: complaints.append(m.text) if "Security Policy" in m.text else None)
        page.goto("welcome")
        assert page.evaluate("document.documentElement.scrollHeight") <= 800
        press(page, "Start the demo")
        yield page
    assert not complaints


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).or_(
            page.get_by_role("button", name=name, exact=True)
        ).first.click()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def reply(page, words):
    page.get_by_label("Reply").fill(words)
    press(page, "Send")


def ticks(page):
    return page.get_by_role("img", name="Done").count()


def words(page):
    return page.locator("main").inner_text()


def test_on_a_phone_the_five_steps_tick_themselves_off(browser):
    with started(browser, is_public=True, width=390) as page:
        for number, (answer, day) in enumerate((("Confirm", "Tue"), ("Approve", "Wed"), ("Done", "Thu"))):
            assert ticks(page) == number
            press(page, "Open the mail")
            page.get_by_role("link", name=answer, exact=True).first.click()
            page.get_by_role("button", name="Undo").wait_for()
            press(page, "Back to the inbox")
            press(page, re.compile(f"Go on to {day}"))
        assert ticks(page) == 3
        press(page, "Open the mail")
        press(page, re.compile("^http"))
        page.get_by_label("On track").check()
        press(page, "Send")
        press(page, "Back to the inbox")
        press(page, "See the result")
        assert "Generator delivery (PO 5107): on track." in words(page)
        press(page, "Back to the inbox")
        press(page, "Go on to Monday")
        assert ticks(page) == 4
        press(page, "Open the mail")
        assert ticks(page) == len(story.STEPS)
        assert "26 Jul 2027" in words(page)
        with page.expect_download() as download:
            page.get_by_role("link", name=".xlsx").click()
        assert download.value.path().read_bytes().startswith(b"PK")


def test_a_yes_by_reply_can_be_undone_and_opened_mail_is_no_longer_unread(browser):
    with started(browser) as page:
        assert page.get_by_title("Unread").first.inner_text() == "2"
        press(page, "Open the mail")
        assert page.get_by_title("Unread").first.inner_text() == "1"
        reply(page, "yes")
        assert ticks(page) == 1
        reply(page, "UNDO")
        assert ticks(page) == 0 and "Undone" in words(page)
        press(page, "Open the mail")
        reply(page, "yes")
        press(page, "See the result")
        assert "31 days later" in words(page) and not page.get_by_role("button", name="Undo").count()


def test_the_root_is_the_members_own_page_and_a_browser_without_cookies_gets_its_code(browser):
    with started(browser) as page:
        page.context.clear_cookies()
        page.goto("")
        page.get_by_label("Your mail address").fill(
            re.search(r"Your address here is (\S+),", page.inner_text("body"))[1]
        )
        press(page, "Mail me a code")
        inbox = page.context.new_page()
        inbox.goto("inbox")
        press(inbox, re.compile("Your code"))
        page.get_by_label("Code").fill(re.search(r"Your code is (\d+)", words(inbox))[1])
        press(page, "Enrol this browser")
        assert all(each in words(page) for each in ("Lake Mariner Hall 2", "Corner Bakery", "Your browsers"))
        with pytest.raises(HTTPError, match="400"):  # As a site would that points its own name at loopback.
            urlopen(Request(inbox.url, headers={"Host": "elsewhere.example"}))


def test_ones_own_text_is_filed_under_its_own_project(browser):
    own = "Begin forwarded message:\n\nFrom: {}\nSubject: News\n\n{} will be delivered on 2 June."
    with started(browser) as page:
        for sender, what, project in (
            ("sales@ovens.example", "The deck oven", "Corner Bakery fit-out"),
            ("projects@cooling.example", "The chillers", "Lake Mariner Hall 2"),
        ):
            press(page, "Write")
            press(page, "Forward bad news")
            page.get_by_label("Text").fill(own.format(sender, what))
            press(page, "Send")
            press(page, re.compile("^Inbox"))
            press(page, re.compile("Received"))
            assert f"Filed under {project}" in words(page)
