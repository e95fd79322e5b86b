"""The pages as people and scanners reach them: by a plain client in process, or by real Chromium."""

import re
from contextlib import contextmanager
from html import unescape

from starlette.testclient import TestClient

from bot.web import site
from tests.support.needs import need
from tests.support.world import LEAD, text_of

PUBLIC_URL = "https://groundwork.owner.example"


def links_in(mail):
    """A mail's buttons, by their label."""
    html = mail.get_body(("html",)).get_content()
    return {label: unescape(url) for url, label in re.findall(r'<a href="([^"]+)"[^>]*>([^<]+)</a>', html)}


def mailed_code(world, member=LEAD):
    world.run()
    return re.search(r"Your code is (\d+)", text_of(world.last(member, "Your code is")))[1]


class Visitor(TestClient):
    """A browser without scripts. It keeps cookies and presses buttons."""

    def __init__(self, world, wake=lambda: None, routes=(), proxy=None, **options):
        self.world, self.public_url = world, world.app.settings.public_url
        origin = "/".join(self.public_url.split("/")[:3]) or "http://127.0.0.1"
        application = site(world.app, wake, routes)
        super().__init__(proxy(application) if proxy else application, base_url=origin, **options)

    def csrf(self, page):
        return re.search(r'name="csrf" value="(\w+)"', page.text)[1]

    def press(self, page, label, **typed):
        [form] = [f for f in re.findall(r"<form.*?</form>", page.text, re.S) if f">{label}</button>" in f]
        fields = {name: unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form)}
        return self.post(unescape(re.search(r'action="([^"]+)"', form)[1]), data=fields | typed)

    def enrol(self, member=LEAD):
        asked = self.press(self.get(f"{self.public_url}/"), "Mail me a code", address=member)
        self.press(asked, "Enrol this browser", code=mailed_code(self.world, member))
        return self


def words_of(page):
    return " ".join(
        unescape(re.sub(r"<[^>]+>", " ", page.text.split("<main>")[1].split("</main>")[0])).split()
    )


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = need("chromium", "install Debian's chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()
