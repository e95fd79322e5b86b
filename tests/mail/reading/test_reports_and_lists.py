"""Bounces' text and status, emoji reactions, and mail that a list passed on."""

import pytest

from bot.mail.reading import read_letter
from bot.model.letter import Kind
from tests.support.raw_mail import letter, mail, multipart, part

REPORT = "report; report-type=delivery-status"
COPIED = "________________\nFrom: Groundwork <bot@owner.example>\nSent: 9 March 2027 16:02\n\nApprove?"


def status(code="5.1.1", diagnostic="550 gone"):
    fields = f"Final-Recipient: rfc822; bo@grid.example\nAction: failed\nStatus: {code}"
    return part(f"{fields}\nDiagnostic-Code: smtp; {diagnostic}", "message/delivery-status")


@pytest.mark.parametrize(
    ("code", "diagnostic", "expected"),
    [
        ("5.7.708", "550 5.7.708 Access denied", "5.7.708"),
        ("4.4.7 (expired)", "550 gone", "4.4.7"),
        ("5.0.0", "550 5.7.1 Blocked", "5.7.1"),
        ("5.0.0", "550 5.9.10.11 is blocked", "5.0.0"),
    ],
)
def test_bounce_gives_its_most_exact_status(code, diagnostic, expected):
    assert read_letter(multipart(status(code, diagnostic), kind=REPORT)).bounce.status == expected


def test_bounce_in_prose_gives_its_status():
    read = letter("<bo@grid.example>: 10.4.2.1 said: 550-5.1.1 No user.", From="mailer-daemon@mx.example")
    assert read.bounce.status == "5.1.1"


@pytest.mark.parametrize("name", ["", "notice.txt"])
def test_bounce_s_text_holds_its_notice_its_report_and_the_returned_mail(name):
    returned = part(mail("Any news?"), "message/rfc822")
    read = read_letter(multipart(part("Not delivered.", name=name), status(), returned, kind=REPORT))
    assert all(words in read.text for words in ("Not delivered.", "550 gone", "Any news?"))
    assert (read.new_text, read.forwarded, read.unread) == ("Not delivered.", (), ())


def test_bounce_counts_though_the_returned_mail_is_past_a_limit():
    returned = part(multipart(*[b"\r\nx"] * 1001), "message/rfc822")
    assert read_letter(multipart(status(), returned, kind=REPORT)).bounce.failed == ("bo@grid.example",)


@pytest.mark.parametrize(
    "raw",
    [
        multipart(part("👍"), part("{}", "text/vnd.google.email-reaction+json"), kind="alternative"),
        mail("👍\n\nAda Finch reacted via Gmail\n<https://link.example/reactions>"),
        mail(f"[like]  Ada Finch reacted to your message:\n{COPIED}"),
        mail(f"[EXTERNAL]\n\n[heart] Ada Finch hat auf Ihre Nachricht reagiert:\n{COPIED}"),
        mail("👍", Content_Disposition="reaction"),
    ],
)
def test_reaction_is_a_receipt(raw):
    read = read_letter(raw)
    assert (read.kind, read.automatic, read.forwarded) == (Kind.RECEIPT, True, ())


@pytest.mark.parametrize(
    "body",
    [
        "👍",
        "This is how Sam reacted to your message:\nthe oven slips.",
        f"It slips.\n\n{COPIED}\n[like] Ada Finch reacted to your message:",
    ],
)
def test_person_s_words_are_no_reaction(body):
    assert letter(body).kind is Kind.HUMAN


@pytest.mark.parametrize(
    "headers",
    [
        {"X_Original_From": "Ines Varga <sales@ovens.example>", "List_ID": "<fitout.owner.example>"},
        {"X_Original_Sender": "sales@ovens.example"},
        {"Reply_To": "Ines Varga <sales@ovens.example>"},
    ],
)
def test_author_behind_a_group_is_a_claim_and_never_the_sender(headers):
    read = letter(From="'Ines Varga' via Fit-out <fitout@owner.example>", **headers)
    assert (read.sender, read.claimed_author) == ("fitout@owner.example", "sales@ovens.example")


def test_ordinary_mail_claims_no_other_author():
    assert letter(Reply_To="bo@grid.example", X_Original_From="bo@grid.example").claimed_author == ""
