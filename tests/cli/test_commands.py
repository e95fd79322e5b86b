import json
import mailbox
import subprocess
import sys
from importlib import import_module
from unittest.mock import Mock

import pytest

from bot.cli import COMMANDS, main
from tests.support.world import BOT, LEAD, VENDOR, write_mail, write_site


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GROUNDWORK_ADDRESS", BOT)

    def run(*arguments):
        code = main([str(each) for each in arguments])
        return code, *capsys.readouterr()

    return run


def rows(cli, *arguments):
    code, out, _ = cli(*arguments, "--json")
    assert code == 0
    return [json.loads(line) for line in out.splitlines()]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_exists(name):
    assert callable(getattr(import_module(f"bot.cli.{COMMANDS[name].module}"), COMMANDS[name].run))


def test_help_imports_nothing_heavy():
    script = "import sys, bot.cli\ntry: bot.cli.main(['--help'])\nfinally: print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"pydantic", "sqlalchemy", "anthropic"} & set(loaded.split())


def test_status_imports_nothing_that_reads_mail(cli, tmp_path):
    cli("add", write_site(tmp_path / "site"))
    script = "import sys, bot.cli; bot.cli.main(); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "status"], capture_output=True, text=True, check=True
    )
    assert "Finish:" in done.stdout
    assert not {"bot.facts", "bot.mail.reading", "alembic", "jinja2"} & set(done.stdout.split())


def test_the_lists_have_the_promised_keys(cli, tmp_path):
    late = (
        ""
        "key,title,performer,status,planned_start,planned_finish\nopen,Oven,ovens,in_progress,2020-01-06,2020-02-03\n"
    )
    cli("add", write_site(tmp_path / "site", schedule=late))
    (tmp_path / "old.eml").write_bytes(write_mail(LEAD, "Hello", to="friend@else.example").as_bytes())
    cli("import", tmp_path / "old.eml")
    assert cli("run", "--once")[0] == 0
    promised = {
        "status": "project finish finish_if_confirmed target gate sending paused waits",
        "inbox": "message_id from subject kind project reason",
        "outbox": "id project kind to subject body decision clause state approved_by",
        "ledger": "project seq at type body hash",
    }
    for command, keys in promised.items():
        assert set(keys.split()) <= rows(cli, command, "cafe")[0].keys()
        assert "cafe" in cli(command)[1]
    assert (tmp_path / "home").stat().st_mode & 0o777 == 0o700


def test_import_reads_an_mbox_and_says_what_it_knew_already(cli, tmp_path):
    cli("add", write_site(tmp_path / "site"))
    box = mailbox.mbox(tmp_path / "old.mbox")
    for sender in (VENDOR, "someone@else.example"):
        box.add(write_mail(sender, "Hello"))
    box.close()
    assert "2 messages: 1 filed, 1 unfiled." in cli("import", tmp_path / "old.mbox")[1]
    assert "2 known already" in cli("import", tmp_path / "old.mbox")[1]


def test_importing_again_counts_and_records_only_what_changed(cli, tmp_path):
    cli("add", write_site(tmp_path / "site"))
    cli("add", write_site(tmp_path / "other", "deli", "Dock Deli"))
    box = mailbox.mbox(tmp_path / "old.mbox")
    box.add(write_mail(VENDOR, "For either project."))
    box.add(write_mail("someone@else.example", "Hello", headers={"Message-ID": "<first@else.example>"}))
    box.add(write_mail(VENDOR, "On the Quay Cafe.", headers={"References": "<first@else.example>"}))
    box.close()
    assert "3 messages: 1 filed, 2 unfiled.\nNothing" in cli("import", tmp_path / "old.mbox")[1]
    again = cli("import", tmp_path / "old.mbox")[1]
    assert "3 messages: 3 known already.\n1 message from earlier could now be filed." in again
    records = cli("ledger", "--json")[1]
    assert "3 known already.\nNothing" in cli("import", tmp_path / "old.mbox")[1]
    assert cli("ledger", "--json")[1] == records


def test_an_import_that_is_stopped_says_how_to_finish(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("bot.cli.history.import_mail", Mock(side_effect=KeyboardInterrupt))
    status, _, errors = cli("import", tmp_path)
    assert status == 130 and "same import again" in errors


def test_say_guesses_at_plain_words_but_never_applies_a_guess_unseen(cli, tmp_path):
    cli("add", write_site(tmp_path / "site"))
    assert "Do you mean: Oven delivery is expected" in cli("say", "Oven is delayed 2 weeks")[1]
    code, _, error = cli("say", "Oven is delayed 2 weeks", "--yes")
    assert code and "do you mean `EXPECT cafe oven on" in error


def test_mail_cannot_drive_the_terminal(cli, tmp_path):
    (tmp_path / "a.eml").write_bytes(b"From: a@else.example\nSubject: =?utf-8?q?=1B[2Jgone?=\n\nHi\n")
    cli("import", tmp_path / "a.eml")
    out = cli("inbox")[1]
    assert "gone" in out
    assert "\x1b" not in out


def test_an_unknown_project_gets_the_choices(cli, tmp_path):
    cli("add", write_site(tmp_path / "site"))
    code, out, error = cli("status", "nope", "--json")
    assert (code, out) == (1, "")
    assert "cafe (Quay Cafe)" in error


def test_a_bad_site_lists_every_problem_and_stores_nothing(cli, tmp_path):
    site = write_site(
        tmp_path / "site", mandate="lax", schedule="key,title,duration,predecessors\nopen,Open,x,gone\n"
    )
    code, _, error = cli("add", site)
    assert code == 1
    assert all(words in error for words in ("site.yaml", "lax", "schedule.csv", "gone"))
    assert rows(cli, "status") == []
