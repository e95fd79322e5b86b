import random
from datetime import timedelta

import psycopg
import pytest
from sqlalchemy import text
from sqlalchemy.exc import DataError

from bot.store.database import UNAVAILABLE
from bot.store.postgresql import engine, locks
from bot.store.tables.projects import Cover
from bot.workflow.chasing.dispatch import Dispatcher
from tests.support.lab_base import wait_until
from tests.support.world import VENDOR


@pytest.fixture
def url(postgres):
    return postgres.new_organisation()


def test_a_cut_is_answered_with_one_no_even_if_nobody_took_over(postgres, url, open_at):
    lock = open_at(url).mailbox_lock
    assert lock.hold()
    postgres.cut(url)
    assert [lock.hold(), lock.hold()] == [False, True]


def test_a_holder_deposed_after_its_last_look_claims_no_send(postgres, url, open_at, new_world, monkeypatch):
    world, successor = new_world(database_url=url), open_at(url)
    world.add(sending="live")
    send = Dispatcher._send_action

    def deposed_first(*arguments):
        assert postgres.cut(url, only_the_lock=True) == 1 and successor.mailbox_lock.hold()
        send(*arguments)

    monkeypatch.setattr(Dispatcher, "_send_action", deposed_first)
    with pytest.raises(UNAVAILABLE, match="lock was lost"):
        world.run()
    with world.app.store.write(fenced=False) as tx:
        tx.home.outage = "recorded"
    assert not world.app.store.mailbox_lock.hold()
    world.run()
    assert (world.states(VENDOR), world.outside) == (["queued"], [])


def test_a_frozen_holder_loses_the_mailbox(url, open_at, monkeypatch):
    frozen, standby = open_at(url).mailbox_lock, open_at(url).mailbox_lock
    monkeypatch.setattr(locks, "FROZEN_HOLDER_SECONDS", 0.2)
    monkeypatch.setattr(frozen, "_show_life", lambda let_go: None)
    assert frozen.hold()
    monkeypatch.undo()
    wait_until(standby.hold)
    assert not frozen.hold()


def test_a_busy_holder_keeps_showing_life(postgres, url, open_at, monkeypatch):
    monkeypatch.setattr(locks, "FROZEN_HOLDER_SECONDS", 3)
    assert open_at(url).mailbox_lock.hold()
    pinged = "SELECT pid FROM pg_stat_activity WHERE query = 'SELECT 1' AND usename = %s"
    wait_until(lambda: postgres.sql(pinged, psycopg.conninfo.conninfo_to_dict(url)["user"]))


def test_a_frozen_writer_loses_its_turn_and_its_work(url, open_at, monkeypatch):
    frozen, other = open_at(url), open_at(url)
    monkeypatch.setattr(engine, "FROZEN_WRITER_SECONDS", 0.2)
    with pytest.raises(UNAVAILABLE), frozen.write() as stale:
        monkeypatch.undo()
        stale.record("cafe", "stale")
        with other.write() as tx:
            tx.record("cafe", "fresh")
    with frozen.read() as tx:
        assert [record.type for record in tx.records("cafe")] == ["fresh"]


def test_a_lost_connection_is_unavailable_and_the_next_try_works(postgres, url, open_at):
    store = open_at(url)
    with pytest.raises(UNAVAILABLE), store.write() as tx:
        tx.record("cafe", "note")
        postgres.cut(url)
    with store.write() as tx:
        assert tx.record("cafe", "note").seq == 1


@pytest.mark.parametrize("state", ["disk_full", "read_only_sql_transaction", "deadlock_detected"])
def test_the_servers_own_troubles_are_unavailable(url, open_at, state):
    with pytest.raises(UNAVAILABLE), open_at(url).write() as tx:
        tx.run(text(f"DO $$ BEGIN RAISE {state}; END $$"))


def test_a_value_past_a_limit_is_not_tried_for_ever(url, open_at):
    with pytest.raises(DataError), open_at(url).write() as tx:
        tx.add(Cover(member=random.Random(1).randbytes(3000).hex(), deputy="", since=tx.now, until=tx.now))


def test_a_round_whose_row_is_taken_is_skipped_without_waiting(url, new_world):
    world = new_world(database_url=url)
    world.add()
    world.clock.now += timedelta(days=1)
    with world.app.store.read() as other, world.app.store.write() as tx:
        assert other.claim_round("cafe")
        assert tx.claim_round("cafe") is None
    with world.app.store.write() as tx:
        assert tx.claim_round("cafe").key == "cafe"


def test_a_lock_whose_query_was_interrupted_is_let_go_quietly(url, open_at):
    lock = open_at(url).mailbox_lock
    assert lock.hold()
    lock._connection.invalidate()  # As Ctrl-C in mid-query leaves it.
    lock.release()
    wait_until(open_at(url).mailbox_lock.hold)
