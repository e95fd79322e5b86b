"""Untidy office mail, in which most dates are not about the step and most "please" asks for nothing."""

import pytest

from tests.support.labelled_mail import labels_of, letter, reader_of

READER = reader_of(
    {
        "turbine": ["Turbine delivery", "works", "04-02", "PO 5150"],
        "study": ["Interconnection study", "utility", "03-26"],
        "contract": ["Gas supply agreement signed", "pipeline", "03-19"],
    }
)
TURBINE, STUDY, CONTRACT = (
    ("works", "Turbine"),
    ("utility", "RE: study"),
    ("pipeline", "Gas supply agreement"),
)


@pytest.mark.parametrize(
    ("sender", "body"),
    [
        (
            STUDY,
            "March 12, 2027\n\nDear Mr. Ames:\n\nWe write about the study.\n\nIt is in hand.\n\nYours truly",
        ),
        (STUDY, "This follows up on the voicemail I left this afternoon regarding the study."),
        (STUDY, "I will call you tomorrow about the study."),
        (STUDY, "Let's get together on March 23 to go over the study."),
        (STUDY, "We are scheduled to sit down with their engineers on the study next Tuesday at 10."),
        (STUDY, "I will be in Houston March 22 and 23."),
        (STUDY, "The study takes 3 to 5 weeks, and the review another 4 to 6."),
        (STUDY, "The study will take 3 to 5 weeks and the review will be another 4 to 6 weeks."),
        (STUDY, "The study assumes an in-service date of April 1."),
        (STUDY, "Rick is going to look at the study tomorrow."),
        (STUDY, "I should know more about the study on Friday."),
        (STUDY, "Please call me if you have questions."),
        (STUDY, "Please email me with any questions or comments."),
        (STUDY, "Please forward this to anyone I have missed."),
        (STUDY, "Please give me a call when you get a chance."),
        (STUDY, "Let me know if you need anything else on the study."),
        (STUDY, "I need to run, kid's got a game."),
        (TURBINE, "For an extra $250,000 we can deliver the turbine two weeks earlier."),
        (TURBINE, "They have offered to pull the turbine in by two weeks for a premium."),
        (TURBINE, "We can recover two weeks on the turbine with a second shift."),
        (TURBINE, "The turbine team will be at the plant on March 30."),
        (TURBINE, "Our option on the turbine runs out March 31."),
        (TURBINE, "The board will take up the turbine purchase on April 5."),
        (TURBINE, "30 of the 84 will be delivered on April 2, the rest later."),
        (TURBINE, "The turbine will not arrive before April 20."),
        (CONTRACT, "Attached is a redline of the agreement reflecting our discussion this morning."),
        (CONTRACT, "I will circulate a revised draft of the agreement tomorrow."),
        (CONTRACT, "I have finished my review of the agreement and have a few comments."),
        (CONTRACT, "Gas will flow under the agreement beginning April 1."),
        (CONTRACT, "I'm tied up until Thursday but will turn to the agreement then."),
        (CONTRACT, "Kay has approved the form of the agreement."),
        (CONTRACT, "Conference call re the agreement is set for Monday, 2:00 CST."),
        (CONTRACT, "If you received this in error please send it back and delete all copies."),
    ],
)
def test_a_stray_date_an_offer_or_a_courtesy_is_no_fact(sender, body):
    assert labels_of(READER.read(letter(*sender, body))) == set()


@pytest.mark.parametrize(
    ("sender", "body", "label"),
    [
        (
            STUDY,
            "Talked to Bill. The study will be complete by March 31. Call w/ questions.",
            "expected study 03-31",
        ),
        (STUDY, "As I said in my voicemail, we expect to finish the study April 9.", "expected study 04-09"),
        (STUDY, "fyi - study should be done end of next week", "expected study 03-19"),
        (
            STUDY,
            "Please send me the one-line diagram by Friday. Call if you have questions.",
            "request provide 03-12",
        ),
        (TURBINE, "Per our call, turbine delivery has slipped to April 16.", "expected turbine 04-16"),
        (TURBINE, "The turbine was delivered to the site yesterday.", "done turbine 03-09"),
        (
            CONTRACT,
            "Good news, the agreement was executed this morning. Thanks to all.",
            "done contract 03-10",
        ),
        (CONTRACT, "Please sign both originals and return them to me.", "request sign -"),
    ],
)
def test_plain_news_is_still_found(sender, body, label):
    assert labels_of(READER.read(letter(*sender, body))) == {label}
