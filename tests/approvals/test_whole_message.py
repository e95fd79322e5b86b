"""A yes is the whole message: all else in the mail must be known to be harmless."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.approvals.answers import Verb, parse_answers
from bot.approvals.names import Writer
from tests.support.replies import NOTICE, SIGNATURES, unforeseen_replies

SAM = Writer("sam.okafor@northgate.example", "Samuel Okafor")


def short(text, writer=SAM):
    return [(a.number, a.verb.value, a.words) for a in parse_answers(text, writer)]


def verbs(text):
    return [a.verb for a in parse_answers(text, SAM)]


@pytest.mark.parametrize(
    "text",
    [
        "Looks good, go ahead",
        "Fine by me",
        "No rush, go ahead and send it",
        "No problem - please send",
        "Hi, yes please",
        "Hi Groundwork,\n\nYes, that’s fine. Thanks, Sam",
        "Good morning\nThanks!\nApproved 👍",
        "Sure, thanks so much :)",
        "Yes\nPlease go ahead.\n\nMany thanks\nSO",
        "Yes\n-Sam",
        "Yes\n\nAnn Lee\nowner.example",
        *(f"Yes\n\n{signature}" for signature in SIGNATURES),
    ],
)
def test_a_yes_among_harmless_words_is_a_yes(text):
    assert short(text) == [(None, "yes", "")]


@pytest.mark.parametrize(
    "rest",
    [
        "I will call them myself, no need to write.",
        "Once I have spoken to Sam.",
        "Send it on Friday please.",
        "Thanks\nSam\nCall Me First",
        "Thanks,\nTomorrow",
        "Thanks\nSam First",
        "Sam Disagrees",
        "Thanks\nSam\n\nP.S. leave out the last line",
        "Sam\nAsk The Project Manager",
        "Sam\nCheck With Acme Ltd",
        "Sam\nProject Manager\nWait For Acme Ltd",
        "Sam\nProject Manager\nkim@elsewhere.example",
        "Sam\nPending Director Approval",
        "Sam\nCall 617 555 0100",
        "Sam\n12 March",
        "Sam\n2027-03-12",
        "Sam\n12 Quay Street\nBoston, MA 02110\nSoften Wording",
        "Sam\nother@town.example",
        "617 555 0100",
        "Legal",
        "This is confidential.",
        "Thanks\nBill Them",
        "This is confidential, so do not send it to them.",
        "This email is confidential so hold it",
        f"Sam\n\n{NOTICE} Ring them first.",
        f"Sam\n\n{NOTICE}\nring them instead",
        f"the other address\n{NOTICE}",
        "Pas avant vendredi",
        "👎",
        "?",
        "No",
        "\n" * 300 + "on Friday",
    ],
)
def test_a_yes_above_anything_else_is_in_doubt(rest):
    [answer] = parse_answers(f"Yes\n{rest}", SAM)
    assert answer.verb is Verb.QUALIFIED
    assert answer.words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi,\n\n1 yes, 2 no\n\nThanks,\nSam", [(1, "yes", ""), (2, "no", "")]),
        ("2 no\nI called them\n1 yes", [(2, "no", "I called them"), (1, "yes", "")]),
        (
            "1 no\n\nwrong contact\n\n3 done\n2 ok",
            [(1, "no", "wrong contact"), (3, "done", ""), (2, "yes", "")],
        ),
        ("1 no, it's 23 April", [(1, "is", "23 April")]),
        ("2 wrong - should be 23 April, 1 yes", [(2, "is", "23 April"), (1, "yes", "")]),
        ("1 no\nThe date is 23 April.\nThanks", [(1, "is", "23 April")]),
        ("No they said 4/23", [(None, "is", "4/23")]),
        ("1 and 2 are done", [(1, "done", ""), (2, "done", "")]),
        ("1 is approved, 2 looks good", [(1, "yes", ""), (2, "yes", "")]),
        ("Yes to 1 and no to 2", [(1, "yes", ""), (2, "no", "")]),
        ("NO vendor rang me", [(None, "no", "vendor rang me")]),
        ("no I'll send it myself", [(None, "no", "I'll send it myself")]),
        ("No, don't send it", [(None, "no", "don't send it")]),
        ("No thanks", [(None, "no", "")]),
        ("Later, next week please", [(None, "later", "next week please")]),
        ("later in 3 days", [(None, "later", "in 3 days")]),
        ("2 edit\n\nThanks,\nSam", [(2, "edit", "")]),
        (f"EDIT\n\n{SIGNATURES[0]}", [(None, "edit", "")]),
        (f"edit\nAny news?\n\nThanks,\nSam\n\n{NOTICE}", [(None, "edit", "Any news?\n\nThanks,\nSam")]),
        ("2 edit\nAny news?\n1 yes", [(2, "edit", "Any news?"), (1, "yes", "")]),
        ("2 edit\nTwo things:\n1. No word yet", [(2, "edit", "Two things:\n1. No word yet")]),
    ],
)
def test_every_answer_is_read(text, expected):
    assert short(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "No idea",
        "No need to ask, just send it",
        "NO RUSH ON THIS ONE",
        "No, go ahead",
        "No\nActually, yes",
        "No to all but 2",
        "No?",
        "2 no, 1 maybe",
        "2 no\n1 maybe",
        "1 done if it came",
        "Done\nexcept for the stamp",
        "Sent\nto the wrong person",
        "Later if they have not called by Friday",
        "1 is not 12 March",
        "1 is 12 March if it ships",
        "2\nor maybe the other",
        "Edit the last line out",
    ],
)
def test_an_answer_that_drops_or_confirms_fails_closed_too(text):
    assert verbs(text) == [Verb.QUALIFIED]


@pytest.mark.parametrize(
    "text",
    [
        "1 yes, 2 no\nI will call them",
        "1 yes, 2 no. Once I have spoken to Sam.",
        "1 yes\n2 no, I want the first to go on Friday",
        "1 yes\nafter lunch\n2 no",
    ],
)
def test_a_remark_beside_a_no_may_be_about_the_yes(text):
    assert verbs(text) == [Verb.QUALIFIED, Verb.NO]


def test_a_signature_is_known_by_the_members_own_name():
    text = "Yes\n\nXiomara Quist\nProject Manager"
    assert short(text, Writer("xq@owner.example", "Xiomara Quist")) == [(None, "yes", "")]
    assert verbs(text) == [Verb.QUALIFIED]


@given(unforeseen_replies())
def test_a_yes_with_any_unforeseen_sentence_is_never_a_yes(text):
    assert Verb.YES not in verbs(text)


@given(unforeseen_replies())
def test_nor_is_it_from_a_member_who_signs_with_another_name(text):
    assert Verb.YES not in [a.verb for a in parse_answers(text, Writer("lead@owner.example", "Project lead"))]


@given(st.text())
def test_any_text_is_read_without_an_error(text):
    assert len(parse_answers(f"Yes\nSam\n{text}", SAM)) == 1
