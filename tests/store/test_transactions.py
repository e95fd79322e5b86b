import json
import random
from datetime import UTC, timedelta

import pytest
from sqlmodel import col, func, select, text

from bot.ledger.checks import check_chain
from bot.store import sqlite
from bot.store.database import UNAVAILABLE
from bot.store.postgresql import engine
from bot.store.tables.home import Job
from bot.store.tables.mail import Arrival, RawMail, ThreadRef
from bot.store.tables.state import MemberState
from tests.support.stores import opened
from tests.support.world import MONDAY, VENDOR


def test_rows_ids_and_records_roll_back_together(store):
    with pytest.raises(ZeroDivisionError), store.write() as tx:
        tx.append(RawMail, id=tx.next_id(RawMail), data=b"x")
        tx.record("cafe", "note")
        tx.run(select(RawMail.id))
        raise ZeroDivisionError
    with store.read() as tx:
        assert (tx.first(RawMail), tx.last_id(RawMail), tx.chains()) == (None, 0, [])


def test_a_reader_sees_one_moment_and_blocks_no_writer(store, open_store):
    with store.read() as reader:
        assert reader.chains() == []
        with open_store().write() as tx:
            tx.record("cafe", "note")
        assert reader.chains() == []
    with store.read() as reader:
        assert reader.chains() == ["cafe"]


def test_a_turn_that_never_comes_is_unavailable_and_reading_goes_on(open_store, monkeypatch):
    for module in (sqlite, engine):
        monkeypatch.setattr(module, "BUSY_SECONDS", 0.05)
    first, second = open_store(), open_store()
    with first.write():
        with pytest.raises(UNAVAILABLE), second.write():
            pass
        with second.read() as tx:
            assert tx.chains() == []
    with second.write() as tx:
        assert tx.record("cafe", "note").seq == 1


def test_the_mailbox_lock_has_one_holder_until_it_lets_go(open_store):
    first, second = open_store().mailbox_lock, open_store().mailbox_lock
    assert [first.hold(), second.hold(), first.hold()] == [True, False, True]
    first.release()
    assert [second.hold(), first.hold()] == [True, False]


def test_large_numbers_flags_bytes_and_zoned_times_come_back_the_same(store):
    big, moment = 2**40, MONDAY + timedelta(microseconds=1)
    with store.write() as tx:
        tx.add(Arrival(id=big, received_at=moment, size=big, history=True))
        tx.append(RawMail, id=big, data=bytes(range(256)))
    with store.read() as tx:
        row = tx.first(Arrival, Arrival.id == big, col(Arrival.history), Arrival.received_at > MONDAY)
        assert (row.received_at, row.received_at.tzinfo, row.junk) == (moment, UTC, False)
        assert tx.one(RawMail, big).data == bytes(range(256))
        assert repr(tx.run(select(func.sum(Arrival.size))).scalar()) == str(big)
        assert tx.get(Job, 2**62) is None


def test_nul_is_stored_and_found_and_the_ledger_keeps_it(store):
    with store.write() as tx:
        tx.member("a\0b").receipts, tx.home.outage = 1, "c\0d"
        tx.record("cafe", "note", text="e\0f")
    with store.read() as tx:
        assert tx.member("a\0b").receipts == 1 and tx.home.outage in ("c\0d", "c\ufffdd")
        assert check_chain("cafe", records := list(tx.records("cafe"))).seq == 1
        assert json.loads(records[0].body) == {"text": "e\0f"}


def test_keys_of_any_length_are_stored_and_told_apart(store):
    start = random.Random(1).randbytes(5000).hex()
    for value in ("old", "new"):
        with store.write() as tx:
            for end in "ab":
                tx.member(start + end).signature = (value, end)
                tx.put(ThreadRef(ref=start + end, project="cafe", steps=(end,)))
    with store.read() as tx:
        assert [tx.member(start + end).signature for end in "abc"] == [("new", "a"), ("new", "b"), ()]
        assert [row.steps for row in tx.find(ThreadRef, col(ThreadRef.ref).in_([start + "b"]))] == [("b",)]


def test_text_sorts_by_code_point(store):
    names = ["B", "a-b", "a_a", "ab", "é"]
    with store.write() as tx:
        for name in reversed(names):
            tx.member(name)
    with store.read() as tx:
        assert [row.address for row in tx.find(MemberState)] == names


def test_a_round_is_claimed_only_while_it_is_due(world):
    with world.app.store.write() as tx:
        assert tx.claim_round("cafe") is None
    world.clock.now += timedelta(days=1)
    with world.app.store.write() as tx:
        assert tx.claim_round("other") is None
        tx.claim_round("cafe").round_due_at = tx.now + timedelta(days=1)
    with world.app.store.write() as tx:
        assert tx.claim_round("cafe") is None


def test_mail_with_nul_and_a_huge_reference_is_filed(world):
    huge = random.Random(1).randbytes(3000).hex()
    world.deliver(
        f"From: {VENDOR}\r\nSubject: =?utf-8?q?Oven=00news?=\r\nMessage-ID: <a{huge}@ovens.example>\r\n"
        f"References: <b{huge}@ovens.example>\r\n\r\nThe oven\0 will be delivered on 9 March.\r\n".encode()
    )
    world.run()
    assert [row["project"] for row in world.inbox()] == ["cafe"]


def test_a_full_sqlite_file_is_unavailable(tmp_path):
    with opened(tmp_path) as open_at, pytest.raises(UNAVAILABLE, match="full"), open_at(None).write() as tx:
        tx.run(text("PRAGMA max_page_count = 1")).close()
        tx.append(RawMail, id=1, data=bytes(2**20))


def test_find_takes_values_and_conditions_together(store):
    with store.write() as tx:
        for ref, project in (("a", "cafe"), ("b", "cafe"), ("c", "cafe"), ("b", "shop")):
            tx.append(ThreadRef, ref=ref, project=project, steps=())
        assert [row.ref for row in tx.find(ThreadRef, project="shop")] == ["b"]
        assert [row.ref for row in tx.find(ThreadRef, ThreadRef.ref > "a", project="cafe", limit=1)] == ["b"]
        assert [row.ref for row in tx.find(ThreadRef, project="cafe")] == ["a", "b", "c"]


def test_a_members_row_holds_its_latest_value_and_a_reader_stores_none(store):
    name = random.Random(1).randbytes(3000).hex()
    with store.write() as tx:
        for value in (1, 2, 2):
            tx.member(name).receipts = value
            assert tx.run(select(MemberState.receipts)).scalar() == value
    with store.read() as tx:
        assert (tx.member(name).receipts, tx.member("other").receipts) == (2, 0)
        assert len(tx.find(MemberState)) == 1


def test_among_finds_a_key_that_was_too_long_to_store_whole(store):
    ref = random.Random(1).randbytes(3000).hex()
    with store.write() as tx:
        tx.append(ThreadRef, ref=ref, project="cafe", steps=())
        assert list(tx.among(select(ThreadRef.project), col(ThreadRef.ref), ["other", ref])) == [("cafe",)]
