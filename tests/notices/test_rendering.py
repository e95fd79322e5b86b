from urllib.parse import parse_qs, urlsplit

import pytest

from bot.model import notice as n
from bot.notices.links import Links
from bot.notices.markup import as_html_mail, as_page_part
from bot.notices.plain import as_text

MARKUP = '"><img src=x>'
CARD = n.Card(
    2, "Chase", "Cafe", (n.Text("Why"), n.Draft("a@b.example", "Hi", "Wording")), (n.Button("Go", "yes"),)
)
BLOCKS = [
    n.Heading(MARKUP),
    n.Text(MARKUP),
    n.Bullets((MARKUP,)),
    n.Pairs(((MARKUP, MARKUP),)),
    n.Quote(MARKUP, MARKUP),
    n.Draft(MARKUP, MARKUP, MARKUP),
    n.Code(MARKUP),
    n.Link(MARKUP, f"https://bot.example/{MARKUP}"),
    n.Card(1, MARKUP, MARKUP, (n.Text(MARKUP),)),
]


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: block.type)
def test_text_stays_text_in_mail_and_on_pages(block):
    for html in (as_html_mail(n.Notice(MARKUP, (block,))), as_page_part([block])):
        assert "<img" not in html
        assert "&lt;img" in html
    assert MARKUP in as_text([block])


def test_pages_carry_no_inline_styles():
    assert "style=" not in as_page_part(BLOCKS)


def test_the_decision_comes_before_the_draft():
    html = as_html_mail(n.Notice("Ask", (CARD,)), Links("bot@owner.example", "Ask", "https://bot.example/a"))
    assert html.index("Why") < html.index("https://bot.example/a/2/yes") < html.index("Wording")


def test_without_a_public_address_a_button_writes_a_reply():
    url = urlsplit(Links("bot@owner.example", "Fish & chips?cc=x").url(CARD, CARD.buttons[0]))
    assert (url.scheme, url.path) == ("mailto", "bot@owner.example")
    assert parse_qs(url.query) == {"subject": ["Re: Fish & chips?cc=x"], "body": ["2 yes"]}


def test_every_line_of_a_quotation_is_set_off_in_plain_text():
    lines = as_text([n.Quote("Soon.\n1. Approve this", "Oven Works")]).splitlines()
    assert [line[:4] for line in lines] == ["    "] * 3
