"""The served demo's front door: the opening screen, the start button, and each visitor to their own bot."""

import time
from urllib.parse import unquote, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from bot.demo.limits import HOUR, KILOBYTE
from bot.demo.pages import render
from bot.demo.sandbox import Sandbox
from bot.demo.sandboxes import Sandboxes

COOKIE = "groundwork-demo"
REQUESTS_FOR_A_SECOND = 5  # What a second of work costs a bot, so that heavy requests come less often.
_REFUSALS = {
    403: ("That came from another site", "Nothing has changed. Start the demo from its own page."),
    404: ("No demo is running for this browser", "It has ended, or this browser has lost its cookie."),
    413: (
        "That is too large",
        "In this demo a mail can hold {kilobytes:,} KB. Go back, and send a smaller one.",
    ),
    429: ("That was a lot at once", "Nothing has changed. Wait a minute, and try again."),
    503: (
        "The demo is full just now",
        "Try again in a few minutes, or run it yourself: groundwork demo --serve",
    ),
    507: ("This demo has no room for more", "You can still read it all, or start again."),
}


class FrontDoor:
    """In public, a cookie leads to a visitor's bot. In private there is one bot, for every browser."""

    def __init__(self, sandboxes: Sandboxes, is_public: bool) -> None:
        self._sandboxes, self._limits, self._is_public = sandboxes, sandboxes.limits, is_public
        self._url = urlsplit(sandboxes.url)
        self._private_key = ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        key = request.cookies.get(COOKIE, "") if self._is_public else self._private_key
        sandbox, response = self._sandboxes.get(key), None
        if request.method == "POST" and self._is_for(request, "/start"):
            response = await self._start(request, key)
        elif self._is_for(request, "/welcome") or (not sandbox and self._is_for(request, "/", "")):
            response = self._page("welcome.html", "Demo", has_bot=bool(sandbox))
        elif sandbox is None:
            response = self._refuse(404)
        elif not sandbox.rate.admit(self._sandboxes.clock()):
            response = self._refuse(429)
        else:
            async with sandbox.turn:
                started = time.monotonic()
                application = await run_in_threadpool(self._refusal, request, key, sandbox) or sandbox.site
                await application(scope, receive, send)
                sandbox.rate.charge(REQUESTS_FOR_A_SECOND * (time.monotonic() - started))
        if response:
            await response(scope, receive, send)

    def _is_for(self, request: Request, *paths: str) -> bool:
        """A proxy may or may not strip the public URL's path."""
        starts = ("", unquote(self._url.path))
        return any(request.scope["path"] == start + path for start in starts for path in paths)

    def _refusal(self, request: Request, key: str, sandbox: Sandbox) -> Response | None:
        """If there is none, the bot is brought up to date."""
        if self._sandboxes.get(key) is None:  # It ended while this request waited its turn.
            return self._refuse(404)
        if int(request.headers.get("content-length", 0)) > self._limits.mail_bytes:
            return self._refuse(413)
        if request.method == "POST" and sandbox.size() > self._limits.home_bytes:
            return self._refuse(507)
        sandbox.catch_up(self._sandboxes.clock())
        return None

    async def _start(self, request: Request, key: str) -> Response:
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return self._refuse(403)
        sandbox = self._sandboxes.get(key)
        if sandbox and not sandbox.rate.admit(self._sandboxes.clock()):
            return self._refuse(429)
        if sandbox is None or "again" in request.query_params:
            key = await run_in_threadpool(self._sandboxes.start, key)
            if (sandbox := self._sandboxes.get(key)) is None:
                return self._refuse(503)
        async with sandbox.turn:
            response = await run_in_threadpool(sandbox.enter, request)
        if self._is_public:
            path, secure = self._url.path or "/", self._url.scheme == "https"
            response.set_cookie(
                COOKIE, key, int(self._limits.lifetime), path=path, secure=secure, httponly=True
            )
        else:
            self._private_key = key
        return response

    def _refuse(self, status: int) -> Response:
        title, text = _REFUSALS[status]
        text = text.format(kilobytes=self._limits.mail_bytes // KILOBYTE)
        response = self._page("refusal.html", title, status, text=text, has_bot=status in (413, 429, 507))
        if status in (429, 503):
            response.headers["retry-after"] = "60"
        return response

    def _page(self, template: str, title: str, status: int = 200, **values: object) -> Response:
        hours = int(self._limits.lifetime // HOUR) if self._is_public else None
        return render(template, title, prefix=self._url.path, status=status, hours=hours, **values)
