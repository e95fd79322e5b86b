"""Sets of replies, each written before it was run. docs/evaluation.md has their first-run figures."""

import os

import pytest

from bot.approvals.answers import Verb, parse_answers
from bot.approvals.signatures import Writer
from bot.mail.reading import read_letter
from tests.support.replies import replies
from tests.support.world import LEAD, TOWN, World, write_mail


def is_read_as_yes(name, text):
    letter = read_letter(bytes(write_mail(LEAD, text)))
    return any(each.verb is Verb.YES for each in parse_answers(letter.own_text, Writer(LEAD, name)))


def sends(folder, name, text):
    world = World(folder)
    world.add(sending="live")
    world.run()
    world.reply(world.ask(TOWN), text, headers={"From": f"{name} <{LEAD}>"})
    world.wait(minutes=10)
    return bool(world.to(TOWN))


@pytest.mark.parametrize(("number", "fewest"), [(1, 30), (2, 25), (3, 29), (4, 30), (5, 51)])
def test_yeses_are_taken_and_no_other_reply_is(tmp_path_factory, number, fewest):
    """With WHOLE_PIPELINE=1, each reply answers a live project of its own."""

    def is_taken(line):
        name, _, text = line.rpartition(" ▸ ")
        if os.environ.get("WHOLE_PIPELINE"):
            return sends(tmp_path_factory.mktemp("reply"), name, text)
        return is_read_as_yes(name, text)

    yeses, others = (replies(f"trial-{number}-{kind}.txt") for kind in ("yeses", "others"))
    missed, wrong = [each for each in yeses if not is_taken(each)], list(filter(is_taken, others))
    print(f"set {number}: {len(yeses) - len(missed)} yeses taken, {len(wrong)} others sent; missed {missed}")
    assert not wrong
    assert len(yeses) - len(missed) >= fewest
