import os
import shutil

import pytest

from bot.mail import cursor, maildir, maildir_index
from bot.mail.connect import open_sender
from bot.mail.ports import MailError, Result
from bot.mail.settings import MailSettings
from tests.support.lab import wait_until
from tests.support.transport import Reader, labels, mail

SETTINGS = MailSettings(address="groundwork@owner.example")


@pytest.fixture
def inbox(tmp_path):
    return tmp_path / "mail/inbox"


@pytest.fixture
def reader(tmp_path):
    reader = Reader(SETTINGS, tmp_path)
    reader.read()
    return reader


@pytest.mark.parametrize(
    "name", ["new/a b.eml", "cur/0:2,S", "new/Zoë\nß", "new/\udcff", "new/1000000000.1.host"]
)
def test_any_file_is_read_once_whatever_its_name_or_age(reader, inbox, name):
    maildir.deliver(inbox, mail("first"))
    reader.read()
    (inbox / name).write_bytes(mail("dropped"))
    os.utime(inbox / name, (0, 0))
    assert labels(reader.read()) == ["dropped"]
    reader.restart()
    assert reader.read() == []


def test_files_come_in_order_of_arrival(reader, inbox):
    for second, name in enumerate(["z", "10", "9"]):
        (inbox / "new" / name).write_bytes(mail(name))
        os.utime(inbox / "new" / name, (second, second))
    assert labels(reader.read()) == ["z", "10", "9"]


def test_a_mail_client_moving_files_loses_and_repeats_nothing(reader, inbox, monkeypatch):
    monkeypatch.setattr(cursor, "BATCH_MESSAGES", 1)
    files = [maildir.deliver(inbox, mail(name)) for name in "abc"]
    batches = reader.batches()
    first = next(batches)
    files.pop(1).unlink()
    for file in files:
        file.rename(inbox / "cur" / f"{file.name}:2,S")
    assert labels([first, *batches]) == ["a", "c"]
    assert reader.read() == []


def test_a_file_saved_over_an_earlier_one_is_new_mail(reader, inbox):
    for name in ("first", "second"):
        (inbox / "new/reply.eml").write_bytes(mail(name))
        assert labels(reader.read()) == [name]


def test_empty_and_hidden_files_and_folders_are_no_mail(reader, inbox):
    (inbox / "new/copying.eml").touch()
    (inbox / "new/.DS_Store").write_bytes(b"x")
    (inbox / "new/folder").mkdir()
    assert reader.read() == []


def test_a_file_seen_before_it_was_written_is_read_afterwards(reader, inbox):
    file = inbox / "new/1700000000.1.host"
    file.touch()
    reader.read()
    file.write_bytes(mail("a"))
    assert labels(reader.read()) == ["a"]


def test_a_deleted_maildir_is_made_again(reader, inbox):
    shutil.rmtree(inbox)
    assert labels(reader.read()) == []
    (inbox / "new/a").write_bytes(mail("a"))
    assert [(labels([batch]), batch.rescan) for batch in reader.read()] == [(["a"], False)]


def test_a_large_maildir_is_listed_only_when_it_changes(reader, inbox, monkeypatch):
    for number in range(250):
        (inbox / "new" / str(number)).write_bytes(mail(number))
    wait_until(lambda: maildir_index.settled(maildir_index.change_times(inbox)))
    assert [len(batch.messages) for batch in reader.read()] == [200, 50]
    assert len(reader.positions["INBOX"]) < 30
    with monkeypatch.context() as patch:
        patch.setattr(maildir_index, "list_files", None)
        assert reader.read() == []
    maildir.deliver(inbox, mail("a"))
    assert labels(reader.read()) == ["a"]


def test_a_folder_that_cannot_be_written_is_retried_and_named(tmp_path):
    (tmp_path / "mail").touch()
    sender = open_sender(SETTINGS, tmp_path)
    assert sender.send(mail("a"), "ann@vendor.example").result is Result.RETRY
    with pytest.raises(MailError, match="mail/sent"):
        sender.check()
