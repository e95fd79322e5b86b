"""What `bot/mail/ports.py` promises, held against every transport."""

import os
import uuid
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from email import message_from_bytes, policy

import pytest

from bot.mail import cursor, maildir, maildir_index
from bot.mail.compose import compose
from bot.mail.headers import addresses_in, stamp_of
from bot.mail.ports import MailError, Result
from bot.mail.settings import MailSettings
from bot.model.letter import Attachment, Outgoing
from tests.support.graph_lab import graph_lab
from tests.support.lab import dovecot_lab, pymap_lab, wait_until
from tests.support.loopback import loopback_only as loopback_only
from tests.support.transport import Reader, labels, mail, sender_for, watching

TO, LEAD = "ann@vendor.example", "lead@owner.example"


class OnServer:
    """A mailbox of its own in a shared lab."""

    def __init__(self, lab, home):
        self.lab, self.user = lab, f"{uuid.uuid4().hex}@owner.example"
        self._before = len(lab.accepted)

    def put(self, raw, folder="INBOX"):
        return self.lab.deliver(raw, folder, user=self.user)

    def sent(self):
        """The recipients and the bytes of each mail that has left."""
        return [(list(each.recipients), each.raw) for each in self.lab.accepted[self._before :]]


class Imap(OnServer):
    limit = "bot.mail.imap_folder.MAX_MESSAGE_BYTES"

    def settings(self):
        return self.lab.settings(self.user)

    def put_at(self, raw, at):
        with self.lab.mail_client(self.user) as person:
            person.append("INBOX", raw, msg_time=at)

    def delete(self, index):
        with self.lab.mail_client(self.user) as person:
            person.select_folder("INBOX")
            person.delete_messages([sorted(person.search())[index]])
            person.expunge()

    def lose_the_place(self):
        self.lab.change_uidvalidity(user=self.user)

    def break_the_way_out(self, stack):
        self.lab.smtp.stop()
        stack.callback(self.lab.smtp.start)


class Graph(OnServer):
    limit = "bot.mail.graph.download.MAX_MESSAGE_BYTES"

    def settings(self):
        self.lab.server.max_page = 2
        return self.lab.settings(self.user, poll_seconds=0.02)

    def put_at(self, raw, at):
        self.lab.deliver(raw, user=self.user, at=at)

    def delete(self, index):
        self.lab.exchange.move(self.lab.exchange.folder(self.user, "inbox")[index], None)

    def lose_the_place(self):
        self.lab.server.expire_links()

    def break_the_way_out(self, stack):
        self.lab.server.permissions.remove("Mail.ReadWrite")
        stack.callback(self.lab.server.permissions.add, "Mail.ReadWrite")


class Maildir:
    limit = "bot.mail.maildir.MAX_MESSAGE_BYTES"
    user = "groundwork@owner.example"

    def __init__(self, lab, home):
        self._inbox, self._sent, self._files = home / "mail/inbox", home / "mail/sent", []

    def settings(self):
        return {"address": self.user}

    def put(self, raw, folder="INBOX"):
        self._files.append(maildir.deliver(self._inbox, raw))

    def put_at(self, raw, at):
        self.put(raw)
        os.utime(self._files[-1], (at.timestamp(),) * 2)

    def delete(self, index):
        self._files[index].unlink()

    def lose_the_place(self):
        (self._inbox / maildir_index.INDEX_NAME).unlink()

    def break_the_way_out(self, stack):
        self._sent.parent.mkdir(exist_ok=True)
        self._sent.touch()
        stack.callback(self._sent.unlink)

    def sent(self):
        every = (file.read_bytes() for file in sorted(self._sent.glob("new/*")))
        return [(addresses_in(raw, "To") + addresses_in(raw, "Cc"), raw) for raw in every]


SYSTEMS = {
    "dovecot": (dovecot_lab, Imap),
    "pymap": (pymap_lab, Imap),
    "maildir": (ExitStack, Maildir),
    "graph": (graph_lab, Graph),
}


@pytest.fixture(scope="module", params=SYSTEMS)
def running(request):
    start, kind = SYSTEMS[request.param]
    with start() as lab:
        yield lambda home: kind(lab, home)


@pytest.fixture
def system(running, tmp_path):
    return running(tmp_path)


@pytest.fixture
def reader(system, tmp_path):
    with closing(Reader(MailSettings(**system.settings()), tmp_path)) as reader:
        yield reader


@pytest.fixture
def sender(system, tmp_path):
    with sender_for(MailSettings(**system.settings()), tmp_path) as sender:
        yield sender


@pytest.fixture
def put(system):
    return lambda *names, folder="INBOX", body="Hello": [system.put(mail(n, body), folder) for n in names]


def letter(system, stamp="action-12", to=TO, **fields):
    now = datetime.now(UTC)
    return compose(
        Outgoing(system.user, "Bot", to, f"A {stamp}", "Hello", now, "1@x.example", stamp, **fields)
    )


def test_the_first_mail_of_an_empty_mailbox_is_news_and_comes_whole(reader, put):
    assert reader.read() and reader.positions
    put("a")
    [batch] = [each for each in reader.read() if each.messages]
    [message] = batch.messages
    assert (batch.history, batch.rescan, batch.junk) == (False, False, False)
    assert message.raw.endswith(mail("a")) and (message.size, message.problem) == (len(message.raw), "")


@pytest.mark.parametrize("stored", [1, 2, 3, 4, 9])
def test_what_was_there_at_first_is_history_even_after_a_crash(reader, put, monkeypatch, stored):
    monkeypatch.setattr(cursor, "BATCH_MESSAGES", 2)
    put("0", folder="Junk")
    put("1", "2", "3")
    with closing(reader.batches()) as batches:
        seen = [batch for _, batch in zip(range(stored), batches, strict=False)]
    reader.restart()
    news = ["new"] if any(not batch.junk for batch in seen) else []
    put(*news)
    seen += reader.read()
    assert labels(batch for batch in seen if batch.history) == ["0", "1", "2", "3"]
    assert labels(batch for batch in seen if not batch.history) == news


@pytest.mark.parametrize("stored", [1, 2, 3])
def test_news_comes_once_and_oldest_first_even_after_a_crash(reader, put, monkeypatch, stored):
    monkeypatch.setattr(cursor, "BATCH_MESSAGES", 2)
    reader.read()
    put(*"abcde")
    with closing(reader.batches()) as batches:
        seen = [next(batches) for _ in range(stored)]
    reader.restart()
    put("f")
    assert labels([*seen, *reader.read()]) == list("abcdef")
    reader.restart()
    assert labels(reader.read()) == []


def test_a_batch_that_was_not_stored_comes_again(reader, put):
    reader.read()
    put("a", "b", "c")
    assert labels(reader.mailbox.fetch(reader.positions)) == labels(reader.read()) == ["a", "b", "c"]


def test_junk_is_read_too_and_marked(system, reader, put):
    reader.read()
    put("answer", folder="Junk")
    [batch] = [each for each in reader.read() if each.messages]
    assert (labels([batch]), batch.history) == (["answer"], False)
    assert batch.junk is not isinstance(system, Maildir)  # Which has only the one folder.


def test_a_lost_place_loses_no_mail_and_marks_what_may_be_a_repeat(system, reader, put):
    reader.read()
    put("a")
    reader.read()
    system.lose_the_place()
    put("b")
    batches = [each for each in reader.read() if each.messages]
    assert labels(batches) in (["a", "b"], ["b"])
    assert all(batch.rescan and not batch.history for batch in batches)
    put("c")
    assert [(labels([each]), each.rescan) for each in reader.read() if each.messages] == [(["c"], False)]


def test_mail_deleted_during_a_fetch_is_passed_over(system, reader, put, monkeypatch):
    monkeypatch.setattr(cursor, "BATCH_MESSAGES", 1)
    reader.read()
    put(*"abcdef")
    batches = reader.batches()
    while not next(batches).messages:
        pass
    system.delete(4)
    assert [name for name in labels(batches) if name != "e"] == list("bcdf")
    assert labels(reader.read()) == []


def test_batches_are_bounded_by_bytes(reader, put, monkeypatch):
    monkeypatch.setattr(cursor, "BATCH_BYTES", 1000)
    reader.read()
    put(*"abcde", body="x" * 400)
    batches = reader.read()
    assert labels(batches) == list("abcde") and max(len(each.messages) for each in batches) <= 3


def test_an_oversize_message_gives_only_its_headers_and_blocks_nothing(system, reader, put, monkeypatch):
    monkeypatch.setattr(system.limit, 300)
    reader.read()
    put("big", body="x" * 400)
    put("small")
    big, small = (message for batch in reader.read() for message in batch.messages)
    assert big.raw.endswith(mail("big", "")[:-2]) and big.size > 400 and "50 MB" in big.problem
    assert small.raw.endswith(mail("small")) and not small.problem


def test_the_received_time_is_the_mailboxs(system, reader):
    system.put_at(mail("a"), then := datetime(2024, 3, 1, 23, 30, tzinfo=UTC))
    assert [message.received for batch in reader.read() for message in batch.messages] == [then]


def test_watch_wakes_for_new_mail_and_stops(reader, put):
    reader.read()
    with watching(reader.mailbox) as wakes:
        wait_until(lambda: wakes)
        wakes.clear()
        put("a")
        wait_until(lambda: wakes)
        assert labels(reader.read()) == ["a"]


def test_a_test_mail_is_found_by_its_exact_stamp(system, reader):
    system.put(letter(system, "doctor-12", system.user))
    assert stamp_of(reader.mailbox.received("doctor-12")) == "doctor-12"
    assert reader.mailbox.received("doctor-1") is None


def test_a_mail_goes_once_and_has_one_copy_in_sent(system, reader, sender):
    sender.check()
    raw = letter(system)
    assert sender.send(raw, TO).result is Result.SENT
    reader.mailbox.keep_copy(raw)
    assert [to for to, _ in system.sent()] == [[TO]]
    assert [reader.mailbox.in_sent(stamp) for stamp in ("action-12", "action-1", "")] == [True, False, False]


def test_a_copy_and_a_large_file_arrive_with_the_one_send(system, sender):
    file = Attachment("plan.pdf", "application/pdf", bytes(range(256)) * 8000)
    raw = f"Cc: Lead <{LEAD}>\r\n".encode() + letter(system, attachments=(file,))
    assert sender.send(raw, TO).result is Result.SENT
    [(recipients, arrived)] = system.sent()
    [attached] = message_from_bytes(arrived, policy=policy.default).iter_attachments()
    assert recipients == [TO, LEAD] and attached.get_content() == file.data


def test_with_no_way_out_nothing_leaves_and_it_may_be_tried_again(system, sender):
    with ExitStack() as stack:
        system.break_the_way_out(stack)
        outcome = sender.send(letter(system), TO)
        with pytest.raises(MailError):
            sender.check()
    assert (outcome.result, outcome.outage, system.sent()) == (Result.RETRY, True, [])
    assert sender.send(letter(system), TO).result is Result.SENT
