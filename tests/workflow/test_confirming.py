"""Promise 8: facts reach the approver, and change nothing until they are confirmed."""

from datetime import date, timedelta

import pytest

from tests.support.raw_mail import pdf
from tests.support.world import AGENT, BOT, LANDLORD, LEAD, VENDOR, forward_of, text_of

SLIP = "We now expect to give consent for the flue on 23 April."


def finishes(world):
    status = world.status()
    return status["finish"].date(), status["finish_if_confirmed"].date()


def promises(world, step="consent"):
    return [(each["latest"], each["confirmed"]) for each in world.wait_for(step)["promises"]]


def test_a_slip_that_moves_the_finish_is_mailed_at_once_with_its_effect(world):
    world.forward(LANDLORD, SLIP)
    text = text_of(world.last(LEAD, "Confirm:"))
    assert (
        "Old date: 2 Apr 2027\nNew date: 23 Apr 2027\nFinish if confirmed: 24 May 2027, 21 days later" in text
    )
    assert f"{LANDLORD}, 1 Mar 2027, as forwarded by {LEAD}" in text
    assert finishes(world) == (date(2027, 5, 3), date(2027, 5, 24))


def test_a_yes_moves_the_finish_and_cites_the_mail(world):
    world.forward(LANDLORD, SLIP)
    world.reply(world.last(LEAD, "Confirm:"), "yes")
    assert finishes(world)[0] == date(2027, 5, 3)
    world.wait(minutes=2)
    assert finishes(world) == (date(2027, 5, 24), date(2027, 5, 24))
    assert world.ledger("finish.moved")[-1]["body"]["message"] == world.inbox()[0]["id"]


def test_a_no_leaves_the_schedule_alone(world):
    world.forward(LANDLORD, SLIP)
    world.reply(world.last(LEAD, "Confirm:"), "no")
    world.wait(minutes=2)
    assert finishes(world) == (date(2027, 5, 3), date(2027, 5, 3))


def test_undo_leaves_it_unconfirmed_and_asks_again(world):
    world.forward(LANDLORD, SLIP)
    [answer] = world.reply(world.last(LEAD, "Confirm:"), "yes")
    world.reply(answer, "undo")
    [again] = world.days(2)
    assert "Reminder:" in again["Subject"] and "Confirm:" in text_of(again)
    assert promises(world) == [(date(2027, 4, 23), False)]


def test_a_number_and_a_date_corrects_it(world):
    world.forward(LANDLORD, SLIP)
    world.reply(world.last(LEAD, "Confirm:"), "1 is 16 April")
    world.wait(minutes=2)
    assert promises(world) == [(date(2027, 4, 16), True)]
    assert finishes(world)[0] == date(2027, 5, 17)


def test_what_does_not_move_the_finish_waits_for_the_next_morning(world):
    assert world.mail(VENDOR, "The oven will be delivered on 10 March.", to=LEAD, cc=BOT) == []
    assert world.wait(hours=22, minutes=59) == []
    [ask] = world.wait(minutes=1)
    assert "Oven delivery expected 10 Mar 2027" in ask["Subject"]


def test_a_copy_that_came_by_cc_and_by_forward_counts_once(world):
    world.mail(LANDLORD, SLIP, to=LEAD, cc=BOT)
    world.forward(LANDLORD, SLIP)
    assert len(promises(world)) == len(world.to(LEAD, "Confirm:")) == 1


def test_a_newer_promise_replaces_the_ask_and_keeps_the_older_on_record(world):
    world.forward(LANDLORD, SLIP)
    first = world.last(LEAD, "Confirm:")
    world.forward(LANDLORD, SLIP.replace("23", "30"))
    [answer] = world.reply(first, "yes")
    assert "newer word" in text_of(answer)
    assert promises(world) == [(date(2027, 4, 23), False), (date(2027, 4, 30), False)]


def test_an_old_mail_forwarded_late_is_only_history(world):
    world.forward(LANDLORD, SLIP)
    old = forward_of(LANDLORD, SLIP.replace("23", "9"), "Flue", world.clock.now - timedelta(days=10))
    world.mail(LEAD, old, subject="Fwd: Flue")
    assert finishes(world)[1] == date(2027, 5, 24)
    assert len(world.to(LEAD, "Confirm:")) == 1


def test_two_sources_that_disagree_are_shown_side_by_side(world):
    world.forward(LANDLORD, SLIP)
    world.forward(AGENT, "The landlord will give consent for the flue on 16 April.")
    text = text_of(world.last(LEAD, "16 Apr"))
    assert "Another source says otherwise" in text
    assert SLIP in text


def test_a_request_to_sign_is_a_denied_action_and_a_to_do(live):
    live.forward(LANDLORD, "Please sign the attached licence and return it by 12 March.")
    [action] = live.outbox(LANDLORD)
    assert (action["kind"], action["decision"], action["state"]) == ("sign", "deny", "denied")
    live.days(1)
    live.reply(live.last(LEAD, "asks us to sign by 12 Mar 2027"), "yes")
    live.wait(minutes=5)
    assert live.states(LANDLORD) == ["denied"]
    assert not live.to(LANDLORD)


def test_a_slip_in_a_pdf_cites_file_and_page(world):
    world.mail(LANDLORD, "See attached.", to=LEAD, cc=BOT, files=[("letter.pdf", pdf("Dear tenant", SLIP))])
    assert "letter.pdf, page 2" in text_of(world.last(LEAD, "Confirm:"))


@pytest.mark.parametrize("words", ["No, they told me 30 April on the phone", "no\nIt should be May 7"])
def test_a_no_whose_reason_holds_a_date_drops_nothing(world, words):
    world.forward(LANDLORD, SLIP)
    world.reply(world.last(LEAD, "Confirm:"), words)
    world.wait(minutes=2)
    assert promises(world)
