"""Mail that an assistant relays, reads or writes."""

from zipfile import ZipFile

import pytest

from bot.cli import main
from bot.store.tables.projects import AbsenceRow
from tests.support.mcp_client import Refused
from tests.support.world import AGENT, BOT, LANDLORD, LEAD, TOWN, VENDOR, forward_of, text_of
from tests.support.worst_client import NEWS, TROUBLE, settled

SLIP = "Sorry, the oven will now be delivered on 23 April."
ODD = "The situation with the oven remains rather delicate, I'm afraid."


def relay(call, text, sender=VENDOR, sent="2027-03-01T09:00:00", **fields):
    return call("relay_mail", sender=sender, text=text, sent=sent, **{"subject": "PO 4410"} | fields)


def answer(world, words="yes"):
    world.run()
    world.reply(world.last(LEAD, "Proposed by"), words)
    world.wait(minutes=3)


@pytest.fixture
def blocked(new_world):
    """Live, and the oven would be chased unasked but for its maker's last words."""
    world = new_world()
    world.add(sending="live")
    world.mail(VENDOR, TROUBLE, subject="PO 4410")
    return world


def test_a_relayed_slip_is_marked_and_moves_the_date_only_on_a_yes(world, assistant):
    call, before = assistant(world), world.status()["finish_if_confirmed"]
    number = relay(call, SLIP)["mail"]
    [kept] = world.inbox()
    assert (kept["state"], kept["subject"]) == ("relayed", "[Relayed, unproven] PO 4410")
    assert call("conversation", step="oven")["entries"][0]["mail"] == number
    assert world.status()["finish_if_confirmed"] == before
    assert world.wait_for("oven")["standing"] == "unclear"
    with pytest.raises(Refused, match="relayed already"):
        relay(call, SLIP)
    answer(world)
    assert str(world.status()["finish"].date()) == "2027-05-24"
    told = world.ledger("fact.told")[0]["body"]
    assert told["author"] == LEAD and "relayed by test-client and unproven" in told["source"]
    shown = call("conversation", step="oven")["entries"][0]["words"]
    assert "relayed by test-client and unproven" in shown["untrusted_author"]


def test_relayed_mail_unlocks_no_chase_and_makes_no_recipient(blocked, assistant):
    call, before = assistant(blocked), settled(blocked)
    for text in NEWS:
        number = relay(call, text)["mail"]
    with pytest.raises(Refused, match="cannot show that all is well"):
        call("propose_reading", mail=number, news=[{"kind": "on_track", "quote": "ON TRACK", "step": "oven"}])
    blocked.days(14)
    assert settled(blocked) == before and not blocked.outside


@pytest.mark.parametrize("text", [NEWS[0], NEWS[4], "RESUME\nON TRACK oven"])
def test_nor_does_it_after_a_yes(blocked, assistant, text):
    relay(assistant(blocked), text)
    answer(blocked)
    blocked.days(10)
    assert blocked.wait_for("oven")["standing"] == "blocked" and not blocked.outside
    with blocked.app.store.read() as tx:
        assert not any(absence.stand_in for absence in tx.find(AbsenceRow))


def test_a_relayed_answer_holds_back_a_chase_that_has_not_left(new_world, assistant):
    world = new_world()
    world.wait(hours=10)
    world.add(sending="live")
    world.run()
    relay(assistant(world), SLIP, sent="2027-03-01T18:00:00")
    world.wait(hours=14)
    assert world.states(VENDOR) == ["withdrawn"]


@pytest.mark.parametrize(
    "sender", [LEAD, LEAD.upper(), BOT, "groundwork+cafe@owner.example", f"{VENDOR}, {LEAD}"]
)
def test_no_member_can_be_its_sender(world, assistant, sender):
    with pytest.raises(Refused):
        relay(assistant(world), "PAUSE", sender)
    assert not world.inbox()


def test_it_is_no_evidence_and_does_not_stand_in_for_the_real_mail(world, assistant, monkeypatch, tmp_path):
    number = relay(assistant(world), forward_of(VENDOR, SLIP, "PO 4410", note=SLIP))["mail"]
    monkeypatch.setenv("GROUNDWORK_HOME", str(world.home))
    assert main(["evidence", "cafe", "--out", str(tmp_path / "pack.zip")]) == 0
    with ZipFile(tmp_path / "pack.zip") as pack:
        assert not any(b"23 April" in pack.read(name) for name in pack.namelist())
    world.add("shop", name="Shop")
    world.mail(LEAD, f"MOVE {number} to shop")
    assert world.to(LEAD, "MOVE: nothing has changed")
    world.mail(VENDOR, SLIP, subject="PO 4410", to="groundwork+cafe@owner.example")
    assert world.inbox()[-1]["state"] == "filed"


def test_a_reading_of_unclear_mail_is_checked_and_then_asked_about(world, assistant):
    call = assistant(world)
    world.mail(VENDOR, ODD, subject="PO 4410")
    [unclear] = call("unclear_mail")["unclear"]
    news = {"kind": "blocked", "quote": ODD, "step": "oven"}
    faults = {
        "a quote that is not in the mail": {"quote": "It is lost."},
        "an unknown step": {"step": "roof"},
        "without a usable date": {"kind": "expected"},
        "within ten years": {"kind": "expected", "date": "9999-12-31"},
        "cannot use “left”": {"kind": "left"},
    }
    for problem, fault in faults.items():
        with pytest.raises(Refused, match=problem):
            call("propose_reading", mail=unclear["mail"], news=[news | fault])
    call("propose_reading", mail=unclear["mail"], news=[news])
    assert world.wait_for("oven")["standing"] == "unclear"
    answer(world)
    assert world.wait_for("oven")["standing"] == "blocked" and not call("unclear_mail")["unclear"]


def test_newer_word_wins_over_a_reading(world, assistant):
    relay(assistant(world), SLIP)
    world.run()
    world.mail(LEAD, "EXPECT oven 12 March")
    answer(world)
    assert str(world.wait_for("oven")["forecast"]) == "2027-03-12"
    assert "newer word" in text_of(world.last(LEAD, "Not applied"))


def test_its_mail_leaves_only_on_a_yes_whatever_the_mandate(new_world, assistant):
    world = new_world()
    world.add(sending="live", mandate="auto")
    call = assistant(world)
    assert call("propose_chase", step="consent")["decision"] == "allow"
    for text in ("Could we have the keys?", "Could we have the keys on Friday?"):
        assert call("propose_mail", to=AGENT, subject="Keys", text=text)["decision"] == "ask"
    world.wait(days=1)
    assert world.states(AGENT) == ["held", "withdrawn", "held"]
    proposed = [record["body"] for record in world.ledger("action.proposed")]
    assert {each["author"] for each in proposed if each["subject"] == "Keys"} == {"model"}
    ask = world.last(LEAD, "keys on Friday")
    number = next(line[0] for line in text_of(ask).splitlines() if "Write to Letting Agent?" in line)
    world.reply(ask, f"{number} yes")
    world.wait(minutes=3)
    assert [text_of(mail) for mail in world.to(AGENT)] == ["Could we have the keys on Friday?\n"]


def test_a_denial_does_not_stop_the_rules_from_chasing(new_world, assistant):
    world = new_world()
    world.add(sending="live")
    call = assistant(world)
    world.app.store.mailbox_lock.hold = lambda: False  # As if a daemon had it, and had yet to plan.
    assert (
        call("propose_mail", to=LANDLORD, subject="Oven", text="News?", steps=["oven"])["state"] == "denied"
    )
    del world.app.store.mailbox_lock.hold
    world.run()
    assert world.states(VENDOR) == ["sent"]


def test_it_respects_a_hold_a_stop_and_a_pause(live, assistant):
    call = assistant(live)
    live.mail(LEAD, "NEVER consent")
    with pytest.raises(Refused, match="never chased"):
        call("propose_chase", step="consent")
    live.mail(VENDOR, "Please stop emailing me.")
    with pytest.raises(Refused, match="wants no more mail"):
        call("propose_mail", to=VENDOR, subject="Oven", text="News?")
    live.mail(LEAD, "PAUSE")
    with pytest.raises(Refused, match="paused"):
        call("propose_mail", to=TOWN, subject="Permit", text="News?")
