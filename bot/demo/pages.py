"""The demo's own pages, in the product's look."""

from importlib.resources import files

from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from bot.demo.story import STEPS
from bot.model.wording import day
from bot.notices.markup import environment
from bot.web.policy import HEADERS, STYLE

_STYLE = STYLE + Markup((files(__package__) / "templates/demo.css").read_text("utf-8"))
# Mail carries its styles inline. No script runs here, and nothing is fetched.
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)


def fill(template: str, **values: object) -> Markup:
    return Markup(environment(__package__).get_template(template).render(values, day=day, steps=STEPS))


def render(template: str, title: str, *, prefix: str, status: int = 200, **values: object) -> Response:
    """`prefix` is the public URL's path."""
    page = fill(template, title=title, prefix=prefix, style=_STYLE, **values)
    return HTMLResponse(page, status, HEADERS | {"content-security-policy": _POLICY})
