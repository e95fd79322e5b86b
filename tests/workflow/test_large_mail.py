"""Large mail holds up no plain answer, changes no meaning, and is owned up to where it goes unread."""

from contextlib import closing

import pytest

from bot.mail.imap import LARGE_BYTES
from bot.mail.imap_folder import Folder
from bot.mail.reading.limits import MAX_TEXT_BYTES
from bot.store import raw_mail
from bot.store.tables.mail import Message, RawMail
from bot.trials.stage import write_reply
from tests.support.lab import dovecot_lab
from tests.support.lab_world import LabWorld
from tests.support.world import AGENT, BOT, ENGINEER, LEAD, SECOND, TOWN, VENDOR, text_of, write_mail

DRAWING = [("drawing.vcf", bytes(LARGE_BYTES))]
BLANK = (" " * 70 + "\n") * (MAX_TEXT_BYTES // 70)
CHASE = "Chase Town Hall?"


@pytest.fixture(scope="module")
def lab():
    with dovecot_lab() as running:
        yield running


@pytest.fixture
def on_imap(lab, tmp_path, new_database_url):
    with closing(LabWorld(lab, tmp_path, database_url=new_database_url())) as world:
        world.add(sending="live", second="approver")
        world.run()
        yield world


def deliver(world, sender, text="Here is the drawing.", **fields):
    world.deliver(write_mail(sender, text, at=world.clock.now, **fields))


def answer(world, text, asked=CHASE):
    world.deliver(write_reply(world.ask(asked), LEAD, text, world.clock.now, {}))


def senders(world, last):
    """Of the latest mail, in the order in which it was handled."""
    with world.app.store.read() as tx:
        return [each.sender for each in tx.find(Message)][-last:]


@pytest.mark.parametrize("is_behind", [True, False])
def test_a_yes_is_answered_once_before_large_mail_is_fetched(on_imap, monkeypatch, is_behind):
    steps = [lambda: answer(on_imap, "Yes"), lambda: deliver(on_imap, VENDOR, files=DRAWING)]
    for step in reversed(steps) if is_behind else steps:
        step()
    send, stored_by_then = on_imap.app.sender.send, []
    monkeypatch.setattr(
        on_imap.app.sender, "send", lambda *mail: stored_by_then.append(senders(on_imap, 9)) or send(*mail)
    )
    assert ["Approved" in text_of(mail) for mail in on_imap.run() if CHASE in mail["Subject"]] == [True]
    assert stored_by_then[0] == [LEAD] and senders(on_imap, 9) == [LEAD, VENDOR]
    on_imap.wait(minutes=5)
    assert on_imap.states(TOWN) == ["sent"]


def test_a_yes_to_a_date_goes_ahead_too_unless_that_party_wrote_the_large_mail(on_imap):
    on_imap.forward(VENDOR, "The oven will be delivered on 30 April.")
    deliver(on_imap, TOWN, files=DRAWING)
    answer(on_imap, "Yes", "30 Apr")
    on_imap.run()
    assert senders(on_imap, 2) == [LEAD, TOWN]
    deliver(on_imap, VENDOR, files=DRAWING)
    answer(on_imap, "No", "30 Apr")
    on_imap.run()
    assert senders(on_imap, 2) == [VENDOR, LEAD]


@pytest.mark.parametrize(
    ("sender", "words"),
    [
        (TOWN, "Yes"),
        ("colleague@town.example", "Yes"),
        (ENGINEER, "Yes"),
        (VENDOR, "STATUS"),
        (VENDOR, "Already done"),
        (VENDOR, "Yes, but soften it"),
    ],
)
def test_order_is_kept_where_it_may_change_the_meaning(on_imap, sender, words):
    deliver(on_imap, sender, files=DRAWING)
    answer(on_imap, words)
    on_imap.run()
    assert senders(on_imap, 9) == [sender, LEAD]


@pytest.mark.parametrize(("sender", "words"), [(SECOND, "PAUSE"), (TOWN, "We are looking at it.")])
def test_a_yes_passes_no_other_member_nor_a_short_word_from_the_party(on_imap, sender, words):
    deliver(on_imap, VENDOR, files=DRAWING)
    deliver(on_imap, sender, words)
    answer(on_imap, "Yes")
    on_imap.wait(minutes=5)
    assert senders(on_imap, 9) == [VENDOR, sender, LEAD]
    assert "sent" not in on_imap.states(TOWN)


def test_no_chase_goes_while_the_large_mail_cannot_be_fetched_and_none_is_lost(on_imap, monkeypatch):
    def read(folder, sizes, largest=None):
        if not largest:
            raise TimeoutError
        return whole(folder, sizes, largest)

    whole = Folder.read
    deliver(on_imap, AGENT, files=DRAWING)
    answer(on_imap, "Yes")
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "read", read)
        on_imap.run()
        on_imap.wait(minutes=5)
        assert on_imap.done.mailbox_fault and "sent" not in on_imap.states(TOWN)
    on_imap.restart()
    on_imap.wait(minutes=1)
    assert senders(on_imap, 9) == [LEAD, AGENT] and len(on_imap.to(LEAD, "Approved")) == 1
    assert on_imap.states(TOWN) == ["sent"]


def test_a_fault_in_looking_ahead_leaves_the_usual_order(on_imap, monkeypatch):
    monkeypatch.setattr("bot.workflow.intake.ahead.read_letter", None)
    deliver(on_imap, VENDOR, files=DRAWING)
    answer(on_imap, "Yes")
    on_imap.run()
    assert senders(on_imap, 9) == [VENDOR, LEAD] and on_imap.to(LEAD, "Approved")


def test_large_mail_is_stored_whole_with_its_batch(world, monkeypatch):
    monkeypatch.setattr(raw_mail, "LARGE_BYTES", LARGE_BYTES)
    mails = [write_mail(VENDOR, "Hello.", files=files).as_bytes() for files in ((), DRAWING, DRAWING, ())]
    for raw in mails:
        world.deliver(raw)
    world.run()
    with world.app.store.read() as tx:
        assert [each.data for each in tx.find(RawMail)] == mails


def test_the_manager_is_told_that_the_end_of_a_text_went_unread(world):
    world.mail(VENDOR, f"The oven is on track.\n{BLANK}It is delayed.", to=ENGINEER, cc=BOT)
    world.days(1)
    assert world.to(LEAD, "I could not read the end of its text")


def test_mails_that_differ_only_in_what_went_unread_are_no_duplicates(world):
    for end in ("It is delayed.", "It is lost.", "It is lost."):
        world.mail(VENDOR, f"Hello.\n{BLANK}{end}", headers={"Message-ID": "<same@ovens.example>"})
    assert senders(world, 9) == [VENDOR, VENDOR]


@pytest.mark.parametrize(("word", "states"), [("Yes", ["held"]), ("No", ["rejected"])])
def test_a_yes_whose_end_went_unread_gets_a_question_and_a_no_stands(live, word, states):
    live.reply(live.ask(CHASE), f"{word}\n{BLANK}But not before Friday.")
    live.wait(minutes=5)
    assert live.states(TOWN) == states
    assert word == "No" or live.to(LEAD, "too long for me to read")


def test_a_command_owns_up_to_its_unread_end_and_pause_is_heard(live):
    [said] = [mail for mail in live.mail(LEAD, f"PAUSE\n{BLANK}Thanks") if mail["To"] == LEAD]
    assert said["Subject"].startswith("Paused") and "too long for me to read" in text_of(said)
