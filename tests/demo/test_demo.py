import pytest

from bot.cli import main
from bot.demo import story
from bot.demo.inbox import HOST, Inbox, free_port
from bot.trials.stage import temporary_stage
from bot.workflow.reports import listings
from tests.support.browser import chromium


def test_the_story_plays_in_a_home_of_its_own(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "home"))
    assert main(["demo"]) == 0
    told = " ".join(capsys.readouterr().out.split())
    for words in (
        "synthetic",
        "ALLOW Lake Mariner",
        "ASK Lake Mariner",
        "DENY Lake Mariner Hall 2: request to sign",
        "It is read as auto_reply, and draws 0 answers. The chase to planreview@permits.example is held.",
        "The chase to planreview@permits.example is recorded",
        "expected 16 Apr 2027, from protection@utility.example; see mail 1",
        "Filed under mariner: lead@owner.example chose this project",
        "with another approver: does not match",
        "0 to outsiders",
    ):
        assert words in told
    assert not (tmp_path / "home").exists()


@pytest.fixture
def served():
    port = free_port()
    with temporary_stage(story.START, web={"public_url": f"http://{HOST}:{port}"}) as stage:
        list(story.opening(stage))
        with Inbox(stage).served(port) as url:
            yield stage, url


def test_in_the_served_inbox_one_can_click_reply_and_forward(served):
    stage, url = served
    with chromium() as browser:
        page = browser.new_page()
        page.goto(url)
        page.get_by_text("Confirm:").first.click()
        mail = page.url
        page.frame_locator("iframe").get_by_role("link", name="Approve").click()
        page.get_by_role("button", name="Undo").wait_for()
        page.goto(mail)
        page.get_by_label("Reply").fill("1 yes")
        page.get_by_role("button", name="Send").click()
        page.get_by_role("heading", name="Write to the bot").wait_for()
        page.get_by_role("button", name="Send").click()
        page.get_by_text("Generator delivery expected 28 May").first.wait_for()
    with stage.app.store.read() as tx:
        types = [row["type"] for row in listings.ledger_rows(tx, story.PROJECT)]
    assert {"action.approved", "fact.confirmed"} <= set(types)
