"""Never fail in silence."""

from contextlib import closing

from bot.mail.oauth import TOKEN_FILE
from bot.store.tables.actions import NoticeRow
from bot.store.tables.approvals import Token
from tests.support.lab import PASSWORD, pymap_lab
from tests.support.lab_tokens import CLIENT_SECRET
from tests.support.lab_world import LabWorld
from tests.support.world import ENGINEER, LEAD, text_of, write_site

OPERATOR = "it@owner.example"


def subjects(world):
    return [mail["Subject"].removeprefix("Groundwork: ") for mail in world.to(OPERATOR)]


def test_an_unreadable_mailbox_is_reported_once_and_so_is_its_recovery(lab, on_lab):
    world = on_lab(operator=OPERATOR)
    lab.imap.intercept = lambda line: "drop"
    world.wait(minutes=1)
    assert not world.done.stalled and not subjects(world)
    for _ in range(3):
        world.wait(minutes=3)
    assert list(world.done.stalled) == ["fetching"]
    assert "[imap] host" in text_of(world.last(OPERATOR)) and PASSWORD not in text_of(world.last(OPERATOR))
    lab.imap.intercept = lambda line: None
    world.run()
    world.run()
    assert not world.done.stalled
    assert subjects(world) == ["the mailbox cannot be read", "the mailbox can be read again"]


def test_a_fault_that_comes_and_goes_floods_nobody(lab, on_lab):
    world = on_lab(operator=OPERATOR)
    for answer in ("drop", None) * 5:
        lab.imap.intercept = lambda line, answer=answer: answer
        world.wait(minutes=4)
    assert len(subjects(world)) == 2


def test_with_smtp_down_mail_is_kept_health_fails_and_all_goes_afterwards(lab, on_lab):
    world = on_lab(operator=OPERATOR)
    lab.smtp.stop()
    try:
        world.run()
        world.wait(minutes=4)
    finally:
        lab.smtp.start()
    assert list(world.done.stalled) == ["sending"] and not world.sent
    world.wait(minutes=1)
    assert not world.done.stalled and world.to(LEAD, "Chase Town Hall?")
    assert subjects(world) == ["mail is not going out", "mail is going out again"]


def test_mail_that_is_put_off_again_and_again_fails_health(lab, on_lab):
    world = on_lab(operator=OPERATOR)
    for _ in range(9):
        lab.fail_next("451", to=ENGINEER)
    world.run()
    world.wait(minutes=31)
    assert ENGINEER in world.done.stalled["sending"] and subjects(world) == ["mail is not going out"]


def test_a_mistyped_member_is_reported_and_forgotten_once_mended(lab, on_lab):
    world = on_lab(operator=OPERATOR)
    for _ in range(9):
        lab.fail_next("550 5.1.1 No such user", to=ENGINEER)
    world.run()
    world.wait(hours=1)
    assert subjects(world) == ["a member cannot be reached"] and not world.done.stalled
    site = write_site(world.folder / "cafe", sending="live") / "site.yaml"
    site.write_text(site.read_text().replace(ENGINEER, "engineer2@owner.example"))
    world.add(site=site.parent)
    world.wait(days=1)
    with world.app.store.read() as tx:
        assert not tx.first(NoticeRow, NoticeRow.due_at.is_not(None))


def test_expired_tokens_are_pruned(world):
    with world.app.store.read() as tx:
        old = {token.hash for token in tx.find(Token)}
    world.wait(days=31)
    world.wait(days=1)
    with world.app.store.read() as tx:
        assert old and not old & {token.hash for token in tx.find(Token)}


def test_a_lapsed_sign_in_fails_health_and_a_new_one_needs_no_restart(tmp_path):
    with pymap_lab(oauth=True) as lab:
        oauth = {"client_id": "app", "client_secret": CLIENT_SECRET, "authority": lab.tokens.url}
        token_file = tmp_path / "home" / TOKEN_FILE
        token_file.parent.mkdir()

        def sign_in():
            lab.tokens.refresh_tokens.add("signed-in")
            token_file.write_text("signed-in")

        sign_in()
        settings = {"provider": "gmail", "oauth": oauth | {"ca_file": str(lab.ca_file)}}
        with closing(LabWorld(lab, tmp_path, **settings)) as world:
            world.add()
            assert world.run() and token_file.read_text() != "signed-in"
            lab.tokens.refresh_tokens.clear()
            lab.tokens.access_tokens.clear()
            lab.restart_imap()
            lab.restart_smtp()
            world.wait(minutes=4)
            assert "groundwork login" in world.done.stalled["fetching"]
            sign_in()
            world.wait(minutes=1)
            assert not world.done.stalled and world.to(LEAD, "sign-in has lapsed")
