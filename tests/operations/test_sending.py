"""Promises 6 and 7 on the way out, through the whole bot and real protocols."""

import sqlite3
from datetime import timedelta

import pytest
from sqlalchemy.exc import OperationalError

from bot.model.notice import Notice
from bot.outbox import actions, notices
from bot.outbox.notices import queue
from bot.store.tables.actions import Purpose
from bot.workflow.cycle import Cycle
from bot.workflow.scheduled import rounds
from tests.support.world import BOT, ENGINEER, LEAD, MONDAY, TOWN, VENDOR, text_of, write_mail


class Killed(BaseException):
    pass


def failing(error):
    def fail(*_):
        raise error

    return fail


def report_on(chase, action, status, returned="text/rfc822-headers"):
    original = chase.as_string() if returned == "message/rfc822" else chase.as_string().split("\n\n")[0]
    return (
        f"From: MAILER-DAEMON@ovens.example\nTo: {BOT}\nSubject: Report {status}\n"
        'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\n\n'
        "--b\n\nAbout your message.\n--b\nContent-Type: message/delivery-status\n\n"
        f"Reporting-MTA: dns; ovens.example\n\nFinal-Recipient: rfc822; {chase['To']}\n"
        f"Action: {action}\nStatus: {status}\n\n--b\nContent-Type: {returned}\n\n{original}\n\n--b--\n"
    ).encode()


def test_a_chase_goes_once_marked_as_automatic_with_one_copy_in_sent(on_lab):
    world = on_lab()
    world.run()
    world.wait(minutes=10)
    (chase,) = world.to(VENDOR)
    assert chase["Auto-Submitted"] is None
    assert world.states(VENDOR) == ["sent"]
    (copy,) = world.folder_of("Sent")
    assert chase["Message-ID"].encode() in copy


def test_a_server_that_keeps_its_own_copy_gets_no_second(on_lab):
    world = on_lab(smtp={"keeps_sent": True})
    world.run()
    assert world.to(VENDOR) and not world.folder_of("Sent")


def test_a_failed_copy_is_tried_again_and_the_send_is_not(lab, on_lab):
    world = on_lab()
    lab.imap.intercept = lambda line: "drop" if b" APPEND " in line else None
    world.run()
    assert world.states(VENDOR) == ["sent"] and not world.folder_of("Sent")
    lab.imap.intercept = lambda line: None
    world.run()
    assert len(world.to(VENDOR)) == len(world.folder_of("Sent")) == 1


@pytest.mark.parametrize("at", ["rcpt", "data", "body"])
def test_a_451_backs_off_and_then_goes_once(lab, on_lab, at):
    world = on_lab()
    lab.fail_next("451", at, to=VENDOR)
    world.run()
    world.wait(seconds=5)
    assert world.states(VENDOR) == ["queued"] and world.to(LEAD, "Chase Town Hall?")
    world.wait(seconds=15)
    assert world.states(VENDOR) == ["sent"] and len(world.to(VENDOR)) == 1


def test_a_550_fails_counts_as_not_asked_and_is_reported(lab, on_lab):
    world = on_lab()
    lab.fail_next("550 5.1.1 No such user", to=VENDOR)
    world.run()
    world.days(2)
    assert world.states(VENDOR) == ["failed"] and not world.to(VENDOR)
    assert world.wait_for("oven")["last_asked"] is None
    assert world.to(LEAD, "did not reach Oven Works")


@pytest.mark.parametrize("fault", ["drop", "stall"])
def test_no_answer_after_the_body_is_unknown_and_never_repeated(lab, on_lab, fault):
    world = on_lab(smtp={"timeout_seconds": 1})
    lab.fail_next(fault, to=VENDOR)
    world.run()
    world.wait(days=1)
    world.wait(days=9)
    assert world.states(VENDOR) == ["unknown"] and len(world.to(VENDOR)) == 1
    assert world.to(LEAD, "Send again to Oven Works?")


@pytest.mark.parametrize(("word", "state", "mails"), [("yes", "sent", 2), ("no", "withdrawn", 1)])
def test_a_person_decides_about_an_unknown_send(lab, on_lab, word, state, mails):
    world = on_lab()
    lab.fail_next("drop", to=VENDOR)
    world.run()
    world.reply(world.last(LEAD, "Send again"), f"1 {word}")
    world.wait(minutes=3)
    world.wait(days=1)
    assert world.states(VENDOR) == [state] and len(world.to(VENDOR)) == mails


def test_an_unknown_send_is_asked_about_only_while_its_step_is_open(lab, on_lab):
    world = on_lab()
    lab.fail_next("drop", to=VENDOR)
    world.run()
    world.mail(LEAD, "DONE oven")
    done = world.last(LEAD, "Oven delivery done")
    world.reply(world.last(LEAD, "Send again"), "1 yes")
    assert "no longer open" in text_of(world.last(LEAD))
    world.reply(done, "undo")
    world.wait(minutes=3)
    world.reply(world.last(LEAD, "I cannot tell whether this went"), "1 yes")
    world.wait(minutes=3)
    assert world.states(VENDOR) == ["sent"] and len(world.to(VENDOR)) == 2


def test_sent_about_an_unknown_send_can_be_undone(lab, on_lab):
    world = on_lab()
    lab.fail_next("drop", to=VENDOR)
    world.run()
    ask = world.last(LEAD, "Send again")
    for words, state in ((["1 sent", "undo 1"], "unknown"), (["1 sent"], "sent")):
        for each in words:
            world.reply(ask, each)
        world.wait(minutes=3)
        assert world.states(VENDOR) == [state] and len(world.to(VENDOR)) == 1


def test_an_unknown_send_that_turns_up_in_sent_is_sent(lab, on_lab):
    world = on_lab()
    lab.fail_next("drop", to=VENDOR)
    world.run()
    world.deliver(world.last(VENDOR), "Sent")
    world.run()
    world.reply(world.last(LEAD, "Send again"), "1 yes")
    world.wait(minutes=3)
    assert world.states(VENDOR) == ["sent"]
    assert len(world.to(VENDOR)) == len(world.folder_of("Sent")) == 1


def test_an_answer_that_came_while_the_bot_was_down_settles_the_send_that_was_cut_short(on_lab, monkeypatch):
    world = on_lab()
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(actions, "settle", failing(Killed))
        world.run()
    world.restart()
    chase = world.lab.accepted[-1]
    world.deliver(write_mail(VENDOR, "Looking into it.", headers={"In-Reply-To": chase.header("Message-ID")}))
    world.run()
    assert world.states(VENDOR) == ["sent"] and not world.to(LEAD, "Send again")


def test_an_outcome_that_the_database_could_not_take_is_recorded_later(on_lab, monkeypatch):
    world = on_lab()
    with monkeypatch.context() as patch, pytest.raises(OperationalError):
        patch.setattr(actions, "settle", failing(OperationalError("", {}, sqlite3.OperationalError("full"))))
        world.run()
    world.run()
    assert world.states(VENDOR) == ["sent"] and len(world.to(VENDOR)) == 1


@pytest.mark.parametrize("returned", ["text/rfc822-headers", "message/rfc822"])
def test_a_bounce_finds_its_action_and_counts_as_not_asked(live, returned):
    live.deliver(report_on(live.last(VENDOR), "failed", "5.1.1", returned))
    live.run()
    assert live.states(VENDOR) == ["bounced"] and live.wait_for("oven")["last_asked"] is None
    assert live.to(LEAD, "did not reach Oven Works")


def test_a_bounce_of_mail_to_a_member_is_reported_and_a_bounce_of_that_report_is_not(live):
    live.deliver(report_on(live.last(ENGINEER), "failed", "5.1.1"))
    (alert,) = live.run()
    assert "cannot be reached" in alert["Subject"] and ENGINEER in text_of(alert)
    live.deliver(report_on(alert, "failed", "5.1.1"))
    assert not live.run()


def test_a_delay_causes_neither_a_resend_nor_a_block(live):
    live.deliver(report_on(live.last(VENDOR), "delayed", "4.4.1"))
    assert not live.run()
    assert live.states(VENDOR) == ["sent"]
    live.wait(days=9)
    assert live.states(VENDOR) == ["sent", "sent"]


def test_a_reply_in_junk_stops_an_approved_chase(on_lab):
    world = on_lab()
    world.run()
    world.reply(world.last(LEAD, "Chase Town Hall?"), "yes")
    world.deliver(write_mail(TOWN, "We are looking at BP-27-118."), "Junk")
    world.wait(minutes=3)
    assert world.states(TOWN) == ["withdrawn"] and not world.to(TOWN)


def test_nothing_goes_outside_while_the_mailbox_cannot_be_read(lab, on_lab):
    world = on_lab()
    lab.imap.intercept = lambda line: "drop"
    world.run()
    assert world.done.mailbox_fault and not world.outside
    lab.imap.intercept = lambda line: None
    world.run()
    assert len(world.outside) == 1


@pytest.mark.parametrize(("limit", "window"), [("per_minute", {"minutes": 1}), ("per_day", {"days": 1})])
def test_a_providers_limit_is_kept_and_the_rest_follows(on_lab, limit, window):
    world = on_lab(smtp={limit: 4})
    assert len(world.run()) == 4
    assert not world.wait(seconds=59) and world.done.next_due <= MONDAY + timedelta(**window)
    assert 0 < len(world.wait(**window)) <= 4
    assert len(world.to(VENDOR)) == 1


def test_a_refused_login_is_tried_once_a_rest_and_not_once_a_message(lab, on_lab):
    world = on_lab(smtp={"password": "wrong"})
    world.run()
    tried = len(lab.smtp.logins)
    world.wait(seconds=5)
    assert len(lab.smtp.logins) == tried and "refused the login" in world.done.sending_fault
    world.wait(seconds=10)
    assert tried < len(lab.smtp.logins) <= tried + 2  # PLAIN, then LOGIN.


def test_a_notice_that_cannot_be_built_holds_up_no_other(world, monkeypatch):
    prepare = notices.prepare

    def broken_for_answers(tx, row, *rest):
        assert row.purpose != "answer"
        return prepare(tx, row, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(notices, "prepare", broken_for_answers)
        world.mail(LEAD, "STATUS")
    assert world.to(LEAD, "something went wrong") and not world.to(LEAD, "Status:")
    world.wait(hours=1)
    assert world.to(LEAD, "Status:")


def test_a_pause_is_answered_in_the_middle_of_a_long_run_of_rounds(new_world, monkeypatch):
    world, news, planned_when_paused = new_world(), [], []
    for key in ("a", "b", "c"):
        world.add(key, sending="live")
    run_round = rounds.run_round

    def interrupted(tx, key, *rest):
        planned_when_paused.append(tx.one(rounds.ProjectRow, key).paused)
        if key == "a":
            news.append(world.deliver(write_mail(LEAD, "PAUSE")))
        run_round(tx, key, *rest)

    monkeypatch.setattr(rounds, "run_round", interrupted)
    Cycle(world.app, has_news=lambda: bool(news) and not news.clear()).run()
    assert planned_when_paused == [False, True, True]
    assert world.states(VENDOR) == ["withdrawn"]


def test_routine_mail_leaves_room_under_a_providers_limit_for_answers_alerts_and_chases(on_lab):
    world = on_lab(smtp={"per_day": 15})
    world.run()
    with world.app.store.write() as tx:
        for _ in range(30):
            queue(tx, LEAD, Purpose.NEWS, Notice("Routine", ()))
    world.run()
    with world.app.store.write() as tx:
        queue(tx, LEAD, Purpose.ALERT, Notice("An alert", ()))
    world.reply(world.last(LEAD, "Chase Town Hall?"), "yes")
    world.wait(minutes=2)
    assert len(world.to(LEAD, "Routine")) == 12 - 6  # Four welcomes, an ask and a chase went before.
    assert [len(world.to(*each)) for each in ((LEAD, "An alert"), (LEAD, "Approved."), (TOWN,))] == [1, 1, 1]
