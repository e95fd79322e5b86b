"""Where requests go, what one mail or one sender can cost, and who hears of a refusal."""

import io

import pypdfium2
import pytest

from bot.claude import ClaudeSettings
from bot.model.errors import UserError
from bot.workflow.filing import claude_limits as limits
from bot.workflow.home.settings import load_settings
from tests.support.fake_claude import API_KEY, Reply
from tests.support.world import BOT, LEAD, VENDOR, text_of, write_mail

PLUS = BOT.replace("@", "+cafe@")
OPERATOR = "it@elsewhere.example"


def pdf(pages, written=0):
    """The first `written` pages have text, and the others are blank."""
    words = b"BT /F 12 Tf 50 700 Td (General conditions of supply) Tj ET"
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 4 0 R>>>>%s>>"
    kids = b" ".join(b"%d 0 R" % (5 + number) for number in range(pages))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (pages, kids),
        b"<</Length %d>>stream\n%s\nendstream" % (len(words), words),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        *(page % (b"/Contents 3 0 R" if number < written else b"") for number in range(pages)),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    whole = io.BytesIO()
    pypdfium2.PdfDocument(b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF").save(whole)
    return whole.getvalue()


def test_requests_go_to_the_gateway_that_the_environment_names(fake, monkeypatch, new_world, tmp_path):
    assert load_settings(tmp_path).claude.base_url == "https://api.anthropic.com"
    monkeypatch.setenv("ANTHROPIC_BASE_URL", fake.url)
    assert load_settings(tmp_path).claude.base_url == ClaudeSettings().base_url == fake.url
    world = new_world(claude={"api_key": API_KEY})
    world.add()
    world.run()
    assert fake.requests
    assert ClaudeSettings(base_url="https://own.example").base_url == "https://own.example"


def test_a_key_never_goes_to_a_gateway_in_clear_text(monkeypatch, tmp_path):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://gateway.example")
    assert not load_settings(tmp_path).claude.api_key
    monkeypatch.setenv("ANTHROPIC_API_KEY", API_KEY)
    with pytest.raises(UserError, match="ANTHROPIC_BASE_URL"):
        load_settings(tmp_path)


def test_three_long_pdfs_are_cut_at_the_page_limit_and_the_lead_is_told(bot, fake):
    bot.mail(VENDOR, "See attached.", files=[(f"{name}.pdf", pdf(400, 399)) for name in "abc"])
    [request] = fake.asked("Statements")
    assert not request.documents and len(request.sections["untrusted_mail"]) == 1 + 50
    bot.days(1)
    told = " ".join(text_of(bot.last(LEAD, "Claude did not read")).split())
    assert "a.pdf from page 51 on" in told and "c.pdf from page 1 on" in told
    assert "Scanned pages of b.pdf were not read" in told


def test_scans_without_any_text_count_by_the_page_too(bot, fake):
    files = [(f"{pages}.pdf", pdf(pages)) for pages in (600, 400, 15, 6, 5)]
    bot.mail(VENDOR, "See attached.", files=files)
    assert [each for request in fake.requests for each in request.documents] == [files[2][1], files[4][1]]


@pytest.mark.parametrize(("status", "alerts"), [(400, 1), (402, 1), (404, 1), (422, 1), (429, 0), (529, 0)])
def test_a_refusal_that_will_not_pass_alerts_the_operator_once(new_world, fake, status, alerts):
    world = new_world(operator=OPERATOR, claude={"api_key": API_KEY, "base_url": fake.url})
    world.add()
    world.run()
    fake.always("Statements", Reply("no", status=status))
    for words in ("Hello.", "Hello again."):
        world.mail(VENDOR, words)
    assert len(world.to(OPERATOR)) == alerts


def flood(bot, senders, **fields):
    for number, sender in enumerate(senders):
        bot.deliver(write_mail(sender, f"About Quay Cafe, item {number}.", at=bot.clock.now, **fields))
    bot.run()


def test_strangers_cause_ten_calls_a_day_and_a_party_is_still_read(bot, fake):
    fake.requests.clear()
    flood(bot, [f"sales@spam{number}.example" for number in range(200)], to=PLUS)
    assert len(fake.requests) == 10
    bot.mail(VENDOR, "The oven is on its way.")
    assert len(fake.asked("Statements")) == 11


def test_costly_mail_from_strangers_leaves_most_of_the_cap(bot, fake):
    fake.always("Statements", Reply({"facts": []}, usage={"input_tokens": 300_000, "output_tokens": 0}))
    flood(bot, [f"sales@spam{number}.example" for number in range(10)], to=PLUS)
    assert len(fake.asked("Statements")) == 2
    bot.mail(VENDOR, "The oven is on its way.")
    assert len(fake.asked("Statements")) == 3


def test_a_partys_robot_is_read_twenty_times_a_day(bot, fake):
    flood(bot, [VENDOR] * 40)
    assert len(fake.asked("Statements")) == 20
    bot.days(1)
    bot.mail(VENDOR, "The oven is on its way.")
    assert len(fake.asked("Statements")) == 21


def test_a_members_robot_is_interpreted_only_so_often(bot, fake, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FROM_A_MEMBER", 2)
    fake.always("reader", {"commands": []})
    fake.requests.clear()
    for number in range(4):
        bot.mail(LEAD, f"Your ticket {number} has been received")
    assert len([each for each in fake.requests if "member_words" in each.sections]) == 2
