import pytest

from tests.support.labelled_mail import labels_of, letter, reader_of

READER = reader_of(
    {
        "oven": ["Deck oven delivery", "works", "03-24"],
        "occupancy": ["Certificate of occupancy", "town", "07-09"],
        "test": ["Hood inspection", "works", "03-24"],
    }
)


@pytest.mark.parametrize(
    ("sender", "subject", "words"),
    [
        (
            "works",
            "Deck oven delivery",
            "Ticket 4411 was updated.\n\nPriority: High\nStatus: Open\ndone ratio: 30",
        ),
        ("works", "Deck oven delivery", "Done percentage: 10"),
        ("stranger", "Certificates", "The wiki page describes how to create self-signed certificates."),
        ("town", "Certificates", "The wiki page describes how to create self-signed certificates."),
        ("stranger", "Offer", "Buy pre-approved certificates online."),
    ],
)
def test_a_word_that_describes_a_noun_finishes_nothing(sender, subject, words):
    assert labels_of(READER.read(letter(sender, subject, words))) == set()


@pytest.mark.parametrize(
    ("sender", "words", "step"),
    [
        ("works", "Hood passed inspection.", "test"),
        ("works", "Oven delivered safely.", "oven"),
        ("portal", "Certificate of occupancy issued.", "occupancy"),
    ],
)
def test_a_headline_still_does(sender, words, step):
    assert labels_of(READER.read(letter(sender, "", words))) == {f"done {step} 03-10"}
