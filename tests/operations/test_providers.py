"""What Exchange and Gmail are reported to do, played by servers on loopback."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml

from bot.mail.authentication import is_proven
from bot.mail.imap_folder import Folder
from bot.mail.ports import Fetched, MailError
from bot.mail.reading import read_letter
from bot.mail.settings import MailSettings
from bot.store.tables.projects import AbsenceRow
from bot.workflow.home.settings import checked_settings
from bot.workflow.intake.fetching import fetch_batches
from bot.workflow.operations.mail_checks import check_members
from tests.support.lab import BOT
from tests.support.world import ENGINEER, LEAD, TOWN, VENDOR, text_of, write_mail

OPERATOR = "it@elsewhere.example"
MICROSOFT = {"address": BOT, "provider": "microsoft", "oauth": {"client_id": "app", "tenant": "ours"}}
STAND_IN = (
    "From: {server}\r\nTo: Groundwork <groundwork@owner.example>\r\nSubject: {subject}: 41\r\n\r\n"
    'Subject: "RE: Quay Cafe: oven delivery"\r\nFrom: "Desk" ("orders@ovens.example")\r\n'
)
STAND_INS = [
    STAND_IN.format(server=server, subject=subject).encode()
    for server, subject in [
        ("Microsoft Exchange Server", "Retrieval using the IMAP4 protocol failed for the following message"),
        ('"Microsoft Exchange Server 2010"', "Fehler beim Abrufen der folgenden Nachricht"),
    ]
]


def test_a_chase_lets_bounces_and_absence_replies_come_back_and_a_notice_only_bounces(on_lab):
    world = on_lab()
    world.run()
    chase, notice = world.last(VENDOR), world.last(LEAD)
    assert (chase["Auto-Submitted"], chase["X-Auto-Response-Suppress"]) == (None, "DR, RN, NRN")
    assert notice["Auto-Submitted"] == "auto-generated"
    assert notice["X-Auto-Response-Suppress"] == "DR, RN, NRN, OOF, AutoReply"


@pytest.mark.parametrize(
    ("reply", "at"),
    [
        ("554 5.2.252 SendAsDenied; not allowed to send as groundwork@owner.example", "body"),
        ("554 5.2.0 STOREDRV.Submission.Exception:SendAsDeniedException; Cannot submit message.", "body"),
        ("554 5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException", "body"),
        ("550 5.7.60 SMTP; Client does not have permissions to send as this sender", "body"),
        ("550 5.1.8 Access denied, bad outbound sender", "rcpt"),
        ("550 5.7.705 Access denied, tenant has exceeded threshold", "rcpt"),
        ("550 4.4.7 Message expired", "rcpt"),
    ],
)
def test_a_fault_of_our_account_or_a_delay_tells_the_operator_and_blames_nobody(lab, on_lab, reply, at):
    world = on_lab(operator=OPERATOR)
    for _ in range(9):
        lab.fail_next(reply, at, to=VENDOR)
    for _ in range(9):
        world.wait(minutes=35)
    assert reply[:12] in text_of(world.to(OPERATOR)[0])
    world.days(1)
    assert world.states(VENDOR) == ["sent"]
    with world.app.store.read() as tx:
        assert not tx.find(AbsenceRow)


@pytest.mark.parametrize("reply", ["550 5.7.1 Message rejected", "554 Transaction failed"])
def test_a_refusal_that_nobody_foresaw_is_reported_and_marks_nobody(lab, on_lab, reply):
    world = on_lab(operator=OPERATOR)
    lab.fail_next(reply, to=VENDOR)
    world.run()
    world.days(2)
    assert world.states(VENDOR) == ["failed"] and world.to(LEAD, "did not reach Oven Works")
    assert reply in " ".join(text_of(world.last(OPERATOR)).split())
    with world.app.store.read() as tx:
        assert not tx.find(AbsenceRow)


def test_without_plus_addresses_an_answer_is_known_by_its_subject(on_lab):
    world = on_lab()
    world.run()
    ask = world.last(LEAD, "Chase Town Hall?")
    assert ask["Reply-To"] == BOT
    world.reply(ask, "yes")
    world.wait(minutes=3)
    assert world.to(TOWN)


def test_a_fault_of_our_account_does_not_make_a_member_unreachable(lab, on_lab):
    world = on_lab(operator=OPERATOR)
    lab.fail_next("550 5.1.8 Access denied, bad outbound sender", to=ENGINEER)
    world.run()
    world.wait(minutes=1)
    assert world.to(ENGINEER) and not world.to(OPERATOR)


@pytest.fixture
def scanning(on_lab, monkeypatch):
    """Makes a bot whose server gives `served[0]` in place of a vendor's answer, until that is cleared."""
    served, read = [], Folder.read

    def read_while_scanning(folder, sizes):
        return {
            uid: Fetched(served[0], each.received, 1) if served and b"19 March" in each.raw else each
            for uid, each in read(folder, sizes).items()
        }

    def make(stand_in):
        monkeypatch.setattr(Folder, "read", read_while_scanning)
        world = on_lab(operator=OPERATOR)
        list(fetch_batches(world.app))  # The first sight, so that what follows is news.
        served.append(stand_in)
        world.mail(VENDOR, "The oven will be delivered on 19 March.", subject="PO 4410")
        return world, served

    return make


@pytest.mark.parametrize("stand_in", STAND_INS)
def test_a_stand_in_is_fetched_again_and_holds_chases_but_no_command(scanning, stand_in):
    world, served = scanning(stand_in)
    assert world.states(VENDOR) == ["queued"] and not world.inbox()
    world.restart()
    assert any(mail["In-Reply-To"] for mail in world.mail(LEAD, "STATUS"))
    world.wait(minutes=20)
    served.clear()
    world.wait(minutes=6)
    world.wait(minutes=6)
    assert world.states(VENDOR) == ["withdrawn"] and len(world.ledger("fact.read")) == 1
    assert len(world.inbox()) == 2 and not world.to(OPERATOR)


def test_a_stand_in_that_never_clears_is_reported_and_its_sender_is_not_chased(scanning):
    world, _ = scanning(STAND_INS[0])
    world.wait(minutes=59)
    assert not world.to(OPERATOR)
    world.wait(minutes=6)
    world.wait(minutes=6)
    [alert] = world.to(OPERATOR)
    assert VENDOR in text_of(alert) and not world.to(VENDOR) and len(world.inbox()) == 1


def test_an_outsiders_imitation_of_a_stand_in_holds_nothing(scanning):
    world, _ = scanning(b"Received: from far.example\r\n" + STAND_INS[0])
    assert world.states(VENDOR) == ["sent"]


def test_mail_is_dated_by_its_arrival_at_the_server(lab, on_lab):
    world, arrived = on_lab(), datetime(2026, 6, 1, 12, tzinfo=UTC)
    with lab.mail_client(world.account) as client:
        client.append("INBOX", write_mail(LEAD, "NEVER oven").as_bytes(), msg_time=arrived)
    assert [each.received for batch in world.app.mailbox.fetch({}) for each in batch.messages] == [arrived]


@pytest.mark.parametrize("answer", ["BAD User is authenticated but not connected.", "NO [NOPERM] Denied"])
def test_a_refusal_after_the_login_gets_advice_on_the_permission(lab, on_lab, answer):
    lab.imap.intercept = lambda line: answer if b" LIST " in line else None
    with pytest.raises(MailError) as raised:
        list(on_lab().app.mailbox.fetch({}))
    assert "permission" in str(raised.value) and "TLS" not in str(raised.value)


def internal_mail(sender):
    return write_mail(
        sender, "STATUS", proven=None, headers={"X-MS-Exchange-Organization-AuthAs": "Internal"}
    )


@pytest.mark.parametrize(
    ("listed", "proven"),
    [
        ("", False),
        ("Owner-Builds.example", True),
        ("a.example, owner-builds.example", True),
        ("builds.example", False),
    ],
)
def test_internal_mail_is_proven_for_the_tenants_listed_domains(listed, proven):
    letter = read_letter(internal_mail("lead@owner-builds.example").as_bytes())
    assert is_proven(letter, MailSettings(**MICROSOFT, tenant_domains=listed)) is proven
    assert not is_proven(letter, MailSettings(address=BOT, tenant_domains=listed))


def test_doctor_names_members_whose_domain_is_not_listed(world):
    world.app.settings = checked_settings(MICROSOFT | {"address": "bot@holding.example"}, "test")
    assert 'add "owner.example" to `tenant_domains`' in list(check_members(world.app))[-1].words
    world.app.settings = world.app.settings.model_copy(update={"tenant_domains": ("owner.example",)})
    [finding] = check_members(world.app)
    assert finding.words.startswith("No mail has come from")


@pytest.mark.parametrize(
    "results",
    [
        "dkim=pass header.d=owner.onmicrosoft.example;dmarc=bestguesspass header.from=owner.example",
        "dkim=pass header.i=@owner-example.20230601.gappssmtp.example; spf=pass smtp.mailfrom=owner.example",
    ],
)
def test_doctor_names_a_member_whose_last_mail_was_not_proven(world, results):
    server = world.app.settings.trusted_authserv_id
    world.mail(LEAD, "STATUS", headers={"Authentication-Results": f"{server}; {results}"})
    _, finding = check_members(world.app)
    assert LEAD in finding.words and "DKIM for owner.example" in finding.words
    world.mail(LEAD, "HELP")
    proven, _ = check_members(world.app)
    assert proven.words == f"The last mail from {LEAD} was proven."


def test_only_a_server_known_to_have_plus_addresses_gets_replies_at_one(lab):
    assert MailSettings(**lab.settings()).reply_address("tag") == BOT
    assert MailSettings(**MICROSOFT, plus_addressing=False).reply_address("tag") == BOT
    for settings in (MICROSOFT, lab.settings() | {"plus_addressing": True}):
        assert MailSettings(**settings).reply_address("tag") == "groundwork+tag@owner.example"


@pytest.mark.parametrize(("settings", "exit_code"), [({}, 0), ({"plus_addressing": True}, 1)])
@pytest.mark.parametrize("fault", ["550 5.1.1 No such user", "250 Taken, and then lost"])
def test_doctor_finds_a_server_without_plus_addressing(lab, groundwork, tmp_path, settings, exit_code, fault):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/groundwork.toml").write_text(lab.toml(**settings))
    lab.fail_next(fault, "body", to="groundwork+doctor@owner.example")
    code, said, _ = groundwork("doctor", "--wait", 0)
    assert code == exit_code and "lack plus addressing" in said


def test_compose_passes_the_key_and_lets_a_browser_reach_login():
    services = yaml.safe_load((Path(__file__).parents[2] / "deploy/compose.yaml").read_text())["services"]
    daemon, login = services["groundwork"], services["login"]
    assert {"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"} <= set(daemon["environment"])
    assert (login["command"], login["network_mode"], login["volumes"]) == (
        ["login"],
        "host",
        daemon["volumes"],
    )
    assert "network_mode" not in daemon
