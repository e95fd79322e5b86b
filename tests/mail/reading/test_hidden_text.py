"""News that is wrapped, encoded or stood in for is read, or is said to be unread."""

from binascii import b2a_uu
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from bot.mail.reading import read_letter
from tests.support.raw_mail import docx, letter, mail, multipart, part, pdf

NEWS = "The deck oven will now be delivered on 14 April."
OLD = "The deck oven will be delivered on 24 March."
MARKER = "##- Please type your reply above this line -##"
SMIME = "application/pkcs7-mime; name=smime.p7m"


def comment(when, words):
    return f"{'-' * 40}\n\nInes Varga, {when}, 2027, 10:00 EST\n\n{words}\n\n"


@pytest.mark.parametrize(
    "top",
    [
        MARKER,
        f"[EXTERNAL]\n\n{MARKER}",
        "Your ticket #4411 has been updated.",
        "--- Reply above this line ---",
    ],
)
def test_ticket_notice_gives_its_newest_comment(top):
    read = letter(f"{top}\n\n{comment('Mar 4', NEWS)}{comment('Feb 20', OLD)}")
    assert NEWS in read.new_text
    assert OLD not in read.new_text


def test_ticket_notice_that_lists_the_oldest_first_ends_with_its_news():
    assert letter(f"{MARKER}\n\n{comment('Feb 20', OLD)}{comment('Mar 4', NEWS)}").new_text.endswith(NEWS)


def test_forwarded_ticket_notice_keeps_its_news():
    header = "From: Desk <desk@ovens.example>\nSent: 4 March 2027 10:00\nSubject: Oven"
    read = letter(f"{header}\n\n{MARKER}\n\n{comment('Mar 4', NEWS)}", Subject="Fw: Oven")
    assert NEWS in read.forwarded[0].new_text


def alternatives(plain, html):
    return read_letter(multipart(part(plain), part(html, "text/html"), kind="alternative"))


@pytest.mark.parametrize(
    "plain",
    [
        "Your mail program cannot show HTML. Open this message in a browser.",
        "View this email online: https://ovens.example/1",
        "The deck oven",
    ],
)
def test_html_replaces_a_placeholder(plain):
    read = alternatives(plain, f"<p>{NEWS}</p>")
    assert (read.new_text, read.unread) == (NEWS, ())


def test_placeholder_in_unknown_words_hides_nothing():
    assert (
        alternatives("Bitte Ansicht wechseln", f"<p>{NEWS}</p>").new_text == f"Bitte Ansicht wechseln\n{NEWS}"
    )


def test_alternatives_that_agree_are_read_once():
    assert alternatives("Yes\n\nAnn <https://owner.example>", "<p>Yes</p><a>Ann</a>").text.count("Yes") == 1


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("Your mail program cannot show HTML.", "another version"),
        ("Ines has sent you a protected message.\nRead it at https://ovens.example/1", "secure message"),
        ("-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----", "encrypted"),
    ],
)
def test_body_that_holds_no_message_is_unread(body, why):
    [unread] = letter(body).unread
    assert why in unread


def test_notice_that_also_links_to_itself_is_read():
    assert letter(f"View this email in your browser\n\n{NEWS}").unread == ()


@pytest.fixture(scope="module")
def signer():
    key = rsa.generate_private_key(65537, 2048)
    name, day = x509.Name.from_rfc4514_string("CN=ovens.example"), datetime(2027, 1, 1, tzinfo=UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, day, day)
    return builder.sign(key, hashes.SHA256()), key


def signed(content, signer):
    builder = pkcs7.PKCS7SignatureBuilder().set_data(content).add_signer(*signer, hashes.SHA256())
    return builder.sign(Encoding.DER, [pkcs7.PKCS7Options.Binary])


def test_signed_message_gives_its_text_and_files(signer):
    inside = multipart(part(NEWS), part(pdf("Offer"), "application/pdf", "a.pdf"))
    read = letter(signed(inside, signer), Content_Type=SMIME)
    assert (read.new_text, read.attachments[0].pages, read.unread) == (NEWS, ("Offer",), ())


def test_signed_file_is_not_the_sender_s_words(signer):
    read = read_letter(multipart(part(signed(part("YES"), signer), SMIME)))
    assert (read.new_text, read.unread) == ("", ("smime.p7m: it is encrypted or sealed",))


def test_encrypted_or_damaged_message_is_unread(signer):
    builder = pkcs7.PKCS7EnvelopeBuilder().set_data(part(NEWS)).add_recipient(signer[0])
    for data in (builder.encrypt(Encoding.DER, []), signed(part(NEWS), signer)[:200]):
        assert letter(data, Content_Type=SMIME).unread == ("smime.p7m: it is encrypted or sealed",)


def uuencoded(name, data):
    lines = b"".join(b2a_uu(data[at : at + 45], backtick=True) for at in range(0, len(data), 45))
    return f"begin 644 {name}\n{lines.decode()}`\nend\n"


def test_uuencoded_part_is_decoded():
    head = "Content-Type: text/plain; name=notice.txt\nContent-Transfer-Encoding: x-uuencode\n\n"
    read = read_letter(multipart(part("Attached."), (head + uuencoded("notice.txt", NEWS.encode())).encode()))
    assert read.attachments[0].pages == (NEWS,)


def test_uuencoded_file_in_the_body_becomes_a_file():
    read = letter(f"Attached.\n\n{uuencoded('notice.pdf', pdf(NEWS))}\nInes")
    [file] = read.attachments
    assert (read.new_text, file.name, file.pages) == ("Attached.\n\nInes", "notice.pdf", (NEWS,))


@pytest.mark.parametrize("pages", [60, 500])
def test_long_pdf_is_read_to_its_last_page(pages):
    read = read_letter(multipart(part(pdf(*["Terms"] * (pages - 1), NEWS), "application/pdf", "a.pdf")))
    assert (read.attachments[0].pages[-1], read.unread) == (NEWS, ())


def test_word_s_footnotes_and_comments_are_read():
    data = docx("<p><t>Terms</t></p>", footnotes=f"<p><t>{NEWS}</t></p>", comments="<p><t>Or May</t></p>")
    read = read_letter(multipart(part(data, "application/octet-stream", "a.docx")))
    assert read.attachments[0].pages == (f"Terms\n{NEWS}\nOr May",)


def test_every_unread_file_is_named_even_inside_an_attached_message():
    inner = multipart(part(pdf("Cover", *[""] * 12), "application/pdf", "scan.pdf"))
    long = part(pdf(*["A"] * 501), "application/pdf", "long.pdf")
    assert read_letter(multipart(long, part(inner, "message/rfc822"))).unread == (
        "long.pdf: it has more pages than the limit of 500",
        "scan.pdf: there is no text on page 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 and 2 more, which may be a scan",
    )


def test_forward_with_too_many_earlier_messages_says_so():
    earlier = "From: Bo <bo@grid.example>\nSent: 3 March 2027 14:05\nSubject: Meter\n\nDue.\n\n"
    assert letter(earlier * 900, Subject="Fw: Meter").unread == ()
    assert "earlier messages" in letter(earlier * 1100, Subject="Fw: Meter").unread[0]


def test_long_history_of_a_reply_is_no_unread_news():
    earlier = "From: Bo <bo@grid.example>\nSent: 3 March 2027 14:05\nSubject: Meter\n\nDue.\n\n"
    assert read_letter(mail(f"Yes\n\n{earlier * 1100}")).unread == ()
