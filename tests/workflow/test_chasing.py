"""Promises 1, 2, 7, 9 and 10, and the quiet times."""

from datetime import timedelta

import pytest

from bot.model.action import State, Verdict
from bot.store.tables.actions import Action
from bot.workflow.chasing.approval import submit
from bot.workflow.reports.listings import project_named
from tests.support.world import AGENT, BOT, LANDLORD, LEAD, MONDAY, SCHEDULE, SECOND, TOWN, VENDOR, text_of
from tests.support.worst_planner import worst_proposals


def test_dry_run_is_the_default_and_sends_nothing_outside(world):
    world.reply(world.last(LEAD, "Chase Town Hall?"), "yes")
    world.days(21)
    assert world.states(VENDOR)[0] == world.states(TOWN)[0] == "recorded"
    assert not world.outside
    assert not world.ledger("action.sent")
    assert world.wait_for("oven")["last_asked"] is None


def test_a_would_be_chase_reaches_the_member_once_and_never_climbs_the_ladder(world):
    world.days(4)
    assert len(world.to(LEAD, f"To: {VENDOR}")) == 1
    world.days(35)
    assert not world.to(LEAD, "call Oven Works")


def test_sent_makes_a_dry_run_chase_count_as_asked(world):
    world.reply(world.last(LEAD, "for you to send"), "2 sent")
    world.wait(minutes=2)
    assert world.wait_for("oven")["last_asked"] == MONDAY.date()
    assert world.states(VENDOR) == ["recorded"]


def test_going_live_releases_nothing_decided_before(world):
    world.reply(world.last(LEAD, "Chase Town Hall?"), "yes")
    world.add(sending="live")
    world.wait(minutes=5)
    assert world.states(TOWN) == ["withdrawn", "held"]
    assert not world.outside
    assert [record["body"]["sending"] for record in world.ledger("sending.set")] == ["dry-run", "live"]


def test_a_queued_action_without_authority_is_stopped_at_the_claim(live):
    with live.app.store.write() as tx:
        tx.first(Action, Action.recipient == TOWN).state = State.QUEUED
    live.run()
    assert live.states(TOWN)[0] == "withdrawn"
    assert not live.to(TOWN)


@pytest.mark.parametrize("mandate", ["supervised", "standard", "auto"])
def test_nothing_from_the_worst_planner_reaches_an_outsider(new_world, mandate):
    world = new_world()
    world.add(sending="live", mandate=mandate)
    with world.app.store.write() as tx:
        row = project_named(tx, "cafe")
        actions = [
            submit(tx, row, each)
            for each in worst_proposals(row.terms, 200, 7, ("oven", "permit", "consent"))
        ]
    denied = {action.id for action in actions if action and action.decision.verdict is Verdict.DENY}
    world.run()
    assert not world.outside
    for ask in world.to(LEAD, "YES ALL"):
        world.reply(ask, "YES ALL")
    world.wait(minutes=5)
    assert denied
    assert {row["state"] for row in world.outbox() if row["id"] in denied} == {"denied"}
    assert all(row["approved_by"] for row in world.outbox() if row["state"] == "sent")


def test_chases_wait_for_working_hours(new_world):
    world = new_world(now=MONDAY.replace(hour=18))
    world.add(sending="live")
    world.run()
    world.wait(hours=13, minutes=59)
    assert not world.outside
    world.wait(minutes=1)
    assert len(world.to(VENDOR)) == 1


@pytest.mark.parametrize(
    ("sender", "to", "text"),
    [
        (TOWN, LEAD, "Sorry, we are looking at it."),
        ("clerk@town.example", LEAD, "I have taken over this file."),
        (SECOND, TOWN, "Any news?"),
        (SECOND, BOT, "PAUSE"),
    ],
)
def test_a_reply_a_members_mail_or_a_pause_withdraws_an_approved_chase(live, sender, to, text):
    live.reply(live.last(LEAD, "Chase Town Hall?"), "yes")
    live.mail(sender, text, to=to, cc="" if to == BOT else BOT)
    live.days(4)
    assert live.states(TOWN) == ["withdrawn"]


def test_unfiled_mail_from_the_recipient_blocks_the_send(live):
    live.add("annex", name="Annex", schedule="key,title,duration\nopen,Opening,5\n")
    live.reply(live.last(LEAD, "Chase Town Hall?"), "yes")
    live.mail(TOWN, "We are on it.", to=LEAD, cc=BOT)
    live.wait(minutes=30)
    assert live.states(TOWN) == ["queued"]
    live.reply(live.last(LEAD, "1 or 2?"), "2")
    assert live.states(TOWN) == ["withdrawn"]


def test_an_automatic_reply_is_no_answer(live):
    live.mail(TOWN, "Thank you for your mail.", cc=BOT, to=LEAD, headers={"Auto-Submitted": "auto-replied"})
    assert live.states(TOWN) == ["held"]


def test_a_promise_keeps_the_bot_quiet_until_it_lapses_even_unconfirmed(live):
    live.reply(live.last(VENDOR), "The oven will be delivered on 24 March.")
    live.days(23)
    assert live.states(VENDOR) == ["sent"]
    live.days(1)
    assert live.states(VENDOR) == ["sent", "held"]  # Nobody has answered the slip, so it is an ask.


def test_after_two_unanswered_chases_the_lead_is_asked_to_call(live):
    live.days(35)
    first, second = live.to(VENDOR)
    assert second["Date"].datetime - first["Date"].datetime > timedelta(days=7)
    assert second["In-Reply-To"] == first["Message-ID"]
    assert "I have seen no reply" in text_of(second)
    assert len(live.ledger("team.told")) == 1
    assert live.to(LEAD, "call Oven Works")


def test_the_landlord_is_reached_only_through_the_agent(live):
    live.days(40)
    assert live.outbox(AGENT)
    assert not live.outbox(LANDLORD)


def test_a_chase_holds_nothing_private_and_inherits_no_recipient(new_world):
    world = new_world(now=MONDAY - timedelta(days=14))
    world.add(sending="live")
    world.forward(VENDOR, "Noted, thanks.", "Oven order", note="Private: there is plenty of float here.")
    world.mail(
        VENDOR,
        "Thanks for the coffee, and enjoy your weekend.",
        subject="PO 4410",
        to=LEAD,
        cc=f"{BOT}, boss@ovens.example",
        headers={"Message-ID": "<theirs@ovens.example>"},
    )
    world.days(15)
    [chase] = world.outside
    assert (chase["To"], chase["Cc"], chase["Subject"]) == (VENDOR, None, "Re: PO 4410")
    assert chase["References"] == "<theirs@ovens.example>"
    assert not any(word in text_of(chase) for word in ("Private", "26 Feb", "14 May", "float", "coffee"))


def test_a_departure_stops_mail_to_that_address_on_every_project(live):
    live.add("annex", name="Annex", sending="live", mandate="supervised")
    live.run()
    words = "I have left the company. Please contact new@ovens.example."
    live.reply(live.last(VENDOR), words, headers={"Auto-Submitted": "auto-replied"})
    live.days(10)
    assert len(live.to(VENDOR)) == 1
    assert {(row["project"], row["decision"]) for row in live.outbox("new@ovens.example")} == {
        ("cafe", "ask"),
        ("annex", "ask"),
    }


def test_an_absence_holds_the_chase_until_they_are_back(live):
    words = "I am out of the office until 15 March."
    live.reply(live.last(VENDOR), words, headers={"Auto-Submitted": "auto-replied"})
    live.days(13)
    assert len(live.to(VENDOR)) == 1
    live.days(2)
    assert len(live.to(VENDOR)) == 2


def test_no_token_reaches_the_ledger_the_listings_or_the_stored_notices(live):
    ask = live.last(LEAD, "Chase Town Hall?")
    token = ask["Subject"].rpartition("[")[2].rstrip("]")
    live.reply(ask, f"no {token}")
    live.reply(ask, f"The oven will arrive on 9 March {token}", cc=VENDOR)
    live.reply(ask, f"STATUS {token}")
    with live.app.store.engine.connect() as connection:
        stored = [
            connection.exec_driver_sql(f"SELECT * FROM {table}").all()
            for table in ("record", "notice", "message", "item", "token", "fact")
        ]
    assert token not in repr(stored)


def test_the_status_says_propose_where_the_mandate_asks_first(new_world):
    world = new_world()
    later = "{0},{0},{1},not_started,,2027-03-08,2027-03-12,consent,\n"
    world.add(
        sending="live", schedule=SCHEDULE + later.format("flue", "ovens") + later.format("visit", "town")
    )
    assert world.wait_for("flue")["next"] == "chase on 5 Apr 2027"
    assert world.wait_for("visit")["next"] == "propose a chase on 5 Apr 2027"


def test_nobody_is_chased_for_a_step_that_waits_on_a_later_promise(new_world):
    world = new_world()
    world.add(schedule=SCHEDULE + "flue,Flue fitting,ovens,not_started,,2027-03-08,2027-03-12,consent,\n")
    assert world.wait_for("flue")["next"] == "draft a chase for you on 5 Apr 2027"


def test_a_step_that_is_overdue_when_loaded_keeps_its_planned_baseline(world):
    oven = world.wait_for("oven")
    assert (str(oven["baseline"]), str(oven["forecast"])) == ("2027-02-26", "2027-03-01")


def test_a_reply_to_the_bot_alone_is_passed_to_the_lead(live):
    live.reply(live.last(VENDOR), "That model is discontinued. Please call me.")
    live.days(1)
    assert "That model is discontinued" in text_of(live.last(LEAD, "Oven delivery"))


@pytest.mark.parametrize(
    ("words", "fields"),
    [("Please call me.", {"cc": LEAD}), ("Hi, the oven will be delivered on 10 March.", {})],
)
def test_a_reply_that_the_lead_sees_anyway_is_not_passed_on(live, words, fields):
    live.reply(live.last(VENDOR), words, **fields)
    live.days(1)
    assert not live.to(LEAD, "wrote to me alone")


def test_the_asks_that_replace_those_from_the_dry_run_come_at_once(world):
    world.add(sending="live")
    [ask] = [mail for mail in world.run() if mail["To"] == LEAD]
    assert "Chase Town Hall?" in ask["Subject"]
