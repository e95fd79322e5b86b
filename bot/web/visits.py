"""One request as a page sees it: whose browser it is, its checked form, and the way to answer."""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from markupsafe import Markup
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from bot.approvals.browsers import ENROLMENT_LIFETIME, new_cookie
from bot.approvals.tokens import hashed
from bot.notices.markup import environment
from bot.web.drawing import HELPERS
from bot.web.policy import HEADERS, SCRIPT, STYLE
from bot.workflow.home.app import App

Banner = Callable[[str], Markup]  # What stands above a page, by its template, such as the demo's way back.


@dataclass(frozen=True, slots=True)
class Entrance:
    """What all requests share."""

    app: App
    wake: Callable[[], None]
    prefix: str  # The public URL's path.
    secure: bool
    cookie_name: str
    banner: Banner | None

    @classmethod
    def to(cls, app: App, wake: Callable[[], None], banner: Banner | None) -> "Entrance":
        url = urlsplit(app.settings.public_url)
        secure = url.scheme == "https"
        # A cookie ignores the port, and a `__Host-` one the path, so each installation names its own.
        name = f"{'__Host-' if secure else ''}groundwork-{hashed(url.geturl())[:8]}"
        return cls(app, wake, url.path, secure, name, banner)


class Visit:
    def __init__(self, request: Request) -> None:
        self._entrance: Entrance = request.app.state.entrance
        self.request, self.app, self.wake = request, self._entrance.app, self._entrance.wake
        self.form = FormData()
        known = request.cookies.get(self._entrance.cookie_name)
        self.is_new = not known
        # Until it is enrolled, it only ties forms and codes to a browser.
        self.cookie = known or new_cookie()

    @property
    def is_post(self) -> bool:
        return self.request.method == "POST"

    @property
    def csrf(self) -> str:
        """Only a page that was served to this cookie can know it."""
        return hmac.new(self.cookie.encode(), b"csrf", "sha256").hexdigest()

    @property
    def csrf_field(self) -> Markup:
        return Markup('<input type="hidden" name="csrf" value="{}">').format(self.csrf)

    def field(self, name: str) -> str:
        value = self.form.get(name)
        return value if isinstance(value, str) else ""

    def check_csrf(self) -> None:
        is_ours = self.request.headers.get("sec-fetch-site") not in ("cross-site", "same-site")
        if not (is_ours and hmac.compare_digest(self.field("csrf").encode(), self.csrf.encode())):
            raise HTTPException(403)

    def url(self, path: str) -> str:
        return self._entrance.prefix + path

    def redirect(self, path: str) -> Response:
        return RedirectResponse(self.url(path), 303)

    def render(
        self,
        template: str,
        title: str,
        *,
        package: str = "bot.web",
        status: int = 200,
        wide: bool = False,
        rest_at: str = "",
        member: str = "",
        outsider: bool = False,
        **values: object,
    ) -> Response:
        """A template of `package`, in the site's layout. Reloading it, or coming back, opens `rest_at`.

        Only a `member` gets navigation, and for an `outsider` not even the masthead is a link.
        """
        shared = {"visit": self, "title": title, "member": member, **HELPERS}
        content = Markup(environment(package).get_template(template).render(shared | values))
        layout = environment(__package__).get_template("layout.html")
        frame = {"wide": wide, "rest_at": rest_at, "outsider": outsider, "style": STYLE, "script": SCRIPT}
        banner = self._entrance.banner(template) if self._entrance.banner else ""
        page = layout.render(shared | frame, content=content, banner=banner)
        return HTMLResponse(page, status, HEADERS)

    def set_cookie(self, response: Response, cookie: str) -> Response:
        self.is_new = False
        response.set_cookie(
            self._entrance.cookie_name,
            cookie,
            max_age=int(ENROLMENT_LIFETIME.total_seconds()),
            secure=self._entrance.secure,
            httponly=True,
            samesite="lax",  # Strict would withhold it from a link in webmail.
        )
        return response


def endpoint(page: Callable[[Visit], Response]) -> Callable[[Request], Awaitable[Response]]:
    """Runs a page on a worker thread. A POST reaches it only with this browser's CSRF token."""

    async def respond(request: Request) -> Response:
        visit = Visit(request)
        if visit.is_post:
            async with request.form(max_files=1, max_fields=20) as visit.form:
                visit.check_csrf()
                return await run_in_threadpool(page, visit)
        response = await run_in_threadpool(page, visit)
        return visit.set_cookie(response, visit.cookie) if visit.is_new else response

    return respond
