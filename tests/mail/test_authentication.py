import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.mail.authentication import authserv_id_of, is_proven
from bot.mail.settings import MailSettings
from bot.model.letter import Letter

BOT = "groundwork@owner.example"
OWN = MailSettings(address=BOT, trusted_authserv_id="MX.owner.example")
GMAIL = MailSettings(address=BOT, provider="gmail", imap={"password": "x"})
MICROSOFT = MailSettings(address=BOT, provider="microsoft", oauth={"client_id": "a", "tenant": "t"})
PASS = "dmarc=pass header.from=owner.example"


def letter(*results, sender="ann@owner.example", **more):
    return Letter("", sender, "", None, "", "", authentication_results=results, **more)


@pytest.mark.parametrize(
    ("settings", "header"),
    [
        (OWN, f"mx.owner.example; {PASS}"),
        (OWN, '(a; (b)) "MX.Owner.Example" 1; DMARC = Pass (p=reject) header.from="Owner.Example"'),
        (
            OWN,
            "mx.owner.example; dkim=fail header.d=x.example; dkim/1=pass header.d=owner.example; dmarc=none",
        ),
        (GMAIL, "mx.google.com; dkim=pass header.i=@owner.example header.s=s header.b=ab/c+=; spf=pass"),
        (
            MICROSOFT,
            "spf=pass (IP is 192.0.2.1); owner.example; dmarc=pass action=none header.from=owner.example;",
        ),
        (MICROSOFT, f"mx.microsoft.com 1; {PASS};compauth=pass reason=100"),
    ],
)
def test_an_aligned_pass_from_our_server_proves_the_sender(settings, header):
    assert is_proven(letter(header), settings)


@pytest.mark.parametrize(
    "results",
    [
        "none",
        "dmarc=pass",
        "dmarc=pass header.from=else.example",
        "dmarc=bestguesspass header.from=owner.example",
        "dkim=pass header.d=owner-example.gappssmtp.com",
        "dkim=pass header.d=notowner.example",
        "dkim=pass header.d=guest.owner.example",
        "dkim=pass header.d=else.example header.i=@owner.example",
        'dkim=pass header.i="owner.example"@else.example',
        "dkim=pass header.d=owner.example; dmarc=fail header.from=owner.example",
        "spf=pass smtp.mailfrom=owner.example",
        f"arc=pass (i=1; {PASS})",
        f"spf=fail (said \\); {PASS} )",
        f'spf=fail smtp.mailfrom="x; {PASS} "@else.example',
        f"spf=fail smtp.helo=x; {PASS}; dmarc=none header.from=owner.example",
        f"spf=fail smtp.helo=x; {PASS} (; dmarc=fail header.from=owner.example",
    ],
)
def test_other_results_prove_nothing(results):
    assert not is_proven(letter(f"mx.owner.example; {results}"), OWN)


@pytest.mark.parametrize(
    "top", ["mx.owner.example; none", f"mx.owner.example.else.example; {PASS}", PASS, ""]
)
def test_nothing_below_the_topmost_header_counts(top):
    assert not is_proven(letter(top, f"mx.owner.example; {PASS}"), OWN)


def test_without_a_trusted_id_nothing_is_proven():
    assert not any(is_proven(letter(top), MailSettings(address=BOT)) for top in (PASS, f"; {PASS}"))


def test_two_authors_prove_neither():
    assert not is_proven(letter(f"mx.owner.example; {PASS}", sole_author=False), OWN)


def test_the_internal_mark_counts_only_on_microsoft_and_in_its_own_domain():
    internal = letter(exchange_auth_as="Internal")
    assert [is_proven(internal, settings) for settings in (MICROSOFT, GMAIL, OWN)] == [True, False, False]
    assert not is_proven(letter(sender="eve@else.example", exchange_auth_as="Internal"), MICROSOFT)
    assert not is_proven(letter(exchange_auth_as="Anonymous"), MICROSOFT)


@given(st.lists(st.sampled_from([PASS, ";", "(", ")", '"', "\\", " ", "x"])).map("".join), st.booleans())
def test_a_senders_words_stay_inert_in_a_quote_or_a_comment(words, quote):
    escaped = "".join(f"\\{letter}" if letter in '()"\\' else letter for letter in words)
    held = f'smtp.mailfrom="{escaped}"' if quote else f"({escaped})"
    assert not is_proven(letter(f"mx.owner.example; spf=pass {held}"), OWN)
    assert is_proven(letter(f"mx.owner.example; spf=pass {held}; {PASS}"), OWN)


def test_the_topmost_id_is_named():
    letters = [letter("(hi) MX.a.example 1; none", "b.example; none"), letter(PASS), letter()]
    assert list(map(authserv_id_of, letters)) == ["mx.a.example", "", ""]
