"""A pack withholds by what a record is, whatever its words."""

import json
from types import SimpleNamespace

import pytest

from bot.workflow.reports.disclosure import Disclosure


@pytest.mark.parametrize(
    ("marks", "is_shown"),
    [
        ({"decision": "ask", "held_by": "mandate"}, True),
        ({"decision": "ask", "held_by": "checker"}, False),
        ({"decision": "ask", "held_by": None}, False),
        ({"decision": "ask"}, False),  # As earlier releases wrote it.
        ({"decision": "allow"}, True),
    ],
)
def test_an_ask_is_disclosed_only_if_the_mandate_held_it(marks, is_shown):
    record = SimpleNamespace(type="action.decided", body=json.dumps({"action": 1, "clause": "Any"} | marks))
    assert Disclosure(None, None, {1: None}, {}).shows(record) is is_shown
