from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy.exc import IntegrityError

from bot.ledger.checks import check_chain
from bot.store.tables.home import Job, RecordRow, Tombstone

COLUMNS = "project, seq, at, type, body, salt, body_hash, prev, hash"


def head_of(store, project="cafe"):
    with store.read() as tx:
        return check_chain(project, tx.records(project))


def test_records_cannot_be_updated_deleted_or_replaced(store):
    with store.write() as tx:
        head = tx.record("cafe", "note", text="first")
    again = f"INTO record ({COLUMNS}) SELECT {COLUMNS} FROM record WHERE true"
    replace = {
        "sqlite": f"INSERT OR REPLACE {again}",
        "postgresql": f"INSERT {again} ON CONFLICT (org, project, seq) DO UPDATE SET body = ''",
    }[store.engine.name]
    for statement in ("UPDATE record SET body = '{}'", "DELETE FROM record", replace):
        with pytest.raises(IntegrityError, match="append-only"), store.write() as tx:
            tx.session.connection().exec_driver_sql(statement)
    assert head_of(store) == head


def test_a_tombstone_frees_its_own_project_only(store):
    with store.write() as tx:
        kept = tx.record("cafe", "note")
        tx.add(Tombstone(**tx.record("gone", "note")._asdict()))
    with pytest.raises(IntegrityError, match="append-only"), store.write() as tx:
        tx.delete(RecordRow)
    with store.write() as tx:
        tx.delete(RecordRow, RecordRow.project == "gone")
    assert (head_of(store), head_of(store, "gone").seq) == (kept, 0)


def test_concurrent_writers_fork_no_chain_and_share_no_id(open_store):
    def write(store):
        for _ in range(15):
            with store.write() as tx:
                tx.record("cafe", "note", id=(number := tx.next_id(Job)))
            yield number

    with ThreadPoolExecutor(4) as pool:
        ids = [n for each in pool.map(list, [write(open_store()) for _ in range(4)]) for n in each]
    assert sorted(ids) == list(range(1, 61))
    assert head_of(open_store()).seq == 60


def test_a_long_chain_is_read_in_batches_between_other_queries(store):
    with store.write() as tx:
        for _ in range(2100):
            tx.record("cafe", "note")
    with store.read() as tx:
        seen = [r.seq for r in tx.records("cafe") if r.seq % 1000 or tx.chains()]
    assert seen == list(range(1, 2101))
