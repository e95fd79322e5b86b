"""Named values in `mark` become typed rows, and a refused notice gets a flag."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

from bot.store.migrations.tables import add_column, create_table, every_row, insert_row, rows_of

revision = "0004"
down_revision = "0003"

TIME = sa.DateTime(timezone=True)
# Each table's key, and its other columns.
_TABLES: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "counter": ({"name": sa.Text}, {"last_id": sa.Integer}),
    "mailbox_cursor": ({"mailbox": sa.Text, "folder": sa.Text}, {"position": sa.Text}),
    "home_state": (
        {"id": sa.Integer},
        {
            "fetched_at?": TIME,
            "restored_at?": TIME,
            "backed_up_at?": TIME,
            "examined_at?": TIME,
            "pruned_at?": TIME,
            "pruned_to?": TIME,
            "outage_since?": TIME,
            "outage": sa.Text,
            "settled_action": sa.Integer,
            "last_pass_at?": TIME,
            "breaks": sa.Text,
            "clock_behind_since?": TIME,
        },
    ),
    "member_state": (
        {"address": sa.Text},
        {
            "welcomed_at?": TIME,
            "asked_at?": TIME,
            "digest_at?": TIME,
            "receipts": sa.Integer,
            "codes": sa.Text,
            "signature": sa.Text,
            "proven_runs": sa.Text,
            "unproven_runs": sa.Text,
        },
    ),
    "alert": ({"kind": sa.Text}, {"quiet_until": TIME, "is_open": sa.Boolean}),
    "daily_count": ({"name": sa.Text}, {"day?": sa.Date, "used": sa.Integer}),
    "cancelled_step": ({"project": sa.Text, "step": sa.Text}, {"was": sa.Text}),
    "drafted_notice": ({"project": sa.Text, "step": sa.Text}, {"at": TIME}),
    "offered_permission": ({"project": sa.Text, "party": sa.Text, "kind": sa.Text}, {"at": TIME}),
    "last_summary": ({"project": sa.Text}, {"at": TIME}),
}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "home_state": {"outage": "", "settled_action": 0, "breaks": "[]"},
    "member_state": dict.fromkeys(("codes", "signature", "proven_runs", "unproven_runs"), "[]")
    | {"receipts": 0},
    "alert": {"quiet_until": datetime.fromtimestamp(0, UTC), "is_open": False},
}
_HOME_TIMES = ("fetched_at", "backed_up_at", "examined_at", "pruned_at", "pruned_to", "outage_since")
_REFUSED = "refused: "


def upgrade() -> None:
    for table, (key, others) in _TABLES.items():
        create_table(table, key | others, key=list(key))
    add_column("notice", "is_refused", sa.Boolean, "0")
    with every_row("mark", "project", "notice", *_TABLES):
        _move_marks()
        op.execute(
            f"UPDATE notice SET is_refused = true, detail = substr(detail, {len(_REFUSED) + 1}) "
            f"WHERE detail LIKE '{_REFUSED}%'"
        )
    op.drop_table("mark")


def _move_marks() -> None:
    projects = set(rows_of("project", "key"))
    rows: dict[tuple[Any, ...], dict[str, Any]] = defaultdict(dict)
    for org, name, value in rows_of("mark", "name", "value"):
        for table, key, values in _converted(name, value) if value else ():  # An empty one was cleared.
            rows[org, table, key] |= values
    for (org, table, key), values in rows.items():
        keys, others = _TABLES[table]
        row = _DEFAULTS.get(table, {}) | dict(zip(keys, key, strict=True)) | values
        if "project" not in row or (org, row["project"]) in projects:  # Or it outlived its project.
            insert_row(table, keys | others, org, row)


def _converted(name: str, value: str) -> Iterator[tuple[str, tuple[Any, ...], dict[str, Any]]]:
    """The table, key and columns that a mark becomes."""
    family, _, rest = name.partition(":")
    first, _, second = rest.partition(":")
    match family:
        case "last_id":
            yield "counter", (rest,), {"last_id": int(value)}
        case "cursor":
            yield "mailbox_cursor", (first, second), {"position": value}
        case _ if name in _HOME_TIMES:
            yield "home_state", (1,), {name: _time(value)}
        case "history_before":
            yield "home_state", (1,), {"restored_at": _time(value)}
        case "outage":
            yield "home_state", (1,), {"outage": value}
        case "permissions":
            yield "home_state", (1,), {"settled_action": int(value)}
        case "clock":
            passes = json.loads(value)
            yield "home_state", (1,), {"last_pass_at": _time(passes["last"])}
            yield "home_state", (1,), {"clock_behind_since": _time(passes["behind_since"])}
            yield "home_state", (1,), {"breaks": json.dumps(passes["breaks"])}
        case "welcomed" | "asked" | "digest":
            yield "member_state", (rest,), {f"{family}_at": _time(value)}
        case "receipts":
            yield "member_state", (rest,), {"receipts": int(value)}
        case "codes":
            codes = [{"at": _iso(at), "browser": by, "link": link} for at, by, link in json.loads(value)]
            yield "member_state", (rest,), {"codes": json.dumps(codes)}
        case "signature":
            yield "member_state", (rest,), {"signature": json.dumps(value.split())}
        case "repeats":
            stored = json.loads(value)
            runs = [{"key": key, "length": n, "last_at": _iso(at)} for key, (n, at) in stored.items()]
            yield "member_state", (second,), {f"{first}_runs": json.dumps(runs)}
        case "alert_quiet":
            yield "alert", (rest,), {"quiet_until": _time(value)}
        case "alerted":
            yield "alert", (rest,), {"is_open": True}
        case "daily":
            day, _, used = value.partition(" used ")
            yield "daily_count", (rest,), {"day": date.fromisoformat(day), "used": int(used)}
        case "cancelled":
            yield "cancelled_step", (first, second), {"was": value}
        case "notice drafted":
            yield "drafted_notice", (first, second), {"at": _time(value)}
        case "permission":
            party, _, kind = second.rpartition(":")
            yield "offered_permission", (first, party, kind), {"at": _time(value)}
        case "summarised":
            yield "last_summary", (rest,), {"at": _time(value)}


def _time(text: str | None) -> datetime | None:
    """In UTC, since SQLite keeps no offset."""
    return datetime.fromisoformat(text).astimezone(UTC) if text else None


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()
