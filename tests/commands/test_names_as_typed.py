"""Names are kept as a member typed them, and name the step that they meant."""

from datetime import date
from random import Random

import pytest

from bot.workflow.commands.owed import read_lines
from tests.support.commanding import do, say, told, waits
from tests.support.world import LEAD, text_of

TODAY = date(2027, 3, 1)


def read(line):
    [owed] = read_lines(line, TODAY, "US").owed
    return owed.who, owed.what


@pytest.mark.parametrize(
    ("line", "who", "what"),
    [
        ('Acme owes the 60" oven <model X> by 12 March', "Acme", '60" oven <model X>'),
        ('Acme owes the hood, 48" by 12 March', "Acme", 'Hood, 48"'),
        ("Chez “Léo” owes the sign “Open” by 12 March", "Chez “Léo”", "Sign “Open”"),
        ('"Acme" owes the "blue door" by 12 March', "Acme", "Blue door"),
        ("Smiths' owes the doors [oak] by 12 March", "Smiths'", "Doors [oak]"),
        ("We do the rough-in, 3 days", "", "Do the rough-in"),
        ("We do the rough-in by 12 March", "", "Do the rough-in"),
        ("We do the rough in, 3 days", "", "Do the rough in"),
        ("Volt owes the switch-on 12 March", "Volt", "Switch-on"),
        ("Volt owes the walk-through on 12 March", "Volt", "Walk-through"),
        ("Acme owes the oven (gas, by 12 March)", "Acme", "Oven (gas)"),
        ("Acme owes the oven (by 12 March)", "Acme", "Oven"),
        ("Acme owes the oven (gas, PO 4410) by 12 March", "Acme", "Oven (gas)"),
        ("Acme owes the oven (PO 4410, gas) by 12 March", "Acme", "Oven (gas)"),
        ("Acme (Leeds jo@acme.example) owes the oven by 12 March", "Acme (Leeds)", "Oven"),
        ("Acme - 1,000 bricks (red, glazed) - 12 March", "Acme", "1,000 bricks (red, glazed)"),
        ("Acme -> oven -> 12 March", "Acme", "Oven"),
        ("The Oven Company owes the iPad stand by 12 March", "The Oven Company", "iPad stand"),
        ("Best Buy, TV, 12 March", "Best Buy", "TV"),
    ],
)
def test_a_line_keeps_its_names(line, who, what):
    assert read(line) == (who, what)


def test_any_quoted_or_bracketed_ending_survives():
    random = Random(0)
    for _ in range(200):
        opens, closes = random.choice(['""', "''", "“”", "‘’", "()", "[]", "<>", "«»"])
        who, what = (
            f"{name} {opens}{random.choice(['Nord', 'type B', 'add-on'])}{closes}"
            for name in ("Acme", "Oven")
        )
        form = random.choice(["{} owes {} by 12 March", "{} | {} | 12 March", "{}: {}, due 12 March."])
        assert read(form.format(who, what)) == (who, what)


def test_moving_in_is_a_target():
    assert read_lines("We move in by 3 May", TODAY, "US").target == date(2027, 5, 3)


def test_a_chase_names_the_project_and_the_step_as_typed(world):
    do(world, 'NEW Café "L\'Étoile"\nAcme jo@acme.example owes the 60" oven <model X> by 26 Feb')
    [chase] = world.outbox("jo@acme.example")
    assert chase["subject"] == 'Café "L\'Étoile": status of 60" oven <model X>'
    assert '- 60" oven <model X>\n' in chase["body"]


@pytest.mark.parametrize(
    ("work", "words", "held_up"),
    [
        ("do the finishes", "finishes", "Do the finishes"),
        ("do the floor finishing", "the finishing", "Do the floor finishing"),
        ("do the finishes", "the finish", "Finish"),
    ],
)
def test_add_before_a_step_that_sounds_like_the_finish(world, work, words, held_up):
    do(world, f"NEW Shop\nAcme owes the oven by 12 March\nWe {work}, 5 days")
    shown = do(world, f"ADD shop: Lux owes the paint by 26 March, before {words}")
    assert f"Holds up: {held_up}\n" in shown
    assert world.status("shop")["finish"].date() == (
        date(2027, 3, 26) if held_up == "Finish" else date(2027, 4, 2)
    )


def test_a_word_that_fits_two_steps_gets_a_question(world):
    do(world, "NEW Shop\nAcme owes the drawing by 12 March\nLux owes the shop drawings by 19 March")
    assert "Which step" in told(world, "DONE drawings")
    assert len(waits(world, "shop")) == 2


def test_new_sent_again_replaces_the_first_in_any_letter_case(world):
    first = say(world, "NEW Shop\nAcme owes the oven by 12 March")
    say(world, "NEW SHOP\nAcme owes the oven by 19 March")
    world.reply(first, "yes")
    assert "you sent it again" in text_of(world.last(LEAD))
