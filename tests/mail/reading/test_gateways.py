"""What gateways and mail apps add is removed, and what a person typed never is."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.raw_mail import letter

CAUTION = (
    "CAUTION: This email originated from outside of the organization. Do not click links or open attachments"
    " unless you recognize the sender and know the content is safe."
)
LEARN = "often get email from c@law.example. Learn why this is important at https://aka.example/Learn ]"
PROOFPOINT = (
    "ZjQcmQRYFpfptBannerStart\nThis Message Is From an External Sender\n"
    "This message came from outside your organization.\nZjQcmQRYFpfptBannerEnd"
)
BANNERS = [
    CAUTION,
    CAUTION.replace(" unless", "\nunless"),
    f"[You don't {LEARN}\n\n{CAUTION}",
    f"[Some people who received this message don’t {LEARN}",
    "You don't often get email from c@law.example. Learn why this is important<https://aka.example/Learn>",
    "EXTERNAL EMAIL: Do not click links or open attachments unless you know the content is safe",
    "This message originated outside of your organization.",
    "*** WARNING: This e-mail was sent from outside of Harbour Group. Use caution. ***\n________________",
    "[EXTERNAL]",
    "External Sender - be cautious with links and attachments.",
    PROOFPOINT,
]
SAFE_LINK = (
    "https://nam10.safelinks.protection.outlook.example/?url=https%3A%2F%2Fowner.example%2F&data=05%7C0"
)
ASKED = "On Tue, Mar 9, 2027 at 4:02 PM Groundwork <bot@owner.example> wrote:"
COPIED = "From: Groundwork <bot@owner.example>\nSent: 9 March 2027 16:02\nSubject: Approve?"


@pytest.mark.parametrize("gap", ["\n\n", "\n"])
@pytest.mark.parametrize(
    "words", ["Yes", "pause", "no", "Please see the attachment: oven delivery slips to 19 March.\nJo"]
)
@pytest.mark.parametrize("banner", BANNERS)
def test_banner_goes_and_the_words_below_it_stay(banner, words, gap):
    read = letter(f"{banner}{gap}{words}")
    assert (read.new_text, read.own_text) == (words, words)


@pytest.mark.parametrize("banner", ["This message originated outside of your organization.", "[External]"])
def test_answer_on_the_banner_s_own_line_stays(banner):
    assert letter(f"{banner} Approve\n\n{ASKED}\n> Approve?").own_text == "Approve"


def test_banner_below_the_answer_goes():
    assert letter(f"Yes\n\n{CAUTION}").own_text == "Yes"


@pytest.mark.parametrize(
    "body",
    [
        "External doors arrive on 3 May.",
        "External: 3 May\nInternal: 5 May",
        "Caution.\nYes",
        "This email came from outside counsel, so wait.",
        "Yes\n\nDo not open the letter to them yet.",
        "Yes\n\nExternal",
    ],
)
def test_own_words_that_resemble_a_banner_stay(body):
    assert letter(body).own_text == body


@pytest.mark.parametrize("wrap", [" ", "\n"])
def test_proofpoint_s_preview_does_not_pass_a_quote_off_as_news(wrap):
    preview = f"I will ask. On Tue, Mar 9, 2027 at 4:02 PM Groundwork wrote:{wrap}It comes on 24 March."
    read = letter(f"{preview}\n{PROOFPOINT}\n\nI will ask.\n\n{ASKED}\n> It comes on 24 March.")
    assert (read.new_text, read.own_text) == ("I will ask.", "I will ask.")


def test_words_above_a_quoted_proofpoint_banner_stay():
    assert (
        letter(f"Yes, next week\n{COPIED}\n\nYes or no\n{PROOFPOINT}\nYes or no").own_text == "Yes, next week"
    )


@pytest.mark.parametrize(
    "body",
    [
        f"Approve\n\nGet Outlook for iOS<{SAFE_LINK}>",
        f"ApproveSent from my Galaxy\n-------- Original message --------{COPIED.replace(chr(10), ' ')} Yes?",
        "Approve Sent from my Verizon, Samsung Galaxy smartphone",
        "Approve\n\nSent from Mail for Windows 10",
    ],
)
def test_an_app_s_tagline_goes(body):
    read = letter(body)
    assert (read.new_text, read.own_text) == ("Approve", "Approve")


def test_safe_link_is_unwrapped_and_is_no_typed_text():
    read = letter(f"Yes\n\nAnn Lee\nowner.example<{SAFE_LINK}>")
    assert read.new_text == "Yes\n\nAnn Lee\nowner.example<https://owner.example/>"
    assert read.own_text == "Yes\n\nAnn Lee\nowner.example"


@pytest.mark.parametrize(
    "subject", ["[EXTERNAL] PAUSE", "EXT: PAUSE", "**External Email** [EXT] PAUSE", "PAUSE [External]"]
)
def test_gateway_s_tag_leaves_a_subject_that_may_be_a_command(subject):
    assert letter("", Subject=subject).subject == "PAUSE"


@pytest.mark.parametrize("subject", ["External: paving", "[Quay] PAUSE", "[EXTERNAL] Re: Meter"])
def test_other_subjects_stay_as_they_came(subject):
    assert letter(Subject=subject).subject == subject


PLACES = [
    "Yes\nThanks\n{}",
    "Yes\n\nRegards,\nAnn\n020 7946 0000\n{}",
    "Yes\n\nAnn\nP.S. {}",
    "Yes\n\nSent from my iPhone\n{}",
    "Yes\n\nSent from my iPhone {}",
    "Yes\n-- \nAnn\n{}",
    "Yes\n\nThis email is confidential and for the intended recipient.\n{}",
    CAUTION + "\n{}\nYes",
    f"Yes\n\n{ASKED}\n> Send it?\n\n{{}}",
    f"Yes\n\n{ASKED}\n> Send it?\n{{}}\n> It expires on Friday.",
    f"Yes\n\n{ASKED}\n> {'A long line of the ask that ' * 3}\n{{}}\n> It expires on Friday.",
    f"Yes\n\n{COPIED}\n\n> Send it?\n\n{{}}",
    "Yes\n{} what you wrote:\n> Send it?",
    "Yes\n{} sam@owner.example:\n> Send it?",
    "Yes\n\nOn 3 March 2027, Sam wrote:\n\n{}",
    f"Yes\n{{}}\n{ASKED}\n> Send it?",
]


@settings(max_examples=300, derandomize=True)
@given(
    st.sampled_from(PLACES),
    st.lists(st.sampled_from(["the", "not", "on", "Sam", "DO", "please", "link", "my", "email"]), max_size=3),
    st.sampled_from(["wait", "Hold", "LATER", "friday", "once"]),
)
def test_no_typed_sentence_is_missing_from_the_own_text(place, words, last):
    sentence = " ".join([*words, last])
    assert sentence in letter(place.format(sentence)).own_text


@pytest.mark.parametrize("opening", [f"{COPIED}\n\n> Shall I?", "On 3 March 2027, Sam wrote:"])
def test_a_yes_that_may_be_someone_else_s_is_labelled(opening):
    read = letter(f"{opening}\n\nYES")
    assert read.new_text == ""
    assert read.own_text.split("\n")[-1] == "(with the quoted mail) YES"


@pytest.mark.parametrize(
    "body",
    [
        "Fine.\n-- \nBo\nThe oven slips to 19 March.",
        "Fine.\n\nSent from my iPhone\nOven delayed",
        "Fine.\n\nThis email is only for the intended recipient.\nPS the oven slips",
    ],
)
def test_news_below_a_signature_is_new_text(body):
    assert letter(body).new_text == body
