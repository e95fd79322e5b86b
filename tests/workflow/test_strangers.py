"""Strangers cause a bounded number of rows, bytes, questions and alerts, and delay no member."""

from datetime import timedelta
from unittest.mock import patch

import pytest
from sqlmodel import func, select

from bot.store.tables.approvals import Item, ItemKind
from bot.store.tables.mail import Message, RawMail
from bot.store.tables.projects import AbsenceRow
from bot.store.tables.state import Alert
from bot.workflow.intake import strangers
from bot.workflow.intake.floods import FLOOD
from tests.support.world import AGENT, BOT, LEAD, TOWN, VENDOR, parsed, write_mail
from tests.workflow.test_old_mail import renumber

PLUS = BOT.replace("@", "+cafe@")


def stranger(number):
    return f"person{number}@far{number}.example"


def count(world, table, *where):
    with world.app.store.read() as tx:
        return len(tx.find(table, *where))


def stored_bytes(world):
    with world.app.store.read() as tx:
        return tx.run(select(func.sum(func.length(RawMail.data)))).scalar() or 0


def test_mail_that_matches_nothing_is_pruned_after_thirty_days_and_stays_gone(world):
    world.mail(stranger(1), "Buy now.")
    world.deliver(b"\x00\xff\xfe" * 100)
    world.mail(VENDOR, "About PO 4410.")
    world.wait(days=29)
    world.days(1)
    assert len(world.inbox()) == 3
    world.days(2)
    renumber(world)
    world.run()
    assert [row["from"] for row in world.inbox()] == [VENDOR] and count(world, RawMail) == 1


def test_unmatched_mail_from_an_earlier_release_gets_the_full_thirty_days(world):
    world.mail(stranger(1), "Buy now.")
    world.wait(days=20)
    with world.app.store.write() as tx:
        tx.one(Message, 1).stored_at = None
    world.days(1), world.wait(days=29), world.days(1)
    assert world.inbox()
    world.days(2)
    assert not world.inbox()


def test_what_a_project_or_a_person_may_need_is_not_pruned(world):
    world.add("bar", name="Dock Bar")
    world.mail(stranger(1), "Our quote.", to=PLUS)
    world.mail(VENDOR, "Which is this about?", headers={"Message-ID": "<one@ovens.example>"})
    world.mail(stranger(2), "Adding to it.", cc=LEAD, headers={"References": "<one@ovens.example>"})
    world.mail(LEAD, "how goes it")
    world.wait(days=60)
    world.days(2)
    assert len(world.inbox()) == count(world, RawMail) == 4


def test_large_unmatched_mail_is_bounded_at_once_and_pushes_out_no_short_one(world, monkeypatch):
    monkeypatch.setattr(strangers, "MAX_UNFILED_BYTES", 500_000)
    world.mail(stranger(0), "May we quote for the flue?")
    for number in range(1, 11):
        world.mail(stranger(number), "Buy now.", files=[("offer.bin", bytes(100_000))])
        assert stored_bytes(world) <= 500_000
    kept = world.inbox()
    renumber(world)
    world.run()
    assert kept[0]["from"] == stranger(0) and len(kept) == 4 and world.inbox() == kept


def test_small_unmatched_mail_makes_a_bounded_number_of_rows_and_records(world, monkeypatch):
    monkeypatch.setattr(strangers, "MAX_UNFILED_BYTES", 20 * strangers.MIN_WEIGHT)
    for number in range(150):
        world.deliver(write_mail(stranger(number), "Buy now."))
    assert not world.run()
    assert len(world.inbox()) == 20 and len(world.ledger("mail.unfiled")) == strangers.MAX_RECORDS_A_DAY


def test_strangers_fill_a_project_only_so_far_in_a_day(live, monkeypatch):
    monkeypatch.setattr(strangers, "MAX_FILED_BYTES_A_DAY", 3 * strangers.MIN_WEIGHT)
    for number in range(6):
        live.mail(stranger(number), "Hello.", to=PLUS)
    live.reply(live.last(VENDOR), "I am taking this over.", sender=stranger(7))
    live.mail(VENDOR, "Hello.")
    live.wait(days=1)
    live.mail(stranger(8), "Hello.", to=PLUS)
    assert [row["project"] for row in live.inbox()] == ["cafe"] * 3 + [None] * 3 + ["cafe"] * 3
    assert len(live.to(LEAD, "a flood of mail")) == 1


def test_strangers_mail_that_fits_several_projects_raises_few_questions(world):
    world.add("bar", name="Dock Bar")
    world.run()
    world.sent.clear()
    for number in range(30):
        world.mail(stranger(number), "Hello.", cc=LEAD)
        world.clock.now += timedelta(minutes=10)
    assert count(world, Item, Item.kind == ItemKind.FILING) == 2 * 10 and len(world.to(LEAD)) == 1
    world.mail(VENDOR, "Which is this about?")
    assert count(world, Item, Item.kind == ItemKind.FILING) == 2 * 11


@pytest.mark.parametrize(("sender", "alerts"), [(stranger, 1), ("made-up{}@ovens.example".format, 3)])
def test_unreadable_mail_raises_few_alerts(world, sender, alerts):
    nested = "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(100, 160))
    before = count(world, Alert)
    for number in range(30):
        world.deliver(f"From: {sender(number)}\n{nested}\nDeep.\n".encode())
    assert len(world.run()) == alerts and count(world, Alert) - before < 12


def test_only_the_absence_of_someone_who_may_be_chased_is_kept(world):
    away = {"to": PLUS, "subject": "Automatic reply", "headers": {"Auto-Submitted": "auto-replied"}}
    for sender in (stranger(1), stranger(2), VENDOR):
        world.mail(sender, "I am out of the office until 15 March.", **away)
    with world.app.store.read() as tx:
        assert [each.address for each in tx.find(AbsenceRow)] == [VENDOR]


def flood(world, number):
    for each in range(number):
        world.deliver(write_mail(stranger(each), "Buy now.", to=PLUS if each % 2 else BOT))


def test_members_are_answered_before_a_flood_is_read(live, monkeypatch):
    flood(live, 1000)
    live.deliver(write_mail(LEAD, "STATUS"))
    live.deliver(write_mail(LEAD, "PAUSE"))
    send, read_by_then = live.app.sender.send, []
    monkeypatch.setattr(
        live.app.sender, "send", lambda *mail: read_by_then.append(count(live, Message)) or send(*mail)
    )
    assert [mail["Subject"].split(":")[0] for mail in live.run()][:2] == ["Status", "Paused"]
    assert read_by_then[:2] == [2, 2] and len(live.inbox()) == 1002


def test_so_is_somebody_who_may_start_a_project(new_world):
    world = new_world(starters=[LEAD])
    for number in range(FLOOD + 1):
        world.deliver(write_mail(stranger(number), "Hello"))
    world.deliver(write_mail(LEAD, "HELP"))
    with patch.object(world.app.sender, "send", side_effect=SystemExit) as send, pytest.raises(SystemExit):
        world.run()
    assert "What you can mail" in parsed(send.call_args.args[0])["Subject"]
    assert len(world.inbox()) == 1  # None of the flood has been read.


def test_a_reply_that_passes_a_flood_takes_the_strangers_mail_before_it_along(world):
    def in_thread(sender, text, *ids):
        headers = {"Message-ID": ids[-1], "References": " ".join(ids[:-1])}
        world.deliver(write_mail(sender, text, to=PLUS, headers=headers))

    in_thread(stranger(900), "How is the oven delivery coming along?", "<a@far.example>")
    in_thread(stranger(901), "We would like to know too.", "<a@far.example>", "<b@far.example>")
    for number in range(FLOOD + 1):
        world.deliver(write_mail(stranger(number), "Hello"))
    in_thread(AGENT, "It has now slipped to 3 May.", "<b@far.example>", "<c@agent.example>")
    in_thread(stranger(902), "Thank you.", "<c@agent.example>", "<d@far.example>")
    world.run()
    read = [each["body"] for each in world.ledger("fact.read") if each["body"]["author"] == AGENT]
    assert [(each["kind"], each["step"]) for each in read] == [("expected", "oven")]


@pytest.mark.parametrize("has_answered", [False, True])
def test_an_approved_chase_goes_through_a_flood_unless_the_answer_is_in_it(live, has_answered):
    live.reply(live.last(LEAD, "Chase Town Hall?"), "yes")
    flood(live, 250)
    if has_answered:
        live.deliver(write_mail(TOWN, "We are looking at it."))
    live.wait(minutes=5)
    assert live.states(TOWN) == ["withdrawn" if has_answered else "sent"]
