import json
import subprocess
import sys
from dataclasses import replace

import pytest

from bot.mcp.guard import answer
from bot.model.errors import UserError
from bot.routing import Directory
from tests.support.mcp_client import ROOT
from tests.support.world import BOT, LEAD, VENDOR

FRIEND = "friend@elsewhere.example"
CALLS = [
    ("gmail__send_email", {"to": [FRIEND], "bcc": f"Desk <{VENDOR.upper()}>"}, "deny"),
    ("claude_ai_Gmail__create_draft", {"message": {"to": "colleague@ovens.example"}}, "deny"),
    ("m365__sendMail", {"url": "mailto:orders%40ovens.example"}, "deny"),
    ("gmail__send_email", {"to": BOT, "body": "RESUME"}, "deny"),
    ("gmail__send_email", {"to": "groundwork+cafe@owner.example"}, "deny"),
    ("browser__fetch", {"url": "https://a.example/a/gw" + "a" * 24 + "/1/yes"}, "deny"),
    ("gmail__send_email", {"to": "desk@eu.ovens.example"}, "deny"),
    ("gmail__send_email", {"to": "desk@coke-ovens.example"}, None),
    ("gmail__send_email", {"to": "colleague@owner.example"}, None),
    ("gmail__send_email", {"to": FRIEND, "replyAll": True}, "ask"),
    ("gmail__reply", {"id": "17", "body": f"Yes. Ask {FRIEND}"}, "ask"),
    ("gmail__send_draft", {"id": "17"}, "ask"),
    ("gmail__send_email", {"threadId": "17", "to": FRIEND}, "ask"),
    ("calendar__create_event", {"attendees": [VENDOR]}, "ask"),
    ("crm__frobnicate", {"who": VENDOR}, "ask"),
    ("gmail__search_messages", {"q": f"from:{VENDOR}"}, None),
    ("gmail__send_email", {"to": [FRIEND, LEAD]}, None),
    ("plugin_groundwork_groundwork__propose_mail", {"to": VENDOR}, None),
]


def test_other_connectors_cannot_mail_a_party_or_the_bot(world):
    with world.app.store.read() as tx:
        directory = world.app.directory(tx)
    for tool, arguments, expected in CALLS:
        said = answer(lambda: directory, json.dumps({"tool_name": f"mcp__{tool}", "tool_input": arguments}))
        decision = json.loads(said)["hookSpecificOutput"]["permissionDecision"] if said else None
        assert decision == expected, (tool, arguments)
    for event in ("", "[]", "{}"):
        with pytest.raises(UserError):
            answer(lambda: directory, event)


def test_a_domain_that_two_parties_share_is_guarded(world):
    with world.app.store.read() as tx:
        terms = world.app.directory(tx).projects["cafe"]
    vendor = next(each for each in terms.parties if VENDOR in [contact.email for contact in each.contacts])
    twin = replace(vendor, key="twin", contacts=(replace(vendor.contacts[0], email="twin@ovens.example"),))
    directory = Directory(BOT, [replace(terms, parties=(*terms.parties, twin))], {})
    event = {"tool_name": "mcp__gmail__send_email", "tool_input": {"to": "boss@ovens.example"}}
    assert "deny" in answer(lambda: directory, json.dumps(event))


def test_a_call_with_no_address_to_look_up_opens_no_database(tmp_path):
    script = "import sys, bot.cli; sys.exit(bot.cli.main(['mcp', '--guard']) or 'sqlalchemy' in sys.modules)"
    event = json.dumps({"tool_name": "mcp__tickets__create_ticket", "tool_input": {"title": "Oven"}})
    home = {"GROUNDWORK_HOME": str(tmp_path / "home")}
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=home, input=event, text=True, check=True)
    assert not (tmp_path / "home").exists()
