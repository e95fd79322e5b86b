"""XOAUTH2 through the real google-auth and msal, against a sign-in service on loopback."""

import http.client
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlencode, urlsplit

import pytest

from bot.mail import oauth_loopback
from bot.mail.oauth import TOKEN_FILE, Tokens, sign_in
from bot.mail.ports import MailError, Result
from bot.mail.settings import MailSettings
from tests.support.lab import BOT, pymap_lab
from tests.support.lab_tokens import CLIENT_SECRET
from tests.support.loopback import loopback_only as loopback_only
from tests.support.transport import Reader, labels, mail, sender_for

KINDS = {
    "gmail": ("gmail", {"client_secret": CLIENT_SECRET}),
    "delegated": ("microsoft", {"tenant": "lab"}),
    "app-only": ("microsoft", {"tenant": "lab", "client_secret": CLIENT_SECRET}),
}
any_kind = pytest.mark.parametrize("kind", KINDS)
with_sign_in = pytest.mark.parametrize("kind", ["gmail", "delegated"])


@pytest.fixture
def lab():
    with pymap_lab(oauth=True) as lab:
        yield lab


def settings_for(lab, kind, **changes):
    provider, more = KINDS[kind]
    oauth = {"client_id": "app", "authority": lab.tokens.url, "ca_file": str(lab.ca_file)} | more | changes
    return MailSettings(**lab.settings(), provider=provider, oauth=oauth)


@pytest.fixture
def settings(lab, kind, tmp_path):
    """Settings of a home where someone has signed in."""
    lab.tokens.refresh_tokens.add("first")
    (tmp_path / TOKEN_FILE).write_text("first")
    return settings_for(lab, kind)


def come_back(asked, answer):
    with closing(
        http.client.HTTPConnection("127.0.0.1", urlsplit(asked["redirect_uri"]).port, timeout=20)
    ) as link:
        if asked.get("response_mode") == "form_post":
            link.request("POST", "/", urlencode(answer))
        else:
            link.request("GET", f"/?{urlencode(answer)}")
        return link.getresponse().status


def sign_in_with(browser, lab, kind, home):
    """Sign in while `browser(asked, answer)` plays the person, and return its result."""
    visits = []
    with ThreadPoolExecutor(1) as thread:

        def show(text):
            if url := re.search(r"https://\S+", text):
                visits.append(thread.submit(browser, *lab.tokens.consent(url[0])))

        sign_in(settings_for(lab, kind), home, show)
    return visits[0].result()


@any_kind
def test_mail_goes_out_and_comes_in_with_xoauth2(settings, tmp_path):
    with sender_for(settings, tmp_path) as sender, closing(Reader(settings, tmp_path)) as reader:
        assert sender.send(mail("a"), BOT).result is Result.SENT
        assert len(labels(reader.read())) == 1


@any_kind
def test_a_token_is_reused_until_it_nears_its_end(lab, settings, tmp_path):
    tokens = Tokens(settings, tmp_path)
    lab.tokens.lifetime = 60
    first = tokens.access_token()
    lab.tokens.lifetime = 3600
    assert first != tokens.access_token() == tokens.access_token()
    assert len(lab.tokens.requests) == 2


@any_kind
def test_a_token_that_the_servers_stop_taking_is_replaced(lab, settings, tmp_path):
    with sender_for(settings, tmp_path) as sender, closing(Reader(settings, tmp_path)) as reader:
        sender.check()
        reader.read()
        lab.tokens.access_tokens.clear()
        lab.restart_imap()
        lab.restart_smtp()
        assert sender.send(mail("a"), BOT).result is Result.SENT
        assert len(labels(reader.read())) == 1
    assert len(lab.tokens.requests) == 4


@with_sign_in
def test_a_rotated_refresh_token_is_saved_at_once_and_privately(lab, settings, tmp_path):
    Tokens(settings, tmp_path).access_token()
    file = tmp_path / TOKEN_FILE
    assert {file.read_text()} == lab.tokens.refresh_tokens != {"first"}
    assert file.stat().st_mode & 0o777 == 0o600


@with_sign_in
def test_the_old_refresh_token_stays_if_none_came(lab, settings, tmp_path):
    lab.tokens.rotates = False
    Tokens(settings, tmp_path).access_token()
    assert (tmp_path / TOKEN_FILE).read_text() == "first"


@with_sign_in
def test_connections_that_renew_together_share_a_rotating_token(lab, settings, tmp_path):
    with ThreadPoolExecutor(3) as threads:
        tokens = set(threads.map(lambda _: Tokens(settings, tmp_path).access_token(), range(3)))
    assert len(tokens & lab.tokens.access_tokens) == 3


@with_sign_in
def test_a_lapsed_sign_in_fails_loudly_and_loses_no_mail(lab, settings, tmp_path):
    lab.tokens.refresh_tokens.clear()
    with pytest.raises(MailError, match=r"revoked.*groundwork login"):
        Reader(settings, tmp_path).read()
    with sender_for(settings, tmp_path) as sender:
        assert sender.send(mail("a"), BOT).result is Result.RETRY


@pytest.mark.parametrize("kind", ["gmail", "app-only"])
def test_a_wrong_client_secret_is_named_but_not_shown(lab, kind, settings, tmp_path):
    with pytest.raises(MailError, match="secret has not expired") as raised:
        Tokens(settings_for(lab, kind, client_secret="stale-words"), tmp_path).access_token()
    assert "stale-words" not in str(raised.value)


@any_kind
def test_a_sign_in_service_that_is_down_costs_no_token(lab, settings, tmp_path):
    lab.tokens.down = True
    with pytest.raises(MailError, match="Check the network"):
        Tokens(settings, tmp_path).access_token()
    lab.tokens.down = False
    assert Tokens(settings, tmp_path).access_token() in lab.tokens.access_tokens


@any_kind
def test_an_untrusted_sign_in_service_gets_no_credentials(lab, kind, settings, tmp_path):
    with pytest.raises(MailError, match="certificate"):
        Tokens(settings_for(lab, kind, ca_file=None), tmp_path).access_token()
    assert lab.tokens.requests == []


@with_sign_in
def test_signing_in_opens_the_mailbox(lab, kind, tmp_path):
    with closing(Reader(settings_for(lab, kind), tmp_path)) as reader:
        with pytest.raises(MailError, match="Nobody has signed in"):
            reader.read()

        def browser(asked, answer):
            return come_back(asked, answer | {"state": "another"}), come_back(asked, answer)

        assert sign_in_with(browser, lab, kind, tmp_path) == (400, 200)
        assert (tmp_path / TOKEN_FILE).stat().st_mode & 0o777 == 0o600
        assert reader.read()


@with_sign_in
@pytest.mark.parametrize("said", [{"error": "access_denied"}, {"code": "unknown"}])
def test_a_refused_sign_in_keeps_the_earlier_one(lab, kind, settings, tmp_path, said):
    with pytest.raises(MailError):
        sign_in_with(lambda asked, _: come_back(asked, said | {"state": asked["state"]}), lab, kind, tmp_path)
    assert (tmp_path / TOKEN_FILE).read_text() == "first"


def test_an_abandoned_sign_in_ends(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(oauth_loopback, "WAIT_SECONDS", 0.01)
    with pytest.raises(MailError, match="in time"):
        sign_in(settings_for(lab, "gmail"), tmp_path, lambda text: None)


def test_app_only_needs_no_sign_in(lab, tmp_path):
    said = []
    sign_in(settings_for(lab, "app-only"), tmp_path, said.append)
    assert "nothing to do" in said[0]
    assert lab.tokens.requests[0]["scope"] == "https://outlook.office365.com/.default"
