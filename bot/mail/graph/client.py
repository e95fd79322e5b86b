"""Requests to Graph for one mailbox: the token, throttling, and faults in plain words.

The token goes only to the configured host, so redirects and links that lead elsewhere are not followed.
"""

import ssl
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, urlsplit
from weakref import WeakValueDictionary

import requests
from pydantic import BaseModel, ValidationError

from bot.mail.graph.resources import Fault, Message
from bot.mail.oauth import Tokens
from bot.mail.ports import MailError, root_cause
from bot.mail.settings import GraphSettings, MailSettings

Resource = TypeVar("Resource", bound=BaseModel)

PAGE_SIZE = 200
SHORT_WAIT_SECONDS = 3  # A longer one ends the pass, so that the daemon stays responsive.
FIRST_BACKOFF_SECONDS, MAX_BACKOFF_SECONDS = (
    15,
    600,
)  # Without Retry-After. The quota's window is ten minutes.
MAX_RETRY_AFTER_SECONDS = 3600
_ATTEMPTS = 3
_SLOW_DOWN = (429, 503, 509)
_MAX_JSON_BYTES = 32 * 2**20
_GUIDE = "see deploy/microsoft-365.md"
_ADVICE = {
    401: f"Check the tenant under [oauth], and that the app has been given the mailbox: {_GUIDE}.",
    403: "The app needs Mail.ReadWrite and Mail.Send on the mailbox that `address` names, and a new "
    f"permission can take two hours to work: {_GUIDE}.",
    404: "Check that `address` is the main address of a mailbox in Exchange Online.",
}


class Refused(MailError):
    """Graph answered, with a fault."""

    def __init__(self, status: int, fault: Fault) -> None:
        said = " ".join(f"{status} {fault.code} {fault.message}".split())[:300].rstrip(".")
        advice = "It is busy." if status in _SLOW_DOWN else _ADVICE.get(status, "")
        super().__init__(f"Microsoft Graph answered “{said}”. {advice}".strip())
        self.status, self.code = status, fault.code

    @property
    def is_throttled(self) -> bool:
        return self.status in _SLOW_DOWN

    @property
    def is_gone(self) -> bool:
        """Other 404s are about the whole mailbox."""
        return self.code == "ErrorItemNotFound"


class NoAnswer(MailError):
    """The request may or may not have been carried out."""


class _TimedOut(NoAnswer):
    """Not worth repeating at once."""


class Graph:
    """Any other MailError than those two means that no request was made, or that it made no sense."""

    def __init__(self, settings: MailSettings, server: GraphSettings, home: Path) -> None:
        assert settings.oauth
        self.server = server
        self._root = f"{server.url}/v1.0/users/{quote(settings.address, safe='@')}/"
        self._roots = settings.oauth.trusted_roots(home)
        self._tokens, self._token_lock = Tokens(settings, home), threading.Lock()
        self._session = requests.Session()
        self._resting_until, self._why_resting, self._backoff = 0.0, "", FIRST_BACKOFF_SECONDS

    def is_on_our_host(self, link: str) -> bool:
        return urlsplit(link.lower())[:2] == urlsplit(self.server.url.lower())[:2]

    def json(self, kind: type[Resource], path: str, method: str = "GET", body: bytes = b"") -> Resource:
        try:
            return kind.model_validate_json(self.request(method, path, body))
        except ValidationError:
            raise MailError(f"{self.server.url} does not answer as Graph does. Check [graph] url.") from None

    def message(self, id: str, properties: str) -> Message:
        return self.json(Message, f"{message_path(id)}?$select={properties}")

    def request(self, method: str, path: str, body: bytes = b"", max_bytes: int = _MAX_JSON_BYTES) -> bytes:
        """`path` is below the mailbox, or a link that Graph gave. Reading stops once past `max_bytes`."""
        url = path if urlsplit(path).netloc else self._root + path
        if not self.is_on_our_host(url):
            raise MailError(
                f"Microsoft Graph gave a link away from {self.server.url}, which was not followed."
            )
        for _ in range(_ATTEMPTS - 1):
            try:
                return self._attempt(method, url, body, max_bytes)
            except (Refused, NoAnswer) as fault:
                if not _may_repeat(method, fault):
                    raise
        return self._attempt(method, url, body, max_bytes)

    def _attempt(self, method: str, url: str, body: bytes, max_bytes: int) -> bytes:
        if (wait := self._resting_until - time.monotonic()) > SHORT_WAIT_SECONDS:
            raise MailError(self._why_resting)
        if wait > 0:
            time.sleep(wait)
        with self._token_lock:
            token = self._tokens.access_token()
        answer, content = self._exchange(method, url, body, token, max_bytes)
        if answer.status_code // 100 == 2:
            self._backoff = FIRST_BACKOFF_SECONDS
            return content
        fault = Fault()
        with suppress(ValidationError):  # A proxy's answer is no JSON.
            fault = Fault.model_validate_json(content.replace(token.encode(), b"***"))
        refusal = Refused(answer.status_code, fault)
        if refusal.status == 401:
            self._tokens.forget()
        elif refusal.is_throttled:
            self._rest(answer.headers.get("Retry-After", ""), refusal)
        raise refusal

    def _exchange(
        self, method: str, url: str, body: bytes, token: str, max_bytes: int
    ) -> tuple[requests.Response, bytes]:
        def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = f"Bearer {token}"  # Set as a header, .netrc would replace it.
            return request

        headers = {"Prefer": f'IdType="ImmutableId", odata.maxpagesize={PAGE_SIZE}'}
        try:
            with self._session.request(
                method,
                url,
                data=body,
                headers=headers | ({"Content-Type": "text/plain"} if body else {}),
                auth=authorise,
                verify=self._roots,
                timeout=self.server.timeout_seconds,
                allow_redirects=False,
                stream=True,
            ) as answer:
                content = bytearray()
                for chunk in answer.iter_content(2**16):
                    content += chunk
                    if len(content) > max_bytes:
                        break
                return answer, bytes(content)
        except OSError as error:
            raise self._explain(root_cause(error)) from None

    def _rest(self, retry_after: str, refusal: Refused) -> None:
        seconds = min(int(retry_after), MAX_RETRY_AFTER_SECONDS) if retry_after.isdecimal() else self._backoff
        self._backoff = min(2 * self._backoff, MAX_BACKOFF_SECONDS)
        self._resting_until = max(self._resting_until, time.monotonic() + seconds)
        self._why_resting = str(refusal)
        if refusal.status == 503:
            self.close()  # A new connection may reach a healthier server.

    def _explain(self, error: BaseException) -> NoAnswer:
        if isinstance(error, ssl.SSLCertVerificationError):
            fix = "Check [graph] url, or set [oauth] ca_file if a proxy inspects TLS."
            return NoAnswer(
                f"The certificate of {self.server.url} is not trusted ({error.verify_message}). {fix}"
            )
        said = str(error)[:200] or type(error).__name__
        kind = _TimedOut if isinstance(error, TimeoutError) else NoAnswer
        return kind(f"No answer came from {self.server.url} ({said}). Check the network.")

    def close(self) -> None:
        """Drops the connections. The next request makes a new one."""
        self._session.close()


def _may_repeat(method: str, fault: Refused | NoAnswer) -> bool:
    """Only 401 and 429 say for certain that nothing was done."""
    if isinstance(fault, NoAnswer):
        return method == "GET" and not isinstance(fault, _TimedOut)
    return fault.status in (401, 429) or (method == "GET" and fault.is_throttled)


def message_path(id: str) -> str:
    """Not below a folder: there `$value` fails, and the message may have moved."""
    return f"messages/{quote(id, safe='')}"


_IN_USE: WeakValueDictionary[tuple[int, Path], Graph] = WeakValueDictionary()


def graph_for(settings: MailSettings, home: Path) -> Graph:
    """Reading and sending share one, since Graph throttles them together."""
    assert settings.graph
    return _IN_USE.setdefault((id(settings), home), Graph(settings, settings.graph, home))
