"""`init`, `login`, `doctor`, the settings and deploy/."""

import io
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from bot.model.errors import UserError
from bot.workflow.home.settings import _SECTIONS, Settings, home_folder, load_settings
from bot.workflow.operations.first_settings import write_settings
from tests.support.lab import BOT, MX_NAME, PASSWORD
from tests.support.lab_base import HOST, free_port
from tests.support.needs import need

ROOT = Path(__file__).parents[2]


@pytest.fixture
def configure(tmp_path):
    def write(text):
        (tmp_path / "home").mkdir(exist_ok=True)
        (tmp_path / "home/groundwork.toml").write_text(text)
        (tmp_path / "home/groundwork.toml").chmod(0o600)

    return write


def test_init_by_flags_and_then_doctor_shows_the_id_to_trust(lab, groundwork, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{PASSWORD}\n"))
    servers = ("--imap-host", HOST, "--imap-port", lab.imap.port, "--smtp-port", lab.smtp.port)
    code, said, _ = groundwork("init", "--address", BOT, *servers, "--ca-file", lab.ca_file, "--secret-stdin")
    assert code == 0 and "groundwork doctor" in said and PASSWORD not in said
    assert (tmp_path / "home/groundwork.toml").stat().st_mode & 0o777 == 0o600
    code, said, _ = groundwork("doctor")
    assert code == 0 and f'trusted_authserv_id = "{MX_NAME}"' in said


@pytest.mark.parametrize(("route", "transport"), [("", "graph"), ("smtp\nIMAP", "imap")])
def test_init_asks_at_a_terminal_and_hides_the_secret(groundwork, monkeypatch, tmp_path, route, transport):
    answers = io.StringIO(
        f"{BOT}\noutlook\nMicrosoft\n{route}\ntenant-1\napp-1\n\n\nhttps://bot.owner.example/\n"
    )
    answers.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", answers)
    monkeypatch.setattr("bot.cli.setup.getpass", lambda _: "hush")
    code, said, _ = groundwork("init")
    written = load_settings(tmp_path / "home")
    assert code == 0 and "hush" not in said and written.secrets == ["hush"]
    assert (written.transport, written.public_url) == (transport, "https://bot.owner.example")


def test_init_names_the_secret_that_is_left_and_never_overwrites(groundwork, tmp_path):
    assert "GROUNDWORK_IMAP__PASSWORD" in groundwork("init", "--address", BOT, "--provider", "gmail")[1]
    code, _, errors = groundwork("init", "--address", "other@owner.example")
    assert code == 1 and "left as it is" in errors
    assert load_settings(tmp_path / "home", {"GROUNDWORK_IMAP__PASSWORD": "hush"}).address == BOT


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "--address"),
        (("--address", "nobody"), "bare address"),
        (("--address", BOT, "--public-url", "http://owner.example"), "https://"),
        (("--address", BOT, "--provider", "microsoft"), "--tenant"),
    ],
)
def test_init_writes_nothing_from_bad_answers(groundwork, tmp_path, flags, words):
    code, _, errors = groundwork("init", *flags)
    assert code == 1 and words in errors and not (tmp_path / "home/groundwork.toml").exists()


@settings(max_examples=40)
@given(password=st.text(min_size=1))
def test_any_password_survives_the_file(tmp_path_factory, password):
    home = tmp_path_factory.mktemp("home")
    write_settings(home, {"address": BOT, "imap": {"host": HOST, "password": password}})
    assert load_settings(home).secrets == [password]


def test_login_without_oauth_says_that_none_is_needed(groundwork):
    code, _, errors = groundwork("login")
    assert code == 1 and "needs no sign-in" in errors


def test_doctor_beside_a_running_bot_disturbs_nothing(on_lab, groundwork, monkeypatch, lab):
    world = on_lab(imap={"username": BOT})
    world.run()
    (world.home / "groundwork.toml").write_text(lab.toml())
    monkeypatch.setenv("GROUNDWORK_HOME", str(world.home))
    before = len(world.inbox())
    code, said, _ = groundwork("doctor")
    assert code == 0 and "vouches for senders" in said and "chmod 600" in said
    assert len(world.inbox()) == before
    assert [mail["To"] for mail in world.run()] == [BOT, BOT.replace("@", "+doctor@")]  # The test mails.
    assert [row["reason"] for row in world.inbox()[before:]] == ["the bot's own mail"] * 2


@pytest.mark.parametrize(
    ("section", "change", "mend"),
    [
        ("imap", {"password": "wrong-hush"}, "Check [imap] username and password"),
        ("smtp", {"ca_file": "missing.pem"}, "set [smtp] ca_file"),
        ("imap", {"username": "other@owner.example"}, "did not arrive"),
        ("imap", {"pasword": "wrong-hush"}, "did you mean `password`"),
    ],
)
def test_doctor_gives_each_failure_its_mend(lab, groundwork, configure, section, change, mend):
    configure(lab.toml(**{section: lab.settings()[section] | change}))
    code, said, errors = groundwork("doctor", "--wait", 0)
    assert code == 1 and mend in errors and "hush" not in said + errors


def test_doctor_fails_a_wrong_trusted_id_and_a_public_url_that_misses_the_daemon(lab, groundwork, configure):
    configure(
        lab.toml(trusted_authserv_id="mx.other.example", web={"public_url": f"http://{HOST}:{free_port()}"})
    )
    assert "public URL" not in groundwork("doctor")[2]  # No daemon has run yet.
    subprocess.run([sys.executable, "-m", "bot", "run", "--once"], check=True)
    errors = groundwork("doctor")[2]
    assert MX_NAME in errors and "point the proxy at 127.0.0.1:8080" in errors


def test_the_manual_lists_every_setting_and_no_other():
    sections: dict[str, type[BaseModel]] = _SECTIONS
    keys = {f"{name}.{key}" for name, model in sections.items() for key in model.model_fields}
    page = (ROOT / "docs/setting-up.md").read_text().partition("## Settings")[2].partition("\n## ")[0]
    cells = re.findall(r"(?m)^\| (`.*?) \|", page)
    assert (
        set(re.findall(r"`(.*?)`", "".join(cells))) == keys | Settings.model_fields.keys() - sections.keys()
    )


def test_systemd_accepts_the_unit(tmp_path):
    analyze = need("systemd-analyze", "install the package systemd")
    unit = tmp_path / "groundwork.service"
    text = (ROOT / "deploy/groundwork.service").read_text()
    unit.write_text(text.replace("/opt/groundwork/bin/groundwork", sys.executable))
    checked = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    assert checked.returncode == 0 and "groundwork" not in checked.stderr


def test_init_asks_again_after_a_slip_and_takes_a_port(groundwork, monkeypatch, tmp_path):
    answers = iter(
        [
            "bot at owner",
            "bot@owner.example",
            "imap",
            "mail owner",
            "mail.owner.example:1993",
            "",
            "",
            "",
            "ftp:x",
            "",
        ]
    )
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda question: next(answers))
    monkeypatch.setattr("bot.cli.setup.getpass", lambda question: "hush")
    groundwork("init")
    imap = load_settings(home_folder()).imap
    assert (imap.host, imap.port, imap.username) == ("mail.owner.example", 1993, "bot@owner.example")


def test_a_mistyped_variable_is_named_and_an_unrelated_one_is_not(tmp_path):
    assert load_settings(tmp_path, {"GROUNDWORK_DOMAIN": "x", "GROUNDWORK_HOME": "y"}).operator is None
    with pytest.raises(UserError, match="did you mean GROUNDWORK_IMAP__PASSWORD"):
        load_settings(tmp_path, {"GROUNDWORK_IMAP_PASSWORD": "x"})
