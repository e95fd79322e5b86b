"""A company's footer may stand beside a yes, but nothing that is only worded like one."""

from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.approvals.answers import Verb, parse_answers
from bot.approvals.names import Writer

SAM = Writer("sam@northgate.example", "Sam Okafor")
STOCK = files("bot.approvals").joinpath("footers.txt").read_text(encoding="utf-8").splitlines()[2:]
CATCHES = (
    "please check with legal before sending",
    "call me before sending",
    "legal should review it first",
    "do not send this email",
    "it is subject to the client's permission",
    "the draft is not authorised",
    "please copy the manager",
    "it should be sent on Monday",
    "hold it",
    "ask me first",
    "the recipient is wrong",
)


def is_yes(footer):
    return [each.verb for each in parse_answers(f"Yes\n\nSam\n\n{footer}", SAM)] == [Verb.YES]


@pytest.mark.parametrize(
    "footer",
    [
        "This message and any files are private and intended exclusively for the addressee(s).",
        "WIRE FRAUD ALERT: We will never change our banking details by e-mail.",
        "This e-mail has been scanned for malware by Northgate Ltd.",
        "Northgate is registered in Scotland, No. SC123456. Registered office: 4 Mill Lane, Glasgow.",
        "I acknowledge the Wurundjeri people of the Kulin Nation as the Traditional Custodians of the\n"
        "lands on which I work.",
    ],
)
def test_a_footer_in_another_wording_is_passed_over(footer):
    assert is_yes(footer)


@pytest.mark.parametrize("catch", CATCHES)
def test_a_catch_worded_like_a_footer_is_no_footer(catch):
    assert not is_yes(f"This email is confidential, {catch}")


@pytest.mark.parametrize(
    "retraction",
    [
        "This email was sent in error.",
        "This message is sent in error, please delete it.",
        "Please disregard this email.",
        "Please delete the attachments from this email.",
        "This email is not for the named recipient.",
    ],
)
def test_a_retraction_in_a_footers_words_is_no_footer(retraction):
    assert not is_yes(retraction)


@given(
    st.sampled_from(STOCK), st.sampled_from(CATCHES), st.sampled_from([", ", " and ", ". "]), st.booleans()
)
def test_nor_is_a_stock_sentence_with_a_catch_at_either_end(sentence, catch, joint, is_ahead):
    parts = [sentence.rstrip("."), catch]
    assert not is_yes(joint.join(reversed(parts) if is_ahead else parts) + ".")
