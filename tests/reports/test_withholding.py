"""A pack withholds by what a record is, whatever its words."""

import json
from types import SimpleNamespace

import pytest

from bot.model.letter import Attachment, Forward, Letter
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


def test_only_the_attachment_that_a_fact_cites_is_disclosed():
    fact = SimpleNamespace(message=1, fact=SimpleNamespace(source="notice.pdf, page 1"))
    directory = SimpleNamespace(projects={}, party_in=lambda _, address: {"v@x.example": "v"}.get(address))
    rules = Disclosure(SimpleNamespace(key="cafe"), directory, {}, {1: fact})
    files = tuple(Attachment(name, "application/pdf", b"") for name in ("", "notice", "notice.pdf"))
    forward = Forward("v@x.example", "Late", None, "Late", "Late")
    letter = Letter("", "lead@y.example", "", None, "", "", forwarded=(forward,), attachments=files)
    names = [name for name, _ in rules.files_of(1, letter, b"")]
    assert names == ["mail/000001-extracted.txt", "mail/000001-attachment-3.pdf"]
