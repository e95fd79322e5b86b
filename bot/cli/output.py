"""Printing for people and for programs. Text from mail and schedules stays text in both."""

import argparse
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def print_json(row: Mapping[str, object]) -> None:
    print(json.dumps(row, default=_iso))


def _iso(value: date) -> str:
    is_local_time = isinstance(value, datetime) and value.tzinfo is None
    return value.isoformat()[:16] if is_local_time else value.isoformat()


def harmless(text: str) -> str:
    """Without the control characters by which a sender could drive the terminal."""
    return _CONTROLS.sub("", text)


def show(text: str = "") -> None:
    print(harmless(text))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], widest: int = 60) -> None:
    """Plain aligned columns; all but the last are cut to `widest`."""
    lines = [list(header), *([" ".join(str(cell).split()) for cell in row] for row in rows)]
    widths = [min(widest, max(len(line[column]) for line in lines)) for column in range(len(header) - 1)]
    for *cells, last in lines:
        fitted = (c.ljust(w) if len(c) <= w else c[: w - 1] + "…" for c, w in zip(cells, widths, strict=True))
        show("  ".join([*fitted, last]).rstrip())
