"""The page behind a mail's buttons. GET and HEAD only read."""

from starlette.responses import Response

from bot.web.enrolling import offer_code
from bot.web.visits import Visit
from bot.workflow.pages.clicks import Click, Refusal, decide, look

_DEAD = "It has expired, or it was cut short. Use the latest mail about this, or mail STATUS."
_NOT_YOURS = "This is not yours to answer any more. Nothing has changed."


def item(visit: Visit) -> Response:
    path = visit.request.path_params
    click = Click(path["token"], path["number"], path.get("answer", ""), visit.cookie)
    shown = (decide if visit.is_post else look)(visit.app, click)
    here = f"/a/{click.token}/{click.number}"
    match shown:
        case Refusal.DEAD_LINK:
            return visit.render("message.html", "This link does not work", status=404, text=_DEAD)
        case Refusal.NOT_ENROLLED:
            return offer_code(visit, here)
        case Refusal.NOT_YOURS:
            return visit.render("message.html", "Somebody else has this now", status=403, text=_NOT_YOURS)
    if visit.is_post:
        visit.wake()
    at_once = click.answer if shown.one_click and _is_opened_by_a_person(visit) else ""
    # While it submits itself the address loses its answer, so neither Back nor Reload can give it again.
    return visit.render(
        "item.html",
        shown.card.title,
        member=shown.member,
        rest_at=here,
        shown=shown,
        here=here,
        at_once=at_once,
    )


def _is_opened_by_a_person(visit: Visit) -> bool:
    """Not fetched ahead of time, nor into a frame. The script checks that it is also in sight."""
    headers = visit.request.headers
    is_ahead = any(name in headers for name in ("sec-purpose", "purpose", "x-purpose", "x-moz"))
    return not is_ahead and headers.get("sec-fetch-dest", "document") == "document"
