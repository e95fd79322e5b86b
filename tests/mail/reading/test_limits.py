import dataclasses
import random
from binascii import b2a_qp, b2a_uu

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.mail.reading import MAX_MESSAGE_BYTES, Unreadable, read_letter, sender_of
from bot.mail.reading.excerpts import WHY_CUT
from bot.mail.reading.limits import MAX_ALL_TEXT_BYTES, MAX_EXAMINED_LINES, MAX_TEXT_BYTES
from tests.support.raw_mail import letter, mail, multipart, part, pdf

FORWARD = (
    "Note\n\nFrom: Bo <bo@grid.example>\nSent: 3 March 2027 14:05 +0100\nSubject: Meter\n\n> Due\n-- \nBo"
)
STATUS = b"Content-Type: message/delivery-status\r\n\r\nFinal-Recipient: a; b@x.example\r\nAction: failed"
SEEDS = [
    mail(FORWARD, Subject="Fwd: =?utf-8?q?Z=C3=A4hler?=", References="<a@x.example>"),
    mail("<p>Yes&#33;<blockquote>No</blockquote>", Content_Type="text/html; charset=utf-7"),
    mail("On 3/3/27 9:00 PM, b@x.example wrote: \n> a \n> b", Content_Type="text/plain; format=flowed"),
    multipart(part("A"), b"Content-Type: message/rfc822\r\n\r\n" + mail(FORWARD)),
    multipart(b"Content-Type: a/b; name*0*=utf-8''%C3; name*1*=%A4\r\n\r\n" + pdf("A")),
    multipart(STATUS, part(mail(), "text/rfc822-headers"), kind="report; report-type=delivery-status"),
]
SPLINTERS = [b"\0", b"\r", b"\n", b"\n\n", b"\xff", b"\xed\xa0\x80", b"+2AA-", b"&#xd800;", b"=?", b"9" * 30]
SPLINTERS += [b"\xe2\x80\xa8", b"\n--b\n", b"\xc2\xb2", *(bytes([each]) for each in b"\"'()*:;<=>@\\")]


def nested(levels, wrap):
    raw = mail()
    for level in range(levels):
        raw = wrap(raw, level)
    return raw


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple):
        for each in value:
            yield from strings_in(each)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda raw, level: multipart(raw, boundary=f"b{level}"),
        lambda raw, _: mail(raw, Content_Type="message/rfc822"),
    ],
)
def test_depth_limit_is_30(wrap):
    assert read_letter(nested(30, wrap)).sender == "ann@owner.example"
    with pytest.raises(Unreadable, match="limit of 30"):
        read_letter(nested(31, wrap))


def test_part_limit_is_1000():
    assert read_letter(multipart(*[b"\r\nx"] * 1000)).text.count("x") == 1000
    with pytest.raises(Unreadable, match="limit of 1,000"):
        read_letter(multipart(*[b"\r\nx"] * 1001))


def test_oversized_message_is_refused_and_its_sender_known():
    raw = mail(bytes(MAX_MESSAGE_BYTES))
    with pytest.raises(Unreadable, match="limit of 50 MB"):
        read_letter(raw)
    assert sender_of(raw) == "ann@owner.example"


def test_a_text_at_the_limit_is_read_whole():
    read = letter("x" * MAX_TEXT_BYTES)
    assert (len(read.text), read.unread, read.rest) == (MAX_TEXT_BYTES, (), b"")


@pytest.mark.parametrize("charset", ["utf-8", "utf-16", "iso-2022-jp"])
@pytest.mark.parametrize(("kind", "form"), [("plain", "{}\n"), ("plain", "{} "), ("html", "<p>{}</p>")])
def test_a_longer_text_ends_with_a_whole_sentence_and_says_so(kind, form, charset):
    sentence = "The 窯 comes on 12 March, we hope."
    text = form.format(sentence) * (MAX_TEXT_BYTES // 30)
    read = read_letter(multipart(part(text.encode(charset), f"text/{kind}; charset={charset}")))
    assert read.text.startswith(sentence) and not read.text.replace(sentence, "").strip()
    assert read.unread == (f"The end of its text: {WHY_CUT}",)


def test_many_texts_share_one_limit():
    texts = [part("x" * MAX_TEXT_BYTES)] * (MAX_ALL_TEXT_BYTES // MAX_TEXT_BYTES)
    read = read_letter(multipart(*texts, part("Late.", name="a.txt"), part(mail("Late."), "message/rfc822")))
    assert "Late" not in read.text + read.forwarded[0].text
    assert read.unread == (f"a.txt: {WHY_CUT}", f"The end of the text of an attached message: {WHY_CUT}")


def test_a_long_text_file_keeps_its_bytes_and_its_start_is_read():
    data = b"Due Friday. " * MAX_TEXT_BYTES
    [file] = read_letter(multipart(part(data, name="log.txt"))).attachments
    assert (file.data, file.pages[0][:11], file.unread) == (data, "Due Friday.", WHY_CUT)


def test_what_is_embedded_in_a_text_does_not_count_towards_its_limit():
    picture = f'<img src="data:image/png;base64,{"QUJD" * MAX_TEXT_BYTES}">'
    read = letter(f"<p>See:</p>{picture}<p>Due Friday.</p>", Content_Type="text/html")
    assert (read.text, read.unread) == ("See:\n\nDue Friday.", ())
    lines = b2a_uu(b"x" * 45).replace(b"\n", b"\r\n") * (MAX_TEXT_BYTES // 45)
    read = letter(b"See:\r\nbegin 644 a.vcf\r\n" + lines + b"`\r\nend\r\nDue Friday.")
    assert (read.text, read.unread, read.attachments[0].name) == ("See:\n\nDue Friday.", (), "a.vcf")


def test_long_quoted_printable_is_decoded_as_a_whole_would_be():
    data = random.Random(1).randbytes(300_000)
    raw = mail(b2a_qp(data, istext=False), Content_Type="a/b", Content_Transfer_Encoding="quoted-printable")
    assert read_letter(raw).attachments[0].data == data


def test_oversized_header_is_refused():
    with pytest.raises(Unreadable, match="limit of 1 MB"):
        letter(To="a@x.example, " * 100_000)


@pytest.mark.parametrize("raw", [b"", b"Dear Ann,\n\nHello", pdf("A"), b"key: hp5\nname: Hall\n"])
def test_other_files_are_not_mail(raw):
    with pytest.raises(Unreadable, match="not mail"):
        read_letter(raw)
    assert sender_of(raw) == ""


@pytest.mark.parametrize("media_type", ["text/plain", "text/html"])
@pytest.mark.parametrize("unit", [" ", ">", "-", "a@", "On 1 ", "<a b='", "<!--", "From: ", "&#1"])
def test_five_megabyte_line_is_read(unit, media_type):
    """A pattern that is worse than linear would never finish."""
    read = letter(f"Start\n\n{unit * (5_000_000 // len(unit))}", Content_Type=media_type, Subject="Fw: x")
    assert read.new_text.startswith("Start")


@settings(max_examples=600)
@given(
    st.sampled_from(SEEDS),
    st.lists(
        st.tuples(
            st.integers(0, 2000), st.integers(0, 6), st.sampled_from(SPLINTERS) | st.binary(max_size=4)
        ),
        max_size=8,
    ),
)
def test_mutated_mail_is_always_read_and_storable(raw, edits):
    kept = b"Received: by mx.example\r\n"  # It stays mail, so a refusal would lose it.
    for place, length, splinter in edits:
        place %= len(raw)
        raw = raw[:place] + splinter + raw[place + length :]
    read = read_letter(kept + raw)
    for text in strings_in(dataclasses.astuple(read)):
        assert b"\0" not in text.encode()
    header = (read.subject, read.sender, read.sender_name, read.message_id, read.stamp, *read.references)
    assert len("|".join((*header, *read.recipients)).splitlines()) == 1
    assert read.date is None or read.date.utcoffset() is not None
    assert sender_of(kept + raw) == read.sender


def test_lines_past_those_examined_stay_in_the_new_text():
    text = "a:\n" * MAX_EXAMINED_LINES + "On 3/3/27 9:00 PM, b@x.example wrote:\nDue Friday."
    assert letter(text).new_text == text
