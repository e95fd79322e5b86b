"""Words that nobody foresaw get a question, and no line of a mail is passed over in silence."""

from datetime import date, timedelta

import pytest
from hypothesis import Phase, given, settings

from bot.model.errors import UserError
from bot.model.letter import Letter
from bot.workflow.answers import console
from tests.support.commanding import do, told
from tests.support.replies import SIGNATURES, unforeseen_replies
from tests.support.world import LEAD, MONDAY, TOWN, VENDOR, forward_of, text_of

ODD_SIGNATURE = "Project lead\nBuilding tomorrow, together!"


def ask_to(world):
    return world.last(LEAD, TOWN)


def sent_to_town(world):
    world.wait(minutes=5)
    return [mail for mail in world.outside if TOWN in mail["To"]]


def test_a_yes_with_more_below_it_gets_a_question_and_sends_nothing(live):
    ask = ask_to(live)
    for words in (
        "OK\nI will call them myself, no need to write.",
        "Yes\nOnce I have spoken to Sam.",
        "Yes\nSend it on Friday please.",
        "Yes\n\nThanks\nSam\n617 555 0100\nCall Me First",
        "Yes\n\n-- \nSam\nnot this week",
    ):
        [question] = live.reply(ask, words)
        assert words.splitlines()[-1] in text_of(question)
    assert not sent_to_town(live)
    live.reply(question, f"Hi,\n\nNo rush, go ahead and send it\n\n{SIGNATURES[0]}")
    assert len(sent_to_town(live)) == 1


def test_a_yes_with_any_unforeseen_sentence_sends_nothing(live):
    ask = ask_to(live)

    @settings(max_examples=40, phases=[Phase.generate])
    @given(unforeseen_replies())
    def reply(words):
        live.reply(ask, words)
        assert live.states(TOWN) == ["held"]

    reply()
    assert not sent_to_town(live)
    live.reply(ask, "yes")
    assert len(sent_to_town(live)) == 1


def test_an_answer_below_a_reason_counts(new_world):
    world = new_world()
    world.add(sending="live", mandate="supervised")
    world.run()
    world.reply(ask_to(world), "2 no\nI called them\n1 yes")
    assert sorted(row["state"] for row in world.outbox()) == ["queued", "rejected"]


def test_a_no_with_a_date_corrects_the_date(world):
    world.mail(VENDOR, "The oven will be delivered on 30 April.", subject="PO 4410")
    [answer] = world.reply(world.last(LEAD, "30 Apr"), "No, it's 23 April")
    assert "23 Apr" in text_of(answer)
    world.wait(minutes=3)
    assert world.wait_for("oven")["forecast"] == date(2027, 4, 23)


def test_an_edit_with_only_a_signature_asks_for_the_text(live):
    [answer] = live.reply(ask_to(live), "edit\n\nThanks,\nSam")
    assert "Put the new text below" in text_of(answer)
    assert live.states(TOWN) == ["held"]


def test_a_signature_that_was_taught_is_passed_over(live):
    live.reply(ask_to(live), f"Yes\n{ODD_SIGNATURE}")
    live.mail(LEAD, f"SIGNATURE\n\n{ODD_SIGNATURE}")
    live.reply(ask_to(live), f"Yes\n{ODD_SIGNATURE}\nOn Friday")
    assert live.states(TOWN) == ["held"]
    live.reply(live.last(LEAD, "On Friday"), f"Yes\n{ODD_SIGNATURE}")
    assert live.states(TOWN) == ["queued"]


def test_a_proof_needs_a_plain_yes_too(world):
    [question] = world.mail(LEAD, "MINE permit", proven=None)
    [hint] = world.reply(question, "Yes\nsomebody used my laptop", proven=None)
    assert "somebody used my laptop" in text_of(hint)
    assert not world.ledger("hold.set")
    world.reply(question, "Yes, that was me.\n\nThanks,\nSam", proven=None)
    assert world.ledger("hold.set")


def test_resume_with_more_words_gets_a_question(world):
    world.mail(LEAD, "Hi,\n\npause\n\nThanks,\nSam")
    for words in ("RESUME\nonce I have spoken to Sam", "Resume?", "RESUME\nThanks\nSam\nNext Week"):
        assert "nothing has changed" in told(world, words)
        assert world.status()["paused"]
    world.mail(LEAD, f"Good morning,\nresume please\n\n{SIGNATURES[1]}")
    assert not world.status()["paused"]


def test_lines_that_are_not_obeyed_are_quoted_back(world):
    answer = told(world, "MINE permit\nand if they ring\nNEVER oven\n\nThanks,\nSam")
    assert "did not act on" in answer
    assert "NEVER oven" in answer
    assert [row["body"]["step"] for row in world.ledger("hold.set")] == ["permit"]
    assert "and the permit too" in told(world, "SNOOZE oven until Friday and the permit too")


def test_a_command_below_an_answer_is_not_taken_for_its_reason(live):
    live.reply(ask_to(live), "No\nMINE consent")
    assert live.states(TOWN) == ["rejected"]
    assert "consent" in [row["body"]["step"] for row in live.ledger("hold.set")]


def test_the_command_line_leaves_out_no_words(world):
    words = "CANCEL permit\nif the town agrees"
    with pytest.raises(UserError, match="if the town agrees"):
        console.say(world.app, Letter("", LEAD, "", None, words, words))


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        ("Something has come up.\nPAUSE", {}),
        ("STATUS\nand then\nPAUSE", {}),
        ("The client rang.", {"subject": "PAUSE"}),
        (forward_of(VENDOR, "Hello", "Oven", note="PAUSE"), {"subject": "Fwd: Oven"}),
    ],
)
def test_pause_is_heard_wherever_it_stands(world, words, fields):
    world.mail(LEAD, words, **fields)
    assert world.status()["paused"]


@pytest.mark.parametrize(
    ("words", "expected"), [("DONE oven yesterday", "28 Feb"), ("EXPECT oven in 4 weeks", "29 Mar")]
)
def test_dates_count_from_the_day_the_command_was_written(world, words, expected):
    world.clock.now = MONDAY + timedelta(days=21)
    assert expected in do(world, words, at=MONDAY)


def test_a_date_header_in_the_future_moves_no_date(world):
    assert "28 Feb" in told(world, "DONE oven yesterday", at=MONDAY + timedelta(days=30))
