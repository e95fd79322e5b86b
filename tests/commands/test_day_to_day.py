from datetime import date

import pytest

from tests.support.commanding import approve, do, say, told, waits
from tests.support.world import ENGINEER, LEAD, SECOND, TOWN, VENDOR, forward_of, text_of


@pytest.mark.parametrize("words", ["EXPECT permit 9 April", "done permit"])
def test_word_on_a_step_cancels_its_chase_before_the_yes(live, words):
    before = live.status()["finish"]
    say(live, words, by=ENGINEER)
    live.days(2)
    assert live.states(TOWN) == ["withdrawn"]
    assert live.status()["finish"] == before


def test_expect_is_verbal_and_why_traces_it(world):
    do(world, "expect oven 16 April, they sounded shaky")
    assert waits(world)["oven"]["forecast"] == date(2027, 4, 16)
    assert world.ledger("fact.told")[0]["body"]["source"] == "verbal"
    assert "shaky" not in str(world.ledger("fact.told"))
    why = told(world, "WHY")
    assert "14 days later" in why
    assert "Runner-up: Landlord consent" in why
    assert "one date" in why


@pytest.mark.parametrize("word", ["NEVER", "MINE", "SNOOZE"])
def test_a_hold_acts_at_once_and_is_lifted_on_a_yes(live, word):
    say(live, f"{word} permit")
    shown = say(live, "CHASE permit")
    assert live.states(TOWN) == ["withdrawn"]
    approve(live, shown)
    assert live.states(TOWN) == ["withdrawn", "held"]


def test_a_sentence_that_mentions_a_step_holds_nothing(world):
    assert "nothing has changed" in told(world, "never got the oven paperwork")
    assert not world.ledger("hold.set")


def test_a_step_on_two_projects_gets_a_question(world):
    world.add("bar", name="Pier Bar")
    assert "bar oven (Oven delivery, on Pier Bar)" in told(world, "MINE oven")
    say(world, "MINE bar oven")
    assert [record["project"] for record in world.ledger("hold.set")] == ["bar"]


def test_add_cancel_and_restore_show_their_effect(world):
    before = world.status()["finish"]
    assert "days later" in do(world, "ADD Vale Gas owes the meter by 23 April, before installation")
    after = world.status()["finish"]
    assert after > before
    assert waits(world)["meter"]["next"] == "no address for Vale Gas"
    do(world, "CANCEL meter")
    assert world.status()["finish"] == before
    do(world, "RESTORE meter")
    assert world.status()["finish"] == after


def test_a_change_that_no_longer_holds_is_not_applied(world):
    shown = say(world, "CANCEL oven")
    do(world, "DONE oven")
    approve(world, shown)
    assert world.to(LEAD, "Not applied")
    assert not world.ledger("step.cancelled")


def test_contact_redirects_chases_and_refuses_a_member(live):
    do(live, "CONTACT Town Hall clerk@town.example")
    assert live.states("clerk@town.example") == ["held"]
    assert "on the team" in told(live, f"CONTACT Town Hall {ENGINEER}")


def test_move_undoes_a_confirmed_date_and_reads_the_mail_afresh(world):
    world.add("bar", name="Pier Bar")
    before = world.status()["finish"]
    world.forward(VENDOR, "The oven will be delivered on 16 April.", "Quay Cafe oven")
    world.reply(ask := world.last(LEAD, "Confirm: Oven"), "1 yes")
    world.wait(minutes=3)
    assert world.status()["finish"] > before, text_of(ask)
    world.reply(world.last(LEAD, "Received:"), "MOVE to bar")
    approve(world, world.last(LEAD, "under Pier Bar?"))
    assert world.status()["finish"] == before
    assert (waits(world)["oven"]["promises"], waits(world)["oven"]["last_heard"]) == ([], None)
    assert len(waits(world, "bar")["oven"]["promises"]) == 1


def test_chase_this_tracks_a_new_wait_and_files_the_mail(world):
    text = forward_of("jo@signs.example", "You should have it by 19 March.", "Shop sign", note="chase this")
    do(world, text, subject="Fwd: Shop sign")
    assert waits(world)["shop-sign"]["forecast"] == date(2027, 3, 19)
    assert world.inbox()[0]["project"] == "cafe"


def test_a_deputy_gets_the_open_asks_and_the_lead_one_catch_up(world):
    assert "must be a member" in told(world, "AWAY until Friday, pat@elsewhere.example")
    do(world, "AWAY until Friday, engineer")
    assert world.to(ENGINEER, "Chase Town Hall?")
    world.days(6)
    assert len(world.to(LEAD, "Welcome back")) == 1


def test_go_live_is_previewed_and_dry_run_stops_it_within_the_undo_time(world):
    shown = say(world, "GO LIVE")
    assert "without asking you\n\n- Oven Works" in text_of(shown)
    world.reply(shown, "yes")
    say(world, "dry run", by=ENGINEER)
    world.wait(minutes=3)
    assert world.status()["sending"] == "dry-run"
    do(world, "go live")
    assert world.status()["sending"] == "live"
    assert not world.outside


def test_a_member_who_is_no_approver_can_only_ask(world):
    assert "needs an approver" in told(world, "GO LIVE", by=SECOND)


def test_a_new_mandate_shows_what_would_have_differed(world):
    assert "Never pay" in told(world, "MANDATE")
    assert "1 would have differed" in do(world, "MANDATE supervised")
    assert world.ledger("mandate.set")[-1]["body"]["name"] == "supervised"


def test_three_plain_approvals_bring_one_offer_and_no_grant(world):
    for _ in range(4):
        status = say(world, "STATUS")
        number = next(x.split(".")[0] for x in text_of(status).splitlines() if x.endswith("Chase Town Hall?"))
        world.reply(status, f"{number} yes")
        world.wait(minutes=3)
        world.wait(days=9 + (world.clock.now.weekday() in (3, 4)) * 2)
    assert len(world.ledger("permission.offered")) == len(world.ledger("mandate.set")) == 1


def test_archive_acts_at_once_and_can_be_undone(world):
    say(world, "ARCHIVE cafe")
    assert world.states(TOWN) == ["withdrawn"]
    do(world, "UNARCHIVE")
    assert world.states(TOWN) == ["withdrawn", "held"]


def test_a_member_is_added_and_removed(world):
    do(world, "TEAM add Sam Lee sam@owner.example")
    assert world.to("sam@owner.example", "Welcome")
    do(world, "TEAM remove sam@owner.example")
    assert "sam@" not in told(world, "TEAM")


def test_contact_clears_an_absence_and_takes_a_name(live):
    live.mail(
        TOWN, "I have left the company.", subject="Auto: permit", headers={"Auto-Submitted": "auto-replied"}
    )
    assert live.states(TOWN) == ["withdrawn"]
    assert "a yes clears that" in do(live, f"CONTACT Town Hall Sam Lee {TOWN}")
    live.wait(days=8)  # Their last words are still on a card, and start a quiet time.
    assert live.states(TOWN) == ["withdrawn", "held"]


def test_move_files_unfiled_mail_by_its_subject(world):
    world.mail("robot@carrier.example", "On its way.", subject="Shipping notice")
    do(world, "MOVE shipping notice to cafe")
    assert world.inbox()[0]["project"] == "cafe"


@pytest.mark.parametrize("note", ["NEW DATE FROM THE VENDOR", "Done with the walk-through"])
def test_a_forward_under_a_word_is_still_filed_and_read(world, note):
    world.forward(VENDOR, "The oven will be delivered on 16 April.", note=note)
    assert len(waits(world)["oven"]["promises"]) == 1
