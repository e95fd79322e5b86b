"""Tokens for Microsoft 365, through msal: app-only with a client secret, delegated without one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msal

from bot.mail.oauth_grant import Grant, Issuer, Visit, explained

_IMAP_APP_SCOPES = ["https://outlook.office365.com/.default"]
_IMAP_USER_SCOPES = [
    "https://outlook.office.com/IMAP.AccessAsUser.All",
    "https://outlook.office.com/SMTP.Send",
]


class Microsoft(Issuer):
    @property
    def needs_sign_in(self) -> bool:
        return not self._secret

    @property
    def _scopes(self) -> list[str]:
        if self._graph is None:
            return _IMAP_APP_SCOPES if self._secret else _IMAP_USER_SCOPES
        names = [".default"] if self._secret else ["Mail.ReadWrite", "Mail.Send"]
        return [f"{self._graph.url}/{name}" for name in names]

    def renew(self, refresh_token: str) -> Grant:
        with self._app() as app:
            if self._secret:
                return Grant.of(app.acquire_token_for_client(self._scopes))
            return Grant.of(app.acquire_token_by_refresh_token(refresh_token, self._scopes))

    def sign_in(self, port: int, visit: Visit) -> Grant:
        with self._app() as app:
            flow = app.initiate_auth_code_flow(  # msal adds PKCE.
                self._scopes, f"http://localhost:{port}", login_hint=self._address, response_mode="form_post"
            )
            return Grant.of(app.acquire_token_by_auth_code_flow(flow, visit(flow["auth_uri"], flow["state"])))

    @contextmanager
    def _app(self) -> Iterator[Any]:
        """A new app each time: its cache would hand back a token that the mail server has just refused."""
        kind = msal.ConfidentialClientApplication if self._secret else msal.PublicClientApplication
        authority = f"{self._oauth.authority or 'https://login.microsoftonline.com'}/{self._oauth.tenant}"
        credentials = self._oauth.client_id, self._secret
        with explained(RuntimeError, KeyError), self._session() as session:
            # Instance discovery would ask Microsoft's public cloud about any other authority.
            yield kind(*credentials, authority=authority, http_client=session, instance_discovery=False)
