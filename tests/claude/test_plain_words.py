from bot.gateway import preset_text
from tests.support.fake_claude import Reply
from tests.support.world import ENGINEER, LEAD, TOWN, forward_of, text_of

WORDS = "Had a natter with them, sounds like the Friday before Easter"


def test_plain_words_change_nothing_until_one_yes(bot, fake):
    fake.queue("Commands", {"commands": ["EXPECT permit 26 Mar 2027"]})
    bot.mail(LEAD, WORDS)
    assert (bot.wait_for("permit")["promises"], bot.states(TOWN)) == ([], ["held"])
    bot.reply(bot.last(LEAD, "Did you mean"), "yes")
    bot.wait(minutes=3)
    assert str(bot.wait_for("permit")["forecast"]) == "2027-03-26"
    assert bot.states(TOWN) == ["withdrawn"]


def test_that_yes_can_be_undone(bot, fake):
    fake.queue("Commands", {"commands": ["EXPECT permit 26 Mar 2027"]})
    bot.mail(LEAD, WORDS)
    [answer] = bot.reply(bot.last(LEAD, "Did you mean"), "yes")
    bot.reply(answer, "undo")
    bot.wait(minutes=3)
    assert str(bot.wait_for("permit")["forecast"]) != "2027-03-26"


def test_a_command_that_would_act_at_once_waits_for_a_yes_too(bot, fake):
    fake.queue("Commands", {"commands": ["PAUSE", "NEVER oven", "YES ALL"]})
    bot.mail(LEAD, "Let us go quiet for a bit")
    assert not bot.status()["paused"]
    bot.reply(bot.last(LEAD, "Did you mean"), "1 yes, 2 no")
    assert bot.status()["paused"]
    assert not bot.ledger("hold.set")


def test_a_change_is_shown_back_once(bot, fake):
    fake.queue("Commands", {"commands": ["TARGET 21 May 2027"]})
    bot.mail(LEAD, "The board gave us another week")
    bot.reply(bot.last(LEAD, "Did you mean"), "yes")
    bot.wait(minutes=3)
    assert str(bot.status()["target"]) == "2027-05-21"


def test_plain_words_give_a_member_no_more_power_than_a_command(bot, fake):
    fake.queue("Commands", {"commands": ["EXPECT permit 26 Mar 2027", "RESUME"]})
    bot.mail(ENGINEER, WORDS)
    bot.reply(bot.last(ENGINEER, "Only an approver can resume"), "yes")
    bot.wait(minutes=3)
    assert [each["confirmed"] for each in bot.wait_for("permit")["promises"]] == [False]


def test_a_step_in_two_projects_is_taken_from_the_one_that_claude_was_shown(bot, fake):
    bot.add("deli", name="Dock Deli")
    fake.always(
        "Commands", lambda r: {"commands": ["MINE oven"] * (r.sections["project"]["name"] == "Dock Deli")}
    )
    bot.mail(LEAD, "Leave that cooker to me")
    bot.reply(bot.last(LEAD, "Did you mean"), "yes")
    bot.wait(minutes=2)
    assert [row["project"] for row in bot.ledger("hold.set")] == ["deli"]


def test_unproven_words_reach_claude_only_after_proof(bot, fake):
    fake.queue("Commands", {"commands": ["PAUSE"]})
    bot.mail(LEAD, WORDS, proven=False)
    assert not fake.asked("Commands")
    bot.reply(bot.last(LEAD, "Did you write this?"), "yes", proven=False)
    assert bot.to(LEAD, "Did you mean “PAUSE”?")


def test_words_that_claude_cannot_place_get_the_usual_hint(bot, fake):
    fake.queue("Commands", Reply({}, stop_reason="refusal"))
    [hint] = bot.mail(LEAD, WORDS)
    assert "I did not understand" in text_of(hint)


def test_yes_but_soften_it_gets_a_new_draft_that_needs_its_own_yes(bot, fake):
    fake.queue("Intents", {"intents": ["softer"]})
    fake.queue("Draft", {"text": "Whenever you have a moment, is there news of the permit?"})
    bot.reply(bot.last(LEAD, "Chase Town Hall?"), "yes but soften it, we have weeks in hand")
    bot.wait(minutes=3)
    assert bot.states(TOWN) == ["withdrawn", "held"]
    assert "weeks in hand" not in fake.asked("Draft")[0].raw
    bot.reply(bot.last(LEAD, "Whenever you have a moment"), "yes")
    bot.wait(minutes=3)
    assert "Whenever you have a moment" in text_of(bot.last(TOWN))


def test_without_a_new_draft_the_old_one_can_still_be_approved(bot, fake):
    fake.queue("Intents", {"intents": ["other"]})
    bot.reply(bot.last(LEAD, "Chase Town Hall?"), "yes but mention the mayor")
    assert bot.states(TOWN) == ["held"]
    bot.reply(bot.last(LEAD, "No new draft"), "yes")
    bot.wait(minutes=3)
    assert bot.states(TOWN) == ["sent"]


def test_new_takes_its_waits_from_a_thread(bot, fake):
    words = "Your shopfront sign should be with you around the equinox."
    owed = {"who": "Signs Ltd", "what": "the sign", "by": "2027-03-20", "quote": words}
    fake.queue("Waits", {"waits": [owed | {"address": "jo@signs.example"}, owed | {"quote": "Invented."}]})
    bot.mail(LEAD, forward_of("jo@signs.example", words, "Sign", note="NEW Pier Shop"), subject="Fwd: Sign")
    ask = bot.last(LEAD, "Start Pier Shop?")
    assert "jo@signs.example" in text_of(ask)
    bot.reply(ask, "yes")
    bot.wait(minutes=3)
    assert [wait["title"] for wait in bot.status("Pier Shop")["waits"]] == ["Sign"]


def test_new_in_the_usual_form_needs_no_model(bot, fake):
    bot.mail(LEAD, "NEW Pier Shop\nSigns Ltd owes the sign by 20 March")
    assert bot.to(LEAD, "Start Pier Shop?")
    assert not fake.asked("Waits")


def test_a_mandate_in_plain_words_is_shown_back_before_it_binds(bot, fake):
    fake.queue("Rewritten", {"yaml": preset_text("supervised")})
    bot.mail(LEAD, "Mandate: I would like you to ask me before any mail goes out")
    assert len(bot.ledger("mandate.set")) == 1
    bot.reply(bot.last(LEAD, "Claude wrote this"), "yes")
    bot.wait(minutes=3)
    assert len(bot.ledger("mandate.set")) == 2


def test_a_mandate_that_the_gateway_refuses_changes_nothing(bot, fake):
    fake.queue("Rewritten", {"yaml": "name: wild\npermit: everything\n"})
    [answer] = bot.mail(LEAD, "MANDATE settle small invoices yourself")
    assert "nothing has changed" in answer["Subject"]
