"""Everyday yeses are taken, and nothing that only looks like one."""

import random
import re

import pytest

from bot.approvals.answers import Topic, Verb, parse_answers
from bot.approvals.banners import refusals_in_warnings
from bot.approvals.names import Writer
from bot.mail.reading import read_letter
from tests.support.replies import NOTICE, replies
from tests.support.world import write_mail

JORDAN = Writer("jordan.reyes@northgate.example", "Jordan Reyes")
DOUBTS = "no|not|don't|but|if|unless|maybe|wait|later|tomorrow|never|after|until|?|👎|instead|probably"
WARNINGS = (
    NOTICE,
    "CAUTION: This email originated from outside of Northgate. Do not click links or open attachments.",
    "ZjQcmQRYFpfptBannerStart\nThis Message Is From an External Sender\nZjQcmQRYFpfptBannerEnd",
)


def sends(text):
    letter = read_letter(bytes(write_mail(JORDAN.address, text)))
    answers = parse_answers(letter.own_text, JORDAN, refusals_in_warnings(letter.text))
    return any(each.verb is Verb.YES and Topic.DATE not in each.topics for each in answers)


def test_everyday_yeses_are_taken():
    assert [text for text in replies("yeses.txt") if not sends(text)] == []


def test_no_other_reply_is_a_yes():
    assert [text for text in replies("others.txt") if sends(text)] == []


def test_a_word_of_doubt_anywhere_in_a_yes_stops_it():
    chance = random.Random(1)
    for text in replies("yeses.txt"):
        for doubt in chance.sample(DOUBTS.split("|"), 3):
            at = chance.choice([gap.start() for gap in re.finditer(r"^|\s|$", text)])
            assert not sends(f"{text[:at]} {doubt}, {text[at:]}"), (text, at, doubt)


@pytest.mark.parametrize("warning", WARNINGS)
def test_a_no_anywhere_in_a_banner_stops_a_yes(warning):
    assert sends(f"Yes\n\n{warning}")
    for gap in re.finditer(r"\s", warning):
        for apart in " \n":
            assert not sends(f"Yes\n\n{warning[: gap.start()]}{apart}No{apart}{warning[gap.end() :]}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Paid, done", [(None, "done")]),
        ("Signed and sent back this morning, thanks", [(None, "done")]),
        ("That's done now", [(None, "done")]),
        ("I've already sent it myself", [(None, "sent")]),
        ("1 and 2 are done", [(1, "done"), (2, "done")]),
        ("1 is paid, 2 looks good to me", [(1, "done"), (2, "yes")]),
        ("2 later, I am busy", [(2, "later")]),
        ("Not today, in meetings", [(None, "later")]),
        ("Later, I am away until 12 March", [(None, "qualified")]),
        ("Go ahead with 1 and 3, don't send 2", [(1, "yes"), (3, "yes"), (2, "no")]),
        ("OK on 1. No to 2.", [(1, "yes"), (2, "no")]),
        ("1 yes, 2 later, I want the first to wait", [(1, "qualified"), (2, "qualified")]),
        ("Paid half", []),
        ("Not paid", []),
    ],
)
def test_other_answers_in_everyday_words(text, expected):
    assert [(each.number, each.verb.value) for each in parse_answers(text, JORDAN)] == expected


@pytest.mark.parametrize(
    ("text", "to_all"),
    [
        ("Yes to all", True),
        ("Send them all, thanks", True),
        ("All approved", True),
        ("Go ahead with all of them", True),
        ("Yes, all good", False),
        ("OK, thanks all", False),
        ("Yes, thanks both", False),
        ("Yes, all the best", False),
        ("Everything looks good", False),
    ],
)
def test_only_plain_words_make_a_yes_to_all(text, to_all):
    assert [(each.verb, each.to_all) for each in parse_answers(text, JORDAN)] == [(Verb.YES, to_all)]
