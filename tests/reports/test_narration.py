"""Ledger records as sentences."""

import pytest

from bot.workflow.reports.narration import WORDINGS, sentence
from tests.support.world import LEAD, VENDOR


@pytest.mark.parametrize(
    ("kind", "body", "words"),
    [
        (
            "hold.set",
            {"by": "Al", "title": "Oven", "kind": "snoozed", "until": "2027-03-12"},
            "Al held back the chasing of Oven (snoozed) until 12 Mar 2027.",
        ),
        ("contact.absent", {"address": "Al", "reason": "has left", "back": None}, "Al has left."),
        ("note", {"by": None, "text": "[a] {b}"}, "A member noted: “[a] {b}”"),
        ("action.sent", {}, "Action sent."),
        ("some.later_type", {"after": ["oven"]}, "Some later type."),
    ],
)
def test_any_record_gives_a_sentence(kind, body, words):
    assert sentence(kind, body) == words


def bare_name(kind):
    return kind.replace(".", " ").replace("_", " ").capitalize() + "."


def test_all_that_a_projects_life_records_has_words_of_its_own(live):
    live.reply(live.ask("Chase Town Hall?"), "yes")
    live.mail(VENDOR, "The oven will now be delivered on 23 April.", subject="PO 4410")
    for command in (
        "SNOOZE permit",
        "EXPECT oven 30 April",
        "NOTE hm",
        "PAUSE",
        "RESUME",
        "EVIDENCE",
        "DRY RUN",
    ):
        live.mail(LEAD, command)
    live.days(4)
    live.mail(LEAD, "ARCHIVE cafe")
    for row in live.ledger(project="cafe"):
        assert WORDINGS[row["type"]].for_team
        assert sentence(row["type"], {"title": "Oven"} | row["body"]) != bare_name(row["type"])
