import pytest

from bot.planner.reports import Line, check_report

TYPES = [("action.recorded", 1), ("action.sent", 2), ("action.sent", 3), ("action.bounced", 3)]
RECORDS = [
    {"seq": seq, "at": "2027-03-15T09:00:00Z", "type": kind, "body": {"action": action, "to": "jo@x.example"}}
    for seq, (kind, action) in enumerate(TYPES, 1)
] + [{"seq": 5, "at": "2027-03-16T09:00:00Z", "type": "fact.read", "body": {"latest": "2027-04-09"}}]


@pytest.mark.parametrize(
    ("text", "cites", "is_true"),
    [
        ("A chase was sent to jo@x.example on 15 Mar 2027.", (2,), True),
        ("A chase was recorded as a dry run and not sent.", (1,), True),
        ("They expect 9 April; it is not yet confirmed.", (5,), True),
        ("A chase was sent.", (1,), False),
        ("I prodded the vendor.", (1,), False),
        ("Both chases were sent, one as a dry run.", (1, 2), False),
        ("A chase was sent.", (3,), False),
        ("A chase was sent.", (9,), False),
        ("All is well.", (), False),
        ("A chase was sent to kim@x.example.", (2,), False),
        ("Three chases were sent.", (2,), False),
        ("They expect 19 Apr 2027.", (5,), False),
        ("9 Apr 2027 is confirmed.", (5,), False),
        ("The fee was paid.", (2,), False),
    ],
)
def test_a_line_may_claim_only_what_it_cites(text, cites, is_true):
    assert (check_report([Line(text, cites)], RECORDS) == ()) == is_true
