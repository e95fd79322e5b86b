"""A mandate and an action in, a decision and its clause out. Pure: no clock, no store, no network."""

from bot.gateway.clauses import Mandate
from bot.gateway.decision import decide, describe, is_inert
from bot.gateway.fingerprints import fingerprint
from bot.gateway.lifecycle import may_move
from bot.gateway.parsing import parse_mandate, preset_text
from bot.gateway.permission import with_permission
from bot.model.shipped import PRESETS

__all__ = [
    "PRESETS",
    "Mandate",
    "decide",
    "describe",
    "fingerprint",
    "is_inert",
    "may_move",
    "parse_mandate",
    "preset_text",
    "with_permission",
]
