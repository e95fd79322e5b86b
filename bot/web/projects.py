"""A project's pages, for enrolled browsers of its members."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from bot.web.visits import Visit


def project(visit: Visit) -> Response:
    raise HTTPException(404)
