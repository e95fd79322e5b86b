import json

import pytest

from bot.mcp.guard import answer
from bot.model.errors import UserError
from tests.support.world import BOT, LEAD, VENDOR

FRIEND = "friend@elsewhere.example"
CALLS = [
    ("gmail__send_email", {"to": [FRIEND], "bcc": f"Desk <{VENDOR.upper()}>"}, "deny"),
    ("claude_ai_Gmail__create_draft", {"message": {"to": "colleague@ovens.example"}}, "deny"),
    ("m365__sendMail", {"url": "mailto:orders%40ovens.example"}, "deny"),
    ("gmail__send_email", {"to": BOT, "body": "RESUME"}, "deny"),
    ("gmail__send_email", {"to": "groundwork+cafe@owner.example"}, "deny"),
    ("browser__fetch", {"url": "https://a.example/a/gw" + "a" * 24 + "/1/yes"}, "deny"),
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
        said = answer(directory, json.dumps({"tool_name": f"mcp__{tool}", "tool_input": arguments}))
        decision = json.loads(said)["hookSpecificOutput"]["permissionDecision"] if said else None
        assert decision == expected, (tool, arguments)
    for event in ("", "[]", "{}"):
        with pytest.raises(UserError):
            answer(directory, event)
