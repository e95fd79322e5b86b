"""What a browser may do with a page: run our one script and one style sheet, and keep nothing."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from markupsafe import Markup
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.notices.styles import PAGE_SHEET

# Both stand in the page itself, so one click costs no further request.
_TEMPLATES = files(__package__) / "templates"
STYLE = Markup(
    PAGE_SHEET + "".join((_TEMPLATES / f"{n}.css").read_text("utf-8") for n in ("pages", "answer"))
)
SCRIPT = Markup((_TEMPLATES / "pages.js").read_text("utf-8"))


def _source(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


HEADERS = {
    "content-security-policy": f"default-src 'none'; style-src {_source(STYLE)}; "
    f"script-src {_source(SCRIPT)}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-robots-tag": "noindex, nofollow",
    "cross-origin-opener-policy": "same-origin",
}


def with_headers(app: ASGIApp) -> ASGIApp:
    """Adds to every response those of the headers that it has not set itself."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def add(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, add)

    return guarded
