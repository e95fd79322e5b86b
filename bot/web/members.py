"""Home and a project's pages. A button posts to its own page, which then shows the outcome."""

import re
from collections.abc import Callable
from functools import partial, wraps
from typing import Any
from urllib.parse import quote, urlencode

from starlette.exceptions import HTTPException
from starlette.responses import Response

from bot.ledger.checks import Mismatch
from bot.model.letter import Attachment
from bot.store.transaction import Tx
from bot.web.enrolling import offer_code
from bot.web.policy import HEADERS
from bot.web.visits import Visit
from bot.workflow.pages import buttons, lists, steps
from bot.workflow.pages.access import NoSuchPage, NotEnrolled, View, enrolled_member
from bot.workflow.pages.summary import home_of
from bot.workflow.reports.history import moves_of
from bot.workflow.reports.mails import file_name
from bot.workflow.reports.verifying import NotChecked, check_pasted

MAX_MOVES = 100
LONGEST_SEARCH = 100

Page = Callable[[Visit], Response]


def _for_members(page: Page) -> Page:
    @wraps(page)
    def guarded(visit: Visit) -> Response:
        try:
            return page(visit)
        except NotEnrolled:
            return offer_code(visit, _here(visit, "key"))
        except NoSuchPage:
            raise HTTPException(404) from None

    return guarded


@_for_members
def home(visit: Visit) -> Response:
    outcome = _press(visit)
    with visit.app.store.read() as tx:
        member = enrolled_member(tx, visit.cookie)
        page = home_of(tx, member, visit.cookie)
    return _render(visit, "home.html", "Home", member, page=page, outcome=outcome)


def _project(template: str, gather: Callable[[Visit, View], object], visit: Visit) -> Response:
    outcome = _press(visit)
    with visit.app.store.read() as tx:
        view = _view(visit, tx)
        page = gather(visit, view)
    part = page.line.step.title if isinstance(page, steps.StepPage) else template.capitalize()
    values = {"row": view.row, "page": page, "outcome": outcome}
    return _render(
        visit, f"project/{template}.html", f"{part} · {view.row.terms.name}", view.member, **values
    )


def _render(visit: Visit, template: str, title: str, member: str, **values: Any) -> Response:
    here = _here(visit, "key", "page")
    rest_at = here if visit.is_post else ""  # So that Reload does not press the button again.
    return visit.render(
        template, title, wide=True, member=member, rest_at=rest_at, here=visit.url(here), **values
    )


def _download(find: Callable[[View, int, int], Attachment], visit: Visit) -> Response:
    """Whatever a file claims to be, the browser is to save it and never to show it."""
    with visit.app.store.read() as tx:
        file = find(_view(visit, tx), _number(visit), _number(visit, "file"))
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(file_name(file), safe='')}",
        "content-security-policy": f"{HEADERS['content-security-policy']}; sandbox allow-downloads",
    }
    return Response(file.data, media_type="application/octet-stream", headers=headers)


def _press(visit: Visit) -> buttons.Outcome | None:
    app, cookie, field = visit.app, visit.cookie, visit.field
    if field("item"):
        outcome = buttons.answer(app, cookie, _whole(field("item")), field("answer"), field("version"))
    elif field("command"):
        project = visit.request.path_params.get("key", "")
        outcome = buttons.command(app, cookie, project, _query(visit, "key"), field("command"), field("date"))
    else:
        return None
    visit.wake()
    return outcome


def _check(visit: Visit, view: View) -> object:
    if not visit.is_post:
        return None
    try:
        return {"match": check_pasted(view.tx, visit.field("receipt"), view.row.key)}
    except Mismatch as mismatch:
        return {"match": None, "mismatch": str(mismatch), "was_checked": not isinstance(mismatch, NotChecked)}


def _timeline(visit: Visit, view: View) -> object:
    moves = moves_of(view.tx, view.row, MAX_MOVES, view.member)
    return {"steps": steps.timeline(view, _page(visit)), "moves": moves}


def _view(visit: Visit, tx: Tx) -> View:
    return View.of(tx, enrolled_member(tx, visit.cookie), visit.request.path_params["key"])


def _here(visit: Visit, *names: str) -> str:
    """This page's path, whether or not the proxy has stripped the prefix, with those parts of its query."""
    _, mark, rest = visit.request.scope["route"].path.partition("/p/{key}")
    path = (mark + rest).format_map({name: quote(v) for name, v in visit.request.path_params.items()}) or "/"
    query = urlencode({name: _query(visit, name) for name in names if _query(visit, name)}, quote_via=quote)
    return f"{path}?{query}" if query else path


def _query(visit: Visit, name: str) -> str:
    return visit.request.query_params.get(name, "")


def _search(visit: Visit) -> tuple[str, str, int]:
    words = "".join(each if each.isprintable() else " " for each in _query(visit, "find")[:LONGEST_SEARCH])
    return _query(visit, "show"), words, _page(visit)


def _page(visit: Visit) -> int:
    return _whole(_query(visit, "page"))


def _number(visit: Visit, name: str = "number") -> int:
    return _whole(visit.request.path_params[name])


def _whole(text: str) -> int:
    """Zero, which nothing has for its number, unless it is a number that any database can look up."""
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else 0


_PARTS: dict[str, tuple[str, Callable[[Visit, View], object]]] = {
    "": ("overview", lambda visit, view: lists.overview(view, _page(visit))),
    "/timeline": ("timeline", _timeline),
    "/steps": ("steps", lambda visit, view: steps.step_list(view, *_search(visit))),
    "/step": ("step", lambda visit, view: steps.step_page(view, _query(visit, "key"), _page(visit))),
    "/mail/{number}": ("mail", lambda visit, view: lists.mail_page(view, _number(visit))),
    "/outbox": ("outbox", lambda visit, view: lists.outbox(view, _page(visit))),
    "/outbox/{number}": ("chase", lambda visit, view: lists.chase_page(view, _number(visit))),
    "/ledger": ("ledger", lambda visit, view: lists.ledger(view, *_search(visit))),
    "/ledger/{number}": ("ledger", lambda visit, view: lists.ledger_at(view, _number(visit))),
    "/check": ("check", _check),
}
PROJECT_PAGES = (
    *(
        ("/p/{key}" + path, _for_members(partial(_project, *part)), ["GET", "POST"])
        for path, part in _PARTS.items()
    ),
    ("/p/{key}/mail/{number}/{file}", _for_members(partial(_download, lists.attached_file)), ["GET"]),
    ("/p/{key}/outbox/{number}/{file}", _for_members(partial(_download, lists.enclosed_file)), ["GET"]),
)
