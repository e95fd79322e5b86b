import subprocess
import sys

import pytest
from pydantic import ValidationError

from bot.mail.connect import open_mailbox, open_sender
from bot.mail.settings import MailSettings

BOT = "groundwork@owner.example"
SERVER = {"host": "127.0.0.1", "password": "hush"}


def test_gmail_needs_only_an_app_password():
    settings = MailSettings(address=" Groundwork@Owner.example", provider="Gmail", imap={"password": "hush"})
    assert (settings.address, settings.trusted_authserv_id) == (BOT, "mx.google.com")
    assert (settings.imap.host, settings.imap.port, settings.imap.implicit_tls) == (
        "imap.gmail.com",
        993,
        True,
    )
    assert (settings.smtp.host, settings.smtp.port, settings.smtp.implicit_tls) == (
        "smtp.gmail.com",
        587,
        False,
    )
    assert settings.smtp.password.get_secret_value() == "hush"
    assert (settings.per_minute, settings.per_day, settings.keeps_sent) == (30, 500, True)
    assert "hush" not in repr(settings)


def test_what_is_written_wins_over_a_preset():
    oauth = {"client_id": "a", "tenant": "t"}
    settings = MailSettings(address=BOT, provider="microsoft", oauth=oauth, smtp={"per_day": "50"})
    assert (settings.smtp.username, settings.per_minute, settings.per_day) == (BOT, 30, 50)


def test_another_relay_gets_neither_the_providers_password_nor_its_habits():
    given = {"address": BOT, "provider": "gmail", "imap": {"password": "hush"}}
    with pytest.raises(ValidationError, match=r"\[smtp\] has no password"):
        MailSettings(**given, smtp={"host": "relay.owner.example"})
    assert not MailSettings(**given, smtp={"host": "relay.owner.example", "password": "x"}).keeps_sent


def test_a_plain_server_has_no_limits_and_keeps_no_copy():
    settings = MailSettings(address=BOT, smtp={"host": "mail.owner.example", "port": 465, "password": 1234})
    assert (settings.per_minute, settings.per_day, settings.keeps_sent) == (None, None, False)
    assert settings.smtp.implicit_tls


@pytest.mark.parametrize(
    ("given", "mailbox", "sender"),
    [
        ({}, "Maildir", "Maildir"),
        ({"imap": SERVER}, "Imap", "Maildir"),
        ({"smtp": SERVER}, "Maildir", "Smtp"),
        ({"imap": SERVER, "smtp": SERVER}, "Imap", "Smtp"),
        ({"provider": "gmail", "imap": SERVER, "smtp": SERVER}, "Imap", "Smtp"),
    ],
)
def test_settings_that_name_no_transport_keep_their_route(tmp_path, given, mailbox, sender):
    settings = MailSettings(address=BOT, **given)
    assert type(open_mailbox(settings, tmp_path)).__name__ == f"{mailbox}Mailbox"
    assert type(open_sender(settings, tmp_path)).__name__ == f"{sender}Sender"


@pytest.mark.parametrize(
    ("given", "mend"),
    [
        ({"address": f"Bot <{BOT}>"}, "bare address"),
        ({"trusted_authserv_id": "mx; dkim=pass"}, "first word"),
        ({"imap": {"host": "mail.owner.example"}}, "GROUNDWORK_IMAP__PASSWORD"),
        ({"imap": {"host": "mail.owner.example:993", "password": "hush"}}, "the port goes in"),
        ({"imap": {"host": "mail.owner.example", "pasword": "hush"}}, "pasword"),
        ({"provider": "gmail"}, "app password"),
        ({"provider": "microsoft", "imap": {"password": "hush"}}, "takes no password"),
        ({"provider": "microsoft", "oauth": {"client_id": "a", "client_secret": "hush"}}, "tenant"),
        ({"provider": "gmail", "oauth": {"client_id": "a"}}, "client_secret"),
        ({"oauth": {"client_id": "a"}}, "needs a provider"),
        ({"transport": "imap"}, "needs a mailbox"),
        ({"transport": "graph"}, r"add \[oauth\]"),
        ({"transport": "graph", "provider": "gmail"}, "is for Microsoft 365"),
        ({"transport": "graph", "smtp": {"password": "hush"}}, "uses neither"),
        ({"transport": "graph", "graph": {"url": "http://127.0.0.1"}}, "https://"),
        ({"graph": {"poll_seconds": 5}}, 'only with transport = "graph"'),
        ({"oauth": {"client_id": "a", "authority": "http://login.example"}}, "https://"),
    ],
)
def test_a_bad_setting_names_its_mend_and_shows_no_secret(given, mend):
    with pytest.raises(ValidationError, match=mend) as raised:
        MailSettings(**{"address": BOT} | given)
    assert "hush" not in str(raised.value)


def test_network_libraries_load_only_when_used():
    code = "import sys, bot.mail.connect, bot.mail.oauth; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"imapclient", "aiosmtplib", "msal", "google.auth", "requests"} & set(loaded.split())
