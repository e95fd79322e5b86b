"""What code makes of each kind of statement, and of those that fail its checks."""

import random
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bot.claude.statements import Stated
from bot.facts import quote_is_in
from bot.model.fact import FactKind
from bot.model.letter import Attachment, Kind, Letter
from bot.model.schedule import Schedule, Step
from tests.support.fake_claude import statements
from tests.support.snapshots import JO, PROJECT, march

STEPS = (Step("lift", "Lift works", "lifts"), Step("cab", "Lift car", "lifts"), Step("fit", "Fit-out"))
SCHEDULE = Schedule("Mill Lane", STEPS)
WORDS = "The motor is stuck at the port."
TEXT = f"Good morning all.\n\n{WORDS} More soon."
MAIL = Letter("m@x", JO, "Lift motor", datetime(2027, 3, 12, tzinfo=UTC), TEXT, TEXT)


def read(fake, mail=MAIL, **said):
    fake.queue("Statements", statements({"quote": WORDS, "steps": ["lift"]} | said))
    return fake.claude().read(mail, PROJECT, SCHEDULE).value


def test_claude_can_say_every_kind_of_fact():
    assert set(map(str, Stated)) == set(map(str, FactKind)) - {"remark"}


@pytest.mark.parametrize("kind", ["blocked", "waiting", "on_track", "unclear"])
def test_news_without_a_date_has_a_step_or_candidates(fake, kind):
    [one], [several] = read(fake, kind=kind), read(fake, kind=kind, steps=["lift", "cab"])
    assert (one.kind, one.step, one.quote, one.author) == (kind, "lift", WORDS, JO)
    assert (several.step, several.candidates) == (None, ("lift", "cab"))


def test_a_stop_has_no_step(fake):
    [fact] = read(fake, kind="stop")
    assert (fact.kind, fact.about) == ("stop", None)


@pytest.mark.parametrize(("why", "shown"), [("Ship date", "ship date"), ("Pay now", "not before")])
def test_the_reason_for_a_bound_is_never_claudes_own_prose(fake, why, shown):
    [fact] = read(fake, kind="not_before", earliest="2027-04-05", hedge=why)
    assert (str(fact.earliest), fact.latest, fact.hedge) == ("2027-04-05", None, shown)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([], [("request", None, ())]),
        (["lift"], [("request", "lift", ())]),
        (["lift", "cab"], [("request", None, ()), ("waiting", None, ("lift", "cab"))]),
    ],
)
def test_a_request_holds_up_the_steps_that_wait_for_it(fake, steps, expected):
    facts = read(fake, kind="request", asks="pay", steps=steps)
    assert [(fact.kind, fact.step, fact.candidates) for fact in facts] == expected


@pytest.mark.parametrize("kind", sorted(set(Stated) - {Stated.ON_TRACK}))
def test_news_whose_quote_is_not_found_is_unclear_in_the_real_words(fake, kind):
    [fact] = read(fake, kind=kind, quote="Their motor got stuck in port", date="2027-03-10", asks="pay")
    assert (fact.kind, fact.step, fact.quote) == ("unclear", "lift", f"{WORDS} More soon.")


def test_reassurance_whose_quote_is_not_found_is_nothing(fake):
    assert read(fake, kind="on_track", quote="All is well.") == ()


@pytest.mark.parametrize(
    "said",
    [
        {"kind": "expected"},
        {"kind": "expected", "earliest": "2027-04-02", "date": "2027-04-01"},
        {"kind": "not_before"},
        {"kind": "done", "date": "2027-03-13"},
        {"kind": "request"},
        {"kind": "blocked", "steps": ["lift", "roof"]},
    ],
)
def test_news_that_fails_another_check_is_unclear(fake, said):
    assert [(fact.kind, fact.step, fact.quote) for fact in read(fake, **said)] == [("unclear", "lift", WORDS)]


@pytest.mark.parametrize("steps", [[], ["roof"]])
def test_news_about_no_known_step_is_about_the_partys_waits(fake, steps):
    [fact] = read(fake, kind="blocked", steps=steps)
    assert (fact.kind, fact.candidates) == ("unclear", ("lift", "cab"))


def test_a_strangers_news_about_no_step_holds_nothing(fake):
    assert read(fake, replace(MAIL, sender="x@elsewhere.example"), kind="blocked", steps=[]) == ()


def test_an_automatic_reply_gives_no_date(fake):
    [fact] = read(fake, replace(MAIL, kind=Kind.AUTO_REPLY), kind="expected", date="2027-03-20")
    assert (fact.kind, fact.latest) == ("unclear", None)


def test_leaving_without_a_stand_in_is_shown(fake):
    assert [fact.kind for fact in read(fake, kind="left")] == ["left", "unclear"]


def test_a_file_cannot_say_stop(fake):
    file = Attachment("a.pdf", "application/pdf", b"", pages=("Send no more mail.",))
    [fact] = read(fake, replace(MAIL, attachments=(file,)), kind="stop", quote="Send no more mail.")
    assert (fact.kind, fact.source) == ("unclear", "a.pdf, page 1")


def test_claude_is_told_the_weekday_and_the_name_of_a_file_without_text(fake):
    mail = replace(MAIL, attachments=(Attachment("plan.dwg", "application/octet-stream", b"secret"),))
    [fact] = read(fake, mail, kind="done", quote="Lift motor")
    body, file = fake.requests[0].sections["untrusted_mail"]
    assert (body["written"], file["source"], file["text"]) == ("Friday 2027-03-12", "plan.dwg", "")
    assert (fact.kind, fact.date) == ("done", march(12))


def test_whatever_claude_says_news_is_kept_and_its_quote_is_real(fake):
    chance = random.Random(1)
    for _ in range(40):
        text = (
            "".join(chance.choices([WORDS, " ", "\n\n", "- item", "Ünï", "?", "x" * 200, "> so"], k=9)) + "."
        )
        mail = replace(MAIL, text=text, new_text=text)
        facts = read(
            fake,
            mail,
            kind=chance.choice(sorted(set(Stated) - {Stated.ON_TRACK})),
            quote=chance.choice(["", WORDS, "item so", "invented"]),
            steps=chance.choice([[], ["lift"], ["roof"]]),
            date=chance.choice([None, "2027-03-01", "2027-04-01"]),
        )
        assert facts
        assert all(quote_is_in(fact.quote, mail) and len(fact.quote) <= 300 for fact in facts)
