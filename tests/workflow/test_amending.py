"""A reply that is no plain answer is offered to the ask's kind first."""

import pytest

from bot.model.errors import UserError
from bot.model.notice import Text
from bot.workflow.asks.base import Amended
from bot.workflow.commands.project_changes import TermsChange
from tests.support.world import LEAD, text_of


@pytest.fixture
def heard(world, monkeypatch):
    words = []

    def amend(self, turn, letter):
        words.append(turn.words)
        if turn.words == "drop 99":
            raise UserError("There is no line 99.")
        if turn.words.lower() == "status":
            return None
        item = self.open(turn.tx, turn.item.project, "The new draft", mail_at=None)
        return Amended(item, (Text("I changed a line."),))

    monkeypatch.setattr(TermsChange, "amend", amend)
    world.mail(LEAD, "TARGET 21 May")
    return words


@pytest.mark.parametrize("words", ["3 is due 18 June", "1 is 18 June", "drop 5", "No, drop 5", "4 no"])
def test_an_amended_ask_is_shown_back_and_only_the_new_one_takes_a_yes(world, heard, words):
    old = world.last(holding="21 May")
    [new] = world.reply(old, f"Hi,\n{words}\n\nThanks")
    assert heard == [words] and "I changed a line." in text_of(new)
    assert "This is closed" in text_of(world.reply(old, "yes")[0])
    assert "Confirmed" in text_of(world.reply(new, "yes")[0])


@pytest.mark.parametrize("words", ["Yes please", "no", "1 yes", "PAUSE"])
def test_a_plain_answer_or_a_pause_amends_nothing(world, heard, words):
    world.reply(world.last(holding="21 May"), words)
    assert heard == []


def test_a_refusal_can_be_answered_and_a_declined_reply_goes_on(world, heard):
    ask = world.last(holding="21 May")
    assert "Oven delivery" in text_of(world.reply(ask, "STATUS")[0])
    [refusal] = world.reply(ask, "drop 99")
    assert "There is no line 99." in text_of(refusal)
    assert "Confirmed" in text_of(world.reply(refusal, "yes")[0])
