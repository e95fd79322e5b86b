"""One click, and a scanner, in a real browser against the real server."""

import socket
from datetime import timedelta

import pytest

from bot.store.tables.approvals import Item
from bot.web import serving, site
from tests.support.browser import mailed_code
from tests.support.world import LEAD, TOWN


@pytest.fixture
def public_url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"http://127.0.0.1:{free.getsockname()[1]}/groundwork"


@pytest.fixture
def page(browser, world, public_url):
    port = int(public_url.split(":")[2].split("/")[0])
    with serving(site(world.app, lambda: None), "127.0.0.1", port), browser.new_context() as context:
        page, complaints = context.new_page(), []
        page.on("console", lambda m: complaints.append(m.text) if "Security Policy" in m.text else None)
        page.on("pageerror", lambda error: complaints.append(error.message))
        yield page
        assert not complaints


def enrol(page, world, links):
    page.goto(links["Approve"])
    page.click("text=Mail me a code")
    page.wait_for_selector("#code")
    page.fill("#code", mailed_code(world))
    page.click("button:text('Enrol this browser')")
    page.wait_for_selector("button:text('Approve')")


def open_webmail(page, world):
    """The real mail, on a site other than ours."""
    html = world.last(LEAD, "Chase Town Hall?").get_body(("html",)).get_content()
    page.route("http://localhost/mail", lambda route: route.fulfill(body=html, content_type="text/html"))
    page.goto("http://localhost/mail")
    page.unroute_all()


def answers(world):
    return [row["body"]["answer"] for row in world.ledger("item.answered")]


def test_one_click_approves_and_neither_back_nor_reload_decides_again(page, world, links):
    enrol(page, world, links)
    open_webmail(page, world)
    posts = []
    page.on("request", lambda request: posts.append(request.url) if request.method == "POST" else None)
    page.click("a:text('Approve')")
    page.wait_for_selector("text=Approved.")
    assert world.states(TOWN) == ["queued"]
    page.reload()
    page.click("button:text('Undo')")
    page.wait_for_selector("text=It is open again")
    page.go_back()
    page.reload()
    page.wait_for_selector("button:text('Approve')")
    assert [url.rpartition("/")[2] for url in posts] == answers(world) == ["yes", "undo"]


def test_the_undo_button_goes_when_its_time_is_over(page, world, links):
    enrol(page, world, links)
    page.goto(links["Approve"])
    page.wait_for_selector("button:text('Undo')")
    world.clock.now += timedelta(seconds=119.9)
    page.reload()
    page.wait_for_selector("text=The time to undo this is over.")
    assert page.locator("button").count() == 0


def test_a_scanner_runs_scripts_and_presses_every_button_and_approves_nothing(page, world, links):
    pressed = set()
    for url in links.values():
        page.goto(url)
        for _ in range(3):
            for field in page.locator("input:visible").all():
                field.fill("scanner@scanner.example")
            [button] = page.locator("button").all()
            pressed.add(button.inner_text())
            with page.expect_navigation():
                button.click()
            assert "Town" not in page.content()
    world.wait(minutes=5)
    assert pressed == {"Mail me a code", "Enrol this browser"}
    assert world.states(TOWN) == ["held"]
    assert not world.ledger("browser.enrolled")


def test_a_page_out_of_sight_waits_until_it_is_seen(page, world, links):
    enrol(page, world, links)
    # A headless tab is always visible, so the test stands in for the tab strip.
    page.add_init_script("Object.defineProperty(document, 'visibilityState', {get: () => window.sight})")
    page.goto(links["Approve"], wait_until="networkidle")
    assert not answers(world)
    page.evaluate("window.sight = 'visible'; document.dispatchEvent(new Event('visibilitychange'))")
    page.wait_for_selector("text=Approved.")
    assert answers(world) == ["yes"]


def test_a_weighty_item_waits_for_the_button(page, world, links):
    enrol(page, world, links)
    with world.app.store.write() as tx:
        for item in tx.find(Item):
            item.weighty = True
    page.goto(links["Approve"], wait_until="networkidle")
    assert not answers(world)
    page.click("button:text('Approve')")
    page.wait_for_selector("text=Approved.")
    assert answers(world) == ["yes"]


# The least contrast between any text and what lies behind it, as WCAG 2 counts it.
LEAST_CONTRAST = """() => {
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) => {
    const colour = getComputedStyle(e).backgroundColor;
    return colour.startsWith("rgba") ? behind(e.parentElement) : colour;
  };
  const hasText = (e) => [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim());
  const ratios = [...document.querySelectorAll(".sheet *")].filter(hasText)
    .map((e) => light(getComputedStyle(e).color) / light(behind(e)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


def test_every_page_fits_and_can_be_read_on_a_phone_and_a_desktop_light_and_dark(
    page, world, links, slip, public_url
):
    enrol(page, world, links)
    world.mail(LEAD, "EXPECT consent 16 April")
    parts = ("", "/timeline", "/steps", "/step?key=oven", "/mail/1", "/outbox", "/outbox/1", "/ledger")
    for path in ("/", *(f"/p/cafe{part}" for part in parts)):
        assert page.goto(public_url + path).ok
        assert page.locator("h1").count() == 1
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for width, scheme in ((390, "dark"), (1200, "light")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate("document.documentElement.scrollWidth") == width, path
            assert page.evaluate(LEAST_CONTRAST) >= 4.5, (path, scheme)
