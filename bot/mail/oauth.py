"""Access tokens for XOAUTH2 and Graph, and the refresh token that they come from.

The refresh token lives in one file of mode 0600. It is read afresh and replaced under a lock, so the daemon's
connections and `groundwork doctor` can share a token that changes each time it is used.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.mail.disk import write_durably
from bot.mail.oauth_grant import SIGN_IN, Grant, Issuer
from bot.mail.ports import MailError
from bot.mail.settings import MailSettings

TOKEN_FILE = "oauth-refresh-token"
_RENEW_EARLY_SECONDS = 300


class Tokens:
    def __init__(self, settings: MailSettings, home: Path) -> None:
        self._settings, self._home = settings, home
        self._token = ""
        self._good_until = 0.0

    def access_token(self) -> str:
        if time.time() >= self._good_until:  # The wall clock, since it runs on while a machine sleeps.
            issuer = _issuer(self._settings, self._home)
            grant = self._renew(issuer) if issuer.needs_sign_in else issuer.renew("")
            self._token = grant.access_token
            self._good_until = time.time() + grant.seconds - _RENEW_EARLY_SECONDS
        return self._token

    def forget(self) -> None:
        self._good_until = 0.0

    def _renew(self, issuer: Issuer) -> Grant:
        with _token_file(self._home) as file:
            held = file.read_text(errors="replace").strip() if file.exists() else ""
            if not held:
                raise MailError(f"Nobody has signed in to {self._settings.address} yet. {SIGN_IN}")
            grant = issuer.renew(held)
            if grant.refresh_token and grant.refresh_token != held:
                write_durably(file, grant.refresh_token.encode())
        return grant


def sign_in(settings: MailSettings, home: Path, show: Callable[[str], None]) -> None:
    """Have a person sign in with a browser, and save the refresh token. Raises MailError."""
    from bot.mail.oauth_loopback import Loopback

    issuer = _issuer(settings, home)
    if not issuer.needs_sign_in:
        issuer.renew("")
        show("The app signs in by itself with its client secret, and that works. There is nothing to do.")
        return
    with Loopback() as loopback:

        def visit(url: str, state: str) -> dict[str, str]:
            port = loopback.server_port
            show(f"Open this address in a browser and sign in as {settings.address}:\n\n{url}\n")
            show(f"From another machine, first run there: ssh -L {port}:127.0.0.1:{port} THIS-HOST")
            return loopback.wait_for(state)

        grant = issuer.sign_in(loopback.server_port, visit)
    if not grant.refresh_token:
        raise MailError(f"The sign-in gave no lasting access. Allow offline access for the app. {SIGN_IN}")
    with _token_file(home) as file:
        write_durably(file, grant.refresh_token.encode())
    show("Signed in. Run `groundwork doctor` to check the mailbox.")


def _issuer(settings: MailSettings, home: Path) -> Issuer:
    if settings.oauth is None:
        raise MailError("There is no [oauth] in groundwork.toml. A mailbox with a password needs no sign-in.")
    if settings.provider == "gmail":
        from bot.mail.oauth_google import Google

        return Google(settings, home)
    from bot.mail.oauth_microsoft import Microsoft

    return Microsoft(settings, home)


@contextmanager
def _token_file(home: Path) -> Iterator[Path]:
    from filelock import FileLock

    file = home / TOKEN_FILE
    try:
        with FileLock(f"{file}.lock", timeout=120, mode=0o600):
            yield file
    except OSError as error:
        raise MailError(f"Cannot use {file} ({error}). Check its owner and the disk space.") from error
