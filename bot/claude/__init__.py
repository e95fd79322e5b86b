"""Claude as reader, planner and checker. What it returns is a proposal: it gains no authority."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.claude.answer import Answer, Usage
    from bot.claude.client import Claude
    from bot.claude.planning import Plan
    from bot.claude.settings import ClaudeSettings

__all__ = ["Answer", "Claude", "ClaudeSettings", "Plan", "Usage"]

_HOMES = dict(zip(__all__, ("answer", "client", "settings", "planning", "answer"), strict=True))


def __getattr__(name: str) -> object:
    """Every start reads the settings, and most never call Claude, so the rest loads on first use."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
