"""Every answer that a button gives can be undone, and the item is then open as it was."""

from datetime import date

import pytest

from tests.support.commanding import say
from tests.support.world import BOT, LANDLORD, LEAD, SECOND, TOWN, VENDOR, text_of

SLIP = "Our consent for the flue will be issued on 23 April."


def answered(world, mail, words, sender=LEAD):
    return next(each for each in world.reply(mail, words, sender) if each["In-Reply-To"])


def chase_ask(world, member=LEAD):
    return world.ask("Chase Town Hall?", member)


@pytest.mark.parametrize("by", [LEAD, SECOND])
def test_an_undone_yes_sends_nothing_and_can_be_given_again(live, by):
    chase_ask(live, by)
    live.reply(chase_ask(live), "yes")
    live.reply(chase_ask(live, by), "Undo")
    live.wait(minutes=10)
    assert (live.states(TOWN), live.to(TOWN)) == (["held"], [])
    assert live.wait_for("permit")["next"] == "a chase awaits approval"
    assert not [row for row in live.ledger() if "said no" in str(row["body"])]
    live.reply(chase_ask(live), "1 yes")
    live.wait(minutes=2)
    assert len(live.to(TOWN)) == 1


def test_an_undone_yes_expires_when_the_ask_said_it_would(live):
    live.days(2)
    live.reply(answered(live, chase_ask(live), "yes"), "undo")
    live.days(2)
    assert live.states(TOWN) == ["expired"]


@pytest.mark.parametrize("first", [[], ["yes"]])
def test_an_undone_no_holds_the_same_mail_again(live, first):
    for words in (*first, "no", "undo"):
        live.reply(chase_ask(live), words)
    live.wait(minutes=10)
    ended, held = live.outbox(TOWN)
    assert (held["state"], held["body"], live.to(TOWN)) == ("held", ended["body"], [])
    live.reply(chase_ask(live), "yes")
    live.wait(minutes=2)
    assert len(live.to(TOWN)) == 1


@pytest.mark.parametrize("first", [[], ["yes"]])
@pytest.mark.parametrize("words", ["later", "Later, Friday", "already done", "sent"])
def test_a_mail_that_was_set_aside_can_be_brought_back(live, first, words):
    for each in first:
        live.reply(chase_ask(live), each)
    answer = answered(live, chase_ask(live), words)
    assert "2 minutes to undo" in text_of(answer)
    assert "open again" in text_of(answered(live, answer, "undo"))
    live.wait(minutes=10)
    assert (live.states(TOWN), live.ledger("action.sent_by_member")) == (["held"], [])
    assert "Confirm: " not in text_of(say(live, "STATUS"))
    live.reply(chase_ask(live), "yes")
    live.wait(minutes=2)
    assert len(live.to(TOWN)) == 1


@pytest.mark.parametrize("words", ["later", "already done", "sent"])
def test_setting_a_mail_aside_stops_a_yes_at_once_and_is_final_after_the_undo_time(live, words):
    live.reply(chase_ask(live), "yes")
    live.wait(minutes=1)
    live.reply(chase_ask(live), words)
    live.wait(seconds=90)
    live.wait(minutes=5)
    assert "Too late" in text_of(answered(live, chase_ask(live), "undo"))
    assert (live.states(TOWN), live.to(TOWN)) == (["withdrawn"], [])


def test_sent_can_be_undone_after_a_yes_in_dry_run(world):
    world.reply(chase_ask(world), "yes")
    world.wait(minutes=3)
    assert "Undone" in text_of(answered(world, answered(world, chase_ask(world), "1 sent"), "undo"))
    world.wait(minutes=3)
    assert world.ledger("action.sent_by_member") == []
    world.reply(chase_ask(world), "1 sent")
    world.wait(minutes=3)
    assert len(world.ledger("action.sent_by_member")) == 1


def pause_and_resume(world):
    say(world, "PAUSE")
    world.wait(minutes=3)
    say(world, "RESUME")


@pytest.mark.parametrize("words", ["Later, 19 March", "already done", "sent"])
def test_setting_a_mail_aside_holds_though_the_mail_is_withdrawn_in_the_undo_time(live, words):
    live.reply(chase_ask(live), words)
    pause_and_resume(live)
    live.days(3)
    assert live.states(TOWN) == ["withdrawn"]


def test_later_holds_though_the_mail_expires_in_the_undo_time(live):
    ask = chase_ask(live)
    live.wait(days=3, hours=7, minutes=59)
    assert "Put off" in text_of(answered(live, ask, "Later, 31 March"))
    live.wait(minutes=3)
    assert "31 Mar" in live.wait_for("permit")["next"]


def test_later_holds_though_the_mandate_changes_in_the_undo_time(live):
    ask = chase_ask(live)
    live.reply(say(live, "MANDATE supervised"), "yes")
    live.wait(minutes=1)
    live.reply(ask, "Later, 31 March")
    live.wait(seconds=70)
    live.wait(minutes=3)
    assert live.states(TOWN) == ["withdrawn"]
    assert "31 Mar" in live.wait_for("permit")["next"]


def test_an_undone_later_does_not_reopen_a_mail_that_was_withdrawn_meanwhile(live):
    answer = answered(live, chase_ask(live), "Later, 31 March")
    say(live, "PAUSE")
    assert "Undone. That mail is no longer waiting" in text_of(answered(live, answer, "undo"))
    live.wait(minutes=3)
    say(live, "RESUME")
    live.days(1)
    assert live.states(TOWN) == ["withdrawn", "held"]


@pytest.mark.parametrize("words", ["later", "already done", "sent"])
def test_any_answer_to_a_draft_can_be_undone(world, words):
    draft = world.ask("A chase to Oven Works")
    before = world.wait_for("oven")["next"]
    assert "open again" in text_of(answered(world, answered(world, draft, f"2 {words}"), "undo"))
    world.wait(minutes=10)
    assert (world.wait_for("oven")["next"], world.ledger("action.sent_by_member")) == (before, [])
    status = text_of(say(world, "STATUS"))
    assert "A chase to Oven Works" in status and "Confirm: " not in status


def test_later_to_a_date_can_be_undone(live):
    live.forward(LANDLORD, SLIP)
    ask = live.ask("Confirm: Landlord consent")
    assert "open again" in text_of(answered(live, answered(live, ask, "later"), "undo"))
    live.reply(ask, "yes")
    live.wait(minutes=3)
    assert live.wait_for("consent")["forecast"] == date(2027, 4, 23)


def test_nobody_else_can_undo_a_no(live):
    chase_ask(live, SECOND)
    live.reply(chase_ask(live), "no")
    assert f"Only {LEAD} can undo" in text_of(answered(live, chase_ask(live, SECOND), "undo", SECOND))
    live.reply(chase_ask(live, SECOND), "yes")
    live.wait(minutes=5)
    assert live.states(TOWN) == ["rejected"]


def test_a_no_that_is_undone_after_they_have_written_brings_no_chase_back(live):
    live.reply(chase_ask(live), "no")
    live.mail(TOWN, "We have your file.", to=LEAD, cc=BOT)
    assert "Things have moved on" in text_of(answered(live, chase_ask(live), "undo"))
    live.reply(chase_ask(live), "yes")
    live.wait(minutes=5)
    assert live.states(TOWN) == ["rejected"]


@pytest.mark.parametrize("words", ["yes", "no", "1 is 16 April"])
def test_an_undone_answer_to_a_date_leaves_it_to_confirm(world, words):
    world.forward(LANDLORD, SLIP)
    ask = world.last(LEAD, "Confirm:")
    world.reply(answered(world, ask, words), "undo")
    world.wait(minutes=5)
    assert [(p["latest"], p["confirmed"]) for p in world.wait_for("consent")["promises"]] == [
        (date(2027, 4, 23), False)
    ]
    world.reply(ask, "yes")
    world.wait(minutes=2)
    assert world.wait_for("consent")["forecast"] == date(2027, 4, 23)


def test_an_undone_tick_leaves_the_to_do_on_the_list(world):
    world.forward(LANDLORD, "Please sign the attached licence and return it by 12 March.")
    world.days(1)
    ask = world.last(LEAD, "asks us to sign")
    world.reply(answered(world, ask, "done"), "undo")
    world.wait(minutes=5)
    assert "asks us to sign" in text_of(say(world, "STATUS"))
    world.reply(ask, "done")
    world.wait(minutes=2)
    assert "asks us to sign" not in text_of(say(world, "STATUS"))


def test_an_undone_sent_does_not_count_as_asked(world):
    world.reply(answered(world, world.last(LEAD, "for you to send"), "2 sent"), "undo")
    world.wait(minutes=5)
    assert (world.wait_for("oven")["last_asked"], world.ledger("action.sent_by_member")) == (None, [])


@pytest.mark.parametrize("words", ["yes", "no"])
def test_an_undone_answer_to_a_change_leaves_it_to_approve(world, words):
    shown = say(world, "TARGET 28 May")
    world.reply(answered(world, shown, words), "undo")
    world.wait(minutes=5)
    assert world.status()["target"] == date(2027, 5, 14)
    world.reply(shown, "yes")
    world.wait(minutes=2)
    assert world.status()["target"] == date(2027, 5, 28)


def test_an_undone_choice_of_project_takes_the_mail_back_and_offers_each_project_again(world):
    world.add("bakery", name="Dock Bakery")
    world.run()
    [question] = world.mail(VENDOR, "The oven will be delivered on 10 March.", to=LEAD, cc=BOT)
    world.reply(answered(world, question, "1"), "undo")
    assert (world.inbox()[0]["project"], world.wait_for("oven", "bakery")["promises"]) == (None, [])
    world.reply(question, "2")
    world.wait(minutes=5)
    assert world.inbox()[0]["project"] == "cafe"
    assert len(world.wait_for("oven")["promises"]) == 1


@pytest.mark.parametrize("words", ["yes", "no"])
def test_a_late_undo_says_so_and_how_to_correct_it(world, words):
    world.forward(LANDLORD, SLIP)
    answer = answered(world, world.last(LEAD, "Confirm:"), words)
    world.wait(minutes=3)
    before = world.status()
    said = text_of(answered(world, answer, "undo"))
    assert "Too late to undo" in said and "mail EXPECT" in said
    assert world.status() == before
