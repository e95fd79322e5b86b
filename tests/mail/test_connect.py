from typing import get_args

import pytest

from bot.mail.connect import TRANSPORTS, open_mailbox, open_sender
from bot.mail.settings import MailSettings, TransportName

SERVER = {"host": "127.0.0.1", "password": "hush"}


def test_every_name_has_a_transport():
    assert set(TRANSPORTS) == set(get_args(TransportName))


@pytest.mark.parametrize(
    ("sections", "mailbox", "sender"),
    [
        ((), "MaildirMailbox", "MaildirSender"),
        (("imap",), "ImapMailbox", "MaildirSender"),
        (("smtp",), "MaildirMailbox", "SmtpSender"),
        (("imap", "smtp"), "ImapMailbox", "SmtpSender"),
    ],
)
def test_the_sections_choose_when_no_transport_is_named(tmp_path, sections, mailbox, sender):
    settings = MailSettings(address="bot@owner.example", **dict.fromkeys(sections, SERVER))
    assert type(open_mailbox(settings, tmp_path)).__name__ == mailbox
    assert type(open_sender(settings, tmp_path)).__name__ == sender


@pytest.mark.parametrize(
    ("named", "mailbox"), [({}, "ImapMailbox"), ({"transport": "Graph"}, "GraphMailbox")]
)
def test_microsoft_stays_on_imap_unless_graph_is_named(tmp_path, named, mailbox):
    oauth = {"client_id": "app", "tenant": "ours"}
    settings = MailSettings(address="bot@owner.example", provider="microsoft", oauth=oauth, **named)
    assert type(open_mailbox(settings, tmp_path)).__name__ == mailbox
    assert (settings.per_minute, settings.per_day, settings.keeps_sent) == (30, 10_000, True)


def test_a_server_is_never_ignored_in_silence():
    with pytest.raises(ValueError, match="uses no server"):
        MailSettings(address="bot@owner.example", transport="maildir", smtp=SERVER)
