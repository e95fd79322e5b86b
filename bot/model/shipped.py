"""Where the presets and the demo data lie."""

from pathlib import Path

PRESETS = ("supervised", "standard", "auto")  # The mandates that ship.
_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(name: str) -> Path:
    """`mandates` or `fixtures`: at the top of a checkout, inside the package in a wheel."""
    in_wheel = _PACKAGE / "_shipped" / name
    return in_wheel if in_wheel.exists() else _PACKAGE.parent / name
