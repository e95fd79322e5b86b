"""Logging in to IMAP and SMTP: verified TLS, credentials, and error messages."""

import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from bot.mail.oauth import Tokens
from bot.mail.ports import MailError
from bot.mail.settings import MailSettings, ServerSettings

FIRST_BACKOFF_SECONDS, MAX_BACKOFF_SECONDS = 60, 900
_REPR = re.compile(r"""^(?:b|\((\d+), )['"](.*)['"]\)?$""")


class LoginRefused(MailError):
    """The server was reached, and did not take the credentials."""


class Access:
    def __init__(self, section: str, settings: MailSettings, server: ServerSettings, home: Path) -> None:
        self._section, self._provider, self._server, self._home = section, settings.provider, server, home
        self._name = f"{section.upper()} server {server.host}:{server.port}"
        self._secret = server.password.get_secret_value() if server.password else ""
        self.username = server.username or settings.address
        # A section's own password wins, so that a Microsoft mailbox can send through another relay.
        self.tokens = Tokens(settings, home) if settings.oauth and not server.password else None
        self._refusals = 0
        self._backoff: tuple[float, str] | None = None

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Around a login. A password that keeps failing is tried rarely, or the account gets locked."""
        if self._backoff and time.monotonic() < self._backoff[0]:
            raise LoginRefused(self._backoff[1])
        try:
            yield
        except LoginRefused as refusal:
            self._refusals += 1
            if self._refusals > 1 and not self.tokens:
                rest = min(FIRST_BACKOFF_SECONDS << min(self._refusals - 2, 4), MAX_BACKOFF_SECONDS)
                self._backoff = time.monotonic() + rest, str(refusal)
            raise
        self._refusals = 0

    @cached_property
    def tls(self) -> ssl.SSLContext:
        ca_file = self._home / Path(self._server.ca_file).expanduser() if self._server.ca_file else None
        try:
            return ssl.create_default_context(cafile=ca_file)
        except OSError as error:
            raise MailError(
                f"Cannot read certificates from {ca_file}: set [{self._section}] ca_file to a PEM file."
            ) from error

    def secret(self) -> str:
        """The password, or an access token that is still good."""
        if self.tokens:
            self._secret = self.tokens.access_token()
        return self._secret

    def refused(self, error: Exception) -> LoginRefused:
        if self.tokens:
            self.tokens.forget()
        if self._provider == "microsoft" and self.tokens:
            fix = "Check the app's permissions and the mailbox's protocols: see deploy/microsoft-365.md."
        elif self.tokens:
            fix = f"Run `groundwork login` and sign in as {self.username}."
        elif self._provider == "gmail":
            fix = "Gmail takes an app password, not the account's own: see deploy/gmail.md."
        else:
            fix = f"Check [{self._section}] username and password."
        said = self.words(error)
        return LoginRefused(f"The {self._name} refused the login of {self.username} ({said}). {fix}")

    def denied(self, error: Exception) -> MailError:
        """For a refusal after the login, when the host, the port and TLS are known to be right."""
        fix = f"that {self.username} has this mailbox, with IMAP turned on and permission to read it"
        if self._provider == "microsoft":
            fix = (
                f"that IMAP is on for {self.username}, and that the app has the mailbox permission "
                "(Add-MailboxPermission): see deploy/microsoft-365.md"
            )
        return MailError(
            f"The {self._name} took the login, but refused the mailbox ({self.words(error)}). Check {fix}."
        )

    def explain(self, error: Exception) -> MailError:
        if isinstance(error, MailError):
            return error
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLError):
            cause = cause.__cause__
        if isinstance(cause, ssl.SSLCertVerificationError):
            return MailError(
                f"The certificate of the {self._name} is not trusted ({cause.verify_message}). Check "
                f"[{self._section}] host, or set ca_file if your organisation issues its own certificates."
            )
        return MailError(
            f"Cannot use the {self._name} ({self.words(error)}). Check that it is running and offers TLS, "
            f"and that [{self._section}] host and port are right."
        )

    def words(self, said: object) -> str:
        """A server's or a library's words on one short line, without the secret that they might echo."""
        # Libraries print a server's answer as bytes or as a tuple.
        text = _REPR.sub(lambda match: " ".join(filter(None, match.groups())), str(said))
        text = text or type(said).__name__
        return " ".join((text.replace(self._secret, "***") if self._secret else text).split())[:300]
