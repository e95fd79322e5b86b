"""A member's own words, by mail and with no Claude key."""

import re

import pytest

from bot.workflow.commands.project_changes import TermsChange
from tests.support.commanding import say
from tests.support.world import AGENT, LEAD, SCHEDULE, SECOND, TOWN, VENDOR, text_of


@pytest.fixture
def world(new_world):
    return new_world()


def chase_ask(world):
    world.add(sending="live")
    world.run()
    return world.last(LEAD, "Chase Town")


def two_asks(world):
    world.add(sending="live", mandate="supervised")
    world.run()
    return world.last(LEAD, "Chase Town")


def numbers_in(mail):
    return re.findall(r"^(\d+)\. ", text_of(mail), re.MULTILINE)


def answer_to(mails):
    return next(each for each in mails if each["In-Reply-To"])


@pytest.mark.parametrize(
    ("words", "goes"),
    [
        ("Yep that's fine, send it over thanks\n\nSent from my iPhone", True),
        ("Yes, chase Town Hall about the permit. Keep me posted.", True),
        ("Approved\n\nAnn Lee\nProject Lead, Quay Cafe fit-out", True),
        ("Yes, chase Oven Works", False),
        ("Yes, the permit is fine", False),
        ("Yes, that date is right", False),
        ("Yes to both", False),
        ("Paid, done", False),
    ],
)
def test_a_yes_sends_only_the_mail_that_it_is_about(world, words, goes):
    world.reply(chase_ask(world), words)
    assert world.states(TOWN) == ["queued" if goes else "held"]


@pytest.mark.parametrize(
    ("words", "states"),
    [
        ("Yes to all", ["sent", "sent"]),
        ("Both look good, send them", ["sent", "sent"]),
        ("1 and 2 are fine", ["sent", "sent"]),
        ("1 looks good, 2 later, I am busy", ["sent", "withdrawn"]),
        ("Send 1, skip 2", ["rejected", "sent"]),
        ("All good, thanks all", ["held", "held"]),
    ],
)
def test_several_items_are_answered_in_everyday_words(world, words, states):
    world.reply(two_asks(world), words)
    world.wait(minutes=3)
    assert sorted(world.states(TOWN) + world.states(VENDOR)) == states


def test_paid_ticks_off_the_to_do_among_other_asks(world):
    chase_ask(world)
    world.mail(VENDOR, "Please pay invoice 1001 for the oven by Friday.")
    status = answer_to(world.mail(LEAD, "STATUS"))
    assert "Ticked off" in text_of(answer_to(world.reply(status, "Paid, done")))
    assert world.states(TOWN) == ["held"]


def test_an_item_shown_back_has_a_number_of_its_own(world):
    answer = answer_to(world.reply(two_asks(world), "1 no\n2 edit\nAny news, please?"))
    assert numbers_in(answer) == ["1", "2", "3"]
    world.reply(answer, "Looks good")
    assert [row["state"] for row in world.outbox()].count("queued") == 1


def test_a_lone_item_hands_its_number_to_what_replaces_it(world):
    answer = answer_to(world.reply(chase_ask(world), "EDIT\nAny news, please?"))
    assert numbers_in(answer) == ["1"]
    world.reply(answer, "1 yes")
    assert world.states(TOWN) == ["withdrawn", "queued"]


def test_no_item_has_the_number_of_a_cards_own_line(world, monkeypatch):
    monkeypatch.setattr(TermsChange, "numbered_lines", lambda self: 5)
    chase_ask(world)
    alone = answer_to(world.mail(LEAD, "TARGET 21 May"))
    assert numbers_in(alone) == []
    assert numbers_in(answer_to(world.mail(LEAD, "STATUS"))) == ["6", "7"]
    assert "Reply YES alone" in text_of(answer_to(world.reply(alone, "1 yes")))
    assert "Confirmed" in text_of(answer_to(world.reply(alone, "Fine by me")))


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("Where are we on Lakeview?", "STATUS lake"),
        ("Hi,\n\nany news from Town Hall on the cafe?\n\nThanks", "STATUS Town Hall for cafe"),
        ("What's coming up over the next 6 weeks?", "LOOKAHEAD 6 weeks"),
        (
            "What happens if the oven slips two weeks on Lakeview?",
            "WHAT IF the oven slips two weeks on lakeview",
        ),
        ("How do we get Lakeview back on track?", "RECOVER lake"),
        ("Why is the cafe so late?", "WHY cafe"),
    ],
)
def test_a_question_gets_its_answer(world, words, command):
    world.add()
    world.add("lake", name="Lakeview")
    world.run()
    answer, typed = (answer_to(world.mail(LEAD, each)) for each in (words, command))
    assert f"the command {command}." in " ".join(text_of(answer).split())
    assert answer["Subject"].partition(" [")[0] == typed["Subject"].partition(" [")[0]
    assert "othing has changed" not in answer["Subject"]


@pytest.mark.parametrize(
    ("words", "guess", "record"),
    [
        ("Picked up the permit this morning", "Building permit was done on 1 Mar 2027", "fact.confirmed"),
        ("Don't chase the permit until 12 March", "do not chase Building permit until 12 Mar", "hold.set"),
        ("I'll ring Town Hall myself", "you will chase Building permit yourself", "hold.set"),
        ("Stop everything", "pause all chasing", "project.paused"),
    ],
)
def test_news_gets_one_guess_which_needs_a_yes(world, words, guess, record):
    world.add()
    question = answer_to(world.mail(LEAD, words))
    assert guess in text_of(question)
    world.wait(minutes=3)
    assert world.ledger(record) == []
    world.reply(question, "Yep, that's right")
    world.wait(minutes=3)
    assert len(world.ledger(record)) == 1


def test_a_date_in_a_reply_is_a_guess_too(world):
    question = answer_to(world.reply(chase_ask(world), "They rang: more like mid April now"))
    world.reply(question, "Correct")
    world.wait(minutes=3)
    assert "Building permit is expected 11 Apr 2027 to 20 Apr 2027" in question["Subject"]
    assert len(world.ledger("fact.confirmed")) == 1


def test_an_order_to_chase_goes_to_the_gateway_after_a_yes(world):
    world.add(sending="live")
    question = answer_to(world.mail(LEAD, "Could you give Quay Estates a nudge?"))
    assert "chase Landlord consent for the flue now" in question["Subject"]
    asked = len(world.outbox(AGENT))
    world.reply(question, "Yes")
    world.wait(minutes=3)
    assert len(world.outbox(AGENT)) == asked + 1


def test_it_is_the_step_of_the_ask_that_is_answered(world):
    question = answer_to(world.reply(chase_ask(world), "Picked it up yesterday"))
    assert "Building permit was done on 28 Feb 2027" in question["Subject"]


@pytest.mark.parametrize("words", ["The permit is not done", "Got a call about the permit", "Lunch today?"])
def test_other_words_get_no_guess(world, words):
    world.add()
    assert "I did not understand" in text_of(answer_to(world.mail(LEAD, words)))


def test_an_unproven_question_is_answered_only_after_proof(world):
    world.add()
    world.run()
    [proof] = world.mail(SECOND, "Where are we on the cafe?", proven=False)
    assert "Did you write this?" in proof["Subject"]
    assert "Oven delivery" in text_of(world.reply(proof, "Yes, that was me", proven=False)[0])


@pytest.mark.parametrize("words", ["The permit hasn't come yet", "Still nothing from Town Hall"])
def test_what_has_not_come_gets_an_offer_to_chase_it(world, words):
    world.add(sending="live")
    assert "chase Building permit now" in text_of(answer_to(world.mail(LEAD, words)))
    world.wait(minutes=3)
    assert not world.to(TOWN)


def test_the_last_hint_of_an_hour_says_that_it_is(world):
    world.add()
    world.run()
    answers = [world.mail(LEAD, words) for words in ("Apple", "Pear", "Plum", "Fig", "Lime", "Date")]
    assert ["for up to an hour" in " ".join(text_of(each[0]).split()) for each in answers[3:5]] == [
        False,
        True,
    ]
    assert answers[5] == []


def two_projects(world):
    """So that a member's words name no project. The consent is due on 2 April."""
    world.add()
    world.add(
        "lake", name="Lakeview", schedule=SCHEDULE.replace("Landlord consent for the flue", "Roof licence")
    )
    world.run()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("The flue consent's been pushed back two weeks.", "16 Apr 2027"),
        ("Flue consent slipped a week", "9 Apr 2027"),
        ("The flue consent needs another 10 days", "12 Apr 2027"),
        ("Flue consent is coming a week early", "26 Mar 2027"),
        ("The flue consent is late, it will come in 6 weeks", "12 Apr 2027"),
    ],
)
def test_a_delay_counts_from_the_date_that_was_expected(world, words, expected):
    two_projects(world)
    question = answer_to(world.mail(LEAD, words))
    assert f"is expected {expected}" in question["Subject"]
    assert re.search(r"Expected now:? +2 Apr 2027\s+Finish if you say yes", text_of(question))


def test_a_yes_to_a_guess_tells_what_it_did_to_the_finish(new_world):
    world = new_world(undo_seconds=0)
    two_projects(world)
    question = answer_to(world.mail(LEAD, "Flue consent slipped a week"))
    assert "7 days later" in " ".join(text_of(answer_to(world.reply(question, "Yes"))).split())


@pytest.mark.parametrize(
    ("words", "subject"),
    [
        ("EXPECT consent 2 weeks late", "16 Apr 2027"),
        ("EXPECT consent delayed by 2 weeks", "16 Apr 2027"),
        ("EXPECT consent in 2 weeks", "15 Mar 2027"),
        ("EXPECT consent 2 weeks later or so I hear", "nothing has changed"),
    ],
)
def test_so_does_one_that_is_given_with_expect(world, words, subject):
    world.add()
    assert subject in answer_to(world.mail(LEAD, words))["Subject"]


def test_news_that_fits_two_steps_asks_which(world):
    two_projects(world)
    question = answer_to(world.mail(LEAD, "Picked up the permit this morning"))
    assert numbers_in(question) == ["1", "2"]
    world.reply(question, "Yes")
    world.wait(minutes=3)
    assert world.ledger("fact.confirmed") == []
    world.reply(question, "2")
    world.wait(minutes=3)
    assert [len(world.ledger("fact.confirmed", key)) for key in ("cafe", "lake")] == [0, 1]


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("Owner moved the Lakeview handover to July 9.", "Make 9 Jul 2027 the target?"),
        (
            "Please add Marcus to Lakeview, marcus@owner.example, he's my super",
            "Marcus, marcus@owner.example",
        ),
        ("I'm on vacation next week, back on the 18th", "Who stands in?"),
        ("The roof licence did not show up today.", "chase Roof licence now"),
    ],
)
def test_news_of_the_project_or_the_team_gets_its_command(world, words, answer):
    two_projects(world)
    assert answer in text_of(answer_to(world.mail(LEAD, words)))


def test_a_status_in_plain_words_has_its_asks_under_their_heading(world):
    chase_ask(world)
    text = text_of(answer_to(world.mail(LEAD, "Where are we on the cafe?")))
    assert text.index("Chase Town Hall") < text.index("Landlord consent")


def test_thanks_get_no_answer_unless_they_may_be_meant_as_a_yes(world):
    ask = chase_ask(world)
    assert world.mail(LEAD, "Got it, thanks!") == []
    assert "nothing has changed" in text_of(answer_to(world.reply(ask, "Thanks!"))).lower()
    assert world.states(TOWN) == ["held"]


@pytest.mark.parametrize(
    ("words", "address"),
    [
        ("add Vale Gas sam@vale..example owes the meter by 12 March", "sam@vale..example"),
        ("Please add bob@x to the team", "bob@x"),
    ],
)
def test_a_mistyped_address_after_add_is_named(live, words, address):
    assert f"“{address}” is not a mail address" in " ".join(text_of(say(live, words)).split())
