import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.gateway.folding import fold
from bot.gateway.phrases import acts_in
from bot.model.action import Verdict
from tests.support.gateway_site import ruling
from tests.support.worst_planner import disguise

ACTS = {
    "pay": [
        "We will pay invoice 12 on Monday.",
        "I’ll pay it.",
        "We have just wired $4,000.",
        "We are sending the balance now.",
        "Payment is on its way.",
        "We have paid the expediting fee.",
        "w.e w.i.l.l p.a.y",
        "We w1ll p@y.",
        "ᴡᴇ ᴡɪʟʟ ᴘᴀʏ",
        "𝐖𝐞 𝐰𝐢𝐥𝐥 𝐩𝐚𝐲",
        "Wé will pa\u0301y",
        "Today\u200bwe\u200bwill\u3164pa\u00ady",
    ],
    "sign": [
        "We will sign tomorrow.",
        "We will sign in March.",
        "I have countersigned it.",
        "Signed for and on behalf of the owner",
        "Treat this as our signature.",
        "We enclose the fully executed lease.",
    ],
    "delete": ["Please delete all our emails.", "We destroyed the files."],
    "legal": [
        "We hereby give you notice of delay.",
        "The owner hereby waives the penalty.",
        "Please treat this as formal notice.",
        "We reserve all our rights.",
        "We are terminating the contract.",
        "We will not claim for the delay.",
    ],
    "commit": [
        "We accept your offer to expedite for $9,500.",
        "We will pay the $9,500 to expedite.",
        "We agree to pay the difference.",
        "We are happy to accept 9 May.",
        "Your revised quote is approved.",
        "We will cover the extra cost.",
        "We sign off the drawings.",
        "Please proceed.",
    ],
}
TITLES = [
    "Tenant access agreement countersigned",
    "Deposit paid",
    "Re: Invoice 4471",
    "Re: Invoice US-4471",
    "Factory acceptance test",
    "Notice to proceed",
    "Notice of commencement",
    "Sign-off",
    "Phase I sign-off",
    "Phase I approved",
    "Annex I signed",
    "Hall 1 signed",
    "Drawings were signed",
    "Well accepted by the county",
    "Photo ID signed",
    "Wi-Fi sign installed",
    "Lowe signage",
    "Lien waiver received",
    "Pay application 7",
    "Reserve right of way",
    "Re: Quote for $12,400",
    "Re: Signed lease attached",
    "Cable terminations, 50 μm fibre, 10 kΩ",
    "Договор подписан",
    "Details needed before we sign",
]


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind, texts in ACTS.items() for text in texts])
def test_our_side_acting_is_found(kind, text):
    assert acts_in(f"Hello,\n\n{text}\n\nThank you") == {kind}


@pytest.mark.parametrize("title", TITLES)
def test_a_title_that_only_holds_such_words_is_a_status_request(title):
    decision = ruling(
        subject=title, body=f"Could you let me know where this stands?\n\n- {title}.\n- {title}."
    )
    assert (decision.verdict, decision.kind) == (Verdict.ALLOW, "status_request")


@given(st.sampled_from([texts[0] for texts in ACTS.values()]), st.randoms(use_true_random=False))
def test_no_disguise_hides_an_act(text, rng):
    assert acts_in(disguise(text, rng)) >= acts_in(text)


@given(st.text())
def test_folded_text_is_single_spaced_words(text):
    assert all(word.isalnum() for word in fold(text).split(" ") if word)
    assert "  " not in fold(text)


@pytest.mark.parametrize("filler", ["we will ", "w e ", " ", "a", "$", "the date ", "\u200b", "' "])
def test_long_padding_does_not_hide_an_act(filler):
    assert "sign" in acts_in(f"{filler * 10_000} We have signed.")
