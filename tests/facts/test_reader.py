import re
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot import facts
from bot.facts import FactReader, fact_json, lexicon, quote_is_in
from bot.facts.sentences import LONGEST, sentences_of
from bot.facts.voices import MAX_READ
from bot.model.letter import Attachment, Forward, Kind
from bot.model.project import Member, Project
from bot.model.schedule import Schedule, Step
from tests.support.labelled_mail import FILES, cases, contents, labels_of, letter, reader_of

READER = reader_of(
    {
        "pump": ["Pump delivery", "works", "04-02", "PO 5150"],
        "tank": ["Tank delivery", "works", "04-16", "PO 5150"],
        "permit": ["Abstraction permit", "agency", "03-26"],
    }
)


def forward(day, text):
    return Forward("desk@works.example", "Pump", datetime(2027, 3, day), text, text)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_labelled_mail_is_read_rightly_but_for_the_known_misses(path):
    bodies = [body for _, _, body, _ in contents(path)["mails"]]
    are_right = [labels_of(reader.read(mail)) == wanted for reader, mail, wanted in cases(path)]
    known = tuple(contents(path).get("misread", ()))
    misread = [body for body, is_right in zip(bodies, are_right, strict=True) if not is_right]
    assert misread == [body for body in bodies if body.startswith(known)]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_quote_is_in_its_mail(path):
    assert all(quote_is_in(fact.quote, mail) for reader, mail, _ in cases(path) for fact in reader.read(mail))


def test_an_invented_or_empty_quote_is_not_found():
    mail = letter("works", "Pump", "It arrives\n  Friday.")
    assert [quote_is_in(quote, mail) for quote in ("arrives Friday", "arrives Monday", " ")] == [
        True,
        False,
        False,
    ]


def test_a_forward_is_read_as_of_its_own_day_and_author():
    (fact,) = READER.read(letter("us", "Fwd: Pump", "FYI", forwarded=(forward(1, "It arrives Friday."),)))
    assert (fact.latest, fact.author, fact.written) == (
        date(2027, 3, 5),
        "desk@works.example",
        date(2027, 3, 1),
    )


def test_only_the_newest_word_of_a_forwarded_thread_counts():
    thread = forward(8, "It will now be April 9."), forward(1, "The pump arrives April 5.")
    assert labels_of(READER.read(letter("us", "Fwd", "", forwarded=thread))) == {"expected pump 04-09"}


def test_a_date_taken_back_later_in_the_thread_is_gone():
    thread = forward(8, "Please disregard April 5."), forward(1, "The pump arrives April 5.")
    (fact,) = READER.read(letter("us", "Fwd", "", forwarded=thread))
    assert (fact.kind, fact.quote) == ("unclear", "Please disregard April 5.")


def under_note(note):
    forwarded = (forward(8, "The pump will be delivered on 12 March."),)
    return labels_of(READER.read(letter("us", "Fwd: Pump", note, forwarded=forwarded), ["pump"]))


@pytest.mark.parametrize(
    "note",
    [
        "Done with this one",
        "Private: we have five weeks in hand.",
        "This just came in",
        "I bet the pump will really arrive 24 March.",
        "I suspect the pump will arrive 24 March.",
        "I doubt the pump will arrive on 12 March.",
    ],
)
def test_a_cover_note_neither_replaces_the_forward_nor_guesses(note):
    assert under_note(note) == {"expected pump 03-12"}


def test_a_cover_note_that_names_a_step_stands_beside_the_forward():
    assert under_note("The pump will arrive 24 March.") == {"expected pump 03-12", "expected pump 03-24"}


@pytest.mark.parametrize(
    "words",
    ["We tried to deliver the pump today but nobody was on site.", "Pump delivery was attempted today."],
)
def test_a_failed_attempt_is_no_date(words):
    assert labels_of(READER.read(letter("works", "Pump", words))) == set()


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("We will ship the housing on Monday and the motor three days later.", set()),
        ("We will ship it on Monday, but it will arrive three days later.", {"expected pump 04-05"}),
    ],
)
def test_days_counted_from_another_date_are_no_slip(words, wanted):
    assert labels_of(READER.read(letter("works", "Pump", words))) == wanted


def test_an_attachment_is_cited_by_page():
    pages = (
        "Dear Customer,",
        "We regret that delivery of the pump under your order has been\nput back to April 20.",
    )
    notice = Attachment("notice.pdf", "application/pdf", b"", pages)
    (fact,) = READER.read(letter("works", "Notice", "See attached.", attachments=(notice,)))
    assert (fact.step, fact.latest, fact.source) == ("pump", date(2027, 4, 20), "notice.pdf, page 2")


def test_an_unclear_step_is_left_for_a_member_to_pick():
    (fact,) = READER.read(letter("works", "PO 5150", "Delivery will be April 20."))
    assert (fact.step, fact.candidates) == (None, ("pump", "tank"))


def test_the_thread_says_which_step_is_meant():
    assert labels_of(READER.read(letter("works", "Re:", "April 20."), ["tank"])) == {"expected tank 04-20"}


def test_a_slip_counts_from_the_finish_given():
    project = Project("job", "Job", (Member("Lead", "desk@us.example"),))
    reader = FactReader(project, Schedule("job", (Step("p", "Pump delivery"),)), {"p": date(2027, 5, 3)})
    assert labels_of(reader.read(letter("us", "", "The pump slips two weeks."))) == {"expected p 05-17"}


@pytest.mark.parametrize("kind", [Kind.BOUNCE, Kind.RECEIPT, Kind.CALENDAR, Kind.AUTO_REPLY])
def test_machine_mail_promises_nothing(kind):
    facts = READER.read(letter("works", "Pump", "The pump arrives April 5.", kind=kind))
    assert [fact.kind for fact in facts] == (["unclear"] if kind is Kind.AUTO_REPLY else [])


def test_a_mail_without_a_date_is_read_as_of_today():
    (fact,) = READER.read(
        letter("works", "", "The pump arrives tomorrow.", date=None),
        written_at=datetime(2027, 6, 1, tzinfo=UTC),
    )
    assert fact.latest == date(2027, 6, 2)


def test_vague_words_stay_beside_the_range():
    (fact,) = READER.read(letter("agency", "", "We aim to issue the permit by the end of Q2."))
    assert fact_json(fact)["hedge"] == "aim to, end of q2"


def test_business_days_skip_the_projects_holidays():
    mail = letter("agency", "", "The permit will be issued in 2 business days.", date=datetime(2027, 5, 28))
    assert labels_of(READER.read(mail)) == {"expected permit 06-02"}


def test_a_performers_bare_date_goes_to_the_step_planned_near_it():
    reader = reader_of({"a": ["Pump test", "works", "04-02"], "b": ["Pump delivery", "works", "07-02"]})
    said = [labels_of(reader.read(letter("works", "", f"Make it {day}."))) for day in ("July 6", "Oct 6")]
    assert said == [{"expected b 07-06"}, set()]


def test_a_step_is_named_inside_curly_quotes():
    assert READER.steps_in(letter("us", "", "What of the “tank”?")) == ("tank",)


def test_only_whole_sentences_at_the_start_of_a_huge_letter_are_read():
    first, last = "The pump arrives April 5.\n\n", "The tank arrives April 20"
    body = first + " " * (MAX_READ - len(first + last)) + last + " only if it passes."
    assert labels_of(READER.read(letter("works", "", body))) == {"expected pump 04-05"}


def test_json_holds_nulls():
    (fact,) = READER.read(letter("agency", "", "Please sign the form."))
    assert fact_json(fact) == {
        "kind": "request", "asks": "sign", "due": None, "quote": "Please sign the form.",
        "author": "desk@agency.example",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("TANK", ("tank",)),
        ("the abstraction one", ("permit",)),
        ("po5150", ("pump", "tank")),
        ("delivery", ("pump", "tank")),
        ("cake", ()),
    ],
)
def test_a_few_words_find_steps(words, keys):
    assert READER.find_steps(words) == keys


def test_steps_that_a_letter_names_are_listed():
    assert READER.steps_in(letter("us", "Tank", "Any word on the permit?")) == ("tank", "permit")


def test_a_step_is_found_among_thousands_with_the_same_words():
    steps = {f"s{n}": [f"Ductwork level {n % 50} zone {100 + n // 50}", "", "04-02"] for n in range(4000)}
    mail = letter("us", "", "Ductwork level 7 zone 130 will finish April 9.")
    assert labels_of(reader_of(steps).read(mail)) == {"expected s1507 04-09"}


@pytest.mark.parametrize("unit", ["a", "1/", "to ", " ", "| ", "Mr. ", "a\n"])
def test_no_sentence_is_long_enough_for_its_cost_to_grow(unit):
    assert all(len(sentence.quote) <= LONGEST for sentence in sentences_of("x" + unit * 20_000 + "x"))


def test_no_pattern_repeats_without_bound():
    for path in Path(facts.__file__).parent.glob("*.py"):
        for pattern in re.findall(r'\brf?"((?:[^"\\]|\\.)*)"', path.read_text(encoding="utf-8")):
            assert not re.search(r"[*+]|,\}", re.sub(r"\[[^]]*\]", "", pattern)), pattern


PIECES = [phrase for phrases in lexicon.CUES.values() for phrase in phrases.split(", ")[:5]]
PIECES += [
    "pump",
    "PO 5150",
    "delivered",
    "Friday",
    "31/2",
    "9999 weeks",
    "2 weeks",
    "May",
    ".",
    "\n",
    "\t",
    "?",
] * 12


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14), st.sampled_from(Kind))
def test_any_words_are_read_without_error_and_quoted_truly(pieces, kind):
    mail = letter("works", "Pump", " ".join(pieces), kind=Kind.HUMAN if kind is not Kind.AUTO_REPLY else kind)
    assert all(quote_is_in(fact.quote, mail) for fact in READER.read(mail))


@pytest.mark.parametrize(
    "aside",
    [
        "Our office is closed March 26.",
        "Our offices are closed until March 29.",
        "My last day is March 26.",
        "Pat is on vacation March 26.",
    ],
)
def test_a_day_of_absence_does_not_replace_the_promise_before_it(aside):
    found = READER.read(letter("works", "Pump", f"The pump should arrive by April 9. {aside}"))
    assert [each.latest for each in found if each.kind == "expected"] == [date(2027, 4, 9)]


def test_mails_that_are_only_forwarded_together_share_no_topic():
    words = "The doors will be there April 13."
    other = Forward("joe@doors.example", "Doors", datetime(2027, 3, 8), words, words)
    together = other, forward(1, "The pump arrives April 5.")
    assert labels_of(READER.read(letter("us", "Fwd", "", forwarded=together))) == {"expected pump 04-05"}
