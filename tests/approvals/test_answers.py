import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.approvals.answers import Verb, parse_answers


def short(text):
    return [(a.number, a.verb.value, a.words) for a in parse_answers(text)]


@pytest.mark.parametrize(
    "text",
    [
        "YES",
        "yes",
        "Yes please",
        "Yes, thanks!",
        "ok",
        "Approved.",
        "Go ahead",
        "*Yes*",
        "\n yes\n\nThanks,\nPat",
    ],
)
def test_a_plain_yes_is_a_yes(text):
    assert short(text) == [(None, "yes", "")]


@pytest.mark.parametrize(
    "text",
    [
        "Yes, but soften it",
        "yes if they have not called",
        "Yes?",
        "OK tomorrow",
        "Yes\nbut take out the last line",
        "Yes.\n\nActually, wait until Friday.",
        "Yes, do not send",
        "Yes and no",
    ],
)
def test_a_yes_with_more_to_it_is_qualified(text):
    assert [answer.verb for answer in parse_answers(text)] == [Verb.QUALIFIED]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Yesterday they called",
        "> yes",
        "Sent from my phone",
        "No problem",
        "Note this",
        "N/A",
        "12/3",
        "Done with it all now",
    ],
)
def test_other_words_are_no_answer(text):
    assert parse_answers(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No, I rang them", [(None, "no", "I rang them")]),
        ("later friday", [(None, "later", "friday")]),
        ("LATER 12 March", [(None, "later", "12 March")]),
        ("Already done", [(None, "done", "")]),
        ("sent", [(None, "sent", "")]),
        ("2", [(2, "pick", "")]),
        ("1 yes, 2 no", [(1, "yes", ""), (2, "no", "")]),
        ("1 yes 2 no", [(1, "yes", ""), (2, "no", "")]),
        ("1: Yes; 2: no, too soon", [(1, "yes", ""), (2, "no", "too soon")]),
        ("1. yes\n2. no\n\nThanks", [(1, "yes", ""), (2, "no", "")]),
        ("1, 3 yes, 2 no", [(1, "yes", ""), (3, "yes", ""), (2, "no", "")]),
        ("yes 1 and 2", [(1, "yes", ""), (2, "yes", "")]),
        ("yes 1, no 2", [(1, "yes", ""), (2, "no", "")]),
        ("2 is 12 March", [(2, "is", "12 March")]),
        ("2 is March 12, 1 yes", [(2, "is", "March 12"), (1, "yes", "")]),
        ("1 yes, 2 is 3/12", [(1, "yes", ""), (2, "is", "3/12")]),
        ("EDIT\nHello,\n\nAny news?", [(None, "edit", "Hello,\n\nAny news?")]),
        ("2 edit: Any news? 1 yes", [(2, "edit", "Any news? 1 yes")]),
        ("1 yes\n2 edit\nAny news?", [(1, "yes", ""), (2, "edit", "Any news?")]),
    ],
)
def test_answers_are_read_as_written(text, expected):
    assert short(text) == expected


def test_yes_all_is_marked():
    assert [(a.verb, a.to_all) for a in parse_answers("Yes to all, thanks")] == [(Verb.YES, True)]
    assert [a.verb for a in parse_answers("yes all but 2")] == [Verb.QUALIFIED]


@given(st.text(), st.sampled_from([">", "Hello from Rome", "They wrote:", "Re"]))
def test_only_the_first_line_can_answer(text, first_line):
    assert parse_answers(f"{first_line}\nyes\n{text}") == []


@given(
    st.dictionaries(st.integers(1, 20), st.sampled_from(["yes", "no", "later", "sent"]), min_size=1),
    st.sampled_from([", ", "; ", "\n"]),
)
def test_any_list_of_numbered_answers_is_read_back(answers, joint):
    text = joint.join(f"{number} {verb}" for number, verb in answers.items())
    assert short(text) == [(number, verb, "") for number, verb in answers.items()]


@given(st.text(alphabet="0123456789 ,;.\nyesnoditl#&"))
def test_a_yes_needs_the_word(text):
    assert "y" in text or all(answer.verb is not Verb.YES for answer in parse_answers(text))
