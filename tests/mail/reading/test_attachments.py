import zlib
from datetime import date
from io import BytesIO

import pytest
import xlsxwriter

from bot.mail.reading import limits, read_letter
from bot.mail.reading.parts import OLE_SIGNATURE
from tests.support.raw_mail import docx, multipart, part, pdf, winmail

ENCRYPTED = b"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)


def attached(data, name, media_type="application/octet-stream"):
    read = read_letter(multipart(part("See file"), part(data, media_type, name)))
    assert read.new_text == "See file"
    return read.attachments[0]


def test_pdf_is_read_by_page_whatever_its_name():
    file = attached(pdf("Offer", "Due 3 May"), "scan.bin")
    assert (file.pages, file.unread) == (("Offer", "Due 3 May"), "")


def test_pdf_with_a_scanned_page_is_read_and_reported():
    file = attached(pdf("Cover", ""), "a.pdf")
    assert file.pages == ("Cover", "")
    assert "page 2" in file.unread


def test_docx_keeps_rows_and_pages_and_drops_deleted_text():
    cells = "".join(f"<tc><p><r><t>{text}</t></r></p></tc>" for text in ("Meter", "3 May"))
    edited = '<p><r><br type="page"/><t>Due </t><delText>April</delText><t>June</t></r></p>'
    assert attached(docx(f"<tbl><tr>{cells}</tr></tbl>{edited}"), "a.docx").pages == (
        "Meter 3 May",
        "Due June",
    )


def test_xlsx_is_read_by_sheet():
    file = BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet().write_row(0, 0, ["Meter", 4471, date(2027, 5, 3)])
        book.add_worksheet().write(3, 3, "Notes")
    assert attached(file.getvalue(), "a.xlsx").pages == ("Meter\t4471\t2027-05-03", "Notes")


def test_text_file_never_becomes_the_sender_s_words():
    read = read_letter(multipart(part("YES", "text/plain; name=a.txt")))
    assert (read.new_text, read.attachments[0].pages) == ("", ("YES",))


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("scan.pdf", lambda: pdf(""), "scan"),
        ("locked.pdf", lambda: pdf("A", trailer=ENCRYPTED), "password"),
        ("noise.pdf", lambda: b"%PDF-1.7 noise", "damaged"),
        ("cut.pdf", lambda: pdf("A")[:70], "damaged"),
        ("long.pdf", lambda: pdf(*["A"] * 501), "limit of 500"),
        ("cut.docx", lambda: docx("<p/>")[:40], "damaged"),
        ("bomb.docx", lambda: docx(" " * (limits.MAX_UNPACKED_BYTES + 1)), "limit of 100 MB"),
        ("locked.xlsx", lambda: OLE_SIGNATURE, "password"),
        ("old.doc", lambda: OLE_SIGNATURE, ".doc"),
        ("photo.jpg", lambda: bytes(100_000), "picture"),
        ("plans.zip", lambda: b"PK", "not read"),
        ("winmail.dat", lambda: b"noise", "not read"),
    ],
)
def test_unreadable_file_says_why(name, make, reason):
    file = attached(make(), name)
    assert file.pages is None
    assert reason in file.unread


@pytest.mark.parametrize("name", ["logo.png", "smime.p7s", "card.vcf"])
def test_file_without_news_is_not_reported(name):
    file = attached(b"x", name)
    assert (file.pages, file.unread) == (None, "")


def test_document_past_the_time_limit_costs_only_itself(monkeypatch):
    endless = pdf("A", stream=zlib.compress(b"BT /F 9 Tf (a) Tj ET " * 500_000))
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MAX_READER_SECONDS", 0.001)
        assert "limit" in attached(endless, "a.pdf").unread
    assert attached(pdf("Next"), "b.pdf").pages == ("Next",)


def test_winmail_gives_its_body_and_files():
    read = read_letter(multipart(part(winmail("Zähler", "o.pdf", pdf("Offer")), "application/ms-tnef")))
    assert (read.text, [(file.name, file.pages) for file in read.attachments]) == (
        "Zähler",
        [("o.pdf", ("Offer",))],
    )
