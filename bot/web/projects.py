"""A project's pages, for enrolled browsers of its members."""

import re

from starlette.exceptions import HTTPException
from starlette.responses import Response

from bot.web.enrolling import offer_code
from bot.web.visits import Visit
from bot.workflow.pages.clicks import Refusal
from bot.workflow.pages.project_pages import Asked, project_page


def project(visit: Visit) -> Response:
    path, page = visit.request.path_params, visit.request.query_params.get("page", "")
    asked = Asked(
        cookie=visit.cookie,
        key=path["key"].lower(),
        part=path.get("part", "overview"),
        page=int(page) if re.fullmatch(r"\d{1,9}", page) else 1,
        receipt=visit.field("receipt") if visit.is_post else None,
    )
    found = project_page(visit.app, asked)
    if found is Refusal.NOT_ENROLLED:
        return offer_code(visit, f"/p/{asked.key}" + (f"/{asked.part}" if "part" in path else ""))
    if isinstance(found, Refusal):
        raise HTTPException(404)
    row, content = found
    template = f"project/{asked.part}.html"
    return visit.render(template, row.terms.name, wide=True, row=row, part=asked.part, **content)
