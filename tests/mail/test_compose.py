import re
from dataclasses import replace
from datetime import UTC, datetime
from email import message_from_bytes, policy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.mail.compose import MAX_REFERENCES, compose, new_message_id
from bot.model.letter import Attachment, Outgoing

PLAIN = Outgoing(
    sender="groundwork@owner.example",
    sender_name="Groundwork, for Ann",
    to="bob@vendor.example",
    subject="The meter",
    text="Any news?\n",
    date=datetime(2027, 1, 4, 9, tzinfo=UTC),
    message_id="one@owner.example",
    stamp="action-1",
)


def written(**changes):
    return message_from_bytes(compose(replace(PLAIN, **changes)), policy=policy.default)


def test_a_plain_message_has_exactly_these_headers():
    assert dict(written().raw_items()) == {
        "From": '"Groundwork, for Ann" <groundwork@owner.example>',
        "To": "bob@vendor.example",
        "Subject": "The meter",
        "Date": "Mon, 04 Jan 2027 09:00:00 +0000",
        "Message-ID": "<one@owner.example>",
        "X-Groundwork": "action-1",
        "Auto-Submitted": "auto-generated",
        "X-Auto-Response-Suppress": "DR, RN, NRN, OOF, AutoReply",
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=utf-8",
        "Content-Transfer-Encoding": "7bit",
    }


def test_an_answer_is_marked_as_one():
    assert written(is_answer=True)["Auto-Submitted"] == "auto-replied"


def test_long_ids_are_not_encoded_and_broken_ones_are_mended():
    long = "x" * 150 + "@vendor.example"
    raw = compose(replace(PLAIN, references=("a@\r\n b.example", "é@b.example", long)))
    assert f"In-Reply-To: <{long}>\r\nReferences: <a@b.example>\r\n <{long}>\r\n".encode() in raw


def test_a_long_thread_keeps_its_first_and_latest_ids():
    ids = [f"{number}@b.example" for number in range(50)]
    kept = re.findall("<(.*?)>", written(references=tuple(ids))["References"])
    assert kept == [ids[0], *ids[1 - MAX_REFERENCES :]]


@given(st.text(st.characters() | st.sampled_from('\r\n:=?"<>,'), max_size=200))
def test_no_value_can_add_a_header_or_a_recipient(words):
    value = f"x{words}\r\nBcc: eve@else.example"
    file = Attachment(value, value, b"")
    outgoing = replace(
        PLAIN, subject=value, sender_name=value, references=(value, "a@b"), attachments=(file,)
    )
    raw = compose(outgoing)
    assert raw.isascii()
    assert not re.search(rb"(?im)^bcc|\r(?!\n)|(?<!\r)\n|^.{999}", raw)
    assert message_from_bytes(raw).get_all("To") == [PLAIN.to]


@pytest.mark.parametrize("words", ["Zähler – 电表 " * 12 + "!", "=?utf-8?q?yes?=", "long " * 300 + "one"])
def test_a_subject_reads_back_as_written(words):
    assert written(subject=words)["Subject"] == words


def test_a_foreign_name_with_a_comma_is_one_sender():
    [author] = written(sender_name="Müller, Zoë")["From"].addresses
    assert (author.display_name, author.addr_spec) == ("Müller, Zoë", PLAIN.sender)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r") | st.sampled_from(" .\n=")))
def test_any_text_reads_back_as_written(text):
    assert written(text=text + "\n").get_content().replace("\r\n", "\n") == text + "\n"


@pytest.mark.parametrize("length", [200, 3000])
def test_a_long_url_survives(length):
    url = "https://groundwork.owner.example/a?t=" + "k" * length
    message = written(text=url, html=f'<a href="{url}">Yes</a>')
    assert [url in part.get_content() for part in message.iter_parts()] == [True, True]


@pytest.mark.parametrize("name", ["pack.zip", 'Prüfung "1".pdf'])
def test_attachments_keep_their_names_and_bytes(name):
    data = bytes(range(256))
    message = written(html="<p>Hi</p>", attachments=(Attachment(name, "application/pdf", data),))
    assert [(part.get_filename(), part.get_content()) for part in message.iter_attachments()] == [
        (name, data)
    ]
    assert message.get_body(("plain",)).get_content() == "Any news?\r\n"


def test_ids_are_fresh_and_in_the_bots_domain():
    first, second = new_message_id(PLAIN.sender), new_message_id(PLAIN.sender)
    assert first != second
    assert re.fullmatch(r"\w+@owner\.example", first)
