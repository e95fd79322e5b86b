"""A letter and the projects in, a project and a reason out. Pure."""

from bot.routing.directory import Directory
from bot.routing.rules import Route, route
from bot.routing.threads import Threads

__all__ = ["Directory", "Route", "Threads", "route"]
