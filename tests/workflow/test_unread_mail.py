"""Whatever goes unread is told to someone."""

from itertools import product

import pytest

from tests.support.raw_mail import pdf
from tests.support.world import BOT, ENGINEER, LEAD, VENDOR, forward_of, text_of, write_mail

SENTENCE = "These terms apply to every order that is placed with us. "
PAGE = ") Tj 0 -12 Td (".join([SENTENCE] * 35)
LONG_PDF = [("terms.pdf", pdf(*[PAGE] * 59, "The oven will be delivered on 30 April."))]
BROKEN_PDF = [("dates.pdf", b"%PDF-1.4 broken")]
NAMES = [f"{a}{b}{c}ton" for a, b, c in product("bcdfm", "aeio", "gklnr")]


@pytest.fixture
def hundred_steps(new_world):
    world = new_world()
    rows = "".join(
        f"{name},{name.title()} delivery,ovens,in_progress,2027-02-01,2027-04-02,\n" for name in NAMES
    )
    head = "key,title,performer,status,planned_start,planned_finish,predecessors\n"
    world.add(schedule=f"{head}{rows}open,Opening,,not_started,,2027-04-05,{'; '.join(NAMES)}\n")
    world.run()
    return world


def report():
    lines = [f"The {name} will be delivered on 2 April." for name in NAMES]
    return "\n".join([*lines[:-1], lines[-1].replace("2 April", "30 April")])


def test_the_last_of_a_hundred_dated_lines_is_read(hundred_steps):
    hundred_steps.forward(VENDOR, report())
    assert hundred_steps.to(LEAD, "Confirm: Morton delivery expected 30 Apr 2027")


def test_dates_past_the_bound_are_owned_up_to(hundred_steps, monkeypatch):
    for module in ("fact_batch", "passing_on"):
        monkeypatch.setattr(f"bot.workflow.filing.{module}.MAX_FROM_ONE_MAIL", 10)
    hundred_steps.forward(VENDOR, report())
    assert "anything after its first 10 dates" in text_of(hundred_steps.last(LEAD, "Received:"))


@pytest.mark.parametrize(
    ("text", "files", "told"),
    [
        ("See attached.", LONG_PDF, "terms.pdf from page 5"),
        ("See attached.", BROKEN_PDF, "dates.pdf"),
        ((SENTENCE * 35 + "\n\n") * 60, (), "the end of the text"),
    ],
    ids=["long file", "broken file", "long text"],
)
def test_a_receipt_names_what_was_not_read_and_does_not_reassure(world, text, files, told):
    world.forward(VENDOR, text, files=files)
    receipt = " ".join(text_of(world.last(LEAD, "Received:")).split())
    assert f"I could not read {told}" in receipt
    assert "no new date" not in receipt


def test_a_long_receipt_still_names_what_was_not_read(world):
    for number in range(30):
        text = forward_of(VENDOR, "Hello.", f"Note {number}")
        world.deliver(write_mail(LEAD, text, subject="Fwd: Note", files=BROKEN_PDF if number == 29 else ()))
    world.run()
    assert "I could not read dates.pdf" in text_of(world.last(LEAD, "Received:"))


@pytest.mark.parametrize("headers", [{}, {"Auto-Submitted": "auto-generated"}])
def test_the_team_is_told_what_was_not_read_of_an_outsiders_mail(world, headers):
    world.mail(VENDOR, "See attached.", to=ENGINEER, cc=BOT, files=LONG_PDF, headers=headers)
    world.days(1)
    assert world.to(LEAD, "I could not read terms.pdf from page")


def test_a_member_who_copied_the_bot_in_is_told(world):
    world.mail(ENGINEER, "Is this your oven schedule?", to=VENDOR, cc=BOT, files=BROKEN_PDF)
    world.days(1)
    assert world.to(ENGINEER, "I could not read dates.pdf")
    assert not world.to(LEAD, "I could not read dates.pdf")
