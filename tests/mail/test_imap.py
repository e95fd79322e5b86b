"""The mailbox against both Dovecot and pymap."""

import uuid
from contextlib import closing
from datetime import UTC, datetime

import pytest

from bot.mail import cursor, imap_folder, imap_session
from bot.mail.ports import MailError
from bot.mail.settings import MailSettings
from tests.support.lab import dovecot_lab, pymap_lab, wait_until
from tests.support.transport import Reader, lab_settings, labels, mail, watching


@pytest.fixture(scope="module", params=[dovecot_lab, pymap_lab])
def lab(request):
    with request.param() as lab:
        yield lab


@pytest.fixture
def user():
    return f"{uuid.uuid4().hex}@owner.example"


@pytest.fixture
def reader(lab, user, tmp_path):
    with closing(Reader(lab_settings(lab, user), tmp_path)) as reader:
        yield reader


@pytest.fixture
def put(lab, user):
    def put(*names, folder="INBOX", body="Hello"):
        for name in names:
            lab.deliver(mail(name, body), folder, user=user)

    return put


def test_an_empty_mailbox_stores_a_position_so_its_first_mail_is_news(reader, put):
    assert {batch.folder for batch in reader.read()} == {"INBOX", "Junk"}
    put("a")
    [batch] = reader.read()
    assert (batch.history, batch.rescan, batch.junk) == (False, False, False)
    assert [(each.raw, each.size) for each in batch.messages] == [(mail("a"), len(mail("a")))]
    assert batch.messages[0].received.tzinfo is UTC


def test_mail_from_before_the_first_run_is_history(reader, put):
    put("old")
    put("old junk", folder="Junk")
    assert sorted(labels(batch for batch in reader.read() if batch.history)) == ["old", "old junk"]


def test_a_home_that_moves_from_a_maildir_to_imap_sees_history(user, reader, put, tmp_path):
    before = Reader(MailSettings(address=user), tmp_path)
    before.read()
    reader.positions = before.positions
    put("old")
    put("old junk", folder="Junk")
    assert labels(batch for batch in reader.read() if batch.history) == ["old junk", "old"]


@pytest.mark.parametrize("stored", [1, 2, 3, 4])
def test_history_survives_a_crash_after_any_batch(reader, put, monkeypatch, stored):
    monkeypatch.setattr(cursor, "BATCH_MESSAGES", 2)
    put("1", "2", "3")
    put("0", folder="Junk")
    batches = reader.batches()
    seen = [next(batches) for _ in range(stored)]
    reader.restart()
    news = ["new"] if "INBOX" in reader.positions else []
    put(*news)
    seen += reader.read()
    assert labels(batch for batch in seen if batch.history) == ["0", "1", "2", "3"]
    assert labels(batch for batch in seen if not batch.history) == news


def test_the_last_message_is_not_read_again_at_each_poll_or_restart(reader, put):
    put("a")
    reader.read()
    assert reader.read() == []
    reader.restart()
    assert reader.read() == []


def test_a_batch_that_was_not_stored_comes_again(reader, put):
    reader.read()
    put("a", "b", "c")
    assert labels(reader.mailbox.fetch(reader.positions)) == labels(reader.read()) == ["a", "b", "c"]


def test_read_flags_are_neither_used_nor_changed(lab, user, reader, put):
    reader.read()
    put("opened", "unread")
    with lab.mail_client(user) as person:
        person.select_folder("INBOX")
        opened, _ = uids = sorted(person.search())
        person.add_flags([opened], [b"\\Seen"])
        assert labels(reader.read()) == ["opened", "unread"]
        person.noop()
        assert [b"\\Seen" in person.get_flags([uid])[uid] for uid in uids] == [True, False]


def test_a_new_uidvalidity_reads_everything_again_as_a_rescan(lab, user, reader, put):
    reader.read()
    put("a")
    reader.read()
    lab.change_uidvalidity(user=user)
    put("b")
    batches = reader.read()
    assert labels(batches) == ["a", "b"]
    assert all(batch.rescan and not batch.history for batch in batches)
    put("c")
    assert [(labels([batch]), batch.rescan) for batch in reader.read()] == [(["c"], False)]


def test_a_junk_folder_that_appears_later_is_news(reader, put):
    reader.read()
    del reader.positions["Junk"]
    put("answer", folder="Junk")
    batch = reader.read()[-1]
    assert (labels([batch]), batch.junk, batch.history) == (["answer"], True, False)


def test_restarts_of_the_server_neither_repeat_nor_lose_mail(lab, reader, put):
    reader.read()
    for name in "ab":
        lab.restart_imap()
        put(name)
        assert labels(reader.read()) == [name]


def test_other_uses_of_the_mailbox_do_not_derail_a_fetch(lab, reader, put, monkeypatch):
    monkeypatch.setattr(cursor, "BATCH_MESSAGES", 1)
    reader.read()
    put("a", "b", "c")
    batches = reader.batches()
    seen = [next(batches)]
    assert not reader.mailbox.in_sent("x")
    seen.append(next(batches))
    lab.restart_imap()
    assert labels([*seen, *batches]) == ["a", "b", "c"]


def test_mail_deleted_during_a_fetch_is_passed_over(lab, user, reader, put, monkeypatch):
    monkeypatch.setattr(cursor, "BATCH_MESSAGES", 1)
    reader.read()
    put("a", "b", "c")
    batches = reader.batches()
    next(batches)
    with lab.mail_client(user) as person:
        person.select_folder("INBOX")
        person.delete_messages([sorted(person.search())[1]])
        person.expunge()
    assert [name for name in labels(batches) if name != "b"] == ["c"]
    assert reader.read() == []


def test_batches_are_bounded_by_bytes(reader, put, monkeypatch):
    monkeypatch.setattr(cursor, "BATCH_BYTES", 1000)
    reader.read()
    put(*"abcde", body="x" * 400)
    assert [labels([batch]) for batch in reader.read()] == [["a", "b"], ["c", "d"], ["e"]]


def test_a_large_folder_is_searched_in_spans(reader, put, monkeypatch):
    monkeypatch.setattr(imap_folder, "_SEARCH_SPAN", 2)
    reader.read()
    put(*"abcde")
    assert labels(reader.read()) == list("abcde")


def test_an_oversize_message_gives_its_headers_and_true_size(reader, put, monkeypatch):
    monkeypatch.setattr(imap_folder, "MAX_MESSAGE_BYTES", 300)
    reader.read()
    put("big", body="x" * 400)
    put("small")
    big, small = reader.read()[0].messages
    assert (big.raw, big.size) == (mail("big", "")[:-2], len(mail("big", "x" * 400)))
    assert "50 MB" in big.problem
    assert (small.raw, small.problem) == (mail("small"), "")


def test_the_received_time_is_the_servers(lab, user, reader):
    then = datetime(2024, 3, 1, 23, 30, tzinfo=UTC)
    with lab.mail_client(user) as person:
        person.append("INBOX", mail("a"), msg_time=then)
    assert reader.read()[-1].messages[0].received == then


def test_a_copy_is_found_in_sent_by_its_exact_stamp(lab, user, reader):
    reader.mailbox.keep_copy(mail("a", stamp="action-12"))
    reader.mailbox.keep_copy(mail("b", "X-Groundwork: action-7"))
    assert len(lab.messages(user, "Sent")) == 2
    found = [reader.mailbox.in_sent(stamp) for stamp in ("action-12", "action-1", "action-7", "")]
    assert found == [True, False, False, False]


def test_no_copy_is_kept_where_the_server_keeps_one(lab, user, tmp_path):
    settings = lab_settings(lab, user)
    settings = settings.model_copy(update={"smtp": settings.smtp.model_copy(update={"keeps_sent": True})})
    Reader(settings, tmp_path).mailbox.keep_copy(mail("a"))
    assert lab.messages(user, "Sent") == []


@pytest.mark.parametrize(
    ("change", "mend"),
    [
        ({"password": "wrong-secret"}, r"Check \[imap\] username and password"),
        ({"password": "wrong-sécret"}, r"Check \[imap\] username and password"),
        ({"ca_file": None}, "certificate .* is not trusted"),
        ({"ca_file": "missing.pem"}, "set .* ca_file to a PEM file"),
    ],
)
def test_a_bad_setting_names_its_mend(lab, user, tmp_path, change, mend):
    with pytest.raises(MailError, match=mend) as raised:
        Reader(lab_settings(lab, user, **change), tmp_path).read()
    assert "wrong-s" not in str(raised.value)


def test_a_wrong_password_is_not_tried_again_and_again(lab, user, tmp_path, monkeypatch):
    tries, connect = [], imap_session._connect
    monkeypatch.setattr(imap_session, "_connect", lambda *given: tries.append(1) or connect(*given))
    reader = Reader(lab_settings(lab, user, password="wrong-secret"), tmp_path)
    for _ in range(5):
        with pytest.raises(MailError, match="refused the login") as raised:
            reader.read()
    assert len(tries) == 2
    assert "b'" not in str(raised.value)


def test_a_relative_ca_file_is_in_the_home(lab, user):
    with closing(Reader(lab_settings(lab, user, ca_file="ca.pem"), lab.root)) as reader:
        assert reader.read()


def test_a_server_that_is_down_is_reported_and_recovers(lab, reader):
    reader.read()
    lab.imap.stop()
    with pytest.raises(MailError, match="Check that it is running"):
        reader.read()
    lab.imap.start()
    assert reader.read() == []


def test_watch_wakes_for_new_mail(reader, put):
    reader.read()
    with watching(reader.mailbox) as wakes:
        wait_until(lambda: wakes)
        wakes.clear()
        put("a")
        wait_until(lambda: wakes)
        assert labels(reader.read()) == ["a"]


def test_starttls_reaches_the_same_mailbox(tmp_path):
    with dovecot_lab() as lab:
        lab.deliver(mail("a"), user="x@owner.example")
        settings = lab_settings(lab, "x@owner.example", port=lab.imap.starttls_port, tls="starttls")
        with closing(Reader(settings, tmp_path)) as reader:
            assert labels(reader.read()) == ["a"]
