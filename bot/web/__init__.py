"""The pages: a thin entrance to the workflow."""

from bot.web.application import site
from bot.web.server import serving
from bot.web.visits import Visit, endpoint

__all__ = ["Visit", "endpoint", "serving", "site"]
