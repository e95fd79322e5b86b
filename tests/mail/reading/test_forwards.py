import struct
from datetime import UTC, datetime

import pytest

from bot.mail.reading import read_letter
from bot.mail.reading.dates import written_date
from tests.support.raw_mail import compound_file, letter, mail, msg_properties, multipart, part, pdf

BO = "Bo Lind <bo@grid.example>"
BLOCK = f"From: {BO}\nSent: 3 March 2027 14:05\nTo: ann@owner.example\nSubject: Meter\n\nDue 3 May."
FORWARDS = [
    BLOCK,
    f"---------- Forwarded message ---------\n{BLOCK}",
    f"Begin forwarded message:\n\n> {BLOCK.replace(chr(10), chr(10) + '> ')}",
    f"> Započni proslijeđenu poruku:\n>\n> Šalje: {BO}\n> Predmet: Meter\n> Datum: 3. ožujka 2027.\n"
    "> Odgovori na: desk@grid.example\n> Prima: ann@owner.example\n>\n> Due 3 May.",
    "-------- Preposlaná správa --- Forwarded Message --------\nPredmet: \tMeter\nDátum: \t3 Mar 2027\n"
    f"Od: \t{BO}\nPre: \tann@owner.example\n\n\nDue 3 May.",
    f" ----- Message transmis ----- De : {BO}À : <ann@owner.example>Envoyé : 3 mars 2027, 14:05:00 UTC+1"
    "Objet : Meter\n Due 3 May.",
    f"Feladó: {BO}\nDátum: 2027. március 3. 14:05\nCímzett: ann@owner.example\nTárgy: Meter\nDue 3 May.",
    f"----- Forwarded by Ann Reyes/Owner on 04/03/2027 09:00 -----\n\n{BLOCK}",
    f"---------- Forwarded message ---------\n{BLOCK.replace('Due', '> Due')}",
]


@pytest.mark.parametrize("subject", ["Fwd: Meter", "[EXTERNAL] WG: Meter", "VS: Meter", "For the file"])
@pytest.mark.parametrize("body", FORWARDS)
def test_forward_is_kept_apart_from_the_note(body, subject):
    read = letter(f"Please file.\n\n{body}", Subject=subject)
    [forward] = read.forwarded
    assert (read.sender, read.new_text) == ("ann@owner.example", "Please file.")
    assert (forward.sender, forward.sender_name, forward.subject) == ("bo@grid.example", "Bo Lind", "Meter")
    assert (forward.new_text, forward.recipients) == ("Due 3 May.", ("ann@owner.example",))
    assert f"{forward.date:%F}" == "2027-03-03"


@pytest.mark.parametrize("subject", ["Re: Fwd: Meter", "AW: WG: Meter"])
def test_reply_to_a_forward_is_a_reply(subject):
    read = letter(f"Yes\n\n{BLOCK}\n\n{FORWARDS[1]}", Subject=subject)
    assert (read.new_text, read.forwarded) == ("Yes", ())


def test_under_a_retyped_subject_the_recipient_tells_reply_from_forward():
    headers = {"Subject": "New matter", "References": "<1@grid.example>"}
    assert letter(BLOCK, **headers).forwarded
    assert not letter(BLOCK, To=BO, **headers).forwarded


def test_forwarded_thread_gives_every_message_with_its_own_words():
    body = f"""FYI\n\n{BLOCK}

On Tue, 2 Mar 2027 at 10:00, Ann <ann@owner.example> wrote:
> Any news?
>
> From: Cy <cy@grid.example>
> Sent: 1 March 2027 08:00
> Subject: Meter
>
> Due 1 April.
"""
    history = [
        (each.sender, each.date.day, each.new_text) for each in letter(body, Subject="Fw: x").forwarded
    ]
    assert history == [
        ("bo@grid.example", 3, "Due 3 May."),
        ("ann@owner.example", 2, "Any news?"),
        ("cy@grid.example", 1, "Due 1 April."),
    ]


def test_html_is_read_where_the_plain_text_lost_its_line_breaks():
    text = f"-------- Original message --------\n{BLOCK}"
    html = text.replace("<", "&lt;").replace("\n", "<br>")
    parts = (part(text.replace("\n", "")), part(html, "text/html"))
    [forward] = read_letter(multipart(*parts, kind="alternative", Subject="Fwd: Meter")).forwarded
    assert (forward.subject, forward.new_text) == ("Meter", "Due 3 May.")


def test_forward_of_a_forward_names_both():
    outer = "From: cy@agent.example\nDate: 4 March 2027 08:00\nSubject: FW: Meter\n\n"
    read = letter(outer + BLOCK, Subject="FW: FW: Meter")
    assert [(each.sender, each.new_text) for each in read.forwarded] == [
        ("cy@agent.example", ""),
        ("bo@grid.example", "Due 3 May."),
    ]


def test_attached_mail_without_a_name_is_a_forward_with_its_history_and_files():
    text = part("Due 3 May.\n\nOn 2 Mar 2027, Cy <cy@grid.example> wrote:\n> When?")
    inner = multipart(
        text, part(pdf("Offer"), "application/pdf", "o.pdf"), From=BO, Message_ID="<1@g.example>"
    )
    read = read_letter(multipart(part("See this"), part(inner, "message/rfc822")))
    assert read.new_text == "See this"
    assert [(each.sender, each.new_text, each.message_id) for each in read.forwarded] == [
        ("bo@grid.example", "Due 3 May.", "1@g.example"),
        ("cy@grid.example", "When?", ""),
    ]
    assert [(file.name, file.pages) for file in read.attachments] == [("o.pdf", ("Offer",))]


def test_eml_sent_as_a_plain_file_is_a_forward():
    read = read_letter(multipart(part(mail("YES", From=BO), "application/octet-stream", "note.EML")))
    assert (read.new_text, read.forwarded[0].new_text) == ("", "YES")


def outlook_message():
    ticks = (
        int((datetime(2027, 3, 3, 14, tzinfo=UTC) - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7
    )
    own = {
        0x37: "Zähler",
        0x1000: "Due 3 May.",
        0xC1A: "Bo",
        0xC1F: "/O=GRID/CN=BO",
        0x5D01: "bo@grid.example",
    }
    inner = {
        0x37: "Old",
        0x1000: "Due 1 April.",
        0x7D: "From: cy@grid.example\r\nContent-Type: text/html\r\n",
    }
    return compound_file(
        msg_properties(own)
        | {
            "__properties_version1.0": bytes(32) + struct.pack("<HHIQ", 0x40, 0x39, 0, ticks),
            "__recip_version1.0_#00000000": msg_properties({0x39FE: "ann@owner.example"}),
            "__attach_version1.0_#00000000": msg_properties({0x3707: "o.pdf"})
            | {"__substg1.0_37010102": pdf("Offer")},
            "__attach_version1.0_#00000001": {"__substg1.0_3701000D": msg_properties(inner)},
        }
    )


def test_outlook_msg_is_read_as_mail():
    read = read_letter(outlook_message())
    assert (read.sender, read.to, read.subject) == ("bo@grid.example", ("ann@owner.example",), "Zähler")
    assert (read.date, read.new_text) == (datetime(2027, 3, 3, 14, tzinfo=UTC), "Due 3 May.")
    assert read.attachments[0].pages == ("Offer",)


def test_attached_msg_is_a_forward_with_the_message_inside_it():
    read = read_letter(multipart(part(outlook_message(), "application/octet-stream", "Zähler.msg")))
    assert [(each.sender, each.new_text) for each in read.forwarded] == [
        ("bo@grid.example", "Due 3 May."),
        ("cy@grid.example", "Due 1 April."),
    ]


def test_damaged_msg_is_reported_as_unread():
    read = read_letter(multipart(part(outlook_message()[:600], "application/vnd.ms-outlook", "a.msg")))
    assert (read.forwarded, read.attachments[0].unread) == ((), "it is not a message that can be read")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Thu, Mar 24, 2016 at 12:17 AM", "2016-03-24T00:17:00"),
        ("mar, 27 oct 2026 a las 9:31", "2026-10-27T09:31:00"),
        ("26. oktober 2026 kl. 14.25.08 EEST", "2026-10-26T14:25:08+03:00"),
        ("Monday, March 1, 2027, 5:55:44 PM -0400", "2027-03-01T17:55:44-04:00"),
        ("03/02/2027 10:00", "2027-03-02T10:00:00"),  # The nearer of two that fit.
        ("03/04/2027 10:00", "2027-03-04T10:00:00"),  # 3 April has not come.
        ("03.02.27, 10:00", "2027-02-03T10:00:00"),
        ("31 February 2027", None),
        ("yesterday", None),
    ],
)
def test_written_date(text, expected):
    found = written_date(text, not_after=datetime(2027, 3, 5, tzinfo=UTC))
    assert (found and found.isoformat()) == expected
