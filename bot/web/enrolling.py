"""Enrolling a browser by a mailed code, and revoking it."""

import re

from starlette.responses import Response

from bot.web.visits import Visit
from bot.workflow.pages import enrolment
from bot.workflow.pages.enrolment import Claim

# Where a form may lead back to: only our own pages.
_BACK = re.compile(r"/a/(?P<token>\w+)/\d+|/p/\w[\w.-]*(?:/[a-z]+(?:/\d+){0,2})?(?:\?key=[\w%.~-]+)?")


def offer_code(visit: Visit, back: str) -> Response:
    return _form(visit, "holding" if "code" in visit.request.query_params else "ask", back, "")


def _form(visit: Visit, stage: str, back: str, address: str, status: int = 200) -> Response:
    """A phone may drop the page while its owner fetches the code, so `?code` leads to the box again."""
    back, token = _checked(back)
    wants_code = stage not in ("ask", "limited")
    code_box = f"{back}{'&' if '?' in back else '?'}code"
    return visit.render(
        "enrol.html",
        "Type the code" if wants_code else "Enrol this browser",
        status=status,
        rest_at=code_box if wants_code else back,
        code_box=code_box,
        wants_code=wants_code,
        stage=stage,
        back=back,
        address=address,
        by_link=bool(token) and not address and stage != "limited",
    )


def _checked(back: str) -> tuple[str, str]:
    """The page to return to, and the link token in it, if any."""
    match = _BACK.fullmatch(back)
    return (back, match["token"] or "") if match else ("/", "")


def _claim(visit: Visit) -> Claim:
    agent = visit.request.headers.get("user-agent", "")
    return Claim(visit.cookie, agent, _checked(visit.field("back"))[1], visit.field("address").strip())


def ask_for_code(visit: Visit) -> Response:
    claim = _claim(visit)
    is_mailed = enrolment.mail_code(visit.app, claim)
    if is_mailed:
        visit.wake()
    # A typed address always gets the same page, so that nobody learns who is a member.
    stage = "sent" if is_mailed or claim.address else "limited"
    return _form(visit, stage, visit.field("back"), claim.address)


def enrol(visit: Visit) -> Response:
    claim = _claim(visit)
    cookie = enrolment.enrol_by_code(visit.app, claim, visit.field("code"))
    if cookie is None:
        return _form(visit, "wrong", visit.field("back"), claim.address, status=400)
    visit.wake()
    return visit.set_cookie(visit.redirect(_checked(visit.field("back"))[0]), cookie)


def revoke(visit: Visit) -> Response:
    if enrolment.revoke_own(visit.app, visit.cookie, visit.field("browser")):
        visit.wake()
    return visit.redirect("/")
