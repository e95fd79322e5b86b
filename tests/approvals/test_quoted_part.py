"""A yes counts only if the mail that it quotes holds nothing that the member typed."""

import random
import re
import textwrap

import pytest

from bot.approvals.answers import Verb, parse_answers
from bot.approvals.names import Writer
from bot.mail.reading.html_text import html_to_text
from bot.outbox.notices import drop_fingerprints
from bot.store.tables.actions import NoticeRow
from tests.support.replies import NOTICE
from tests.support.world import BOT, LEAD, TOWN, World, text_of

SAFE_LINK = "https://nam02.safelinks.protection.outlook.com/?url=https%3A%2F%2Fbot.example%2Fa&data=05%7C02"
WARNING = "CAUTION: This email originated from outside of the organization. Do not click links."
FOOTER = (
    "Diese Nachricht enthält vertrauliche Informationen und ist ausschließlich für den Adressaten bestimmt.\n"
    "Der Gebrauch durch Dritte ist verboten."
)
SENTENCES = (
    "Scratch that, do not send",
    "NO wrong address, hold",
    "No",
    "Not now",
    "Later",
    "Abort",
    "Use mike@town.example instead.",
    "Pas avant vendredi",
    "👎",
)
DANA = Writer(LEAD, "Dana Whitfield")
SIGNED = "\n\nBest regards,\nDana Whitfield\n"


def from_html(mail, link=""):
    html = mail.get_body(("html",)).get_content()
    return html_to_text(html.replace("</a>", f"{link}</a>"))


def wrapped(text, width):
    lines = (textwrap.fill(each, width, break_long_words=False) for each in text.splitlines())
    return "\n".join(lines)


def marked(text):
    return "\n".join(f"> {line}" for line in text.splitlines())


def header(mail, labels="From Sent To Subject", date="Monday, March 1, 2027 9:00 AM"):
    values = (f"Groundwork <{BOT}>", date, f"Project lead <{LEAD}>", mail["Subject"])
    return "".join(f"{label}: {value}\n" for label, value in zip(labels.split(), values, strict=True))


ON = f"On Mon, Mar 1, 2027 at 9:00 AM Groundwork <{BOT}> wrote:"
RULE = "_" * 32
CLIENTS = {
    "gmail": lambda m: f"{ON}\n\n{marked(wrapped(from_html(m, f' &lt;{SAFE_LINK}&gt;'), 72))}",
    "apple": lambda m: marked(f"On 1 Mar 2027, at 09:00, Groundwork <{BOT}> wrote:\n\n\ufeff{from_html(m)}"),
    "thunderbird": lambda m: f"Am 01.03.27 um 09:00 schrieb Groundwork:\n{marked(wrapped(text_of(m), 40))}",
    "french": lambda m: f"Le lun. 1 mars 2027 à 09:00, Groundwork <{BOT}> a écrit :\n{marked(text_of(m))}",
    "turkish": lambda m: f"<{BOT}>, 1 Mar 2027 Pzt, 09:00 tarihinde şunu yazdı:\n{marked(text_of(m))}",
    "reflowed": lambda m: f"{ON}\n{marked(textwrap.fill(text_of(m), 70))}",
    "trimmed": lambda m: f"{ON}\n{marked(wrapped(text_of(m)[:200].rpartition(' ')[0], 60))}\n> [...]",
    "outlook": lambda m: f"-----Original Message-----\n{header(m)}\n{wrapped(text_of(m), 76)}",
    "gateway": lambda m: (
        f"{RULE}\n{header(m)}\n{WARNING}\n\n{from_html(m, f'&lt;{SAFE_LINK}&gt;')}\n\n{NOTICE}"
    ),
    "german": lambda m: (
        f"{RULE}\n{header(m, 'Von Gesendet An Betreff', 'Montag, 1. März 2027 09:00')}\n{from_html(m)}"
    ),
    "icelandic": lambda m: (
        f"{RULE}\n{header(m, 'Frá Sent Til Efni', 'mánudagur, 1. mars 2027 09:00')}\n{text_of(m)}"
    ),
    "joined": lambda m: f"-------- Original message --------\n{header(m)}\n" + from_html(m).replace("\n", ""),
}


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    world.add(sending="live")
    world.run()
    yield world
    world.close()


def ask(world):
    return world.last(LEAD, "Chase Town")


def send(world, mail, text):
    """A reply with just this text. Returns the answer to it."""
    fields = {"to": str(mail["Reply-To"]), "subject": f"Re: {mail['Subject']}"}
    answers = world.mail(LEAD, text, headers={"References": str(mail["Message-ID"])}, **fields)
    return answers[0] if answers else None


def is_sent(world):
    world.wait(hours=1)
    return bool(world.to(TOWN))


@pytest.mark.parametrize("client", CLIENTS)
def test_a_sentence_anywhere_in_the_quote_stops_a_yes_that_counts_without_it(world, client):
    mail, chance = ask(world), random.Random(client)
    quote = CLIENTS[client](mail)
    gaps = [gap.start() for gap in re.finditer(r"(?<=[^>\s])\s|$", quote)]
    for sentence in SENTENCES:
        at, apart = chance.choice(gaps), chance.choice((" ", "\n"))
        text = f"Yes\n\n{quote[:at]}{apart}{sentence}{apart}{quote[at:]}"
        send(world, mail, text)
        assert world.states(TOWN) == ["held"], text
    send(world, mail, f"Yes\n\n{quote}")
    assert is_sent(world)


@pytest.mark.parametrize("client", ["outlook", "german"])
def test_words_below_an_unmarked_quote_are_shown_and_a_plain_yes_then_counts(world, client):
    first = f"Yes\n\n{CLIENTS[client](ask(world))}\n\nScratch that, do not send"
    question = send(world, ask(world), first)
    assert "You added “Scratch that, do not send”" in text_of(question)
    assert not is_sent(world)
    theirs = f"From: Project lead <{LEAD}>\nSent: March 1, 2027 9:05 AM\nTo: {BOT}\nSubject: Re: Chase"
    send(world, question, f"Yes\n\n{CLIENTS[client](question)}\n\n{RULE}\n{theirs}\n\n{wrapped(first, 50)}")
    assert is_sent(world)


def test_a_changed_line_in_a_marked_quote_is_shown(world):
    quote = marked(text_of(ask(world))).replace(f"To: {TOWN}", f"To: {TOWN}  NO wrong address, hold")
    question = send(world, ask(world), f"Yes\n\n{ON}\n{quote}")
    assert "NO wrong address" in text_of(question)
    assert not is_sent(world)
    world.reply(question, "Yes")
    assert is_sent(world)


def test_the_same_words_typed_again_below_the_question_are_asked_about_again(world):
    mail = ask(world)
    for _ in range(3):
        mail = send(world, mail, f"Yes\n\n{CLIENTS['outlook'](mail)}\n\nScratch that, do not send")
    assert not is_sent(world)


@pytest.mark.parametrize("client", ["outlook", "gmail"])
def test_an_unknown_footer_is_asked_about_once(world, client):
    question = send(world, ask(world), f"Yes\n\n{CLIENTS[client](ask(world))}\n\n{FOOTER}")
    assert not is_sent(world)
    send(world, question, f"Yes\n\n{CLIENTS[client](question)}\n\n{FOOTER}")
    assert is_sent(world)


def test_a_footer_that_ended_a_command_is_not_asked_about(world):
    mail = ask(world)
    world.mail(LEAD, f"HELP\n\n{FOOTER}")
    send(world, mail, f"Yes\n\n{CLIENTS['outlook'](mail)}\n\n{FOOTER}")
    assert is_sent(world)


def test_a_fingerprint_holds_no_text_and_goes_with_the_tokens(world):
    def fingerprint(number):
        with world.app.store.write() as tx:
            drop_fingerprints(tx)
            return tx.one(NoticeRow, number).fingerprint

    number = int(ask(world)["X-Groundwork"].removeprefix("notice-"))
    assert fingerprint(number)
    assert "permit" not in fingerprint(number)
    world.wait(days=31)
    world.days(2)
    assert not fingerprint(number)


@pytest.mark.parametrize(
    "rest",
    [
        f"{SIGNED}Senior PM | Quokka Works\n\nSent from my iPhone",
        "\n\nThanks, Dana\nQuokka Works",
        "\nDana Whitfield\nQuokka Works",
        "\n-- \nQuokka Works",
    ],
)
def test_an_edit_that_opens_with_a_sign_off_has_no_text(rest):
    assert [(a.verb, a.words) for a in parse_answers(f"Edit{rest}", DANA)] == [(Verb.EDIT, "")]


@pytest.mark.parametrize("text", ["Mike,\nAny news?", "Thanks for your mail. Any news?", "Please call me."])
def test_an_edit_may_open_politely(text):
    assert parse_answers(f"Edit\n{text}", DANA)[0].words == text


REGISTERED = (
    "Harbor Build Ltd is registered in England and Wales No. 01234567. "
    "Registered office: 1 Quay St, Bristol BS1 4DJ"
)


@pytest.mark.parametrize(
    ("line", "verb"),
    [
        ("Harbor Build", Verb.YES),
        (REGISTERED, Verb.YES),
        ("Registered in Scotland, company number SC123456", Verb.YES),
        ("Building Better Together", Verb.YES),
        ("My working days are Monday to Thursday.", Verb.YES),
        ("Office hours: Mon-Fri, 9am to 5pm", Verb.YES),
        ("Call Me First", Verb.QUALIFIED),
        ("Hold Until Friday", Verb.QUALIFIED),
        ("Soften Wording", Verb.QUALIFIED),
        (f"{REGISTERED}. Hold this one.", Verb.QUALIFIED),
        ("My working days are Monday to Thursday, so send it then.", Verb.QUALIFIED),
    ],
)
def test_lines_below_a_name(line, verb):
    assert [a.verb for a in parse_answers(f"Yes{SIGNED}{line}", DANA)] == [verb]


@pytest.mark.parametrize("proven", [True, False])
def test_lines_that_ended_a_proven_new_mail_are_a_signature(world, proven):
    mail, signature = ask(world), f"{SIGNED}Quokka Works\nWe never stop digging"
    world.mail(LEAD, f"HELP{signature}", proven=proven)
    world.reply(mail, f"Yes{signature}")
    assert is_sent(world) == proven


@pytest.mark.parametrize("afterthought", ["P.S. Ring me before any chase", "Hold chases until 12 March"])
def test_an_afterthought_below_a_name_is_not_learnt(world, afterthought):
    mail = ask(world)
    world.mail(LEAD, f"HELP{SIGNED}{afterthought}")
    world.reply(mail, f"Yes{SIGNED}{afterthought}")
    assert not is_sent(world)


def test_a_condition_does_not_become_a_signature_by_being_repeated(world):
    mail = ask(world)
    for _ in range(3):
        mail = world.reply(mail, f"Yes{SIGNED}Hold Until Friday")[0]
    assert not is_sent(world)
