"""The whole job through the `groundwork` command, on IMAP and SMTP."""

import json
import os
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import pytest

from bot.trials.stage import parsed, text_of, write_reply
from tests.support.lab import BOT, dovecot_lab, pymap_lab, wait_until
from tests.support.lab_base import free_port
from tests.support.world import AGENT, LEAD, TEAM, TOWN, forward_of, write_mail, write_site

COMMAND = (sys.executable, "-m", "bot")


def run(home, *words):
    environment = os.environ | {"GROUNDWORK_HOME": str(home)}
    return subprocess.run(
        [*COMMAND, *map(str, words)], env=environment, capture_output=True, text=True, timeout=120
    )


def overdue_site(folder):
    begun, due = (date.today() - timedelta(days=days) for days in (60, 20))
    schedule = (
        "key,title,performer,status,duration,planned_start,planned_finish,predecessors\n"
        f"permit,Building permit,town,in_progress,,{begun},{due},\nopen,Opening,,not_started,1,,,permit\n"
    )
    return write_site(folder, schedule=schedule)


@pytest.mark.parametrize("start_lab", [dovecot_lab, pymap_lab])
def test_forward_ask_approve_record_digest_verify(start_lab, tmp_path):
    home, now = tmp_path / "home", datetime.now(UTC)
    home.mkdir()

    def groundwork(*words):
        done = run(home, *words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with start_lab() as lab, (tmp_path / "log").open("w") as log:

        def to_lead(words):
            mails = map(parsed, lab.messages(LEAD))
            return [mail for mail in mails if words in f"{mail['Subject']}\n{text_of(mail)}"]

        (home / "groundwork.toml").write_text(lab.toml(undo_seconds=0))
        groundwork("add", overdue_site(tmp_path / "cafe"))
        daemon = subprocess.Popen(
            [*COMMAND, "run"], env=os.environ | {"GROUNDWORK_HOME": str(home)}, stderr=log
        )
        try:
            ask = wait_until(lambda: to_lead("Chase Town Hall?"), 60)[0]
            forward = forward_of(AGENT, "The keys are at our desk.", "Keys", now)
            lab.deliver(
                write_mail(LEAD, forward, at=now, subject="Fwd: Keys", proven=None).as_bytes(), authentic=True
            )
            yes = write_reply(ask, LEAD, "Yes please", now, {"Authentication-Results": ""})
            lab.deliver(yes.as_bytes(), authentic=True)
            wait_until(lambda: '"recorded"' in groundwork("outbox", "--json"), 60)
        finally:
            daemon.terminate()
            assert daemon.wait(60) == 0
        (action,) = map(json.loads, groundwork("outbox", "--json").splitlines())
        assert (action["to"], action["decision"], action["approved_by"]) == (TOWN, "ask", LEAD)
        assert json.loads(groundwork("inbox", "--json").splitlines()[0])["project"] == "cafe"
        before = len(lab.messages(LEAD))
        groundwork("digest", "--send")
        groundwork("run", "--once")
        (tmp_path / "digest.eml").write_bytes(lab.messages(LEAD)[-1])
        assert len(lab.messages(LEAD)) > before
        groundwork("verify")
        groundwork("verify", tmp_path / "digest.eml")
        assert {address for mail in lab.accepted for address in mail.recipients} <= set(TEAM)
    assert json.loads((tmp_path / "log").read_text().splitlines()[-1])["event"] == "stopped"


def test_once_says_that_it_is_a_trial_and_fails_when_mail_cannot_go(tmp_path):
    trial = run(tmp_path, "run", "--once")
    assert trial.returncode == 0 and "groundwork init" in trial.stderr and trial.stderr.count("\n") == 1
    smtp = f'[smtp]\nhost = "127.0.0.1"\nport = {free_port()}\npassword = "hush"\n'
    (tmp_path / "groundwork.toml").write_text(f'address = "{BOT}"\n{smtp}')
    run(tmp_path, "add", overdue_site(tmp_path / "cafe"))
    failed = run(tmp_path, "run", "--once")
    assert failed.returncode == 1 and "[smtp] host and port" in failed.stderr
