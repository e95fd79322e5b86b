from base64 import b64encode
from datetime import UTC, datetime

import pytest

from bot.mail.reading import read_letter
from bot.mail.reading.threads import thread_numbers
from tests.support.raw_mail import letter, mail, multipart, part, pdf


def word(data, charset):
    return f"=?{charset}?B?{b64encode(data).decode()}?="


def test_encoded_comma_leaves_one_sender():
    read = letter(From="=?utf-8?Q?Lind=2C_=C3=85sa?= <Asa@Grid.example>")
    assert (read.sender, read.sender_name, read.sole_author) == ("asa@grid.example", "Lind, Åsa", True)


@pytest.mark.parametrize(
    "name",
    [
        '"<boss@owner.example>"',
        "(boss@owner.example)",
        "=?utf-8?q?<boss@owner.example>?=",
        "boss@owner.example",
    ],
)
def test_a_name_cannot_pose_as_the_address(name):
    assert letter(From=f"{name} <eve@else.example>").sender == "eve@else.example"


@pytest.mark.parametrize(
    "value",
    [
        "a@x.example, b@x.example",
        "<a@x.example> <b@x.example>",
        "a@x.example\r\nFrom: b@x.example",
        "",
        None,
        "a@x.example b@x.example",
        "a@x.example\r\nFrom : b@x.example",
    ],
)
def test_several_authors_or_none_are_not_a_sole_author(value):
    assert not letter(From=value).sole_author


def test_recipients_come_from_groups_and_careless_lists():
    read = letter(To="Site: a@x.example, Roe, Bo <B@x.example>;", Cc='"', Delivered_To="bot+hp5@x.example")
    assert (read.to, read.cc, read.delivered_to) == (
        ("a@x.example", "b@x.example"),
        (),
        ("bot+hp5@x.example",),
    )


def test_square_brackets_stay_in_a_message_id():
    assert letter(Message_ID="<[77-1]@mx.example>").message_id == "[77-1]@mx.example"


def test_missing_message_id_is_empty():
    assert letter().message_id == ""


def test_folded_ids_lose_their_line_breaks():
    read = letter(References="<a@x.example>\r\n <b@x\r\n .example>", In_Reply_To="<b@x.example>")
    assert read.references == ("a@x.example", "b@x.example")


def test_encoded_line_break_cannot_start_a_header():
    assert letter(Subject="=?utf-8?q?Keys=0D=0ABcc:_x=00?=").subject == "Keys Bcc: x"


def test_date_without_a_zone_is_utc():
    assert letter(Date="5 Mar 2027 09:00 -0000").date == datetime(2027, 3, 5, 9, tzinfo=UTC)


@pytest.mark.parametrize("value", ["soon", "31 Feb 2027 09:00 +0000", "1 Jan 2027 09:00 +9999", None])
def test_impossible_date_is_none(value):
    assert letter(Date=value).date is None


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("windows-874", "cp874", "มิเตอร์ไฟฟ้า"),
        ("gb2312", "gbk", "镕炉许可"),
        ("iso-8859-8-i", "iso-8859-8", "היתר"),
        ("iso-8859-1", "cp1252", "€40 “net”"),
        ("ks_c_5601-1987", "cp949", "허가"),
        ("utf-7", "utf-7", "Zähler"),
    ],
)
def test_charset_labels_are_read_as_browsers_do(label, codec, text):
    data = text.encode(codec)
    read = letter(data, Content_Type=f"text/plain; charset={label}", Subject=word(data, label))
    assert (read.subject, read.text) == (text, text)


@pytest.mark.parametrize("codec", ["utf-8", "cp1252"])
@pytest.mark.parametrize("label", ["", "unknown-8bit", "us-ascii", "iso-8859-1"])
def test_missing_or_default_label_garbles_nothing(label, codec):
    data = "Zähler €40".encode(codec)
    raw = (
        b"Subject: " + data + b"\r\n" + mail(data, Subject=None, Content_Type=f"text/plain; charset={label}")
    )
    assert (read_letter(raw).subject, read_letter(raw).text) == ("Zähler €40", "Zähler €40")


def test_stray_byte_costs_only_itself():
    assert letter("Zähler ".encode() + b"\x9d due").text == "Zähler \ufffd due"


def test_character_cut_between_encoded_words_is_joined():
    assert letter(Subject="=?utf-8?q?=E2=82?=\r\n =?utf-8?q?=AC40?= due").subject == "€40 due"


def test_text_after_an_inline_file_is_kept():
    read = read_letter(
        multipart(part("Plan:"), part(pdf("A"), "application/pdf; name=a.pdf"), part("Sign it."))
    )
    assert (read.new_text, [file.name for file in read.attachments]) == ("Plan:\nSign it.", ["a.pdf"])


@pytest.mark.parametrize(
    "parameters",
    [
        "filename*0*=utf-8''Z%C3;\r\n filename*1*=%A4hler; filename*2=\" 2.txt\"",
        "filename=\"Z_hler 2.txt\"; filename*=iso-8859-1'de'Z%E4hler%202.txt",
        'filename*0="=?utf-8?q?Z=C3=A4h"; filename*1="ler_2.txt?="',
        "filename=Zähler 2.txt; name*",
    ],
)
def test_file_name_is_joined_then_decoded(parameters):
    file = f"Content-Disposition: attachment; {parameters}\r\n\r\n7".encode()
    assert read_letter(multipart(file)).attachments[0].name == "Zähler 2.txt"


@pytest.mark.parametrize("body", ["WWVzIHBsZWFzZQ", "WWU=\r\ncyBwbGVhc2U=", "WWVz!IHBs\r\nZWFzZQ===x"])
def test_damaged_base64_gives_what_it_holds(body):
    assert letter(body, Content_Transfer_Encoding="base64").text == "Yes please"


def test_missing_boundaries_lose_no_words():
    kind = "multipart/mixed; boundary=b"
    assert letter("--b\n\nCut short", Content_Type=kind).text == "Cut short"
    assert letter("No parts", Content_Type=kind).text == "No parts"


def test_boundary_that_begins_like_another_is_told_apart():
    inner = multipart(part("Plain"), part("<p>Plain", "text/html"), kind="alternative", boundary="b  2")
    assert read_letter(multipart(inner, part("After"))).text == "Plain\nAfter"


@pytest.mark.parametrize("plain", [" ", "Please use an HTML capable client to view this."])
def test_html_stands_in_for_an_empty_alternative(plain):
    assert (
        read_letter(multipart(part(plain), part("<b>Rich</b>", "text/html"), kind="alternative")).text
        == "Rich"
    )


def test_html_gives_only_what_is_seen():
    html = """<title>t</title><style>p{}</style><!-- x --><div style="display:none"><div>YES</div></div>
        <table><tr><td title="a>b">Meter</td><td>3&nbsp;May</td></tr></table>1 < 2 &amp; so<br>on"""
    assert letter(html, Content_Type="text/html").text == "Meter\t3 May\n1 < 2 & so\non"


@pytest.mark.parametrize(
    "html",
    [
        '<p style="DISPLAY : none">Pay <b>now</b></p>Seen',
        '<font style="visibility:hidden">Pay</font>Seen',
        "<section hidden><section>Pay</section>now</section>Seen",
        '<a style="font-size:0px">Pay <i style="font-size:2em">now</i></a>Seen',
        "<p hidden>Pay<p>Seen",
        "<table><tr><td hidden>Pay<td>Seen</table>",
        "<ul><li hidden>Pay</ul>Seen",
        "<img hidden>Seen<b hidden>Pay",
        '<div style="font-size:0">Pay<p style="font-size:14px">Seen</p></div>',
        '<p class="a hidden b" aria-hidden="true" style="overflow:hidden;font-size:0.9em">Seen</p>',
    ],
)
def test_only_what_html_shows_is_read(html):
    assert letter(html, Content_Type="text/html").text == "Seen"


def test_flowed_lines_are_joined():
    read = letter("Due on \n3 May.\n> Old \n> words\n-- \nAnn", Content_Type="text/plain; format=flowed")
    assert read.text == "Due on 3 May.\n> Old words\n-- \nAnn"


def test_broken_header_line_hides_no_field():
    assert letter(To="a@x.example\r\nnot a field").subject == "Re: Meter"


@pytest.mark.parametrize(
    "saved",
    [
        lambda raw: b"\xef\xbb\xbf" + raw,
        lambda raw: b"\r\n" + raw,
        lambda raw: b"From ann@owner.example Fri Mar  5 09:00:00 2027\n" + raw,
        lambda raw: raw.replace(b"\r\n", b"\n"),
        lambda raw: raw.replace(b"\r\n", b"\r"),
    ],
)
def test_way_of_saving_changes_nothing(saved):
    raw = mail("One\r\nTwo")
    assert read_letter(saved(raw)) == read_letter(raw)


def test_authentication_results_keep_their_order():
    read = letter(
        Authentication_Results="mx.example;\r\n\tdmarc=fail\r\nAuthentication-Results: b; dmarc=pass"
    )
    assert read.authentication_results == ("mx.example; dmarc=fail", "b; dmarc=pass")


def test_threads_join_by_any_shared_id_and_never_by_an_empty_one():
    assert thread_numbers([["a"], ["b"], [""], ["c", "a", "b"], [""], ["d", "c"]]) == [1, 1, 2, 1, 3, 1]


@pytest.mark.parametrize("cell", ["<td>{}</td>", "<td><p class=MsoNormal>{}</p></td>"])
def test_a_tables_cells_stay_under_their_headings(cell):
    rows = (("Step", "Was", "Now"), ("Meter", "&nbsp;", "3 May"))
    html = "".join(f"<tr>{''.join(map(cell.format, row))}</tr>" for row in rows)
    text = letter(f"<table>{html}</table>", Content_Type="text/html").text
    assert [tuple(map(str.strip, line.split("\t"))) for line in text.split("\n")] == [
        rows[0],
        ("Meter", "", "3 May"),
    ]
