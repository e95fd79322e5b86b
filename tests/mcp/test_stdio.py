"""`groundwork mcp` itself, with the SDK's client on its standard input and output."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from bot.cli import main
from bot.mail.maildir import deliver
from bot.mcp.server import Server
from bot.trials.stage import ADDRESS, SERVER, parsed, recipient_of, text_of, write_reply
from bot.workflow.home.app import open_app
from tests.support.mcp_client import ROOT, Refused, connected, over_stdio
from tests.support.world import ENGINEER, LANDLORD, LEAD, VENDOR, World

READS = {
    "projects", "status", "pending", "steps", "conversation", "unclear_mail", "read_mail", "what_if",
    "report", "ledger", "check_receipt", "check_report",
}  # fmt: skip
PROPOSES = {
    "relay_mail", "propose_reading", "propose_chase", "propose_mail", "propose_change", "propose_project",
    "propose_mandate",
}  # fmt: skip


def sent(home):
    return [parsed(file.read_bytes()) for file in sorted((home / "mail/sent/new").glob("*"))]


def say_yes(home, holding):
    [ask] = [mail for mail in sent(home) if holding in mail["Subject"]]
    number = next(line[0] for line in text_of(ask).splitlines() if holding in line)
    words = f"{number} yes" if "more)" in ask["Subject"] else "Yes"
    deliver(home / "mail/inbox", write_reply(ask, LEAD, words, datetime.now(UTC), {}).as_bytes())


def test_from_an_empty_home_to_allow_ask_and_deny(tmp_path):
    home, now = tmp_path, datetime.now(UTC)
    (home / "groundwork.toml").write_text(
        f'address = "{ADDRESS}"\ntrusted_authserv_id = "{SERVER}"\nstarters = ["{LEAD}"]\nundo_seconds = 0\n'
    )
    due, late = ((now + timedelta(days=days)).date() for days in (40, 75))
    with connected(over_stdio(home, "-m", "bot", "mcp"), "claude-code") as call:
        tools = call.tools()
        assert {tool.name for tool in tools if tool.annotations.read_only_hint} == READS
        assert {tool.name for tool in tools} == READS | PROPOSES
        assert all(tool.description and tool.output_schema for tool in tools)

        lines = [
            f"Oven Works (vendor) {VENDOR} owes the oven by {due:%d %B %Y}",
            f"Flue consent from Quay Estates (landlord) {LANDLORD} by {due:%d %B %Y}",
            "We fit the kitchen, 2 weeks, after oven and flue consent",
        ]
        assert call("propose_project", name="Corner Bakery", lines=lines)["asked"] == [LEAD]
        assert call("projects")["projects"] == []
        say_yes(home, "Start Corner Bakery")
        before = call("status")
        assert (before["name"], before["sending"]) == ("Corner Bakery", "dry-run")
        oven, consent = (
            next(wait["step"] for wait in before["waits"] if word in wait["title"].lower())
            for word in ("oven", "consent")
        )

        slip = f"Sorry, the oven will now be delivered on {late:%d %B %Y}."
        call("relay_mail", sender=VENDOR, subject="Your oven", text=slip, sent=now.isoformat())
        assert call("status")["finish"] == before["finish"]
        say_yes(home, "[Relayed, unproven] Confirm")
        assert call("status")["finish"] > before["finish"]

        rulings = [
            call("propose_chase", step=oven),
            call("propose_mail", to=LANDLORD, subject="Flue", text="Is there any news?", steps=[consent]),
            call("propose_mail", to=VENDOR, subject="Invoice", text="We will pay the invoice today."),
        ]
        assert [(each["decision"], each["state"], each["clause"]) for each in rulings] == [
            ("allow", "held", "Send status requests to routine parties that we deal with directly."),
            ("ask", "held", "Ask before writing to a binding party or a regulator."),
            ("deny", "denied", "Never pay. No mandate or approval can change this."),
        ]
        proposed = [record["untrusted_body"] for record in call("ledger", type="assistant.")["records"]]
        assert [(each["client"], each["member"]) for each in proposed] == [("claude-code", LEAD)] * 4
    assert set(map(recipient_of, sent(home))) == {LEAD}


def test_beside_a_daemon_it_works_for_the_only_lead_and_leaves_the_mailing_to_the_daemon(tmp_path):
    world = World(tmp_path, datetime.now(UTC))  # It holds the mailbox's lock.
    world.add()
    world.run()
    with connected(over_stdio(world.home, "-m", "bot", "mcp"), mode="legacy") as call:
        assert call("status", project="cafe")["gate"] == world.status()["gate"]
        call("propose_change", command="PAUSE")
        assert "PAUSE?" in [ask["untrusted_title"] for ask in call("pending", project="cafe")["asks"]]
    assert len(sent(world.home)) == len(world.sent)
    world.clock.now = datetime.now(UTC)
    assert any("Proposed by test-client" in text_of(mail) for mail in world.run())
    world.close()


def test_on_a_home_with_nobody_the_tools_say_what_to_do(new_world, assistant):
    with pytest.raises(Refused, match="starters"):
        assistant(new_world(), "")("projects")


def test_it_refuses_to_work_for_an_outsider(world, monkeypatch, capsys):
    monkeypatch.setenv("GROUNDWORK_HOME", str(world.home))
    monkeypatch.setattr("bot.daemon.logs.set_up_logging", lambda *_, **__: None)
    assert main(["mcp", "--as", VENDOR]) == 1
    assert "is on no project" in capsys.readouterr().err


def test_with_two_leads_it_asks_for_whom(world, assistant):
    site = world.folder / "cafe/site.yaml"
    other = site.read_text().replace("key: cafe", "key: shop").replace(LEAD, "boss@owner.example")
    site.write_text(other.replace("Quay Cafe", "Shop"))
    world.add(site=site.parent)
    with pytest.raises(Refused, match=f"--as boss@owner.example or {LEAD}"):
        assistant(world, "")("status", project="cafe")
    assert len(assistant(world, ENGINEER)("projects")["projects"]) == 2
    with pytest.raises(Refused, match="I know no project “shop”"):
        assistant(world, LEAD)("status", project="shop")


def test_without_the_sdk_it_says_how_to_install_it_and_the_rest_works(tmp_path):
    script = """
import importlib, pkgutil, sys, bot.mcp, bot.cli
sys.modules["mcp"] = None
for module in pkgutil.iter_modules(bot.mcp.__path__, "bot.mcp."):
    if module.name != "bot.mcp.server":
        importlib.import_module(module.name)
sys.exit(bot.cli.main(["mcp"]))
"""
    ran = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (1, "")
    assert "pip install" in ran.stderr and "Traceback" not in ran.stderr
    users = [file for file in (ROOT / "bot").rglob("*.py") if "\nfrom mcp" in file.read_text()]
    assert users == [ROOT / "bot/mcp/server.py"]


def test_the_hook_answers_claude_code(world):
    event = {"tool_name": "mcp__gmail__send_email", "tool_input": {"to": [f"Désk <{VENDOR}>"]}}
    server = over_stdio(world.home, "-m", "bot", "mcp", "--guard")
    ran = subprocess.run(
        [server.command, *server.args], env=server.env, input=json.dumps(event).encode(), capture_output=True
    )
    assert json.loads(ran.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_trial_needs_no_settings_and_leaves_room_for_init(tmp_path):
    due = datetime.now(UTC) + timedelta(days=40)
    with connected(over_stdio(tmp_path, "-m", "bot", "mcp", "--as", LEAD)) as call:
        lines = [f"Town Hall (authority) desk@hall.example owes the stamp by {due:%d %B %Y}"]
        asked = call("propose_project", name="Corner Bakery", lines=lines)
        assert "- Town Hall: desk@hall.example; regulator" in asked["ask"]["untrusted_card"]
        assert "only lands in the folder mail/sent" in asked["next"]
        for holding in ("Start Corner Bakery", "Did you write this"):
            [ask] = [mail for mail in sent(tmp_path) if holding in mail["Subject"]]
            reply = f"From: {LEAD}\nTo: {ask['From']}\nSubject: Re: {ask['Subject']}\n\nYES\n"
            deliver(tmp_path / "mail/inbox", reply.encode())
            call("projects")
        assert "I am starting Corner Bakery" in text_of(sent(tmp_path)[-1])
    assert not (tmp_path / "groundwork.toml").exists()


def test_a_trial_with_nobody_named_is_not_told_to_write_settings(tmp_path):
    with open_app(tmp_path) as app, connected(Server(app)) as call, pytest.raises(Refused) as refusal:
        call("projects")
    assert "--as" in str(refusal.value) and "groundwork.toml" not in str(refusal.value)


def test_no_tool_drops_an_argument_that_it_does_not_know(world, assistant):
    call = assistant(world)
    for tool in READS | PROPOSES:
        with pytest.raises(Refused, match="takes no “cc”"):
            call(tool, cc=VENDOR)
    with pytest.raises(Refused, match="latest"):
        call("propose_reading", mail=1, news=[{"kind": "done", "quote": "Done.", "latest": "2027-03-01"}])
