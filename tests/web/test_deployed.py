"""The pages as they are deployed: in Chromium, behind an HTTPS proxy under a sub-path, on each database."""

import pytest

from bot.web import serving, site
from tests.support.browser import links_in, mailed_code
from tests.support.lab_base import HOST, free_port, issue_certificates
from tests.support.proxy import https_proxy
from tests.support.world import LEAD, VENDOR, text_of
from tests.web.conftest import SLIP

PREFIX = "/tools/groundwork"


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def public_url(port):
    return f"https://{HOST}:{port}{PREFIX}"


@pytest.mark.parametrize(
    ("database_engine", "strips"), [("sqlite", True), ("postgresql", False)], indirect=["database_engine"]
)
def test_a_manager_works_a_slip_from_its_mail_to_the_ledger(
    browser, world, slip, tmp_path, port, public_url, strips
):
    with (
        serving(site(world.app, lambda: None), HOST, 0) as upstream,
        https_proxy(issue_certificates(tmp_path), port, upstream, PREFIX, strips=strips),
        browser.new_context(ignore_https_errors=True) as context,  # The test's own authority signed it.
    ):
        page, mail = context.new_page(), world.last(LEAD, "Confirm: Oven")
        page.goto(links_in(mail)["See the whole story"])
        page.get_by_label("Your mail address").fill(LEAD)
        page.get_by_role("button", name="Mail me a code").click()
        page.wait_for_selector("#code")
        page.fill("#code", mailed_code(world))
        page.get_by_role("button", name="Enrol this browser").click()
        assert page.locator("mark").inner_text() == SLIP
        [cookie] = context.cookies()
        assert cookie["secure"] and cookie["name"].startswith("__Host-")

        with page.expect_download() as download:
            page.get_by_role("link", name="order.html").click()
        assert download.value.suggested_filename == "order.html"
        assert download.value.path().read_bytes() == b"<h1>Order</h1>"

        page.get_by_role("link", name="Home").click()
        page.get_by_role("button", name="Confirm").click()
        page.wait_for_selector("text=You have 2 minutes to undo it")
        world.wait(minutes=3)
        page.reload()
        page.get_by_role("link", name="Quay Cafe").click()
        page.get_by_role("link", name="Read the mail").click()
        page.wait_for_selector(f"text=From {VENDOR}")

        page.get_by_role("link", name="Oven delivery").click()
        page.get_by_label("It is now expected on").fill("2027-04-30")
        page.get_by_role("button", name="Set new date").dblclick()
        page.wait_for_selector("text=Applied: Oven delivery expected 30 Apr 2027")
        page.reload()
        page.get_by_role("button", name="Undo").click()
        page.wait_for_selector("text=Oven delivery is as it was")
        assert len(world.ledger("fact.told")) == 1

        page.get_by_role("link", name="Ledger").click()
        page.get_by_role("link", name="Finish", exact=True).click()
        page.wait_for_selector("text=3 records")
        page.get_by_label("Find a word").fill("OVENS.example")
        page.get_by_role("button", name="Find").click()
        page.wait_for_selector("text=1 record,")
        page.get_by_label("Check a mail or a receipt").fill(text_of(mail).splitlines()[-1])
        page.get_by_role("button", name="Check").click()
        page.wait_for_selector("text=The ledger is unaltered")

        for path in ("", "/timeline", "/steps", "/outbox", "/outbox/1", "/ledger/1"):
            assert page.goto(f"{public_url}/p/cafe{path}").ok
            targets = page.evaluate("[...document.querySelectorAll('a, form')].map(e => e.href || e.action)")
            assert all(target.startswith(f"{public_url}/") for target in targets)
