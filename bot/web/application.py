"""The site: its routes, and what it says when it cannot answer."""

import logging
from collections.abc import Callable, Sequence
from urllib.parse import unquote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route, Router

from bot.store.database import UNAVAILABLE
from bot.web import answering, approving, enrolling, members
from bot.web.policy import with_headers
from bot.web.visits import Banner, Entrance, Visit, endpoint
from bot.workflow.home.app import App

LARGEST_REQUEST = 2**20
log = logging.getLogger(__name__)

_PAGES = (
    ("/", members.home, ["GET", "POST"]),
    ("/code", enrolling.ask_for_code, ["POST"]),
    ("/enrol", enrolling.enrol, ["POST"]),
    ("/revoke", enrolling.revoke, ["POST"]),
    ("/a/{token}/{number}", approving.item, ["GET"]),
    ("/a/{token}/{number}/{answer}", approving.item, ["GET", "POST"]),
    *members.PROJECT_PAGES,
)
_TROUBLE = {
    403: (
        "That form is out of date",
        "Nothing has changed. Open the link again, in a browser that accepts this site's cookie.",
    ),
    404: ("There is no such page", "Check the address, or open the link in your latest mail."),
    413: ("That is too large", "A form can hold 1 MB. Check a larger file with “groundwork verify”."),
    500: ("Something went wrong", "It has been logged. Open the link again to see where things stand."),
    503: (
        "The database cannot be used just now",
        "It is busy or out of reach, and nothing has changed. Try again in a minute, or answer by reply.",
    ),
}
_OTHER_TROUBLE = ("That request was not understood", "Nothing has changed. Open the link again.")


def site(
    app: App, wake: Callable[[], None], routes: Sequence[BaseRoute] = (), banner: Banner | None = None
) -> Starlette:
    """The pages and `routes`, at the root and under the public URL's path. With no URL, only `routes`."""
    entrance = Entrance.to(app, wake, banner)
    prefix, served = unquote(entrance.prefix), list(routes)
    if app.settings.public_url:
        for start in dict.fromkeys((prefix, "")):  # A proxy may or may not strip the prefix.
            served += (Route(start + path, endpoint(page), methods=verbs) for path, page, verbs in _PAGES)
            served.append(Route(start + answering.PATH, answering.respond, methods=["GET", "POST"]))
    if prefix:
        served.append(Route(prefix, endpoint(lambda visit: visit.redirect("/"))))
        served.append(Mount(prefix, Router(routes, redirect_slashes=False)))
    application = Starlette(
        routes=served,
        middleware=[Middleware(with_headers)],
        exception_handlers=dict.fromkeys((HTTPException, *UNAVAILABLE, Exception), _trouble),
        max_body_size=LARGEST_REQUEST,
    )
    application.router.redirect_slashes = False  # It would build an address from the Host header.
    application.state.entrance = entrance
    return application


def _trouble(request: Request, error: Exception) -> Response:
    status, headers = 500, {}
    if isinstance(error, HTTPException):
        status, headers = error.status_code, dict(error.headers or {})
    elif isinstance(error, UNAVAILABLE):
        log.error("database unavailable", extra={"problem": str(error.orig)})
        status, headers = 503, {"retry-after": "60"}
    title, text = _TROUBLE.get(status, _OTHER_TROUBLE)
    response = Visit(request).render("message.html", title, status=status, text=text)
    response.headers.update(headers)
    return response
