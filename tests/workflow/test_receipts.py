"""The dates that a receipt names can be confirmed by replying to it."""

import pytest

from tests.support.world import ENGINEER, LEAD, VENDOR, text_of

SLIP = "The oven will be delivered on 12 March."


def answer_to(mails):
    return next(each for each in mails if each["In-Reply-To"])


def test_a_yes_to_a_receipt_confirms_its_one_date(world):
    receipt = answer_to(world.forward(VENDOR, SLIP))
    assert "reply YES" in text_of(receipt)
    world.reply(receipt, "Yes, that date is right")
    world.wait(minutes=3)
    assert [row["project"] for row in world.ledger("fact.confirmed")] == ["cafe"]


def test_a_yes_to_a_receipt_with_two_dates_gets_a_question(world):
    receipt = answer_to(world.forward(VENDOR, f"{SLIP} The permit will be issued on 16 March."))
    assert "reply YES" not in text_of(receipt)
    assert "2. Confirm: " in text_of(answer_to(world.reply(receipt, "Yes")))
    world.wait(minutes=3)
    assert world.ledger("fact.confirmed") == []


def test_a_receipt_offers_no_yes_to_a_member_who_may_not_give_one(world):
    assert "reply YES" not in text_of(answer_to(world.forward(VENDOR, SLIP, by=ENGINEER)))


def test_more_news_in_a_reply_to_a_receipt_is_still_filed(world):
    world.reply(answer_to(world.forward(VENDOR, SLIP)), "The permit will be issued on 16 March.")
    assert [row["project"] for row in world.inbox()] == ["cafe", "cafe"]


@pytest.mark.parametrize(("promised", "moves"), [("29 March", False), ("23 April", True)])
def test_a_receipt_and_its_ask_agree_about_the_finish(new_world, promised, moves):
    world = new_world()
    world.add(
        schedule="key,title,performer,planned_finish,deadline,predecessors\n"
        "oven,Oven delivery,ovens,2027-03-15,2027-03-10,\nopen,Opening,,2027-04-09,,oven\n"
    )
    receipt = text_of(answer_to(world.forward(VENDOR, f"The oven will now be delivered on {promised}.")))
    assert "asking for confirmation now" in receipt
    assert ("would move the finish" in receipt) == moves
    assert ("9 Apr 2027, unchanged" in text_of(world.last(LEAD, "Finish if confirmed"))) != moves
