"""Tokens for Gmail, through google-auth."""

from datetime import UTC, datetime

from google.auth.exceptions import GoogleAuthError, RefreshError
from google.auth.transport.requests import Request
from google.oauth2.credentials import Credentials

from bot.mail.oauth_grant import Grant, Issuer, Visit, explained, refusal

SCOPE = "https://mail.google.com/"


class Google(Issuer):
    @property
    def _client(self) -> dict[str, str]:
        uri = f"{self._oauth.authority or 'https://oauth2.googleapis.com'}/token"
        return {"client_id": self._oauth.client_id, "client_secret": self._secret or "", "token_uri": uri}

    def renew(self, refresh_token: str) -> Grant:
        credentials = Credentials(None, refresh_token, **self._client)  # type: ignore[no-untyped-call]
        with explained(GoogleAuthError), self._session() as session:
            try:
                credentials.refresh(Request(session))  # type: ignore[no-untyped-call]
            except RefreshError as error:
                if error.retryable or not isinstance(error.args[-1], dict):
                    raise
                raise refusal(error.args[-1]) from None
        left = credentials.expiry.replace(tzinfo=UTC) - datetime.now(UTC) if credentials.expiry else None
        return Grant(str(credentials.token), left.total_seconds() if left else 0, credentials.refresh_token)

    def sign_in(self, port: int, visit: Visit) -> Grant:
        from google_auth_oauthlib.flow import Flow  # type: ignore[import-untyped]
        from oauthlib.oauth2 import OAuth2Error  # type: ignore[import-untyped]

        auth_uri = f"{self._oauth.authority or 'https://accounts.google.com'}/o/oauth2/v2/auth"
        flow = Flow.from_client_config(
            {"installed": self._client | {"auth_uri": auth_uri}},
            [SCOPE],
            redirect_uri=f"http://127.0.0.1:{port}",
            autogenerate_code_verifier=True,  # PKCE
        )
        # Google gives a refresh token only when it asks for consent.
        answer = visit(*flow.authorization_url(prompt="consent", login_hint=self._address))
        if "code" not in answer:
            raise refusal(answer)
        # oauthlib raises a Warning if the scope that was granted is not the one asked for.
        with explained(OAuth2Error, Warning), flow.oauth2session:
            return Grant.of(flow.fetch_token(code=answer["code"], **self._request_options()))
