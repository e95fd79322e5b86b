"""The whole bot, `init` and `doctor` on the fake Graph, which replaces our ids and drops our header."""

import io
import re
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from bot.mail.graph.sender import GraphSender
from bot.mail.settings import MailSettings
from bot.workflow.home.settings import load_settings
from tests.support.graph_lab import graph_lab
from tests.support.lab import as_toml
from tests.support.lab_tokens import CLIENT_SECRET
from tests.support.lab_world import GraphWorld
from tests.support.loopback import loopback_only as loopback_only
from tests.support.world import AGENT, BOT, ENGINEER, LEAD, TOWN, VENDOR, text_of, write_mail

OPERATOR = "it@owner.example"


class Killed(BaseException):
    pass


@pytest.fixture
def lab():
    with graph_lab() as lab:
        yield lab


@pytest.fixture
def bot(lab, tmp_path, new_database_url):
    """With one live project, before its first round."""
    with closing(
        GraphWorld(lab, tmp_path / "bot", operator=OPERATOR, database_url=new_database_url())
    ) as world:
        world.add(sending="live")
        yield world
        assert not world.to(OPERATOR, "something went wrong")


def test_an_ask_is_approved_by_a_colleagues_reply_and_the_chase_goes_once(lab, bot):
    lab.exchange.drops.append("Reply-To")
    bot.run()
    internal = {"X-MS-Exchange-Organization-AuthAs": "Internal"}
    bot.reply(bot.last(LEAD, "Chase Town Hall?"), "yes", proven=None, headers=internal)
    bot.wait(minutes=3)
    bot.wait(minutes=10)
    [chase] = bot.to(TOWN)
    assert chase["X-Groundwork"] is None and bot.states(TOWN) == ["sent"] and not bot.folder_of("Drafts")


@pytest.mark.parametrize("fault", ["504", "drop"])
def test_an_unknown_send_is_settled_from_its_draft_and_nobody_is_asked(lab, bot, fault):
    lab.exchange.sent_delay = timedelta(minutes=2)
    lab.fail_next(fault, to=VENDOR)
    bot.run()
    bot.wait(minutes=1)
    assert bot.states(VENDOR) == ["unknown"]
    bot.wait(minutes=2)
    assert bot.states(VENDOR) == ["sent"] and len(bot.to(VENDOR)) == 1 and not bot.to(LEAD, "Send again")


def test_a_draft_that_stays_is_sent_again_only_when_a_person_says_so(lab, bot):
    lab.fail_next("500", to=VENDOR)
    bot.run()
    bot.wait(hours=1)
    assert bot.states(VENDOR) == ["unknown"] and not bot.to(VENDOR)
    bot.reply(bot.last(LEAD, "Send again"), "1 yes")
    bot.wait(minutes=3)
    assert bot.states(VENDOR) == ["sent"] and len(bot.to(VENDOR)) == 1


def test_a_crash_right_after_the_send_is_settled_from_the_stored_id(lab, bot, monkeypatch):
    send = GraphSender._send

    def send_and_die(*given):
        outcome = send(*given)
        if VENDOR in lab.accepted[-1].recipients:
            raise Killed
        return outcome

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(GraphSender, "_send", send_and_die)
        bot.run()
    bot.restart()
    bot.run()
    assert bot.states(VENDOR) == ["sent"] and len(bot.to(VENDOR)) == 1


@pytest.mark.parametrize("fault", ["504", "500"])
def test_a_member_gets_one_copy_whether_or_not_an_unknown_send_went(lab, bot, fault):
    bot.run()
    lab.exchange.sent_delay = timedelta(minutes=2)
    lab.fail_next(fault, to=ENGINEER)
    bot.mail(ENGINEER, "STATUS")
    for _ in range(7):
        bot.wait(minutes=1)
    assert len([mail for mail in bot.to(ENGINEER) if mail["Subject"].startswith("Status")]) == 1


@pytest.mark.parametrize(("replaced", "cited"), [("draft", 1), ("sent", 1), ("unseen", 2)])
def test_a_reply_finds_its_thread_whenever_our_id_was_replaced(lab, bot, replaced, cited):
    lab.exchange.replaces_id, lab.exchange.sent_delay = replaced, timedelta(seconds=30)
    bot.run()
    bot.wait(minutes=1)
    chase = bot.last(VENDOR)
    references = " ".join([chase["References"], chase["Message-ID"]][-cited:])
    bot.reply(chase, "Looking into it.", "someone@elsewhere.example", headers={"References": references})
    assert "in the thread" in bot.inbox()[-1]["reason"]


def test_a_bounce_with_none_of_our_marks_finds_its_chase(lab, bot):
    lab.exchange.replaces_id = "unseen"
    lab.exchange.drops.append("References")
    lab.exchange.bounces[VENDOR] = "550 5.1.10 RESOLVER.ADR.RecipientNotFound"
    bot.run()
    bot.run()
    assert bot.states(VENDOR) == ["bounced"] and bot.to(LEAD, "did not reach Oven Works")


def test_a_bounce_with_none_of_our_marks_shows_that_a_member_is_not_reached(lab, bot):
    lab.exchange.bounces[ENGINEER] = "550 5.1.10 RESOLVER.ADR.RecipientNotFound"
    bot.run()
    bot.run()
    assert ENGINEER in text_of(bot.last(OPERATOR, "cannot be reached"))


def test_our_own_mail_is_known_without_its_header_or_its_id(lab, bot):
    bot.run()
    bot.deliver(bot.last(LEAD, "Chase Town Hall?"))
    assert not bot.run() and bot.inbox()[-1]["reason"] == "the bot's own mail"


def test_a_withheld_answer_holds_the_chase_but_no_command(lab, bot):
    answer = lab.deliver(write_mail(VENDOR, "The oven will be delivered on 19 March.").as_bytes())
    lab.server.broken[answer.id] = "500"
    assert any(mail["Subject"].startswith("Status") for mail in bot.mail(LEAD, "STATUS"))
    assert bot.states(VENDOR) == ["queued"]
    bot.wait(minutes=61)
    bot.wait(minutes=6)
    assert VENDOR in text_of(bot.last(OPERATOR, "could not be read")) and not bot.to(VENDOR)


def test_after_an_expired_link_no_old_command_is_obeyed_and_a_new_one_is(lab, bot, monkeypatch):
    monkeypatch.setattr("bot.mail.graph.position.REMEMBERED", 2)
    for word in ("PAUSE", "RESUME", "HELP", "STATUS"):
        bot.mail(LEAD, word)
    bot.wait(hours=1)
    lab.server.expire_links()
    assert [mail["Subject"].split(":")[0] for mail in bot.mail(LEAD, "STATUS")] == ["Status"]
    assert not bot.status()["paused"] and len(bot.inbox()) == 5


@pytest.mark.parametrize(("size", "arrives"), [(2 * 2**20 - 3, True), (3 * 2**20, False)])
def test_a_members_mail_goes_without_files_that_graph_cannot_take(bot, size, arrives):
    bot.run()
    bot.mail(VENDOR, "Here is a picture.", files=[("oven.raw", b"x" * size)])
    passed_on = bot.last(LEAD, "wrote to me alone")
    assert bool(list(passed_on.iter_attachments())) is arrives
    assert ("I left out oven.raw" in " ".join(text_of(passed_on).split())) is not arrives


def test_a_members_mail_that_the_server_finds_too_large_goes_once_without_its_files(lab, bot):
    bot.run()
    lab.server.max_request_bytes = 500_000
    bot.mail(VENDOR, "Here is a picture.", files=[("oven.raw", b"x" * 500_000)])
    bot.wait(minutes=1)
    [passed_on] = bot.to(LEAD, "wrote to me alone")
    assert "too large, so I left out oven.raw" in " ".join(text_of(passed_on).split())
    assert not list(passed_on.iter_attachments()) and not bot.to(OPERATOR, "undelivered")


def test_a_digest_goes_without_its_workbook_and_a_pack_is_refused_if_too_large(bot, monkeypatch):
    bot.run()
    monkeypatch.setattr(MailSettings, "max_file_megabytes", 0)
    [digest], [refusal] = bot.mail(LEAD, "DIGEST"), bot.mail(LEAD, "EVIDENCE")
    assert re.search(r"I left out \S+\.xlsx", " ".join(text_of(digest).split()))
    assert "too large to mail" in " ".join(text_of(refusal).split())


def test_the_largest_file_goes_once_with_the_lead_in_copy_and_a_larger_is_refused_at_once(lab, tmp_path):
    with closing(GraphWorld(lab, tmp_path, copy_lead=True)) as world:
        world.add(sending="live")
        world.run()
        words, data = "TELL Letting Agent the drawing is attached", bytes(range(256)) * 8192
        [refusal] = world.mail(LEAD, words, files=[("flue.dwg", data + b"x")])
        assert "2 MB of files" in " ".join(text_of(refusal).split())
        [shown] = world.mail(LEAD, words, files=[("flue.dwg", data)])
        world.reply(shown, "yes")
        world.wait(minutes=3)
        [sent] = world.to(AGENT)
        assert [file.get_content() for file in sent.iter_attachments()] == [data]
        assert [each.recipients for each in lab.accepted if AGENT in each.recipients] == [(AGENT, LEAD)]


def test_microsofts_limit_by_the_minute_is_kept(lab, tmp_path):
    with closing(GraphWorld(lab, tmp_path, graph={"per_minute": 2})) as world:
        world.add(sending="live")
        assert len(world.run()) == 2 and len(world.wait(seconds=61)) == 2


@pytest.fixture
def set_up(lab, groundwork, monkeypatch):
    def init(secret=CLIENT_SECRET, address=BOT):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{secret}\n"))
        app = ("--tenant", "lab", "--client-id", "app", "--secret-stdin", "--ca-file", lab.ca_file)
        hosts = ("--authority", lab.tokens.url, "--graph-url", lab.server.url)
        assert groundwork("init", "--provider", "microsoft", "--address", address, *app, *hosts)[0] == 0

    return init


def test_init_chooses_graph_and_doctor_finds_all_well(lab, set_up, groundwork, tmp_path):
    set_up()
    code, said, _ = groundwork("doctor")
    assert code == 0 and load_settings(tmp_path / "home").transport == "graph"
    well = [line[8:20].strip() for line in said.splitlines() if line.startswith("ok")]
    assert {"token", "reading", "drafts", "round trip", "senders", "replies"} < set(well)
    assert "dropped Message-ID and X-Groundwork" in said and not lab.messages(BOT, "Drafts")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (
            lambda lab: lab.server.permissions.remove("Mail.Send"),
            "round trip: .*needs Mail.ReadWrite and Mail.Send",
        ),
        (lambda lab: lab.server.permissions.remove("Mail.ReadWrite"), "drafts: .*two hours"),
        (
            lambda lab: lab.exchange.bounces.update({BOT: "550 5.7.708 Access denied"}),
            "came back: “550 5.7.708",
        ),
        (
            lambda lab: lab.exchange.bounces.update({BOT.replace("@", "+doctor@"): "550 5.1.10 No"}),
            "plus addr",
        ),
        (lambda lab: setattr(lab.server, "scope", LEAD), "reading: .*mailbox that `address` names"),
        (lambda lab: {"secret": "wrong-hush"}, "token: .*secret has not expired"),
        (lambda lab: {"address": "bot@other.example"}, "reading: .*main address of a mailbox"),
    ],
)
def test_doctor_gives_each_failure_its_fix(lab, set_up, groundwork, spoil, words):
    set_up(**spoil(lab) or {})
    code, said, errors = groundwork("doctor")
    assert code == 1 and re.search(words, errors) and "hush" not in said + errors and "access-" not in said


def test_doctor_warns_of_an_app_that_reaches_every_mailbox(lab, set_up, groundwork):
    lab.tokens.roles = ["Mail.Send", "User.Read.All"]
    set_up()
    assert "has Mail.Send in Entra, which reaches every mailbox" in groundwork("doctor")[1]


def test_a_change_from_folders_to_graph_acts_on_no_mail_that_was_there(lab, groundwork, tmp_path):
    groundwork("run", "--once")
    (tmp_path / "home/groundwork.toml").write_text(as_toml(lab.settings() | {"starters": [LEAD]}))
    lab.deliver(write_mail(LEAD, "HELP", at=datetime.now(UTC)).as_bytes(), authentic=True)
    assert groundwork("run", "--once")[0] == 0 and not lab.accepted
    lab.deliver(write_mail(LEAD, "HELP", at=datetime.now(UTC)).as_bytes(), authentic=True)
    assert groundwork("run", "--once")[0] == 0 and len(lab.accepted) == 1
