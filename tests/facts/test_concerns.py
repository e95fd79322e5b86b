"""What a party says that is no plain date: trouble, a wait on us, a stop, a bound, or something unclear."""

from dataclasses import replace
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.facts import FactReader, quote_is_in
from bot.facts.concerns import MAX_QUOTE, MAX_SENTENCES
from bot.model.fact import FactKind
from bot.model.letter import Attachment, Forward, Kind
from bot.model.project import Contact, Member, Party, Project
from bot.model.schedule import Schedule, Status, Step
from tests.support.labelled_mail import letter, reader_of
from tests.support.situations import facts_of, letter_of, verdicts
from tests.support.train_wording import mails

READER = reader_of(
    {
        "doors": ["Doors delivered", "joiner", "04-02"],
        "pump": ["Pump delivery", "works", "04-02"],
        "tank": ["Tank delivery", "works", "04-16"],
    }
)
HOLD = "We are on credit hold."


def read(body, party="joiner", subject="Update", thread=(), **fields):
    mail = letter(party, subject, body, **fields)
    facts = READER.read(mail, thread)
    assert all(quote_is_in(fact.quote, mail) for fact in facts)
    return facts


def kinds(body, **fields):
    return [str(fact.kind) for fact in read(body, **fields)]


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (HOLD, "blocked"),
        ("Our supplier has stopped production and cannot give us a date.", "blocked"),
        ("Ball's in your court.", "waiting"),
        ("Do not email me again.", "stop"),
        ("Please stop sending me these reminders.", "stop"),
        ("You have the wrong person.", "stop"),
        ("All on track.", "on_track"),
        ("Yes, still on schedule, no problems.", "on_track"),
        ("Here is the final report.", "unclear"),
        ("Die Lieferung verzögert sich leider erheblich.", "unclear"),
    ],
)
def test_words_without_a_date(body, kind):
    (fact,) = read(body)
    assert (fact.kind, fact.step, fact.quote) == (kind, None if kind == "stop" else "doors", body)


@pytest.mark.parametrize(
    "body",
    [
        "Thanks, got it.",
        "Call me if you have questions.",
        "Read our spring newsletter. To stop receiving these emails, unsubscribe here.",
    ],
)
def test_courtesy_and_circulars_yield_nothing(body):
    assert read(body) == ()


@pytest.mark.parametrize(
    ("body", "earliest", "why"),
    [
        ("The doors ship on April 5.", date(2027, 4, 5), "ship date"),
        ("They ship April 1. Transit is 5 to 7 days.", date(2027, 4, 6), "ship date plus transit"),
        ("The doors will not arrive before April 20.", date(2027, 4, 20), "not before"),
        ("April 20 at the earliest.", date(2027, 4, 20), "not before"),
        ("30 of the 84 on 2 April, the rest later.", date(2027, 4, 2), "partial delivery"),
        ("Half on 2 April and the rest on 30 April.", date(2027, 4, 30), "partial delivery"),
        ("Lead time is six weeks from receipt of the order.", date(2027, 4, 21), "lead time from an event"),
        (
            "We survey on March 30. Fitting is 2 weeks after the survey.",
            date(2027, 4, 13),
            "lead time from an event",
        ),
    ],
)
def test_a_bound_is_never_a_promise(body, earliest, why):
    (fact,) = read(body)
    assert (fact.kind, fact.step, fact.earliest, fact.hedge) == ("not_before", "doors", earliest, why)


@pytest.mark.parametrize(
    "body",
    [
        "On track for 2 April provided you send the drawings.",
        "The doors arrive 2 April, subject to the glass turning up.",
        "The doors arrive 2 April. The hinges will follow in June.",
        "All on track. Lovely weather here. One small thing, the factory has gone into liquidation.",
        "Thanks. " * MAX_SENTENCES + HOLD,
    ],
)
def test_reassurance_that_is_undercut_is_shown(body):
    assert set(kinds(body)) - {"expected", "on_track"}
    assert "on_track" not in kinds(body)


@pytest.mark.parametrize("body", ["The doors will arrive on 2 April.", "Sorry, the doors slip to 20 April."])
def test_a_date_that_is_the_whole_mail_stands_alone(body):
    assert kinds(body) == ["expected"]


@pytest.mark.parametrize(
    "body", ["UNSUBSCRIBE", "Take my address off, please.", "Wrong person.", "Kindly end these reminders."]
)
def test_a_stop_needs_no_set_phrase(body):
    assert kinds(body) == ["stop"]


@pytest.mark.parametrize(
    "body",
    [
        "We had to stop work on the doors.",
        "We will remove the old doors first.",
        "I did not get your email.",
        "Sorry, I sent that to the wrong person.",
        "Please send the drawings to my other address.",
        "Stop work immediately.",
        "Please do not contact the landlord yet.",
        "Please email me the list.",
        "Please use this address from now on.",
        "Take us off hold please.",
        "Please do not contact the landlord about this yet, as I have not sent him my email.",
        "No more delays, I promise.",
    ],
)
def test_the_words_of_a_stop_are_not_enough(body):
    assert "stop" not in kinds(body)


def test_thanks_in_a_reply_about_the_step_yield_nothing():
    assert kinds("Thanks, got it.", subject="Re: Doors") == []


def test_trouble_that_is_over_differs_from_trouble_that_follows_the_promise():
    over = "The saw broke, but it is repaired. The doors will still arrive on 2 April as planned."
    news = "The doors will still arrive on 2 April as planned. But the saw broke, and we cannot repair it."
    assert kinds(over) == ["expected"]
    assert set(kinds(news)) & {"blocked", "unclear"}


def test_a_signature_is_no_news_of_another_wait_but_a_bare_status_is():
    assert kinds("The pump slips to 20 April.\n\nTank Division", party="works") == ["expected"]
    assert len(read("The pump slips to 20 April.\n\nTank On Hold", "works")) == 2


def test_trouble_with_one_wait_is_not_hidden_by_a_date_for_another():
    facts = read("The pump slips to 20 April. The tank failed its test and is on hold.", "works")
    assert [fact.step for fact in facts] == ["pump", "tank"]


def test_the_step_is_the_one_named_else_the_threads_else_any_of_the_partys():
    assert read("The tank is on hold.", "works", thread=["pump"])[0].step == "tank"
    assert read(HOLD, "works", thread=["pump"])[0].step == "pump"
    assert [(fact.step, fact.candidates) for fact in read(HOLD, "works")] == [(None, ("pump", "tank"))]


def test_a_go_between_speaks_for_the_waits_behind_it_until_they_are_done():
    agent = Party("agent", "Agent", contacts=(Contact("A", "desk@agent.example"),))
    parties = (agent, Party("mill", "Mill", reached_via="agent"))
    project = Project("job", "Alder Yard", (Member("Lead", "desk@us.example"),), parties)
    step = Step("steel", "Steel delivery", "mill", planned_finish=datetime(2027, 4, 2))

    def said(step, body):
        facts = FactReader(project, Schedule("job", (step,))).read(letter("agent", "Update", body))
        return [(fact.kind, fact.step) for fact in facts]

    assert said(step, HOLD) == [("blocked", "steel")]
    assert said(replace(step, status=Status.DONE), HOLD) == []
    assert said(replace(step, status=Status.DONE), "Do not email me again.") == [("stop", None)]


def test_a_request_has_a_step_only_where_the_step_waits_for_it():
    (held,) = read("Please sign the order. We cannot start until we have it.")
    (plain,) = read("Please send me your tax form.")
    assert [(fact.kind, fact.step) for fact in (held, plain)] == [("request", "doors"), ("request", None)]


def test_members_strangers_bounces_and_receipts_raise_no_concern():
    assert read(HOLD, "us", "Doors") == read(HOLD, "nobody") == ()
    assert read(HOLD, kind=Kind.BOUNCE) == read(HOLD, kind=Kind.RECEIPT) == ()


def test_an_author_inside_a_forward_is_heard():
    forward = Forward("desk@joiner.example", "Update", datetime(2027, 3, 9), HOLD, HOLD)
    (fact,) = read("FYI", "us", forwarded=(forward,))
    assert (fact.kind, fact.author) == ("blocked", "desk@joiner.example")


def test_news_is_heard_in_a_robots_reply_a_postscript_a_file_and_a_bare_subject():
    signed = f"Thanks.\n-- \nJo\nPS {HOLD}"
    notice = Attachment("notice.pdf", "application/pdf", b"", (HOLD,))
    assert kinds("Status: On hold", kind=Kind.AUTO_REPLY) == ["blocked"]
    assert HOLD in read("Thanks.", text=signed, own_text=signed)[0].quote
    assert read("Thanks.", attachments=(notice,))[0].source == "notice.pdf, page 1"
    assert kinds("", subject="Order on hold") == ["blocked"]


def test_an_ordinary_absence_needs_nobody():
    body = "I am out of the office until 15 March with limited access to email. I will reply on my return."
    assert kinds(body, kind=Kind.AUTO_REPLY) == ["away"]


def test_the_shipped_weights_fit_the_mail_that_they_were_trained_on():
    """It fails when the features change and nobody trains the model again."""
    results = {"told": [], "held": [], "calm": []}
    for case in mails()[::3]:
        facts = facts_of(case)
        assert all(quote_is_in(fact.quote, letter_of(case)) for fact in facts)
        assert case["label"] == "stop" or FactKind.STOP not in [fact.kind for fact in facts]
        for figure, holds in verdicts(case["label"], facts).items():
            results[figure].append(holds)
    assert all(results["told"])
    assert sum(results["calm"]) > 0.75 * len(results["calm"])


PIECES = [
    HOLD,
    "* ",
    "1. ",
    "\n",
    "\n\n",
    "ships 9 April",
    "999 weeks from receipt of",
    "a|b",
    "?",
    "x" * 700,
    "é",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_words_give_a_short_quote_from_the_mail(body):
    assert all(len(fact.quote) <= MAX_QUOTE for fact in read(body) if fact.kind is FactKind.UNCLEAR)


def test_a_quote_leaves_out_the_greeting_and_the_signature():
    words = "Things are a bit up in the air over here. I will say more when I can."
    [fact] = read(f"Hi Ana,\n\n{words}\n\nBest regards,\nJo Park\nSales Manager")
    assert fact.quote == words
