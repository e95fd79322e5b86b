"""Promise 6 on the way in, and no loops, through the whole bot."""

from datetime import UTC, datetime, timedelta

from bot.store.tables.actions import NoticeRow, Purpose
from tests.support.lab_world import LabWorld
from tests.support.world import BOT, LEAD, VENDOR, ZONE, write_mail


def test_mail_from_before_the_first_run_is_filed_and_never_acted_on(lab, tmp_path):
    class WithBacklog(LabWorld):
        def run(self):
            return []

    world = WithBacklog(lab, tmp_path)
    world.add()
    world.deliver(write_mail(LEAD, "PAUSE"))
    world.deliver(write_mail(VENDOR, "About PO 4410."))
    LabWorld.run(world)
    assert [row["project"] for row in world.inbox()] == [None, "cafe"]
    assert not world.status()["paused"] and not world.to(LEAD, "Paused")
    world.app.close()


def test_a_poison_mail_in_a_batch_is_set_aside_and_the_cursor_loses_nothing(on_lab):
    world = on_lab()
    nested = "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(100, 160))
    world.deliver(write_mail(VENDOR, "First."))
    world.deliver(f"From: {VENDOR}\n{nested}\nDeep.\n".encode())
    world.deliver(write_mail(VENDOR, "Third."))
    world.run()
    world.restart()
    world.run()
    assert [row["project"] for row in world.inbox()] == ["cafe", None, "cafe"]
    assert len(world.to(LEAD, "could not be read")) == 1


def test_a_command_is_obeyed_once_across_polls_reconnections_and_a_second_copy(lab, on_lab):
    world, command = on_lab(), write_mail(LEAD, "STATUS")
    world.deliver(command)
    world.run()
    lab.restart_imap()
    world.deliver(b"Received: by another route\n" + command.as_bytes(), "Junk")
    world.run()
    world.restart()
    world.run()
    assert len(world.to(LEAD, "Status:")) == len(world.inbox()) == 1


def test_after_a_new_uidvalidity_old_commands_are_not_obeyed_and_new_ones_are(lab, on_lab):
    now = datetime.now(UTC)
    world = on_lab(now=now)
    world.mail(LEAD, "PAUSE")
    world.mail(LEAD, "RESUME")
    world.deliver(write_mail(LEAD, "PAUSE", at=now - timedelta(days=30)))  # Brought over from an archive.
    world.deliver(write_mail(LEAD, "STATUS", at=now))
    lab.change_uidvalidity(user=world.account)
    world.run()
    assert not world.status()["paused"] and len(world.inbox()) == 4
    assert [len(world.to(LEAD, words)) for words in ("Paused:", "Resumed:", "Status:")] == [1, 1, 1]


def test_the_bots_own_mail_coming_back_draws_nothing(live):
    for mail in list(live.sent):
        live.deliver(mail)
    assert not live.run()
    assert {row["reason"] for row in live.inbox()} == {"the bot's own mail"}


def test_a_responder_that_hides_what_it_is_cannot_keep_a_loop_going(world):
    counts, fresh = [], world.mail(LEAD, "Thank you for your message.")
    for _ in range(12):
        fresh = [each for _ in fresh for each in world.mail(LEAD, "Thank you for your message.")]
        counts.append(len(fresh))
    assert counts[0] == 1 and counts[-1] == 0


def test_an_outside_robot_is_never_answered(live):
    before = len(live.outside)
    live.reply(live.last(VENDOR), "Ticket 81 was opened.", headers={"Auto-Submitted": "auto-replied"})
    live.mail("no-reply@ovens.example", "This mailbox is not read.", to=BOT)
    assert len(live.outside) == before


def test_a_date_without_a_zone_is_read_and_stops_nothing(world):
    world.mail(VENDOR, "Noted.", headers={"Date": "Mon, 01 Mar 2027 09:00:00 -0000"})
    assert world.inbox()[-1]["project"] == "cafe" and world.mail(LEAD, "STATUS")


def test_one_long_lived_cycle_sends_the_digest_at_seven_local_time_across_a_clock_change(on_lab):
    world = on_lab()
    for day in (8, 15):  # Summer time begins on the 14th.
        world.clock.now = datetime(2027, 3, day, 6, 59, tzinfo=ZONE)
        world.run()
        assert world.done.next_due == world.clock.now + timedelta(minutes=1)
        world.wait(minutes=1)
        world.wait(minutes=30)
    with world.app.store.read() as tx:
        digests = tx.find(NoticeRow, NoticeRow.purpose == Purpose.DIGEST, NoticeRow.recipient == LEAD)
        assert [f"{each.sent_at.astimezone(UTC):%d %H:%M}" for each in digests] == ["08 12:00", "15 11:00"]


def test_weeks_of_missed_runs_collapse_into_one(new_world):
    world = new_world()
    world.add(sending="live")
    world.run()
    world.wait(weeks=5)
    assert len(world.to(VENDOR)) == 2
    assert not world.run()
