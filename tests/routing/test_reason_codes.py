"""Each stored message says why it was routed as it was, in a code that is the same after an upgrade."""

from contextlib import closing

from alembic import command
from sqlalchemy import text

from bot.model.route_reason import RouteReason
from bot.store.database import Store
from bot.store.tables.mail import Message
from tests.support.world import BOT, LEAD, MONDAY, VENDOR, World

OLD_ROWS = [
    ("filed", "sent to the project's address, bot+cafe@owner.example", "plus_address"),
    ("filed", "in the thread of mail already filed there", "thread"),
    ("filed", "the people on it: a@b.example", "people"),
    ("filed", "a@b.example is on several projects, and it mentions “Quay Cafe”", "mention"),
    ("filed", "lead@owner.example chose this project", "chosen"),
    ("filed", "a delivery report on action 3", "bounce"),
    ("unfiled", "in Junk, and from nobody on a project", "junk"),
    ("unfiled", "nobody on it belongs to an active project, and it is in no known thread", "no_match"),
    (
        "unfiled",
        "its thread touches several projects, and it names none; members were asked which",
        "unclear",
    ),
    ("command", "a member's command or answer", "not_routed"),
]


def test_each_rule_stores_its_code(tmp_path):
    with closing(World(tmp_path)) as world:
        world.add()
        world.mail(VENDOR, "One.", headers={"Message-ID": "<one@ovens.example>"})
        world.add("bar", name="Dock Bar")
        world.mail(VENDOR, "Two.", headers={"In-Reply-To": "<one@ovens.example>"})
        world.mail(VENDOR, "Three.", to=BOT.replace("@", "+bar@"))
        world.mail(VENDOR, "About Dock Bar.")
        world.mail("pat@else.example", "Hello.")
        world.mail(VENDOR, "Which?")
        world.reply(world.last(LEAD, "Which project"), "1 yes")
        world.wait(minutes=5)
        world.mail(VENDOR, "And this?")
        with world.app.store.read() as tx:
            codes = " ".join(each.reason_code for each in tx.find(Message))
    assert codes == "people thread plus_address mention no_match chosen not_routed unclear"


def test_an_upgrade_gives_old_rows_their_codes(tmp_path, new_database_url, monkeypatch):
    url, upgrade = new_database_url(), command.upgrade
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda config, _: upgrade(config, "0001"))
        with closing(Store(tmp_path, url, lambda: MONDAY)) as store, store.write() as tx:
            for number, (state, reason, _) in enumerate(OLD_ROWS):
                tx.run(
                    text(
                        "INSERT INTO message (id, digest, message_id, root, sender, author, subject, kind, "
                        "written_at, received_at, history, state, reason, unread) VALUES (:id, :digest, '', "
                        "'', '', '', '', 'human', '2027-03-01', '2027-03-01', false, :state, :reason, '[]')"
                    ),
                    id=number,
                    digest=str(number),
                    state=state,
                    reason=reason,
                )
    with closing(Store(tmp_path, url, lambda: MONDAY)) as store, store.read() as tx:
        assert [each.reason_code for each in tx.find(Message)] == [RouteReason(row[2]) for row in OLD_ROWS]
