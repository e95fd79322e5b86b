import json
import subprocess
import sys
import threading
from datetime import timedelta

import pytest

from bot.cli import main
from bot.model.errors import UserError
from bot.store.tables.home import Job
from bot.workflow.claude import planning
from bot.workflow.claude.worker import drain, work_on
from bot.workflow.cycle import run_cycle
from bot.workflow.home.settings import load_settings
from tests.support.fake_claude import API_KEY, Reply, moves
from tests.support.world import LEAD, SCHEDULE, VENDOR, write_mail, write_site


def jobs(world):
    with world.app.store.read() as tx:
        return [job.kind for job in tx.find(Job)]


def failures(world):
    return [row["body"]["why"] for row in world.ledger("model.failed")]


def test_without_a_key_nothing_is_queued_and_the_sdk_is_never_imported(world):
    world.mail(VENDOR, "It is on its way.")
    assert jobs(world) == []
    assert not drain(world.app)
    code = "import sys, bot.trials.stage; sys.exit('anthropic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_key_comes_from_the_environment_but_never_reaches_a_trial(monkeypatch, new_world, tmp_path):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret-key")
    monkeypatch.setenv("GROUNDWORK_CLAUDE__BASE_URL", "http://127.0.0.1:9")
    settings = load_settings(tmp_path)
    assert settings.claude.api_key == "secret-key"
    assert "secret-key" not in repr(settings)
    assert new_world().app.settings.claude.api_key == ""


def test_the_key_is_never_sent_in_the_clear(tmp_path):
    with pytest.raises(UserError, match="base_url"):
        load_settings(tmp_path, {"GROUNDWORK_CLAUDE__BASE_URL": "http://proxy.example"})


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Reply({}, stop_reason="refusal"), "declined"),
        (Reply("{", stop_reason="max_tokens"), "cut short"),
        (Reply("busy", status=529), "overloaded"),
        (Reply({"version": 0, "moves": []}), "another version"),
    ],
)
def test_when_claude_fails_the_rules_chase_and_the_ledger_says_why(with_claude, fake, reply, why):
    fake.always("Suggestions", reply)
    world = with_claude()
    world.run()
    assert world.states(VENDOR) == ["sent"]
    assert why in failures(world)[0]


def test_an_outage_is_recorded_only_a_few_times_a_day(bot, fake):
    fake.always("Statements", Reply("no", status=400))
    for number in range(5):
        bot.mail(VENDOR, f"Remark {number}.")
    assert len(failures(bot)) == 3


def test_the_cap_counts_recorded_usage_and_lifts_next_day(with_claude, fake):
    world = with_claude(daily_cap=0.001)
    world.run()
    world.mail(VENDOR, "Noted.")
    assert len(fake.requests) == 1
    assert "daily cap" in failures(world)[0]
    world.clock.now += timedelta(days=1)
    world.mail(VENDOR, "Noted again.")
    assert len(fake.requests) == 2


def test_cost_sums_each_call(bot, monkeypatch, capsys):
    monkeypatch.setenv("GROUNDWORK_HOME", str(bot.home))
    assert main(["cost", "--json", "--days", "36500"]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(row["project"], row["role"], row["calls"], row["dollars"]) for row in rows] == [
        ("cafe", "checker", 1, 0.00015),
        ("cafe", "planner", 1, 0.006),
    ]
    assert main(["cost", "--days", "36500"]) == 0
    assert "About $0.01" in capsys.readouterr().out


def test_a_pause_is_obeyed_while_claude_is_thinking_and_its_plan_is_dropped(with_claude, fake):
    thinking, go_on, stop, woken = (threading.Event() for _ in range(4))

    def slow(request):
        thinking.set()
        go_on.wait(30)
        return moves({"kind": "question", "note": "Is the flue ordered?"})(request)

    fake.queue("Suggestions", slow)
    world = with_claude()
    worker = threading.Thread(target=work_on, args=(world.app, woken.set, stop))
    worker.start()
    try:
        run_cycle(world.app)
        assert thinking.wait(30)
        world.deliver(write_mail(LEAD, "PAUSE"))
        run_cycle(world.app)
        assert world.status()["paused"]
        assert not drain(world.app)  # The job is leased.
        go_on.set()
        assert woken.wait(30)
    finally:
        go_on.set()
        stop.set()
        worker.join()
    world.run()
    assert world.outbox() == jobs(world) == world.to(LEAD, "flue ordered") == []


def test_a_plan_that_mail_has_overtaken_is_made_again(with_claude, fake):
    world = with_claude()

    def overtaken(request):
        world.deliver(write_mail(VENDOR, "Sorry, we are on it."))
        run_cycle(world.app)
        return moves({"kind": "chase", "steps": ["oven"]})(request)

    fake.queue("Suggestions", overtaken)
    world.run()
    assert len(fake.asked("Suggestions")) == 2
    assert world.outbox(VENDOR) == []


def test_chases_wait_only_briefly_for_a_worker_that_never_comes(with_claude):
    world = with_claude()
    assert run_cycle(world.app).next_due == world.clock() + planning.PATIENCE
    assert world.outbox() == []
    world.clock.now += planning.PATIENCE
    run_cycle(world.app)
    assert world.states(VENDOR) == ["sent"]
    world.run()
    assert world.states(VENDOR) == ["sent"]


def test_the_job_of_a_worker_that_died_is_taken_up_when_its_lease_ends(with_claude, monkeypatch):
    world = with_claude()
    run_cycle(world.app)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(planning, "plan_chases", sys.exit)
        drain(world.app)
    assert not drain(world.app)
    world.wait(minutes=3)
    assert (jobs(world), world.states(VENDOR)) == ([], ["sent"])


def test_a_job_that_keeps_failing_is_given_up_to_the_rules(with_claude, monkeypatch):
    monkeypatch.setattr(planning, "_concerns", lambda *_: 1 / 0)
    world = with_claude()
    world.run()
    assert (jobs(world), world.states(VENDOR)) == ([], ["sent"])
    assert "given up" in failures(world)[0]


def test_run_once_does_claudes_work_before_it_exits(fake, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("GROUNDWORK_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GROUNDWORK_CLAUDE__BASE_URL", fake.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", API_KEY)
    overdue = SCHEDULE.replace("2027-0", "2020-0")
    assert main(["add", str(write_site(tmp_path / "site", schedule=overdue))]) == 0
    assert main(["run", "--once"]) == 0
    assert main(["outbox"]) == 0
    assert "recorded" in capsys.readouterr().out
    assert len(fake.asked("Suggestions")) == len(fake.asked("Concern")) == 1


def test_the_operator_hears_of_a_refused_key_once(with_claude, fake):
    fake.always("Suggestions", Reply("no", status=401))
    world = with_claude()
    world.run()
    assert len(world.to(LEAD, "Claude refuses the key")) == 1
