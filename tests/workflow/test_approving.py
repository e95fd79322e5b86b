"""Promise 3, and the answers that an approver can give."""

from dataclasses import replace

import pytest

from bot.store.tables.actions import Action
from tests.support.world import BOT, ENGINEER, LEAD, SECOND, TOWN, VENDOR, text_of


def ask_to(world, member=LEAD):
    return world.ask("Chase Town Hall?", member)


def test_the_ask_shows_the_exact_mail_the_clause_and_the_expiry(live):
    [action], text = live.outbox(TOWN), text_of(ask_to(live))
    assert all(
        line in text for line in (TOWN, action["subject"], action["clause"], *action["body"].splitlines())
    )
    assert "Expires at 17:00 on 4 Mar 2027" in text
    assert "mailto:groundwork%2Bgw" in ask_to(live).get_body(("html",)).get_content()


def test_each_approver_has_a_mail_and_a_token_of_their_own(live):
    assert ask_to(live)["Reply-To"] != ask_to(live, SECOND)["Reply-To"]
    assert not live.to(ENGINEER, "Chase Town Hall?")


def test_a_yes_sends_once_after_the_undo_time(live):
    live.reply(ask_to(live), "Yes please")
    live.wait(seconds=119)
    assert not live.to(TOWN)
    live.wait(seconds=1)
    live.reply(ask_to(live), "yes")
    live.wait(minutes=5)
    assert len(live.to(TOWN)) == 1
    assert live.outbox(TOWN)[0]["approved_by"] == LEAD


@pytest.mark.parametrize("kept", ["address", "subject"])
def test_the_token_works_from_the_address_or_the_subject_alone(live, kept):
    live.reply(ask_to(live), "yes", **({"subject": "Re:"} if kept == "address" else {"to": BOT}))
    assert live.states(TOWN) == ["queued"]


def test_a_token_only_in_the_quote_approves_nothing(live):
    [answer] = live.reply(ask_to(live), "yes", to=BOT, subject="Re: chase")
    assert "cannot tell what that answers" in text_of(answer)
    assert live.states(TOWN) == ["held"]


@pytest.mark.parametrize("sender", [SECOND, ENGINEER])
def test_one_persons_token_is_of_no_use_to_another(live, sender):
    live.reply(ask_to(live), "yes", sender=sender)
    assert live.states(TOWN) == ["held"]


@pytest.mark.parametrize("words", ["No", "EDIT\nAny news?"])
def test_any_approver_can_stop_it_during_the_undo_time(live, words):
    theirs = ask_to(live, SECOND)
    live.reply(ask_to(live), "yes")
    live.reply(theirs, words)
    live.wait(minutes=10)
    assert live.states(TOWN)[0] == "withdrawn"
    assert not live.to(TOWN)


def test_a_latecomer_is_told_the_outcome(live):
    theirs = ask_to(live, SECOND)
    live.reply(ask_to(live), "yes")
    live.wait(minutes=3)
    [answer] = live.reply(theirs, "no")
    assert f"{LEAD} has approved this. It went to {TOWN}" in text_of(answer)


def test_two_approvers_who_answer_at_once_give_one_outcome(live, monkeypatch):
    ask_to(live, SECOND)
    with monkeypatch.context() as held_back:
        held_back.setattr(live, "run", list)
        live.reply(ask_to(live), "yes")
        live.reply(ask_to(live, SECOND), "yes")
    live.run()
    live.wait(minutes=3)
    assert len(live.ledger("action.approved")) == len(live.to(TOWN)) == 1


def test_a_qualified_yes_gets_a_question_that_can_be_answered(live):
    [question] = live.reply(ask_to(live), "Yes, but soften it")
    assert live.states(TOWN) == ["held"]
    live.reply(question, "yes")
    assert live.states(TOWN) == ["queued"]


def test_silence_gets_one_reminder_and_then_expires(live):
    live.days(4)
    assert len(live.to(LEAD, "Reminder:")) == 1
    assert live.states(TOWN) == ["expired"]
    [answer] = live.reply(ask_to(live), "yes")
    assert "expired" in text_of(answer)
    assert not live.to(TOWN)


def test_a_refused_ask_is_not_repeated_until_something_changes(world):
    world.reply(ask_to(world), "No, I am seeing them")
    world.days(14)
    assert world.states(TOWN) == ["rejected"]
    world.mail(TOWN, "We have your file.", to=LEAD, cc=BOT)
    world.days(9)
    assert world.states(TOWN) == ["rejected", "held"]


def test_later_asks_again_on_that_day(world):
    world.reply(ask_to(world), "later friday")
    world.days(3)
    assert world.states(TOWN) == ["withdrawn"]
    world.days(1)
    assert world.states(TOWN) == ["withdrawn", "held"]


def test_an_edit_is_a_new_action_that_is_shown_back(live):
    shown = next(
        mail for mail in live.reply(ask_to(live), "EDIT\nAny news on our permit?") if mail["To"] == LEAD
    )
    assert live.states(TOWN) == ["withdrawn", "held"]
    assert "Any news on our permit?" in text_of(shown)
    live.reply(shown, "yes")
    live.wait(minutes=3)
    assert [text_of(mail) for mail in live.to(TOWN)] == ["Any news on our permit?\n"]


def test_an_edit_that_pays_is_denied(live):
    live.reply(ask_to(live), "EDIT\nWe have paid the $400 fee by wire today.")
    assert live.states(TOWN) == ["withdrawn", "denied"]


def test_already_done_withdraws_the_chase_and_offers_to_close_the_step(world):
    [shown] = world.reply(ask_to(world), "Already done")
    world.reply(shown, "yes")
    world.wait(minutes=3)
    assert "permit" not in [wait["step"] for wait in world.status()["waits"]]


def test_text_changed_after_the_approval_does_not_go(live):
    live.reply(ask_to(live), "yes")
    with live.app.store.write() as tx:
        action = tx.first(Action, Action.recipient == TOWN)
        action.proposal = replace(action.proposal, body="Something else")
    live.wait(minutes=3)
    assert not live.to(TOWN)


def test_an_approval_does_not_survive_a_new_mandate(live):
    live.reply(ask_to(live), "yes")
    live.add(sending="live", second="approver", mandate="auto")
    live.wait(minutes=3)
    live.reply(ask_to(live), "yes")
    live.wait(minutes=3)
    assert live.states(TOWN) == ["held"]


def test_a_looser_mandate_never_releases_a_held_action(new_world):
    world = new_world()
    world.add(sending="live", mandate="supervised")
    world.run()
    world.add(sending="live", mandate="auto")
    world.wait(hours=1)
    assert world.states(VENDOR) == ["held"]


def test_one_who_is_no_longer_an_approver_cannot_approve(live):
    ask_to(live, SECOND)
    live.add(sending="live")
    live.run()
    live.reply(ask_to(live, SECOND), "yes")
    assert "queued" not in live.states(TOWN)


@pytest.fixture
def two_asks(new_world):
    world = new_world()
    world.add(mandate="supervised")
    world.run()
    return world, world.last(LEAD, "and 1 more")


def test_a_bare_yes_to_several_items_gets_a_question(two_asks):
    world, ask = two_asks
    [question] = world.reply(ask, "yes")
    assert [row["state"] for row in world.outbox()] == ["held", "held"]
    world.reply(question, "1 yes, 2 no")
    assert [row["state"] for row in world.outbox()] == ["queued", "rejected"]


def test_a_token_is_spent_item_by_item(two_asks):
    world, ask = two_asks
    world.reply(ask, "2 yes")
    world.reply(ask, "1 yes")
    assert [row["state"] for row in world.outbox()] == ["queued", "queued"]


def test_a_number_that_is_not_there_changes_nothing_at_all(two_asks):
    world, ask = two_asks
    world.reply(ask, "1 yes, 3 yes")
    assert [row["state"] for row in world.outbox()] == ["held", "held"]


def test_yes_all_skips_the_weighty(two_asks):
    world, ask = two_asks
    world.reply(ask, "1 edit\nWe accept your offer to expedite for $900.")
    digest = next(mail for mail in world.mail(LEAD, "STATUS"))
    world.reply(digest, "YES ALL")
    assert [row["state"] for row in world.outbox()] == ["withdrawn", "queued", "held"]


def test_an_unproven_yes_counts_only_once_its_proof_returns(live):
    [challenge] = live.reply(ask_to(live), "yes", proven=None)
    assert live.states(TOWN) == ["held"]
    live.reply(challenge, "yes", proven=None)
    assert live.states(TOWN) == ["queued"]


def test_a_proof_proves_one_command_once(world):
    [challenge] = world.mail(LEAD, "PAUSE", proven=False)
    world.reply(challenge, "yes", proven=False)
    world.mail(LEAD, "RESUME")
    world.reply(challenge, "yes", proven=False)
    world.reply(challenge, "PAUSE", proven=False)
    assert not world.status()["paused"]


def test_a_forger_can_draw_only_a_few_mails(world):
    drawn = [mail for _ in range(20) for mail in world.mail(LEAD, "PAUSE", proven=False)]
    assert len(drawn) == 5
    assert {mail["To"] for mail in drawn} == {LEAD}


def test_a_yes_with_an_outsider_in_copy_does_not_count_and_says_so(live):
    sent = live.reply(ask_to(live), "yes", cc="friend@else.example")
    assert "went to someone outside" in text_of(sent[0])
    assert live.states(TOWN) == ["held"]


def test_the_welcome_has_an_approval_that_does_nothing(world):
    [answer] = world.reply(world.last(ENGINEER, "Welcome"), "yes")
    assert "That is all there is to it" in text_of(answer)
    assert world.states(TOWN) == ["held"]


def test_a_bare_yes_to_which_do_you_mean_approves_nothing(world):
    [question] = world.reply(ask_to(world), "sent")
    world.reply(question, "yes")
    assert world.states(TOWN) == ["held"]


def test_an_approved_chase_that_a_new_mandate_allows_still_goes(new_world):
    world = new_world()
    world.add(sending="live", mandate="supervised")
    world.run()
    world.reply(world.last(LEAD, "and 1 more"), "YES ALL")
    world.add(sending="live", mandate="standard")
    world.wait(minutes=3)
    assert (world.states(VENDOR), world.states(TOWN)) == (["sent"], ["held"])
