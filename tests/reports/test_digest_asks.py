"""A digest's asks keep their exact mail, and say the rest once."""

from datetime import datetime

import pytest

from bot.store.tables.actions import Action
from tests.support.commanding import say
from tests.support.world import LEAD, SCHEDULE, TOWN, ZONE, text_of


def digest_with_check_ins(world, number):
    parties = ("ovens", "town", "agent")[:number]
    rows = [f"{by},Delivery {n},{by},in_progress,,2027-02-01,2027-03-12,," for n, by in enumerate(parties)]
    rows.append(f"open,Opening,,not_started,1,,,{'; '.join(parties)},\n")
    world.add(schedule="\n".join([SCHEDULE.splitlines()[0], *rows]), mandate="supervised")
    world.clock.now = datetime(2027, 3, 8, 9, tzinfo=ZONE)
    world.run()
    return world.last(LEAD, "Weekly digest")


@pytest.mark.parametrize("number", [1, 3])
def test_each_mail_is_whole_and_the_small_print_stands_once(new_world, number):
    world = new_world()
    text = " ".join(text_of(digest_with_check_ins(world, number)).split())
    with world.app.store.read() as tx:
        mails = [(action.recipient, action.proposal.body) for action in tx.find(Action, state="held")]
    assert len(mails) == number
    for to, body in mails:
        assert f"To: {to}" in text and " ".join(body.split()) in text
    for words in ("Expires at", "reply SENT", "any status request", "You can reply", "Dry run"):
        assert text.count(words) == 1
    assert "Approve: reply" not in text


def test_a_clause_names_its_asks_and_each_can_be_answered(new_world):
    world = new_world()
    mail = digest_with_check_ins(world, 3)
    assert "For 2: Your mandate: Ask before writing to a binding party" in text_of(mail)
    assert "For 1 and 3: Your mandate: Ask before sending any" in text_of(mail)
    world.reply(mail, "2 yes")
    assert world.states(TOWN)[-1] == "queued"


def test_one_ask_leaves_it_short_and_a_copy_still_says_what_the_card_did(new_world):
    world = new_world()
    text = text_of(digest_with_check_ins(world, 1))
    assert len(text.split()) < 230  # With the ask, and the questions that a first digest explains.
    assert "I have seen no word on it" in text and "needed by 12 Mar 2027" in text
    copy = text_of(say(world, "DIGEST"))
    assert "no mail from Oven Works" in copy and "Dry run" in copy
