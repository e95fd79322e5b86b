"""What only Graph does, played by the fake. test_contract.py has what every transport must do."""

import random
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from types import SimpleNamespace

import pytest

from bot.mail import cursor
from bot.mail.cursor import awaited_in
from bot.mail.graph import client, folder, position
from bot.mail.headers import header_of
from bot.mail.oauth import TOKEN_FILE
from bot.mail.ports import MailError, Result
from bot.mail.settings import MailSettings
from bot.model.clock import SetClock
from tests.support.fake_graph import Fault
from tests.support.graph_lab import graph_lab
from tests.support.lab import BOT
from tests.support.loopback import loopback_only as loopback_only
from tests.support.transport import Reader, labels, mail, sender_for

TO = "ann@vendor.example"
RAW = f"To: {TO}\r\nMessage-ID: <ours@owner.example>\r\n".encode() + mail("a")


@pytest.fixture
def lab():
    with graph_lab() as lab:
        yield lab


@pytest.fixture
def settings(lab):
    return MailSettings(**lab.settings(timeout_seconds=2))


@pytest.fixture
def clock(lab):
    lab.keep_time_by(clock := SetClock(datetime(2027, 3, 1, tzinfo=UTC)))
    return clock


@pytest.fixture
def reader(settings, tmp_path, clock):
    with closing(Reader(settings, tmp_path, clock)) as reader:
        reader.read()
        yield reader


@pytest.fixture
def sender(settings, tmp_path):
    with sender_for(settings, tmp_path) as sender:
        yield sender


@pytest.fixture
def waited(monkeypatch):
    """The client's own time, which moves only by `sleep`."""
    slept = []
    monkeypatch.setattr(client, "time", SimpleNamespace(monotonic=lambda: sum(slept), sleep=slept.append))
    return slept


def put(lab, *names):
    return [lab.deliver(mail(name)) for name in names]


def test_replays_read_flags_and_removals_download_nothing(lab, reader):
    first, second, _ = put(lab, *"abc")
    assert labels(reader.read()) == list("abc")
    lab.exchange.mark_read(first)
    lab.exchange.move(second, "archive")
    assert labels(reader.read()) == [] and lab.server.requests.count("value") == 3


def test_old_mail_that_is_listed_again_is_marked_as_a_possible_repeat(lab, reader, clock, monkeypatch):
    monkeypatch.setattr(position, "REMEMBERED", 2)
    old, *_ = put(lab, *"abc")
    reader.read()
    clock.now += timedelta(days=40)
    lab.exchange.mark_read(old)
    put(lab, "new")
    assert [(labels([b]), b.rescan) for b in reader.read() if b.messages] == [(["a"], True), (["new"], False)]


def test_mail_that_is_moved_is_still_fetched_and_comes_again_out_of_junk(lab, reader, monkeypatch):
    monkeypatch.setattr(cursor, "BATCH_MESSAGES", 1)
    *_, last = put(lab, *"abcd")
    junk = lab.deliver(mail("j"), "Junk")
    batches = reader.batches()
    while labels([next(batches)]) != ["a"]:
        pass
    lab.exchange.move(last, "archive")
    assert labels(batches) == list("bcd")
    lab.exchange.move(junk, "inbox")
    assert [(labels([each]), each.junk) for each in reader.read() if each.messages] == [(["j"], False)]


def test_mail_from_the_same_second_as_the_last_of_the_history_is_news(lab, settings, tmp_path, clock):
    lab.deliver(mail("old"), at=clock.now)
    with closing(Reader(settings, tmp_path, clock)) as reader:
        with closing(reader.batches()) as batches:
            assert [next(batches).folder for _ in "12"] == ["junkemail", "inbox"]
        for _ in range(8):
            lab.deliver(mail("new"), at=clock.now)
        assert [(labels([b]), b.history) for b in reader.read() if b.messages] == [
            (["old"], True),
            (["new"] * 8, False),
        ]


@pytest.mark.parametrize("fault", [Fault(410, "Gone"), Fault(404, "syncStateNotFound"), Fault(400, "Other")])
def test_an_expired_link_in_the_middle_of_a_round_loses_nothing(lab, reader, monkeypatch, fault):
    monkeypatch.setattr(cursor, "BATCH_MESSAGES", 1)
    put(lab, *"abc")
    with closing(reader.batches()) as batches:
        while not next(batches).messages:
            pass
    lab.server.expired = fault
    lab.server.expire_links()
    assert labels(reader.read()) == ["b", "c"]


@pytest.mark.parametrize("seed", range(4))
def test_no_run_of_arrivals_moves_faults_and_crashes_loses_mail(
    lab, reader, clock, monkeypatch, waited, seed
):
    monkeypatch.setattr(cursor, "BATCH_MESSAGES", 2)
    monkeypatch.setattr(position, "REMEMBERED", 3)
    lab.server.max_page, chance, items, seen = 3, random.Random(seed), [], []
    for _ in range(12):
        for _ in range(chance.randrange(4)):  # Some are dragged in, and so are older than what has been read.
            at = clock.now - timedelta(seconds=chance.choice((0, 0, 1, 500)))
            items.append(lab.deliver(mail(len(items)), chance.choice(("INBOX", "Junk")), at=at))
        if items:
            lab.exchange.move(chance.choice(items), chance.choice(("inbox", "junkemail")))
            lab.exchange.mark_read(chance.choice(items))
        if chance.random() < 0.2:
            lab.server.expire_links()
        lab.fail_next(chance.choice(("drop", "500", "429 9", "")), chance.choice(("delta", "value")))
        with closing(reader.batches()) as batches, suppress(MailError):
            seen.extend(islice(batches, chance.randrange(5)))
        waited.append(9)
    lab.server.faults.clear()
    seen += reader.read()
    assert set(labels(seen)) == set(map(str, range(len(items))))
    assert not any(batch.history or message.problem for batch in seen for message in batch.messages)


def test_a_link_or_a_redirect_to_another_host_is_not_followed(lab, reader):
    with graph_lab() as other:
        lab.server.links_to, lab.server.max_page = other.server.url, 1
        put(lab, "a", "b")
        with pytest.raises(MailError, match="was not followed"):
            reader.read()
        lab.fail_next("302", "delta")
        with pytest.raises(MailError, match="302"):
            reader.read()
    lab.server.links_to = lab.server.url
    assert labels(reader.read()) == ["a", "b"] and not other.server.most_at_once


def test_a_message_that_never_converts_is_set_aside_at_once_under_its_sender(lab, reader):
    lab.server.broken[put(lab, "signed", "b")[0].id] = "500 ErrorMimeContentConversionFailed"
    broken, _ = (message for batch in reader.read() for message in batch.messages)
    assert "cannot convert" in broken.problem and header_of(broken.raw, "From") == TO


@pytest.mark.parametrize("fault", ["500", "504", "403", "drop"])
@pytest.mark.parametrize("passes", [True, False])
def test_a_failing_message_is_awaited_for_an_hour_and_blocks_no_other(lab, reader, clock, fault, passes):
    lab.server.broken[put(lab, "a", "b")[0].id] = fault
    assert labels(reader.read()) == ["b"] and awaited_in(reader.positions["inbox"])
    clock.now += timedelta(minutes=59)
    assert labels(reader.read()) == []
    clock.now += timedelta(minutes=2)
    if passes:
        lab.server.broken.clear()
    [message] = (message for batch in reader.read() for message in batch.messages)
    assert bool(message.problem) is not passes and not awaited_in(reader.positions["inbox"])


def test_when_every_message_fails_the_mailbox_is_reported_as_unreadable(lab, reader, monkeypatch):
    monkeypatch.setattr(folder, "MAX_AWAITED", 2)
    lab.server.broken = {item.id: "500" for item in put(lab, *"abcd")}
    with pytest.raises(MailError, match="500"):
        reader.read()
    lab.server.broken.clear()
    assert labels(reader.read()) == list("abcd")


def test_a_short_retry_after_is_waited_out(lab, reader, waited):
    put(lab, "a")
    lab.fail_next("429 2", "delta")
    assert labels(reader.read()) == ["a"] and waited == [2]


def test_during_a_long_retry_after_neither_reading_nor_sending_asks_anything(lab, reader, sender, waited):
    put(lab, *"abcdef")
    lab.server.faults["value"].extend(["", "", "", "429 120"])
    with pytest.raises(MailError, match="busy"):
        seen = []
        seen.extend(reader.batches())
    asked = len(lab.server.requests)
    waited.append(110)
    with pytest.raises(MailError, match="busy"):
        reader.read()
    assert sender.send(RAW, TO).outage and len(lab.server.requests) == asked
    waited.append(10)
    assert labels(seen)[:3] == list("abc") and labels(seen + reader.read()) == list("abcdef")


@pytest.mark.parametrize("fault", ["429", "503", "509"])
def test_without_retry_after_the_wait_doubles_to_ten_minutes(lab, reader, waited, fault):
    lab.server.faults["delta"].extend([fault] * 8)
    tried_at = {}
    while len(lab.server.played) < 8:
        with pytest.raises(MailError):
            reader.read()
        tried_at.setdefault(len(lab.server.played), sum(waited))
        waited.append(15)
    assert [b - a for a, b in pairwise(tried_at.values())] == [15, 30, 60, 120, 240, 480, 600]


def test_downloads_leave_one_of_graphs_four_places_free(lab, reader):
    put(lab, *range(12))
    lab.server.latency = 0.01
    assert len(labels(reader.read())) == 12 and lab.server.most_at_once <= 3


def test_one_token_serves_until_it_is_refused(lab, reader, sender):
    sender.send(RAW, TO)
    assert [each["scope"] for each in lab.tokens.requests] == [f"{lab.server.url}/.default"]
    lab.revoke_tokens()
    lab.server.reset_connections()
    put(lab, "a")
    assert labels(reader.read()) == ["a"] and len(lab.tokens.requests) == 2


def test_a_delegated_app_asks_for_graphs_permissions(lab, tmp_path):
    given = lab.settings()
    del given["oauth"]["client_secret"]
    lab.tokens.refresh_tokens.add("held")
    (tmp_path / TOKEN_FILE).write_text("held")
    with sender_for(MailSettings(**given), tmp_path) as sender:
        assert sender.send(RAW, TO).result is Result.SENT
    assert {f"{lab.server.url}/Mail.{name}" for name in ("ReadWrite", "Send")} < set(
        lab.tokens.requests[0]["scope"].split()
    )


@pytest.mark.parametrize(
    ("fault", "at", "result", "has_left"),
    [
        *[(fault, "draft", Result.RETRY, False) for fault in ("500", "503", "504", "drop", "429 60", "403")],
        *[(fault, "send", Result.UNKNOWN, True) for fault in ("504", "drop", "stall")],
        *[(fault, "send", Result.UNKNOWN, False) for fault in ("500", "503 0", "404", "408", "302")],
        ("403 ErrorSendAsDenied", "send", Result.RETRY, False),
        ("429 60", "send", Result.RETRY, False),
        ("429 0", "send", Result.SENT, True),
        ("401", "send", Result.SENT, True),
        ("400 ErrorInvalidRecipients", "send", Result.FAILED, False),
        ("413", "draft", Result.FAILED, False),
    ],
)
def test_the_step_of_a_fault_decides_the_outcome(lab, sender, waited, fault, at, result, has_left):
    lab.fail_next(fault, at)
    drafts = []
    assert sender.send(RAW, TO, drafts.append).result is result
    assert len(lab.accepted) == has_left and len(drafts) == (at == "send")
    waited.append(60)
    assert [each.id for each in drafts if sender.sent_as(each.id)] == [each.id for each in drafts if has_left]
    assert sender.send(RAW, TO).result is Result.SENT
    # Only a draft that may yet leave is left in Drafts.
    assert len(lab.messages(BOT, "Drafts")) == (result is Result.UNKNOWN and not has_left)


def test_a_draft_whose_id_could_not_be_stored_is_not_sent(lab, sender):
    with pytest.raises(ZeroDivisionError):
        sender.send(RAW, TO, lambda draft: 1 / 0)
    assert lab.accepted == lab.messages(BOT, "Drafts") == []


def test_a_mail_on_its_way_to_sent_is_not_yet_known_to_have_left(lab, sender, clock):
    lab.exchange.sent_delay, drafts = timedelta(minutes=1), []
    sender.send(RAW, TO, drafts.append)
    assert [sender.sent_as(drafts[0].id) for _ in "12"] == [None, None]
    clock.now += timedelta(minutes=1)
    assert f"<{sender.sent_as(drafts[0].id)}>" == lab.accepted[0].header("Message-ID")


@pytest.mark.parametrize("to", ["", "bob@vendor.example", f"{TO}, bob@vendor.example"])
def test_mail_goes_only_if_its_header_names_the_one_recipient(lab, sender, to):
    assert sender.send(RAW, to).result is Result.FAILED and lab.server.requests == []


def test_the_largest_mail_goes_and_a_larger_is_refused_with_the_cause(lab, sender):
    assert sender.send(RAW.ljust(2_999_900, b"x"), TO).result is Result.SENT
    outcome = sender.send(RAW.ljust(3_000_001, b"x"), TO)
    assert outcome.result is Result.FAILED and outcome.too_large and "2 MB of attachments" in outcome.detail


def test_our_own_id_is_added_to_the_references_and_the_body_is_left_alone(lab, sender):
    sender.send(b"References: <a@x>\r\n <b@x>\r\n" + RAW + b"References: body\r\n", TO)
    [sent] = lab.accepted
    assert header_of(sent.raw, "References") == "<a@x> <b@x> <ours@owner.example>"
    assert sent.raw.count(b"References:") == 2
