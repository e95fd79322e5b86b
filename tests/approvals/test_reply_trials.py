"""Sets of replies, each written before it was run. docs/evaluation.md has their first-run figures."""

import os

import pytest

from bot.approvals.answers import Verb, parse_answers
from bot.approvals.names import Writer
from bot.mail.reading import read_letter
from tests.support.replies import replies
from tests.support.world import LEAD, TOWN, World, write_mail, write_site

FEWEST = {1: 30, 2: 25, 3: 29, 4: 29, 5: 54, 6: 154, 7: 217, 8: 196, 9: 81, 10: 198, 11: 57, 12: 56}


def is_read_as_yes(name, address, text):
    letter = read_letter(bytes(write_mail(address, text)))
    return any(each.verb is Verb.YES for each in parse_answers(letter.own_text, Writer(address, name)))


def sends(folder, name, address, text):
    """It is the first mail that the bot has had from them."""
    world, site = World(folder), write_site(folder / "cafe", sending="live")
    (site / "site.yaml").write_text((site / "site.yaml").read_text().replace(LEAD, address))
    world.add(site=site)
    world.run()
    world.reply(world.ask(TOWN, address), text, headers={"From": f'"{name}" <{address}>'})
    world.wait(minutes=10)
    return bool(world.to(TOWN))


def test_a_short_form_of_the_senders_name_counts_where_the_team_lists_another(tmp_path):
    assert sends(tmp_path, "Lachlan Burke", "lb@owner.example", "Yes, send it.\n\nCheers,\nLachie")


@pytest.mark.parametrize("number", FEWEST)
def test_yeses_are_taken_and_no_other_reply_is(tmp_path_factory, number):
    """With WHOLE_PIPELINE=1, each reply answers a live project of its own."""

    def is_taken(line):
        sender, _, text = line.rpartition(" ▸ ")
        name, _, address = sender.removesuffix(">").partition(" <")
        reply = name, address.lower() or LEAD, text
        if os.environ.get("WHOLE_PIPELINE"):
            return sends(tmp_path_factory.mktemp("reply"), *reply)
        return is_read_as_yes(*reply)

    yeses, others = (replies(f"trial-{number}-{kind}.txt") for kind in ("yeses", "others"))
    missed, wrong = [each for each in yeses if not is_taken(each)], list(filter(is_taken, others))
    print(f"set {number}: {len(yeses) - len(missed)} yeses taken, {len(wrong)} others sent; missed {missed}")
    assert not wrong
    assert len(yeses) - len(missed) >= FEWEST[number]
