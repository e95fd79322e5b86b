"""Old mail is history, late mail is news, and mail that is read twice is obeyed once."""

import os
from datetime import timedelta
from email.utils import format_datetime

import pytest

from bot.mail.ports import Batch, Fetched
from bot.store.tables.mail import Filed, Message, RawMail
from tests.support.world import BOT, LANDLORD, LEAD, MONDAY, TOWN, VENDOR, text_of, write_mail

SLIP = "We expect to give consent for the flue on 23 April."
NEWCOMER = "sales@flues.example"


def ago(**time):
    return MONDAY - timedelta(**time)


def arrive(world, mail):
    """Delivers it with the world's time as its time of arrival."""
    folder = world.home / "mail/inbox/new"
    before = set(folder.iterdir())
    world.deliver(mail)
    for path in set(folder.iterdir()) - before:
        os.utime(path, (world.clock.now.timestamp(),) * 2)


def renumber(world):
    (world.home / "mail/inbox/groundwork-index").unlink()
    del world.app.mailbox


def serve(world, monkeypatch, *folders):
    """One pass in which the mailbox gives these (folder, mail) pairs."""
    batches = [
        Batch(name, "1", (Fetched(mail.as_bytes(), world.clock.now, 1),), junk=name == "Junk")
        for name, mail in folders
    ]
    with monkeypatch.context() as patch:
        patch.setattr(world.app.mailbox, "fetch", lambda positions: (batches.pop(0) for _ in list(batches)))
        return world.run()


@pytest.mark.parametrize(("words", "days"), [("NEVER oven", 200), ("PAUSE", 9), ("how goes it", 30)])
def test_an_old_command_that_is_dragged_in_is_history(world, words, days):
    before = world.status()
    assert not world.mail(LEAD, words, at=ago(days=days))
    assert world.status() == before


def test_a_command_some_days_old_is_not_obeyed_and_its_writer_is_told(world):
    [notice] = world.mail(LEAD, "PAUSE", at=ago(days=3))
    assert not world.status()["paused"]
    assert notice["Subject"] == "Not acted on: 1 earlier mail from you" and "“PAUSE”" in text_of(notice)


def test_forged_old_commands_draw_few_notices(world):
    for number in range(8):
        world.mail(LEAD, f"NEVER oven {number}", at=ago(days=3), proven=False)
    assert len(world.to(LEAD, "Not acted on")) == 3


@pytest.mark.parametrize(
    "words",
    [
        "Thank you, we have your application.",
        "Please sign the form by 3 September.",
        "The permit will be issued on 3 September.",
    ],
)
def test_a_partys_old_mail_withdraws_no_chase(live, words):
    assert not live.mail(TOWN, words, at=ago(days=200))
    assert live.states(TOWN) == ["held"]


def test_a_command_that_waited_three_weeks_for_the_daemon_is_obeyed(world):
    world.clock.now += timedelta(hours=1)
    arrive(world, write_mail(LEAD, "PAUSE", at=world.clock.now))
    world.wait(weeks=3)
    assert world.status()["paused"] and world.inbox()[0]["date"] == MONDAY + timedelta(hours=1)


def test_a_date_ahead_is_capped_at_the_arrival_and_not_at_the_reading(world):
    arrive(world, write_mail(VENDOR, "Noted.", at=MONDAY + timedelta(days=10)))
    world.wait(weeks=3)
    assert world.inbox()[0]["date"] == MONDAY


@pytest.mark.parametrize("hours", [5, 23])
def test_mail_that_was_hours_in_transit_is_news(live, hours):
    live.mail(TOWN, "We are looking at it.", at=ago(hours=hours))
    live.mail(LEAD, "PAUSE", at=ago(hours=hours))
    assert live.states(TOWN) == ["withdrawn"] and live.status()["paused"]


def test_fresh_mail_from_a_sender_with_a_wrong_clock_is_news(live):
    received = f"from a.example by mx.example;\n {format_datetime(MONDAY)} (EST)"
    mail = write_mail(TOWN, "We are looking at it.", at=ago(days=365))
    live.deliver(f"Received: {received}\n".encode() + mail.as_bytes())
    live.run()
    assert live.states(TOWN) == ["withdrawn"]


def test_after_a_renumbering_unseen_news_is_put_to_the_lead_and_an_old_command_is_not_obeyed(world):
    arrive(world, write_mail(LANDLORD, f"{SLIP} Please sign the licence by 12 March.", at=ago(hours=2)))
    arrive(world, write_mail(LEAD, "PAUSE", at=ago(hours=2)))
    renumber(world)
    world.days(1)
    assert (
        world.to(LEAD, "23 April") and world.to(LEAD, "sign the licence") and world.to(LEAD, "Not acted on")
    )
    assert not world.status()["paused"]


@pytest.mark.parametrize("in_one_pass", [False, True])
def test_a_new_contacts_mail_is_filed_once_it_is_moved_out_of_junk(world, monkeypatch, in_one_pass):
    mail = write_mail(NEWCOMER, "Our quote is attached.", to=BOT.replace("@", "+cafe@"))
    if in_one_pass:
        serve(world, monkeypatch, ("Junk", mail), ("INBOX", mail))
    else:
        serve(world, monkeypatch, ("Junk", mail))
        assert [row["project"] for row in world.inbox()] == [None]
        world.days(10)
        serve(world, monkeypatch, ("INBOX", mail))
    serve(world, monkeypatch, ("INBOX", mail))
    assert [(row["id"], row["project"]) for row in world.inbox()] == [(1, "cafe")]
    assert len(world.ledger("mail.filed")) == 1
    with world.app.store.read() as tx:
        assert not tx.one(Message, 1).history and len(tx.find(RawMail)) == 1


def test_a_deleted_projects_mail_is_not_filed_again(world, monkeypatch):
    mail = write_mail(VENDOR, "About PO 4410.")
    serve(world, monkeypatch, ("INBOX", mail))
    with world.app.store.write() as tx:
        message = tx.one(Message, 1)
        message.state, message.project, message.sender, message.author = Filed.DELETED, None, "", ""
        tx.delete(RawMail)
    for days in (40, 1, 1):
        world.clock.now += timedelta(days=days)
        serve(world, monkeypatch)
    serve(world, monkeypatch, ("INBOX", mail))
    with world.app.store.read() as tx:
        assert [each.state for each in tx.find(Message)] == [Filed.DELETED] and not tx.find(RawMail)
