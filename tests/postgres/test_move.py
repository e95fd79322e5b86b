import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select
from sqlmodel import SQLModel

from bot.store.urls import database_url
from bot.workflow.operations import moving
from tests.support.world import LEAD, TOWN, VENDOR, World


@pytest.fixture
def old(live, monkeypatch):
    live.forward(VENDOR, "The oven will be delivered on 9 March.")
    live.app.close()
    monkeypatch.setenv("GROUNDWORK_HOME", str(live.home))
    return live


def contents(store):
    with store.read() as tx:
        tables = SQLModel.metadata.sorted_tables
        return {t.name: tx.run(select(t).order_by(*t.primary_key)).all() for t in tables}


def test_a_moved_home_is_the_same_and_carries_on(old, postgres, open_at, command, tmp_path, monkeypatch):
    url, before = postgres.new_organisation(), (old.home / "groundwork.db").read_bytes()
    monkeypatch.setattr(moving, "BATCH_ROWS", 3)
    code, said = command("move", url)
    assert code == 0 and 'database_url = "postgresql://org' in said and database_url(url).password not in said
    assert (old.home / "groundwork.db").read_bytes() == before
    assert contents(open_at(url)) == contents(old.app.store)

    code, said = command("run", "--once")
    assert code == 1 and "has moved to PostgreSQL" in said
    (old.home / "moved-to-postgresql").unlink()
    code, said = command("move", url)
    assert code == 1 and "already holds this role's data" in said

    shutil.copytree(old.home / "mail", tmp_path / "new/home/mail", ignore=shutil.ignore_patterns("sent"))
    with closing(World(tmp_path / "new", old.clock.now, database_url=url)) as new:
        new.reply(old.last(LEAD, "Chase Town Hall?"), "yes")
        new.wait(minutes=3)
        assert (len(new.to(TOWN)), new.to(VENDOR)) == (1, [])


def test_nothing_moves_under_a_daemon_or_from_an_altered_ledger(old, postgres, open_at, command):
    target = open_at(url := postgres.new_organisation())
    for store in (old.app.store, target):
        assert store.mailbox_lock.hold()
        assert "stop it" in command("move", url)[1]
        store.mailbox_lock.release()
    with closing(sqlite3.connect(old.home / "groundwork.db")) as file:
        file.executescript("DROP TRIGGER record_no_update; UPDATE record SET body = '{}' WHERE seq = 2")
    assert "has been altered" in command("move", url)[1]
    assert not any(contents(target).values())


def test_a_copy_that_lacks_a_row_is_not_kept(old, postgres, open_at, command, monkeypatch):
    url, whole = postgres.new_organisation(), moving._batches
    monkeypatch.setattr(moving, "_batches", lambda tx, t: () if t.name == "raw_mail" else whole(tx, t))
    assert "differs from the original" in command("move", url)[1]
    assert not any(contents(open_at(url)).values())


def test_a_wrong_home_or_target_is_named(command, tmp_path, monkeypatch):
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path))
    assert "check GROUNDWORK_HOME" in command("move", "postgresql://bot@db.example/work")[1]
    (tmp_path / "groundwork.db").touch()
    assert "needs a PostgreSQL URL" in command("move", "sqlite://")[1]
