"""Servers that misbehave, scripted in front of pymap."""

import logging
import socket
from contextlib import closing

import pytest

from bot.mail import imap_watch
from bot.mail.ports import MailError
from tests.support.lab import BOT, PASSWORD, pymap_lab, wait_until
from tests.support.transport import Reader, lab_settings, labels, mail, watching


@pytest.fixture
def lab():
    with pymap_lab() as lab:
        yield lab


@pytest.fixture
def reader(lab, tmp_path):
    with closing(Reader(lab_settings(lab, BOT), tmp_path)) as reader:
        reader.read()
        yield reader


def once(lab, word, answer):
    answers = [answer]
    lab.imap.intercept = lambda line: answers.pop() if word in line and answers else None


def count(lab, word):
    return sum(word in line for line in lab.imap.commands)


def test_no_news_costs_one_command_a_folder(lab, reader):
    lab.imap.commands.clear()
    assert reader.read() == []
    assert [line.split()[1] for line in lab.imap.commands] == [b"EXAMINE", b"EXAMINE"]


def test_a_message_that_the_server_withholds_is_reported_and_blocks_nothing(lab, reader):
    for name in "abc":
        lab.deliver(mail(name))
    lab.imap.intercept = lambda line: "NO Cannot convert" if b"102" in line and b"PEEK[]" in line else None
    [batch] = reader.read()
    assert labels([batch]) == ["a", "b", "c"]
    assert [bool(each.problem) for each in batch.messages] == [False, True, False]


def test_a_passing_refusal_does_not_move_the_cursor(lab, reader):
    lab.deliver(mail("a"))
    lab.imap.intercept = lambda line: "NO [UNAVAILABLE] Busy" if b"PEEK" in line else None
    with pytest.raises(MailError, match="Busy"):
        reader.read()
    lab.imap.intercept = lambda line: None
    assert reader.read()[0].messages[0].raw == mail("a")


def test_a_drop_during_a_fetch_leaves_one_connection_and_one_copy(lab, reader):
    for name in "abc":
        lab.deliver(mail(name))
        once(lab, b"PEEK", "drop")
        assert labels(reader.read()) == [name]
    assert wait_until(lambda: lab.imap.connections == 1)


def test_a_connection_that_dies_silently_times_out_and_is_replaced(lab, tmp_path):
    with closing(Reader(lab_settings(lab, BOT, timeout_seconds=1), tmp_path)) as reader:
        reader.read()
        lab.deliver(mail("a"))
        once(lab, b"EXAMINE", "mute")
        assert labels(reader.read()) == ["a"]


def test_a_drop_at_login_is_not_blamed_on_the_password(lab, tmp_path):
    once(lab, b"LOGIN", "drop")
    with pytest.raises(MailError, match="Check that it is running"):
        Reader(lab_settings(lab, BOT), tmp_path).read()


def test_folders_are_found_when_they_appear_and_forgotten_when_they_go(lab, reader):
    with lab.mail_client() as person:
        person.delete_folder("Junk")
        person.delete_folder("Sent")
        assert reader.read() == []
        person.create_folder("Spam")
    lab.deliver(mail("a"), "Spam")
    assert labels(batch for batch in reader.read() if batch.junk and not batch.history) == ["a"]
    assert not reader.mailbox.in_sent("s")
    reader.mailbox.keep_copy(mail("copy", stamp="s"))
    assert reader.mailbox.in_sent("s")


def test_a_copy_whose_answer_was_lost_is_not_kept_twice(lab, reader):
    copy = mail("copy", stamp="s")
    lab.deliver(copy, "Sent")
    once(lab, b"APPEND", "drop")
    reader.mailbox.keep_copy(copy)
    assert lab.messages(folder="Sent") == [copy]


def test_a_refused_copy_is_an_error_of_its_own(lab, reader):
    lab.imap.intercept = lambda line: "NO [OVERQUOTA] Full" if b"APPEND" in line else None
    with pytest.raises(MailError, match="OVERQUOTA"):
        reader.mailbox.keep_copy(mail("copy", stamp="s"))


def test_idle_is_renewed_and_each_renewal_is_a_poll(lab, reader, monkeypatch):
    monkeypatch.setattr(imap_watch, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(imap_watch, "_STOP_SECONDS", 0.02)
    with watching(reader.mailbox) as wakes:
        wait_until(lambda: len(wakes) >= 3)
    assert count(lab, b" IDLE") >= 3
    assert count(lab, b" LOGIN") == 2  # The reader's and the watcher's.


def test_watch_reconnects_after_a_restart_without_spinning(lab, reader):
    with watching(reader.mailbox) as wakes:
        wait_until(lambda: wakes)
        lab.restart_imap()
        wait_until(lambda: count(lab, b" IDLE") == 2)
    assert len(wakes) < 8


def test_watch_polls_a_server_without_idle(lab, reader, monkeypatch):
    monkeypatch.setattr(imap_watch, "POLL_SECONDS", 0.01)
    monkeypatch.setattr("imapclient.IMAPClient.has_capability", lambda *_: False)
    with watching(reader.mailbox) as wakes:
        wait_until(lambda: len(wakes) >= 3)
    assert count(lab, b" IDLE") == 0


def test_watch_stops_while_a_server_keeps_it_waiting(lab, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mailbox = Reader(lab_settings(lab, BOT, port=silent.getsockname()[1]), tmp_path).mailbox
        with watching(mailbox) as wakes:
            link, _ = silent.accept()
        link.close()
    assert wakes == []


def test_the_debug_log_holds_no_password_or_body(lab, reader, caplog):
    caplog.set_level(logging.DEBUG, "imapclient")
    reader.restart()
    lab.deliver(mail("a", "private words"))
    assert labels(reader.read()) == ["a"]
    assert PASSWORD not in caplog.text
    assert "private words" not in caplog.text
