import signal
from datetime import timedelta

import pytest

from bot.daemon.once import run_once
from bot.model.errors import UserError
from bot.workflow.intake import arrivals as intake
from bot.workflow.intake.importing import import_mail
from tests.support.world import (
    BOT,
    ENGINEER,
    LANDLORD,
    LEAD,
    MONDAY,
    TOWN,
    VENDOR,
    forward_of,
    text_of,
    write_mail,
)

ANNEX = {"name": "Annex", "schedule": "key,title,duration\nopen,Opening,5\n"}


def test_a_forward_gets_a_receipt_and_a_cc_gets_none(world):
    assert world.mail(LEAD, "Thanks for the visit.", to=VENDOR, cc=BOT) == []
    [receipt] = world.forward(VENDOR, "The oven will be delivered on 10 March.", by=ENGINEER)
    assert receipt["To"] == ENGINEER
    assert "Filed under Quay Cafe" in text_of(receipt)
    assert "Oven delivery expected 10 Mar 2027" in text_of(receipt)


def test_a_burst_of_forwards_gets_one_receipt(world):
    for number in range(5):
        world.deliver(write_mail(LEAD, forward_of(VENDOR, "Thanks.", f"Part {number}"), subject="Fwd: Part"))
    [receipt] = world.run()
    assert receipt["Subject"] == "Received: 5 messages"
    assert world.forward(VENDOR, "One more.") + world.forward(VENDOR, "And another.") == []
    assert [mail["Subject"] for mail in world.wait(minutes=5)] == ["Received: 2 messages"]


def test_an_unreadable_attachment_is_reported_as_unread(world):
    [receipt] = world.forward(VENDOR, "See attached.", files=[("dates.pdf", b"%PDF-1.7 broken")])
    assert "I could not read dates.pdf" in text_of(receipt)


def test_a_stranger_is_kept_unfiled_and_never_answered(world):
    assert world.mail("someone@else.example", "STATUS") == []
    assert [row["project"] for row in world.inbox()] == [None]


def test_an_ambiguous_mail_gets_one_question_and_its_thread_follows_the_answer(world):
    assert "shares" in world.add("annex", **ANNEX).warnings[-1]
    world.run()
    [question] = world.mail(
        VENDOR, "We will call.", to=LEAD, cc=BOT, headers={"Message-ID": "<a@ovens.example>"}
    )
    assert question["Subject"].startswith("1 or 2?")
    assert (
        world.mail(VENDOR, "Or write.", to=LEAD, cc=BOT, headers={"In-Reply-To": "<a@ovens.example>"}) == []
    )
    world.reply(question, "2")
    world.mail("new@else.example", "Me too.", headers={"References": "<a@ovens.example>"})
    assert [row["project"] for row in world.inbox() if row["from"] != LEAD] == ["cafe"] * 3


def test_a_subject_alone_joins_no_thread(world):
    world.mail(VENDOR, "Hello", subject="Visit")
    world.mail("someone@else.example", "Hello", subject="Re: Visit")
    assert [row["project"] for row in world.inbox()] == ["cafe", None]


def test_a_duplicate_needs_the_same_id_sender_and_body(world):
    for sender, text in ((VENDOR, "One"), (VENDOR, "One"), (VENDOR, "Two"), (LANDLORD, "One")):
        world.mail(sender, text, headers={"Message-ID": "<same@mail.example>"})
    assert len(world.inbox()) == 3


def test_a_message_that_cannot_be_parsed_is_kept_reported_and_blocks_nothing(world):
    world.deliver(b"\x00\xff\xfe" * 100)
    sent = world.mail(LEAD, "PAUSE")
    assert [row["state"] for row in world.inbox()] == ["set_aside", "command"]
    assert "Groundwork: a message could not be read" in [mail["Subject"] for mail in sent]
    assert world.status()["paused"]


def test_a_message_that_raises_half_way_leaves_nothing_behind(world, monkeypatch):
    def break_on_landlord(*arguments):
        raise RuntimeError("broken")

    monkeypatch.setattr("bot.workflow.filing.fact_batch.record_fact", break_on_landlord)
    world.deliver(write_mail(VENDOR, "Thank you.", to=LEAD, cc=BOT))
    world.deliver(write_mail(LANDLORD, "We expect to give consent for the flue on 23 April."))
    world.mail(VENDOR, "Many thanks.", to=LEAD, cc=BOT)
    assert [row["state"] for row in world.inbox()] == ["filed", "set_aside", "filed"]
    assert len(world.ledger("mail.filed")) == 2


def test_a_message_that_kills_the_process_is_set_aside_alone(world, monkeypatch):
    read_letter = intake.read_letter

    def die_on_poison(raw):
        if b"poison" in raw:
            raise SystemExit
        return read_letter(raw)

    monkeypatch.setattr(intake, "read_letter", die_on_poison)
    for text in ("before", "poison", "after"):
        world.deliver(write_mail(VENDOR, text))
    for _ in range(intake.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            world.run()
    world.run()
    assert [row["state"] for row in world.inbox()] == ["filed", "set_aside", "filed"]


def test_a_signal_stops_a_backlog_after_the_batch_in_hand_and_run_once_says_so(world, monkeypatch):
    read_letter = intake.read_letter

    def interrupt_on_second(raw):
        if b"second" in raw:
            signal.raise_signal(signal.SIGTERM)
        return read_letter(raw)

    monkeypatch.setattr(intake, "BATCH_COUNT", 2)
    monkeypatch.setattr(intake, "read_letter", interrupt_on_second)
    for text in ("first", "second", "third"):
        world.deliver(write_mail(VENDOR, text))
    with pytest.raises(UserError, match="stopped before all was done"):
        run_once(world.app)
    assert len(world.inbox()) == 2
    run_once(world.app)
    assert len(world.inbox()) == 3


def test_import_files_in_date_order_and_neither_sends_nor_obeys(world):
    def old(days, sender, text):
        return write_mail(sender, text, at=MONDAY - timedelta(days=days), subject=str(days)).as_bytes()

    slip = "We expect to give consent for the flue on 23 April. Please sign the licence by 12 March."
    mails = [old(20, LANDLORD, slip), old(30, LEAD, "PAUSE"), old(25, LEAD, forward_of(VENDOR, "Hi", "Hi"))]
    assert import_mail(world.app, mails * 2, lambda done, of: None) == 6
    assert [row["subject"] for row in world.inbox()] == ["30", "25", "20"]
    assert world.run() == []
    assert not world.status()["paused"]
    assert not world.outbox(LANDLORD)
    assert world.status()["finish_if_confirmed"] > world.status()["finish"]


def test_words_that_are_not_understood_get_a_short_answer(world):
    [answer] = world.mail(LEAD, "how goes it")
    assert "STATUS" in text_of(answer)
    assert answer["Auto-Submitted"] == "auto-replied"


def react(world, mail, sender):
    """As Gmail sends an emoji reaction."""
    to = mail["Reply-To"] or mail["From"]
    reaction = write_mail(sender, "👍", to=to, headers={"In-Reply-To": mail["Message-ID"]})
    reaction.add_alternative('{"version": 1, "emoji": "👍"}', subtype="vnd.google.email-reaction+json")
    world.deliver(reaction)
    return world.run()


def test_a_reaction_is_no_answer_and_no_reply(live):
    assert not react(live, live.last(LEAD, "Chase Town Hall?"), LEAD)
    assert not react(live, live.last(VENDOR), VENDOR)
    live.wait(minutes=5)
    assert [row["kind"] for row in live.inbox()] == ["receipt", "receipt"]
    assert live.states(TOWN) == ["held"] and live.wait_for("oven")["last_heard"] is None


def test_what_went_unread_in_the_text_is_stored(world):
    world.deliver(
        f"From: {VENDOR}\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data; name=smime.p7m\n"
        "Content-Transfer-Encoding: base64\n\nAAAA\n".encode()
    )
    world.run()
    assert "encrypted" in " ".join(world.inbox()[0]["unread"])
