import pytest

from bot.mail.reading import read_letter
from bot.model.letter import Bounce, Kind
from tests.support.raw_mail import letter, mail, multipart, part

SENT = mail("Any news?", To="bo@grid.example", Message_ID="<9@owner.example>", X_Groundwork="chase-9")


def report(*actions, returned=None):
    blocks = (
        f"Final-Recipient: rfc822; {address}\nAction: {action}\nDiagnostic-Code: smtp; 550 gone"
        for address, action in actions
    )
    status = part("\n\n".join(["Reporting-MTA: dns; mx.example", *blocks]), "message/delivery-status")
    parts = (part("A report."), status, returned or part(SENT, "message/rfc822"))
    return read_letter(multipart(*parts, kind="report; report-type=delivery-status"))


@pytest.mark.parametrize(
    "headers",
    [
        {"Auto_Submitted": "auto-replied", "In_Reply_To": "<9@owner.example>"},
        {"X_Autoreply": "yes"},
        {"Subject": "Automatic reply: Meter", "Auto_Submitted": "auto-generated"},
        {"Subject": "[EXT] Automatische Antwort: Meter"},
        {"Subject": "Automated response to your mail", "From": "no-reply@grid.example"},
        {"Subject": "Out of office until May", "Return_Path": "<>"},
    ],
)
def test_absence_notice_is_an_auto_reply(headers):
    read = letter("Back on 3 May.", **headers)
    assert (read.kind, read.automatic, read.new_text) == (Kind.AUTO_REPLY, True, "Back on 3 May.")


def test_departure_notice_is_an_auto_reply():
    assert letter("Bo is no longer with Grid.", Auto_Submitted="auto-generated").kind is Kind.AUTO_REPLY


@pytest.mark.parametrize(
    "headers",
    [
        {"X_Auto_Response_Suppress": "All"},
        {"Auto_Submitted": "no"},
        {"Subject": "Out of office next week"},
        {"Subject": "Re: Automatic reply: Meter"},
        {"Subject": "Fwd: Undeliverable: Meter"},
        {"Subject": "Delivery delayed: switchgear"},
        {"Subject": "Read: the lease"},
    ],
)
def test_person_is_not_taken_for_a_program(headers):
    read = letter("I am out of the office, but go ahead.", **headers)
    assert (read.kind, read.automatic) == (Kind.HUMAN, False)


@pytest.mark.parametrize(
    "headers",
    [
        {"From": "DoNotReply@permits.example"},
        {"Auto_Submitted": "auto-generated"},
        {"Return_Path": "<>"},
        {"List_Id": "<site.lists.example>"},
        {"Precedence": "bulk"},
    ],
)
def test_portal_notice_is_automatic_but_still_news(headers):
    body = "Your order could not be delivered. The old portal is no longer working. Ask help@x.example."
    read = letter(body, Subject="Delivery delayed", **headers)
    assert (read.kind, read.automatic) == (Kind.HUMAN, True)


@pytest.mark.parametrize(
    "returned", [part(SENT, "message/rfc822"), part(SENT.partition(b"\r\n\r\n")[0], "text/rfc822-headers")]
)
def test_bounce_names_our_message_from_either_form(returned):
    read = report(("Bo@grid.example", "failed"), returned=returned)
    assert read.bounce == Bounce(("bo@grid.example",), False, "9@owner.example", "chase-9", "550 gone")
    assert (read.kind, read.forwarded, read.stamp) == (Kind.BOUNCE, (), "")


def test_delay_is_no_failure():
    bounce = report(("bo@grid.example", "delayed")).bounce
    assert (bounce.failed, bounce.delayed) == ((), True)


def test_action_is_read_for_each_recipient():
    bounce = report(("a@x.example", "delayed"), ("b@x.example", "failed"), ("c@x.example", "relayed")).bounce
    assert (bounce.failed, bounce.delayed) == (("b@x.example",), False)


def test_report_of_success_is_a_receipt():
    read = report(("bo@grid.example", "delivered"))
    assert (read.kind, read.bounce) == (Kind.RECEIPT, None)


@pytest.mark.parametrize(
    ("words", "failed"), [("This is a permanent error.", ("bo@grid.example",)), ("We will keep trying.", ())]
)
def test_bounce_in_prose_is_read(words, failed):
    body = (
        f"Ask help@mx.example.\n<bo@grid.example>: {words}\n\n--- A copy of the message:\n\n{SENT.decode()}"
    )
    bounce = letter(body, From="MAILER-DAEMON@mx.example", Subject="Notice").bounce
    assert bounce == Bounce(failed, not failed, "9@owner.example", "chase-9")


def test_forwarded_bounce_is_a_person_s_mail():
    bounce = multipart(part("Action: failed", "message/delivery-status"), From="mailer-daemon@mx.example")
    assert read_letter(multipart(part("Why?"), part(bounce, "message/rfc822"))).kind is Kind.HUMAN


def test_read_receipt_is_known_by_its_type_in_any_language():
    raw = multipart(part("Perskaityta"), kind="report; report-type=disposition-notification")
    assert (read_letter(raw).kind, read_letter(raw).automatic) == (Kind.RECEIPT, True)


def test_answer_to_an_invitation_is_calendar_mail():
    answer = part("BEGIN:VCALENDAR\nMETHOD:REPLY\nEND:VCALENDAR", "text/calendar; method=REPLY")
    read = read_letter(multipart(part("Yes"), answer, kind="alternative"))
    assert (read.kind, read.text) == (Kind.CALENDAR, "Yes")
