"""The mailbox against both Dovecot and pymap."""

import uuid
from contextlib import closing

import pytest

from bot.mail import cursor, imap_folder, imap_session
from bot.mail.ports import MailError
from bot.mail.settings import MailSettings
from tests.support.lab import dovecot_lab, pymap_lab
from tests.support.transport import Reader, lab_settings, labels, mail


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


def test_a_home_that_moves_from_a_maildir_to_imap_sees_history(user, reader, put, tmp_path):
    before = Reader(MailSettings(address=user), tmp_path)
    before.read()
    reader.positions = before.positions
    put("old")
    put("old junk", folder="Junk")
    assert labels(batch for batch in reader.read() if batch.history) == ["old junk", "old"]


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


def test_a_large_folder_is_searched_in_spans(reader, put, monkeypatch):
    monkeypatch.setattr(imap_folder, "_SEARCH_SPAN", 2)
    reader.read()
    put(*"abcde")
    assert labels(reader.read()) == list("abcde")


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


def test_starttls_reaches_the_same_mailbox(tmp_path):
    with dovecot_lab() as lab:
        lab.deliver(mail("a"), user="x@owner.example")
        settings = lab_settings(lab, "x@owner.example", port=lab.imap.starttls_port, tls="starttls")
        with closing(Reader(settings, tmp_path)) as reader:
            assert labels(reader.read()) == ["a"]
