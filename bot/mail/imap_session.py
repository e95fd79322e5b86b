"""Opening and closing an IMAP connection, and finding its special folders."""

from contextlib import suppress

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError, LoginError

from bot.mail.access import Access, LoginRefused
from bot.mail.settings import ImapSettings

# What a failing connection raises. ValueError is imapclient's, for an answer that is cut short.
FAULTS = (IMAPClientError, OSError, ValueError)

JUNK = b"\\junk"
SENT = b"\\sent"
_USUAL_NAMES = {
    JUNK: ("junk", "spam", "junk email", "junk e-mail", "bulk mail"),
    SENT: ("sent", "sent items", "sent mail", "sent messages"),
}


def connect(server: ImapSettings, access: Access) -> IMAPClient:
    try:
        with access.guarded():
            return _connect(server, access)
    except LoginRefused:
        if not access.tokens:
            raise
        return _connect(server, access)  # A token can be revoked before its time; this one is fresh.


def _connect(server: ImapSettings, access: Access) -> IMAPClient:
    secret = access.secret()
    tls, timeout = access.tls, server.timeout_seconds
    client = IMAPClient(server.host, server.port, ssl=server.implicit_tls, ssl_context=tls, timeout=timeout)
    client.normalise_times = False
    client._imap.debug = 0  # Or every line, tokens and all, is formatted for the debug log.
    try:
        if not server.implicit_tls:
            client.starttls(tls)
        if access.tokens:
            client.oauth2_login(access.username, secret)
        elif (access.username + secret).isascii():
            client.login(access.username, secret)
        else:
            client.plain_login(access.username, secret)  # LOGIN can carry only ASCII.
    except FAULTS as error:
        hang_up(client)
        if isinstance(error, LoginError) and not isinstance(error.__context__, IMAPClient.AbortError):
            raise access.refused(error) from None
        raise
    return client


def is_refused(error: Exception) -> bool:
    """Whether the server said no, rather than the connection failing."""
    return isinstance(error, IMAPClientError) and not isinstance(error, IMAPClient.AbortError)


def hang_up(client: IMAPClient) -> None:
    """Close without LOGOUT, which would wait on a server that may be dead."""
    with suppress(*FAULTS):
        client.shutdown()


def special_folder(client: IMAPClient, use: bytes) -> str | None:
    """The folder marked for this use (RFC 6154), else one of a usual name, in one round trip."""
    named = None
    for flags, delimiter, name in client.list_folders():
        marks = {flag.lower() for flag in flags}
        if marks & {b"\\noselect", b"\\nonexistent"}:
            continue
        if use in marks:
            return str(name)
        if str(name).lower().removeprefix(f"inbox{(delimiter or b'').decode()}") in _USUAL_NAMES[use]:
            named = named or str(name)
    return named
