from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.mail.reading import read_letter
from bot.model.errors import UserError
from bot.workflow.commands.owed import read_lines
from bot.workflow.commands.parsing import command_in, parse_command
from bot.workflow.commands.vocabulary import COMMANDS
from tests.support.world import LEAD, VENDOR, forward_of, write_mail

TODAY, DUE = date(2027, 3, 1), date(2027, 3, 12)


def word_in(text, **fields):
    command = command_in(read_letter(write_mail(LEAD, text, **fields).as_bytes()))
    return command and command.name


@pytest.mark.parametrize("word", COMMANDS, ids=lambda word: word.name)
def test_each_word_is_read_in_any_case_and_is_in_the_manual(word):
    line = word.example or word.name
    assert parse_command(line).command is parse_command(line.lower()).command is word
    manual = (Path(__file__).parents[2] / "docs/using-by-mail.md").read_text()
    assert f"| `{word.form}` | {word.summary} |" in manual


@pytest.mark.parametrize(
    "text",
    [
        "New date from the vendor\nOven Works will deliver the oven by 12 March",
        "Done with the walk-through",
        "Update on the permit",
        "Note that the oven is late",
        "Why is the permit so slow?",
        "Never mind the oven",
        "Mine is the blue one",
        "Back in the office, the oven came",
        "Dry run of the fire drill is on Tuesday",
        "New project manager starts Monday",
    ],
)
def test_prose_that_begins_with_a_word_is_no_command(text):
    assert word_in(text) is None


@pytest.mark.parametrize(
    ("note", "word"),
    [
        ("DONE oven", None),
        ("new date", None),
        ("NEW Bakery", "NEW"),
        ("new project Bakery", "NEW"),
        ("Can you chase this please", "CHASE THIS"),
    ],
)
def test_only_two_words_are_commands_above_a_forward(note, word):
    assert word_in(forward_of(VENDOR, "Hello", "Oven", note=note), subject="Fwd: Oven") == word


def test_new_may_stand_in_the_subject():
    assert word_in("Oven Works owes the oven by 12 March", subject="NEW Bakery") == "NEW"


@pytest.mark.parametrize(
    "line",
    [
        "Oven Works owes the oven by 12 March",
        "- Oven Works (orders@ovens.example) owes us the oven by March 12th.",
        "1. Oven Works - oven - 3/12",
        "Oven Works: oven, due 12 Mar",
        "Oven Works\toven\t2027-03-12",
        "| Oven Works | oven | 12 March |",
        "Oven from Oven Works by 12 March",
        "We're waiting on Oven Works for the oven, 12 March",
        "need the oven from Oven Works by Friday 12 March",
        "Oven Works to deliver the oven by 12 March (PO 4410)",
        "Oven (Oven Works) 12 March",
        "12 March: Oven Works, oven",
    ],
)
def test_who_owes_what_is_read_as_people_type_it(line):
    [owed] = read_lines(line, TODAY, "US").owed
    assert (owed.who, owed.what, owed.by) == ("Oven Works", "Oven", (DUE, DUE))


def test_a_line_that_is_not_read_is_handed_back():
    assert read_lines("Hi,\nsort out the thing\nThanks", TODAY, "US").unread == ["sort out the thing"]


PIECES = [
    "owes",
    "by",
    "-",
    ":",
    "(",
    ")",
    "after",
    "via",
    "a@b.example",
    "@",
    "3 weeks",
    "31 Feb",
    "we",
    "İ",
    "\n",
]


@given(st.lists(st.sampled_from(PIECES)))
def test_any_lines_are_read_or_refused_with_a_message(words):
    with suppress(UserError):
        assert all(owed.what for owed in read_lines(" ".join(words), TODAY, "US").owed)
