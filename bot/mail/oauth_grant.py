"""What Google's and Microsoft's sign-in services have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from bot.mail.ports import MailError, root_cause
from bot.mail.settings import MailSettings

SIGN_IN = "Run `groundwork login`."
TIMEOUT_SECONDS = 30

# Shows a sign-in address and returns what the browser brings back with the given state.
Visit = Callable[[str, str], dict[str, str]]


@dataclass(frozen=True, slots=True)
class Grant:
    access_token: str = field(repr=False)
    seconds: float
    refresh_token: str = field(repr=False)  # Empty if none came.

    @classmethod
    def of(cls, answer: Mapping[str, Any]) -> Self:
        """Read a token endpoint's answer (RFC 6749, section 5)."""
        if "access_token" not in answer:
            raise refusal(answer)
        seconds = float(answer.get("expires_in", 0))
        return cls(answer["access_token"], seconds, answer.get("refresh_token", ""))


class Issuer(ABC):
    def __init__(self, settings: MailSettings, home: Path) -> None:
        assert settings.oauth
        self._oauth, self._graph, self._address, self._home = (
            settings.oauth,
            settings.graph,
            settings.address,
            home,
        )
        self._secret = self._oauth.client_secret.get_secret_value() if self._oauth.client_secret else None

    @property
    def needs_sign_in(self) -> bool:
        return True

    @abstractmethod
    def renew(self, refresh_token: str) -> Grant: ...

    @abstractmethod
    def sign_in(self, port: int, visit: Visit) -> Grant: ...

    def _request_options(self) -> dict[str, Any]:
        """Given with each request, since the environment would override a session's own `verify`."""
        return {"verify": self._oauth.trusted_roots(self._home), "timeout": TIMEOUT_SECONDS}

    def _session(self) -> Any:
        import requests

        fixed = self._request_options()

        class Session(requests.Session):
            def request(self, *args: Any, **options: Any) -> requests.Response:
                return super().request(*args, **options | fixed)

        return Session()


def refusal(answer: Mapping[str, Any]) -> MailError:
    error = answer.get("error", "no token")
    reason = str(answer.get("error_description") or error).partition("\n")[0].strip()[:300]
    if error in ("invalid_grant", "interaction_required", "access_denied"):
        return MailError(f"The sign-in has lapsed or was refused ({reason}). {SIGN_IN}")
    return MailError(
        f"The sign-in service refused the app ({reason}). Check [oauth], and that its secret has not expired."
    )


@contextmanager
def explained(*faults: type[Exception]) -> Iterator[None]:
    faults += (OSError, ValueError)
    try:
        yield
    except faults as error:
        raise MailError(
            f"Cannot use the sign-in service ({str(root_cause(error))[:300]}). Check the network and [oauth]."
        ) from error
