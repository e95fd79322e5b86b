import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from bot.ledger.checks import check_chain
from bot.model.action import State
from bot.model.errors import UserError
from bot.store.tables.actions import Action
from bot.workflow.home.app import App
from bot.workflow.operations.backups import back_up, restore, restore_in_place
from tests.support.world import LEAD, TOWN, VENDOR, World, write_mail


class TimedWorld(World):
    """Mail arrives at the world's time, as it would on a server."""

    def deliver(self, mail):
        before = set((self.home / "mail/inbox/new").iterdir())
        super().deliver(mail)
        for path in set((self.home / "mail/inbox/new").iterdir()) - before:
            os.utime(path, (self.clock.now.timestamp(),) * 2)

    def back_up(self):
        back_up(self.home, self.folder / "copy.db", self.clock)

    def restore(self, meanwhile=lambda: None):
        self.wait(minutes=1)
        self.app.close()
        try:
            meanwhile()
            return restore(self.home, self.folder / "copy.db", self.clock)
        finally:
            self.app = App(self.home, self.app.settings, self.clock)


@pytest.fixture
def site(tmp_path):
    with closing(TimedWorld(tmp_path)) as world:
        world.add(sending="live")
        yield world


def test_a_backup_beside_a_running_bot_is_one_private_file(site):
    site.run()
    site.back_up()
    site.back_up()
    assert [path.name for path in site.folder.iterdir() if path.is_file()] == ["copy.db"]
    assert (site.folder / "copy.db").stat().st_mode & 0o777 == 0o600


def test_a_backup_replaces_nothing_but_a_backup(site):
    (site.folder / "notes.txt").write_text("Mine")
    for target in (site.folder / "notes.txt", site.home / "groundwork.db"):
        with pytest.raises(UserError, match="left alone"):
            back_up(site.home, target, site.clock)
    assert (site.folder / "notes.txt").read_text() == "Mine"


def test_a_restore_pauses_records_the_gap_and_keeps_what_it_replaced(site):
    site.run()
    site.back_up()
    site.mail(VENDOR, "In the gap.")
    done = site.restore()
    site.run()
    assert site.status()["paused"] and site.to(LEAD, "Paused after a restore")
    assert [row["project"] for row in site.inbox()] == ["cafe"]
    assert {row["project"] for row in site.ledger("home.restored")} >= {"cafe"}
    with site.app.store.read() as tx:
        for chain in tx.chains():
            assert "home.restored" in {record.type for record in tx.records(chain)}
            check_chain(chain, tx.records(chain))
    with closing(sqlite3.connect(done.replaced)) as replaced:
        assert replaced.execute("SELECT count(*) FROM message").fetchone() == (1,)


def test_nothing_from_the_gap_is_obeyed_or_sent_again(site):
    site.back_up()
    site.run()
    site.reply(site.last(LEAD, "Chase Town Hall?"), "yes")
    site.wait(minutes=3)
    site.mail(LEAD, "RESUME")
    assert len(site.outside) == 2
    site.restore()
    assert [mail["Subject"] for mail in site.run()] == [
        "Paused after a restore: Quay Cafe",
        "Not acted on: 2 earlier mails from you",
    ]
    assert site.status()["paused"]
    site.mail(LEAD, "RESUME")
    site.days(7)
    assert not site.status()["paused"] and len(site.outside) == 2
    site.days(2)
    assert len(site.to(VENDOR)) == 2


def test_an_approval_and_its_token_do_not_outlive_a_restore(site):
    site.run()
    ask = site.last(LEAD, "Chase Town Hall?")
    site.reply(ask, "yes")
    site.back_up()
    site.restore()
    site.mail(LEAD, "RESUME")
    site.reply(ask, "yes")
    site.wait(minutes=5)
    assert site.states(TOWN) == ["withdrawn"] and not site.to(TOWN)
    assert site.to(LEAD, "cannot tell what that answers")


def test_a_send_in_flight_at_the_backup_is_unknown(site):
    site.run()
    with site.app.store.write() as tx:
        tx.first(Action, Action.recipient == VENDOR).state = State.SENDING
    site.back_up()
    site.restore()
    assert site.states(VENDOR) == ["unknown"]


def test_the_question_about_an_unknown_send_is_put_again(site):
    site.run()
    with site.app.store.write() as tx:
        tx.first(Action, Action.recipient == VENDOR).state = State.UNKNOWN
    shutil.rmtree(site.home / "mail/sent")
    site.run()
    site.back_up()
    site.restore()
    site.run()
    assert len(site.to(LEAD, "Send again to Oven Works?")) == 2


def test_a_command_from_the_gap_stays_history_in_a_mailbox_that_was_copied_too(site):
    site.run()
    site.back_up()
    site.wait(hours=1)
    site.mail(LEAD, "RESUME")
    site.restore(lambda: (site.home / "mail/inbox/groundwork-index").unlink())
    for path in (site.home / "mail/inbox/new").iterdir():
        os.utime(path, (site.clock.now.timestamp() + 5,) * 2)
    site.wait(minutes=1)
    assert site.status()["paused"]


def test_a_damaged_database_is_replaced(site):
    site.back_up()
    done = site.restore(lambda: (site.home / "groundwork.db").write_bytes(b"x" * 9000))
    assert done.replaced.read_bytes() == b"x" * 9000 and site.status()["paused"]


def test_a_backup_starts_a_new_home(site, groundwork, monkeypatch):
    site.back_up()
    monkeypatch.setenv("GROUNDWORK_HOME", str(site.folder / "new"))
    assert "Paused: cafe" in groundwork("restore", site.folder / "copy.db")[1]
    assert '"paused": true' in groundwork("status", "--json")[1]
    assert groundwork("backup", site.folder / "second.db")[0] == 0


def test_a_database_that_other_means_put_back_is_made_safe_in_place(site):
    site.deliver(write_mail(LEAD, "RESUME"))
    site.app.store.mailbox_lock.release()
    site.clock.now += site.clock.now.resolution * 10**6
    assert restore_in_place(site.home, site.clock).paused == ["cafe"]
    site.run()
    assert site.status()["paused"]


def test_a_restore_is_refused_while_a_daemon_holds_the_lock(site):
    site.back_up()
    with pytest.raises(UserError, match="stop it"):
        restore(site.home, site.folder / "copy.db", site.clock)


def alter(path, change="UPDATE record SET type = 'other' WHERE seq = 1"):
    with closing(sqlite3.connect(path)) as database, database:
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {name}")
        database.execute(change)


@pytest.mark.parametrize(
    "spoil",
    [
        alter,
        lambda path: alter(path, "DELETE FROM record WHERE project = 'cafe'"),
        lambda path: os.truncate(path, path.stat().st_size // 2),
        lambda path: path.write_bytes(b""),
        lambda path: shutil.copy(__file__, path),
    ],
)
def test_a_bad_backup_changes_nothing(site, spoil):
    site.back_up()
    spoil(site.folder / "copy.db")
    with pytest.raises(UserError, match="nothing has changed"):
        site.restore()
    assert not site.status()["paused"]


def test_on_postgresql_the_exact_command_is_given_without_the_password(groundwork, monkeypatch):
    monkeypatch.setenv("GROUNDWORK_DATABASE_URL", "postgresql+psycopg://bot:hush@127.0.0.1/work")
    code, _, errors = groundwork("backup", "copy.dump")
    assert code == 1 and "hush" not in errors
    assert "--enable-row-security --format=custom --file=copy.dump postgresql://bot@127.0.0.1/work" in errors


@pytest.mark.parametrize("is_renumbered", [False, True])
def test_news_from_the_gap_is_put_to_the_lead(site, is_renumbered):
    site.run()
    site.back_up()
    site.wait(hours=1)
    site.mail(VENDOR, "The oven will now be delivered on 30 April.")
    site.mail(VENDOR, "Please sign the attached change order by 12 March.")
    site.mail(LEAD, "NEVER permit")
    site.wait(days=9)
    site.restore(lambda: is_renumbered and (site.home / "mail/inbox/groundwork-index").unlink())
    site.sent.clear()
    site.days(1)
    assert site.to(LEAD, "30 April") and site.to(LEAD, "Please sign the attached change order")
    assert len(site.to(LEAD, "“NEVER permit”")) == 1 and not site.outside
    assert "not obeyed" in site.inbox()[-1]["reason"]


def test_a_receipt_that_a_restore_dropped_swallows_no_later_one(site):
    site.forward(VENDOR, "The oven will be delivered on 16 April.", subject="First")
    site.forward(VENDOR, "The oven will be delivered on 19 April.", subject="Second")  # Its receipt waits.
    site.back_up()
    site.restore()
    site.mail(LEAD, "RESUME")
    site.wait(minutes=10)
    site.forward(VENDOR, "The oven will be delivered on 23 April.", subject="Third")
    site.wait(minutes=10)
    assert len(site.to(LEAD, "Received: Fwd: Third")) == 1
