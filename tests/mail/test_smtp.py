import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.mail.ports import MailError, Result
from tests.support.lab import BOT, pymap_lab
from tests.support.transport import lab_settings, mail, sender_for

TO = "ann@vendor.example"


@pytest.fixture
def lab():
    with pymap_lab() as lab:
        yield lab


@pytest.fixture
def sender(lab, tmp_path):
    with sender_for(lab_settings(lab, BOT), tmp_path) as sender:
        yield sender


def test_a_burst_shares_one_login_and_arrives_unchanged(lab, sender):
    burst = [mail(n, ".\r\n..dots\r\n.") for n in range(3)]
    assert [sender.send(raw, TO).result for raw in burst] == [Result.SENT] * 3
    assert [(each.mail_from, each.recipients, each.raw) for each in lab.accepted] == [
        (BOT, (TO,), raw) for raw in burst
    ]
    assert lab.smtp.logins == [BOT]


def test_bare_line_ends_cannot_end_the_message_early(lab, sender):
    sender.send(b"Subject: a\n\none\n.\ntwo\r.\rthree", TO)
    assert lab.accepted[0].raw == b"Subject: a\r\n\r\none\r\n.\r\ntwo\r\n.\r\nthree\r\n"


@pytest.mark.parametrize(
    ("fault", "at", "result"),
    [
        *[("451", at, Result.RETRY) for at in ("mail", "rcpt", "data", "body")],
        *[("550", at, Result.FAILED) for at in ("rcpt", "data", "body")],
        *[("drop", at, Result.RETRY) for at in ("mail", "rcpt", "data")],
        ("550", "mail", Result.RETRY),
        ("552", "mail", Result.FAILED),
        ("550 5.4.5 Daily limit", "data", Result.RETRY),
        ("250 Not what DATA should get", "data", Result.RETRY),
        ("drop", "body", Result.UNKNOWN),
    ],
)
def test_the_phase_of_a_fault_decides_the_outcome(lab, sender, fault, at, result):
    lab.fail_next(fault, at)
    assert sender.send(mail("a"), TO).result is result
    assert len(lab.accepted) == (result is Result.UNKNOWN)
    assert sender.send(mail("b"), TO).result is Result.SENT


@pytest.mark.parametrize(
    ("fault", "at", "too_large"),
    [
        ("552 Too much", "mail", True),
        ("552 5.3.4 Message size exceeds fixed limit", "mail", True),
        ("554 5.2.3 Too long", "body", True),
        ("552 5.2.2 Mailbox full", "rcpt", False),
        ("550 5.1.1 No such user", "rcpt", False),
    ],
)
def test_a_refusal_says_whether_a_smaller_mail_may_go(lab, sender, fault, at, too_large):
    lab.fail_next(fault, at)
    outcome = sender.send(mail("a"), TO)
    assert (outcome.result, outcome.too_large) == (Result.FAILED, too_large)


@pytest.mark.parametrize(("at", "result"), [("data", Result.RETRY), ("body", Result.UNKNOWN)])
def test_a_stall_is_unknown_only_after_the_body(lab, tmp_path, at, result):
    lab.fail_next("stall", at)
    with sender_for(lab_settings(lab, BOT, timeout_seconds=0.6), tmp_path) as sender:
        assert sender.send(mail("a"), TO).result is result
    assert len(lab.accepted) == (result is Result.UNKNOWN)


@pytest.mark.parametrize(
    ("fault", "at"), [("drop", "mail"), ("drop", "data"), ("421", "rcpt"), ("530", "mail")]
)
def test_a_stale_connection_is_replaced_and_the_message_goes_once(lab, sender, fault, at):
    sender.send(mail("a"), TO)
    lab.fail_next(fault, at)
    assert sender.send(mail("b"), TO).result is Result.SENT
    assert [each.header("Subject") for each in lab.accepted] == ["a", "b"]


@pytest.mark.parametrize(
    ("fault", "result"), [("drop", Result.UNKNOWN), ("451", Result.RETRY), ("550", Result.FAILED)]
)
def test_a_reused_connection_does_not_repeat_a_real_failure(lab, sender, fault, result):
    sender.send(mail("a"), TO)
    lab.fail_next(fault)
    assert sender.send(mail("b"), TO).result is result
    assert len(lab.accepted) == 1 + (result is Result.UNKNOWN)


def test_a_restart_between_two_messages_goes_unnoticed(lab, sender):
    sender.send(mail("a"), TO)
    lab.restart_smtp()
    assert sender.send(mail("b"), TO).result is Result.SENT


def test_a_refused_connection_is_retried_later(lab, sender):
    lab.smtp.stop()
    outcome = sender.send(mail("a"), TO)
    assert outcome.result is Result.RETRY
    assert "[smtp] host and port" in outcome.detail


def test_the_password_is_never_sent_in_clear(lab, sender):
    lab.smtp.mode = "plain"
    lab.restart_smtp()
    assert sender.send(mail("a"), TO).result is Result.RETRY
    assert lab.smtp.logins == lab.accepted == []


def test_implicit_tls_works(lab, tmp_path):
    lab.smtp.mode = "implicit"
    lab.restart_smtp()
    with sender_for(lab_settings(lab, BOT, tls="implicit"), tmp_path) as sender:
        assert sender.send(mail("a"), TO).result is Result.SENT


@pytest.mark.parametrize(
    ("change", "mend"),
    [({"password": "wrong-secret"}, "username and password"), ({"ca_file": None}, "not trusted")],
)
def test_a_bad_setting_names_its_mend_and_loses_no_mail(lab, tmp_path, change, mend):
    with sender_for(lab_settings(lab, BOT, **change), tmp_path) as sender:
        with pytest.raises(MailError, match=mend):
            sender.check()
        outcome = sender.send(mail("a"), TO)
    assert outcome.result is Result.RETRY
    assert "wrong-secret" not in outcome.detail


@pytest.mark.parametrize(
    "to", ["", "ann", f"{TO}, bob@vendor.example", f"{TO}>\r\nRCPT TO:<bob@vendor.example"]
)
def test_only_one_address_can_be_a_recipient(lab, sender, to):
    assert sender.send(mail("a"), to).result is Result.FAILED
    assert lab.accepted == []


def test_international_addresses_are_delivered(lab, sender):
    for to in ("ann@straße.example", "zoë@vendor.example"):
        sender.send(mail("a"), to)
    assert [each.recipients for each in lab.accepted] == [
        ("ann@xn--strae-oqa.example",),
        ("zoë@vendor.example",),
    ]


def test_sending_works_on_a_thread_that_runs_an_event_loop(sender):
    async def send():
        return sender.send(mail("a"), TO)

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, send()).result().result is Result.SENT


def test_a_refused_copy_does_not_hold_up_the_mail(lab, sender):
    raw = b"Cc: -refused@owner.example, lead@owner.example\r\n" + mail("a")
    assert sender.send(raw, TO).result is Result.SENT
    assert lab.accepted[0].recipients == (TO, "lead@owner.example")
